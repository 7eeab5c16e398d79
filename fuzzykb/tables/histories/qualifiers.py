"""The columns of a long form that change what a result means: its comparator, its status and its specimen."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from fuzzykb.model.cells import plain
from fuzzykb.model.names import show
from fuzzykb.tables.columns import name_words
from fuzzykb.tables.views import Coded, TableView
from fuzzykb.units import find_substance
from fuzzykb.units.conversions import without_unit

_SIGNS = frozenset({"<", "<=", "≤", ">", ">=", "≥"})
_STATUS_COLUMN = re.compile(r"((result|test|observation|lab|order) )?status")
_SPECIMEN_COLUMN = re.compile(r"(specimen|sample|fluid|material)( (type|source|name))?")
_WITHDRAWN = re.compile(r"cancell?ed|deleted|rejected|void(ed)?|(entered.)?in.error")
_NOT_BLOOD = re.compile(
    r"\b(urine|csf|cerebrospinal|pleural|pericardial|ascit\w+|peritoneal|synovial|joint|stool|dialysate|drain|fluid)\b"
)
_URINE_TESTS = ("ACR", "protein_creatinine_ratio")


def qualified(
    table: TableView, spare: Sequence[int], test: int, value: int, notes: list[str]
) -> tuple[Coded, Coded]:
    """Each row's test and value. A result that was withdrawn is of no test."""
    tests, values = table.coded(test), table.coded(value)
    for at in table.text_columns(spare):
        name, (codes, cells) = show(table.names[at]), table.coded(at)
        if _STATUS_COLUMN.fullmatch(name_words(name)):
            is_withdrawn = np.array([bool(_WITHDRAWN.fullmatch(_text(cell).lower())) for cell in cells])[
                codes
            ]
            if is_withdrawn.any():
                tests = np.where(is_withdrawn, np.intp(len(tests[1])), tests[0]), [*tests[1], None]
                notes.append(f'Results that "{name}" shows as withdrawn are not used.')
        elif _SPECIMEN_COLUMN.fullmatch(name_words(name)):
            tests = _joined(tests, (codes, cells), _in_specimen)
        elif _holds_signs(cells):
            values = _joined(values, (codes, cells), _with_sign)
            notes.append(f'The signs in "{name}" make those results limits.')
    return tests, values


def _text(cell: object) -> str:
    value = plain(cell)
    return "" if value is None else show(value).strip()


def _holds_signs(cells: Sequence[object]) -> bool:
    texts = (text for text in map(_text, cells) if text not in ("", "="))
    return next(texts, None) in _SIGNS and all(text in _SIGNS for text in texts)


def _joined(first: Coded, second: Coded, join: Callable[[object, str], object]) -> Coded:
    """`join` runs once for each pair of cells that some row has."""
    count, texts = len(second[1]), list(map(_text, second[1]))
    # A position of -1 stands for the last cell.
    keys = first[0].astype(np.int64) % len(first[1]) * count + second[0].astype(np.int64) % count
    pairs, codes = np.unique(
        keys,
        return_inverse=True,
    )
    return codes, [join(first[1][pair // count], texts[pair % count]) for pair in pairs.tolist()]


def _with_sign(value: object, sign: str) -> object:
    text = _text(value)
    return sign + text if sign in _SIGNS and text and text[0] not in _SIGNS else value


def _in_specimen(test: object, specimen: str) -> object:
    """The catalogue's "creatinine" is that of blood, so in urine it becomes "urine creatinine"."""
    fluid, name = _NOT_BLOOD.search(specimen.lower()), _text(test)
    substance = find_substance(without_unit(name)) if fluid and name else None
    if not (fluid and substance) or substance.name.startswith("urine") or substance.name in _URINE_TESTS:
        return test
    return f"{fluid[0]} {name}"
