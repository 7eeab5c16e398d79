"""Bounds on a merged set's number: they hold for every level in between, and are nearly the narrowest that do."""

from itertools import product

import numpy as np
import pytest

from fuzzykb import KnowledgeBase
from fuzzykb.backends.defuzzifiers import Defuzzifier
from fuzzykb.program.merged_set import MergedSet

# By (layer, side, patient).
LEVELS = np.array(
    [[[0.2, 0.9], [0.3, 0.3], [0, 0.6]], [[0, 0], [0.1, 0.4], [0.7, 1]], [[0.5, 0.5], [0.1, 0.2], [0.1, 0.8]]]
).transpose(1, 2, 0)


def defuzzifier(method):
    (output,) = KnowledgeBase(f"""output y range 20 to 30 by mamdani using {method} for defuzzification
        term low = triangle(20, 20, 23) term mid = triangle(23, 25, 26) term high = trapezoid(26, 28, 29, 30)
        rule r: always y is low""").model.outputs
    return Defuzzifier(MergedSet(output, list(output.terms)))


@pytest.mark.parametrize(("method", "slack"), [("centroid", 0.6), ("bisector", 0.6), ("mean of maxima", 3)])
def test_bounds_hold_and_are_narrow(method, slack):
    own = defuzzifier(method)
    with np.errstate(all="ignore"):
        lows, highs = own.bounds(LEVELS)
    for low, high, spans in zip(lows, highs, LEVELS.transpose(2, 0, 1), strict=True):
        values = own.value(np.array(list(product(*(np.linspace(*span, 3) for span in spans)))).T)
        assert values.min() - slack < low <= values.min() and values.max() <= high < values.max() + slack


def test_a_bisector_halves_the_area():
    """Of a right triangle; and of the middle term, whose left side holds 1 of its 1.5."""
    found = defuzzifier("bisector").value(np.eye(3)[:, :2])
    assert found == pytest.approx([23 - 3 / 2**0.5, 23 + 3**0.5], abs=2e-5, rel=0)


@pytest.mark.parametrize("method", ["centroid", "bisector"])
def test_bounds_close_in_on_a_known_set(method):
    own, levels = defuzzifier(method), LEVELS[:, 1]
    with np.errstate(all="ignore"):
        lows, highs = own.bounds(np.stack([levels, levels], axis=1))
    assert (lows <= own.value(levels)).all() and (own.value(levels) <= highs).all()
    assert (highs - lows < 0.35).all()
