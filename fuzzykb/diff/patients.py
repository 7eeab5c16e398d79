"""The patients whose answer or status differs between two rule files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzykb.checks.findings import one_rule_decides
from fuzzykb.diff.change import Change
from fuzzykb.diff.rules import paired_rules, rule_sense
from fuzzykb.engine import Outcome
from fuzzykb.engine.trace import firing_bounds
from fuzzykb.graph import RuleGraph
from fuzzykb.model import Conclusion, Label, Let, Rule, RuleBase
from fuzzykb.model.cells import Bools, Column, Floats, Integers, identity
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import name_key, show
from fuzzykb.program.intervals import slack


@dataclass(frozen=True)
class Version:
    """One file, run on a table. `labels` are, by an output's name, positions among its classes."""

    model: RuleBase
    columns: Sequence[Column]
    outcomes: list[Outcome]
    labels: dict[str, Floats]

    def firings(self, rows: Integers) -> dict[str, Floats]:
        """Each rule's firing by (side, patient), for some rows."""
        columns = [Column(c.values[rows], None if c.states is None else c.states[rows]) for c in self.columns]
        found = {rule.name: np.empty((2, len(rows))) for rule in self.model.rules}
        for block, firings in firing_bounds(self.model, columns, len(rows)):
            for output in self.model.outputs:
                for rule, sides in zip(self.model.rules_for(output), firings[output.name], strict=True):
                    found[rule.name][:, block] = sides
        return found


@dataclass(frozen=True)
class Answer:
    """`answer` is the word that rules use, or the number."""

    answer: Label | None
    status: str
    rule: str | None


@dataclass(frozen=True)
class Moved:
    """The first patient is row 1. `responsible` names the edited rules that act on this patient."""

    row: int
    identifier: str | None
    output: str
    old: Answer
    new: Answer
    responsible: list[str]


@dataclass(frozen=True)
class Detection:
    """How well one class is told from the rest, before and after. No answer counts as a wrong one."""

    label: Label
    patients: int
    sensitivity: tuple[float | None, float | None]
    specificity: tuple[float | None, float | None]


@dataclass(frozen=True)
class Shift:
    """One output under both files. `moved` marks another answer or status, and `flipped` another answer."""

    before: Outcome
    after: Outcome
    flipped: Bools
    moved: Bools


def shifts(old: Version, new: Version) -> Iterator[Shift]:
    earlier = {name_key(outcome.output.name): outcome for outcome in old.outcomes}
    for after in new.outcomes:
        if (before := earlier.get(name_key(after.output.name))) is not None:
            flipped = _differs(before, after)
            yield Shift(before, after, flipped, flipped | (before.status != after.status))


def moved_patients(
    old: Version, new: Version, changes: list[Change], identifiers: Sequence[str | None] | None
) -> Iterator[Moved]:
    for shift in shifts(old, new):
        yield from described(old, new, changes, identifiers, shift, np.flatnonzero(shift.moved))


def described(
    old: Version,
    new: Version,
    changes: list[Change],
    identifiers: Sequence[str | None] | None,
    shift: Shift,
    rows: Integers,
) -> Iterator[Moved]:
    """Some of a shift's patients, with the edits that act on each."""
    output = shift.after.output
    acting = _edits_acting(old, new, changes, output.name, rows) if len(rows) else {}
    for at, row in enumerate(rows.tolist()):
        was, now = answer_at(shift.before, row), answer_at(shift.after, row)
        edited = [name for name, marks in acting.items() if marks[at]]
        deciders = [name for name in dict.fromkeys([was.rule, now.rule]) if name]
        direct = [name for name in deciders if name in edited and one_rule_decides(output)]
        identifier = identifiers[row] if identifiers else None
        yield Moved(row + 1, identifier, output.name, was, now, direct or edited)


def answer_at(outcome: Outcome, row: int) -> Answer:
    result = outcome.result(row)
    return Answer(result.value if result.word is None else result.word, result.status.word, result.rule)


def _differs(old: Outcome, new: Outcome) -> Bools:
    if not old.output.categories and not new.output.categories:
        changed = np.abs(old.scores[0] - new.scores[0]) > slack(old.scores[0])
    else:
        codes: dict[object, int] = {}
        was, now = (
            np.array(
                [*(codes.setdefault(identity(c.value), len(codes)) for c in o.output.categories), -1, -1]
            )[o.answer]
            for o in (old, new)
        )
        changed = was != now
    return np.asarray(changed | ((old.answer < 0) != (new.answer < 0)))


