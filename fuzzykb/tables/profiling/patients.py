"""Working out which rows are one patient's."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fuzzykb.errors import CellError
from fuzzykb.model.names import counted, listed
from fuzzykb.tables.arrays import Positions
from fuzzykb.tables.columns import name_words, require_position
from fuzzykb.tables.profiling.identifiers import holds_bands, is_identifier, is_serial, names_a_patient
from fuzzykb.tables.profiling.likeness import Comparison
from fuzzykb.tables.profiling.options import TableOptions
from fuzzykb.tables.profiling.personal_names import names_staff
from fuzzykb.tables.profiling.profiles import ColumnProfile
from fuzzykb.tables.profiling.record_numbers import YEARS, is_dotted, is_rounded
from fuzzykb.tables.profiling.repeats import are_surely_copies, find_copies, value_codes

# Identifiers stand near the left of a table, and looking at every column of a wide one is slow.
_MOST_CANDIDATES = 30
# Below this, a whole number that stays with a patient is as likely their age, height or weight.
_LARGEST_VITAL = 300
# With fewer values and many rows for each, an identifier names a ward or a site.
_FEWEST_PATIENTS, _MOST_VISITS = 20, 5
# Beside a patient's number, a second one is known by matching it in at least this many patients.
_FEWEST_TWINS = 30
# Dropping fewer copies than this share of the rows would change nothing that matters.
_LEAST_COPIES = 0.02


class Identifiers(NamedTuple):
    """`columns` say who a row is about, and `keys` are those whose rows are one patient's."""

    columns: list[ColumnProfile]
    keys: list[ColumnProfile]


def find_identifiers(columns: Sequence[ColumnProfile], target: ColumnProfile | None) -> Identifiers:
    """By each column's own name and values, and by how alike the rows are that share one of its values."""
    columns = [column for column in columns if column.distinct and not column.is_feature]
    found = [column for column in columns if is_identifier(column)]
    others = [column for column in columns if column not in found]
    comparison = Comparison([column for column in others if "ignore" not in column.asked], target)
    candidates = [c for c in others if _recurs(c) and (c.whole or is_dotted(c))][:_MOST_CANDIDATES]
    words = [column for column in candidates if column.word_rows > len(column.ordered)]
    found += [column for column in words if not holds_bands(column) and comparison.groups_patients(column)]
    recurring = [column for column in found if _recurs(column) and not names_staff(column.name)]
    keys = [c for c in recurring if names_a_patient(c.name) or comparison.groups_patients(c)]
    numbers = [
        column
        for column in candidates
        if column not in words and (_is_even(column) or not is_rounded(column))
    ]
    if keys:
        found += [c for c in numbers if _could_number_patients(c) and any(_are_twins(c, key) for key in keys)]
        return Identifiers(found, keys)
    # Where each row has its own patient's number, only a clear sign says otherwise.
    is_settled = any(names_a_patient(c.name) and name_words(c.name) != "id" and not _recurs(c) for c in found)
    for column in sorted(numbers, key=lambda column: -column.distinct):
        if not comparison.groups_patients(column) and not _numbers_blocks(column):
            continue
        if _could_number_patients(column):
            return Identifiers([*found, column], [column])
        if (
            not recurring and column.distinct >= _FEWEST_PATIENTS / 2
        ):  # a measurement that tells patients apart
            keys = keys or [column]
    plausible = [c for c in recurring if c.distinct >= min(_FEWEST_PATIENTS, c.filled / _MOST_VISITS)]
    keys = keys or sorted(plausible, key=lambda column: column.distinct)[-1:]
    return Identifiers(found, [] if is_settled else keys)


def _numbers_blocks(column: ColumnProfile) -> bool:
    """Whether each value has one run of rows, and not merely because the table is sorted by a measurement."""
    if column.distinct < _FEWEST_PATIENTS or 2 * column.distinct > column.filled:
        return False
    if YEARS[0] <= column.levels[0] and column.levels[-1] <= YEARS[1]:
        return False
    steps = np.diff(column.numbers)
    starts = np.flatnonzero(steps)
    if len(starts) + 1 != column.distinct:
        return False
    sizes = np.diff(starts)
    is_sorted = (steps >= 0).all() or (steps <= 0).all()
    return not is_sorted or bool((sizes == np.median(sizes)).mean() >= 0.8)  # the same visits for everyone


