"""What the engine gives for one output: an outcome for many patients, and a result for one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fuzzykb.lowering.results import OutputResults
from fuzzykb.model import Label, Output, Status
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.details import Detail, detail_text

_STATUSES = tuple(Status)


class Result(NamedTuple):
    """`value` is what `predict` gives, and `word` what rules call that class."""

    value: Label | None
    word: Label | None
    scores: list[float | None]
    status: Status
    rule: str | None
    details: tuple[Detail, ...]

    @property
    def detail(self) -> str:
        return detail_text(self.details) if self.details else ""


def result_of(
    output: Output,
    answer: int,
    scores: Sequence[float],
    status: int,
    rule: str | None,
    details: tuple[Detail, ...],
) -> Result:
    if not output.categories:
        return Result(None if answer < 0 else scores[0], None, [], _STATUSES[status], rule, details)
    known = [score if score == score else None for score in scores]
    if answer < 0:
        return Result(None, None, known, _STATUSES[status], rule, details)
    category = output.categories[answer]
    return Result(category.value, category.label, known, _STATUSES[status], rule, details)


def chosen_details(codes: Sequence[int], choices: Sequence[tuple[Detail, ...]]) -> tuple[Detail, ...]:
    return tuple([own[code - 1] for code, own in zip(codes, choices, strict=True) if code])


@dataclass
class Outcome:
    """`answer`, `rule` and `detail` are positions among the classes, `rule_names` and `texts`.

    The first two are -1 where there is none. `scores` has a row per class, or one for a number, and is NaN where
    unknown. `details` holds what each of `texts` says as values. Only a `BoundingEngine` gives `bounds`, which has
    two rows for each of `scores`.
    """

    output: Output
    rule_names: list[str]
    scores: Floats
    answer: NDArray[np.int16]
    rule: NDArray[np.int32]
    status: NDArray[np.uint8]
    detail: NDArray[np.int32]
    stand_in_decided: Bools
    details: list[tuple[Detail, ...]]
    bounds: Floats | None = None

    @classmethod
    def empty(cls, output: Output, rule_names: list[str], count: int) -> "Outcome":
        arrays: list[Any] = [np.empty(count, kind) for kind in (np.int16, np.int32, np.uint8, np.int32, bool)]
        return cls(
            output, rule_names, np.empty((max(1, len(output.categories)), count)), *arrays, details=[()]
        )  # type: ignore[misc]

    @property
    def texts(self) -> list[str]:
        return list(map(detail_text, self.details))

    def replace_details(self, details: list[tuple[Detail, ...]]) -> None:
        """With other words for each, of which some may now be the same."""
        numbers: dict[str, int] = {}
        places = np.array([numbers.setdefault(detail_text(own), len(numbers)) for own in details], np.int32)
        self.details = list({detail_text(own): own for own in details}.values())
        self.detail = places[self.detail]

    def result(self, row: int) -> Result:
        rule = self.rule_names[self.rule[row]] if self.rule[row] >= 0 else None
        scores, details = self.scores[:, row].tolist(), self.details[self.detail[row]]
        return result_of(self.output, int(self.answer[row]), scores, int(self.status[row]), rule, details)


class OutcomeWriter:
    """Copies one entry's results into an outcome, and words each pattern of notes once."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._numbers = {details: at for at, details in enumerate(outcome.details)}
        self._patterns: dict[bytes, int] = {}

    def write(
        self,
        rows: slice | Integers,
        results: list[Any],
        places: OutputResults,
        choices: list[tuple[Detail, ...]],
    ) -> None:
        outcome = self._write_numbers(rows, results, places)
        notes = np.array([results[at] for at in places.notes], np.uint8)
        if not notes.any():
            outcome.detail[rows] = 0
            return
        groups, examples = _group_columns(notes, notes.shape[1])
        patterns = np.ascontiguousarray(notes[:, examples].T).view(f"V{len(notes)}").ravel().tolist()
        for pattern in patterns:
            if pattern not in self._patterns:
                self._patterns[pattern] = self._number(chosen_details(pattern, choices))
        outcome.detail[rows] = np.array([self._patterns[pattern] for pattern in patterns], np.int32).take(
            groups
        )

    def write_one(
        self, row: int, results: Sequence[Any], places: OutputResults, choices: list[tuple[Detail, ...]]
    ) -> None:
        details = chosen_details([results[at] for at in places.notes], choices)
        self._write_numbers(row, results, places).detail[row] = self._number(details)

    def _write_numbers(self, rows: Any, results: Sequence[Any], places: OutputResults) -> Outcome:
        outcome = self.outcome
        outcome.answer[rows], outcome.status[rows] = results[places.answer], results[places.status]
        outcome.rule[rows], outcome.stand_in_decided[rows] = (
            results[places.rule],
            results[places.stand_in_decided],
        )
        for kept, at in zip(outcome.scores, places.scores, strict=True):
            kept[rows] = results[at]
        return outcome

    def _number(self, details: tuple[Detail, ...]) -> int:
        number = self._numbers.setdefault(details, len(self._numbers))
        if number == len(self.outcome.details):
            self.outcome.details.append(details)
        return number


def _group_columns(rows: Iterable[NDArray[np.uint8]], count: int) -> tuple[Integers, Integers]:
    """A group number for each column, equal where columns are, and one column of each group. No sort."""
    keys: Integers = np.zeros(count, np.int32)
    span = 1

    def renumber() -> tuple[Integers, int]:
        seen = np.zeros(span, dtype=bool)
        seen[keys] = True
        numbers = seen.cumsum(dtype=np.int32) - 1
        return numbers.take(keys), int(numbers[-1]) + 1

    for row in rows:
        if radix := int(row.max()):
            if span * (radix + 1) > 16 * count:
                keys, span = renumber()
            keys *= radix + 1
            keys += row
            span *= radix + 1
    keys, span = renumber()
    examples = np.empty(span, np.intp)
    examples[keys] = np.arange(count)
    return keys, examples
