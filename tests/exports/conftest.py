import os
from pathlib import Path

import pytest
from targets import DIALECTS, IS_THOROUGH

import fuzzykb

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def seeds():
    return range(int(os.environ.get("FUZZYKB_TEST_SEEDS", 4 if IS_THOROUGH else 1)))


@pytest.fixture(scope="session")
def files():
    """Every ready file and one from each learner, or for a quick run, three of them."""
    paths = sorted([*ROOT.glob("rulebases/*/*.rules"), *ROOT.glob("tests/language/format_1/*.rules")])
    return [fuzzykb.load(path) for path in (paths if IS_THOROUGH else ["news2", "kidney", "pima"])]


@pytest.fixture
def files_for_dialect(files, dialect):
    """The databases share the files out, to save time. With FUZZYKB_TEST_EXPORTS=all, each takes them all."""
    if os.environ.get("FUZZYKB_TEST_EXPORTS") == "all":
        return files
    return files[DIALECTS.index(dialect) :: len(DIALECTS)]


@pytest.fixture
def is_thorough():
    return IS_THOROUGH


@pytest.fixture(params=DIALECTS)
def dialect(request):
    return request.param
