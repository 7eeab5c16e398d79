"""Faults in inputs and terms."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from fuzzykb.checks.findings import Finding
from fuzzykb.graph import RuleGraph
from fuzzykb.language.phrases import shape_text
from fuzzykb.model import Input, Is, Output, RuleBase, Term, Variable
from fuzzykb.model.expressions import variables_in, walk
from fuzzykb.model.landmarks import corners
from fuzzykb.model.names import listed, name_key, show
from fuzzykb.model.variables import STRAIGHT_SHAPES, Origin
from fuzzykb.program.shapes import membership

# Words for size alone. "Severe" and "mild" are left out, since a severe value may be a low one.
_RANKS = {
    **dict.fromkeys(("low", "small", "short", "young", "slow", "cold", "reduced", "few"), -1),
    **dict.fromkeys(("medium", "normal", "middle", "mid", "average"), 0),
    **dict.fromkeys(("high", "large", "big", "long", "tall", "old", "fast", "hot", "raised", "elevated"), 1),
}
_STRESSES = {"very": 2, "extremely": 3}


def term_faults(variable: Variable) -> Iterator[Finding]:
    if isinstance(variable, Input | Output) and variable.range:
        yield from filter(None, (_outside_range(variable, term, *variable.range) for term in variable.terms))
    ranked = [(term, rank) for term in variable.terms if (rank := _rank(term.name)) is not None]
    reported: set[str] = set()
    for (low, low_rank), (high, high_rank) in permutations(ranked, 2):
        if low_rank < high_rank and _core(low) > _core(high) and not reported & {low.name, high.name}:
            reported |= {low.name, high.name}
            yield Finding(
                max(low.line, high.line),
                "term_order",
                f'For {variable.name}, "{low.name}" is {shape_text(low)}, which lies above "{high.name}", '
                f"{shape_text(high)}.",
                "Swap their names, or correct their shapes.",
            )
    for term, rank in ranked:
        if term.name not in reported and term.shape == ("rises" if rank < 0 else "falls") and abs(rank) >= 1:
            message = f'For {variable.name}, "{term.name}" is {shape_text(term)}, so it holds for the '
            message += f"{'highest' if rank < 0 else 'lowest'} values."
            yield Finding(term.line, "term_order", message, 'Swap "rises" and "falls", or rename the term.')


def _outside_range(variable: Variable, term: Term, low: float, high: float) -> Finding | None:
    degrees = membership(term, np.clip([low, high, *corners(term)], low, high))
    if degrees.max() > (0 if term.shape in STRAIGHT_SHAPES else 0.01) and degrees.min() < 1:
        return None
    effect = "always holds" if degrees.min() == 1 else "never holds"
    return Finding(
        term.line,
        "term_outside_range",
        f'"{variable.name} is {term.name}" {effect}: {shape_text(term)} changes only outside the range of '
        f"{show(low)} to {show(high)} {variable.unit or ''}".rstrip()
        + ".",
        "Check that the term and the range are in the same unit.",
    )


def _rank(name: str) -> float | None:
    """Where a name such as `very_low` or `medium_large` says that its term stands."""
    words = re.split(r"[\W_]+", name_key(name))
    stress = _STRESSES.get(words[0], 1)
    words = words[stress > 1 :]
    if not words or not all(word in _RANKS for word in words):
        return None
    return stress * sum(_RANKS[word] for word in words) / len(words)


def _core(term: Term) -> float:
    """The middle of where a term holds most: infinite for a shoulder, so that nested ones tie."""
    values = np.array([-np.inf, *corners(term), np.inf])
    degrees = membership(term, values)
    top = values[degrees == degrees.max()]
    return float(top[0]) / 2 + float(top[-1]) / 2


def unused(model: RuleBase, graph: RuleGraph) -> Iterator[Finding]:
    needed = graph.upstream(*(output.name for output in model.outputs), *variables_in(model.applies))
    needed |= {v.window.source for v in model.inputs if v.window and v.name in needed}
    tests = (node for rule in model.rules for node in walk(rule.condition) if isinstance(node, Is))
    used: set[tuple[str, object]] = {(test.variable, test.word) for test in tests}
    used |= {(c.output, c.label) for rule in (*model.rules, *model.defaults) for c in rule.conclusions}
    for name, variable in model.variables.items():
        if variable.origin == Origin.USE and name in needed:
            continue  # it is the other file's to mend
        spare = [term for term in variable.terms if (name, term.name) not in used]
        if name not in needed:
            kind = "input" if isinstance(variable, Input) else "formula"
            message = f"No rule uses the {kind} {name}."
            yield Finding(variable.line, f"unused_{kind}", message, "Use it in a rule, or delete it.", "hint")
        elif isinstance(variable, Output) and not (model.rules_for(variable) or model.default_for(variable)):
            yield Finding(
                variable.line, "no_rules", f"No rule concludes {name}.", "Add one, or delete the output."
            )
        elif spare:
            names = listed([f'"{term.name}"' for term in spare], "or")
            message = f"No rule uses {names} of {name}."
            yield Finding(
                spare[0].line, "unused_term", message, "An unused term does no harm, and may stay.", "hint"
            )
