"""Reading MATLAB's and Octave's .fis files."""

import math
import re
from typing import Any

from lark import Token

from fuzzykb.interchange.draft import (
    AVERAGE,
    PREVIOUS_ROW,
    SUM,
    DraftRule,
    DraftTerm,
    DraftVariable,
    ForeignModel,
    Refusal,
    Steps,
    required,
    translated,
)
from fuzzykb.interchange.parsing import number, parsed, span
from fuzzykb.interchange.terms import sugeno_or_shaped
from fuzzykb.interchange.vocabulary import FIS_OPERATORS, FIS_SHAPES
from fuzzykb.model import And, Condition, Is, Number, Or
from fuzzykb.model.expressions import walk
from fuzzykb.model.variables import MAGNITUDE_DEFUZZIFIERS

STEP_KEYS = {
    "and": "AndMethod",
    "or": "OrMethod",
    "implication": "ImpMethod",
    "aggregation": "AggMethod",
    "defuzzification": "DefuzzMethod",
}
# Octave writes a hedge as hundredths after a term's number.
_HEDGES = {0: (), 5: ("somewhat",), 20: ("very",), 30: ("extremely",), 40: ("very", "very")}


class _Section:
    def __init__(self, branch: Any) -> None:
        heading, *self.entries = branch.children
        self.name, self.line = re.sub(r"\W", "", heading).lower(), heading.line
        self._settings: dict[str, Any] = {}
        for key, value in (entry.children for entry in self.entries if entry.data == "setting"):
            if self._settings.setdefault(key.lower(), (key, value))[0] is not key:
                raise Refusal(key.line, f"{key} is given twice.")
        if stray := [e for e in self.entries if (e.data == "rule") != (self.name == "rules")]:
            raise Refusal(_line_of(stray[0]), f"This line does not belong under {heading}.")

    def line_of(self, key: str) -> int:
        return int(self._settings[key.lower()][0].line if key.lower() in self._settings else self.line)

    def words(self, key: str) -> list[str]:
        _, value = self._settings.get(key.lower(), (None, Token("WORD", "")))
        return [_text(value)] if isinstance(value, Token) else value.children

    def text(self, key: str) -> str:
        return " ".join(self.words(key))


def _text(token: Token) -> str:
    return token[1:-1] if token.type == "TEXT" else str(token)


def _line_of(branch: Any) -> int:
    return int(next(branch.scan_values(lambda value: True)).line)


def read_fis(text: str) -> ForeignModel:
    sections: dict[str, _Section] = {}
    for section in map(_Section, parsed("fis", text + "\n", ".fis file").children):
        if not re.fullmatch(r"system|rules|(in|out)put\d+", section.name) or section.name in sections:
            raise Refusal(section.line, "This section is unknown, or is given twice.")
        sections[section.name] = section
    if "system" not in sections or "rules" not in sections:
        raise Refusal(1, "A .fis file needs a [System] and a [Rules] section.")
    system = sections["system"]
    steps: Steps = {
        step: translated(system.text(key), FIS_OPERATORS[step], key, system.line_of(key))
        for step, key in STEP_KEYS.items()
    }
    kinds = (
        ("sugeno", "takagi-sugeno") if required(steps["defuzzification"]) in (AVERAGE, SUM) else ("mamdani",)
    )
    if system.text("Type").lower() not in kinds:
        message = f'The type "{system.text("Type")}" is not supported with "{system.text("DefuzzMethod")}".'
        raise Refusal(system.line_of("Type"), message)
    draft = ForeignModel(system.text("Name"))
    draft.notes.append(
        "Where no rule fires, MATLAB gives the middle of the output's range. This file does not."
    )
    if kinds[0] == "sugeno":
        steps["aggregation"] = "sum"  # MATLAB sums whatever the file says
    for kind, variables in (("input", draft.inputs), ("output", draft.outputs)):
        for at in range(1, 1 + sum(name.startswith(kind) for name in sections)):
            if f"{kind}{at}" not in sections:
                raise Refusal(system.line, f"The section [{kind.title()}{at}] is missing.")
            variables.append(_variable(sections[f"{kind}{at}"], draft.inputs, steps))
    draft.rules = [_rule(entry, at, draft) for at, entry in enumerate(sections["rules"].entries, 1)]
    if not re.search(r"(?im)^[#%].*generated .*fuzzylite", text):
        _refuse_octaves_extremely(draft)
        _by_magnitude(draft)
        if steps["defuzzification"] == AVERAGE:
            _conclude_zero(draft)
    stated = number(system.text("NumRules") or "0", system.line_of("NumRules"))
    if stated > len(draft.rules):
        message = f"The file has only {len(draft.rules)} of these rules. It may be cut short."
        raise Refusal(system.line_of("NumRules"), message)
    if 0 < stated < len(draft.rules):
        draft.notes.append(f"NumRules is {stated:g}, but all {len(draft.rules)} rules were read.")
    return draft


