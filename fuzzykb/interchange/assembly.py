"""A draft as a model: the one path that every imported system takes."""

from dataclasses import dataclass, replace

from fuzzykb.interchange.draft import DraftRule, DraftVariable, ForeignModel, Names, Refusal, find, required
from fuzzykb.interchange.outputs import Use, agreed_output, default_rules, reasoning_of
from fuzzykb.interchange.parsing import any_of
from fuzzykb.model import (
    And,
    Call,
    Conclusion,
    Condition,
    Formula,
    Input,
    Is,
    Not,
    Number,
    Or,
    Reasoning,
    Ref,
    Rule,
    RuleBase,
    Term,
)
from fuzzykb.model.expressions import walk
from fuzzykb.model.names import RESULT_COLUMNS, tidy
from fuzzykb.model.rulebase import OTHERWISE

MOST_RULES, MOST_VARIABLES, MOST_TERMS, MOST_TESTS = 20_000, 2_000, 5_000, 5_000


@dataclass
class _Needs:
    """The operators that one rule's condition is computed with, and its number of parts so far."""

    rule: DraftRule
    steps: list[tuple[str, str]]
    size: int = 0


def assemble(draft: ForeignModel) -> RuleBase:
    """Adds to the draft's notes, and gives its variables and terms their final names."""
    variables = [*draft.inputs, *draft.outputs]
    if not draft.outputs or not draft.rules:
        raise Refusal(1, f"This system has no {'rules' if draft.outputs else 'output'}.")
    most_terms = max(len(variable.terms) for variable in variables)
    for what, count, most in (
        ("rules", len(draft.rules), MOST_RULES),
        ("variables", len(variables), MOST_VARIABLES),
        ("terms for a variable", most_terms, MOST_TERMS),
    ):
        if count > most:
            raise Refusal(1, f"This system is over the limit of {most:,} {what}.")
    _rename(draft)
    return _Assembler(draft).model()


def _rename(draft: ForeignModel) -> None:
    def take(names: Names, wish: str, fallback: str, what: str) -> str:
        name = names.take(tidy(wish) or fallback)
        if name != tidy(wish):
            draft.notes.append(f'The {what} "{wish}" is called {name} here: its name is empty or taken.')
        return name

    names = Names()
    for variable in (*draft.inputs, *draft.outputs):
        reserved = variable in draft.outputs and tidy(variable.name).lower() in RESULT_COLUMNS
        if reserved:
            names.take(tidy(variable.name))
        variable.name, terms = take(names, variable.name, "unnamed", "variable"), Names()
        for term in variable.terms:
            term.name = take(terms, term.name, "unnamed", f"{variable.name} term")


