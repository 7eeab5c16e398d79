"""The lark grammars."""

import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from lark import Lark


@cache
def parser(name: str) -> Lark:
    """The parser for `NAME.lark`."""
    package = find_spec("fuzzykb")
    assert package and package.origin
    # Cached beside the package: others could write to lark's default, a temporary folder. Inside it, the file
    # would outlast `pip uninstall`, and its empty package would hide a later editable install.
    caches = Path(package.origin).parents[1] / "__pycache__"
    tables = caches / f"fuzzykb.{name}.{sys.implementation.cache_tag}.tables"
    with suppress(OSError):
        caches.mkdir(exist_ok=True)
    text = Path(__file__).with_name(f"{name}.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", maybe_placeholders=True, cache=str(tables))
