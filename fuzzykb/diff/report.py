"""The result of a comparison, as text and as data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from fuzzykb.checks.report import wrapped
from fuzzykb.diff.change import Change
from fuzzykb.diff.patients import Detection, Moved, Version, answer_text, detections, moved_patients
from fuzzykb.diff.rules import other_changes, rule_changes
from fuzzykb.diff.statements import statement_changes
from fuzzykb.diff.variables import variable_changes
from fuzzykb.model import RuleBase
from fuzzykb.model.names import aligned, counted, listed, printable, show

_MOST_SHOWN = 20
_FINDERS = (variable_changes, statement_changes, rule_changes, other_changes)


@dataclass(frozen=True, repr=False)
class DiffReport:
    """`patients` is the size of the table, and None without one."""

    changes: list[Change]
    patients: int | None = None
    moved: list[Moved] = field(default_factory=list)
    detection: list[Detection] = field(default_factory=list)

    @property
    def same_meaning(self) -> bool:
        return not self.moved and not any(change.changes_meaning for change in self.changes)

    def on_table(self, old: Version, new: Version, identifiers: Sequence[str | None] | None) -> "DiffReport":
        moved = sorted(moved_patients(old, new, self.changes, identifiers), key=lambda patient: patient.row)
        return replace(
            self, patients=len(new.outcomes[0].status), moved=moved, detection=detections(old, new)
        )

    def to_dict(self) -> dict[str, Any]:
        return {"same_meaning": self.same_meaning, **asdict(self)}

    def to_text(self, every_patient: bool = False) -> str:
        meant = [change for change in self.changes if change.changes_meaning]
        others = [change for change in self.changes if not change.changes_meaning]
        heading = f"{counted(len(meant), 'change')} of meaning:" if meant else "The two files mean the same."
        blocks = [[heading, *_change_lines(meant)]]
        if others:
            blocks.append(["Changing no answer:", *_change_lines(others)])
        if self.patients is not None:
            blocks += self._patient_blocks(self.patients, every_patient)
        if self.detection:
            blocks.append(_detection_lines(self.detection))
        return printable("\n\n".join("\n".join(block) for block in blocks))

    def _patient_blocks(self, count: int, every_patient: bool) -> list[list[str]]:
        rows = len({patient.row for patient in self.moved})
        summary = [f"The answer or status changes for {rows:,} of {counted(count, 'patient')}."]
        if not rows:
            return [summary]
        moves = Counter((p.output, answer_text(p.old), answer_text(p.new)) for p in self.moved)
        if len(moves) <= _MOST_SHOWN // 2:
            summary += [
                f"  {n:,} for {name}: from {was} to {now}" for (name, was, now), n in moves.most_common()
            ]
        shown = self.moved if every_patient else self.moved[:_MOST_SHOWN]
        table = aligned([("row", "output", "was", "now", "because of"), *map(_patient_row, shown)])
        if hidden := len(self.moved) - len(shown):
            table.append(f"and {hidden:,} more. --all lists every one.")
        return [summary, table]

    def __repr__(self) -> str:
        return self.to_text()


def compare(old: RuleBase, new: RuleBase) -> DiffReport:
    return DiffReport([change for find in _FINDERS for change in find(old, new)])


def _change_lines(changes: list[Change]) -> list[str]:
    def place(change: Change) -> str:
        if change.new_line:
            return f"line {change.new_line}: "
        return f"old line {change.old_line}: " if change.old_line else ""

    return [f"  {line}" for change in changes for line in wrapped(place(change) + change.text)]


def _patient_row(patient: Moved) -> tuple[str, ...]:
    row = f"{patient.row} ({patient.identifier})" if patient.identifier else str(patient.row)
    rules = f"rule{'s' * bool(patient.responsible[1:])} {listed(patient.responsible, most=4)}"
    cause = rules if patient.responsible else "a change outside the rules"
    return row, patient.output, answer_text(patient.old), answer_text(patient.new), cause


def _detection_lines(found: list[Detection]) -> list[str]:
    def move(was: float | None, now: float | None) -> str:
        return "-" if was is None or now is None else f"{now:.1%}, was {was:.1%}"

    rows = [(show(d.label), f"{d.patients:,}", move(*d.sensitivity), move(*d.specificity)) for d in found]
    table = aligned([("to detect", "patients", "sensitivity", "specificity"), *rows])
    return [*table, "A patient with no answer counts as wrongly answered."]
