"""The operations of a program. Each function adds one to a graph, or on plain numbers and arrays computes it.

| operation | meaning |
|---|---|
| `parameter`, `constant` | `data` is its position, or its value. The constant NaN stands for an empty result |
| `add`, `subtract`, `multiply`, `divide`, `minimum`, `maximum` | of two numbers. No divisor is ever 0 |
| `fmax`, `fmin` | the first number, or the second where the first is an empty parameter |
| `abs`, `sqrt`, `exp`, `exp2`, `log`, `cos`, `floor`, `power` | as in IEEE 754, and only inside their domains |
| `less`, `less_equal`, `equal`, `not_equal`, `and`, `or`, `not` | truths |
| `number` | 1.0 for true, and 0.0 for false |
| `select` | the second argument if the first is true, else the third |
| `first` | the position of the first true argument, or their count |
| `pick` | the entry of `data` at the argument's position |
| `call`, `split`, `result` | see `calls.py` |
| `defuzzify`, `defuzzify_bounds` | see `merged_set.py` |

A number may be infinite, which stands for "no limit".
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from fuzzykb.program.functions import Scalar, Value, kind_of

INF, NAN = math.inf, math.nan

# What each plain operation computes. Every back end must agree with these.
UFUNCS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "minimum", "maximum")},
    **{
        name: getattr(np, name)
        for name in ("fmax", "fmin", "abs", "sqrt", "exp", "exp2", "log", "cos", "floor")
    },
    **{name: getattr(np, name) for name in ("less", "less_equal", "equal", "not_equal")},
    "power": np.float_power,  # np.power's last digit depends on an array's layout
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
}
_COMPARISONS = ("less", "less_equal", "equal", "not_equal")
# For two equal arguments.
_REFLEXIVE = {"less": False, "less_equal": True, "equal": True, "not_equal": False}
# The argument that leaves the other unchanged.
_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1, "minimum": INF, "maximum": -INF}
_COMMUTATIVE = ("add", "multiply", "minimum", "maximum")
_ON_TRUTHS = {"multiply": "and", "minimum": "and", "maximum": "or"}


def _computed(name: str, *arguments: Scalar) -> Scalar:
    with np.errstate(all="ignore"):
        result = UFUNCS[name](*arguments)
    return result if result.ndim else result.item()


def _unary(name: str, x: Scalar) -> Scalar:
    return x.builder.add(name, (x,), float) if type(x) is Value else _computed(name, x)


def _binary(name: str, a: Scalar, b: Scalar) -> Scalar:
    if type(a) is not Value:
        if type(b) is not Value:
            return _computed(name, a, b)
        if name in _COMMUTATIVE:
            a, b = b, a
    if (simpler := _simplified(name, a, b)) is not None:
        return simpler
    own = a if type(a) is Value else b
    arguments = own.builder.value(a, own.kind), own.builder.value(b, own.kind)
    return own.builder.add(name, arguments, bool if name in _COMPARISONS else own.kind)


def _simplified(name: str, a: Scalar, b: Scalar) -> Scalar | None:
    """So that bounds with equal ends cost no more than a number, and crisp logic stays in truths."""
    if a is b and name in _REFLEXIVE:
        return _REFLEXIVE[name]
    if a is b and name in ("minimum", "maximum"):
        return a
    if type(b) is not Value:
        if b == _NEUTRAL.get(name):
            return a
        if name == "multiply" and b == 0:
            return 0.0
        if name == "divide" and abs(math.frexp(b)[0]) == 0.5 and 1e-300 < abs(b) < 1e300:
            return a * (1 / b)  # the same digits for a power of two, at twice the speed
    left, right = (x.arguments[0] if type(x) is Value and x.name == "number" else None for x in (a, b))
    if left is not None and right is not None:
        if name in _ON_TRUTHS:
            return number(_connective(_ON_TRUTHS[name], left, right))
        return _binary(name, left, right) if name in ("equal", "not_equal") else None
    if (left is None and right is None) or type(b if right is None else a) is Value:
        return None
    # A function of one truth has two values.
    low, high = (_computed(name, x, b) if right is None else _computed(name, a, x) for x in (0.0, 1.0))
    if {low, high} <= {0, 1}:
        truth = select(left if right is None else right, bool(high), bool(low))
        return truth if name in _COMPARISONS else number(truth)
    return None


def _connective(name: str, a: Scalar, b: Scalar) -> Scalar:
    if type(a) is not Value:
        a, b = b, a
    if type(a) is Value and type(b) is Value:
        return a if a is b else a.builder.add(name, (a, b), bool)
    if isinstance(b, bool):
        return a if b == (name == "and") else b
    return _computed(name, a, b)


def all_of(truths: Iterable[Scalar]) -> Scalar:
    return reduce(partial(_connective, "and"), truths, True)


def any_of(truths: Iterable[Scalar]) -> Scalar:
    return reduce(partial(_connective, "or"), truths, False)


def both(*truths: Scalar) -> Scalar:
    return all_of(truths)


def either(*truths: Scalar) -> Scalar:
    return any_of(truths)


def not_(truth: Scalar) -> Scalar:
    if type(truth) is not Value:
        return _computed("not", truth)
    return truth.arguments[0] if truth.name == "not" else truth.builder.add("not", (truth,), bool)


def number(truth: Scalar) -> Scalar:
    return truth.builder.add("number", (truth,), float) if type(truth) is Value else truth * 1.0


def is_crisp(degree: Scalar) -> bool:
    """Whether it is 0 or 1 for every patient."""
    return degree.name == "number" if type(degree) is Value else degree in (0, 1)


def select(truth: Scalar, yes: Scalar, no: Scalar) -> Scalar:
    if type(truth) is not Value:
        return np.where(truth, yes, no) if isinstance(truth, np.ndarray) else yes if truth else no
    if yes is no or (type(yes) is not Value and type(no) is not Value and yes == no):
        return yes
    kinds = {kind_of(yes), kind_of(no)}
    if bool in kinds:
        if yes is True or no is True:
            return either(truth, no) if yes is True else either(not_(truth), yes)
        return either(both(truth, yes), both(not_(truth), no))
    builder, kind = truth.builder, float if float in kinds else int
    return builder.add("select", (truth, builder.value(yes, kind), builder.value(no, kind)), kind)


def first(truths: Sequence[Scalar]) -> Scalar:
    """The position of the first that holds, or their count."""
    sure = next((at for at, truth in enumerate(truths) if truth is True), len(truths))
    unsure = [at for at, truth in enumerate(truths[:sure]) if truth is not False]
    if not unsure:
        return sure
    place = truths[unsure[0]].builder.add("first", tuple(truths[at] for at in unsure), int)
    return pick(place, [*unsure, sure])


def pick(position: Scalar, constants: Sequence[Any]) -> Scalar:
    if type(position) is not Value or len(set(constants)) == 1:
        return constants[0 if type(position) is Value else position]
    kind = kind_of(constants[0])
    if kind is int and list(constants) == list(range(len(constants))):
        return position
    if position.name == "pick":
        return pick(position.arguments[0], [constants[at] for at in position.data])
    return position.builder.add("pick", (position,), kind, tuple(map(kind, constants)))


def minimum(*numbers: Scalar) -> Scalar:
    return reduce(partial(_binary, "minimum"), numbers)


def maximum(*numbers: Scalar) -> Scalar:
    return reduce(partial(_binary, "maximum"), numbers)


def clip(x: Scalar, low: Scalar, high: Scalar) -> Scalar:
    return x.clip(low, high) if isinstance(x, np.ndarray) else minimum(maximum(x, low), high)


def total(numbers: Iterable[Scalar]) -> Scalar:
    """Always added in order, so that every back end gives the same digits."""
    return reduce(lambda a, b: a + b, numbers, 0.0)


equal, differ, power, fmax, fmin = (
    partial(_binary, name) for name in ("equal", "not_equal", "power", "fmax", "fmin")
)
absolute, sqrt, exp, exp2, log, cos, floor = (
    partial(_unary, name) for name in ("abs", "sqrt", "exp", "exp2", "log", "cos", "floor")
)


def is_nan(x: Scalar) -> Scalar:
    """Only a formula that overflows makes one."""
    return not_(x <= INF)


def _operator(name: str, mirrored: bool = False) -> Callable[[Value, Scalar], Scalar]:
    return (lambda a, b: _binary(name, b, a)) if mirrored else (lambda a, b: _binary(name, a, b))


for _method, _name in {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide"}.items():
    setattr(Value, f"__{_method}__", _operator(_name))
    setattr(Value, f"__r{_method}__", _operator(_name, mirrored=True))
for _method, _mirror, _name in (("lt", "gt", "less"), ("le", "ge", "less_equal")):
    setattr(Value, f"__{_method}__", _operator(_name))
    setattr(Value, f"__{_mirror}__", _operator(_name, mirrored=True))
