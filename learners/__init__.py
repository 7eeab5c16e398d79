"""The ways to learn rules and to select inputs. Each is one folder or module, and one line here."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, Protocol

from fuzzykb.errors import OptionError
from fuzzykb.learners.common.task import Task
from fuzzykb.model import RuleBase
from fuzzykb.model.cells import Integers
from fuzzykb.model.names import name_key, suggest

METHODS = {
    "scorecard": "scorecard.method",
    "aci": "aci.method",
    "cosine": "cosine.method",
    "daco": "daco.method",
    "apriori": "apriori.method",
    "anfis": "anfis.method",
    "anfis-ga": "anfis.genetic",
}
SELECTORS = {"dfs": "selectors.dfs", "coa": "selectors.coa", "woa": "selectors.woa"}
DEFAULT_METHOD = "scorecard"


class Method(Protocol):
    """`TITLE` starts the names of its scikit-learn classes.

    A method that can learn in an expert's file also has `LEARNS_AROUND`, the way of reasoning that it needs.
    One that judges subsets of inputs for `dfs` has `wrapper(task, options)`.
    """

    TITLE: str
    TAKES_NUMBERS: bool
    GIVES_PROBABILITIES: bool
    Options: Any

    def fit(self, task: Task, options: Any) -> RuleBase: ...


class Selector(Protocol):
    TITLE: str
    Options: Any

    def select(self, task: Task, options: Any) -> Integers:
        """The positions of the inputs to keep: at least one."""


def find_method(name: str) -> Method:
    return _find(name, METHODS, "method")  # type: ignore[no-any-return]


def find_selector(name: str) -> Selector:
    return _find(name, SELECTORS, "selector")  # type: ignore[no-any-return]


def _find(name: str, modules: Mapping[str, str], noun: str) -> Any:
    if name_key(name) not in modules:
        raise OptionError(f'"{name}" is not a {noun}. {suggest(name, modules, f"The {noun}s are")}')
    return import_module(f"{__name__}.{modules[name_key(name)]}")
