"""Made-up patients with a time to an event, under proportional hazards."""

import numpy as np
import pandas as pd

FOLLOW_UP = {"time": "time", "event": "event", "horizon": 500}


def log_hazards(frame):
    return 1.5 * ((frame["marker"] - 40) / 30).clip(0, 1) + 0.7 * (frame["smoker"] == "yes")


def true_risks(frame, horizon=500):
    return 1 - np.exp(-horizon / 4000 * np.exp(log_hazards(frame)))


def cohort(count=400, seed=0, step=10):
    """Times are multiples of `step`, so that many tie."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "marker": rng.normal(55, 10, count).round(1),
            "smoker": rng.choice(["no", "yes"], count),
            "noise": rng.normal(100, 15, count).round(1),
        }
    )
    times, ends = rng.exponential(4000 / np.exp(log_hazards(frame))), rng.uniform(0, 2500, count)
    return frame.assign(time=np.ceil(np.minimum(times, ends) / step) * step, event=1 * (times < ends))
