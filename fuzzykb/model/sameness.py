"""When two pieces of a model say the same thing in other words."""

from collections import Counter
from collections.abc import Hashable

from fuzzykb.model.expressions import (
    And,
    AtLeast,
    Between,
    Call,
    Compare,
    Condition,
    Expression,
    Is,
    IsMissing,
    Number,
    Or,
    Ref,
    children,
)
from fuzzykb.model.names import name_key
from fuzzykb.model.rulebase import Conclusion


def conjuncts(condition: Condition | None) -> list[Condition]:
    """The parts that must all hold, with inner `and`s opened out."""
    if isinstance(condition, And):
        return [inner for part in condition.parts for inner in conjuncts(part)]
    return [] if condition is None else [condition]


def canonical_form(node: Expression | None) -> Hashable:
    """Equal for expressions that differ only in letter case, the order of parts, or a comparison's side."""
    match node:
        case None | Number():
            return node
        case Ref(variable):
            return name_key(variable)
        case Is(variable, word, negated, hedges, reach):
            return Is(name_key(variable), name_key(word), negated, hedges, reach)
        case IsMissing(variable, negated):
            return IsMissing(name_key(variable), negated)
        case Compare(left, ">" | ">=" as operator, right):
            return operator.replace(">", "<"), canonical_form(right), canonical_form(left)
        case Compare(left, operator, right):
            return operator, canonical_form(left), canonical_form(right)
        case And():
            return "and", _in_any_order(conjuncts(node))
        case Or(parts):
            return "or", _in_any_order(list(parts))
        case AtLeast(count, parts):
            return count, _in_any_order(list(parts))
        case Call(function, arguments):
            return function, tuple(map(canonical_form, arguments))
    negated = isinstance(node, Between) and node.negated
    return type(node).__name__, negated, tuple(map(canonical_form, children(node)))


def _in_any_order(parts: list[Condition]) -> Hashable:
    # Counted, because under a product `a and a` is not `a`.
    return frozenset(Counter(map(canonical_form, parts)).items())


def conclusions_meaning(conclusions: list[Conclusion] | tuple[Conclusion, ...]) -> Hashable:
    return frozenset(
        (name_key(c.output), name_key(c.label), c.weight, canonical_form(c.formula)) for c in conclusions
    )
