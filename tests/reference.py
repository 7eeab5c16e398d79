"""A slow, plain interpreter for complete patients: the engine's independent oracle."""

import math
import operator
from decimal import ROUND_HALF_UP, Decimal
from functools import reduce

from reference_sets import CURVES, NORMS, defuzzified

from fuzzykb.model import And, AtLeast, Between, Choice, Compare, Is, Let, Not, Number, Or, Ref

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
FUNCTIONS = {
    "+": lambda *terms: sum(terms),
    "*": lambda *factors: math.prod(factors),
    "/": operator.truediv,
    "^": math.pow,
    "neg": operator.neg,
    "min": min,
    "max": max,
    "abs": abs,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "round": lambda x, decimals=0: float(
        Decimal(f"{x:.12g}").quantize(Decimal(1).scaleb(-int(decimals)), ROUND_HALF_UP)
    ),
}
JOIN = {
    "product": math.prod,
    "minimum": min,
    "maximum": max,
    "probabilistic": lambda degrees: (
        -math.expm1(sum(math.log1p(-d) if d < 1 else -math.inf for d in degrees))
    ),
    "sum": lambda degrees: min(1, sum(degrees)),
}


class Unknown(ArithmeticError):
    """The patient met an output with no answer, which only bounds can take further."""


def on_paper(number):
    return float(f"{number:.10g}") if abs(number) > 1e-12 else 0.0


def shape(term, x):
    p = term.parameters
    if term.shape == "gaussian":
        return math.exp(-(((x - p[0]) / p[1]) ** 2) / 2)
    if term.shape == "singleton":
        return float(x == p[0])
    if term.shape in CURVES:
        return float(CURVES[term.shape](x, *p))
    levels = {"triangle": (0, 1, 0), "trapezoid": (0, 1, 1, 0), "rises": (0, 1), "falls": (1, 0)}
    xs, ys = (p[::2], p[1::2]) if term.shape == "points" else (p, levels[term.shape])
    if x in xs:
        return max(y for at, y in zip(xs, ys, strict=True) if at == x)
    if not xs[0] < x < xs[-1]:
        return ys[0] if x < xs[0] else ys[-1]
    i = max(i for i, at in enumerate(xs) if at < x)
    return ys[i] + (ys[i + 1] - ys[i]) * (x - xs[i]) / (xs[i + 1] - xs[i])


def joined(condition, output, degrees):
    word = "and" if isinstance(condition, And) else "or"
    name = output.operator(word)
    return JOIN[name](degrees) if name in JOIN else float(reduce(NORMS[word][name], degrees))


def hedged(degree, hedges):
    for hedge in reversed(hedges):
        powers = {"very": 2, "somewhat": 0.5}
        degree = degree ** powers[hedge] if hedge in powers else CURVES["s_curve"](degree, 0, 1)
    return degree


class Reference:
    def __init__(self, model, patient):
        self.model, self.patient = model, patient

    def value(self, formula):
        match formula:
            case Number(number):
                return number
            case Ref(name) if name in self.patient:
                return self.patient[name]
            case Ref(name):
                variable = self.model.variables[name]
                if getattr(variable, "reasoning", None) == "mamdani":
                    raise Unknown  # the grid's value is too rough for a later rule's thresholds
                return (
                    self.value(variable.formula) if isinstance(variable, Let) else self.answered(variable)[0]
                )
            case Choice(condition, when_true, when_false):
                return self.value(when_true if self.degree(condition, self.model.outputs[0]) else when_false)
        return FUNCTIONS[formula.function](*map(self.value, formula.arguments))

    def degree(self, condition, output):
        match condition:
            case None:
                return 1
            case Not(part):
                return 1 - self.degree(part, output)
            case And(parts) | Or(parts):
                return joined(condition, output, [self.degree(part, output) for part in parts])
            case AtLeast(count, parts):
                return sorted(self.degree(part, output) for part in parts)[-count]
            case Compare(left, sign, right):
                return COMPARE[sign](on_paper(self.value(left)), on_paper(self.value(right)))
            case Between(value, low, high):
                return on_paper(self.value(low)) <= on_paper(self.value(value)) <= on_paper(self.value(high))
            case Is(name, word, negated, hedges):
                variable = self.model.variables[name]
                if not variable.categories:
                    value = self.value(Ref(name))
                    degree = shape(variable.term(word), value if on_paper(value) % 1 else on_paper(value))
                else:
                    degree = (
                        self.patient[name] == word
                        if name in self.patient
                        else self.answered(variable)[1][word]
                    )
                return 1 - hedged(degree, hedges) if negated else hedged(degree, hedges)

    def answered(self, output):
        answer, degrees = self.decide(output)
        if answer is None:
            raise Unknown
        return answer, degrees

    def decide(self, output):
        """The answer, and each class's degree for later rules."""
        fired = [
            (self.degree(r.condition, output), c)
            for r in self.model.rules_for(output)
            for c in r.conclusions_for(output)
        ]
        default = self.model.default_for(output)
        default = default and default.conclusions[0]
        words = [category.label for category in output.categories]
        answer, degrees = default and default.label, None

        def best(scores):
            return max(scores, key=lambda word: on_paper(scores[word]))

        if output.reasoning == "sugeno":
            fired = [(f * c.weight, c) for f, c in fired]
            if output.aggregation == "maximum":
                fired = list({c.formula: (f, c) for f, c in sorted(fired, key=lambda rule: rule[0])}.values())
        if output.reasoning == "single winner":
            rivals = [(f * c.weight, c.label) for f, c in fired if f] + (
                [(default.weight, answer)] if default else []
            )
            answer = max(rivals, key=lambda rival: float(f"{rival[0]:.10g}"), default=(0, None))[1]
            degrees = {word: max((s for s, label in rivals if label == word), default=0) for word in words}
        elif output.reasoning == "first match":
            answer = next((c.label for firing, c in fired if on_paper(firing) >= 0.5), answer)
        elif output.reasoning == "points":
            totals = {
                word: sum(f * c.weight for f, c in fired if c.label == word) for word in words or [None]
            }
            if output.doubling:
                odds = {word: 2 ** (points / output.doubling) for word, points in totals.items()}
                degrees = {word: odds[word] / sum(odds.values()) for word in words}
            totals |= {word: totals[word] + extra for word, extra in output.head_starts}
            if output.threshold:
                word, limit = output.threshold
                totals[word] = math.inf if degrees[word] >= limit else -math.inf
            answer = totals[None] if not words else best(totals) if any(f for f, _ in fired) else answer
        elif output.reasoning == "mamdani":
            answer = defuzzified(output, [(f * c.weight, output.term(c.label)) for f, c in fired], shape)
            answer = self.value(default.formula) if answer is None and default else answer
        elif weight := sum(firing for firing, _ in fired) / max(1, len(words)):
            means = {
                w: sum(f / weight * self.value(c.formula) for f, c in fired if c.label == w)
                for w in words or [None]
            }
            answer = best(means) if words else means[None]
        elif default and not words:
            answer = self.value(default.formula)
        return answer, degrees or {word: word == answer for word in words}
