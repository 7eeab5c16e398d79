"""Crisp bands of one variable that overlap or leave a hole, where points add up."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, compress, groupby

import numpy as np

from fuzzykb.checks.findings import Finding, mention
from fuzzykb.checks.probe import Probe
from fuzzykb.checks.relaxation import decimals_of, free_input
from fuzzykb.checks.settings import category_parts, in_force
from fuzzykb.engine.trace import rule_firings
from fuzzykb.model import Between, Compare, Condition, Number, Output, Reasoning, Ref, Rule, RuleBase
from fuzzykb.model.cells import Bools, Floats
from fuzzykb.model.expressions import all_of, children, tests_in, variables_in
from fuzzykb.model.landmarks import landmarks
from fuzzykb.model.names import decimals_in, show
from fuzzykb.model.sameness import canonical_form, conjuncts


@dataclass(frozen=True)
class _Band:
    """`setting` is the rule's other conditions, but for categories. `holds` has an entry per `_Line` value."""

    rule: Rule
    setting: frozenset[Hashable]
    holds: Bools


@dataclass(frozen=True)
class _Line:
    """A variable's limits, with one value from each stretch between and beyond them."""

    name: str
    limits: list[float]
    values: Floats

    def words(self, marked: Bools) -> str:
        """The first marked stretch, as in `pulse above 40 and below 41`."""
        first = last = int(marked.argmax())
        while last + 1 < len(marked) and marked[last + 1]:
            last += 1
        low, high = float(self.values[first]), float(self.values[last])
        if low == high and low in self.limits:
            return f"{self.name} = {show(low)}"
        below, above = [x for x in self.limits if x <= low], [x for x in self.limits if x >= high]
        ends = [f"{'from' if x == low else 'above'} {show(x)}" for x in below[-1:]]
        ends += [f"{'up to' if x == high else 'below'} {show(x)}" for x in above[:1]]
        return f"{self.name} {' and '.join(ends)}"


def band_faults(probe: Probe, output: Output) -> Iterator[Finding]:
    if output.reasoning != Reasoning.POINTS:
        return
    banded: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in (rule for rule in probe.rules[output.name] if not rule.origin):
        for name in dict.fromkeys(filter(None, map(_banded_variable, conjuncts(rule.condition)))):
            banded[name].append(rule)
    for name, rules in banded.items():
        if len(rules) > 1 and not _borrowed(probe, output, rules):
            yield from _faults(probe, output, name, rules)


def _faults(probe: Probe, output: Output, name: str, rules: list[Rule]) -> Iterator[Finding]:
    """The bands in force are judged together for each choice of categories, as on air and on oxygen."""
    parts = category_parts(probe.model, rules)
    line, every = _bands(probe, output, name, rules, parts)
    scored = np.logical_or.reduce([band.holds for band in every])
    found: dict[Hashable, Finding] = {}
    for chosen, where in in_force(probe, output, rules, parts).items():
        bands = list(compress(every, chosen))
        for setting in dict.fromkeys(band.setting for band in bands):
            own = [band for band in bands if band.setting == setting]
            related = [band.holds for band in bands if band.setting <= setting or band.setting >= setting]
            holes = _holes(line, own, np.logical_or.reduce(related), scored, where)
            for key, finding in (*_overlaps(line, own, where), *holes):
                found.setdefault(key, finding)
    yield from found.values()


def _borrowed(probe: Probe, output: Output, rules: list[Rule]) -> bool:
    """Whether the rules are some of a fuller score's bands, as a count of its extreme signs is."""
    fuller = (
        {rule.name for rule in probe.rules[other.name]}
        for other in probe.model.outputs
        if other.reasoning == Reasoning.POINTS
        and len(probe.rules[other.name]) > len(probe.rules[output.name])
    )
    return any(all(rule.name in names for rule in rules) for names in fuller)


def _banded_variable(condition: Condition) -> str | None:
    """The variable, if a condition only compares one with numbers."""
    tests, names = tests_in(condition), variables_in(condition)
    crisp = all(isinstance(test, Compare | Between) for test in tests)
    plain = all(isinstance(side, Ref | Number) for test in tests for side in children(test))
    return names[0] if crisp and plain and len(names) == 1 else None


