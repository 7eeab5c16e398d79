"""The public trace and the outcomes, on a file small enough to work by hand."""

import math

import numpy as np
import pandas as pd
import pytest

from fuzzykb import KnowledgeBase
from fuzzykb.engine.trace import firing_bounds, formula_values, rule_firings
from fuzzykb.model.cells import Column, State

KB = KnowledgeBase("""
applies when age >= 18
input age range 0 to 100
input x range 0 to 10 assume 2 term up = rises(0, 10)
let doubled = 2 * x
output y by points
rule graded: if x is up then y gets 3 points
rule old: if age > 60 then y gets 2 points
""")
COLUMNS = [
    Column(np.array([70.0, 10.0, 30.0, 30.0])),
    Column(np.array([5.0, 5.0, math.nan, 8.0]), np.array([0, 0, State.MISSING, State.AT_LEAST], np.uint8)),
]


def test_firings_of_complete_patients():
    found = rule_firings(KB.model, KB.model.outputs[0], np.array([[70.0, 30.0, 30.0], [5.0, 1.0, 0.0]]))
    assert {name: firings.tolist() for name, (_, firings) in found.items()} == {
        "graded": [0.5, 0.1, 0],
        "old": [1, 0, 0],
    }


def test_bounds_on_firings_take_stand_ins_and_are_0_outside_the_population():
    ((_, found),) = firing_bounds(KB.model, COLUMNS, 4)
    assert found["y"].tolist() == [[[0.5, 0, 0.2, 0.8], [0.5, 0, 0.2, 1]], [[1, 0, 0, 0]] * 2]


def test_a_formulas_value_is_empty_where_it_is_open():
    np.testing.assert_array_equal(formula_values(KB.model, COLUMNS, 4)["doubled"], [10, 10, 4, math.nan])
    assert np.isnan(formula_values(KB.model, COLUMNS, 4, assuming=False)["doubled"][2])


def test_an_outcome_names_the_rule_that_adds_most():
    (outcome,) = KB.outcomes(pd.DataFrame({"age": [70, 70, 30, 30] * 3, "x": [5, 9, 0, None] * 3}))
    found = [(own.value, own.rule, own.detail) for own in map(outcome.result, range(4))]
    assert found == [
        (3.5, "old", ""),
        (4.7, "graded", ""),
        (0, None, ""),
        (pytest.approx(0.6), "graded", "x is missing, assumed 2"),
    ]


def test_each_of_many_patterns_of_unknown_cells_gets_its_own_detail():
    names = [f"x{at}" for at in range(40)]
    kb = KnowledgeBase(
        f"{' '.join(f'input {n}' for n in names)} output y by sugeno rule r: always y = {' + '.join(names)}"
    )
    cells = np.random.default_rng(0).choice(np.array([1.0, None, "oops"], object), (200, 40))
    words = {None: "is missing", "oops": "is not a number"}
    expected = [
        "; ".join(f"{n} {words[c]}" for n, c in zip(names, row, strict=True) if c in words) for row in cells
    ]
    assert kb.predict(pd.DataFrame(cells, columns=names))["detail"].tolist() == expected
