"""Tables: reading files, matching columns to inputs, and preparing training data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzykb.tables.columns import find_column
    from fuzzykb.tables.matching.inputs import read_inputs
    from fuzzykb.tables.profiling.dataset import Dataset, prepare
    from fuzzykb.tables.profiling.identifiers import identifier_columns
    from fuzzykb.tables.profiling.options import TableOptions
    from fuzzykb.tables.profiling.target import choose_target
    from fuzzykb.tables.readers.read_options import ReadOptions
    from fuzzykb.tables.readers.reading import Table, read_pieces, read_table

__all__ = [
    "Dataset",
    "ReadOptions",
    "Table",
    "TableOptions",
    "choose_target",
    "find_column",
    "identifier_columns",
    "prepare",
    "read_inputs",
    "read_pieces",
    "read_table",
]

# Imported on first use, since `predict` on a small file would spend half its time loading pandas.
_HOMES = {
    "Dataset": "profiling.dataset",
    "ReadOptions": "readers.read_options",
    "Table": "readers.reading",
    "TableOptions": "profiling.options",
    "choose_target": "profiling.target",
    "find_column": "columns",
    "identifier_columns": "profiling.identifiers",
    "prepare": "profiling.dataset",
    "read_inputs": "matching.inputs",
    "read_pieces": "readers.reading",
    "read_table": "readers.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
