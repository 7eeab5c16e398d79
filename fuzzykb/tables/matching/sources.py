"""Which column of a table each input is read from, and in what unit."""

from collections.abc import Sequence
from typing import NamedTuple

from fuzzykb.errors import ColumnError, UnitError
from fuzzykb.model import Input
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.tables.columns import ColumnIndex
from fuzzykb.tables.matching.pairs import halves, side_of, split_half_name
from fuzzykb.tables.matching.unit_columns import assign_unit_columns
from fuzzykb.tables.statements import Statements
from fuzzykb.tables.units import agreed_unit, unit_within
from fuzzykb.tables.views import TableView
from fuzzykb.units import conversion, find_substance, implied_substance, substance_of, unit_of
from fuzzykb.units.catalogue import letters_of
from fuzzykb.units.conversions import header_unit, without_unit
from fuzzykb.units.headers import Header, split_header

# In mmol/L these are one test, so people take one for the other. In mg/dL they differ twofold.
_UREAS = {"urea", "urea_nitrogen"}


class Match(NamedTuple):
    """An input's column. `unit_at` gives each row's unit, and `side` picks one number of cells like `120/80`."""

    at: int
    unit: str | None = None
    unit_at: int | None = None
    side: int | None = None


class Matching(NamedTuple):
    """`absent` are the inputs without a column that no one said so of. `spare` are the columns left over."""

    matches: list[Match | None]
    absent: list[Input]
    spare: list[int]


def match_columns(table: TableView, inputs: Sequence[Input], stated: Statements) -> Matching:
    index, matches = ColumnIndex(table.names), list[Match | None]()
    for variable in inputs:
        mapped = stated.columns.get(name_key(variable.name)) if stated.columns else None
        if mapped is None:
            at = index.find(variable.name)
            matches.append(None if at is None else Match(at))
        else:
            at = None if mapped[1] is None else index.require(mapped[1])
            matches.append(None if at is None else _mapped(table, variable, at))
    if stated.columns:
        matches = _with_shared_pairs(inputs, matches)
    taken = {match.at for match in matches if match}
    spare = [at for at in range(len(table.names)) if at not in taken]
    absent = []
    for place, variable in enumerate(inputs):
        if matches[place] is None and name_key(variable.name) not in stated.columns:
            matches[place] = _by_longer_name(table, variable, spare, stated) or _in_pairs(
                table, variable, spare
            )
            if matches[place] is None:
                absent.append(variable)
    if not spare and not stated.units and not stated.columns:
        return Matching(matches, absent, spare)
    taken = {match.at for match in matches if match}
    spare = [at for at in spare if at not in taken]
    numeric = {m.at: v for v, m in zip(inputs, matches, strict=True) if m and not v.categories}
    units_at = assign_unit_columns(table, spare, numeric) if spare else {}
    matches = [
        _with_units(table, variable, match, stated, units_at) if match and not variable.categories else match
        for variable, match in zip(inputs, matches, strict=True)
    ]
    return Matching(matches, absent, [at for at in spare if at not in units_at.values()])


def _mapped(table: TableView, variable: Input, at: int) -> Match:
    name = show(table.names[at])
    header = next((h for h in split_header(name) if h.is_plain or _converts(h.unit, variable)), None)
    own, theirs = substance_of(variable), find_substance(header.name if header else name)
    if own and theirs and {own.name, theirs.name} == _UREAS:
        raise UnitError(
            f'{variable.name} measures {own.name}, and "{name}" is {theirs.name}, which weighs differently. '
            f"Let the input measure {theirs.name}, or rename the column."
        )
    side = side_of(variable)
    has_pairs = side is not None and any(map(halves, table.sample(at)))
    return Match(at, header.unit if header else unit_within(name), side=side if has_pairs else None)


def _with_shared_pairs(inputs: Sequence[Input], matches: list[Match | None]) -> list[Match | None]:
    """A column that gives both pressures holds pairs, so a lone number in it is never taken for both."""
    sides = [None if variable.categories else side_of(variable) for variable in inputs]
    wanted = {(match.at, side) for match, side in zip(matches, sides, strict=True) if match}
    return [
        match._replace(side=side) if match and side is not None and (match.at, 1 - side) in wanted else match
        for match, side in zip(matches, sides, strict=True)
    ]


def _converts(unit: str, variable: Input) -> bool:
    wanted = unit_of(variable)
    return bool(wanted and conversion(unit, wanted, substance_of(variable)))


def _by_longer_name(table: TableView, variable: Input, spare: list[int], stated: Statements) -> Match | None:
    """The column that has the input's name apart from a unit, which either name may carry."""
    if variable.categories:
        return None
    in_name = header_unit(variable.name)
    key, found = letters_of(without_unit(variable.name)), []
    for at in spare:
        name = show(table.names[at])
        if not letters_of(name).startswith(key):
            continue
        headers = [h for h in split_header(name) if letters_of(h.name) == key and _suits(h, variable)]
        # A column that states no unit may be another quantity, as Shimmer is beside Shimmer(dB).
        if headers or (in_name and letters_of(name) == key and name_key(name) in stated.units):
            found.append(Match(at, headers[0].unit if headers else None))
    if found[1:]:
        names = [f'"{show(table.names[match.at])}"' for match in found]
        raise ColumnError(f"{variable.name} could be {listed(names, 'or')}. Choose with --column INPUT=COL.")
    return found[0] if found else None


def _suits(header: Header, variable: Input) -> bool:
    if unit_of(variable) is None:
        return implied_substance(header.name, header.unit) is not None
    return header.is_plain or _converts(header.unit, variable)


def _in_pairs(table: TableView, variable: Input, spare: list[int]) -> Match | None:
    """`BP systolic` is read from a column `BP`, as it was learned."""
    column, side = split_half_name(variable.name) or (None, None)
    for at in spare if column else ():
        name = show(table.names[at])
        for bare, unit in ((name, None), *((header.name, header.unit) for header in split_header(name))):
            if name_key(bare) == column and (not (cells := table.sample(at)) or any(map(halves, cells))):
                return Match(at, unit, side=side)
    return None


def _with_units(
    table: TableView, variable: Input, match: Match, stated: Statements, units_at: dict[int, int]
) -> Match:
    if not (stated.units or match.unit or units_at):
        return match
    column = table.names[match.at]
    unit = agreed_unit(column, {"the table": stated.units.get(name_key(column)), "its name": match.unit})
    if unit and (wanted := unit_of(variable)) and not _converts(unit, variable):
        advice = 'say what the input measures, as in "measures glucose", or convert the column'
        if substance_of(variable):
            advice = "convert the column"
        raise UnitError(
            f"the table gives {show(column)} in {unit}, but the rules need {wanted}, and no conversion is known. "
            f"If {unit} is a rare spelling, give the usual one with --unit COL=UNIT. Otherwise {advice}.",
            column=column,
        )
    return match._replace(unit=unit, unit_at=units_at.get(match.at))