def matlab_maxima(span: tuple[float, float]) -> dict[str, str]:
    """What `som` and `lom`, by the names of their signed kin, mean on this range: MATLAB goes by absolute value."""
    signed = ("smallest of maxima", "largest of maxima")
    meant = signed if span[0] >= 0 else signed[::-1] if span[1] <= 0 else MAGNITUDE_DEFUZZIFIERS
    return dict(zip(signed, meant, strict=True))


def _by_magnitude(draft: ForeignModel) -> None:
    for output in draft.outputs:
        if output.range:
            method = required(output.steps["defuzzification"])
            output.steps = {
                **output.steps,
                "defuzzification": matlab_maxima(output.range).get(method, method),
            }


def _conclude_zero(draft: ForeignModel) -> None:
    """MATLAB divides by the firing of all rules, so one that says nothing of an output pulls it towards 0."""
    for output in draft.outputs:
        silent = [rule for rule in draft.rules if all(c.variable != output.key for c, _ in rule.conclusions)]
        if silent:
            output.terms.append(DraftTerm("none", "none", Number(0.0), output.line))
            draft.notes.append(
                f"A rule without a conclusion for {output.name} concludes 0, as in MATLAB. FuzzyLite leaves it out."
            )
        for rule in silent:
            rule.conclusions.append((Is(output.key, "none"), rule.weight))


def _refuse_octaves_extremely(draft: ForeignModel) -> None:
    """Ours is FuzzyLite's curve, and Octave's is the cube."""
    for rule in draft.rules:
        if any(isinstance(part, Is) and "extremely" in part.hedges for part in walk(rule.condition)):
            message = 'The hedge "extremely" (.3) is not supported: Octave and FuzzyLite differ on it.'
            raise Refusal(rule.line, message)


def _variable(section: _Section, inputs: list[DraftVariable], steps: Steps) -> DraftVariable:
    variable = DraftVariable(section.name, section.text("Name"), section.line, steps=steps)
    # A Sugeno output's range has no effect, and is often [0 0].
    if section.name.startswith("input") or steps["defuzzification"] not in (AVERAGE, SUM):
        variable.range = span(section.words("Range"), section.line_of("Range"))
    # FuzzyLite adds these settings.
    for key in ("LockPrevious", "LockValid", "LockRange", "LockValueInRange", "Enabled"):
        if section.text(key).lower() in (("0", "false") if key == "Enabled" else ("1", "true")):
            previous = key in ("LockPrevious", "LockValid")
            raise Refusal(section.line_of(key), PREVIOUS_ROW if previous else f"{key} is not supported.")
    variable.default = number(section.text("Default") or "nan", section.line_of("Default"))
    for at, entry in enumerate((entry for entry in section.entries if entry.data == "term"), 1):
        key, name, shape, words = entry.children
        if key.lower() != f"mf{at}":
            raise Refusal(key.line, f"MF{at} is expected here. Type-2 terms are not supported.")
        numbers = [number(word, key.line) for word in words.children]
        meaning = sugeno_or_shaped(_text(shape), numbers, FIS_SHAPES, inputs, key.line)
        variable.terms.append(DraftTerm(f"MF{at}", _text(name), meaning, key.line))
    return variable


def _rule(entry: Any, position: int, draft: ForeignModel) -> DraftRule:
    *groups, weight, joiner = entry.children
    line, count = weight.line, len(draft.inputs)
    indices = [number(word, line) for group in groups for word in group.children]
    if len(indices) != count + len(draft.outputs) or (groups[1:] and len(groups[0].children) != count):
        raise Refusal(
            line, f"A rule here has {count} numbers for inputs and {len(draft.outputs)} for outputs."
        )
    tests: tuple[Condition, ...] = tuple(_clauses(draft.inputs, indices[:count], line))
    if not tests:
        raise Refusal(line, "A rule that tests no input is not supported.")
    if number(joiner, line) not in (1, 2):
        raise Refusal(line, "A rule ends in 1 for and, or in 2 for or.")
    join = And if number(joiner, line) == 1 else Or
    conclusions = [(clause, float(weight)) for clause in _clauses(draft.outputs, indices[count:], line)]
    return DraftRule(
        str(position), line, join(tests) if tests[1:] else tests[0], conclusions, {}, float(weight)
    )


def _clauses(variables: list[DraftVariable], indices: list[float], line: int) -> list[Is]:
    clauses = []
    for variable, index in zip(variables, indices, strict=True):
        hedge = round(abs(index) % 1 * 100) if math.isfinite(index) else None
        if hedge not in _HEDGES:
            raise Refusal(line, f"The hedge in {index:g} is not supported.")
        if index:
            clauses.append(Is(variable.key, f"MF{int(abs(index))}", index < 0, _HEDGES[hedge or 0]))
    return clauses
