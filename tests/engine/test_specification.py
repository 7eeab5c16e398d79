"""The engine against docs/statuses.md: the reference evaluator, and what the page promises of any file."""

import json
import math
import random
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from random_limits import many_categories
from reference_bounds import NUMBER
from reference_intervals import Unspecified, is_open
from reference_statuses import Patient, Specification

from fuzzykb import KnowledgeBase
from fuzzykb.language import write_model
from fuzzykb.model import Status


def as_rows(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def differences(expected, result, within):
    """Each part of one of the engine's results that is not what the reference expects, with both."""
    is_number = expected.answer == NUMBER
    scores = [None if is_open(span) else span[0] for span in expected.scores.values()]
    wanted = {
        "status": expected.status,
        "answer": scores[0] if is_number else expected.answer,
        "scores": [] if is_number else scores or [None] * len(result.scores),
        "details": expected.details,
    }
    found = {
        "status": result.status.word,
        "answer": result.value if is_number else result.word,
        "scores": result.scores,
        "details": {
            (d.code, d.subject) for d in result.details if d.code not in ("tie", "weak", "rule_open")
        },
    }

    def agree(a, b):
        if isinstance(a, list):
            return all(map(agree, a, b))
        return a == b or (
            isinstance(b, float) and a is not None and math.isclose(a, b, rel_tol=1e-6, abs_tol=within)
        )

    return {part: (wanted[part], found[part]) for part in wanted if not agree(wanted[part], found[part])}


@pytest.mark.seeds(80)
def test_results_are_those_of_the_reference(limited):
    kb, patients = limited
    specification, compared = Specification(kb.model), 0
    outcomes = [(guess, own) for guess in (False, True) for own in kb.outcomes(patients, guess=guess)]
    for row, cells in enumerate(as_rows(patients[:20])):
        patient = Patient(specification, cells)
        for guess, outcome in outcomes:
            within = 2e-3 if outcome.output.reasoning == "mamdani" else 1e-7
            with suppress(Unspecified):
                expected = patient.expected(outcome.output, guess)
                assert not differences(expected, outcome.result(row), within), (
                    outcome.output.name,
                    cells,
                    guess,
                )
                compared += 1
    assert compared


@pytest.mark.seeds(48)
def test_an_assumed_answer_is_the_answer_for_every_usual_value(limited, seed):
    kb, patients = limited
    rng, patients = np.random.default_rng(seed), patients.loc[patients.index.repeat(8)].reset_index(drop=True)
    # A stand-in leaves `is missing` true, and a limit withholds whatever the rules say.
    bare = re.sub(r" seen 3 to 6.*|(?<=\b[abc] is )missing", lambda m: "t0" * (m[0] == "missing"), kb.text)
    kb, filled = kb if bare == kb.text else KnowledgeBase(bare), patients.copy()
    for variable in (variable for variable in kb.model.inputs if variable.assume is not None):
        usual = variable.usually or (variable.assume,) * 2
        values = rng.choice(usual if variable.categories else np.linspace(*usual, 7), len(filled))
        filled[variable.name] = filled[variable.name].fillna(pd.Series(values.tolist(), dtype=object))
    for assumed, usual in zip(kb.outcomes(patients), kb.outcomes(filled), strict=True):
        rows = assumed.status == Status.ASSUMED
        if assumed.output.tolerance:  # other unknowns may leave the number open, within the tolerance
            rows &= usual.answer >= 0
        assert (assumed.answer[rows] == usual.answer[rows]).all()
        if not assumed.output.categories:
            distances = np.abs(assumed.scores[0, rows] - usual.scores[0, rows])
            assert (distances <= (assumed.output.tolerance or 0) + 1e-9).all()


@pytest.mark.seeds(48)
def test_only_the_answered_statuses_have_an_answer_and_the_others_have_a_cause(limited):
    kb, patients = limited
    for outcome in kb.outcomes(patients):
        texts = np.array(outcome.texts)[outcome.detail]
        assert ((outcome.answer >= 0) == (outcome.status <= Status.ASSUMED)).all()
        assert all(texts[outcome.answer < 0])
        assert all("assumed" in text for text in texts[outcome.status == Status.ASSUMED])


@pytest.mark.seeds(16)
def test_alone_in_a_batch_and_explained_are_the_same(limited, seed):
    kb, patients = limited
    guess = seed % 4 > 1
    batch = as_rows(kb.predict(patients, guess=guess))
    assert as_rows(kb.predict(patients[::-1], guess=guess))[::-1] == batch
    assert as_rows(kb.predict(patients[:3], guess=guess)) == batch[:3]
    assert [kb.predict_one(patient, guess=guess) for patient in as_rows(patients[:60])] == batch[:60]
    for patient, row in zip(as_rows(patients[:6]), as_rows(kb.predict(patients)), strict=False):
        explanation = kb.explain(patient)
        facts = json.loads(json.dumps(explanation.to_dict(), allow_nan=False))
        assert [output["answer"] for output in facts["outputs"]] == [row[o.name] for o in kb.model.outputs]
        assert [facts[name] for name in ("status", "rule", "detail")] == list(row.values())[-3:]
        assert f"(status: {row['status']})" in " ".join(explanation.to_text(every_rule=True).split())


def shuffled(model, rng):
    """In another order, except for the rules whose order has a meaning."""

    def mixed(things):
        return tuple(rng.sample(things, len(things)))

    competing = {
        output.name for output in model.outputs if output.reasoning in ("first match", "single winner")
    }
    kept = [rule for rule in model.rules if rule.conclusions[0].output in competing]
    in_order = iter(kept)
    return replace(
        model,
        inputs=mixed([replace(variable, categories=mixed(variable.categories)) for variable in model.inputs]),
        outputs=mixed(model.outputs),
        rules=tuple(next(in_order) if rule in kept else rule for rule in mixed(model.rules)),
    )


@pytest.mark.seeds(24)
def test_neither_order_nor_names_change_a_status(limited, seed):
    (kb, patients), rng = limited, random.Random(seed)
    names = dict(zip(patients, rng.sample(["p", "q", "u", "v", "w"], 5), strict=True))
    text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), write_model(shuffled(kb.model, rng)))
    others = {own.output.name: own for own in KnowledgeBase(text).outcomes(patients.rename(columns=names))}
    for outcome in kb.outcomes(patients):
        np.testing.assert_array_equal(others[outcome.output.name].status, outcome.status)
        np.testing.assert_array_equal(others[outcome.output.name].answer, outcome.answer)


