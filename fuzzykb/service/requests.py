"""A request's query and JSON body, within the service's limits."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

import orjson

from fuzzykb.errors import FuzzyKBError
from fuzzykb.fhir.elements import as_of_time, quoted
from fuzzykb.model.names import suggest
from fuzzykb.service.errors import Refusal, pointer

MOST_BYTES = 16_000_000
# Empty lists take thirty times the memory of their text. A record has one list or object in fifty bytes.
MOST_CONTAINERS = 500_000
MOST_LEVELS = 1024  # orjson's own limit


@dataclass(slots=True)
class Call:
    """What a route is given. It leaves in `audit` what the audit file may hold."""

    body: bytes = b""
    query: bytes = b""
    audit: dict[str, Any] = field(default_factory=dict)

    def options(self, names: Sequence[str]) -> dict[str, str]:
        options: dict[str, str] = {}
        for name, value in parse_qsl(self.query.decode("latin_1"), keep_blank_values=True):
            if name in options:
                raise Refusal("bad_query", f"{name} is given twice.", f"?{name}")
            if name not in names:
                message = (
                    f'"{quoted(name)}" is no option here. {suggest(quoted(name), names, "The options are")}'
                )
                raise Refusal("bad_query", message, f"?{quoted(name)}")
            options[name] = value
        if "as_of" in options:  # the plus sign of a zone arrives as a space, unless it was escaped
            options["as_of"] = re.sub(r"(?<=:\d\d) (?=\d\d:?\d\d\Z)", "+", options["as_of"])
            try:
                as_of_time(options["as_of"])
            except FuzzyKBError as error:
                raise Refusal("bad_time", str(error), "?as_of") from None
        return options

    def json(self) -> Any:
        body = self.body
        if len(body) > MOST_CONTAINERS and body.count(b"{") + body.count(b"[") > MOST_CONTAINERS:
            raise Refusal("too_large", f"the body has more than {MOST_CONTAINERS:,} lists and objects.")
        try:
            return orjson.loads(body.removeprefix(codecs.BOM_UTF8))
        except orjson.JSONDecodeError as error:
            if "depth" in error.msg:
                raise Refusal("too_deep", f"the body is nested more than {MOST_LEVELS:,} deep.") from None
            where = f"line {error.lineno}, column {error.colno}"
            raise Refusal("bad_json", f"the body is not JSON in UTF-8: {error.msg}, at {where}.") from None

    def refuse_repeated_keys(self, count: int, is_list: bool) -> None:
        """A parser keeps the last of two values for one key. `count` is how many keys it found in some patients."""
        if self.body.count(b":") == count:
            return
        try:
            parsed = json.loads(self.body, object_pairs_hook=list)
        except RecursionError:
            raise Refusal("too_deep", "a patient's value is nested.") from None
        for at, pairs in enumerate(parsed if is_list else [parsed]):
            for key, times in Counter(key for key, _ in pairs).items():
                if times > 1:
                    place = f"/{at}" if is_list else ""
                    raise Refusal("repeated_input", f"{key} is given twice.", place + pointer(key))
