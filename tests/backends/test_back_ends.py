"""The NumPy and plain Python back ends on functions that are built by hand."""

import math
from itertools import product

import numpy as np
import pytest

from fuzzykb.backends.arrays import on_arrays
from fuzzykb.backends.python import in_python
from fuzzykb.program import operations as op
from fuzzykb.program.calls import Axis, Subprogram
from fuzzykb.program.functions import Builder


def on_numpy(function, rows):
    with np.errstate(all="ignore"):
        return np.array(
            on_arrays(function)([np.array(own) for own in zip(*rows, strict=True)], len(rows))
        ).T.tolist()


def in_plain_python(function, rows):
    run = in_python(function)
    return [list(run(*row)) for row in rows]


@pytest.fixture(params=[on_numpy, in_plain_python])
def results(request):
    return request.param


def test_the_two_give_the_same_digits():
    builder = Builder()
    x, z = builder.parameter(float), builder.parameter(float)
    size = op.absolute(x)
    found = [op.exp(x), op.exp2(op.clip(x, -1e3, 1e3)), op.log(size + 1e-300), op.sqrt(size), op.floor(x)]
    found += [
        op.cos(op.minimum(size, 4.0)),
        op.power(size, z),
        op.fmax(x, z),
        op.fmin(x, z),
        x / (op.absolute(z) + 1.0),
    ]
    ends = [-math.inf, -1e19, -800.0, -0.5, 0.0, 709.78, 709.79, 1e300, math.inf]
    rows = [*product(ends, [-2.0, 0.0, 3.0]), *np.random.default_rng(0).normal(0, 9, (300, 2)).tolist()]
    function = builder.function(found)
    assert in_plain_python(function, rows) == on_numpy(function, rows)


def test_an_empty_cell_gives_way_in_fmax_and_fmin(results):
    builder = Builder()
    x = builder.parameter(float)
    function = builder.function([op.fmax(x, 1.0), op.fmin(x, 2.0), x, 7.0])
    assert [row[:2] for row in results(function, [[math.nan], [0.0], [3.0]])] == [[1, 2], [1, 0], [3, 2]]
    assert results(function, [[5.0]]) == [[5, 2, 5, 7]]


@pytest.mark.parametrize("count", [3, 300, 33_000])
def test_the_first_of_many_truths(results, count):
    """Past 8 and 16 bits, and past what Python can nest."""
    builder = Builder()
    x = builder.parameter(float)
    truths = [x < 1.0, *[x < 2.0] * (count - 2), x < 3.0]
    function = builder.function([op.first(truths)])
    assert results(function, [[0.0], [1.0], [2.0], [3.0]]) == [[0], [1], [count - 1], [count]]


def test_a_long_chain_whose_values_are_read_again_later(results):
    builder = Builder()
    steps = [builder.parameter(float)]
    for _ in range(3000):
        steps.append(steps[-1] + 1.0)
    assert results(builder.function([steps[-1] - steps[5], steps[1]]), [[2.0]] * 70) == [[2995, 3]] * 70


def test_a_call_runs_only_where_its_guard_holds(results):
    inner, outer = Builder(), Builder()
    parameter, x = inner.parameter(float), outer.parameter(float)
    function = outer.function(
        Subprogram(inner, [parameter], [parameter + 1.0, 9.0]).call(outer, x > 2.0, [x])
    )
    assert results(function, [[1.0], [3.0], [2.0]]) == [[0, 9], [4, 9], [0, 9]]
    assert results(function, [[3.0]]) + results(function, [[1.0]]) == [[4, 9], [0, 9]]


def widths(starts, most):
    """The least start, greatest end and widest piece of a span, which is cut at `starts` where wanted."""
    inner, outer = Builder(), Builder()
    (low, high), span = ([own.parameter(float), own.parameter(float)] for own in (inner, outer))
    piece = Subprogram(inner, [low, high], [low + 0.5, high + 0.5, high - low])
    axes = {Axis(0, 1, tuple(map(float, starts))): outer.parameter(bool)}
    return outer.function(piece.split(outer, axes, span, ["minimum", "maximum", "maximum"], most))


@pytest.mark.parametrize("extra", [0, 50])
def test_a_split_joins_the_pieces_of_a_span(results, extra):
    function = widths([*range(-extra, 0), 2, 3, 7], 99)
    rows = [
        [0.0, 9.0, True],
        [3.0, 7.0, True],
        [4.0, 5.0, True],
        [0.0, 9.0, False],
        [-extra - 1.0, 2.0, True],
    ]
    below_7, below_2 = math.nextafter(7, 0), math.nextafter(2, 0)
    expected = [[0.5, 9.5, below_7 - 3], [3.5, 7.5, below_7 - 3], [4.5, 5.5, 1], [0, 0, 0]]
    assert results(function, rows) == [*expected, [-extra - 0.5, 2.5, below_2 + 1]]


def test_the_two_take_the_same_sample_of_pieces():
    function, rows = (
        widths([at * at for at in range(1, 11)], 4),
        [[0.0, float(end), True] for end in range(120)],
    )
    assert in_plain_python(function, rows) == on_numpy(function, rows) != on_numpy(widths([1], 4), rows)
