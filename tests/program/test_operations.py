"""Building a function: what is simplified away must change no result."""

import gc
import math
import operator
from itertools import product

import pytest

from fuzzykb.backends.python import in_python
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Builder, without_collection
from fuzzykb.program.norms import ranked

BINARY = {
    operator.add: operator.add,
    operator.sub: operator.sub,
    operator.mul: operator.mul,
    operator.truediv: operator.truediv,
    operator.lt: operator.lt,
    operator.le: operator.le,
    operator.gt: operator.gt,
    operator.ge: operator.ge,
    op.equal: operator.eq,
    op.differ: operator.ne,
    op.minimum: min,
    op.maximum: max,
}


@pytest.mark.parametrize("built", BINARY)
def test_simplifying_changes_no_result(built):
    builder = Builder()
    x, p, q = builder.parameter(float), builder.parameter(bool), builder.parameter(bool)
    constants = [0.0, 1.0, 0.5, 3.0, -4.0]
    pairs = list(product(range(3 + len(constants)), repeat=2))
    if built is operator.truediv:
        pairs = [(a, b) for a, b in pairs if b not in (1, 2, 3)]
    operands = [x, op.number(p), op.number(q), *constants]
    run = in_python(builder.function([built(operands[a], operands[b]) for a, b in pairs]))
    for given in product([-2.5, 0.5, 1.0], [False, True], [False, True]):
        values = [*map(float, given), *constants]
        assert list(run(*given)) == [BINARY[built](values[a], values[b]) for a, b in pairs]


def test_logic_on_any_mix_of_truths_and_constants():
    builder = Builder()
    p, q = builder.parameter(bool), builder.parameter(bool)
    operands, triples = [p, q, op.not_(p), True, False], list(product(range(5), repeat=3))
    results = []
    for a, b, c in ([operands[at] for at in triple] for triple in triples):
        place = op.first([a, b, c])
        results += (
            op.both(a, b, c),
            op.either(a, b, c),
            op.select(a, b, c),
            op.not_(a),
            op.pick(place, [7, 5, 7, 2]),
        )
    run = in_python(builder.function(results))
    for first, second in product([False, True], repeat=2):
        values, expected = [first, second, not first, True, False], []
        for a, b, c in ([values[at] for at in triple] for triple in triples):
            expected += (
                a and b and c,
                a or b or c,
                b if a else c,
                not a,
                7 if a else 5 if b else 7 if c else 2,
            )
        assert list(run(first, second)) == expected


def test_a_function_holds_each_needed_operation_once():
    builder = Builder()
    x = builder.parameter(float)
    op.exp(x)
    function = builder.function([(x + 2.0) * 1.0, op.minimum(2.0 + x, math.inf) - 0.0])
    assert [own.name for own in function.ops] == ["parameter", "constant", "add"]


def test_a_value_is_no_truth_while_building():
    with pytest.raises(TypeError, match="select"):
        bool(Builder().parameter(bool))


@pytest.mark.parametrize("count", range(1, 6))
def test_ranked_is_the_nth_largest(count):
    degrees = [0.3, 0.9, 0.1, 0.9, 0.5]
    assert ranked(count, degrees) == sorted(degrees)[-count]


def test_garbage_collection_is_left_as_it_was_found():
    with without_collection():
        with without_collection():
            assert not gc.isenabled()
        assert not gc.isenabled()
    assert gc.isenabled()
