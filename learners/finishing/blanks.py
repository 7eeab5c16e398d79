"""Whether a cell is blank: a warning where that predicts the outcome, and rules on it for those who ask."""

import math
import shlex
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.errors import ColumnError, LearningError
from fuzzykb.learners.common.floors import FEWEST_PATIENTS, heads_of, patients_among, share_words
from fuzzykb.learners.common.task import Task
from fuzzykb.model import Category, Choice, Input, Is, IsMissing, Let, Number, Ref, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.names import listed, name_key, show, suggest
from fuzzykb.model.positive import positive_class
from fuzzykb.tables import Dataset

BLANK_OR_NOT = (Category("not missing"), Category("missing"))
# The chance that a table gets the warning for no reason, however many columns it has.
_FALSE_ALARMS = 0.01
# On a large table anything is significant. The two groups must also differ by this many standard deviations.
_LEAST_EFFECT = 0.15
_MOST_DESCRIBED = 3


def blank_columns(table: Dataset, names: Sequence[str]) -> list[int]:
    """The positions of the inputs that a user named."""
    places = {name_key(variable.name): at for at, variable in enumerate(table.inputs)}
    for name in names:
        if name_key(name) not in places:
            advice = suggest(name, [variable.name for variable in table.inputs], "The inputs are")
            raise ColumnError(
                f'"{name}" is not among the inputs, so its blanks can\'t be learned from. {advice}'
            )
    return list(dict.fromkeys(places[name_key(name)] for name in names))


def with_blank_flags(task: Task, names: Sequence[str]) -> tuple[Task, dict[str, Input]]:
    """The task with one more input for each named column: whether it is blank. They come with their columns."""
    flags: dict[str, Input] = {}
    rows = []
    for at in blank_columns(task.data, names):
        variable, gaps = task.data.inputs[at], np.isnan(task.data.values[at])
        if task.expert and variable not in task.expert.model.inputs:
            raise LearningError(f'"{variable.name}" is a formula. Only an input can be blank.')
        if min(patients_among(side, task.data.patients) for side in (gaps, ~gaps)) < FEWEST_PATIENTS:
            task.notes.append(
                f"{variable.name} has too few blank or filled cells to learn from which are blank."
            )
            continue
        flags[f"\0{variable.name}"] = variable  # no column's name starts so
        rows.append(1.0 * gaps)
    inputs = tuple(Input(name, categories=BLANK_OR_NOT) for name in flags)
    return task.with_inputs(inputs, rows, rows) if flags else task, flags


def with_missing_tests(model: RuleBase, flags: dict[str, Input], is_experts: bool) -> RuleBase:
    """The model with `is missing` in place of each test of a flag."""
    if not flags:
        return model
    inputs = [variable for variable in model.inputs if variable.name not in flags]
    inputs += [variable for variable in flags.values() if variable.name not in model.variables]
    read = {name for root in model.expressions() for name in variables_in(root)}
    for flag, column in flags.items():
        is_lone = read & {variable.name for variable in model.inputs} == {flag, column.name}
        if is_lone and column.assume is not None and not (column.categories or is_experts):
            model = _with_filled_formula(model, column.name)
            inputs = [replace(v, terms=()) if v.name == column.name else v for v in inputs]

    def is_missing(node: Any) -> Any:
        is_flag = isinstance(node, Is) and node.variable in flags
        return IsMissing(flags[node.variable].name, node.word == BLANK_OR_NOT[0].label) if is_flag else None

    rewritten: RuleBase = _rewritten(model, is_missing)
    return replace(rewritten, inputs=tuple(inputs))


