"""Changes to rules, and to what surrounds them."""

from collections.abc import Hashable, Iterator
from typing import cast

from fuzzykb.checks.findings import one_rule_decides
from fuzzykb.diff.change import Change, paired
from fuzzykb.language.phrases import conclusion_text, condition_text
from fuzzykb.model import And, Condition, Or, Output, Reasoning, Rule, RuleBase
from fuzzykb.model.ages import ages_in
from fuzzykb.model.names import listed, name_key
from fuzzykb.model.rulebase import OTHERWISE
from fuzzykb.model.sameness import canonical_form, conclusions_meaning, conjuncts
from fuzzykb.model.variables import Origin

Pair = tuple[Rule | None, Rule | None]


def rule_sense(rule: Rule) -> Hashable:
    return canonical_form(rule.condition), conclusions_meaning(rule.conclusions)


def paired_rules(old: RuleBase, new: RuleBase) -> list[Pair]:
    """Rules matched by name. One that is gone matches a new one that says the same."""
    pairs = paired(old.rules, new.rules)
    gone: dict[Hashable, list[Rule]] = {}
    for before, after in pairs:
        if before and not after:
            gone.setdefault(rule_sense(before), []).append(before)
    kept: list[Pair] = [
        (before or (gone[rule_sense(after)].pop(0) if gone.get(rule_sense(after)) else None), after)
        for before, after in pairs
        if after
    ]
    return kept + [(rule, None) for rules in gone.values() for rule in rules]


def rule_changes(old: RuleBase, new: RuleBase) -> Iterator[Change]:
    if canonical_form(old.applies) != canonical_form(new.applies):
        now, was = (f'when "{condition_text(m.applies)}"' if m.applies else "to everyone" for m in (new, old))
        yield Change("applies", "applies when", f"The file now applies {now}, and applied {was}.")
    pairs = paired_rules(old, new)
    were, are = ({name_key(r.conclusions[0].output): r for r in model.defaults} for model in (old, new))
    for before, after in [*pairs, *((were.get(key), are.get(key)) for key in {**are, **were})]:
        if all(rule is None or rule.origin in (Origin.TABLE, Origin.FORMULA) for rule in (before, after)):
            continue  # the table or the formula is compared as it is written
        name = cast(Rule, after or before).name
        lines = before.line if before else None, after.line if after else None
        for text, matters in _differences(before, after, old, new):
            yield Change("rule", name, text, *lines, matters)
    for output in filter(one_rule_decides, new.outputs):
        yield from _order_changes([(a, b) for a, b in pairs if a and b], old, output)


def _differences(
    before: Rule | None, after: Rule | None, old: RuleBase, new: RuleBase
) -> Iterator[tuple[str, bool]]:
    name = cast(Rule, after or before).name
    subject = '"otherwise"' if name == OTHERWISE else f"Rule {name}"
    if before and not after:
        yield f"{subject} is gone: {_whole(before, old)}", True
    if after and not before:
        yield f"{subject} is new: {_whole(after, new)}", True
    if not before or not after:
        return
    # Where the words are the same, a named condition has changed, and that is said once.
    if canonical_form(before.condition) != canonical_form(after.condition) and _words(before) != _words(
        after
    ):
        yield f"{subject} {_condition_change(before.condition, after.condition)}.", True
    if conclusions_meaning(before.conclusions) != conclusions_meaning(after.conclusions):
        yield f'{subject} now concludes "{_concluded(after, new)}", was "{_concluded(before, old)}".', True
    if before.name != after.name:
        yield f"Rule {before.name} is now called {after.name}.", False
    if before.because != after.because:
        yield f'{subject} has another "because".', False
    if before.locked != after.locked and before.origin == after.origin:
        yield f"{subject} is {'now' if after.locked else 'no longer'} locked.", False


def _words(rule: Rule) -> str:
    return condition_text(rule.condition) if rule.condition else ""


def _concluded(rule: Rule, model: RuleBase) -> str:
    default = rule.name == OTHERWISE
    return " and ".join(
        conclusion_text(c, cast(Output, model.variables[c.output]), default) for c in rule.conclusions
    )


def _whole(rule: Rule, model: RuleBase) -> str:
    premise = f"if {condition_text(rule.condition)} then " if rule.condition else ""
    return f'"{premise or "always " * (rule.name != OTHERWISE)}{_concluded(rule, model)}".'


def _condition_change(old: Condition | None, new: Condition | None) -> str:
    """Only the parts that differ, where the rest stands as it did."""
    was, now = conjuncts(old), conjuncts(new)
    either = False
    if isinstance(old, Or) and isinstance(new, Or):
        was, now, either = list(old.parts), list(new.parts), True
    for part in list(now):
        if same := next((other for other in was if canonical_form(other) == canonical_form(part)), None):
            was.remove(same)
            now.remove(part)

    def words(parts: list[Condition]) -> str:
        joined = parts[0] if len(parts) == 1 else (Or if either else And)(tuple(parts))
        return f'"{condition_text(joined)}"'

    if was and now:
        return f"now tests {words(now)}, was {words(was)}"
    verb = "fires on" if either else "needs"
    return f"now also {verb} {words(now)}" if now else f"no longer {verb} {words(was)}"


def _order_changes(pairs: list[tuple[Rule, Rule]], old: RuleBase, output: Output) -> Iterator[Change]:
    """Order counts only between rules that conclude different classes. `pairs` are in the new order."""
    places = {rule.name: at for at, rule in enumerate(old.rules)}
    own = [(was, now, c.label) for was, now in pairs for c in now.conclusions_for(output)]
    if all(now.origin == Origin.TABLE for _, now, _ in own):
        return
    ranks = [places[was.name] for was, _, _ in own]
    if ranks == sorted(ranks):
        return
    effect = "" if output.reasoning == Reasoning.FIRST_MATCH else ", and so wins a tie"
    for at, (was, now, label) in enumerate(own):
        later = zip(own[at:], ranks[at:], strict=True)
        if passed := [other.name for (_, other, its), rank in later if rank < ranks[at] and its != label]:
            text = f"Rule {now.name} now comes before {listed(passed)}{effect}."
            yield Change("rule", now.name, text, was.line, now.line)


def other_changes(old: RuleBase, new: RuleBase) -> Iterator[Change]:
    """Changes to `about` and to the cases."""
    was, now = (dict(model.about).get("ages", "any") for model in (old, new))
    if ages_in(was) != ages_in(now):  # it decides who gets a card
        yield Change("about", "ages", f"The ages that the file is meant for are now {now}, were {was}.")
    if old.about != new.about:
        yield Change("about", "about", 'The "about" section differs.', changes_meaning=False)
    for before, after in paired(old.cases, new.cases):
        if before != after and (case := after or before):
            state = "differs" if before and after else "is new" if after else "is gone"
            lines = before.line if before else None, after.line if after else None
            yield Change("case", case.name, f'Case "{case.name}" {state}.', *lines, False)
