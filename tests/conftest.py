from pathlib import Path

import browsers
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from fuzzykb.commands import main


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def data(shared):
    return shared / "data"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in an empty folder. Any exception but an exit fails the test. A `code` of None allows any."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, code=0, input=None):
        result = CliRunner().invoke(main, [str(a) for a in arguments], input=input, catch_exceptions=False)
        assert code in (None, result.exit_code), result.output
        return result

    return run_command


@pytest.fixture
def clinic():
    """A made-up table: sugar and smoking raise the risk, and `noise` does nothing."""
    rng = np.random.default_rng(0)
    count = 400
    frame = pd.DataFrame(
        {
            "sugar": rng.normal(120, 25, count).round(),
            "smoker": rng.choice(["yes", "no"], count),
            "noise": rng.uniform(10, 20, count).round(1),
        }
    )
    risk = (frame["sugar"] - 130) / 6 + 2.5 * (frame["smoker"] == "yes") + rng.logistic(size=count)
    return frame.assign(ill=(risk > 0).astype(int))


@pytest.fixture(scope="session", params=browsers.BROWSERS)
def browser(request, tmp_path_factory):
    started = browsers.start(request.param, tmp_path_factory.mktemp("downloads"))
    yield started
    started.driver.quit()
