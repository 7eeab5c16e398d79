"""The rule graph for a page: a small figure for each step, which fits a phone and a sheet of paper."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from fuzzykb.report.diagram import Box, Diagram

# More would make a figure taller than a sheet.
_MOST_ROWS = 14


class Link(NamedTuple):
    """Its ends are heights in percent."""

    start: float
    end: float
    colour: str


@dataclass(frozen=True)
class Flow:
    """Columns of boxes, each spread evenly over the figure's height, and the links after each but the last."""

    columns: list[list[Box]]
    links: list[list[Link]]


def flows(graph: Diagram) -> list[Flow]:
    """Formulas of one depth share a figure. An output has its own, with its rules in the file's order."""
    sources: dict[str, list[str]] = defaultdict(list)
    for arrow in graph.arrows:
        sources[arrow.end].append(arrow.start)
    order = {key: at for at, key in enumerate(graph.boxes)}
    network = nx.DiGraph((arrow.start, arrow.end) for arrow in graph.arrows)
    found = []
    for generation in nx.topological_generations(network):
        derived = sorted((key for key in generation if sources[key]), key=order.__getitem__)
        formulas = [key for key in derived if graph.boxes[key].kind in ("formula", "input")]
        found += [_flow(graph, sources, part, part, []) for part in _parts(formulas)]
        for output in (key for key in derived if graph.boxes[key].kind == "output"):
            for part in _parts(sorted(sources[output], key=order.__getitem__)):
                rules = [key for key in part if graph.boxes[key].kind == "rule"]
                found.append(_flow(graph, sources, part, rules, [output]))
    return found


def _parts(keys: list[str]) -> list[list[str]]:
    return [keys[at : at + _MOST_ROWS] for at in range(0, len(keys), _MOST_ROWS)]


def _flow(
    graph: Diagram, sources: dict[str, list[str]], middle: list[str], fed: list[str], last: list[str]
) -> Flow:
    """`fed` are those of the middle column whose own sources are shown."""
    readers: dict[str, list[int]] = defaultdict(list)
    for key in fed:
        for source in sources[key]:
            readers[source].append(middle.index(key))
    # The barycentre heuristic: a source stands level with its readers, so that few links cross.
    first = sorted(readers, key=lambda key: sum(readers[key]) / len(readers[key]))
    columns = [column for column in (first, middle, last) if column]
    colours = {(arrow.start, arrow.end): arrow.colour for arrow in graph.arrows}
    links = [
        [
            Link(_height(start, left), _height(end, right), colours[start, end])
            for end in right
            for start in left
            if (start, end) in colours and end in (*fed, *last)
        ]
        for left, right in pairwise(columns)
    ]
    return Flow([[graph.boxes[key] for key in column] for column in columns], links)


def _height(key: str, column: list[str]) -> float:
    return round(100 * (column.index(key) + 0.5) / len(column), 2)
