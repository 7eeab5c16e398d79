"""Reading conditions and formulas."""

from itertools import islice

from lark import Token

from fuzzykb.language.scope import Scope, parts_of, replacing
from fuzzykb.language.tokens import Branch, Part, spelt, text_of
from fuzzykb.language.word_tests import NO_CONDITION, has_word, is_graded, read_is, read_one_of, too_deep
from fuzzykb.model import (
    And,
    AtLeast,
    Between,
    Call,
    Choice,
    Compare,
    Condition,
    Formula,
    Input,
    Is,
    IsMissing,
    Not,
    Number,
    Or,
    Ref,
    Variable,
)
from fuzzykb.model.expressions import FUNCTIONS, Expression, children, negative, tests_in, walk
from fuzzykb.model.names import counted, name_key, show
from fuzzykb.model.shorthands import Named, count_of, elapsed

# Named conditions that use each other twice over would otherwise grow without limit.
MOST_PARTS = 2000

# This stands in for what could not be read, so that reading can go on. No model holds it.
_NO_FORMULA = Number(0.0)


def read_condition(scope: Scope, branch: Branch, depth: int = 0) -> Condition:
    if too_deep(scope, branch, depth):
        return NO_CONDITION
    parts = parts_of(branch)
    match branch.data:
        case "condition":
            joiners = parts[1::2]
            if other := next((word for word in joiners if word.type != joiners[0].type), None):
                example = '"(a and b) or c" differs from "a and (b or c)"'
                scope.complain(other, f'Mixing "and" with "or" needs parentheses: {example}.')
            join = And if joiners[0].type == "AND" else Or
            return join(tuple(read_condition(scope, part, depth + 1) for part in parts[::2]))
        case "negation":
            return Not(read_condition(scope, parts[1], depth + 1))
        case "at_least":
            _, count, *options = parts
            if count not in map(str, range(1, len(options) + 1)):
                scope.complain(count, f"This must be a whole number from 1 to {len(options)}.")
                count = 1
            return AtLeast(int(count), tuple(read_condition(scope, part, depth + 1) for part in options))
        case "named":
            return _read_named(scope, parts[0], depth)
        case "is_one_of":
            return read_one_of(scope, parts)
        case "is_missing":
            variable = scope.variable(parts[0], Input)
            return IsMissing(variable.name, parts[1] is not None) if variable else NO_CONDITION
        case "between":
            value, low, high = (read_formula(scope, parts[at], depth + 1) for at in (0, 3, 5))
            if isinstance(low, Number) and isinstance(high, Number) and low.value > high.value:
                scope.complain(parts[3], '"between" takes its smaller number first.')
            return Between(value, low, high, parts[1] is not None)
        case "comparison":
            before = len(scope.problems)
            left = read_formula(scope, parts[0], depth + 1)
            if parts[1] == "=" and len(scope.problems) > before and isinstance(parts[2], Token):
                return NO_CONDITION  # `smoker = yes` is one mistake, not two
            operator = {"≤": "<=", "≥": ">="}.get(parts[1], str(parts[1]))
            return Compare(left, operator, read_formula(scope, parts[2], depth + 1))
    return read_is(scope, parts)


def _read_named(scope: Scope, part: Part, depth: int) -> Condition:
    if not isinstance(part, Token) or part.type == "NUMBER":
        scope.complain(part, 'This is a number, not a condition. Compare it with a limit, as in "x >= 5".')
        return NO_CONDITION
    name = text_of(part)
    if name_key(name) in scope.conditions:
        return named_condition(scope, part, depth) or NO_CONDITION
    if variable := scope.variables.get(name_key(name)):
        tests = _tests_of(variable)
        fixes = [replacing(part, test) for test in tests if variable.categories]
        scope.complain(part, f"{name} is not a condition. Test it as in: {', or: '.join(tests)}", fixes)
    elif owner := next((v for v in scope.variables.values() if has_word(scope, v, name)), None):
        advice = f'Name the input each time, or write "{spelt(owner.name)} is one of ({spelt(name)}, ...)".'
        scope.complain(part, f'"{name}" alone is not a condition. {advice}')
    else:
        names = [*scope.conditions, *(variable.name for variable in scope.variables.values())]
        scope.unknown(part, f'"{name}" is not declared.', names, "The names are", (name,))
    return NO_CONDITION


def _tests_of(variable: Variable) -> list[str]:
    """Examples. One category alone could be the opposite of what was meant."""
    endings = [f"is {spelt(category.label)}" for category in variable.categories[:2]] or [">= 5"]
    return [f"{spelt(variable.name)} {ending}" for ending in endings]


