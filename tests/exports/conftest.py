import os
from pathlib import Path

import pytest

import fuzzykb

ROOT = Path(__file__).parents[2]
# CI sets it, and runs these tests by themselves.
IS_THOROUGH = bool(os.environ.get("FUZZYKB_TEST_EXPORTS"))


@pytest.fixture(scope="session")
def seeds():
    return range(int(os.environ.get("FUZZYKB_TEST_SEEDS", 8 if IS_THOROUGH else 1)))


@pytest.fixture(scope="session")
def files():
    """Every ready file and one from each learner, or for a quick run, three of them."""
    paths = sorted([*ROOT.glob("rulebases/*/*.rules"), *ROOT.glob("tests/language/format_1/*.rules")])
    return [fuzzykb.load(path) for path in (paths if IS_THOROUGH else ["news2", "kidney", "pima"])]