def _bands(
    probe: Probe, output: Output, name: str, rules: list[Rule], categories: set[Condition]
) -> tuple[_Line, list[_Band]]:
    variable = replace(free_input(probe, probe.model.variables[name]), terms=())
    alone, settings = [], []
    for rule in rules:
        parts = conjuncts(rule.condition)
        own = [part for part in parts if _banded_variable(part) == name]
        conclusions = tuple(replace(c, formula=None) for c in rule.conclusions_for(output))
        alone.append(replace(rule, condition=all_of(own), conclusions=conclusions))
        settings.append(frozenset(canonical_form(part) for part in parts if part not in {*own, *categories}))
    model = RuleBase(inputs=(variable,), outputs=(output,), rules=tuple(alone))
    limits = landmarks(model)[name] or [0.0]
    (low, high), stops = variable.bounds, np.array(limits)
    values = np.array([np.nextafter(stops[0], -np.inf), *stops, *(stops[1:] / 2 + stops[:-1] / 2)])
    values = np.append(values, np.nextafter(stops[-1], np.inf))
    if (decimals := decimals_of(probe.model, probe.model.variables[name])) is not None:
        values = np.add.outer(values, np.array([-1, 0, 1]) / 10.0**decimals).round(decimals)
    values = np.unique(values[(low <= values) & (values <= high)])
    firings = rule_firings(model, output, values[None])
    bands = [_Band(r, setting, firings[r.name][1] > 0) for r, setting in zip(alone, settings, strict=True)]
    return _Line(name, limits, values), bands


def _overlaps(line: _Line, bands: list[_Band], where: str) -> Iterator[tuple[Hashable, Finding]]:
    for first, second in combinations(bands, 2):
        both = first.holds & second.holds
        # The very same band again is a repeat, or with a category added, a bonus that is meant.
        ours, theirs = (set(map(canonical_form, conjuncts(band.rule.condition))) for band in (first, second))
        again = (ours <= theirs or ours >= theirs) and (first.holds == second.holds).all()
        if both.any() and not again:
            yield (
                second.rule.name,
                Finding(
                    second.rule.line,
                    "band_overlap",
                    f"Rule {second.rule.name} overlaps {mention(first.rule)}: {line.words(both)} "
                    f"gets the points of both{where}.",
                    'End one band where the next starts, with "<" on one side and ">=" on the other.',
                ),
            )


def _holes(
    line: _Line, bands: list[_Band], covered: Bools, scored: Bools, where: str
) -> Iterator[tuple[Hashable, Finding]]:
    """`scored` marks what any band covers. A stretch that others get points for is no normal band."""
    own = np.flatnonzero(np.logical_or.reduce([band.holds for band in bands]))
    inner = range(own[0], own[-1]) if len(own) else ()
    holes = [list(run) for filled, run in groupby(inner, covered.__getitem__) if not filled]
    normal = _normal_band(line, bands, holes) if len(own) and covered[0] and covered[-1] else None
    for hole in holes:
        words = line.words(np.isin(np.arange(len(covered)), hole))
        neighbours = [band.rule for band in bands if band.holds[hole[-1] + 1] or band.holds[hole[0] - 1]]
        at = (neighbours or [bands[0].rule])[-1].line
        yield (
            (at, words),
            Finding(
                at,
                "band_hole",
                f"No band covers {words}{where}, so it gets no points.",
                "Make the neighbouring bands meet. If no points is meant, add a rule that gives 0 points.",
                "hint" if hole is normal and not scored[hole].all() else "finding",
            ),
        )


def _normal_band(line: _Line, bands: list[_Band], holes: list[list[int]]) -> list[int] | None:
    """A score for both too low and too high may leave out its one band of 0 points on purpose."""
    if any(not any(c.weight for c in band.rule.conclusions) for band in bands):
        return None
    step = 10.0 ** -max(map(decimals_in, line.limits))
    wide = [hole for hole in holes if line.values[hole[-1] + 1] - line.values[hole[0] - 1] > 2.5 * step]
    return wide[0] if len(wide) == 1 else None
