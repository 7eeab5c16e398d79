"""Bounds on each function and each shape, against the reference's, on spans that touch 0, corners and infinity."""

import math
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reference_intervals import ANYTHING, Undefined, applied, term_bounds

import fuzzykb
from fuzzykb.engine.trace import Tracer

SHAPES = fuzzykb.load(Path(__file__).parents[1] / "conformance" / "cases" / "shapes.rules").model


def spans(*ends):
    return [
        (a, b)
        for a, b in combinations_with_replacement([-math.inf, *ends, math.inf], 2)
        if a < math.inf and b > -math.inf
    ]


def traced(model, wanted, boxes):
    values = np.array(boxes).transpose(1, 2, 0)
    return Tracer(model, wanted).of_boxes(values, np.zeros(values.shape, bool))


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        *((sign, f"x {sign} z") for sign in "+*/^"),
        *((name, f"{name}(x, z)") for name in ("min", "max")),
        *((name, f"{name}(x)") for name in ("abs", "sqrt", "exp", "ln", "round")),
        ("neg", "-x"),
    ],
)
def test_functions(function, formula):
    model = fuzzykb.KnowledgeBase(
        f"input x input z let f = {formula} output y by sugeno rule r: always y = f"
    ).model
    boxes = list(product(spans(-3.0, -0.5, 0.0, 0.5, 2.0), repeat=2))
    trace = traced(model, "values", boxes)
    for box, found in zip(boxes, trace[trace.places.values["f"]].T.tolist(), strict=True):
        try:
            expected = applied(function, box[: 1 + ("z" in formula)])
        except Undefined:
            expected = ANYTHING
        assert found == pytest.approx(expected, rel=1e-12), box


def test_shapes():
    boxes = [[span] for span in spans(0.0, 1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 9.0, 12.0)]
    trace = traced(SHAPES, "terms", boxes)
    for (_, term), places in trace.places.terms.items():
        expected = [term_bounds(term, span) for (span,) in boxes]
        np.testing.assert_allclose(trace[places].T, expected, atol=1e-12, err_msg=term.name)


def test_a_comparison_of_two_spans_and_a_choice_that_may_be_undefined():
    model = fuzzykb.KnowledgeBase("""input x input z let f = if z > 0 then ln(x) else sqrt(-x)
        output y by points rule r: if x >= z then y gets 1 point rule s: if f > 0 then y gets 1 point""").model
    boxes = [
        [(1, 3), (0.5, 1)],
        [(1, 3), (0.5, 4)],
        [(1, 3), (3.5, 4)],
        [(-4, -1), (-9, 0)],
        [(-4, -1), (-1, 1)],
        [(1, 3), (0, 1)],
    ]
    firings, values = (traced(model, wanted, boxes) for wanted in ("firings", "values"))
    assert firings[firings.places.firings["y"][0]].T[:3].tolist() == [[1, 1], [0, 1], [0, 0]]
    assert values[values.places.values["f"]].T[2:].tolist() == [
        [0, math.log(3)],
        [1, 2],
        [*ANYTHING],
        [*ANYTHING],
    ]


def test_the_points_of_one_variable_have_exact_bounds():
    kb = fuzzykb.KnowledgeBase("""
        input x term up = rises(1, 5) term peak = triangle(2, 4, 6) term step = trapezoid(5, 5, 7, 8)
        output y by points
        rule a: if x is up then y gets 2 points      rule b: if x is peak then y gets -3 points
        rule c: if x is step then y gets 4 points    rule d: if x > 6 and x <= 7 then y gets 1 point""")
    values = np.sort(np.r_[np.arange(0, 9.5, 0.5), np.nextafter([5, 6, 7], [0, 9, 9])])
    totals = kb.predict(pd.DataFrame({"x": values}))["y"].to_numpy(float)
    pairs = list(combinations_with_replacement(range(len(values)), 2))
    trace = traced(kb.model, "values", [[(values[a], values[b])] for a, b in pairs])
    expected = [(totals[a : b + 1].min(), totals[a : b + 1].max()) for a, b in pairs]
    np.testing.assert_allclose(trace[trace.places.values["y"]].T, expected, atol=1e-12)
