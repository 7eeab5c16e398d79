"""What an edit changed against the saved file, and the table's patients."""

from dataclasses import dataclass, replace

from fuzzykb.diff.patients import Answer, Detection, Moved, answer_text
from fuzzykb.model.names import listed, show
from fuzzykb.model.positive import positive_class
from fuzzykb.report.pages import render
from fuzzykb.workbench.difference import Difference
from fuzzykb.workbench.draft import Draft

PAGE = 50


@dataclass(frozen=True)
class Line:
    """One patient in the list. `verdict` says whether the answer is right, where that is known."""

    row: int
    identifier: str | None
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
    )


def _of_interest(draft: Draft, detections: list[Detection]) -> list[Detection]:
    """Of two classes, only the positive one: the other's figures are the same two, swapped."""
    output = draft.cohort.judged if draft.cohort else None
    if output is None or len(detections) != 2 or len(output.categories) != 2:
        return detections
    return [detections[positive_class(output, [found.patients for found in detections])]]


def patient_list(draft: Draft, difference: Difference, everyone: bool, page: int) -> str:
    """A page of the patients whose answer changed, or of them all."""
    if draft.cohort is None:
        return ""
    count = draft.cohort.size if everyone else difference.entries
    page = max(0, min(page, (count - 1) // PAGE))
    shown = range(page * PAGE, min(count, (page + 1) * PAGE))
    patients = (difference.everyone if everyone else difference.changed)(shown.start, shown.stop)
    lines = [_line(draft, patient) for patient in patients]
    return render("list.html", __package__, lines=lines, page=page, shown=shown, count=count)


def _line(draft: Draft, patient: Moved) -> Line:
    judged, truth = draft.truth(patient.row) or (None, None)

    def text(answer: Answer) -> str:
        return f"{patient.output}: " * (patient.output != draft.model.outputs[-1].name) + answer_text(
            _rounded(answer, patient)
        )

    verdict = "" if judged != patient.output else "right" if patient.new.answer == truth else "wrong"
    was = "" if patient.old == patient.new else text(patient.old)
    cause = listed(patient.responsible, most=3)
    label = "" if truth is None else show(truth)
    return Line(patient.row, patient.identifier, label, was, text(patient.new), verdict, cause)


def _rounded(answer: Answer, patient: Moved) -> Answer:
    """A number to four digits, unless that would hide its change."""
    if not isinstance(answer.answer, float):
        return answer
    was, now = (f"{a:.4g}" if isinstance(a, float) else a for a in (patient.old.answer, patient.new.answer))
    is_hidden = was == now and patient.old.answer != patient.new.answer
    return answer if is_hidden else replace(answer, answer=float(f"{answer.answer:.4g}"))
