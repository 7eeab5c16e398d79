"""Bounds on each function and each shape, against the reference's, on spans that touch 0, corners and infinity."""

import math
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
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
