from pathlib import Path

import pytest

import fuzzykb


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("format_1").iterdir()), ids=lambda path: path.stem
)
def test_a_file_in_format_1_still_opens_and_answers(path):
    assert {result.passed for result in fuzzykb.load(path).test()} == {True}
