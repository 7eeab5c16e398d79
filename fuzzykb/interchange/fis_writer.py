"""Writing .fis files with only what MATLAB itself reads."""

import re

from fuzzykb.interchange.draft import AVERAGE, Refusal
from fuzzykb.interchange.fis import STEP_KEYS, matlab_maxima
from fuzzykb.interchange.flattening import Flat, FlatRule, FlatVariable
from fuzzykb.interchange.spelling import foreign_step, foreign_term, numbers_text
from fuzzykb.interchange.vocabulary import FIS_OPERATORS, MATLAB_SHAPES
from fuzzykb.model import And, Is, Or
from fuzzykb.model.variables import MAGNITUDE_DEFUZZIFIERS

_NOTES = [
    "MATLAB has no bounds for a missing value, and knows no marker for one but NaN.",
    "MATLAB warns of a value outside an input's range and then uses it, where fuzzykb calls it invalid.",
    "Where no rule fires, MATLAB gives the middle of the output's range, and fuzzykb gives no answer.",
]
# The words with an underscore are Octave's.
_OPERATORS = {
    step: {w: ours for w, ours in words.items() if "_" not in w} for step, words in FIS_OPERATORS.items()
}


def legal_name(text: str) -> str:
    """Nothing that could end a quoted text or start a comment."""
    return re.sub(r"[^\w ./+()<>-]+", "_", text).strip() or "_"


def write_fis(flat: Flat) -> str:
    flat.notes[:0] = _NOTES
    first = flat.outputs[0]
    if first.range:
        flat.notes.append("MATLAB samples an output's range at 101 points unless told otherwise.")
    for output in flat.outputs:
        if output.default:
            raise Refusal(output.default.line, '"otherwise" has no counterpart.')
        method = output.steps["defuzzification"]
        if output.range:
            output.steps["defuzzification"] = _matlab_method(method, output.range, output.line)
        if method == AVERAGE and (
            rule := next((r for r in flat.rules if output.name not in r.conclusions), None)
        ):
            message = (
                f"Rule {rule.name} has no counterpart: MATLAB would take it to say that {output.name} is 0."
            )
            raise Refusal(rule.line, message)
    for variable in flat.inputs:
        if not variable.range:
            raise Refusal(variable.line, f"The input {variable.name} needs a range.")
    lines = [
        "[System]",
        f"Name='{flat.title}'",
        f"Type='{'mamdani' if first.range else 'sugeno'}'",
        "Version=2.0",
    ]
    lines += [
        f"NumInputs={len(flat.inputs)}",
        f"NumOutputs={len(flat.outputs)}",
        f"NumRules={len(flat.rules)}",
    ]
    lines += [f"{key}='{_shared_step(flat, step)}'" for step, key in STEP_KEYS.items()]
    for kind, variables in (("Input", flat.inputs), ("Output", flat.outputs)):
        for at, variable in enumerate(variables, 1):
            lines += ["", f"[{kind}{at}]", *_variable(variable)]
    return "\n".join([*lines, "", "[Rules]", *(_rule(rule, flat) for rule in flat.rules)]) + "\n"


def _matlab_method(method: str, span: tuple[float, float], line: int) -> str:
    meanings = matlab_maxima(span)
    names = {meant: name for name, meant in meanings.items()} | dict(
        zip(MAGNITUDE_DEFUZZIFIERS, meanings, strict=True)
    )
    if method in meanings and method not in names:
        raise Refusal(line, f'"{method}" has no counterpart across 0: MATLAB goes by absolute value.')
    return names.get(method, method)


def _shared_step(flat: Flat, step: str) -> str:
    """A file has one choice for each step. An output that joins no conditions has no say in `and` and `or`."""
    join = {"and": And, "or": Or}.get(step)
    joined = {
        name for rule in flat.rules if join and isinstance(rule.condition, join) for name in rule.conclusions
    }
    first, *others = [output for output in flat.outputs if not join or output.name in joined] or flat.outputs[
        :1
    ]
    if other := next((output for output in others if output.steps[step] != first.steps[step]), None):
        raise Refusal(
            other.line, f'{other.name} and {first.name} differ in "{step}", and a file has only one.'
        )
    return foreign_step(first, step, _OPERATORS)


def _variable(variable: FlatVariable) -> list[str]:
    terms = {name: foreign_term(term, MATLAB_SHAPES, variable) for name, term in variable.terms.items()}
    constants = [numbers[-1] for _, numbers in terms.values()]
    span = variable.range or (min([0, *constants]), max([1, *constants]))
    return [
        f"Name='{variable.name}'",
        f"Range=[{numbers_text(span)}]",
        f"NumMFs={len(terms)}",
        *(
            f"MF{at}='{name}':'{word.lower()}',[{numbers_text(numbers)}]"
            for at, (name, (word, numbers)) in enumerate(terms.items(), 1)
        ),
    ]


def _rule(rule: FlatRule, flat: Flat) -> str:
    parts = rule.condition.parts if isinstance(rule.condition, And | Or) else (rule.condition,)
    tests = {part.variable: part for part in parts if isinstance(part, Is) and not part.hedges}
    if len(tests) < len(parts):
        message = f"Rule {rule.name} has no counterpart: a rule there tests each input once, without hedges"
        raise Refusal(rule.line, f"{message} or parentheses.")

    def index(variable: FlatVariable, term: object, negated: bool = False) -> int:
        return 0 if term is None else (list(variable.terms).index(str(term)) + 1) * (-1 if negated else 1)

    premise = [
        index(v, tests[v.name].word, tests[v.name].negated) if v.name in tests else 0 for v in flat.inputs
    ]
    concluded = [index(output, rule.conclusions.get(output.name)) for output in flat.outputs]
    joiner = 2 if isinstance(rule.condition, Or) else 1
    return f"{numbers_text(premise)}, {numbers_text(concluded)} ({numbers_text([rule.weight])}) : {joiner}"
