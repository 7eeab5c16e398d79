"""Inputs that a table has no column for."""

import difflib
import re
import shlex
from collections.abc import Sequence

from fuzzykb.errors import ColumnError
from fuzzykb.model import Input
from fuzzykb.model.cells import CategoryFinder
from fuzzykb.model.names import listed, nearest, show
from fuzzykb.tables.units import quantity_in
from fuzzykb.tables.views import TableView
from fuzzykb.units import find_substance, substance_of
from fuzzykb.units.catalogue import letters_of
from fuzzykb.units.headers import split_header

# Wider than this, a table is taken to hold a rival without looking at every column.
_MOST_JUDGED = 100


def require_present(table: TableView, absent: Sequence[Input], spare: list[int]) -> None:
    """An optional test may be absent, unless a column that nothing uses could be it under another name."""
    if needed := [variable for variable in absent if not variable.optional]:
        raise ColumnError(
            _lacking(table, needed, [show(table.names[at]) for at in spare]), column=needed[0].name
        )
    samples = {at: table.sample(at) for at in spare[:_MOST_JUDGED]}
    rivals = {
        variable.name: [
            at for at in spare if at not in samples or _could_be(variable, table, at, samples[at])
        ]
        for variable in absent
    }
    judged = sorted({at for own in rivals.values() for at in own if at in samples})
    identifiers = table.identifiers(judged) if judged else []
    doubtful = [v for v in absent if any(at not in identifiers for at in rivals[v.name])]
    if doubtful:
        unused = sorted({at for own in rivals.values() for at in own if at not in identifiers})
        raise ColumnError(
            _ambiguous(doubtful, [show(table.names[at]) for at in unused]), column=doubtful[0].name
        )


def _could_be(variable: Input, table: TableView, at: int, cells: Sequence[object]) -> bool:
    if not cells:
        return False
    if _is_near(variable, show(table.names[at])):
        return True
    if variable.is_date:
        return any(re.search(r"\d{4}", show(cell)) for cell in cells)
    if variable.categories:
        finder = CategoryFinder(variable.categories)
        is_coded = {show(cell) for cell in cells} <= {"0", "1"}
        return is_coded or any(finder.find(show(cell)) is not None for cell in cells)
    # The range is no guide, since the column may be in another unit. A spreadsheet's error was a number.
    quantities = [quantity for quantity in map(quantity_in, cells) if quantity]
    return any(q.ending[:1] not in ("-", "/", ":") or not q.ending[1:2].isdigit() for q in quantities) or any(
        show(cell).startswith("#") for cell in cells
    )


def _is_near(variable: Input, column: str) -> bool:
    own, other = letters_of(variable.name), letters_of(column)
    names = (column, *(header.name for header in split_header(column)))
    return (
        (len(own) > 2 and own in other)
        or bool(difflib.get_close_matches(own, [other], cutoff=0.85))
        or substance_of(variable) in {*map(find_substance, names)} - {None}
    )


def _likeliest(variable: Input, columns: list[str]) -> str | None:
    near = (column for column in columns[:_MOST_JUDGED] if _is_near(variable, column))
    return next(near, None) or nearest(variable.name, columns)


def _option(name: str, column: str) -> str:
    return f"--column {shlex.quote(f'{name}={column}')}"


def _lacking(table: TableView, absent: list[Input], spare: list[str]) -> str:
    matches = [_likeliest(variable, spare) for variable in absent]
    named = [
        f'"{variable.name}"' + (f' (the nearest is "{match}")' if match else "")
        for variable, match in zip(absent, matches, strict=True)
    ]
    message = f"the table has no column {listed(named, 'or', len(named))}, which the rules need."
    if table.names and not all(matches):
        message += f" Its columns are {listed([show(name) for name in table.names])}."
    if any(variable.window for variable in absent):
        return f"{message} To work such a value out from each patient's earlier rows, give --patient COL --time COL."
    if spare:
        message += f" {_option(absent[0].name, matches[0] or 'COL')} reads an input from another column."
    return message


def _ambiguous(absent: list[Input], unused: list[str]) -> str:
    near = [(v, column) for v in absent for column in unused[:_MOST_JUDGED] if _is_near(v, column)]
    variable, column = near[0] if near else (absent[0], "COL")
    names, columns = ([f'"{name}"' for name in group] for group in ([v.name for v in absent], unused))
    return (
        f"the table has no column {listed(names, 'or')}, and nothing uses {listed(columns, 'or')}. "
        f"If one of those is such a test, say so, as in {_option(variable.name, column)}. "
        f"If the table lacks {'them' if absent[1:] else 'it'}, say that: "
        + " ".join(_option(v.name, "") for v in absent)
    )
