"""A rule file measured against a table of patients."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fuzzykb.checks.findings import Finding, one_rule_decides
from fuzzykb.engine import Outcome
from fuzzykb.engine.trace import firing_bounds
from fuzzykb.model import Output, Rule, RuleBase, Status
from fuzzykb.model.cells import Column, Floats, State
from fuzzykb.model.names import counted


@dataclass(frozen=True)
class RuleUse:
    """`coverage` is the share of patients that a rule fires for, and `precision` the share of those in its
    class. A patient counts by how far the rule surely fires. `decides` is None where rules add up. `support`
    is the labelled patients that the precision is a share of.
    """

    rule: str
    line: int
    output: str
    fires: int
    coverage: float
    precision: float | None
    decides: int | None
    support: float = field(default=0.0, compare=False)

    @property
    def is_idle(self) -> bool:
        return not (self.fires if self.decides is None else self.decides)


@dataclass(frozen=True)
class Coverage:
    """`statuses` counts patients by output and status; `out_of_range` and `unreadable`, by input."""

    patients: int
    labelled: int
    rules: list[RuleUse]
    statuses: dict[str, dict[str, int]]
    unanswered: dict[str, int]
    patients_out_of_range: int
    out_of_range: dict[str, int]
    unreadable: dict[str, int]


def rule_uses(
    model: RuleBase, columns: Sequence[Column], outcomes: list[Outcome], labels: Mapping[str, Floats]
) -> list[RuleUse]:
    """`labels` are, by an output's name, positions among its classes, and NaN where unknown."""
    count, uses = len(outcomes[0].status), []
    rules = {output.name: model.rules_for(output) for output in model.outputs}
    # By rule: the patients it fires for, then its firing summed over all, the labelled, and its own class.
    sums = {name: np.zeros((4, len(own))) for name, own in rules.items()}
    favoured = {o.name: np.array([_favoured(rule, o) for rule in rules[o.name]]) for o in model.outputs}
    for rows, firings in firing_bounds(model, columns, count):
        for name, sides in firings.items():
            sure = _sure_firings(model, rules[name], sides)
            truth = labels[name][rows] if name in labels else np.nan
            # With `where`, no copy is made of a block, which is large for many rules.
            among = True, ~np.isnan(truth), favoured[name][:, None] == truth
            sums[name] += [
                np.count_nonzero(sure > 0, axis=1),
                *(sure.sum(axis=1, where=own) for own in among),
            ]
    for output, outcome in zip(model.outputs, outcomes, strict=True):
        decided = np.bincount(outcome.rule + 1, minlength=len(rules[output.name]) + 1)[1:].tolist()
        for at, rule in enumerate(rules[output.name]):
            fires, firing, support, right = sums[output.name][:, at].tolist()
            uses.append(
                RuleUse(
                    rule.name,
                    rule.line,
                    output.name,
                    max(decided[at], int(fires)),
                    firing / max(1, count),
                    right / support if support and favoured[output.name][at] >= 0 else None,
                    decided[at] if one_rule_decides(output) else None,
                    support,
                )
            )
    return uses


def _sure_firings(model: RuleBase, rules: list[Rule], sides: Floats) -> Floats:
    """By (rule, patient). A row of a table holds only where the rows above it don't."""
    rows = [at for at, rule in enumerate(rules) if model.table_rules.get(rule.name, (None, None))[1]]
    if not rows:
        return sides[:, 0]
    sure = sides[:, 0].copy()
    sure[rows[1:]] *= 1 - np.maximum.accumulate(sides[rows[:-1], -1])
    return sure


def _favoured(rule: Rule, output: Output) -> int:
    """The position of the class that a rule speaks for, or -1 where it has no precision."""
    own = [c for c in rule.conclusions_for(output) if not c.formula and c.weight > 0]
    if not own or not output.categories or (rule.condition is None and not rule.origin):
        return -1
    return output.position(max(own, key=lambda conclusion: conclusion.weight).label)


def measure(
    model: RuleBase, columns: Sequence[Column], outcomes: list[Outcome], labels: Mapping[str, Floats]
) -> Coverage:
    count = len(outcomes[0].status)
    states = {v.name: c.states for v, c in zip(model.inputs, columns, strict=True) if c.states is not None}

    def cells(state: State) -> dict[str, int]:
        return {name: found for name, marks in states.items() if (found := int((marks == state).sum()))}

    return Coverage(
        patients=count,
        labelled=sum(int((~np.isnan(classes)).sum()) for classes in labels.values()),
        rules=rule_uses(model, columns, outcomes, labels),
        statuses={
            o.output.name: {Status(at).word: int(n) for at, n in enumerate(np.bincount(o.status)) if n}
            for o in outcomes
        },
        unanswered={o.output.name: int((o.status >= Status.NO_RULE).sum()) for o in outcomes},
        patients_out_of_range=int(np.any([s == State.OUT_OF_RANGE for s in states.values()], axis=0).sum()),
        out_of_range=cells(State.OUT_OF_RANGE),
        unreadable=cells(State.UNREADABLE),
    )


def idle_on_data(coverage: Coverage) -> Iterator[Finding]:
    """Hints only: a rule for a rare emergency is right even where no such patient is in the table."""
    for use in coverage.rules:
        if use.is_idle:
            verb = "fires" if use.decides is None else f"decides {use.output}"
            message = (
                f"Rule {use.rule} {verb} for nobody in this table of {counted(coverage.patients, 'row')}."
            )
            fix = "Keep it if such patients are only rare here. Otherwise check its numbers."
            yield Finding(use.line, "decides_for_nobody", message, fix, "hint")
