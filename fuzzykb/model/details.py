"""What a result's `detail` says, as values."""

from collections.abc import Iterable
from typing import NamedTuple


class Detail(NamedTuple):
    """`code` is for programs, and `words` for people. `subject` names the variable, if it is about one.

    It never holds a cell's value, so that it is safe in a log.
    """

    code: str
    subject: str | None
    words: str

    def __str__(self) -> str:
        return self.words if self.subject is None else f"{self.subject} {self.words}"


def detail_text(details: Iterable[Detail]) -> str:
    return "; ".join(map(str, details))
