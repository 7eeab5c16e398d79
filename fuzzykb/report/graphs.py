"""The rule graph as DOT, Mermaid, GraphML or SVG."""

from __future__ import annotations

import html
import re
import subprocess
import sys
from typing import TYPE_CHECKING

import networkx as nx

from fuzzykb.errors import LimitError, OptionError, SetupError
from fuzzykb.model.names import suggest
from fuzzykb.report.colours import INK, MUTED
from fuzzykb.report.diagram import Box, Diagram, diagram

if TYPE_CHECKING:
    from fuzzykb.api.knowledge_base import KnowledgeBase, Patient

_LAYOUT_SECONDS = 60
_LEFT = '<br align="left"/>'
# A process of its own can be stopped when a layout takes too long, and keeps its font warnings to itself.
_LAYOUT = (
    "import sys, pygraphviz; graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode()); "
    "sys.stdout.buffer.write(graph.draw(format='svg', prog='dot'))"
)


def rule_graph(knowledge: KnowledgeBase, format: str = "svg", patient: Patient | None = None) -> str:
    """The graph as text in one of `FORMATS`. With a patient, it shows their values and each rule's firing."""
    if format not in FORMATS:
        raise OptionError(f'"{format}" is not a graph format. {suggest(format, FORMATS)}')
    return FORMATS[format](diagram(knowledge.model, None if patient is None else knowledge.explain(patient)))


def _dot(graph: Diagram) -> str:
    def text(words: str) -> str:
        return html.escape(words.replace("\\", "\\\\"), quote=False)

    # Rules share one width, so that they line up like a list.
    rules = [box for box in graph.boxes.values() if box.kind == "rule"]
    width = 6 * max((len(line) for b in rules for line in (f"{b.title}    {b.note}", *b.lines)), default=0)

    def node(key: str, box: Box) -> str:
        note = f" · {text(box.note)}" if box.note else ""
        label = "<br/>".join([f"<b>{text(box.title)}</b>{note}", *map(text, box.lines)])
        if box.kind == "rule":
            cell = f'<td align="left" balign="left" width="{min(width, 2000)}">{label}</td>'
            label = f'<table border="0" cellpadding="0" cellspacing="0"><tr>{cell}</tr></table>'
        style = "filled" + ",rounded,bold" * (box.kind != "rule") + ",dashed" * (box.kind == "formula")
        look = f'color="{box.colour}", fillcolor="{box.fill}", fontcolor="{MUTED if box.is_silent else INK}"'
        return f'  {key} [label=<{label}>, style="{style}", {look}];'

    # Invisible arrows within one rank hold the rules of a first match in their order.
    turns: dict[str, list[str]] = {}
    for arrow in (arrow for arrow in graph.arrows if graph.boxes[arrow.start].order):
        if not any(arrow.start in keys for keys in turns.values()):
            turns.setdefault(arrow.end, []).append(arrow.start)
    # Inputs stand in one column, so that they are read as a list.
    derived = {arrow.end for arrow in graph.arrows}
    inputs = " ".join(key for key, box in graph.boxes.items() if box.kind == "input" and key not in derived)
    spread = min(3.0, 0.4 + len(graph.arrows) / 50)
    heading = [text(graph.caption)] if graph.caption else []
    heading += [f'<font color="{colour}">■</font> {text(words)}' for colour, words in graph.key.items()]
    lines = [
        "digraph rules {",
        f'  graph [rankdir=LR, nodesep=0.1, ranksep={spread:.1f}, fontname="Helvetica", fontsize=11];',
        '  node [shape=box, fontname="Helvetica", fontsize=11, margin="0.14,0.06"];',
        "  edge [arrowsize=0.55, tailport=e];",
        *([f"  label=<{_LEFT.join(heading)}{_LEFT}>; labelloc=t; labeljust=l;"] if heading else []),
        *(node(key, box) for key, box in graph.boxes.items()),
        f"  {{ rank=same; {inputs} }}",
        *(
            f"  {{ rank=same; {' -> '.join(keys)} [style=invis, tailport=c] }}"
            for keys in turns.values()
            if keys[1:]
        ),
        *(
            f"  {a.start} -> {a.end}{':w' * (graph.boxes[a.end].kind == 'rule')} "
            f'[color="{a.colour}", penwidth={a.width}];'
            for a in graph.arrows
        ),
        "}",
    ]
    return "\n".join(lines) + "\n"


def _mermaid(graph: Diagram) -> str:
    def text(words: str) -> str:
        # Entity codes, since Mermaid reads HTML, Markdown and $$ mathematics in a label.
        return re.sub(r"[^\w ,.()=/…]|(?<![^\W_])_|_(?![^\W_])", lambda sign: f"#{ord(sign[0])};", words)

    brackets = {"input": ("([", "])"), "formula": ("(", ")"), "rule": ("[", "]"), "output": ("[[", "]]")}
    lines = ["flowchart LR", *([f'  applies>"{text(graph.caption)}"]'] if graph.caption else [])]
    for key, box in graph.boxes.items():
        label = "<br>".join([f"<b>{text(box.title)}</b>", *map(text, filter(None, [box.note, *box.lines]))])
        opening, closing = brackets[box.kind]
        lines.append(f'  {key}{opening}"{label}"{closing}')
        lines.append(f"  style {key} fill:{box.fill},stroke:{box.colour},color:{INK}")
    for at, (colour, words) in enumerate(graph.key.items()):
        lines += [f'  key{at}>"{text(words)}"]', f"  style key{at} fill:#ffffff,stroke:{colour},color:{INK}"]
    for at, arrow in enumerate(graph.arrows):
        lines.append(f"  {arrow.start} --> {arrow.end}")
        lines.append(f"  linkStyle {at} stroke:{arrow.colour},stroke-width:{arrow.width}px")
    return "\n".join(lines) + "\n"


def _graphml(graph: Diagram) -> str:
    network: nx.DiGraph[str] = nx.DiGraph()
    if graph.caption:
        network.graph["caption"] = graph.caption
    for key, box in graph.boxes.items():
        firing = dict(zip(("least_firing", "greatest_firing"), box.firing or (), strict=False))
        order = {} if box.order is None else {"order": box.order}
        network.add_node(key, label=box.name, kind=box.kind, text=" ".join(box.lines), **firing, **order)
    network.add_edges_from((arrow.start, arrow.end) for arrow in graph.arrows)
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *nx.generate_graphml(network), ""])


def _svg(graph: Diagram) -> str:
    advice = "Write it as dot or graphml, and lay it out elsewhere."
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _LAYOUT],
            input=_dot(graph).encode(),
            capture_output=True,
            timeout=_LAYOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LimitError(f"the graph is too large to lay out in {_LAYOUT_SECONDS} s. {advice}") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SetupError(f"Graphviz could not lay out the graph: {cause}. {advice}")
    drawing = done.stdout.decode()
    # Graphviz makes tooltips of the made-up keys.
    return re.sub(r"<title>.*?</title>\n|<!--.*?-->\n", "", drawing[drawing.index("<svg") :])


FORMATS = {"dot": _dot, "mermaid": _mermaid, "graphml": _graphml, "svg": _svg}
