"""What an edit changed against the saved file, and the table's patients."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.diff.patients import Answer, Detection, Moved, answer_text
from fuzzykb.model import Status
from fuzzykb.model.names import listed, show
from fuzzykb.model.positive import positive_class
from fuzzykb.report.pages import render
from fuzzykb.report.wrapping import least_widths
from fuzzykb.workbench.difference import Difference
from fuzzykb.workbench.draft import Draft

PAGE = 50


@dataclass(frozen=True)
class Line:
    """One patient in the list. `verdict` says whether the answer is right, where that is known."""

    row: int
    name: str
    truth: str
    was: str
    now: str
    verdict: str
    cause: str


def summary(saved: Draft | None, draft: Draft, difference: Difference, learned_here: bool) -> str:
    failed_before = {case.name for case in saved.cases if not case.passed} if saved else set()
    failing = [case for case in draft.cases if not case.passed]
    return render(
        "summary.html",
        __package__,
        saved=saved,
        draft=draft,
        difference=difference,
        compared=bool(saved and saved.cohort),
        detections=_of_interest(draft, difference.detections),
        broken=[case for case in failing if case.name not in failed_before],
        still_failing=[case for case in failing if case.name in failed_before],
        learned_here=learned_here,
        absent=draft.absent,
        statuses=_statuses(draft),
        statuses_before=_statuses(saved) if difference.is_compared else {},
    )


def _of_interest(draft: Draft, detections: list[Detection]) -> list[Detection]:
    """Of two classes, only the positive one: the other's figures are the same two, swapped."""
    output = draft.cohort.judged if draft.cohort else None
    if output is None or len(detections) != 2 or len(output.categories) != 2:
        return detections
    return [detections[positive_class(output, [found.patients for found in detections])]]


def _statuses(draft: Draft | None) -> dict[str, int]:
    """How many patients have each status for the last output."""
    counts = np.bincount(draft.cohort.run.outcomes[-1].status) if draft and draft.cohort else ()
    return {Status(at).word: int(count) for at, count in enumerate(counts) if count}


def patient_list(draft: Draft, difference: Difference, among: str, page: int) -> str:
    """A page of the patients. `among` is "changed", "everyone", or a status of the last output."""
    if draft.cohort is None:
        return ""
    statuses = draft.cohort.run.outcomes[-1].status
    wanted = [status for status in Status if among in (status.word, "everyone")]
    rows = np.flatnonzero(np.isin(statuses, wanted))
    count = difference.entries if among == "changed" else len(rows)
    page = max(0, min(page, (count - 1) // PAGE))
    shown = range(page * PAGE, min(count, (page + 1) * PAGE))
    if among == "changed":
        patients = difference.changed(shown.start, shown.stop)
    else:
        patients = difference.answers(rows[shown.start : shown.stop])
    lines = [_line(draft, patient) for patient in patients]
    widths = least_widths((line.name, line.was, line.now, line.truth, line.cause) for line in lines)
    return render(
        "list.html", __package__, lines=lines, widths=widths, page=page, shown=shown, count=count, among=among
    )


def _line(draft: Draft, patient: Moved) -> Line:
    judged, truth = draft.truth(patient.row) or (None, None)
    output = next(output for output in draft.model.outputs if output.name == patient.output)

    def text(answer: Answer) -> str:
        words = answer_text(_rounded(answer, patient, is_risk=bool(output.event and not output.categories)))
        return words if output is draft.model.outputs[-1] else f"{output.name}: {words}"

    verdict = "" if judged != patient.output else "right" if patient.new.answer == truth else "wrong"
    was = "" if patient.old == patient.new else text(patient.old)
    cause = listed(patient.responsible, most=3)
    label = "" if truth is None else show(truth)
    return Line(
        patient.row,
        patient.identifier or f"Row\u00a0{patient.row}",
        label,
        was,
        text(patient.new),
        verdict,
        cause,
    )


def _rounded(answer: Answer, patient: Moved, is_risk: bool) -> Answer:
    """A risk as a percentage and any other number to four digits, with more where that would hide its change."""
    if not isinstance(answer.answer, float):
        return answer
    scale, digits = (100, 3) if is_risk else (1, 4)
    both = patient.old.answer, patient.new.answer
    was, now = (f"{scale * own:.{digits}g}" if isinstance(own, float) else own for own in both)
    is_hidden = was == now and both[0] != both[1]
    number = float(f"{scale * answer.answer:.{10 if is_hidden else digits}g}")
    return replace(answer, answer=f"{show(number)}%" if is_risk else number)
