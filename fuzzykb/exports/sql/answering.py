"""The steps from cells to answers: the quick entry for complete patients, and the general one for the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from fuzzykb.exports.rule_file import RuleFile
from fuzzykb.exports.sql.chain import CELLS, Chain
from fuzzykb.exports.sql.inlining import Inliner
from fuzzykb.exports.sql.operations import column, lookup, sql, text
from fuzzykb.exports.sql.reading import valid_range
from fuzzykb.exports.sql.simplifying import Simplifier
from fuzzykb.lowering.entries import Entry
from fuzzykb.lowering.evaluation import Cell
from fuzzykb.model import Label, Output, Status
from fuzzykb.model.names import show
from fuzzykb.program import operations as op
from fuzzykb.program.calls import leaves
from fuzzykb.program.functions import Builder, Scalar, Value

IS_COMPLETE, ANSWERS = "is complete", "answers"
_COMPLETE, _OTHER, _IN_DOUBT = "complete patients", "other patients", "a formula has no value"


class Stage(NamedTuple):
    """What the step `cells` gives, beside `is complete`.

    `keys` tie a row to the table's, and `values` name each input's value for a complete patient. The other patients
    are `read` from the `cells`.
    """

    keys: list[str]
    values: list[str] | None
    cells: list[str]
    read: Callable[[Builder], list[Cell]]


def add_answers(chain: Chain, rules: RuleFile, general: Entry, stage: Stage) -> list[str]:
    """Ends with the step `answers`, which has the stage's keys and the columns whose names are returned."""
    is_complete, in_doubt = (chain.columns([name])[0] for name in (IS_COMPLETE, _IN_DOUBT))
    passed = list(dict.fromkeys([*stage.keys, *stage.cells]))
    builder = Builder()
    results = dict(
        _results(
            rules, general, builder, Inliner(builder).results(general.function, leaves(stage.read(builder)))
        )
    )
    names, parts = [*stage.keys, *results], []
    others = chain.select([], CELLS, exp.not_(is_complete) if stage.values is not None else None)
    if stage.values is not None:
        quick, entry = Builder(), rules.engine.entry(complete=True)
        values = [
            column(quick, name, int if variable.categories else float, valid_range(variable))
            for name, variable in zip(stage.values, rules.model.inputs, strict=True)
        ]
        found = Inliner(quick).results(entry.function, values)
        own = dict(_results(rules, entry, quick, found))
        if (doubt := found[entry.extra]) is not False:
            own[_IN_DOUBT] = doubt
        has_doubt = _IN_DOUBT in own
        kept = passed if has_doubt else stage.keys
        chain.add(
            _COMPLETE,
            own,
            quick,
            chain.select([], CELLS, is_complete),
            chain.kept(kept),
        )
        parts.append(chain.select(names, _COMPLETE, exp.not_(in_doubt) if has_doubt else None))
        if has_doubt:
            others.set("expressions", chain.columns(passed))
            chain.steps.append(
                ("other cells", exp.union(others, chain.select(passed, _COMPLETE, in_doubt), distinct=False))
            )
            others = chain.select([], "other cells")
    chain.add(_OTHER, results, builder, others, chain.kept(stage.keys))
    parts.append(chain.select(names, _OTHER))
    chain.steps.append((ANSWERS, exp.union(*parts, distinct=False) if parts[1:] else parts[0]))
    return list(results)


def _results(
    rules: RuleFile, entry: Entry, builder: Builder, found: list[Scalar]
) -> Iterator[tuple[str, Scalar]]:
    for (output, columns), places in zip(rules.outputs, entry.outputs, strict=True):
        scores = [_or_null(builder, found[at]) for at in places.scores]
        classes = class_values(output)
        yield columns.answer, _chosen(builder, found[places.answer], classes) if classes else scores[0]
        yield from zip(columns.scores, scores, strict=False)
        yield columns.status, _chosen(builder, found[places.status], [status.word for status in Status])
        yield columns.rule, _chosen(builder, found[places.rule], rules.rule_names(output))


def class_values(output: Output) -> list[Label]:
    """As `predict` gives them, or all as text where their types differ, since a column has one."""
    values = [category.value for category in output.categories]
    kinds = {float if type(value) is int else type(value) for value in values}
    return list(map(show, values)) if len(kinds) > 1 else values


def _chosen(builder: Builder, position: Scalar, choices: Sequence[Label]) -> Scalar:
    """NULL for a position of -1."""
    if type(position) is not Value or position.name == "constant":
        at = position.data if type(position) is Value else position
        return text(builder, choices[at] if 0 <= at < len(choices) else None)
    if position.name == "select" and any(own.name == "constant" for own in position.arguments):
        test, *branches = position.arguments
        return sql(
            "CASE WHEN {0} THEN {1} ELSE {2} END",
            str,
            test,
            *(_chosen(builder, own, choices) for own in branches),
        )
    if position.name == "pick":
        picked = [(at, choices[own]) for at, own in enumerate(position.data) if 0 <= own < len(choices)]
        return lookup(position.arguments[0], str, picked)
    possible = Simplifier(builder).range(position)
    return lookup(
        position, str, [(at, own) for at, own in enumerate(choices) if possible.low <= at <= possible.high]
    )


def _or_null(builder: Builder, score: Scalar) -> Scalar:
    """The program's constant NaN stands for an empty result."""
    if type(score) is not Value:
        return score if score == score else sql("double", float, text(builder, None))
    if score.name != "select":
        return score
    test, yes, no = score.arguments
    if yes.name == "constant" and yes.data != yes.data:
        test, yes, no = op.not_(test), no, yes
    if no.name == "constant" and no.data != no.data:
        return sql("CASE WHEN {0} THEN {1} END", float, test, sql("as_float", float, yes))
    return score
