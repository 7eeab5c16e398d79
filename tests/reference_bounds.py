"""The reference's bounds on each output over a box: the second half of step 2 in docs/statuses.md."""

import math
from itertools import product
from typing import NamedTuple

from reference import on_paper, shape
from reference_conditions import OPEN, Conditions
from reference_intervals import ANYTHING, Unspecified, endwise, hull, is_open, times
from reference_partial_sums import total_points
from reference_sets import defuzzified

# The one answer that a numeric output has, whatever its value.
NUMBER = "a number"


class Bounded(NamedTuple):
    """`possible` holds None for no answer. `by_default` says that `otherwise` decides at the least firings."""

    possible: set
    scores: dict
    doubtful: list
    by_default: bool = False

    @property
    def is_settled(self):
        return len(self.possible) == 1 and not (NUMBER in self.possible and is_open(self.scores[NUMBER]))

    def is_complete(self, output):
        return self.is_settled and not (output.doubling and any(map(is_open, self.scores.values())))


def _could_lead(spans):
    """The keys that are the first of the greatest, at their own greatest and the others' least."""
    return [
        key
        for key in spans
        if max(spans, key=lambda other: float(f"{spans[other][other == key]:.11g}")) == key
    ]


class Bounds(Conditions):
    """An output that is `withheld` could be anything."""

    def __init__(self, model, box, withheld=()):
        super().__init__(model, box, self._read)
        self._withheld, self._found = withheld, {}

    def of(self, output):
        if output.name not in self._found:
            words = [category.label for category in output.categories] or [NUMBER]
            rules, default = self.model.rules_for(output), self.model.default_for(output)
            firings = {rule: self.degree(rule.condition, output) for rule in rules}
            fallback = default and (default.conclusions[0].label if output.categories else NUMBER)
            way = getattr(self, "_" + output.reasoning.replace(" ", "_"))
            found = way(output, words, firings, fallback)
            if output.name in self._withheld:
                found = found._replace(possible={*words, None}, scores=dict.fromkeys(words, ANYTHING))
            self._found[output.name] = found
        return self._found[output.name]

    def _read(self, output):
        found = self.of(output)
        if None in found.possible:
            return dict.fromkeys(found.scores, OPEN) if output.categories else ANYTHING
        if output.reasoning == "mamdani":
            raise Unspecified
        if not output.categories:
            return found.scores[NUMBER]
        if output.doubling or output.reasoning == "single winner":
            return found.scores
        return _indicators(found.scores, found.possible)

    def _strengths(self, output, firings):
        return {r: times(f, [r.conclusions_for(output)[0].weight]) for r, f in firings.items()}

    def _single_winner(self, output, words, firings, fallback):
        strengths, default = self._strengths(output, firings), self.model.default_for(output)
        labels = {rule: rule.conclusions_for(output)[0].label for rule in firings} | {"default": fallback}
        certainty = default.conclusions[0].weight if default else 0
        # A rule that doesn't fire loses even to a default of no certainty.
        rivals = {r: tuple(end or -1 for end in s) for r, s in strengths.items()} | {
            "default": (certainty,) * 2
        }
        leaders = _could_lead(rivals)
        scores = {w: endwise(max, [(0, 0), *(s for r, s in rivals.items() if labels[r] == w)]) for w in words}
        doubtful = [rule for rule in firings if rule in leaders and is_open(strengths[rule])]
        return Bounded({labels[rule] for rule in leaders}, scores, doubtful, "default" in leaders)

    def _first_match(self, output, words, firings, fallback):
        possible, doubtful = set(), []
        for rule, (low, high) in firings.items():
            if on_paper(high) >= 0.5:
                possible.add(rule.conclusions_for(output)[0].label)
                if on_paper(low) >= 0.5:
                    return Bounded(possible, _indicators(words, possible), doubtful)
                doubtful.append(rule)
        return Bounded(possible | {fallback}, _indicators(words, possible | {fallback}), doubtful, True)

    def _points(self, output, words, firings, fallback):
        doubtful = [rule for rule, firing in firings.items() if is_open(firing)]
        if not output.categories:
            doubtful = [rule for rule in doubtful if rule.conclusions_for(output)[0].weight]
            return Bounded({NUMBER}, {NUMBER: total_points(self, output, None)}, doubtful)
        scores = totals = {word: total_points(self, output, word) for word in words}
        extra = dict(output.head_starts)
        favoured = {word: [end + extra.get(word, 0) for end in span] for word, span in totals.items()}
        possible = set(_could_lead({word: tuple(map(on_paper, span)) for word, span in favoured.items()}))
        if output.doubling:
            scores = {word: tuple(_chance(output, totals, word, end) for end in (0, 1)) for word in words}
        if output.threshold:
            chosen, limit = output.threshold
            surely, possibly = (on_paper(chance) >= limit for chance in scores[chosen])
            others = _could_lead({word: span for word, span in totals.items() if word != chosen})
            possible = {*([] if surely else others), *([chosen] if possibly else [])}
        return _falling_back(Bounded(possible, scores, doubtful), firings.values(), fallback)

    def _sugeno(self, output, words, firings, fallback):
        weights, scores = self._strengths(output, firings), {}
        if any(0 < end < 1e-100 for weight in weights.values() for end in weight):
            raise Unspecified
        formulas = {
            rule: {c.label if output.categories else NUMBER: c.formula for c in rule.conclusions_for(output)}
            for rule in firings
        }
        for word in words:
            groups = {}
            for rule, weight in weights.items():
                key = formulas[rule][word] if output.aggregation == "maximum" else rule
                groups.setdefault(key, (self.result(formulas[rule][word]), []))[1].append(weight)
            scores[word] = _average([(endwise(max, own), value) for value, own in groups.values()])
        surest = dict.fromkeys(weights, 0)
        if output.aggregation == "maximum":
            surest = {rule: endwise(max, groups[formulas[rule][NUMBER]][1])[0] for rule in weights}
        doubtful = [
            rule
            for rule, weight in weights.items()
            if (is_open(weight) and weight[1] > surest[rule])
            or (weight[1] and any(is_open(self.result(f)) for f in formulas[rule].values()))
        ]
        possible = set(_could_lead({word: tuple(map(on_paper, span)) for word, span in scores.items()}))
        return self._blended(output, Bounded(possible, scores, doubtful), weights.values(), fallback)

    def _mamdani(self, output, words, firings, fallback):
        layers = {}
        for rule, strength in self._strengths(output, firings).items():
            term = output.term(rule.conclusions_for(output)[0].label)
            layers.setdefault((term, output.aggregation and rule), {})[rule] = strength
        levels, doubtful = [], []
        for (term, _), strengths in layers.items():
            level = tuple(end * _adds_area(output, end, term) for end in endwise(max, strengths.values()))
            doubtful += [rule for rule, own in strengths.items() if is_open(level) and own[1] > level[0]]
            levels.append((level, term))
        value = output.range
        if not doubtful and any(level[0] for level, _ in levels):
            try:
                value = (defuzzified(output, [(level[0], term) for level, term in levels], shape),) * 2
            except ArithmeticError:
                raise Unspecified from None
        found = Bounded({NUMBER}, {NUMBER: value}, doubtful)
        return self._blended(output, found, [level for level, _ in levels], fallback)

    def _blended(self, output, found, weights, fallback):
        surely, possibly = endwise(any, weights)
        if not surely and fallback == NUMBER:
            default = self.model.default_for(output)
            spans = [self.result(default.conclusions[0].formula), *[found.scores[NUMBER]] * possibly]
            found = found._replace(scores={NUMBER: hull(spans)}, doubtful=[*found.doubtful, default])
        elif not surely:
            found = found._replace(scores=dict.fromkeys(found.scores, ANYTHING))
        return _falling_back(found, weights, fallback)