def _edits_acting(
    old: Version, new: Version, changes: list[Change], output: str, rows: Integers
) -> dict[str, Bools]:
    """For each edited rule that an output rests on, the patients for whom it now does something else."""
    edited = [change for change in changes if change.changes_meaning]
    rewritten = {change.name for change in edited if change.kind == "rule"}
    variables = {name_key(change.name) for change in edited if change.kind in ("input", "formula", "term")}
    # A table of classes is blamed through its own rules.
    variables |= {name_key(c.name) for c in edited if c.kind == "table"} - {
        name_key(o.name) for o in new.model.outputs
    }
    were, are, silent = old.firings(rows), new.firings(rows), np.zeros((2, len(rows)))
    feeding = set(map(name_key, RuleGraph(new.model).upstream(output)))
    acting: dict[str, Any] = {}
    for before, after in paired_rules(old.model, new.model):
        rule = after or before
        if not rule or not any(name_key(c.output) in feeding for c in rule.conclusions):
            continue
        was, now = were[before.name] if before else silent, are[after.name] if after else silent
        shifted, fires = (was != now).any(axis=0), (was + now).any(axis=0)
        if rule.name in rewritten or not before or not after or rule_sense(before) != rule_sense(after):
            only_condition = before and after and before.conclusions == after.conclusions
            reordered = before and after and only_condition and before.condition == after.condition
            acting[rule.name] = shifted if only_condition and not reordered else fires
        elif variables & _read_by(rule, new.model):
            reshaped = any(c.formula or _concludes_term(c, new.model) for c in rule.conclusions)
            acting[rule.name] = fires if reshaped else shifted
    return acting


def _concludes_term(conclusion: Conclusion, model: RuleBase) -> bool:
    output = model.variables.get(conclusion.output)
    return output is not None and conclusion.label is not None and not output.categories


def _read_by(rule: Rule, model: RuleBase) -> set[str]:
    """What a rule reads itself or through formulas."""
    parts = [rule.condition, *(conclusion.formula for conclusion in rule.conclusions)]
    pending, found = [name for part in parts for name in variables_in(part)], set()
    pending += [c.output for c in rule.conclusions if _concludes_term(c, model)]
    while pending:
        name = pending.pop()
        if name not in found and isinstance(variable := model.variables.get(name), Let):
            pending += variables_in(variable.formula)
        found.add(name)
    return set(map(name_key, found))


def detections(old: Version, new: Version) -> list[Detection]:
    """For each class of the output that has labels."""
    before, after = (next((o for o in v.outcomes if o.output.name in v.labels), None) for v in (old, new))
    if before is None or after is None:
        return []
    earlier = list(enumerate(before.output.categories))
    # A class is followed by its name, whatever its code becomes. Only a renamed one is followed by its code.
    names = {identity(category.label) for category in after.output.categories}
    by_name = {identity(c.label): at for at, c in earlier}
    by_code = {identity(c.value): at for at, c in earlier if identity(c.label) not in names}
    found = []
    for at, category in enumerate(after.output.categories):
        if (was_at := by_name.get(identity(category.label), by_code.get(identity(category.value)))) is None:
            continue
        labels = new.labels[after.output.name]
        was, now = _rates(before, old.labels[before.output.name], was_at), _rates(after, labels, at)
        found.append(Detection(category.label, int((labels == at).sum()), (was[0], now[0]), (was[1], now[1])))
    return found


def _rates(outcome: Outcome, labels: Floats, at: int) -> list[float | None]:
    """Sensitivity and specificity for one class, with the labels as that file reads them."""
    ill, well = labels == at, (labels != at) & ~np.isnan(labels)
    said = outcome.answer == at
    denied = (outcome.answer >= 0) & ~said
    return [
        float(right[among].mean()) if among.any() else None for right, among in ((said, ill), (denied, well))
    ]


def answer_text(answer: Answer) -> str:
    if answer.answer is None:
        return f"no answer ({answer.status})"
    text = f"{answer.answer:.10g}" if isinstance(answer.answer, float) else show(answer.answer)
    return text + f" ({answer.status})" * (answer.status != "ok")
