"""The ages that a file is meant for, where age is none of its inputs."""

import re

_AGES = re.compile(r"(?P<least>\d{1,3}) and over|under (?P<limit>\d{1,3})", re.IGNORECASE)
_OLDER_THAN_ANYONE = 1000


def ages_in(text: str) -> range | None:
    """The whole years in "18 and over" or "under 18", and None for any other text."""
    match = _AGES.fullmatch(text.strip())
    return range(int(match["least"] or 0), int(match["limit"] or _OLDER_THAN_ANYONE)) if match else None
