"""What the user can say about a training table."""

import shlex
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from fuzzykb.errors import OptionError
from fuzzykb.model.names import Label

_COLUMN_LISTS = ("ignore", "keep", "zero_missing", "zero_real", "numeric", "categorical")


@dataclass(frozen=True)
class TableOptions:
    """`words` maps a column to a word for each code, and `missing` to its codes for missing.

    `group` says whose each row is. `advise` looks across the columns for identifiers, leaks and copies.
    """

    target: Hashable | None = None
    ignore: Sequence[Hashable] = ()
    keep: Sequence[Hashable] = ()
    drop_repeats: bool = False
    units: Mapping[Any, str] = field(default_factory=dict)
    words: Mapping[Any, Mapping[Label, str]] = field(default_factory=dict)
    missing: Mapping[Any, Any] = field(default_factory=dict)
    zero_missing: Sequence[Hashable] = ()
    zero_real: Sequence[Hashable] = ()
    numeric: Sequence[Hashable] = ()
    categorical: Sequence[Hashable] = ()
    group: Hashable | None = None
    split_repeats: bool = False
    advise: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.target, Hashable):
            raise OptionError(
                "target is one column's name. Add the labels to the table, as in X.assign(y=y)."
            )
        for name in _COLUMN_LISTS:
            if isinstance(column := getattr(self, name), str | int):  # one column needs no list
                object.__setattr__(self, name, [column])
        if not isinstance(self.units, Mapping) or not all(isinstance(u, str) for u in self.units.values()):
            raise OptionError('units maps columns to text, as in {"Glucose": "mg/dL"}')
        if not isinstance(self.words, Mapping) or not all(
            isinstance(w, Mapping) for w in self.words.values()
        ):
            raise OptionError(
                'words maps columns to their codes, as in {"Outcome": {0: "healthy", 1: "diabetic"}}'
            )
        if not isinstance(self.missing, Mapping):
            raise OptionError('missing maps columns to their codes, as in {"BMI": [777, 999]}')
        lists = {name: [c] if isinstance(c, str | Real) else list(c) for name, c in self.missing.items()}
        object.__setattr__(self, "missing", lists)


NO_TABLE_OPTIONS = TableOptions()


def flag(option: str, name: str) -> str:
    """An option as it can be pasted into a shell."""
    return f"--{option} {shlex.quote(name)}"