@pytest.mark.parametrize("count", range(7, 13))
def test_many_unknown_categories_are_settled_in_any_order(count):
    statements, rng = many_categories(count, count), random.Random(count)
    for order in (statements, [*statements[1:], statements[0]], rng.sample(statements, len(statements))):
        result = KnowledgeBase("\n".join(order)).predict_one({})
        assert (result["y"], result["status"]) == ("high", "ok")


@pytest.mark.parametrize(
    ("declared", "test", "most"),
    [
        ("one of a, b, c, d", "is a", 7),  # 3 bands each, and 3 ^ 7 is within 4,096
        ("one of b, a, c, d", "is a", 7),
        ("range 0 to 9", "between 0 and 5", 12),
        ("range 0 to 9", "between 1 and 5", 7),
        ("range 0 to 9", "between 1 and 9", 12),
    ],
)
def test_the_limit_on_pieces_takes_inputs_that_rank_alike_together(declared, test, most):
    for count, status in ((most, "ok"), (most + 1, "undetermined")):
        inputs = " ".join(f"input x{at} {declared}" for at in range(count))
        either_way = " and ".join(f"(x{at} {test} or not x{at} {test})" for at in range(count))
        text = f"{inputs} output y one of yes, no by first match rule r: if {either_way} then y is yes"
        assert KnowledgeBase(text).predict_one({})["status"] == status


@pytest.mark.seeds(8)
def test_saving_and_rewriting_change_no_result(limited):
    kb, patients = limited
    rewritten = KnowledgeBase(write_model(kb.model))
    assert rewritten.model == kb.model
    pd.testing.assert_frame_equal(rewritten.predict(patients), kb.predict(patients), check_exact=True)
