"""Reading FuzzyLite's .fll files."""

from dataclasses import dataclass, field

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
    translated,
)
from fuzzykb.interchange.parsing import number, parsed, read_formula, read_rule, span
from fuzzykb.interchange.terms import sugeno_or_shaped
from fuzzykb.interchange.vocabulary import FLL_OPERATORS, FLL_SHAPES

STEP_KEYS = {
    "and": "conjunction",
    "or": "disjunction",
    "implication": "implication",
    "aggregation": "aggregation",
    "defuzzification": "defuzzifier",
}
_VARIABLE_KEYS = ("description", "enabled", "range", "lock-range", "term")
_KEYS = {
    "engine": ("description",),
    "inputvariable": _VARIABLE_KEYS,
    "outputvariable": (*_VARIABLE_KEYS, "aggregation", "defuzzifier", "default", "lock-previous"),
    "ruleblock": (
        "description",
        "enabled",
        "conjunction",
        "disjunction",
        "implication",
        "activation",
        "rule",
    ),
}
_OLD_KEYS = {"accumulation": "aggregation", "lock-valid": "lock-previous"}


@dataclass
class _Block:
    """`entries` holds each key's values, with their lines."""

    kind: str
    name: str
    line: int
    entries: dict[str, list[tuple[str, int]]] = field(default_factory=dict)

    def get(self, key: str, default: str = "none") -> tuple[str, int]:
        return self.entries.get(key, [(default, self.line)])[-1]

    def flag(self, key: str, default: bool = False) -> bool:
        word, line = self.get(key, str(default))
        if word.lower() not in ("true", "false"):
            raise Refusal(line, f"{key} is true or false.")
        return word.lower() == "true"

    def steps(self) -> Steps:
        found = {step: self.get(key) for step, key in STEP_KEYS.items() if key in _KEYS[self.kind]}
        return {
            step: translated((value.split() or ["none"])[0], FLL_OPERATORS[step], STEP_KEYS[step], line)
            for step, (value, line) in found.items()
        }


def read_fll(text: str) -> ForeignModel:
    blocks = [_Block("engine", "", 1)]
    for token, value in (entry.children for entry in parsed("fll", text + "\n", ".fll file").children):
        key, value = _OLD_KEYS.get(token.lower(), token.lower()), (value or "").strip()
        if key in _KEYS:
            blocks.append(_Block(key, value, token.line))
        elif key in _KEYS[blocks[-1].kind]:
            blocks[-1].entries.setdefault(key, []).append((value, token.line))
        else:
            raise Refusal(token.line, f'"{token}" is not supported here.')
    engines = [block for block in blocks[1:] if block.kind == "engine"]
    if engines[1:]:
        raise Refusal(engines[1].line, "A second engine is not supported. Put each in a file of its own.")
    draft = ForeignModel(engines[0].name if engines else "", chains=True)
    for kind, variables in (("inputvariable", draft.inputs), ("outputvariable", draft.outputs)):
        variables += [_variable(block, draft) for block in blocks if block.kind == kind]
    for block in (block for block in blocks if block.kind == "ruleblock"):
        if block.flag("enabled", True):
            _add_rules(block, draft)
        else:
            draft.notes.append(f"The rule block on line {block.line} is not enabled, and was left out.")
    return draft


def _variable(block: _Block, draft: ForeignModel) -> DraftVariable:
    if not block.flag("enabled", True):
        raise Refusal(block.get("enabled")[1], "A variable that is not enabled is not supported.")
    if block.flag("lock-previous"):
        raise Refusal(block.get("lock-previous")[1], PREVIOUS_ROW)
    variable = DraftVariable(block.name, block.name, block.line, steps=block.steps())
    variable.clamps, variable.comment = block.flag("lock-range"), block.get("description", "")[0]
    weighs = variable.steps.get("defuzzification") in (AVERAGE, SUM)
    if variable.clamps or not weighs:
        ends, line = block.get("range", "-inf inf")
        variable.range = span(ends.split(), line)
    variable.default = number(*block.get("default", "nan"))
    method, line = block.get("defuzzifier")
    if "tsukamoto" in method.lower():
        raise Refusal(line, "Tsukamoto reasoning is not supported.")
    if weighs:
        variable.steps["aggregation"] = "sum"
        if block.get("aggregation")[0] not in ("none", "UnboundedSum", ""):
            draft.notes.append(
                f"Rules that share a term of {block.name} add up, as in FuzzyLite 6. pyfuzzylite 8 merges them."
            )
    for value, line in block.entries.get("term", []):
        name, shape, rest = [*value.split(None, 2), "", "", ""][:3]
        if shape == "Function":
            variable.terms.append(DraftTerm(name, name, read_formula(rest, line, True), line))
        else:
            numbers = [number(word, line) for word in rest.split()]
            meaning = sugeno_or_shaped(shape, numbers, FLL_SHAPES, draft.inputs, line)
            variable.terms.append(DraftTerm(name, name, meaning, line))
    return variable


def _add_rules(block: _Block, draft: ForeignModel) -> None:
    steps, (activation, line) = block.steps(), block.get("activation")
    if "implication" not in block.entries and activation in FLL_OPERATORS["implication"]:
        steps["implication"] = FLL_OPERATORS["implication"][activation]  # its name before version 6
    elif activation not in ("General", "none", ""):
        raise Refusal(line, f'The activation "{activation}" is not supported. Only General is.')
    for text, line in block.entries.get("rule", []):
        draft.rules.append(DraftRule(str(len(draft.rules) + 1), line, *read_rule(text, line), steps))
