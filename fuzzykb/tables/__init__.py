"""Tables: reading files, matching columns to inputs, and preparing training data."""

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
