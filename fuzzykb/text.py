"""Turning bytes into text."""

import charset_normalizer

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(data: bytes) -> tuple[str, str] | None:
    """The text and its encoding, which is UTF-8 wherever that is valid. None for bytes that are no such text."""
    # With every code page to choose from, a few accents among numbers are taken for Korean.
    found = charset_normalizer.from_bytes(
        data, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    match = min(found, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    return None if match is None else (str(match).removeprefix("\ufeff"), match.encoding)
