"""`fuzzykb explain --picture`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.commands.output import check_destination, emitting, say
from fuzzykb.errors import OptionError

if TYPE_CHECKING:
    import pandas as pd


def write_picture(knowledge: KnowledgeBase, patient: pd.DataFrame, data: str, picture: str) -> None:
    from fuzzykb.images.listing import folder_of
    from fuzzykb.tables.image_columns import FILE

    if not picture.lower().endswith(".png"):
        raise OptionError(f"the picture is a PNG, so its name must end in .png, not {picture}.")
    drawn = knowledge.heat_map(patient, folder_of(data))
    check_destination(picture, str(folder_of(data) / Path(patient[FILE].iloc[0])))
    with emitting(picture) as stream:
        stream.write(drawn)
    say([f"Wrote {picture}. It holds the patient's scan."])
