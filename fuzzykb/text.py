"""Turning bytes into text."""

import charset_normalizer

from fuzzykb.errors import FuzzyKBError


def decode(data: bytes, name: str, encodings: list[str] | None = None) -> str:
    """Bytes as text, in whichever of `encodings` fits best."""
    match = charset_normalizer.from_bytes(data, threshold=100, cp_isolation=encodings).best()
    if match is None:
        raise FuzzyKBError(f"{name} is not text in {' or '.join(encodings or ['a known encoding'])}")
    return str(match).removeprefix("\ufeff")
