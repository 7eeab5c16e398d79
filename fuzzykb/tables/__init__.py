"""Tables: reading files, matching columns to inputs, and preparing training data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fuzzykb.tables.columns import find_column
    from fuzzykb.tables.dataset import Dataset, prepare
    from fuzzykb.tables.identifiers import identifier_columns
    from fuzzykb.tables.inputs import read_inputs
    from fuzzykb.tables.options import TableOptions
    from fuzzykb.tables.read_options import ReadOptions
    from fuzzykb.tables.reading import Table, read_pieces, read_table
    from fuzzykb.tables.target import choose_target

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
    "Dataset": "dataset",
    "ReadOptions": "read_options",
    "Table": "reading",
    "TableOptions": "options",
    "choose_target": "target",
    "find_column": "columns",
    "identifier_columns": "identifiers",
    "prepare": "dataset",
    "read_inputs": "inputs",
    "read_pieces": "reading",
    "read_table": "reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