def _indicators(words, possible):
    return {word: (int(possible == {word}), int(word in possible)) for word in words}


def _falling_back(found, firings, fallback):
    surely, possibly = endwise(any, firings)
    possible = {*(found.possible if possibly else ()), *(() if surely else [fallback])}
    return found._replace(possible=possible, by_default=not surely)


def _chance(output, totals, word, end):
    leads = [span[1 - end] - totals[word][end] for other, span in totals.items() if other != word]
    return 1 / (1 + sum(2 ** min(lead / output.doubling, 1000) for lead in leads))


def _average(weighted):
    """A weighted average is at its extremes where every weight is at one of its own."""
    found = []
    for weights in product(*({*weight} for weight, _ in weighted)):
        own = [(weight, value) for weight, (_, value) in zip(weights, weighted, strict=True) if weight]
        if own and len({value for _, value in own}) == 1:
            found.append(own[0][1])
        elif own:
            found.append(tuple(math.fsum(w * v[end] for w, v in own) / sum(weights) for end in (0, 1)))
    return hull(found) if found else ANYTHING


def _adds_area(output, level, term):
    peak = max(
        shape(term, x) for x in (*output.range, *term.parameters) if output.range[0] <= x <= output.range[1]
    )
    if output.implication == "bounded" and level and (peak < 1 or level < 1e-3):
        raise Unspecified
    return level > 1e-280 and peak > 0
