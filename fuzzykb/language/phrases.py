"""Formulas, conditions and conclusions as text. Rule files and explanations share these words."""

from fuzzykb.language.tokens import spelt
from fuzzykb.model import (
    And,
    AtLeast,
    Between,
    Call,
    Choice,
    Compare,
    Conclusion,
    Condition,
    Formula,
    Is,
    IsMissing,
    Not,
    Number,
    Or,
    Output,
    Reasoning,
    Ref,
    Term,
)
from fuzzykb.model.expressions import negative
from fuzzykb.model.lookup import LIMITS, Row, Table
from fuzzykb.model.names import show
from fuzzykb.model.shorthands import Count, Elapsed, Named, OneOf
from fuzzykb.model.timing import Window

# How tightly each kind of formula binds.
_CHOICE, _SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(6)


def formula_text(formula: Formula, binding: int = _CHOICE) -> str:
    """A formula, in parentheses if it binds less tightly than its place needs."""
    text, own = _formula(formula)
    return f"({text})" if own < binding else text


def _formula(formula: Formula) -> tuple[str, int]:
    match formula:
        case Number(value):
            return show(float(value)), _SIGNED if value < 0 else _ATOM
        case Ref(variable):
            return spelt(variable), _ATOM
        case Count():
            return f"count of ({', '.join(map(condition_text, formula.criteria))})", _ATOM
        case Elapsed():
            return f"{formula.unit} from {spelt(formula.start)} to {spelt(formula.end)}", _SUM
        case Choice(condition, when_true, when_false):
            branches = f"then {formula_text(when_true, _SUM)} else {formula_text(when_false)}"
            return f"if {condition_text(condition)} {branches}", _CHOICE
        case Call("+"):
            return " ".join(summands(formula)), _SUM
        case Call("*", (first, *rest)):
            is_quotient = isinstance(first, Call) and first.function == "/"
            factors = [formula_text(factor, _SIGNED) for factor in rest]
            return " * ".join([formula_text(first, _PRODUCT if is_quotient else _SIGNED), *factors]), _PRODUCT
        case Call("/", (top, bottom)):
            return f"{formula_text(top, _PRODUCT)} / {formula_text(bottom, _SIGNED)}", _PRODUCT
        case Call("^", (base, exponent)):
            return f"{formula_text(base, _ATOM)} ^ {formula_text(exponent, _SIGNED)}", _POWER
        case Call("neg", (value,)):
            return f"-{formula_text(value, _SIGNED)}", _SIGNED
    return f"{formula.function}({', '.join(map(formula_text, formula.arguments))})", _ATOM


def summands(formula: Formula) -> list[str]:
    """The parts of a sum, the later ones with their signs. Any other formula is one part."""
    match formula:
        case Call("+", (first, *rest)) if type(formula) is Call:
            return [formula_text(first, _PRODUCT), *map(_added, rest)]
    return [formula_text(formula)]


def _added(term: Formula) -> str:
    match term:
        case Call("neg", (value,)):
            return f"- {formula_text(value, _PRODUCT)}"
        case Number(number) | Call("*", (Number(number), *_)) if number < 0:
            return f"- {formula_text(negative(term), _PRODUCT)}"
    return f"+ {formula_text(term, _PRODUCT)}"


def condition_text(condition: Condition, nested: bool = False) -> str:
    match condition:
        case Named():
            return spelt(condition.name)
        case OneOf():
            return f"{spelt(condition.variable)} is one of ({', '.join(map(spelt, condition.words))})"
        case Not(OneOf() as part):
            return f"{spelt(part.variable)} is not one of ({', '.join(map(spelt, part.words))})"
        case Not(Named() as part):
            return f"not {spelt(part.name)}"
        case Is(variable, word, negated, hedges, reach):
            return " ".join(
                filter(None, [spelt(variable), "is", "not" * negated, *hedges, reach, spelt(word)])
            )
        case IsMissing(variable, negated):
            return f"{spelt(variable)} is {'not ' * negated}missing"
        case Compare(left, operator, right):
            return f"{formula_text(left, _SUM)} {operator} {formula_text(right, _SUM)}"
        case Between(value, low, high, negated):
            ends = f"{formula_text(low, _SUM)} and {formula_text(high, _SUM)}"
            return f"{formula_text(value, _SUM)} {'not ' * negated}between {ends}"
        case Not(part):
            return f"not ({condition_text(part)})"
        case AtLeast(count, parts):
            return f"at least {count} of ({', '.join(map(condition_text, parts))})"
        case And(parts) | Or(parts):
            joiner = " and " if isinstance(condition, And) else " or "
            text = joiner.join(condition_text(part, True) for part in parts)
            return f"({text})" if nested else text


def conclusion_text(conclusion: Conclusion, output: Output, default: bool = False) -> str:
    """`default` is for an `otherwise`, whose certainty is 0 unless given."""
    name, weight = spelt(output.name), show(float(conclusion.weight))
    points = points_phrase(conclusion.formula or Number(conclusion.weight))
    weighted = f" with weight {weight}" * (conclusion.weight != 1)
    if conclusion.label is None and conclusion.formula and output.reasoning != Reasoning.POINTS:
        return f"{name} = {formula_text(conclusion.formula)}{weighted}"
    if conclusion.label is None:
        return f"{name} gets {points}"
    text = f"{name} is {spelt(conclusion.label)}"
    if output.reasoning == Reasoning.MAMDANI:
        return text + weighted
    if conclusion.formula:
        return f"{text} with score {formula_text(conclusion.formula)}"
    if output.reasoning == Reasoning.POINTS and not default:
        return f"{text} with {points}"
    if output.reasoning == Reasoning.SINGLE_WINNER and conclusion.weight != (0 if default else 1):
        return f"{text} with certainty {weight}"
    return text


def points_phrase(formula: Formula) -> str:
    return f"{formula_text(formula, _PRODUCT)} point{'' if formula in (Number(1), Number(-1)) else 's'}"


def row_test_text(row: Row) -> str:
    """`below 9`, `is voice, pain` or `otherwise`."""
    values = map(show if row.test in LIMITS else spelt, row.values)
    return f"{row.test} {', '.join(values)}".rstrip()


def band_text(table: Table, row: Row) -> str:
    """All that a row says of the subject, as in `pulse above 90, up to 110`."""
    subject = formula_text(table.subject, _SUM)
    if not (bands := table.bands()):
        return f"{subject} {row_test_text(row) if row.values else 'is any other'}"
    band = bands[table.rows.index(row)]
    if band.low.number == band.high.number:
        return f"{subject} = {show(band.low.number)}"
    return f"{subject} {', '.join(band.words())}"


def row_result_text(row: Row, table: Table) -> str:
    if row.formula is None:
        assert row.label is not None
        return spelt(row.label)
    return points_phrase(row.formula) if table.adds_to else formula_text(row.formula)


def table_text(table: Table) -> str:
    """What follows the word `table`."""
    target = f" adds to {spelt(table.adds_to)}" if table.adds_to else ""
    return f"{spelt(table.name)} of {formula_text(table.subject, _SUM)}{target}"


def window_text(window: Window) -> str:
    return f"{window.pick} {spelt(window.source)} {window.period}"


def shape_text(term: Term) -> str:
    numbers = [show(float(number)) for number in term.parameters]
    if term.shape == "points":
        numbers = [f"({value}, {degree})" for value, degree in zip(numbers[::2], numbers[1::2], strict=True)]
    return f"{term.shape}({', '.join(numbers)})"
