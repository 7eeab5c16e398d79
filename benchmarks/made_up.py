"""Made-up tables in which a few inputs matter jointly, and the rest are noise."""

import numpy as np
import pandas as pd

ROWS = 1500
# The share of labels that are wrong.
_NOISE = 0.05
# Each takes inputs that are even from -1 to 1.
CLASSES = {
    "xor": lambda x: x[0] * x[1] > 0,
    "switch": lambda x: np.where(x[0] > 0, x[1] > 0, x[2] > 0),
    "two triples": lambda x: (x[:3] > -0.3).all(axis=0) | (x[3:6] < 0.3).all(axis=0),
    "crossed pairs": lambda x: np.where(x[0] > 0, x[1] * x[2] > 0, x[3] > 0),
}
NUMBERS = {
    "product": lambda x: 3 * x[0] * x[1] + x[2] + x[3] + x[4],
    "regimes": lambda x: np.where(x[0] > 0, 2 * x[1], -2 * x[1]) + np.where(x[2] > 0.3, x[3], 0) + x[4],
    "steps": lambda x: np.where(x[0] * x[1] > 0, 2 * x[2], -x[2]) + x[3] + x[4],
    "ridge": lambda x: np.sin(3 * (x[0] + x[1])) + x[2] + x[3] / 2,
}


def made_up(name: str, inputs: int = 30, rows: int = ROWS, seed: int = 0) -> pd.DataFrame:
    """A table with its target last. In "differences", three pairs of inputs each share a large nuisance."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (inputs, rows))
    if name in NUMBERS:
        y = NUMBERS[name](x) + rng.normal(0, 0.3, rows)
    else:
        if name == "differences":
            x[:6:2] = x[1:6:2] + 0.3 * x[:6:2]
        is_ill = (x[:6:2] - x[1:6:2]).sum(axis=0) > 0 if name == "differences" else CLASSES[name](x)
        y = np.where(is_ill ^ (rng.random(rows) < _NOISE), "ill", "well")
    return pd.DataFrame((100 + 30 * x.T).round(2)).add_prefix("x").assign(y=y)
