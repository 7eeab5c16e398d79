"""`fuzzykb.associations`"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.learning import require_frame, split_options
from fuzzykb.api.saving import with_checksum
from fuzzykb.errors import LearningError, OptionError
from fuzzykb.language import write_model
from fuzzykb.language.phrases import condition_text, shape_text
from fuzzykb.language.tokens import spelt
from fuzzykb.learners.apriori.associations import Mined, Options, mine
from fuzzykb.learners.common.assembly import ClassRule, assemble
from fuzzykb.learners.common.options import make_options
from fuzzykb.learners.config import one_thread
from fuzzykb.learners.finishing.steps import tidied
from fuzzykb.model import Output, Reasoning
from fuzzykb.model.names import aligned, counted, printable
from fuzzykb.tables.profiling.dataset import prepare_columns
from fuzzykb.tables.profiling.normalising import normalised
from fuzzykb.tables.profiling.target import output_name

_SHOWN = {"support": ".3f", "confidence": ".3f", "lift": ".2f", "leverage": ".3f", "conviction": ".2f"}


@dataclass(frozen=True, eq=False)
class Associations:
    """The rules found in `rows` patients, with the greatest leverage first."""

    mined: Mined
    rows: int
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.mined.conclusions)

    def __repr__(self) -> str:
        return f"<Associations: {counted(len(self), 'rule')} from {counted(self.rows, 'row')}>"

    def head(self, count: int) -> "Associations":
        mined, first = self.mined, slice(count)
        measures = {name: column[first] for name, column in mined.measures.items()}
        cut = replace(
            mined, premises=mined.premises[first], conclusions=mined.conclusions[first], measures=measures
        )
        return replace(self, mined=cut)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each rule: `if` and `then` in the rule language, and the measures."""
        mined, blank = self.mined, self.mined.items.blank
        words = [condition_text(mined.condition(np.array([at]))) for at in range(blank)]
        texts = {
            "if": [" and ".join(words[at] for at in rule if at != blank) for rule in mined.premises.tolist()],
            "then": [words[at] for at in mined.conclusions.tolist()],
        }
        return pd.DataFrame({**texts, **mined.measures}).round({"known_rows": 0}).astype({"known_rows": int})

    @cached_property
    def terms(self) -> dict[str, dict[str, str]]:
        """What the fuzzy words in the rules mean, by column."""
        used = self.mined.items.owners[np.union1d(self.mined.premises, self.mined.conclusions)]
        return {
            variable.name: {term.name: shape_text(term) for term in variable.terms}
            for at, variable in enumerate(self.mined.inputs)
            if at in used and variable.terms
        }

    def legend(self) -> list[str]:
        return [
            printable(f"{spelt(name)}: " + ", ".join(f"{term} = {shape}" for term, shape in terms.items()))
            for name, terms in self.terms.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """An endless conviction, that of a rule without exceptions, is None."""
        rules = [
            {name: None if cell == math.inf else cell for name, cell in rule.items()}
            for rule in self.table.to_dict("records")
        ]
        return {"rows": self.rows, "terms": self.terms, "rules": rules}

    def to_text(self) -> str:
        if not len(self):
            return ""
        lines = [
            [
                *(format(rule[name], form) for name, form in _SHOWN.items()),
                f"if {rule['if']} then {rule['then']}",
            ]
            for rule in self.table.to_dict("records")
        ]
        return "\n".join([*aligned([[*_SHOWN, "rule"], *lines]), "", *self.legend()]).rstrip() + "\n"

    def to_rules(self) -> KnowledgeBase:
        """A `single winner` file whose certainties are the confidences. It has no `otherwise`."""
        mined = self.mined
        owners = np.unique(mined.items.owners[mined.conclusions])
        if not len(owners):
            raise LearningError("no rule was found, so there is no rule file to write. Lower the thresholds.")
        target = mined.inputs[owners[0]]
        if len(owners) > 1 or not target.categories:
            raise LearningError("a rule file concludes one column of categories. Name it with --then COL.")
        inputs = tuple(variable for variable in mined.inputs if variable.name != target.name)
        notes = list(self.notes)
        name = output_name(target.name, [variable.name for variable in inputs], notes)
        output = Output(name, categories=target.categories, reasoning=Reasoning.SINGLE_WINNER)
        drafts = [
            ClassRule(
                mined.condition(premise),
                target.position(mined.items.tests[conclusion].word),
                max(0.01, round(rule["confidence"], 2)),
                ", ".join(f"{name} {rule[name]:{form}}" for name, form in _SHOWN.items()).capitalize() + ".",
            )
            for premise, conclusion, rule in zip(
                mined.premises, mined.conclusions, self.table.to_dict("records"), strict=True
            )
        ]
        about = (
            ("title", f"Associations with {name}"),
            ("learned", f"by associations from {self.rows:,} rows"),
        )
        model = replace(tidied(assemble(inputs, output, drafts)), about=about)
        return KnowledgeBase(with_checksum(write_model(model)), notes=tuple(notes))


def associations(frame: pd.DataFrame, **options: Any) -> Associations:
    """Mine rules between any of a table's columns.

    `options` are `min_support`, `min_confidence`, `min_lift`, `max_conditions`, `then`, `crisp`, `absences` and
    `keep_redundant`, and those of `learn` that describe columns, such as `ignore`.
    """
    frame = require_frame(frame)
    columns = options.pop("columns", None)
    table_options, given = split_options(options)
    if table_options.target is not None or table_options.drop_repeats:
        raise OptionError("associations takes no target or drop_repeats. then=COL chooses the conclusion.")
    checked = make_options(Options, "associations", given)
    if not len(frame):
        raise LearningError("the table has no rows.")
    inputs, values, notes = prepare_columns(*normalised(frame, table_options, columns))
    if len(inputs) < 2:
        raise LearningError(" ".join(["associations need at least two usable columns.", *notes]))
    if (blank := np.isnan(values).all(axis=0)).any():
        values = values[:, ~blank]
        notes.append(f"Left out {counted(int(blank.sum()), 'row')} without a usable value.")
    if np.isnan(values).any():
        notes.append(
            "The table has gaps. Every measure but support uses the rows where a rule's columns are known."
        )
    with one_thread():
        mined = mine(inputs, values, checked, notes)
    return Associations(mined, values.shape[1], tuple(notes))
