import os
from functools import cache

import numpy as np
import pandas as pd
import pytest
from random_limits import LimitedFile, incomplete_patients

from fuzzykb import KnowledgeBase


def pytest_generate_tests(metafunc):
    """A test marked `seeds(n)` runs on n seeds, or on FUZZYKB_TEST_SEEDS of them."""
    if mark := metafunc.definition.get_closest_marker("seeds"):
        metafunc.parametrize("seed", range(int(os.environ.get("FUZZYKB_TEST_SEEDS", mark.args[0]))))


@cache
def _limited(seed):
    kb = KnowledgeBase(LimitedFile(seed, crisp=seed % 2).text)
    return kb, pd.DataFrame(incomplete_patients(np.random.default_rng(seed), 300), dtype=object)


@pytest.fixture
def limited(seed):
    """A random file with every kind of limit, and incomplete patients. Tests share it, since lowering takes time."""
    return _limited(seed)
