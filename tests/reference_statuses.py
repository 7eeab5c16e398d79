"""The reference for any patient: steps 4 to 8 of docs/statuses.md, and docs/limits.md, one after another."""

import math
from typing import NamedTuple

from reference_bands import Bands, Judged, read_by
from reference_bounds import NUMBER
from reference_conditions import FALSE, TRUE, Allowed, read_cell
from reference_intervals import is_open

from fuzzykb.graph import RuleGraph
from fuzzykb.model import Input, Let
from fuzzykb.model.expressions import variables_in

ANSWERED = ("ok", "default", "assumed", "guessed")
BLANK, INVALID = ("missing", "not_done"), ("out_of_range", "unreadable")


class Expected(NamedTuple):
    """`scores` are spans. `details` pairs codes with subjects, and leaves out `tie`, `weak` and `rule_open`."""

    status: str
    answer: object
    scores: dict
    details: set


def upstream(model, names):
    """The named variables, and all that they rest on."""
    found = set(names)
    for variable in map(model.variables.get, names):
        if not isinstance(variable, Input):
            rules = filter(None, [*model.rules_for(variable), model.default_for(variable)])
            parts = (
                [variable.formula]
                if isinstance(variable, Let)
                else [p for r in rules for p in read_by(r, variable)]
            )
            found |= upstream(model, {name for part in parts for name in variables_in(part)})
    return found


def is_far(span, seen, is_above):
    """Whether all of a span lies far beyond one end of `seen`."""
    low, high = seen
    if is_above:
        return span[0] > high + (high - low) / 2 or span[0] > 1.5 * high > 0
    return span[1] < low - (high - low) / 2 or (low > 0 and span[1] < low - low / 3)


class Specification:
    def __init__(self, model):
        self.model, self.bands = model, Bands(model)
        self.rests_on = {output.name: upstream(model, [output.name]) for output in model.outputs}
        self.inputs = {
            name: [v for v in model.inputs if v.name in own] for name, own in self.rests_on.items()
        }
        self.population = upstream(model, variables_in(model.applies))