def _is_even(column: ColumnProfile) -> bool:
    return len(column.levels) >= _FEWEST_PATIENTS and np.ptp(np.diff(column.levels)) == 0


def _recurs(column: ColumnProfile) -> bool:
    return 1 < column.distinct < column.filled


def _could_number_patients(column: ColumnProfile) -> bool:
    least, greatest = column.levels[[0, -1]].tolist()
    starts_low = column.distinct >= _FEWEST_PATIENTS and least < greatest / 10
    return least >= 0 and (is_serial(column) or starts_low or greatest >= _LARGEST_VITAL or is_dotted(column))


def _are_twins(column: ColumnProfile, key: ColumnProfile) -> bool:
    if column.distinct != key.distinct or key.distinct < _FEWEST_TWINS:
        return False
    return bool((_rows_sharing(column) == _rows_sharing(key)).all())


def _rows_sharing(column: ColumnProfile) -> Positions:
    """A number for each value. Blank cells share nothing."""
    codes = value_codes(column)
    return pd.factorize(np.where(codes == 0, -1 - np.arange(len(codes)), codes))[0]


def stated_group(columns: Sequence[ColumnProfile], name: Hashable | None) -> ColumnProfile | None:
    return None if name is None else columns[require_position([column.column for column in columns], name)]


def find_patients(
    keys: Sequence[ColumnProfile],
    described: Sequence[ColumnProfile],
    labels: ColumnProfile | None,
    options: TableOptions,
    notes: list[str],
) -> Positions | None:
    """A number for each row, from 0 in order of appearance. None where every row is its own patient.

    Rows are one patient's if they share a key, or are copies in `described` and the labels.
    """
    if options.group is not None and (blanks := int((value_codes(keys[0]) == 0).sum())):
        raise CellError(
            f'"{keys[0].name}" is empty in {counted(blanks, "row")}, so it can\'t say whose they are.',
            column=keys[0].name,
        )
    if options.split_repeats:
        keys, described = keys if options.group is not None else [], []
    copies = find_copies(described, labels) if described else None
    patients = linked(keys, copies)
    if patients is not None and keys:
        names = listed([f'"{key.name}"' for key in keys], "or")
        notes.append(f"Rows that share {names} count as one patient: there are {patients.max() + 1:,}.")
    elif copies is not None and not options.drop_repeats:
        rows, distinct = len(copies), int(copies.max()) + 1
        repeats = counted(rows - distinct, "repeated row")
        notes.append(
            f"Found {repeats}: only {distinct:,} of {rows:,} differ. Identical rows count as one patient."
        )
        if rows - distinct >= max(5, _LEAST_COPIES * rows) and are_surely_copies(described, labels):
            notes[-1] += " --drop-repeats keeps the first of each."
    return patients


def linked(keys: Sequence[ColumnProfile], copies: Positions | None = None) -> Positions | None:
    """`find_patients` without the checks and the notes."""
    patients = None
    for sharing in map(_rows_sharing, keys):
        patients = sharing if patients is None else _joined(patients, sharing)
    if copies is not None:
        patients = copies if patients is None else _joined(patients, _copied_patients(patients, copies))
    return None if patients is None or patients.max() + 1 == len(patients) else patients


def _copied_patients(patients: Positions, copies: Positions) -> Positions:
    """The copies that show one patient under two numbers. A row alike by chance among many that differ doesn't."""
    owners = pd.Series(patients).groupby(copies).transform("nunique").to_numpy()
    mostly_copied = 2 * np.bincount(patients, owners > 1) > np.bincount(patients)
    return pd.factorize(np.where(mostly_copied[patients], copies, -1 - np.arange(len(copies))))[0]


def _joined(first: Positions, second: Positions) -> Positions:
    """The connected components of the rows, which are linked by either number."""
    from scipy.sparse import coo_array  # slow to import, and most tables have no use for it
    from scipy.sparse.csgraph import connected_components

    rows = len(first)
    links = coo_array((np.ones(rows, bool), (first, rows + second)), shape=(2 * rows, 2 * rows))
    return np.asarray(pd.factorize(connected_components(links, directed=False)[1][first])[0])
