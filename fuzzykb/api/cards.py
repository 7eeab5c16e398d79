"""`fuzzykb.card`"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.api.learning import require_frame
from fuzzykb.api.saving import with_checksum
from fuzzykb.errors import OptionError
from fuzzykb.explanation.about import about_for_readers
from fuzzykb.files import FilePath
from fuzzykb.language import write_model
from fuzzykb.learners.card.assembly import Rounded, make_card, require_scale
from fuzzykb.learners.card.patients import made_up_patients, table_patients
from fuzzykb.model.risks import timed_outputs
from fuzzykb.tables import read_inputs
from fuzzykb.tables.columns import position_of
from fuzzykb.tables.matching.inputs import described
from fuzzykb.tables.matching.labels import label_column
from fuzzykb.tables.statements import take_column_options

# Fewer say less about where patients lie than the file itself does.
_FEWEST_PATIENTS = 100


def card(
    rules: KnowledgeBase | FilePath,
    frame: pd.DataFrame | FilePath | None = None,
    target: Hashable | None = None,
    **options: Any,
) -> KnowledgeBase:
    """A scorecard as bands with small whole points, and a table from total to risk. Its `notes` say what that cost.

    With a table, the bands suit its patients, and any labels measure the cost. `options` are `columns`, `units` and
    `missing`, and `time` and `event` for a follow-up.
    """
    source = rules if isinstance(rules, KnowledgeBase) else load(rules)
    model, given = source.model, {name: value for name, value in options.items() if value}
    require_scale(model)
    if unknown := given.keys() - {"columns", "units", "missing", "time", "event"}:
        raise OptionError(f"a card has no option {min(unknown)}.")
    if frame is None and (given or target is not None):
        raise OptionError(f"{min(given, default='target')} goes with a table.")
    patients, whom = made_up_patients(model), "made-up patients"
    if frame is not None:
        frame = described(require_frame(frame, model), [model], [target], **take_column_options(given))
        if len(frame) >= _FEWEST_PATIENTS:
            patients, whom = table_patients(model, read_inputs(frame, model.inputs)), "the table's patients"
    rounded = make_card(model, patients)
    notes = [_cost(rounded, whom, bool(timed_outputs(model.outputs)))]
    if frame is not None:
        notes += _measured_cost(source, _written(source, rounded, []), frame, target, given)
    return _written(source, rounded, notes)


def _written(source: KnowledgeBase, rounded: Rounded, notes: list[str]) -> KnowledgeBase:
    """The card rests on the same patients as its scorecard, so it keeps that one's notes and fingerprint."""
    identity = source.identity
    kept = [
        (field, text)
        for field, text in about_for_readers(source.model)
        if field not in ("title", "learned", "reviewed")
    ]
    origin = f"Rounded from the scorecard with the hash {identity.hash[:12]}."
    title = f"{identity.title}: bedside card" if identity.title else "Bedside card"
    about = (("title", title), *(("note", note) for note in (origin, *notes)), *kept)
    text = with_checksum(write_model(replace(rounded.model, about=about)), derived=True)
    return KnowledgeBase(replace(source.source, text=text, name="<card>"), notes=tuple(notes))


def _cost(rounded: Rounded, whom: str, is_timed: bool) -> str:
    moved = 100 * abs(rounded.risks - rounded.exact)
    turned = "" if is_timed else f", changes {rounded.is_turned.mean():.0%} of the answers"
    return (
        f"For {whom}, rounding moves the risk by {moved.mean():.1f} percentage points on average (19 in 20 by under "
        f"{np.quantile(moved, 0.95) + 0.5:.0f}){turned}, and should cost about {rounded.loss:z.3f} of AUC."
    )


def _measured_cost(
    source: KnowledgeBase,
    made: KnowledgeBase,
    frame: pd.DataFrame,
    target: Hashable | None,
    options: dict[str, Any],
) -> list[str]:
    from fuzzykb.api.evaluating import evaluate  # scikit-learn is slow to import

    events = [output.event.column for output in timed_outputs(source.model.outputs) if output.event]
    column = label_column(frame, source.model) if not events else position_of(list(frame.columns), events[0])
    if column is None and target is None and not options:
        return []
    evaluation = evaluate(frame, target, rules=[made, source], **options)
    name, title = ("c_index", "Harrell's C") if events else ("auc", "AUC")
    ours, theirs = (entry["with_guesses"][name] for entry in evaluation.results)
    if not (ends := evaluation.differences[0]["intervals"].get(name)):
        return []
    return [
        f"On {evaluation.rows:,} rows, with guesses, the card's {title} is {ours:.3f} and the scorecard's "
        f"{theirs:.3f}: a difference of {ours - theirs:+z.3f} (95% interval {ends[0]:+z.3f} to {ends[1]:+z.3f})."
    ]
