"""Which missing test would settle an answer, and the smallest change that would turn one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fuzzykb.engine import Engine
from fuzzykb.explanation.facts import OutputFacts
from fuzzykb.explanation.interval_refinement import prove
from fuzzykb.explanation.result_bands import Band, bands_of
from fuzzykb.explanation.sweeps import Sweep, sweep
from fuzzykb.model import Input, Label, Output, RuleBase, Status
from fuzzykb.model.cells import CellReader, Reading, State
from fuzzykb.model.landmarks import landmarks


@dataclass(frozen=True)
class Flip:
    """With `input` at `to` and all else as it is, the rules give `answer`, as the word that they use.

    They do so from just beyond `past`, if that is set. `proved` says that no smaller change was missed.
    With `whole`, the input looks like a count, and a fraction that would turn the answer sooner was passed over.
    """

    input: str
    unit: str | None
    value: Label
    to: Label
    answer: Label
    status: str
    past: float | None
    proved: bool
    whole: bool = False


@dataclass(frozen=True)
class Settler:
    """`always` says that every result tried gives an answer, and `proved` that the bands hold for all others."""

    input: str
    unit: str | None
    is_number: bool
    always: bool
    proved: bool
    bands: list[Band]


@dataclass(frozen=True)
class WhatIf:
    """For the last output. Both lists start with the most telling entry, and are None where not sought."""

    flips: list[Flip] | None = None
    settlers: list[Settler] | None = None
    unknown: list[str] = field(default_factory=list)


def what_if(engine: Engine, readings: Sequence[Reading], facts: OutputFacts) -> WhatIf:
    model, status = engine.model, Status[facts.status.upper()]
    output = model.outputs[-1]
    if status in (Status.UNDETERMINED, Status.INVALID):
        unknown = [fact.name for fact in facts.unknowns if fact.mattered]
        sweeps = sweep(engine, readings, [engine.positions[name] for name in unknown])
        prove(engine, readings, sweeps, nearest=False)
        useful = [one for one in sweeps if (one.statuses < Status.NO_RULE).any()]
        useful.sort(key=lambda one: -one.answered)
        return WhatIf(settlers=[_settler(one, output) for one in useful], unknown=unknown)
    if not status.answered or not output.categories:
        return WhatIf()
    positions = [engine.positions[v.name] for v in engine.graph.inputs_of(output.name)]
    sweeps = sweep(engine, readings, [at for at in positions if readings[at][1] == State.KNOWN])
    prove(engine, readings, sweeps, nearest=True)
    doubt = min((_nearest_doubt(one, readings[one.at][0]) for one in sweeps), default=math.inf)
    nearest = filter(None, (_flip(one, readings[one.at][0], output, doubt) for one in sweeps))
    flips = (_in_whole_numbers(engine, readings, *entry) for entry in nearest)
    return WhatIf(flips=[flip for _, flip in sorted(flips, key=lambda entry: entry[0])])


def reachable(found: WhatIf, engine: Engine, readings: Sequence[Reading]) -> list[Label] | None:
    """The classes that some value gives, where one input's proved bands tell that exactly."""
    for settler in found.settlers or ():
        # A test that was not done, or an invalid cell, needn't have any value within the range.
        state = readings[engine.positions[settler.input]][1]
        statuses = {Status[band.status.upper()] for band in settler.bands}
        hedged = statuses & {Status.ASSUMED, Status.UNFAMILIAR, Status.UNDETERMINED, Status.INVALID}
        if settler.proved and state <= State.MISSING and not hedged:
            return [band.answer for band in settler.bands if band.answer is not None]
    return None


def _nearest_doubt(one: Sweep, value: float) -> float:
    """How far off another answer could have been missed, as a share of the input's spread."""
    results, other = one.results, one.nearest_other(value)
    reach = math.inf if other is None else one.away(other, value)
    ends = [] if math.isfinite(one.variable.bounds[1]) or one.variable.seen else [0, -1]
    for at in one.gaps:
        if not one.proof(at) and (results[at] == results[at + 1] or other not in (at, at + 1)):
            ends += [at, at + 1]
    nearest = min((one.away(at, value) for at in ends), default=math.inf)
    return nearest / one.spread if nearest < reach else math.inf


def _flip(one: Sweep, value: float, output: Output, doubt: float) -> tuple[float, Flip] | None:
    """The nearest value with another answer, and how far that is as a share of the input's spread."""
    if (place := one.nearest_other(value)) is None:
        return None
    variable, edge = one.variable, place
    before = place - 1 if one.values[place] > value else place + 1
    if (
        not (variable.categories or variable.is_date)
        and (proof := one.proof(min(before, place)))
        and proof[0] == one.answers[place]
    ):
        edge = before
    size = 1.0 if variable.categories else one.away(edge, value) / one.spread
    now = variable.label_at(value)
    label, status = output.categories[int(one.answers[place])].label, Status(int(one.statuses[place]))
    past = None if edge == place else float(one.values[edge])
    return size, Flip(
        variable.name, variable.unit, now, one.cell(place), label, status.word, past, size <= doubt
    )


def _in_whole_numbers(
    engine: Engine, readings: Sequence[Reading], size: float, flip: Flip
) -> tuple[float, Flip]:
    """Nobody has 0.2 of a vessel. A file doesn't say what is a count, so the sentence says what was done."""
    at = engine.positions[flip.input]
    variable, value = engine.model.inputs[at], readings[at][0]
    if not _looks_like_count(engine.model, variable, value) or float(flip.to).is_integer():
        return size, flip
    whole = float((math.ceil if float(flip.to) > value else math.floor)(float(flip.to)))
    result = engine.run_one([*readings[:at], CellReader(variable).read(whole), *readings[at + 1 :]])[-1]
    if result.word != flip.answer:
        return size, flip
    size *= abs((whole - value) / (float(flip.to) - value)) if flip.past is None else 1
    return size, replace(flip, to=whole, status=result.status.word, past=None, whole=True)


def _looks_like_count(model: RuleBase, variable: Input, value: float) -> bool:
    """It has no unit, its span is stated, and the patient's value and all that the file says of it are whole."""
    span = variable.seen or variable.range
    if variable.categories or variable.is_date or variable.unit or not span or span[0] < 0:
        return False
    numbers = (value, *span, *variable.usually, variable.assume or 0, *landmarks(model)[variable.name])
    # A span of 0 to 1 is a share, far more often than a count.
    return span[1] > 1 and all(float(number).is_integer() for number in numbers)


def _settler(one: Sweep, output: Output) -> Settler:
    variable, bands = one.variable, bands_of(one, output)
    statuses = (Status[band.status.upper()] for band in bands)
    always = all(status.answered or status == Status.UNFAMILIAR for status in statuses)
    proved = math.isfinite(variable.bounds[1]) and all(band.proved for band in bands)
    return Settler(variable.name, variable.unit, not variable.categories, always, proved, bands)
