"""Resources from files: a Bundle, NDJSON, or a folder of either. NDJSON is read a line at a time."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from fuzzykb.fhir.bundles import is_resource
from fuzzykb.fhir.errors import RecordError
from fuzzykb.files import FilePath, reading

_ENDINGS = tuple(f".{kind}{packed}" for kind in ("json", "ndjson", "jsonl") for packed in ("", ".gz"))
_GZIP_FAULTS = (gzip.BadGzipFile, EOFError, zlib.error)
# With sorted keys, a resource's narrative and extensions may all come before its type.
_HEAD_LETTERS = 200_000
_FHIR_START = re.compile(r'\s*[{\[].*?"resourceType"\s*:', re.DOTALL)


def is_record(source: object) -> bool:
    """Whether this is FHIR, or a path to some. Nothing is taken from a stream to find out."""
    if not isinstance(source, str | os.PathLike):
        return is_resource(source[0] if isinstance(source, list) and source else source)
    if source == "-":
        head = sys.stdin.buffer.peek() if hasattr(sys.stdin.buffer, "peek") else b""
        return bool(_FHIR_START.match(head.decode("utf-8-sig", "replace")))
    return any(os.path.isfile(path) and _starts_as_fhir(path) for path in paths_in(source))


def paths_in(source: FilePath) -> list[str]:
    if not os.path.isdir(source):
        return [os.fspath(source)]
    found = (path for path in Path(source).rglob("[!.]*") if path.name.lower().endswith(_ENDINGS))
    return sorted(str(path) for path in found if path.is_file())


def resources_in(source: object) -> Iterator[tuple[Any, str]]:
    """Each resource with its place. A folder may also hold an export's manifest and log."""
    if not isinstance(source, str | os.PathLike):
        yield from _listed(source, "")
        return
    is_folder = os.path.isdir(source)
    for path in paths_in(source):
        with _opened(path) as text:
            for value, place in _values(text, "standard input" if path == "-" else path):
                if not (is_folder and _is_about_export(value)):
                    yield from _listed(value, place)


def _is_about_export(value: object) -> bool:
    """As a manifest is, or a line of a log. A resource that has lost its type is not, and is an error."""
    return isinstance(value, dict) and value.keys().isdisjoint(
        ("resourceType", "subject", "entry", "birthDate")
    )


def _listed(value: Any, place: str) -> Iterator[tuple[Any, str]]:
    items = (
        [(own, f"{place}/{at}") for at, own in enumerate(value)]
        if isinstance(value, list)
        else [(value, place)]
    )
    for resource, own_place in items:
        if not is_resource(resource):
            raise RecordError("bad_resource", "this is no FHIR resource: it has no resourceType.", own_place)
        yield resource, own_place


def _starts_as_fhir(path: str) -> bool:
    try:
        with _opened(path) as text:
            return bool(_FHIR_START.match(text.read(_HEAD_LETTERS)))
    except RecordError:
        return False  # whatever reads it next says what is wrong


@contextmanager
def _opened(path: str) -> Iterator[io.TextIOWrapper]:
    with reading(path) as file:
        buffered = io.BufferedReader(file)  # type: ignore[type-var]
        stream: Any = (
            gzip.GzipFile(fileobj=buffered) if buffered.peek(2).startswith(b"\x1f\x8b") else buffered
        )
        try:
            yield io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="replace")
        except _GZIP_FAULTS:
            raise RecordError("bad_json", "this is a damaged or unfinished gzip file.", path) from None


def _values(text: io.TextIOWrapper, name: str) -> Iterator[tuple[Any, str]]:
    """A file whose first line is a whole value is NDJSON."""
    lines = ((number, line) for number, line in enumerate(text, 1) if not line.isspace())
    number, line = next(lines, (1, "[]"))
    try:
        first = orjson.loads(line)
    except orjson.JSONDecodeError:
        yield _parsed(line + text.read(), name, number), f"{name}#"
        return
    yield first, f"{name}:{number}#"
    for number, line in lines:
        yield _parsed(line, name, number), f"{name}:{number}#"


def _parsed(text: str, name: str, first_line: int) -> Any:
    try:
        return orjson.loads(text.rstrip())
    except orjson.JSONDecodeError as error:
        place = f"{name}:{first_line + error.lineno - 1}"
        raise RecordError("bad_json", f"this is not valid JSON ({error.msg}).", place) from None
