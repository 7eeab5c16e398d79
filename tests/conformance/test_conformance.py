"""Every back end on the conformance set: each `cases/NAME.rules`, with patients and results in `cases/NAME.csv`.

A table has a column for each input, and for each of `predict`'s columns that it checks. `guess` marks the patients
for whom guesses are asked, and `why` is a comment. An empty cell is blank, or is expected to be. An expected number
holds to 12 digits, unless it is written as `3.5~0.001`. The results were worked by hand, or in `shapes`, `operators`
and `mamdani_steps` by the reference evaluator. None is an engine's own output.
"""

import csv
import re
from functools import cache, partial
from pathlib import Path

import pandas as pd
import pytest
from targets import DIALECTS, in_node, in_sql, without_details

import fuzzykb
from fuzzykb.model import Call, Reasoning, Status
from fuzzykb.model.expressions import FUNCTIONS, walk
from fuzzykb.model.variables import SHAPES

CASES = Path(__file__).parent / "cases"
NAMES = sorted(path.stem for path in CASES.glob("*.rules"))


def on_numpy(kb, patients, guess):
    # Repeated, since the engine gives a handful of patients to plain Python.
    frame = kb.predict(pd.DataFrame(patients * 9, dtype=object), guess=guess)[: len(patients)]
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def in_python(kb, patients, guess):
    return [kb.predict_one(patient, guess=guess) for patient in patients]


def as_query(dialect, kb, patients, guess):
    if guess or any(output.reasoning == Reasoning.MAMDANI for output in kb.model.outputs):
        pytest.skip("SQL has no guesses and no Mamdani")
    return in_sql(dialect, kb, patients)


# Each takes a knowledge base, patients as dicts, and whether to guess. It gives their rows as `predict_one` does.
BACK_ENDS = {"numpy": on_numpy, "python": in_python, "javascript": in_node}
BACK_ENDS |= {dialect: partial(as_query, dialect) for dialect in DIALECTS}


def cell_of(text):
    return float(text) if re.fullmatch(r"-?[\d.]+(e[+-]?\d+)?", text) else text or None


def expected_of(text):
    number, _, within = text.partition("~")
    if isinstance(cell_of(number), float):
        return pytest.approx(float(number), rel=1e-12, abs=float(within or 0))
    return text or None


@cache
def case(name, guess):
    """The knowledge base, the patients, and what is expected for each."""
    kb = fuzzykb.load(CASES / f"{name}.rules")
    with (CASES / f"{name}.csv").open(encoding="utf-8", newline="") as table:
        rows = [row for row in csv.DictReader(table) if bool(row.pop("guess", "")) == guess]
    inputs = [variable.name for variable in kb.model.inputs]
    patients = [{name: cell_of(row.pop(name)) for name in inputs} for row in rows]
    return (
        kb,
        patients,
        [{key: expected_of(text) for key, text in row.items() if key != "why"} for row in rows],
    )


RUNS = [(name, guess) for name in NAMES for guess in (False, True) if case(name, guess)[1]]


@pytest.mark.parametrize("back_end", BACK_ENDS)
@pytest.mark.parametrize(("name", "guess"), RUNS)
def test_a_back_end_gives_the_expected_results(back_end, name, guess):
    kb, patients, expected = case(name, guess)
    for patient, wanted, row in zip(
        patients, expected, BACK_ENDS[back_end](kb, patients, guess), strict=True
    ):
        if back_end in DIALECTS:
            wanted = without_details(wanted)
        assert {key: None if row[key] == "" else row[key] for key in wanted} == wanted, patient


def test_the_set_covers_the_language():
    models = [case(name, False)[0].model for name in NAMES]
    outputs = [output for model in models for output in model.outputs]
    nodes = [node for model in models for root in model.expressions() for node in walk(root)]
    assert {output.reasoning for output in outputs} == set(Reasoning)
    assert {t.shape for model in models for v in model.inputs for t in v.terms} == set(SHAPES)
    assert {node.function for node in nodes if isinstance(node, Call)} >= {*FUNCTIONS, *"+*/^", "neg"}
    offered = {(step, choice) for o in outputs for step, choices in o.choices.items() for choice in choices}
    assert {(step, output.operator(step)) for output in outputs for step in output.choices} == offered


def test_the_set_covers_every_status_and_every_detail_that_the_docs_list():
    statuses, codes = set(), set()
    for name, guess in RUNS:
        kb, patients, expected = case(name, guess)
        statuses |= {row.get("status") for row in expected}
        if "detail" in expected[0]:
            outcome = kb.outcomes(pd.DataFrame(patients, dtype=object), guess=guess)[-1]
            codes |= {detail.code for details in outcome.details for detail in details}
    page = (Path(__file__).parents[2] / "docs" / "statuses.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| (`.*?) \|", page.partition("## Details")[2], re.MULTILINE)
    assert statuses >= {status.word for status in Status}
    assert codes == set(re.findall(r"\w+", " ".join(listed)))
