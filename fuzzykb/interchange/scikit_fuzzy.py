"""Reading a scikit-fuzzy `ControlSystem`."""

from typing import Any

import numpy as np
from skfuzzy import control
from skfuzzy.control.term import TermAggregate

from fuzzykb.interchange.draft import (
    DraftRule,
    DraftTerm,
    DraftVariable,
    ForeignModel,
    Refusal,
    Steps,
    translated,
)
from fuzzykb.interchange.terms import checked
from fuzzykb.interchange.vocabulary import FIS_OPERATORS
from fuzzykb.model import And, Condition, Is, Not, Or, Term
from fuzzykb.model.cells import Floats

_FUNCTIONS: dict[str, dict[Any, str]] = {
    "and": {np.fmin: "minimum", np.minimum: "minimum", min: "minimum", np.multiply: "product"},
    "or": {np.fmax: "maximum", np.maximum: "maximum", max: "maximum"},
}
_FUNCTIONS["aggregation"] = _FUNCTIONS["or"] | {control.accumulation_max: "maximum"}
_METHODS = {
    word: FIS_OPERATORS["defuzzification"][word] for word in ("centroid", "bisector", "som", "mom", "lom")
}


def read_control_system(system: Any) -> ForeignModel:
    """A rule's place among the system's rules stands in for its line."""
    system = getattr(system, "ctrl", system)
    if not isinstance(system, control.ControlSystem):
        raise Refusal(0, "This is not a ControlSystem or a ControlSystemSimulation.")
    draft = ForeignModel(chains=True)
    draft.inputs = [_variable(variable) for variable in system.antecedents]
    for variable in system.consequents:
        steps: Steps = {
            "implication": "minimum",
            "aggregation": _operator("aggregation", variable.accumulation_method),
            "defuzzification": translated(variable.defuzzify_method, _METHODS, "defuzzify_method", 0),
        }
        draft.outputs.append(_variable(variable))
        draft.outputs[-1].steps = steps
    try:
        rules = list(system.rules)
    except RuntimeError as error:  # rules that wait on each other
        raise Refusal(0, str(error)) from None
    for at, rule in enumerate(rules, 1):
        conclusions = [(_clause(part.term), float(part.weight)) for part in rule.consequent]
        steps = {"and": _operator("and", rule.and_func), "or": _operator("or", rule.or_func)}
        name = rule.label if isinstance(rule.label, str) else str(at)
        draft.rules.append(DraftRule(name, at, _condition(rule.antecedent), conclusions, steps))
    return draft


def _operator(step: str, function: Any) -> str | Refusal:
    name = getattr(function, "__name__", function)
    return _FUNCTIONS[step].get(function) or Refusal(0, f'The function "{name}" is not supported for {step}.')


def _variable(variable: Any) -> DraftVariable:
    values, name = np.asarray(variable.universe, float), str(variable.label)
    if len(values) < 2 or not (np.diff(values) > 0).all():
        raise Refusal(0, f"The universe of {name} must rise from each value to the next.")
    terms = [
        DraftTerm(str(label), str(label), _sampled(values, np.asarray(term.mf, float)), 0)
        for label, term in variable.terms.items()
    ]
    return DraftVariable(name, name, 0, (_rounded(values[0]), _rounded(values[-1])), terms)


def _rounded(number: float) -> float:
    """Without the last digits that `arange` leaves."""
    return float(f"{number:.13g}")


def _sampled(values: Floats, degrees: Floats) -> Term | Refusal:
    """scikit-fuzzy draws straight lines between a term's samples, so only those at a bend are needed."""
    share = (values[1:-1] - values[:-2]) / (values[2:] - values[:-2])
    straight = degrees[:-2] + share * (degrees[2:] - degrees[:-2])
    bends = np.r_[True, np.abs(degrees[1:-1] - straight) > 1e-10 * np.maximum(degrees[1:-1], straight), True]
    return checked("points", [_rounded(n) for n in np.c_[values, degrees][bends].ravel()], 0)


def _clause(term: Any) -> Is:
    return Is(str(term.parent.label), str(term.label))


def _condition(part: Any) -> Condition:
    if not isinstance(part, TermAggregate):
        return _clause(part)
    first = _condition(part.term1)
    if part.kind == "not":
        return Is(first.variable, first.word, not first.negated) if isinstance(first, Is) else Not(first)
    join = And if part.kind == "and" else Or
    sides = first, _condition(part.term2)
    return join(tuple(p for side in sides for p in (side.parts if isinstance(side, join) else (side,))))
