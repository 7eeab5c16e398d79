"""What the user can say about a file that holds a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fuzzykb.errors import OptionError


@dataclass(frozen=True)
class ReadOptions:
    """`decimal` is `.` or `,`, and `columns` names the columns of a file without a header."""

    sheet: str | None = None
    decimal: str | None = None
    columns: Sequence[str] = ()
    encoding: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.columns, Mapping):
            raise OptionError(
                "read_table's columns are a list of names for a file without a header. "
                "To map inputs to columns, give columns= to predict, learn or evaluate."
            )
        object.__setattr__(self, "columns", tuple(self.columns))
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise OptionError(f'"{self.encoding}" is not an encoding, as cp1251 and shift_jis are.') from None
        if self.decimal not in (None, ".", ","):
            raise OptionError(f'--decimal takes "." or ",", not "{self.decimal}"')


NO_READ_OPTIONS = ReadOptions()
