"""Association rules between any of a table's columns."""

from dataclasses import dataclass, replace

import numpy as np

from fuzzykb.errors import OptionError
from fuzzykb.learners.apriori.association_rules import rules_from
from fuzzykb.learners.apriori.itemsets import Miner, Tally
from fuzzykb.learners.common.candidates import Candidates
from fuzzykb.learners.common.cuts import crisp_candidates, crisp_condition, cuts
from fuzzykb.learners.common.options import option
from fuzzykb.learners.common.partitions import with_terms
from fuzzykb.learners.common.rounding import round_terms
from fuzzykb.model import Condition, Input, Is, Label
from fuzzykb.model.cells import Floats, Integers, identity
from fuzzykb.model.names import name_key, show, suggest
from fuzzykb.model.positive import says_absent

MEASURES = ("support", "confidence", "lift", "leverage", "conviction", "known_rows")
_PEAKS = (0.1, 0.5, 0.9)
_USUAL_SUPPORT = 0.1
# A table is sparse if half of its columns, or this many, are flags that at most this share of the patients have.
_MANY_FLAGS, _FEWEST_FLAGS, _RARE_FLAG = 20, 4, 0.25
# There a rule must fit this share of a typical flag's patients, and at least so many.
_SPARSE_SUPPORT, _FEWEST_PATIENTS = 0.15, 5


@dataclass(frozen=True)
class Options:
    min_support: float | None = option(
        None,
        "The least share of all patients who fit a whole rule: 0.1, or less in a sparse table.",
        float,
        1e-6,
        1,
    )
    min_confidence: float = option(
        0.7, "The least share who fit the conclusion, given the rest.", float, 0, 1
    )
    min_lift: float = option(1.0, "The least ratio of that share to the share among everyone.", float, 0)
    max_conditions: int = option(2, "The most conditions in a rule.", most=20)
    then: str | None = option(None, "Only rules that conclude this: COL, or COL=VALUE.", str)
    crisp: bool = option(False, "Cut each measurement in two near its median, with no fuzzy terms.", bool)
    keep_redundant: bool = option(False, "Keep rules that are no better than a shorter one.", bool)
    absences: bool = option(
        False, "In a sparse table, let rules speak of what patients don't have, too.", bool
    )


@dataclass(frozen=True)
class Mined:
    """Rules as positions among the `items`, best first. `premises` is filled out with `items.blank`."""

    items: Candidates
    crisp: bool
    premises: Integers
    conclusions: Integers
    measures: dict[str, Floats]

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.items.inputs

    def condition(self, rule: Integers) -> Condition:
        return crisp_condition(self.items, rule) if self.crisp else self.items.condition(rule)


def mine(inputs: tuple[Input, ...], values: Floats, options: Options, notes: list[str]) -> Mined:
    flags = {} if options.absences else _sparse_flags(inputs, values)
    support = options.min_support or _USUAL_SUPPORT
    if flags:
        notes.append(
            "The table is sparse, so its rules speak only of what is present. --absences adds the rest."
        )
    if flags and options.min_support is None:
        typical = float(np.median([share for _, share in flags.values()]))
        least = max(_SPARSE_SUPPORT * typical, _FEWEST_PATIENTS / values.shape[1])
        support = min(support, float(f"{least:.1g}"))
        notes.append(f"Took a support of {show(support)} to suit it. --min-support chooses another.")
    items, leading = _items(inputs, values, options, {at: label for at, (label, _) in flags.items()})
    miner, known = _miner(items, values, leading, options)
    premises, conclusions = [np.empty((0, options.max_conditions), np.intp)], [np.empty(0, np.intp)]
    parts = [np.empty((len(MEASURES), 0))]
    for found in rules_from(miner, miner.mine(support), known):
        every = {**found.measures(), "support": found.with_both / values.shape[1], "known_rows": found.rows}
        kept = (every["confidence"] >= options.min_confidence - 1e-12) & (
            every["lift"] >= options.min_lift - 1e-12
        )
        kept &= options.keep_redundant | ~found.redundant
        spare = options.max_conditions - found.premises.shape[1]
        premises.append(np.pad(found.premises[kept], ((0, 0), (0, spare)), constant_values=items.blank))
        conclusions.append(found.conclusions[kept])
        parts.append(np.array([every[name][kept] for name in MEASURES]))
    measures = dict(zip(MEASURES, np.concatenate(parts, axis=1), strict=True))
    order = np.lexsort([-measures[name].round(9) for name in ("confidence", "leverage")])
    ordered = {name: column[order] for name, column in measures.items()}
    return Mined(
        items, options.crisp, np.concatenate(premises)[order], np.concatenate(conclusions)[order], ordered
    )


