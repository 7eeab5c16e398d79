"""An evaluation's results."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fuzzykb.evaluation.intervals import intervals
from fuzzykb.evaluation.layout import MAIN_FIGURES, TITLES, Entry, cell, confusion_table, figures_table, views
from fuzzykb.evaluation.metrics import Sample, fold_auc, measure
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.subgroups import Subgroup
from fuzzykb.model import Label, Variable
from fuzzykb.model.names import counted, listed, printable, show


def entry_for(
    method: str, given: Sample, guessing: Sample, facts: dict[str, float], groups: list[Subgroup]
) -> Entry:
    """One method's figures. A key that doesn't apply is there, and None."""
    entry = {"method": method, **dict.fromkeys(TITLES), **_all_figures(given, guessing), **facts}
    if groups:
        entry["subgroups"] = [
            {"by": by, "group": name, **_all_figures(given.take(rows), guessing.take(rows))}
            for by, name, rows in groups
        ]
    return entry


def _all_figures(given: Sample, guessing: Sample) -> Entry:
    figures, answered = _figures(given), given.answer >= 0
    if answered.all():
        return figures | {"among_answered": figures, "with_guesses": figures}
    nobody = dict.fromkeys(figures) | {"rows": 0, "intervals": {}}
    among = _figures(given.take(answered)) if answered.any() else nobody
    return figures | {"among_answered": among, "with_guesses": _figures(guessing)}


def _figures(sample: Sample) -> Entry:
    figures = measure(sample) | ({"auc": fold_auc(sample)} if sample.events else {})
    return {
        "rows": len(sample.y),
        **{name: float(value) if np.isfinite(value) else None for name, value in figures.items()},
        "intervals": {name: list(ends) for name, ends in intervals(sample, figures).items()},
        "confusion_matrix": sample.confusion().tolist() if sample.events else None,
    }


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`results` has an entry for each method or file, with its figures and their `intervals`.

    An entry's own figures count an unanswered patient as wrong; it holds the same keys again under
    `among_answered` and `with_guesses`. `folds` is None for files.
    """

    target: str
    classes: list[Label]
    positive: Label | None
    rows: int
    patients: int
    folds: int | None
    by: str | None
    results: list[Entry]
    on_training_data: bool = False
    notes: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def to_text(self, full: bool = False) -> str:
        """A short table; `full` adds every figure and the confusion matrices."""
        names = [n for n in (TITLES if full else MAIN_FIGURES) if any(r[n] is not None for r in self.results)]
        heading = textwrap.fill(printable(self.heading(full)), 100)
        blocks = [heading, figures_table("", self.results, names, full)]
        if self.classes and (full or self.folds is None):
            blocks += [confusion_table(entry, self.classes) for entry in self.results]
        for at, group in enumerate(self.results[0].get("subgroups", [])):
            entries = [{"method": entry["method"], **entry["subgroups"][at]} for entry in self.results]
            title = f"{group['by']} {group['group']}: {counted(group['rows'], 'row')}"
            blocks.append(figures_table(title, entries, [name for name in names if name in group], full))
        return "\n\n".join(blocks)

    def figures(self) -> dict[str, dict[str, str]]:
        """Under each heading, the first entry's figures by their titles, spelt with their intervals."""
        entry = self.results[0]
        names = [name for name in TITLES if name in entry["among_answered"] and entry[name] is not None]
        return {
            heading: {TITLES[name]: cell(view, name) for name in names}
            for heading, view in views(entry, full=True).items()
        }

    def __repr__(self) -> str:
        return self.to_text()

    def heading(self, full: bool = True) -> str:
        how = f"{self.folds}-fold cross-validation" if self.folds else "fixed rules"
        whose = f" of {self.patients:,} patients" if self.patients < self.rows else ""
        sentences = [f"{self.target}: {how} on {self.rows:,} rows{whose}, with 95% intervals."]
        if self.on_training_data:
            names = [entry["method"] for entry in self.results if entry["on_training_data"]]
            rules = f"The rules in {listed(names)}" if self.results[1:] else "These rules"
            sentences.append(f"{rules} were learned from this table, so the figures flatter them.")
        if self.positive is not None:
            sentences.append(f"The positive class is {show(self.positive)}.")
        elif self.classes:
            sentences.append("Sensitivity and the like are means over the classes.")
        counts = f"an unanswered patient counts as {'wrong' if self.classes else 'given the mean'}."
        if any(entry["answered"] < 1 for entry in self.results):
            sentences.append("Compare the figures with guesses to those of tools that answer everyone.")
            if any(entry["with_guesses"]["answered"] < 1 for entry in self.results):
                sentences.append(f"Except among the answered, {counts}")
            elif full:
                sentences.append(f"In the figures of all patients, {counts}")
        return " ".join(sentences)


def evaluation_of(
    target: Variable, sample: Sample, plan: Plan, folds: int | None, results: list[Entry], notes: list[str]
) -> Evaluation:
    labels = [category.label for category in target.categories]
    positive = labels[sample.events[0]] if len(sample.events) == 1 else None
    patients, by = int(sample.patients.max()) + 1, ", ".join(map(show, plan.by)) or None
    return Evaluation(target.name, labels, positive, len(sample.y), patients, folds, by, results, notes=notes)
