"""Sections as plain text and as HTML."""

import html
import re
import textwrap
from collections.abc import Callable
from dataclasses import replace

from fuzzykb.explanation.layout import Section
from fuzzykb.model.names import aligned, printable

WIDTH = 100

_OPTION_HINT = re.compile(r"(?:^| )\(?--all shows (?:every [a-z ]+\.|their rules\))$")


def for_page(section: Section, control: str | None = None) -> Section:
    """A page has no command line. It names its own `control` in place of `--all`, or else says nothing."""

    def worded(text: str) -> str:
        return _OPTION_HINT.sub(lambda hint: hint[0].replace("--all", control) if control else "", text)

    rows = [row if len(row) > 1 else (worded(row[0]),) for row in section.rows]
    return replace(section, title=worded(section.title), rows=[row for row in rows if any(row)])


def as_text(sections: list[Section], emphasise: Callable[[str], str] = str) -> str:
    blocks = []
    for section in sections:
        indent = "  " if section.title else ""
        lines = [emphasise(line) for line in textwrap.wrap(printable(section.title), WIDTH)]
        table = iter(aligned([row for row in section.rows if len(row) > 1]))
        for row in section.rows:
            wrapped = [next(table)] if len(row) > 1 else textwrap.wrap(printable(row[0]), WIDTH - len(indent))
            lines += [indent + line for line in wrapped]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def as_html(sections: list[Section]) -> str:
    style = 'style="text-align:left;white-space:pre-wrap;padding:1px 12px"'
    blocks = []
    for section in map(for_page, sections):
        span = f' colspan="{max(map(len, section.rows), default=1)}"'
        rows = "".join(
            "<tr>"
            + "".join(f"<td {style}{span * (len(row) == 1)}>{html.escape(cell)}</td>" for cell in row)
            + "</tr>"
            for row in section.rows
        )
        title = f"<p><b>{html.escape(section.title)}</b></p>" if section.title else ""
        blocks.append(title + (f'<table style="margin-left:0">{rows}</table>' if rows else ""))
    # The classes stop a notebook from reading text between dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'