def named_condition(scope: Scope, name: Token, depth: int = 0) -> Named | None:
    """A condition is read when it is first needed, so that statements may come in any order."""
    key = name_key(text_of(name))
    found = scope.conditions[key]
    if found is None:
        scope.complain(name, f"The condition {text_of(name)} depends on itself.")
    elif not isinstance(found, Named):
        keyword, own_name, label, branch = parts_of(found)
        scope.conditions[key] = None
        definition = read_condition(scope, branch, depth + 1)
        if next(islice(walk(definition), MOST_PARTS, None), None):
            scope.complain(own_name, f"Written out in full, this is over the limit of {MOST_PARTS:,} parts.")
            definition = NO_CONDITION
        elif too_deep(scope, own_name, _depth_of(definition)):
            definition = NO_CONDITION
        display = text_of(parts_of(label)[1]) if label else None
        found = scope.conditions[key] = Named((definition,), text_of(own_name), display, keyword.line)
    return found


def _depth_of(node: Expression) -> int:
    return 1 + max(map(_depth_of, children(node)), default=0)


def read_crisp_condition(scope: Scope, branch: Branch, user: str, depth: int = 0) -> Condition:
    """A condition that is wholly true or wholly false, as `user` needs."""
    condition = read_condition(scope, branch, depth)
    for test in tests_in(condition):
        if isinstance(test, Is) and is_graded(scope.variables[name_key(test.variable)]):
            problem = f'"{test.variable} is {show(test.word)}" can be partly true'
            scope.complain(
                branch, f"{user} needs a yes or a no, but {problem}. Use a comparison or a category."
            )
    return condition


def read_formula(scope: Scope, part: Part, depth: int = 0) -> Formula:
    if isinstance(part, Token):
        return Number(scope.number(part)) if part.type == "NUMBER" else _read_reference(scope, part)
    parts = parts_of(part)
    depth += 1 + sum(isinstance(sign, Token) and sign.type == "DIVIDE" for sign in parts)
    if too_deep(scope, part, depth):
        return _NO_FORMULA

    def read(at: int) -> Formula:
        return read_formula(scope, parts[at], depth)

    def signed(at: int) -> Formula:
        return negative(read(at)) if at and parts[at - 1].type == "MINUS" else read(at)

    match part.data:
        case "choice":
            return Choice(read_crisp_condition(scope, parts[0], "A choice", depth), read(1), read(2))
        case "count":
            return count_of(tuple(read_crisp_condition(scope, part, "A count", depth) for part in parts[1:]))
        case "elapsed":
            start, end = (_read_date(scope, name) for name in parts[1:])
            return elapsed(parts[0].split()[0].lower(), start, end) if start and end else _NO_FORMULA
        case "sum":
            return Call("+", tuple(map(signed, range(0, len(parts), 2))))
        case "signed":
            return signed(1)
        case "power":
            return Call("^", (read(0), read(1)))
        case "product":
            factors = [read(0)]
            for at in range(2, len(parts), 2):
                if parts[at - 1].type == "TIMES":
                    factors.append(read(at))
                else:
                    factors = [Call("/", (_product(factors), read(at)))]
            return _product(factors)
    scope.check_commas(parts[1:])
    return _checked_call(scope, parts[0], tuple(map(read, range(1, len(parts)))))


def _product(factors: list[Formula]) -> Formula:
    return factors[0] if len(factors) == 1 else Call("*", tuple(factors))


def _checked_call(scope: Scope, name: Token, arguments: tuple[Formula, ...]) -> Formula:
    function = name.lower()
    if function not in FUNCTIONS:
        advice = " Write ln(x), or ln(x) / ln(10) for base 10." if function.startswith("log") else ""
        scope.unknown(name, f'"{name}" is not a function.{advice}', FUNCTIONS, "The functions are")
        return _NO_FORMULA
    least, most = FUNCTIONS[function]
    if not least <= len(arguments) <= (most or len(arguments)):
        count = counted(least, "value") if least == most else f"{least} or {most or 'more'} values"
        scope.complain(name, f"{function} takes {count}.")
    elif function == "round" and arguments[1:] and arguments[1] not in [Number(d) for d in range(-15, 16)]:
        scope.complain(name, "The decimals to round to are a whole number from -15 to 15.")
    return Call(function, arguments)


def _read_reference(scope: Scope, name: Token) -> Formula:
    variable = scope.variable(name)
    if variable and variable.categories:
        example = ", or: ".join(_tests_of(variable))
        scope.complain(name, f"{text_of(name)} holds categories, not numbers. Test it as in: {example}")
    elif isinstance(variable, Input) and variable.is_date:
        example = f'"days from {variable.name} to ..."'
        scope.complain(name, f"{variable.name} is a date. Get a number from it as in {example}.")
    return Ref(variable.name) if variable else _NO_FORMULA


def _read_date(scope: Scope, name: Token) -> str | None:
    variable: Input | None = scope.variable(name, Input)
    if variable and not variable.is_date:
        scope.complain(
            name, f"{variable.name} is not a date. Declare it as in: input {spelt(variable.name)} date"
        )
    return variable.name if variable else None
