"""Running rules on a table, with the two guards that a table of image features needs."""

import numpy as np
import pandas as pd

from fuzzykb.engine import Engine, Outcome
from fuzzykb.model import Status
from fuzzykb.model.cells import Column
from fuzzykb.model.details import Detail
from fuzzykb.tables import read_inputs
from fuzzykb.tables.image_columns import checked_source, unreadable_rows

UNREADABLE_DETAIL = "the image can't be read"


def run_table(engine: Engine, frame: pd.DataFrame, guess: bool = False) -> tuple[list[Column], list[Outcome]]:
    """Each input's readings, and each output's outcome."""
    model = engine.model
    are_images = checked_source(frame, model)
    columns = read_inputs(frame, model.inputs)
    outcomes = engine.run(columns, len(frame), guess=guess)
    if are_images and (rows := unreadable_rows(frame)).any():
        # No answer for a file that wasn't read, even from rules that give every image the same one.
        for outcome in outcomes:
            outcome.answer[rows] = outcome.rule[rows] = -1
            outcome.scores[:, rows] = np.nan
            outcome.status[rows], outcome.detail[rows] = Status.INVALID, len(outcome.details)
            outcome.details.append((Detail("unreadable", None, UNREADABLE_DETAIL),))
    return columns, outcomes
