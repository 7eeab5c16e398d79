"""Reading .fcl files: IEC 61131-7, and the dialects of jFuzzyLogic and FuzzyLite."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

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
    find,
    translated,
)
from fuzzykb.interchange.parsing import number, parsed, read_formula, read_rule, span
from fuzzykb.interchange.terms import checked, linear, shaped, sugeno_or_shaped
from fuzzykb.interchange.vocabulary import FCL_OPERATORS, FLL_SHAPES, JFUZZYLOGIC_SHAPES
from fuzzykb.model import Formula, Or, Term
from fuzzykb.model.expressions import walk

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)|\(\*.*?(?:\*\)|\Z)|#[^\n]*", re.DOTALL)
_STEPS = {"AND": "and", "OR": "or", "ACT": "implication", "ACCU": "aggregation", "METHOD": "defuzzification"}
# The standard pairs each `and` with an `or`, so a block need give only one.
_PAIRS = {"minimum": "maximum", "product": "probabilistic", "bounded": "sum", "einstein": "einstein"}


def read_fcl(text: str) -> ForeignModel:
    bare = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    first, *others = parsed("fcl", bare, ".fcl file").children
    if others:
        message = "A second function block is not supported. Put each in a file of its own."
        raise Refusal(others[0].children[0].line, message)
    return _Reader(first, any(comment[0] == "/" for comment in _COMMENT.findall(text))).draft


class _Reader:
    """A file's dialect shows in its shapes, its comments, and how its rules end."""

    def __init__(self, tree: Any, has_c_comments: bool) -> None:
        shapes = {shape.children[0].lower() for shape in tree.find_data("shape")}
        own_shapes = {word.lower() for word in (*FLL_SHAPES, "Constant", "Linear")} - {"cosine"}
        rules = list(tree.find_data("rule"))
        self.fuzzylite = bool(shapes & own_shapes) or not any(rule.children[-1] for rule in rules)
        # Only its own shapes show for sure that a file is jFuzzyLogic's. Anybody might write its comments.
        self.jfuzzylogic = not self.fuzzylite and bool(shapes)
        self._may_be_jfuzzylogic = self.jfuzzylogic or has_c_comments
        _, title, *blocks = tree.children
        self.draft = draft = ForeignModel(str(title or ""), chains=self.fuzzylite)
        for kind, variables in (("inputs", draft.inputs), ("outputs", draft.outputs)):
            for name, _, ends in (d.children for b in blocks if b.data == kind for d in b.children):
                variables.append(DraftVariable(str(name), str(name), name.line, ends and self._range(ends)))
        for block in (block for block in blocks if block.data in ("fuzzify", "defuzzify")):
            self._describe(block)
        titles = set()
        for block in (block for block in blocks if block.data == "rule_block"):
            keyword, title, *_ = block.children
            if title and title in titles and not self.fuzzylite:
                message = "Two rule blocks with one name are not supported: jFuzzyLogic drops the first."
                raise Refusal(keyword.line, message)
            titles.add(title)
            self._add_rules(block)

    def _as_jfuzzylogic(self, question: str) -> bool:
        """Follow jFuzzyLogic in a file that is surely its own, and the standard in any other."""
        if self.jfuzzylogic:
            self.draft.notes.append(f"This file follows jFuzzyLogic, and not the standard, on {question}.")
        elif not self.fuzzylite:
            self.draft.notes.append(f"This file follows the standard, and not jFuzzyLogic, on {question}.")
        return self.jfuzzylogic

    @staticmethod
    def _range(branch: Any) -> tuple[float, float] | None:
        return span(branch.children[1:], branch.children[0].line)

    def _describe(self, block: Any) -> None:
        (name, *items), is_input = block.children, block.data == "fuzzify"
        variables = self.draft.inputs if is_input else self.draft.outputs
        variable = find(variables, name, "input" if is_input else "output", name.line)
        if variable.terms:
            raise Refusal(name.line, f"{name} is described twice.")
        variable.line, variable.steps = name.line, {"defuzzification": "centroid"}
        for item in items:
            if item.data == "range":
                variable.range = self._range(item)
            elif item.data == "term":
                word, body = item.children
                meaning = self._meaning(body, is_input, word.line)
                variable.terms.append(DraftTerm(str(word), str(word), meaning, word.line))
            else:
                self._set(variable, item)
        if self.fuzzylite and variable.steps["defuzzification"] in (AVERAGE, SUM):
            variable.steps["aggregation"] = "sum"
        elif self.fuzzylite and variable.steps["defuzzification"] == "mean of maxima":
            variable.steps["defuzzification"] = "middle of first maximum"
        elif not (is_input or variable.range or variable.steps["defuzzification"] in (AVERAGE, SUM)):
            ends = [end for item in items if item.data == "term" for end in _extent(*item.children)]
            variable.range = (min(ends), max(ends)) if len(set(ends)) > 1 else None

    def _set(self, variable: DraftVariable, setting: Any) -> None:
        key, *words = setting.children
        values = {word.upper() for word in words}
        if key.upper() in ("DEFAULT", "LOCK") and values & {"NC", "PREVIOUS", "VALID"}:
            raise Refusal(key.line, PREVIOUS_ROW)
        if key.upper() == "DEFAULT":
            variable.default = number(words[0], key.line)
        elif (key.upper(), values) == ("LOCK", {"RANGE"}):
            variable.clamps = True
        else:
            variable.steps |= self._step(setting, ("ACCU", "METHOD"))

    def _step(self, setting: Any, keys: tuple[str, ...]) -> Steps:
        key, word, *_ = setting.children
        if (key.upper(), word.upper()) == ("ENABLED", "TRUE"):
            return {}
        if key.upper() not in keys:
            raise Refusal(key.line, f'"{key} : {word}" is not supported here.')
        if word.upper() == "NSUM" and not self.fuzzylite:
            question = "the normalised sum NSUM"
            if not self._may_be_jfuzzylogic:
                raise Refusal(
                    key.line, f"jFuzzyLogic and the standard differ on {question}, so it is not supported."
                )
            self.draft.notes.append(f"This file follows jFuzzyLogic, and not the standard, on {question}.")
        step = _STEPS[key.upper()]
        return {step: translated(word, FCL_OPERATORS[step], key.upper(), key.line)}

    def _meaning(self, body: Any, is_input: bool, line: int) -> Term | Formula | Refusal:
        if body.data == "formula":
            return read_formula(body.children[0], line, self.fuzzylite)
        try:
            numbers = [number(word, line) for word in body.children[body.data == "shape" :]]
        except Refusal as refusal:
            return refusal
        if body.data == "points":
            return checked("points", numbers, line)
        if body.data == "constant":
            is_shape = is_input and not self.fuzzylite
            return checked("singleton", numbers, line) if is_shape else linear(numbers, (), line)
        word = body.children[0]
        if self.fuzzylite and word.lower() not in JFUZZYLOGIC_SHAPES:
            return sugeno_or_shaped(word, numbers, FLL_SHAPES, self.draft.inputs, line)
        if word.lower() == "gauss2" and numbers[:1] > numbers[2:3]:
            return Refusal(line, "GAUSS2 with its centres out of order is not supported.")
        return shaped(word, numbers, JFUZZYLOGIC_SHAPES, line)

    def _add_rules(self, block: Any) -> None:
        _, _, *items = block.children
        given: Steps = {}
        for item in (item for item in items if item.data == "setting"):
            given |= self._step(item, ("AND", "OR", "ACT", "ACCU"))
        steps: Steps = {"and": "minimum", "or": "maximum", "implication": "minimum"}
        for step in (step for step in given if step in ("and", "or")):
            pairs = (
                {"and": a, "or": b} for a, b in _PAIRS.items() if given[step] == (b if step == "or" else a)
            )
            steps.update(next(pairs, dict.fromkeys(("and", "or"), given[step])))
        rules = []
        for name, text, _ in (item.children for item in items if item.data == "rule"):
            in_order = partial(self._as_jfuzzylogic, '"a OR b AND c" without parentheses')
            rules.append(DraftRule(str(name), name.line, *read_rule(text, text.line, in_order), steps))
        # jFuzzyLogic lets the later of AND and OR set both.
        has_or = any(isinstance(part, Or) for rule in rules for part in walk(rule.condition))
        overruled = [
            step for step in ("and", "or")[: 1 + has_or] if given.get(step, steps[step]) != steps[step]
        ]
        if overruled and self._as_jfuzzylogic("an AND and an OR that are not a pair"):
            given = {step: choice for step, choice in given.items() if step not in overruled}
        steps |= given
        if "aggregation" not in steps and not all("aggregation" in o.steps for o in self.draft.outputs):
            self.draft.notes.append("A rule block without ACCU sums its rules, as in jFuzzyLogic.")
            steps["aggregation"] = "sum"
        self.draft.rules += rules


def _extent(name: Any, body: Any) -> list[float]:
    """How far jFuzzyLogic takes a term to reach, for an output that has no RANGE."""
    word = body.children[0].lower() if body.data == "shape" else str(body.data)
    with suppress(Refusal):
        match word, [number(part, name.line) for part in body.children[body.data == "shape" :]]:
            case "points", numbers:
                return numbers[::2]
            case (("trian" | "trape" | "constant"), numbers):
                return numbers
            case "gauss", [centre, sigma]:
                return [centre - 4 * sigma, centre + 4 * sigma]
            case "gbell", [width, steepness, centre] if steepness > 0.01:
                return [centre + side * width * 999 ** (0.5 / steepness) for side in (-1, 1)]
            case "sigm", [slope, centre] if slope:
                return [centre - 9 / slope, centre + 9 / slope]
    raise Refusal(name.line, "An output with this shape needs a RANGE.")
