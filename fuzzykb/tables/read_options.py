"""What the user can say about a file that holds a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """`decimal` is `.` or `,`, and `columns` names the columns of a file without a header."""

    sheet: str | None = None
    decimal: str | None = None
    columns: tuple[str, ...] = ()


NO_READ_OPTIONS = ReadOptions()