def _with_filled_formula(model: RuleBase, name: str) -> RuleBase:
    """Nothing is assumed for a patient with no input at all, so a lone input's stand-in becomes a formula."""
    variable, filled = model.variables[name], f"{name}_or_usual"
    assert isinstance(variable, Input) and variable.assume is not None, "the caller has checked"

    def renamed(node: Any) -> Any:
        return (
            replace(node, variable=filled) if isinstance(node, Is | Ref) and node.variable == name else None
        )

    read: RuleBase = _rewritten(model, renamed)
    formula = Choice(IsMissing(name), Number(float(variable.assume)), Ref(name))
    return replace(read, lets=(Let(filled, variable.unit, variable.terms, formula=formula), *read.lets))


def _rewritten(node: Any, replacement: Callable[[Any], Any]) -> Any:
    """A model or a part of one, with each node that has a `replacement` replaced."""
    if found := replacement(node):
        return found
    if isinstance(node, tuple):
        return tuple(_rewritten(part, replacement) for part in node)
    if is_dataclass(node) and not isinstance(node, type):
        return replace(node, **{f.name: _rewritten(getattr(node, f.name), replacement) for f in fields(node)})
    return node


def blank_notes(table: Dataset, learned: set[str]) -> list[str]:
    """A warning about the columns, other than the `learned`, whose blanks go with the target."""
    gaps, heads, y = np.isnan(table.values), heads_of(table), table.y
    sizes, count = np.array([heads[own].sum() for own in gaps]).round(6), heads.sum().round(6)
    tested = np.flatnonzero(np.minimum(sizes, count - sizes) >= 2 * FEWEST_PATIENTS)
    if not len(tested):
        return []
    classes = len(table.target.categories)
    labels = [positive_class(table.target, np.bincount(y).tolist())] if classes == 2 else list(range(classes))
    goals = 1.0 * (y == np.c_[labels]) if classes else y[None]
    centred = goals - np.c_[goals @ heads] / count
    excess, spreads = (centred * heads) @ gaps[tested].T, np.sqrt(np.c_[centred**2 @ heads] / count)
    balance = sizes[tested] * (count - sizes[tested]) / count
    effects = abs(excess) / balance / spreads.clip(1e-300, None)
    scores = effects * np.sqrt(balance) * (effects >= _LEAST_EFFECT)
    if classes:  # a few patients of a rare class can make a large z-score by chance
        scores *= abs(excess) >= FEWEST_PATIENTS
    least = math.sqrt(2 * math.log(scores.size / _FALSE_ALARMS))  # Bonferroni, by Chernoff's bound
    found = [
        (table.inputs[tested[place]].name, tested[place], int(scores[:, place].argmax()))
        for place in np.argsort(-scores.max(axis=0), kind="stable")
        if scores[:, place].max() >= least and table.inputs[tested[place]].name not in learned
    ]
    if not found:
        return []
    words: Sequence[str | None] = [show(table.target.categories[at].label) for at in labels] or (None,)
    sentences = [f"Which cells are blank predicts {table.target.name}."]
    sentences += [
        _figures(name, gaps[at], goals[row], heads, words[row]) for name, at, row in found[:_MOST_DESCRIBED]
    ]
    if rest := [name for name, *_ in found[_MOST_DESCRIBED:]]:
        sentences.append(f"The blanks of {listed(rest)} predict it too.")
    sentences.append(
        "The rules don't use this, since it reflects who was tested or recorded. If it will be the same where "
        f"they are used, --learn-blanks {shlex.quote(found[0][0])} learns from it."
    )
    return [" ".join(sentences)]


def _figures(name: str, gaps: NDArray[np.bool_], goal: Floats, heads: Floats, label: str | None) -> str:
    sums = [(float(goal[side] @ heads[side]), float(heads[side].sum())) for side in (gaps, ~gaps)]
    where = f"the {sums[0][1]:,.0f} {'rows' if heads.min() == 1 else 'patients'} where {name} is blank"
    if label is None:
        blank, rest = (part / whole for part, whole in sums)
        return f"Its mean is {blank:.3g} in {where}, against {rest:.3g} in the rest."
    shares = [share_words(*own) for own in sums]
    return f"It is {label} in {shares[0]} of {where}, against {shares[1]} of the rest."
