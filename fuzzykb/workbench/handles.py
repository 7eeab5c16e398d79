"""The points of a term that can be moved, and the edit that a move makes."""

import math
from dataclasses import dataclass

import numpy as np

from fuzzykb.language.source import Fix
from fuzzykb.model import RuleBase, Term
from fuzzykb.model.names import decimals_in, show
from fuzzykb.model.variables import SHAPES
from fuzzykb.program.shapes import membership
from fuzzykb.report.charts import Axis


@dataclass(frozen=True)
class Handle:
    """The parameter at `index` stands on the axis at `origin + scale * value`, as a sigma does."""

    index: int
    role: str
    value: float
    degree: float
    origin: float
    scale: float

    @property
    def position(self) -> float:
        return self.origin + self.scale * self.value


@dataclass(frozen=True)
class Move:
    """To a `position` on the axis, or else by some `steps`. The new number is a round one."""

    variable: str
    term: str
    index: int
    step: float
    position: float | None = None
    steps: int = 0


def step_for(axis: Axis) -> float:
    return float(f"1e{math.floor(math.log10((axis[1] - axis[0]) / 60))}")


def handles(term: Term) -> list[Handle]:
    roles = SHAPES[term.shape] or ("point", "degree") * (len(term.parameters) // 2)
    found = []
    for at, (role, value) in enumerate(zip(roles, term.parameters, strict=True)):
        kind, origin, scale = role.split()[-1], 0.0, 1.0
        if kind in ("degree", "slope", "steepness"):  # no place on the axis
            continue
        if kind in ("sigma", "width"):
            origin = term.parameters[at - 1]
            scale = -1.0 if role == "left sigma" else 0.5 if term.shape in ("cosine", "spike") else 1.0
        # The foot of a vertical edge would otherwise hide behind its top.
        degree = 0.0 if kind in ("start", "end") else membership(term, np.array([origin + scale * value]))[0]
        found.append(Handle(at, role, value, float(degree), origin, scale))
    return found


def edit_for(model: RuleBase, move: Move) -> Fix | None:
    """The one number to rewrite, or None if nothing moves."""
    variable = model.variables.get(move.variable)
    term = next((term for term in variable.terms if term.name == move.term), None) if variable else None
    own = handles(term) if term and term.spans else []  # a term from another file is not in this text
    handle = next((handle for handle in own if handle.index == move.index), None)
    if handle is None:
        return None
    if move.position is None:
        moved = handle.value + move.steps * math.copysign(move.step, handle.scale)
        value = round(moved, max(decimals_in(move.step), decimals_in(handle.value)))
    else:
        value = round((move.position - handle.origin) / handle.scale, -round(math.log10(move.step)))
    value = _held(value, handle, own, move.step)
    if value == handle.value:
        return None
    return Fix(
        "replace", *model.variables[move.variable].term(move.term).spans[move.index], show(float(value))
    )


def _held(value: float, handle: Handle, own: list[Handle], step: float) -> float:
    """A point stops at its neighbours, and short of them where the two may not be equal."""
    if handle.role.endswith(("sigma", "width")):
        return max(value, min(step, handle.value))
    if not any(other.role in ("start", "end", "point") for other in own):
        return value
    at, gap = own.index(handle), step * (len(own) == 2 or handle.role == "point")
    low = own[at - 1].value + gap if at else -math.inf
    high = own[at + 1].value - gap if own[at + 1 :] else math.inf
    held = min(max(value, min(low, handle.value)), max(high, handle.value))
    return float(f"{held:.14g}") if gap else held
