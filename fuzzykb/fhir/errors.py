"""The error for a health record that can't be answered from."""

from fuzzykb.errors import FuzzyKBError


class RecordError(FuzzyKBError):
    """`code` is for programs. `place` is a JSON pointer, after the file and line where there are any."""

    def __init__(self, code: str, message: str, place: str = "") -> None:
        super().__init__(f"{place.removesuffix('#')}: {message}" if place else message)
        self.code, self.message, self.place = code, message, place