class Patient:
    """`cells` holds numbers, categories, limits such as ">90", and None for a blank."""

    def __init__(self, specification, cells):
        self._file, self._model, self._judged = specification, specification.model, {}
        read = {v.name: read_cell(v, cells.get(v.name)) for v in self._model.inputs}
        self._codes = {name: code for name, (code, _) in read.items()}
        self._box = {name: allowed for name, (_, allowed) in read.items()}

    def expected(self, output, guess=False):
        found = self._familiar(output, guess)
        if found.status in ANSWERED:
            return found
        is_kept = output.categories and not output.doubling and found.status != "not_applicable"
        return found._replace(answer=None, scores=found.scores if is_kept else {})

    def _all_are(self, codes, name):
        inputs = self._file.inputs[name]
        return bool(inputs) and all(self._codes[variable.name] in codes for variable in inputs)

    def _over(self, way):
        if way not in self._judged:
            withheld = {
                name: [variable.name for variable in inputs]
                for name, inputs in self._file.inputs.items()
                if (self._all_are(BLANK, name) and any(variable.optional for variable in inputs))
                or (way != "first" and self._all_are(BLANK + INVALID, name))
            }
            box = {variable.name: self._allowed(variable, way) for variable in self._model.inputs}
            self._judged[way] = Judged(self._model, self._file.bands, box, withheld, way == "usual")
        return self._judged[way]

    def _allowed(self, variable, way):
        code, allowed = self._codes[variable.name], self._box[variable.name]
        if way == "guessed" and code in ("at_least", "at_most"):
            return Allowed((allowed.values[code == "at_most"],) * 2, FALSE)
        filled = {"first": (), "guessed": BLANK + INVALID}.get(way, ["missing"])
        if variable.assume is None or code not in filled:
            return allowed
        values = (way == "usual" and variable.usually) or [variable.assume]
        return Allowed(frozenset(values) if variable.categories else (min(values), max(values)), TRUE)

    def _blame(self, causes):
        is_invalid = any(
            self._codes[c] in INVALID if c in self._codes else c[0] == "undefined" for c in causes
        )
        return "invalid" if is_invalid else "undetermined"

    def _status(self, output, way):
        """Step 4. Until the last step, `details` holds causes."""
        bounded, causes = self._over(way).bounded[output.name], self._over(way).causes[output.name]
        if not bounded.is_settled:
            return Expected(self._blame(causes), None, bounded.scores, causes)
        (answer,) = bounded.possible
        status = "no_rule" if answer is None else "default" if bounded.by_default else "ok"
        return Expected(status, answer, bounded.scores, causes)

    def _with_stand_ins(self, output):
        """Step 5."""
        found = self._status(output, "first")
        filled = {
            v.name for v in self._model.inputs if v.assume is not None and self._codes[v.name] == "missing"
        }
        if not found.details & filled or self._all_are(BLANK + INVALID, output.name):
            return found
        assumed = self._status(output, "assumed")
        stand_in = assumed._replace(status="assumed", details=found.details & filled)
        if self._over("first").bounded[output.name].is_settled:
            is_complete = self._over("assumed").bounded[output.name].is_complete(output)
            return stand_in if is_complete and assumed.status in ANSWERED else found
        usual, bounded = self._status(output, "usual"), self._over("usual").bounded[output.name]
        score = output.tolerance is None and RuleGraph(self._model).score_behind(output)
        is_near = self._is_near(self._model.variables[score] if score else output)
        if assumed.status in ANSWERED and (bounded.is_settled or is_near):
            return stand_in
        if bounded.is_settled or not usual.details:
            return found
        return found._replace(status=usual.status, details=usual.details)

    def _is_near(self, output):
        assumed, usual = (self._over(way).bounded[output.name] for way in ("assumed", "usual"))
        if output.tolerance is None or None in usual.possible:
            return False
        distance = max(abs(end - assumed.scores[NUMBER][0]) for end in usual.scores[NUMBER])
        return distance <= output.tolerance * (1 + 1e-10)

    def _in_population(self, output):
        """Step 6."""
        first = self._over("first")
        if first.applies == FALSE:
            return Expected("not_applicable", None, {}, set())
        found = self._with_stand_ins(output)
        if first.applies == TRUE:
            return found
        status = "invalid" if found.status == "invalid" else self._blame(first.limiting)
        return Expected(
            status, None, {}, first.limiting | (set() if found.status == "assumed" else found.details)
        )

    def _guessed(self, output, guess):
        """Step 7."""
        found = self._in_population(output)
        is_answered = found.status in ANSWERED
        lacks = any(map(is_open, found.scores.values())) if is_answered else found.status != "no_rule"
        if not (guess and lacks and self._over("first").applies == TRUE):
            return found
        again = self._status(output, "guessed")
        if again.status not in ANSWERED:
            return found
        scores = {w: (sum(s) / 2,) * 2 if math.isfinite(sum(s)) else s for w, s in again.scores.items()}
        if output.doubling:
            scores = {w: (s[0] / sum(own[0] for own in scores.values()),) * 2 for w, s in scores.items()}
        return Expected(found.status if is_answered else "guessed", again.answer, scores, found.details)

    def _withheld_as(self, output, guess):
        """Step 8: the status with which the file's limits withhold an answer, and the values that they name."""
        found, notes, is_invalid = self._guessed(output, guess), set(), False
        answer = found.answer if found.status in ANSWERED else None
        for variable in (variable for variable in self._file.inputs[output.name] if variable.seen):
            span, suggested = (
                self._box[variable.name].values,
                (variable.lower_suggests, variable.higher_suggests),
            )
            spans = [seen for label, *seen in variable.seen_in if label == answer]
            if self._codes[variable.name] in INVALID and answer is not None:
                is_invalid |= bool(spans) or answer not in suggested[0] + suggested[1]
            elif answer is not None and any(
                is_far(span, seen, side)
                for side in (0, 1)
                for seen in spans + ([] if answer in suggested[side] else [variable.seen])
            ):
                notes.add(("unfamiliar", variable.name))
            elif found.status != "not_applicable" and (
                span[0] > variable.seen[1] or span[1] < variable.seen[0]
            ):
                notes.add(("beyond_seen", variable.name))
        if is_invalid or any(code == "unfamiliar" for code, _ in notes):
            return "invalid" if is_invalid else "unfamiliar", notes
        for earlier in self._model.outputs if answer is not None else ():
            is_earlier = earlier is not output and earlier.name in self._file.rests_on[output.name]
            if is_earlier and self._withheld_as(earlier, guess)[0]:
                return "unfamiliar", notes | {("unfamiliar", earlier.name)}
        return None, notes

    def _familiar(self, output, guess):
        found, (withheld, details) = self._guessed(output, guess), self._withheld_as(output, guess)
        if withheld:
            found = found._replace(status="guessed") if guess else Expected(withheld, None, {}, set())
        was_assumed = self._guessed(output, guess).status == "assumed"
        for cause in found.details:
            details.add(
                cause
                if isinstance(cause, tuple)
                else ("assumed" if was_assumed else self._codes[cause], cause)
            )
        named = self._file.rests_on[output.name] | self._file.population
        details |= {
            (code, name)
            for name, code in self._codes.items()
            if name in named and code in ("not_done", *INVALID)
        }
        if found.status in ("no_rule", "not_applicable"):
            details.add((found.status, None))
        return found._replace(details=details)
