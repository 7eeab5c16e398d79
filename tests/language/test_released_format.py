from pathlib import Path

import pytest

import fuzzykb

PINNED = sorted(Path(__file__).parent.glob("format_*/*.rules"))


@pytest.mark.parametrize("path", PINNED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_file_still_opens_and_answers(path):
    assert {result.passed for result in fuzzykb.load(path).test()} == {True}
