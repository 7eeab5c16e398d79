"""Every error that the service returns, with its HTTP status."""

from typing import Any

from fuzzykb.errors import FuzzyKBError
from fuzzykb.fhir.errors import RecordError
from fuzzykb.model.names import printable

STATUSES = {
    "bad_host": 400,
    "bad_json": 400,
    "bad_query": 400,
    "bad_time": 400,
    "bad_request": 400,
    "too_deep": 400,
    "unauthorized": 401,
    "not_found": 404,
    "wrong_method": 405,
    "too_slow": 408,
    "not_fetched": 412,
    "incomplete": 412,
    "too_large": 413,
    "unknown_input": 422,
    "repeated_input": 422,
    "bad_value": 422,
    "bad_resource": 422,
    "no_patient": 422,
    "several_patients": 422,
    "ambiguous_patient": 422,
    "other_patient": 422,
    "deceased": 422,
    "unbound": 422,
    "headers_too_large": 431,
    "internal": 500,
    "busy": 503,
    "not_audited": 503,
}


class Refusal(Exception):
    """`place` is a JSON pointer into the body, `?NAME` for the query, or a header's name."""

    def __init__(self, code: str, message: str, place: str = "") -> None:
        self.code, self.message, self.place, self.status = code, message, place, STATUSES[code]

    @classmethod
    def of(cls, error: FuzzyKBError, place: str = "") -> "Refusal":
        if isinstance(error, RecordError):
            return cls(error.code, error.message, error.place.pointer or place)
        return cls(error.code if error.code in STATUSES else "bad_value", str(error), place)

    def to_dict(self) -> dict[str, Any]:
        return {
            "error": {"code": self.code, "message": printable(self.message), "place": printable(self.place)}
        }


def pointer(key: str) -> str:
    """One step of a JSON pointer (RFC 6901)."""
    return "/" + key.replace("~", "~0").replace("/", "~1")
