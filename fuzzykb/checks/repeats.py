"""Rules that repeat, contradict or plainly give way to another. Their words are enough to tell."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from fuzzykb.checks.findings import Finding, mention
from fuzzykb.checks.reach import never_wins
from fuzzykb.language.phrases import conclusion_text
from fuzzykb.model import Output, Reasoning, Rule, RuleBase
from fuzzykb.model.sameness import canonical_form, conclusions_meaning, conjuncts


def repeated_rules(model: RuleBase, output: Output) -> Iterator[Finding]:
    alike: defaultdict[Hashable, list[Rule]] = defaultdict(list)
    for rule in model.rules_for(output):
        if output.reasoning == Reasoning.POINTS and (formula := rule.conclusions_for(output)[0].formula):
            key: Hashable = (
                canonical_form(rule.condition),
                canonical_form(formula),
            )  # different amounts simply add up
        else:
            key = canonical_form(rule.condition)
        earlier = alike[key]
        if finding := next(filter(None, (_compare(first, rule, output) for first in earlier)), None):
            yield finding
        earlier.append(rule)


def _compare(first: Rule, rule: Rule, output: Output) -> Finding | None:
    theirs, own = first.conclusions_for(output), rule.conclusions_for(output)
    adds_up = output.reasoning == Reasoning.POINTS
    if conclusions_meaning(theirs) == conclusions_meaning(own):
        effect = ", so its points count twice" * adds_up
        return Finding(
            rule.line, "repeat", f"Rule {rule.name} repeats {mention(first)}{effect}.", "Delete one."
        )
    if adds_up and not {c.label for c in theirs} & {c.label for c in own} and rule.condition is None:
        return None  # a baseline for each class
    said = [" and ".join(conclusion_text(c, output) for c in each) for each in (own, theirs)]
    return Finding(
        rule.line,
        "conflict",
        f'Rule {rule.name} has the same conditions as {mention(first)}, but concludes "{said[0]}" '
        f'against "{said[1]}".',
        "Keep one, or add the condition that tells them apart.",
    )


def outranked_rules(model: RuleBase, output: Output, is_read: bool) -> Iterator[Finding]:
    """Rules that only add conditions to a rule that is at least as certain.

    Bounds can't show this, since both strengths fade to 0 together.
    """
    if output.reasoning not in (Reasoning.SINGLE_WINNER, Reasoning.FIRST_MATCH):
        return
    rules = model.rules_for(output)
    parts = [Counter(map(canonical_form, conjuncts(rule.condition))) for rule in rules]
    ranks = [(rule.conclusions_for(output)[0].weight, -at) for at, rule in enumerate(rules)]
    # Each rule is filed under one of its parts, so that a long file needs no look at every pair.
    filed: defaultdict[Hashable, list[int]] = defaultdict(list)
    uses = Counter(part for own in parts for part in own)
    for at, own in enumerate(parts):
        filed[min(own, key=uses.__getitem__, default=None)].append(at)
    for at, rule in enumerate(rules):
        others = (other for part in (None, *parts[at]) for other in filed[part] if ranks[other] > ranks[at])
        wider = next((other for other in others if parts[other] <= parts[at]), None)
        if wider is not None and parts[wider] != parts[at]:
            yield never_wins(rule, output, rules[wider], is_read)
