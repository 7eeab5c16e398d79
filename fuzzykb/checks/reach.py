"""Rules that never fire or never win, and classes that are never the answer."""

from collections.abc import Iterator

from fuzzykb.checks.findings import Finding, mention, one_rule_decides
from fuzzykb.checks.goals import Answers, Fires, Wins
from fuzzykb.checks.search import Search
from fuzzykb.model import Output, Reasoning, Rule
from fuzzykb.model.names import listed, show


def idle_rules(search: Search, output: Output, reported: set[int], unsure: list[str]) -> Iterator[Finding]:
    """`reported` holds the lines of rules already known to be idle. What stays open is added to `unsure`."""
    rules, open_rules = search.probe.rules[output.name], []
    for at, rule in enumerate(rules):
        if rule.line in reported:
            continue
        fires = search.find(Fires(output, at))
        if fires.impossible:
            yield _never_fires(rule, output)
            continue
        result = search.find(Wins(output, at)) if one_rule_decides(output) else fires
        if result.impossible:
            winner = len(rules) if fires.patient is None else search.winner(output, fires.patient)
            rival = rules[winner] if winner < len(rules) and winner != at else None
            yield never_wins(rule, output, rival, search.probe.graph.is_read(output.name))
        elif result.patient is None:
            open_rules.append(rule.name)
    if open_rules:
        verb = "decide" if one_rule_decides(output) else "fire for"
        unsure.append(
            f"whether rule{'s' * bool(open_rules[1:])} {listed(open_rules)} can ever {verb} {output.name}"
        )


def _never_fires(rule: Rule, output: Output) -> Finding:
    level = " to 0.5, which it needs to match" * (output.reasoning == Reasoning.FIRST_MATCH)
    return Finding(
        rule.line,
        "never_fires",
        f"Rule {rule.name} can never fire{level}. No patient with valid values meets its conditions.",
        'Look for two conditions that exclude each other, or a limit beyond a range or "applies when".',
    )


def never_wins(rule: Rule, output: Output, rival: Rule | None, is_read: bool) -> Finding:
    example = f", such as {mention(rival)}," if rival else ""
    if output.reasoning == Reasoning.FIRST_MATCH:
        message = (
            f"Rule {rule.name} never decides {output.name}: an earlier rule{example} always matches first."
        )
        return Finding(rule.line, "shadowed", message, "Move it above that rule, or delete it.")
    other = f"another rule{example}" if rival else 'another rule or "otherwise"'
    message = f"Rule {rule.name} never wins {output.name}: {other} is always at least as strong."
    # Later rules read a losing class's score too, so there the rule may still do something.
    level = "hint" if is_read else "finding"
    return Finding(rule.line, "never_wins", message, "Raise its certainty, or delete it.", level)


def unconcluded_classes(search: Search, output: Output, unsure: list[str]) -> Iterator[Finding]:
    model = search.probe.model
    concluded = [c.label for rule in (*model.rules, *model.defaults) for c in rule.conclusions_for(output)]
    for at, category in enumerate(output.categories):
        name, named = f"{output.name} is {show(category.label)}", category.label in concluded
        if output.reasoning != Reasoning.POINTS:
            if not named:
                yield _unconcluded(output, name)
            continue
        # Under points, a class that no rule names stands at 0 and may win, and a named one may never.
        result = search.find(Answers(output, at))
        if result.impossible:
            yield (
                _outscored(output, name)
                if named or output.gives_probabilities
                else _unconcluded(output, name)
            )
        elif result.patient is None:
            unsure.append(f'whether anybody gets the answer "{name}"')


def _unconcluded(output: Output, name: str) -> Finding:
    message = f'No rule concludes "{name}", so nobody gets that answer.'
    return Finding(output.line, "unconcluded_class", message, "Add a rule for it, or remove the class.")


def _outscored(output: Output, name: str) -> Finding:
    message = f'Nobody gets the answer "{name}": its points are never enough.'
    if not output.gives_probabilities:
        return Finding(output.line, "unconcluded_class", message, "Change the points, or remove the class.")
    verb = "move the" if output.threshold else "set a"
    fix = f"Its probability still serves. To get it as an answer, {verb} threshold."
    return Finding(output.line, "unconcluded_class", message, fix, "hint")