def _sparse_flags(inputs: tuple[Input, ...], values: Floats) -> dict[int, tuple[Label, float]]:
    """In a sparse table, each yes-or-no column's word for absent and its share of the present.

    Nearly everyone lacks nearly everything there, so sets of absences are countless and say nothing.
    """
    flags = {}
    for at, variable in enumerate(inputs):
        absent = [c for c in variable.categories if says_absent(c.value)]
        if len(variable.categories) == 2 and len(absent) == 1:
            flags[at] = absent[0].label, float(np.mean(values[at] == 1 - variable.position(absent[0].label)))
    rare = sum(share <= _RARE_FLAG for _, share in flags.values())
    return flags if rare >= max(_FEWEST_FLAGS, min(_MANY_FLAGS, len(inputs) / 2)) else {}


def _items(
    inputs: tuple[Input, ...], values: Floats, options: Options, absences: dict[int, Label]
) -> tuple[Candidates, int]:
    """Each category and term, with those that may be a conclusion first, and how many those are."""
    if options.crisp:
        every = crisp_candidates(inputs, values, lambda row: cuts(row, np.ones(len(row)), 1, leeway=0.3))
    else:
        placed = zip(with_terms(inputs, values, _PEAKS), values, strict=True)
        every = Candidates.of(tuple(replace(v, terms=round_terms(v.terms, row)) for v, row in placed))
    # "Is not" and "at least" would say the same things many times over. A negated limit is its upper side.
    plain = [
        at
        for at, test in enumerate(every.tests)
        if not (test.negated or test.reach) or (options.crisp and not inputs[every.owners[at]].categories)
    ]
    present = [at for at in plain if absences.get(every.owners[at], ()) != every.tests[at].word]
    leading = present if options.then is None else _concluding(str(options.then), every, plain, options.crisp)
    order = list(dict.fromkeys([*leading, *present]))
    items = replace(every, tests=[every.tests[at] for at in order], owners=every.owners[[*order, -1]])
    return items, len(leading)


def _concluding(then: str, items: Candidates, among: list[int], crisp: bool) -> list[int]:
    places = {name_key(variable.name): at for at, variable in enumerate(items.inputs)}
    splits = [(then, None), *((then[:at], then[at + 1 :]) for at, sign in enumerate(then) if sign == "=")]
    name, word = next((split for split in splits if name_key(split[0]) in places), splits[-1])
    if name_key(name) not in places:
        advice = suggest(name, [variable.name for variable in items.inputs], "The columns are")
        raise OptionError(f'--then: "{name}" is not among the columns in use. {advice}')
    owner = places[name_key(name)]
    variable, own = items.inputs[owner], [at for at in among if items.owners[at] == owner]
    if word is None:
        return own
    if crisp and not variable.categories:
        raise OptionError(
            f'--then: with --crisp, "{variable.name}" has no named values. Give its name alone.'
        )
    if found := [at for at in own if identity(word) in map(identity, _spellings(variable, items.tests[at]))]:
        return found
    advice = suggest(word, [items.tests[at].word for at in own], "Its values are")
    raise OptionError(f'--then: "{variable.name}" has no value "{word}". {advice}')


def _spellings(variable: Input, test: Is) -> list[str]:
    codes = [category.value for category in variable.categories if category.label == test.word]
    return [show(label) for label in (test.word, *codes)]


def _miner(
    items: Candidates, values: Floats, leading: int, options: Options
) -> tuple[Miner, Integers | None]:
    """The miner, and if there are gaps, the row of its tally that says where each item's column is known."""
    owners, is_known = items.owners[:-1], ~np.isnan(values)
    crisp = options.crisp or all(variable.categories for variable in items.inputs)
    extra = 0 if is_known.all() else len(values)
    degrees = np.empty((len(owners) + extra, values.shape[1]), bool if crisp else float)
    for at in range(len(owners)):
        degrees[at] = np.fmax(items.test_degrees(at, values), 0)  # a gap has no item
    degrees[len(owners) :] = is_known[:extra]
    miner = Miner(Tally(degrees), owners, options.max_conditions + 1, leading)
    return miner, len(owners) + owners if extra else None
