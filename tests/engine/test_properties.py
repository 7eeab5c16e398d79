"""Complete patients against the plain interpreter, and bounds against complete patients."""

from functools import cache

import numpy as np
import pytest
from random_rules import RandomFile, complete_patients, with_gaps
from reference import Reference

import fuzzykb

COMPLETIONS = 16


@cache
def build(seed):
    return fuzzykb.KnowledgeBase(RandomFile(seed).text)


def as_rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


@pytest.mark.seeds(48)
def test_complete_patients_agree_with_a_plain_interpreter(seed):
    kb, rng = build(seed), np.random.default_rng(seed)
    patients = complete_patients(rng, 40)
    for patient, row in zip(as_rows(patients), as_rows(kb.predict(patients)), strict=True):
        for output in kb.model.outputs:
            try:
                answer, degrees = Reference(kb.model, patient).decide(output)
            except (ArithmeticError, ValueError):  # undefined on the way: the bounds tests cover it
                continue
            expected = pytest.approx(answer, rel=1e-6, abs=1e-9) if isinstance(answer, float) else answer
            if answer is not None and output.reasoning == "mamdani":
                expected = pytest.approx(answer, abs=2e-3, rel=1e-6)
            assert row[output.name] == expected, (output.name, patient)
            if answer is not None and (output.doubling or output.reasoning == "single winner"):
                assert {word: row[f"{output.name}:{word}"] for word in degrees} == pytest.approx(
                    degrees, abs=1e-7
                )


@pytest.mark.seeds(48)
def test_every_completion_gives_the_answer_that_bounds_gave(seed):
    kb, rng = build(seed), np.random.default_rng(seed)
    patients = with_gaps(rng, complete_patients(rng, 60))
    repeated = patients.loc[patients.index.repeat(COMPLETIONS)].reset_index(drop=True)
    bounded = kb.predict(repeated)
    completed = kb.predict(repeated.fillna(complete_patients(rng, len(repeated))))
    for column in bounded.columns[~bounded.columns.str.contains("status|rule|detail")]:
        given = bounded[column].notna()
        if bounded[column].dtype.kind == "f":
            found, expected = (
                frame[column][given].to_numpy(float, na_value=np.nan) for frame in (completed, bounded)
            )
            np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12, err_msg=column)
        else:
            assert completed[column][given].tolist() == bounded[column][given].tolist(), column
