"""A model reduced to what FuzzyLite and MATLAB share: numeric inputs, terms, and linear formulas.

A category becomes an input of 0 or 1, and a Sugeno class an output of its own.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from fuzzykb.interchange.draft import AVERAGE, SUM, Names, Refusal
from fuzzykb.language.phrases import condition_text, formula_text
from fuzzykb.model import (
    And,
    Call,
    Choice,
    Conclusion,
    Condition,
    Formula,
    Input,
    Is,
    Label,
    Let,
    Not,
    Number,
    Or,
    Output,
    Reasoning,
    Ref,
    Rule,
    RuleBase,
    Term,
    Variable,
)
from fuzzykb.model.names import listed, show

# Slopes by input's name. The constant has the empty name.
Linear = dict[str, float]


@dataclass
class FlatVariable:
    """A term is a shape, or the numbers of a linear formula: a slope for each input, then the constant."""

    name: str
    line: int
    range: tuple[float, float] | None
    terms: dict[str, Term | list[float]] = field(default_factory=dict)
    steps: dict[str, str] = field(default_factory=dict)
    default: Rule | None = None
    names: Names = field(default_factory=Names)


@dataclass
class FlatRule:
    """`conclusions` gives a term's name by its output's name."""

    name: str
    line: int
    condition: Condition
    conclusions: dict[str, str]
    weight: float


class Flat:
    """`legal` turns any text into a name that the target can hold."""

    def __init__(self, model: RuleBase, legal: Callable[[str], str]) -> None:
        self._model, self._legal, self._names = model, legal, Names()
        self.title = legal(dict(model.about).get("title", "fuzzykb"))
        self.notes: list[str] = []
        self._flat: dict[tuple[str, Label | None], FlatVariable] = {}
        self._term_names: dict[tuple[str, Term], str] = {}
        if model.applies:
            raise Refusal(0, f'"applies when {condition_text(model.applies)}" has no counterpart.')
        self.inputs = [flat for variable in model.inputs for flat in self._input(variable)]
        self.outputs = [flat for variable in model.outputs for flat in self._output(variable)]
        self.rules = [flat for rule in model.rules for flat in self._rule(rule)]

    def _declare(self, variable: Variable, span: tuple[float, float] | None) -> list[FlatVariable]:
        made = []
        labels: list[Label | None] = [category.label for category in variable.categories]
        for label in labels or [None]:
            wish = variable.name if label is None else f"{variable.name}_{show(label)}"
            made.append(FlatVariable(self._names.take(self._legal(wish)), variable.line, span))
            self._flat[variable.name, label] = made[-1]
        names = listed([flat.name for flat in made], most=len(made))
        if variable.categories:
            role = "Give 1 for the patient's own and 0 for the rest" if span else "The largest is the answer"
            self.notes.append(f"{variable.name} becomes {names}. {role}.")
        elif names != variable.name:
            self.notes.append(f"{variable.name} is called {names}.")
        for term in variable.terms if span or isinstance(variable, Input) else ():
            self._term(made[0], term)
        return made

    def _term(self, variable: FlatVariable, term: Term) -> str:
        if (variable.name, term) not in self._term_names:
            name = self._term_names[variable.name, term] = variable.names.take(self._legal(term.name))
            variable.terms[name] = term
        return self._term_names[variable.name, term]

    def _input(self, variable: Input) -> list[FlatVariable]:
        if variable.optional:
            raise Refusal(variable.line, f"The optional input {variable.name} has no counterpart.")
        if variable.is_date or variable.window:
            raise Refusal(variable.line, f"{variable.name} is a date or a history, which has no counterpart.")
        if variable.missing:
            codes = listed(list(map(show, variable.missing)), "or")
            self.notes.append(f"The target does not know that {codes} in {variable.name} means missing.")
        if variable.assume is not None:
            self.notes.append(f"The target does not assume {show(variable.assume)} for {variable.name}.")
        span = variable.range if math.isfinite(variable.bounds[1]) else variable.seen
        if variable.seen:
            self.notes.append(f"The target answers for any value of {variable.name}, however unfamiliar.")
        made = self._declare(variable, (0.0, 1.0) if variable.categories else span)
        for flat in made if variable.categories else ():
            self._term(flat, _CHOSEN)
        return made

    def _output(self, output: Output) -> list[FlatVariable]:
        default, reasoning = self._model.default_for(output), output.reasoning
        if output.categories and reasoning != Reasoning.SUGENO:
            raise Refusal(output.line, f'Choosing a class "by {reasoning}" has no counterpart.')
        if default and not isinstance(default.conclusions[0].formula, Number):
            raise Refusal(default.line, 'An "otherwise" that is not a plain number has no counterpart.')
        if output.aggregation and reasoning == Reasoning.SUGENO:
            raise Refusal(output.line, 'Tools differ on "using maximum for aggregation" under Sugeno.')
        steps = {step: output.operator(step) for step in output.choices}
        if reasoning != Reasoning.MAMDANI:
            method = AVERAGE if reasoning == Reasoning.SUGENO else SUM
            steps |= {"implication": "product", "aggregation": "sum", "defuzzification": method}
        made = self._declare(output, output.range)
        for flat in made:
            flat.steps, flat.default = steps, default
        return made

    def _rule(self, rule: Rule) -> list[FlatRule]:
        """One for each weight, since the targets weigh a whole rule."""
        condition = self._condition(rule.condition, rule) if rule.condition else self._always(rule)
        by_weight: dict[float, dict[str, str]] = {}
        for conclusion in rule.conclusions:
            output, term, weight = self._conclusion(conclusion, rule)
            by_weight.setdefault(weight, {})[output.name] = term
        return [
            FlatRule(rule.name, rule.line, condition, terms, weight) for weight, terms in by_weight.items()
        ]

    def _conclusion(self, conclusion: Conclusion, rule: Rule) -> tuple[FlatVariable, str, float]:
        variable = self._model.variables[conclusion.output]
        output = self._flat[variable.name, conclusion.label if variable.categories else None]
        if output.range:
            return output, self._term(output, variable.term(str(conclusion.label))), conclusion.weight
        # Each rule gets a term of its own, since tools differ on rules that share one.
        slopes = self._linear(conclusion.formula or Number(conclusion.weight), rule)
        name = output.names.take(self._legal(rule.name))
        output.terms[name] = [slopes.get(key, 0.0) for key in (*(flat.name for flat in self.inputs), "")]
        return output, name, conclusion.weight if conclusion.formula else 1.0

    def _always(self, rule: Rule) -> Is:
        if not (variable := next((flat for flat in self.inputs if flat.range), None)) or not variable.range:
            raise Refusal(rule.line, f'The "always" of rule {rule.name} needs an input with a range.')
        low, high = variable.range
        everything = Term("anything", "trapezoid", (2 * low - high, low, high, 2 * high - low))
        return Is(variable.name, self._term(variable, everything))

    def _condition(self, condition: Condition, rule: Rule) -> Condition:
        match condition:
            case And(parts) | Or(parts):
                join = And if isinstance(condition, And) else Or
                return join(tuple(self._condition(part, rule) for part in parts))
            case Not(Is() as test):
                return self._condition(replace(test, negated=not test.negated), rule)
            case Is(name, word, negated, hedges, reach) if isinstance(self._model.variables[name], Input):
                variable = self._model.variables[name]
                flat = self._flat[name, word if variable.categories else None]
                term = _CHOSEN if variable.categories else variable.term(word).reaching(reach)
                assert term, "the language refuses a reach that the term lacks"
                term = replace(term, name=f"{reach} {term.name}") if reach else term
                return Is(flat.name, self._term(flat, term), negated, hedges)
        message = f'"{condition_text(condition)}" in rule {rule.name} has no counterpart.'
        raise Refusal(rule.line, f"{message} Only the terms and categories of inputs can be tested.")

    def _linear(self, formula: Formula, rule: Rule) -> Linear:
        match formula:
            case Number(value):
                return {"": value}
            case Ref(name) if isinstance(variable := self._model.variables[name], Input | Let):
                if isinstance(variable, Let):
                    return self._linear(variable.formula, rule)
                return {self._flat[name, None].name: 1.0}
            case Choice(Is(name, word, False), Number(yes), Number(no)) if (name, word) in self._flat:
                if isinstance(self._model.variables[name], Input):
                    return {self._flat[name, word].name: yes - no, "": no}
            case Call("neg", (value,)):
                return self._linear(Call("*", (Number(-1.0), value)), rule)
            case Call("/", (top, Number(bottom))) if bottom:
                return {name: slope / bottom for name, slope in self._linear(top, rule).items()}
            case Call("+", parts):
                sums: Linear = {}
                for name, slope in (item for part in parts for item in self._linear(part, rule).items()):
                    sums[name] = sums.get(name, 0.0) + slope
                return sums
            case Call("*", parts):
                *constants, last = sorted((self._linear(part, rule) for part in parts), key=any)
                if not any(map(any, constants)):
                    factor = math.prod(constant[""] for constant in constants)
                    return {name: slope * factor for name, slope in last.items()}
        raise Refusal(
            rule.line, f'"{formula_text(formula)}" in rule {rule.name} is not linear in the inputs.'
        )


_CHOSEN = Term("yes", "rises", (0.0, 1.0))
