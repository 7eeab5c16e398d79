"""Which unknowns an open answer can be traced to."""

from collections.abc import Iterable

from fuzzykb.lowering.evaluation import BoxEvaluation
from fuzzykb.model import Formula, Input, Is, IsMissing, Let, Output, Ref, Rule
from fuzzykb.model.details import Detail
from fuzzykb.model.expressions import Expression, children
from fuzzykb.program import operations as op
from fuzzykb.program.functions import Scalar

# An input's name, or what is to be said of a formula without a value or of an output without a rule.
Cause = str | Detail
Causes = dict[Cause, Scalar]
# The name of an input or an output, or a whole formula.
_Source = str | Formula


def merged(groups: Iterable[Causes]) -> Causes:
    found: Causes = {}
    for causes in groups:
        for cause, holds in causes.items():
            found[cause] = op.either(found.get(cause, False), holds)
    return found


def only_where(truth: Scalar, causes: Causes) -> Causes:
    return {cause: op.both(holds, truth) for cause, holds in causes.items()}


class CauseFinder:
    def __init__(self, evaluation: BoxEvaluation) -> None:
        self._evaluation, self._scope = evaluation, evaluation.scope
        self._names = {let.formula: let.name for let in reversed(self._scope.model.lets)}
        self._known: dict[_Source, tuple[Scalar, Causes]] = {}
        for variable in evaluation.graph.evaluation_order():  # so that a long chain needs no deep recursion
            for source in self._sources(Ref(variable.name)):
                self._trace(source)

    def of_output(self, output: Output) -> Causes:
        """What leaves open the rules whose doubt matters."""
        reasoner, verdict = self._evaluation.reasoners[output.name], self._evaluation.verdicts[output.name]
        wanted: dict[_Source, Scalar] = {}
        in_play = [*verdict.live, op.equal(verdict.rule, len(reasoner.rules))]
        for rule, matters in zip(reasoner.rules_and_default, in_play, strict=False):
            for source in self._read_by(rule, output):
                wanted[source] = op.either(wanted.get(source, False), matters)
        return merged(only_where(matters, self._trace(source)[1]) for source, matters in wanted.items())

    def of_applies(self) -> Causes:
        causes = merged(self._trace(source)[1] for source in self._sources(self._scope.model.applies))
        return only_where(self._evaluation.applies.is_open, causes)

    def _read_by(self, rule: Rule, output: Output) -> list[_Source]:
        return self._sources(
            rule.condition, *(conclusion.formula for conclusion in rule.conclusions_for(output))
        )

    def _sources(self, *expressions: Expression | None, whole: bool = True) -> list[_Source]:
        """The nearest under some expressions. Without `whole`, any formulas among them are parts of a larger one."""
        found: list[_Source] = []
        for expression in filter(None, expressions):
            if isinstance(expression, Ref | Is | IsMissing):
                variable = self._scope.model.variables[expression.variable]
                found += self._sources(variable.formula) if isinstance(variable, Let) else [variable.name]
            elif whole and isinstance(expression, Formula) and expression in self._scope.results:
                found.append(expression)
            else:
                found += self._sources(*children(expression), whole=not isinstance(expression, Formula))
        return list(dict.fromkeys(found))

    def _trace(self, source: _Source) -> tuple[Scalar, Causes]:
        """Whether a source is open, and why."""
        if source not in self._known:
            self._known[source] = self._traced(source)
        return self._known[source]

    def _traced(self, source: _Source) -> tuple[Scalar, Causes]:
        scope = self._scope
        variable = scope.model.variables[source] if isinstance(source, str) else None
        if isinstance(variable, Input):
            is_open = op.either(scope.values[variable.name].is_open, scope.absent[variable.name].is_open)
            return is_open, {variable.name: is_open}
        if isinstance(variable, Output):
            name, rules = variable.name, self._evaluation.reasoners[variable.name].rules_and_default
            reads = [
                self._trace(read)
                for read in dict.fromkeys(s for r in rules for s in self._read_by(r, variable))
            ]
            is_open = op.any_of(degree.is_open for degree in scope.classes.get(name) or [scope.values[name]])
            own = Detail("no_rule", name, "has no rule that fires")
            is_own = op.not_(op.any_of(self._evaluation.verdicts[name].possible[:-1]))
        else:
            assert not isinstance(source, str)
            reads = [self._trace(read) for read in self._sources(*children(source), whole=False)]
            is_open, subject = scope.results[source].is_open, self._names.get(source)
            own = Detail(
                "undefined", subject, "has no finite value" if subject else "a formula has no finite value"
            )
            is_own = op.not_(op.any_of(opened for opened, _ in reads))
        return is_open, only_where(is_open, merged([*(causes for _, causes in reads), {own: is_own}]))
