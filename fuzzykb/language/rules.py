"""Reading `rule` and `otherwise` statements."""

from lark import Token

from fuzzykb.language.expressions import read_condition, read_formula
from fuzzykb.language.scope import Scope, parts_of, replacing
from fuzzykb.language.source import Fix
from fuzzykb.language.tokens import Branch, Part, label_of, spelt, text_of, tokens_in
from fuzzykb.language.word_tests import has_word, read_term_name
from fuzzykb.model import Conclusion, Number, Output, Reasoning, Rule
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.model.rulebase import OTHERWISE

# What may follow "with" under each way of reasoning, and what the example in a message says.
_WITH = {
    Reasoning.SINGLE_WINNER: ("certainty", " with certainty 0.8"),
    Reasoning.FIRST_MATCH: (None, ""),
    Reasoning.POINTS: ("points", " with 10 points"),
    Reasoning.SUGENO: ("score", " with score 0.5"),
}


def read_rule(scope: Scope, statement: Branch) -> Rule:
    locked_before, keyword, name_part, locked_after, premise, conclusions_branch, because = parts_of(
        statement
    )
    name = show(label_of(name_part))
    if name_key(name) in ("", OTHERWISE):
        scope.complain(name_part, f'A rule can\'t be named "{name}".')
    scope.is_first(name_part, "rule", name, f'A rule named "{name}"')
    condition = None if isinstance(premise, Token) else read_condition(scope, premise)
    branches = [part for part in parts_of(conclusions_branch) if not isinstance(part, Token)]
    read = [(branch, _read_conclusion(scope, branch, False)) for branch in branches]
    conclusions = []
    for branch, conclusion in read:
        if conclusion is None:
            continue
        output = scope.variable(parts_of(branch)[0], Output)
        per_class = output.reasoning in (Reasoning.POINTS, Reasoning.SUGENO) and conclusion.label is not None
        subject = f"{output.name} is {show(conclusion.label)}" if per_class else output.name
        scope.is_first(branch, keyword.start_pos, subject, f'This rule\'s conclusion for "{subject}"')
        conclusions.append(conclusion)
    if len(conclusions) == len(branches):
        _check_scores(scope, name_part, conclusions)
    locked = bool(locked_before or locked_after)
    return Rule(name, condition, tuple(conclusions), read_because(because), keyword.line, locked=locked)


def read_otherwise(scope: Scope, statement: Branch) -> Rule | None:
    keyword, branch, because = parts_of(statement)
    conclusion = _read_conclusion(scope, branch, True)
    if conclusion is None:
        return None
    scope.is_first(keyword, OTHERWISE, conclusion.output, f'An "otherwise" for {conclusion.output}')
    return Rule(OTHERWISE, None, (conclusion,), read_because(because), keyword.line)


def read_because(branch: Branch | None) -> str | None:
    return text_of(parts_of(branch)[0]) if branch else None


def _read_conclusion(scope: Scope, branch: Branch, default: bool) -> Conclusion | None:
    name, value, *rest = parts_of(branch)
    output: Output | None = scope.variable(name, Output)
    if output is None:
        return None
    extra = rest[0] if rest else None
    if not is_open_to_rules(scope, output, branch):
        return None
    if output.categories:
        return _read_class(scope, output, branch, extra, default)
    takes_term = output.reasoning == Reasoning.MAMDANI and not default
    if output.reasoning == Reasoning.POINTS and default:
        scope.complain(branch, f'{output.name} is a sum that starts from 0, so it takes no "otherwise".')
    elif output.reasoning == Reasoning.POINTS and branch.data == "points_conclusion":
        points = read_formula(scope, value)
        if isinstance(points, Number):
            return Conclusion(output.name, weight=points.value)
        return Conclusion(output.name, formula=points)
    elif output.reasoning == Reasoning.POINTS:
        _show_form(scope, output, branch, "gets 3 points")
    elif branch.data != ("class_conclusion" if takes_term else "number_conclusion") or (
        extra and (default or extra.data != "weight")
    ):
        term = meant_word(scope, output, value)
        _show_form(scope, output, branch, f"is {term} with weight 0.8" if takes_term else "= 0.5")
    elif not takes_term:
        return Conclusion(output.name, None, _read_weight(scope, extra), read_formula(scope, value))
    elif (label := read_term_name(scope, output, value)) is not None:
        if output.term(label).shape == "singleton":
            scope.complain(value, 'A singleton has no area to merge. Give it a width, or use "by sugeno".')
        return Conclusion(output.name, label, _read_weight(scope, extra))
    return None


def is_open_to_rules(scope: Scope, output: Output, place: Part) -> bool:
    if output.formula or output.origin:
        source = "its formula" if output.origin is None else "another file"
        scope.complain(place, f"{output.name} is decided by {source}, so no rule here can add to it.")
    return not (output.formula or output.origin)


def _read_weight(scope: Scope, branch: Branch | None) -> float:
    weight = scope.number(parts_of(branch)[-1]) if branch else 1.0
    if branch and not 0 <= weight <= 1:
        scope.complain(branch, "A weight is between 0 and 1.")
    return weight


def _read_class(
    scope: Scope, output: Output, branch: Branch, extra: Branch | None, default: bool
) -> Conclusion | None:
    single_winner = output.reasoning == Reasoning.SINGLE_WINNER
    wanted, example = _WITH[output.reasoning] if single_winner or not default else (None, "")
    given = extra.data if extra else None
    if branch.data != "class_conclusion" or not (given == wanted or (single_winner and given is None)):
        value = parts_of(branch)[1]
        word = "CLASS" if branch.data == "points_conclusion" else meant_word(scope, output, value)
        fixes = []
        if branch.data == "class_conclusion" and extra is None:
            fixes.append(replacing(value, spelt(label_of(value)) + example))
        _show_form(scope, output, branch, f"is {word}{example}", *fixes)
        return None
    label = scope.category(output, parts_of(branch)[1])
    weight, formula = 0.0 if default else 1.0, None
    if extra and given == "score":
        formula = read_formula(scope, parts_of(extra)[-1])
    elif extra:
        weight = scope.number(parts_of(extra)[-1])
        if single_winner and not 0 <= weight <= 1:
            scope.complain(extra, "A certainty is between 0 and 1.")
    return None if label is None else Conclusion(output.name, label, weight, formula)


def meant_word(scope: Scope, output: Output, value: Part) -> str:
    """For an example: the class or term that was written, or else a blank to fill. Another might be its opposite."""
    is_word = isinstance(value, Token) or value.data == "number"
    if is_word and has_word(scope, output, show(label_of(value))):
        return "".join(tokens_in(value))
    return "CLASS" if output.categories else "TERM"


def _show_form(scope: Scope, output: Output, branch: Branch, ending: str, *fixes: Fix) -> None:
    way = f'{output.name} is decided "by {output.reasoning}"'
    scope.complain(branch, f"{way}, so write this conclusion as in: {spelt(output.name)} {ending}", fixes)


def _check_scores(scope: Scope, place: Token, conclusions: list[Conclusion]) -> None:
    """A class that a Sugeno rule left out would silently score 0."""
    for name in dict.fromkeys(c.output for c in conclusions if c.formula and c.label is not None):
        scored = [c.label for c in conclusions if c.output == name]
        categories = scope.variables[name_key(name)].categories
        if left_out := [show(c.label) for c in categories if c.label not in scored]:
            scope.complain(place, f"This rule must give a score to {listed(left_out)} too.")
