"""The whole of learning, from a prepared table to the text of a rule file."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from numbers import Integral
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from fuzzykb.errors import OptionError
from fuzzykb.language import write_model
from fuzzykb.language.splicing import splice
from fuzzykb.learners import METHODS, find_method, find_selector
from fuzzykb.learners.common.base_rules import HEADING, BaseRules
from fuzzykb.learners.common.canonical import canonical, in_table_order
from fuzzykb.learners.common.options import SharedOptions, make_options, specs_of
from fuzzykb.learners.common.task import Progress, Task
from fuzzykb.learners.finishing.blanks import blank_columns
from fuzzykb.learners.finishing.safeguards import fit_safely
from fuzzykb.learners.finishing.steps import finish, finish_around
from fuzzykb.learners.refit.numbers import refit
from fuzzykb.model import Output, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.names import counted, listed, name_key, show
from fuzzykb.model.variables import AND_OPERATORS
from fuzzykb.tables import Dataset
from fuzzykb.tables.image_columns import ABOUT_FIELD

_EARLIER = "Of an earlier version: "


@dataclass(frozen=True)
class LearnerConfig:
    """`options` holds the method's and the selector's; None leaves one at its default."""

    method: str
    select: str | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise OptionError(f"the seed must be a whole number, 0 or more, not {self.seed!r}.")

    def selector_options(self) -> dict[str, Any]:
        names = specs_of(find_selector(self.select).Options) if self.select else {}
        return {name: value for name, value in self.options.items() if name in names}

    def options_for(self, options: Any) -> Any:
        """The method's `Options`. Anything that neither it nor the selector takes is an error."""
        foreign = self.selector_options().keys() - specs_of(options).keys()
        return make_options(options, self.method, {k: v for k, v in self.options.items() if k not in foreign})

    def start(
        self,
        table: Dataset,
        weights: Floats | None = None,
        progress: Progress = lambda share: None,
        expert: BaseRules | None = None,
    ) -> Task:
        """The task for the method: in canonical order, and with only the inputs that the selector keeps."""
        weights = np.ones(len(table.y)) if weights is None else weights
        data, rows = canonical(table, weights, only_rows=expert is not None)
        declared = tuple(category.label for category in table.target.categories)
        task = Task(data, weights[rows], np.random.default_rng(self.seed), progress, declared=declared)
        task = replace(task, expert=expert.reordered(rows)) if expert else task
        if not self.select:
            return task
        selector = find_selector(self.select)
        options = make_options(selector.Options, self.select, self.selector_options())
        selecting = replace(task, progress=lambda share: progress(share / 2), wrapper=self._wrapper())
        kept = np.unique(selector.select(selecting, options))
        blanks = make_options(SharedOptions, self.method, {"learn_blanks": self.options.get("learn_blanks")})
        kept = np.union1d(kept, blank_columns(data, blanks.learn_blanks)).astype(np.intp)
        inputs = tuple(data.inputs[at] for at in kept)
        chosen = {variable.name for variable in inputs}
        names = listed([variable.name for variable in table.inputs if variable.name in chosen])
        task.notes.append(f"{self.select} kept {len(kept)} of {counted(len(data.inputs), 'input')}: {names}.")
        return replace(
            task,
            data=replace(data, inputs=inputs, values=data.values[kept]),
            selected=True,
            dropped=tuple(variable.name for variable in table.inputs if variable.name not in chosen),
            progress=lambda share: progress((1 + share) / 2),
        )

    def _wrapper(self) -> Any:
        method: Any = find_method(self.method) if name_key(self.method) in METHODS else None
        if not hasattr(method, "wrapper"):
            return None
        return partial(method.wrapper, options=self.options_for(method.Options))

    def learn(
        self, data: Dataset, weights: Floats | None = None, progress: Progress = lambda share: None
    ) -> tuple[str, list[str]]:
        """The rule file's text, and the notes that it carries."""
        method = find_method(self.method)
        options = self.options_for(method.Options)
        if not data.target.categories and not method.TAKES_NUMBERS:
            raise OptionError(
                f'{self.method} learns classes, and "{data.target.name}" is a number. Use --method scorecard, '
                "or --categorical if its values are classes."
            )
        with one_thread():
            task = self.start(data, weights, progress)
            model = in_table_order(finish(fit_safely(method, task, options, data), task), data)
        about = self._about(task, f"by {name_key(self.method)}", weights is not None)
        model = replace(model, about=(("title", f"Rules for {data.target.name}"), *about), comment=HEADING)
        return write_model(model), list(dict.fromkeys(task.notes))

    def learn_around(
        self,
        data: Dataset,
        expert: BaseRules,
        weights: Floats | None = None,
        progress: Progress = lambda share: None,
    ) -> tuple[str, list[str]]:
        """The expert's text with learned or refitted rules spliced in, and the notes that it carries."""
        with one_thread():
            task = self.start(data, weights, progress, expert)
            expert = task.expert or expert
            model = (
                refit(task, expert)
                if expert.refit
                else expert.merged(self._fit_around(task, expert.output, data))
            )
            model = finish_around(model, task, expert)
        how = "by refitting" if expert.refit else f"by {name_key(self.method)}"
        return self._spliced(model, task, expert, how, weights is not None)

    def _spliced(
        self, model: RuleBase, task: Task, expert: BaseRules, how: str, weighted: bool
    ) -> tuple[str, list[str]]:
        # What a learned file's notes say, such as how well it did, was about the rules that it had then.
        was_learned = any(field == "learned" for field, _ in expert.model.about)
        kept = [
            (field, _EARLIER + text.removeprefix(_EARLIER) if was_learned and field == "note" else text)
            for field, text in expert.model.about
            if field != "learned"
        ]
        model = replace(model, about=tuple(dict.fromkeys((*kept, *self._about(task, how, weighted)))))
        return splice(expert.source, expert.model, model), list(dict.fromkeys(task.notes))

    def _fit_around(self, task: Task, output: Output, data: Dataset) -> RuleBase:
        method, fitting = find_method(self.method), method_for(output)
        if getattr(method, "LEARNS_AROUND", None) != output.reasoning:
            reason = (
                "its rules work another way"
                if hasattr(method, "LEARNS_AROUND")
                else "it places terms of its own"
            )
            raise OptionError(
                f'{self.method} can\'t learn rules for {output.name}, which is decided "by {output.reasoning}" in the '
                f"file's terms: {reason}. Use {f'--method {fitting}, or ' if fitting else ''}--refit for its numbers."
            )
        options = self.options_for(method.Options)
        if output.and_operator != AND_OPERATORS[0] and options.max_conditions > 1:
            raise OptionError(
                f"{self.method} joins conditions by their product. For this file, use --max-conditions 1."
            )
        return fit_safely(method, task, options, data)

    def _about(self, task: Task, how: str, weighted: bool) -> tuple[tuple[str, str], ...]:
        settings = {"seed": self.seed, "select": self.select, **dict(sorted(self.options.items()))}
        words = [f"{name} {_spelt(value)}" for name, value in settings.items() if value not in (None, ())]
        data = task.data
        return (
            ("learned", ", ".join([f"{how} from {len(data.y):,} {'weighted ' * weighted}rows", *words])),
            *([(ABOUT_FIELD, data.image_source)] if data.image_source else []),
            *(("note", note) for note in dict.fromkeys(task.notes)),
            ("fingerprint", data.fingerprint),
        )


def method_for(output: Output) -> str | None:
    """The method that can learn rules for an output of an expert's file."""
    return next(
        (m for m in METHODS if getattr(find_method(m), "LEARNS_AROUND", None) == output.reasoning), None
    )


def _spelt(value: object) -> str:
    return listed(list(map(show, value))) if isinstance(value, list | tuple) else show(value)


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads would add up in another order, and the same seed would no longer give the same file."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
