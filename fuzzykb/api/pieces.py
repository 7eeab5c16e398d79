"""The command's results for one piece of a table. It runs here or on a cluster's worker."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.model.names import name_key
from fuzzykb.tables.writing import arrow_table, csv_text


def answer_piece(
    knowledge: KnowledgeBase,
    frame: pd.DataFrame,
    start: int,
    identifiers: list[Hashable],
    as_parquet: bool,
    guess: bool,
) -> tuple[Any, list[dict[Any, int]]]:
    """The results, ready to write, and each output's count of statuses. `start` is the first row's number."""
    results = knowledge.predict(frame, guess=guess)
    prefixes = [f"{earlier.name}." for earlier in knowledge.model.outputs[:-1]] + [""]
    counts = [results[f"{prefix}status"].value_counts(sort=False).to_dict() for prefix in prefixes]
    results.insert(0, "row", np.arange(start, start + len(frame)))
    copied = []
    for name in reversed(identifiers):
        copied.append(f"{name} (table)" if name_key(name) in map(name_key, results.columns) else name)
        results.insert(1, copied[-1], frame.get(name), allow_duplicates=True)
    return arrow_table(results, copied) if as_parquet else csv_text(results, start == 1).encode(), counts