class _Assembler:
    def __init__(self, draft: ForeignModel) -> None:
        self._draft, self._variables = draft, [*draft.inputs, *draft.outputs]
        self._uses: dict[str, list[Use]] = {output.name: [] for output in draft.outputs}
        self._names = Names(OTHERWISE)

    def model(self) -> RuleBase:
        draft = self._draft
        rules = [rule for rule in map(self._rule, draft.rules) if rule.conclusions]
        inputs = [Input(v.name, terms=self._terms(v), comment=v.comment, range=v.range) for v in draft.inputs]
        outputs = [agreed_output(v, self._uses[v.name], draft.notes) for v in draft.outputs]
        outputs = [
            replace(output, terms=self._terms(v)) if output.reasoning == Reasoning.MAMDANI else output
            for output, v in zip(outputs, draft.outputs, strict=True)
        ]
        if any(variable.range for variable in inputs):
            draft.notes.append(
                "A value outside an input's range is invalid here, where the original uses it or moves it into "
                "range. Widen any range that real patients exceed."
            )
        return RuleBase(
            inputs=tuple(inputs),
            outputs=tuple(outputs),
            rules=tuple(rules),
            defaults=default_rules(draft.outputs),
            about=(("title", tidy(draft.title)),) if tidy(draft.title) else (),
        )

    def _terms(self, variable: DraftVariable) -> tuple[Term, ...]:
        for term in (term for term in variable.terms if not isinstance(term.meaning, Term)):
            note = f'The term "{term.name}" of {variable.name} was left out: no rule uses it, and it is not supported.'
            self._draft.notes.append(note)
        return tuple(replace(t.meaning, name=t.name) for t in variable.terms if isinstance(t.meaning, Term))

    def _rule(self, rule: DraftRule) -> Rule:
        needs = _Needs(rule, [])
        condition = self._condition(rule.condition, needs)
        name = self._names.take(f"r{rule.name}" if rule.name.isdigit() else tidy(rule.name) or "unnamed")
        conclusions: list[Conclusion] = []
        words = []
        for clause, weight in rule.conclusions:
            output = find(self._draft.outputs, clause.variable, "output", rule.line)
            if any(conclusion.output == output.name for conclusion in conclusions):
                raise Refusal(rule.line, f"Two conclusions on {output.name} in one rule are not supported.")
            if conclusion := self._conclusion(output, clause, weight, rule):
                conclusions.append(conclusion)
                term = find(output.terms, clause.word, "term", rule.line).name
                self._uses[output.name].append(Use(rule, condition, needs.steps, term, weight, conclusion))
                words += [f"{output.name} is {term}"] * (conclusion.label is None)
        return Rule(name, condition, tuple(conclusions), comment=", ".join(words))

    def _conclusion(
        self, output: DraftVariable, clause: Is, weight: float, rule: DraftRule
    ) -> Conclusion | None:
        if clause.negated or clause.hedges:
            raise Refusal(rule.line, '"not" or a hedge in a conclusion is not supported: tools differ on it.')
        if not 0 <= weight <= 1:
            raise Refusal(rule.line, "A weight outside 0 to 1 is not supported.")
        term = find(output.terms, clause.word, f"{output.name} term", rule.line)
        meaning, reasoning = required(term.meaning), reasoning_of(output)
        if reasoning != Reasoning.MAMDANI:
            if isinstance(meaning, Term):
                raise Refusal(term.line, "A weighted average or sum of shapes (Tsukamoto) is not supported.")
            if reasoning == Reasoning.SUGENO:
                return Conclusion(output.name, None, weight, self._formula(meaning, term.line))
            if not isinstance(meaning, Number):
                raise Refusal(term.line, "A weighted sum of formulas is not supported.")
            return Conclusion(output.name, weight=weight * meaning.value)
        if not isinstance(meaning, Term):
            raise Refusal(term.line, "A constant or a formula is not supported as a Mamdani term.")
        if meaning.shape != "singleton":
            return Conclusion(output.name, term.name, weight)
        # A grid may hit or miss the one point. Both give the same only if that point is the default.
        if output.steps["defuzzification"] != "centroid" or meaning.parameters != (output.default,):
            raise Refusal(term.line, "A Mamdani term with no width is not supported.")
        self._draft.notes.append(
            f'"{output.name} is {term.name}" has no area, and was left out of the rules.'
        )
        return None

    def _formula(self, formula: Formula, line: int) -> Formula:
        if isinstance(formula, Ref):
            return Ref(find(self._draft.inputs, formula.variable, "input", line).name)
        if isinstance(formula, Call):
            return Call(formula.function, tuple(self._formula(part, line) for part in formula.arguments))
        return formula

    def _condition(self, condition: Condition | None, needs: _Needs) -> Condition | None:
        line = needs.rule.line
        match condition:
            case And(parts) | Or(parts):
                needs.steps.append(("and" if isinstance(condition, And) else "or", ""))
                return type(condition)(tuple(self._part(part, needs) for part in parts))
            case Not(part):
                return Not(self._part(part, needs))
            case Is(key, word):
                variable = find(self._variables, key, "variable", line)
                term = find(variable.terms, word, f"{variable.name} term", line)
                if variable.name in self._uses:
                    return self._activation(variable, term.name, condition, needs)
                if not isinstance(required(term.meaning), Term):
                    raise Refusal(term.line, "A constant or a formula is not supported as an input's term.")
                return replace(condition, variable=variable.name, word=term.name)
        return None

    def _part(self, condition: Condition, needs: _Needs) -> Condition:
        part = self._condition(condition, needs)
        assert part, "only a whole condition can be absent"
        return part

    def _activation(self, output: DraftVariable, term: str, test: Is, needs: _Needs) -> Condition:
        """A test of an output is as true as the earlier rules for that term, so their conditions replace it."""
        uses = [use for use in self._uses[output.name] if use.term == term]
        either = any_of([use.condition for use in uses]) if uses else None
        needs.size += sum(1 for _ in walk(either))
        refusal = Refusal(
            needs.rule.line, f"This use of the output {output.name} as a condition is not supported."
        )
        if not (self._draft.chains and either) or test.hedges or any(use.weight != 1 for use in uses):
            raise refusal
        if needs.size > MOST_TESTS:
            raise Refusal(needs.rule.line, f"This rule comes to over the limit of {MOST_TESTS:,} conditions.")
        needs.steps += {(step, use.choice(output, step, given)) for use in uses for step, given in use.steps}
        if uses[1:]:
            merging = uses[0].choice(output, "aggregation")
            if merging == "sum":  # it may pass 1, and no `or` does
                raise refusal
            needs.steps.append(("or", merging.removeprefix("bounded ")))
        self._draft.notes.append(
            f"A test of {output.name} is written as the conditions of the rules that conclude it."
        )
        return Not(either) if test.negated else either
