"""Reading JSON Lines, or a JSON list, with an object for each patient."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fuzzykb.errors import LimitError
from fuzzykb.model.names import tidy
from fuzzykb.tables.readers.grid import MOST_CELLS, Grid, TableSource, gather, stored_text

_REMARK = r"[ \t]*(?:```|#|//).*"  # a comment, or the code fence that the text was copied with
_START = re.compile(rf'(?:{_REMARK}\n|\s)*+\[?\s*\{{\s*["}}]')
# One result, as FHIR's Quantity and its like write it.
_UNIT_KEYS = ("unit", "units", "uom")
_QUANTITY_KEYS = {"value", "comparator", "system", "code", *_UNIT_KEYS}
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def is_json(text: str) -> bool:
    return bool(_START.match(text))


def read_json(text: str, source: TableSource) -> Grid:
    """A key that an object lacks is an empty cell, and an inner object's keys are named as in `labs.glucose`."""
    source.stores_numbers = True
    try:
        patients = [(line, dict(_cells(patient, ""))) for line, patient in _objects(text, source)]
    except RecursionError:
        raise LimitError(f"{source.name} is nested too deeply to be a table.", file=source.name) from None
    keys = list(dict.fromkeys(key for _, cells in patients for key in cells))
    if len(keys) * len(patients) > MOST_CELLS:
        raise LimitError(
            f"{source.name} has more than {MOST_CELLS:,} cells. Save it as CSV or Parquet.", file=source.name
        )
    # Half of an escaped character can't be stored or printed.
    clean = (lambda cell: cell.encode(errors="replace").decode()) if _SURROGATE.search(text) else str
    names = source.given_names(len(keys)) if source.options.columns else [tidy(clean(key)) for key in keys]
    records = ((line, [clean(cells.get(key, "")) for key in keys]) for line, cells in patients)
    return gather(records if keys else (), names, source)


def _objects(text: str, source: TableSource) -> Iterator[tuple[int, dict[str, Any]]]:
    text = re.sub(f"(?m)^{_REMARK}", "", text)
    is_list = text.lstrip().startswith("[")
    for line, part in [(1, text)] if is_list else enumerate(text.split("\n"), 1):
        try:
            found = json.loads(part) if part.strip() else None
        except ValueError as error:
            message = "this is not valid JSON. The file needs one object on each line, or one list of them."
            raise source.error(line + getattr(error, "lineno", 1) - 1, message) from None
        source.line_word = "object" if is_list else "line"
        for place, patient in enumerate(found or (), 1) if is_list else [(line, found)]:
            if isinstance(patient, dict):
                yield place, patient
            elif patient is not None:
                raise source.error(place, "this is no object with a patient's values.")


def _cells(patient: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in patient.items():
        if (
            isinstance(value, dict)
            and "value" in value
            and value.keys() & _UNIT_KEYS
            and value.keys() <= _QUANTITY_KEYS
        ):
            sign, number = stored_text(value.get("comparator")), stored_text(value["value"])
            unit = next(stored_text(value[name]) for name in _UNIT_KEYS if name in value)
            yield prefix + key, f"{sign}{number} {unit}" if number else ""
        elif isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json.dumps(value) if isinstance(value, list) else stored_text(value)
