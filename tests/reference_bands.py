"""The reference's causes and bands: the end of step 2 in docs/statuses.md, and step 3."""

import math
from collections import Counter
from itertools import pairwise, product

from reference import on_paper
from reference_bounds import Bounded, Bounds
from reference_conditions import Allowed, Conditions
from reference_intervals import hull, is_open
from reference_partial_sums import is_crisp

from fuzzykb.model import Between, Call, Choice, Compare, Input, Is, IsMissing, Let, Number, Output, Ref
from fuzzykb.model.expressions import children, variables_in, walk


def read_by(rule, output):
    return [rule.condition, *(conclusion.formula for conclusion in rule.conclusions_for(output))]


def causes_in(bounds, expression, whole=True):
    """An input's name, or a code and a subject. Nothing behind a formula or an output that is known is a cause."""
    model, name = bounds.model, None
    if isinstance(expression, Ref | Is | IsMissing):
        variable, name = model.variables[expression.variable], expression.variable
        if isinstance(variable, Input):
            return {name} if bounds.box[name].is_open else set()
        if not isinstance(variable, Let):
            return _behind_output(bounds, variable)
        expression, whole = variable.formula, True
        if isinstance(expression, Ref):
            return causes_in(bounds, expression)
    is_formula = whole and isinstance(expression, Call | Choice)
    if is_formula and not is_open(bounds.result(expression)):
        return set()
    are_whole = isinstance(expression, Compare | Between)
    found = set().union(*(causes_in(bounds, part, are_whole) for part in children(expression)))
    read = [model.variables[name] for name in variables_in(expression)]
    if is_formula and not found and not any(_is_unknown(bounds, v) for v in read if isinstance(v, Output)):
        return {("undefined", next((let.name for let in model.lets if let.formula == expression), None))}
    return found


def _is_unknown(bounds, output):
    read = bounds.earlier(output)
    return any(map(is_open, read.values() if output.categories else [read]))


def _behind_output(bounds, output):
    if not _is_unknown(bounds, output):
        return set()
    rules = filter(None, [*bounds.model.rules_for(output), bounds.model.default_for(output)])
    found = set().union(*(causes_in(bounds, part) for rule in rules for part in read_by(rule, output)))
    return found | ({("no_rule", output.name)} if bounds.of(output).possible == {None} else set())


class Bands:
    def __init__(self, model):
        self._model = model
        nodes = [node for root in model.expressions() for node in walk(root)]
        reads = Counter(node.variable for node in nodes if isinstance(node, Ref | Is | IsMissing))
        reads.update(
            name for node in nodes if isinstance(node, Choice) for name in variables_in(node.condition)
        )
        self._tests, self._ranks = {}, {}
        for node in nodes:
            if is_crisp(model, node) and reads[name := variables_in(node)[0]] > 1:
                self._tests.setdefault(name, set()).add(node)
        for variable in (variable for variable in model.inputs if variable.name in self._tests):
            if variable.categories:
                tested = {test.word for test in self._tests[variable.name]}
                bands = min(len(variable.categories), 2 * len(tested) + 1)
            else:
                bands = len(self._cut(variable.name, variable.bounds))
            self._ranks.setdefault((-reads[variable.name], bands), set()).add(variable.name)

    def _cut(self, name, values):
        if isinstance(values, frozenset):
            return [frozenset([word]) for word in values]

        def truths(x):
            there = Conditions(self._model, {name: Allowed((x, x))}, None)
            return [there.degree(test, None) for test in self._tests[name]]

        limits = {
            side.value for test in self._tests[name] for side in children(test) if isinstance(side, Number)
        }
        near = {x for limit in limits for x in (limit, math.nextafter(limit, math.inf))}
        starts = [x for x in sorted(near) if values[0] < x <= values[1] and truths(x) != truths(_before(x))]
        return [(a, values[1] if b is None else _before(b)) for a, b in pairwise([values[0], *starts, None])]

    def pieces(self, box, causes):
        """Empty where nothing is cut."""
        cut, count = [], 1
        for (_, bands), names in sorted(self._ranks.items()):
            if count * bands ** len(names & causes) <= (4096 if bands <= 3 else 256):
                cut, count = [*cut, *(names & causes)], count * bands ** len(names & causes)
        choices = product(*(self._cut(name, box[name].values) for name in cut)) if cut else ()
        return [
            box | {n: box[n]._replace(values=v) for n, v in zip(cut, own, strict=True)} for own in choices
        ]


def _before(x):
    return math.nextafter(x, -math.inf)


class Judged:
    """Steps 2 and 3 on one box. `withheld` holds the inputs of each output that is never settled."""

    def __init__(self, model, bands, box, withheld, is_usual):
        whole = Bounds(model, box, withheld)
        self.bounded = {output.name: whole.of(output) for output in model.outputs}
        self.applies = whole.degree(model.applies, model.outputs[0])
        self.limiting = causes_in(whole, model.applies) if is_open(self.applies) else set()
        self.causes = {
            output.name: set().union(
                *(
                    causes_in(whole, part)
                    for rule in whole.of(output).doubtful
                    for part in read_by(rule, output)
                )
            )
            for output in model.outputs
            if not whole.of(output).is_complete(output)
        }
        pieces = [
            Bounds(model, own, withheld)
            for own in bands.pieces(box, self.limiting.union(*self.causes.values()))
        ]
        if pieces:
            self.applies = hull(piece.degree(model.applies, model.outputs[0]) for piece in pieces)
            self.limiting = self.limiting if is_open(self.applies) else set()
        for output in model.outputs:
            before = self.bounded[output.name]
            if pieces and not before.is_complete(output):
                after = _joined([piece.of(output) for piece in pieces])
                if (
                    after.is_complete(output)
                    or after.is_settled > before.is_settled
                    or (is_usual and not output.categories)
                ):
                    self.bounded[output.name] = after
            if self.bounded[output.name].is_complete(output):
                self.causes[output.name] = set()
            self.causes[output.name] |= set(withheld.get(output.name, ()))


def _joined(pieces):
    spans = {word: hull(piece.scores[word] for piece in pieces) for word in pieces[0].scores}
    scores = {word: (a, a if on_paper(a) == on_paper(b) else b) for word, (a, b) in spans.items()}
    possible = set().union(*(piece.possible for piece in pieces))
    return Bounded(possible, scores, [], any(piece.by_default for piece in pieces))
