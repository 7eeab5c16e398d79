"""What the user can say about a training table."""

import shlex
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fuzzykb.model.names import Label


@dataclass(frozen=True)
class TableOptions:
    """`words` maps a column to a word for each code. `advise` looks for leaks and repeated rows."""

    target: Hashable | None = None
    ignore: Sequence[Hashable] = ()
    keep: Sequence[Hashable] = ()
    drop_repeats: bool = False
    units: Mapping[Any, str] = field(default_factory=dict)
    words: Mapping[Any, Mapping[Label, str]] = field(default_factory=dict)
    zero_missing: Sequence[Hashable] = ()
    zero_real: Sequence[Hashable] = ()
    numeric: Sequence[Hashable] = ()
    categorical: Sequence[Hashable] = ()
    advise: bool = True


NO_TABLE_OPTIONS = TableOptions()


def flag(option: str, name: str) -> str:
    """An option as it can be pasted into a shell."""
    return f"--{option} {shlex.quote(name)}"
