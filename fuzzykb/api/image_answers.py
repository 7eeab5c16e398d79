"""What differs when the patients are images."""

from os import PathLike
from pathlib import Path

import pandas as pd

from fuzzykb.engine import Outcome
from fuzzykb.errors import OptionError
from fuzzykb.images import require_extra
from fuzzykb.images.listing import names_images
from fuzzykb.images.reading import read_data
from fuzzykb.model import RuleBase
from fuzzykb.tables import ReadOptions
from fuzzykb.tables.image_columns import FILE, checked_source


def with_images_read(data: object, model: RuleBase | None = None) -> object:
    """The table for a folder of images or one image. Anything else is passed on as it is."""
    if not isinstance(data, str | PathLike) or not names_images(data):
        return data
    expected = [variable.name for variable in model.inputs] if model else []
    table = read_data(data, ReadOptions(), expected)
    table.frame.attrs["notes"] = table.notes
    return table.frame.set_axis(table.frame[FILE].rename(None))


def draw_answer(model: RuleBase, patient: pd.DataFrame, outcome: Outcome, folder: Path) -> bytes:
    if not checked_source(patient, model) or FILE not in patient.columns:
        raise OptionError("a heat map needs an image, and rules that were learned from images.")
    require_extra()
    from fuzzykb.images.heat_map import heat_map

    return heat_map(model, patient, outcome, folder)
