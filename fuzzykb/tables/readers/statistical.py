"""Reading the files of SPSS, Stata and SAS, with their value labels and missing codes."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from fuzzykb.errors import TableError
from fuzzykb.model.cells import plain
from fuzzykb.model.names import Label, name_key, tidy
from fuzzykb.tables.arrays import as_numbers
from fuzzykb.tables.columns import require_distinct
from fuzzykb.tables.readers.grid import TableSource
from fuzzykb.tables.statements import CODES, UNITS
from fuzzykb.tables.units import unit_within

_MISSING_LABEL = re.compile(
    r"\W*(missing|unknown|refused|declined|(don.?t|do not) know|no (answer|data|response)|n/?a\b"
    r"|not (done|measured|recorded|available|known|asked|assessed|tested|stated))"
)
_USUAL_CODE = re.compile(r"-\d+|9+[6-9]|7{2,}|8{2,}")


def read_statistical(data: bytes, kind: str, source: TableSource) -> pd.DataFrame:
    """`kind` is the format's usual ending. Codes that the file declares as missing come as gaps."""
    try:
        frame, about = getattr(pyreadstat, f"read_{kind}")(io.BytesIO(data), **_options(kind, source))
        labels = about.variable_value_labels or _catalogue_labels(about, kind, source)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise TableError(
            f"{source.name} is damaged, or needs --encoding: {error}", file=source.name
        ) from None
    names = source.given_names(frame.shape[1]) if source.options.columns else [tidy(n) for n in frame.columns]
    require_distinct(names, source.name)
    columns, units, codes = {}, {}, {}
    for name, (own, series) in zip(names, frame.items(), strict=True):
        column = _as_typed(series, about.readstat_variable_types.get(own), kind)
        columns[name], behind = _labelled(column, labels.get(own, {}))
        if behind:
            codes[name_key(name)] = behind
        elif unit := unit_within(about.column_names_to_labels.get(own) or ""):
            units[name_key(name)] = unit
    frame = pd.DataFrame(columns, copy=False)
    frame.attrs = {key: value for key, value in ((UNITS, units), (CODES, codes)) if value}
    return frame


def _options(kind: str, source: TableSource) -> dict[str, str]:
    encoding = source.options.encoding
    return {"encoding": encoding} if encoding and kind != "por" else {}


def _catalogue_labels(about: Any, kind: str, source: TableSource) -> dict[str, Any]:
    """SAS keeps value labels in a file of their own, beside the table."""
    table = Path(source.name)
    places = (
        (table.with_suffix(".sas7bcat"), table.with_name("formats.sas7bcat")) if kind == "sas7bdat" else ()
    )
    found = next(filter(Path.is_file, places), None)
    if found is None:
        return {}
    source.notes.append(f"Took the value labels from {found}.")
    formats = pyreadstat.read_sas7bcat(str(found))[1].value_labels
    return {name: formats.get(own, {}) for name, own in about.variable_to_label.items()}


def _as_typed(series: "pd.Series[Any]", stored: str | None, kind: str) -> "pd.Series[Any]":
    """Without the noise of Stata's 32-bit numbers, or of the base 16 and 30 of the two transport formats."""
    if stored == "string":
        return series.mask(series.astype(object).map(lambda cell: not str(cell).strip()).astype(bool))
    if series.dtype == object and pd.api.types.infer_dtype(series) in ("integer", "floating", "empty"):
        series = series.astype(np.float64)
    numbers = as_numbers(
        series.astype(np.float32) if stored == "float" and series.dtype.kind == "f" else series
    )
    if numbers is None:
        return series
    if kind in ("xport", "por"):
        distinct, codes = np.unique(numbers, return_inverse=True)
        # A zero in a transport file may come as the smallest number of that format.
        numbers = np.array([float(f"{n:.15g}") * (abs(n) > 1e-78) for n in distinct.tolist()])[codes]
    is_whole = (np.abs(numbers) < 1e15).all() and (numbers == np.floor(numbers)).all()
    return pd.Series(numbers.astype(np.int64) if is_whole else numbers)


def _labelled(series: "pd.Series[Any]", given: dict[Any, str]) -> tuple["pd.Series[Any]", dict[str, Label]]:
    """Labels in place of codes where every value has one, and the code behind each. Else the numbers stay."""
    labels = {code: tidy(label) for code, label in given.items() if tidy(label)}
    if not labels:
        return series, {}
    unlabelled = series.dropna()[lambda known: ~known.isin(list(labels))]
    gaps = [code for code, label in labels.items() if _means_missing(code, label, unlabelled)]
    series = series.mask(series.isin(gaps)) if series.isin(gaps).any() else series
    if len(unlabelled):
        return series, {}
    seen = sorted(series.dropna().unique().tolist())
    behind = {
        labels[code]: int(code) if isinstance(code, float) and code.is_integer() else code for code in seen
    }
    return series.map(labels).astype(pd.CategoricalDtype(list(behind))), behind


def _means_missing(code: object, label: str, unlabelled: "pd.Series[Any]") -> bool:
    """By its label; or as a usual code, labelled in words, that lies outside the measurements."""
    if _MISSING_LABEL.match(name_key(label)):
        return True
    if unlabelled.dtype.kind not in "if" or not len(unlabelled) or not isinstance(code, int | float):
        return False
    is_outside = code > unlabelled.max() or code < 0 <= unlabelled.min()
    return bool(is_outside and _USUAL_CODE.fullmatch(name_key(plain(code))) and not re.search(r"\d", label))
