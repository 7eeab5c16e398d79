"""An evaluation's results."""

import textwrap
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from fuzzykb.evaluation.baselines import FOR_CLASSES, FOR_NUMBERS, FOR_TIMES
from fuzzykb.evaluation.layout import (
    MAIN_FIGURES,
    TITLES,
    Entry,
    benefits_table,
    cell,
    confusion_table,
    differences_table,
    figures_table,
    views,
)
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.model import Label
from fuzzykb.model.events import Event
from fuzzykb.model.names import counted, listed, printable, show

_PARTS = ("other_horizons", "subgroups")


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`results` has an entry for each method or file, with its figures and their `intervals`.

    An entry's own figures count an unanswered patient as wrong; it holds the same keys again under
    `among_answered` and `with_guesses`. `folds` is None for files. `differences` set the first entry against
    each other one, with guesses. `events` and `horizon` are for a time to an event.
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
    split: str | None = None
    events: int | None = None
    horizon: float | None = None
    unit: str | None = None
    differences: list[Entry] = field(default_factory=list)
    decision_curve: Entry | None = None
    samples: dict[str, Sample] = field(default_factory=dict, compare=False)
    guessing_samples: dict[str, Sample] = field(default_factory=dict, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.endswith("samples")}

    def to_text(self, full: bool = False) -> str:
        """A short table; `full` adds every figure and the confusion matrices."""
        shown = TITLES if full else (*MAIN_FIGURES, *(("observed", "expected") if self.folds is None else ()))
        names = [name for name in TITLES if name in shown and any(r[name] is not None for r in self.results)]
        heading = textwrap.fill(printable(self.heading(full)), 100)
        blocks = [heading, figures_table("", self.results, names, full)]
        chosen = [r for r in self.results if r["method"] not in (*FOR_CLASSES, *FOR_NUMBERS, *FOR_TIMES)]
        if self.differences:
            blocks.append(differences_table(self.differences))
        if self.decision_curve and (full or chosen[1:]):
            blocks.append(benefits_table(self.decision_curve))
        if full or self.folds is None:
            blocks += [
                confusion_table(entry, self.classes) for entry in self.results if entry["confusion_matrix"]
            ]
        for title, entries in self._parts().items():
            blocks.append(figures_table(title, entries, [name for name in names if name in entries[0]], full))
        return "\n\n".join(blocks)

    def _parts(self) -> dict[str, list[Entry]]:
        """Every method's figures by each later horizon, and in each subgroup."""
        found = {}
        for key in _PARTS:
            for at, part in enumerate(self.results[0].get(key, [])):
                if key == "subgroups":
                    title = f"{part['by']} {part['group']}: {counted(part['rows'], 'row')}"
                else:
                    title = Event("", (), part["horizon"], self.unit).deadline
                found[title] = [{"method": entry["method"], **entry[key][at]} for entry in self.results]
        return found

    def tables(self) -> dict[str, pd.DataFrame]:
        """The `figures`, and any `differences` and `decision_curve`, with a number in each cell."""
        figures = [
            {"method": entry["method"], "part": part, "patients": heading or "all", **row}
            for part, entries in {"all": self.results, **self._parts()}.items()
            for entry in entries
            for heading, view in views(entry, full=True).items()
            for row in _rows(view)
        ]
        found = {"figures": pd.DataFrame(figures)}
        if rows := [
            {"method": d["method"], "less": d["less"], **row} for d in self.differences for row in _rows(d)
        ]:
            found["differences"] = pd.DataFrame(rows)
        if curve := self.decision_curve:
            lines = {"threshold": curve["thresholds"], "everyone": curve["everyone"], **curve["net_benefit"]}
            found["decision_curve"] = pd.DataFrame(lines)
        return found

    def figures(self) -> dict[str, dict[str, str]]:
        """Under each heading, the first entry's figures by their titles, spelt with their intervals."""
        entry = self.results[0]
        names = [name for name in TITLES if name in entry["among_answered"] and entry[name] is not None]
        return {
            heading: {TITLES[name]: cell(view, name) for name in names}
            for heading, view in views(entry, full=True).items()
        }

    def without_guesses(self, note: str) -> "Evaluation":
        """With None for every set of figures with guesses, and a note that says why."""

        def cleared(entry: Entry) -> Entry:
            parts = {key: list(map(cleared, entry[key])) for key in _PARTS if key in entry}
            return entry | parts | {"with_guesses": None}

        return replace(self, results=list(map(cleared, self.results)), notes=[*self.notes, note])

    def __repr__(self) -> str:
        return self.to_text()

    def heading(self, full: bool = True) -> str:
        how = f"{self.folds}-fold cross-validation" if self.folds else "fixed rules"
        how = f"{self.split}, judged" if self.split else how
        whose = f" of {self.patients:,} patients" if self.patients < self.rows else ""
        events = "" if self.events is None else f" with {counted(self.events, 'event')}"
        sentences = [f"{self.target}: {how} on {self.rows:,} rows{whose}{events}, with 95% intervals."]
        if self.folds and any("on_training_data" in entry for entry in self.results):
            sentences.append("Rule files are scored as they stand.")
        if self.horizon:
            sentences.append(f"Risks are those {Event('', (), self.horizon, self.unit).deadline}.")
        if self.on_training_data:
            names = [entry["method"] for entry in self.results if entry.get("on_training_data")]
            rules = f"The rules in {listed(names)}" if self.results[1:] else "These rules"
            sentences.append(f"{rules} were learned from this table, so the figures flatter them.")
        if self.positive is not None:
            sentences.append(f"The positive class is {show(self.positive)}.")
        elif self.classes:
            sentences.append("Sensitivity and the like are means over the classes.")
        counts = f"an unanswered patient counts as {'wrong' if self.classes else 'given the mean'}."
        if any(entry["answered"] < 1 for entry in self.results):
            guessing = [entry["with_guesses"] for entry in self.results if entry["with_guesses"]]
            if guessing:
                sentences.append("Compare the figures with guesses to those of tools that answer everyone.")
            if any(figures["answered"] < 1 for figures in guessing):
                sentences.append(f"Except among the answered, {counts}")
            elif full:
                sentences.append(f"In the figures of all patients, {counts}")
        return " ".join(sentences)


def _rows(entry: Entry) -> list[Entry]:
    """An entry's figures, each with the ends of its interval."""
    return [
        {
            "figure": name,
            "value": entry[name],
            **dict(zip(("low", "high"), entry["intervals"].get(name, ()), strict=False)),
        }
        for name in TITLES
        if entry.get(name) is not None
    ]
