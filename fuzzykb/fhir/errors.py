"""The error for a health record that can't be answered from."""

from fuzzykb.errors import FuzzyKBError


class RecordError(FuzzyKBError):
    """Its place is a JSON pointer, after the file and line where there are any."""

    def __init__(self, code: str, message: str, place: str = "") -> None:
        super().__init__(f"{place.removesuffix('#')}: {message}" if place else message, pointer=place or None)
        self.code, self.message = code, message
