"""Learn readable fuzzy rules from a table, edit them, and see why each patient got their answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fuzzykb.errors import FuzzyKBError

if TYPE_CHECKING:
    from fuzzykb.api.associating import associations
    from fuzzykb.api.cards import card
    from fuzzykb.api.evaluating import evaluate
    from fuzzykb.api.importing import from_skfuzzy, import_file
    from fuzzykb.api.knowledge_base import KnowledgeBase, load
    from fuzzykb.api.learning import learn, read_table
    from fuzzykb.explanation import Explanation
    from fuzzykb.language import RuleFileError
    from fuzzykb.report.card_sheet import card_sheet
    from fuzzykb.report.document import Report
    from fuzzykb.report.graphs import rule_graph
    from fuzzykb.report.patient import PatientReport

__all__ = [
    "Explanation",
    "FuzzyKBError",
    "KnowledgeBase",
    "PatientReport",
    "Report",
    "RuleFileError",
    "associations",
    "card",
    "card_sheet",
    "evaluate",
    "from_skfuzzy",
    "import_file",
    "learn",
    "load",
    "read_table",
    "rule_graph",
]

# Imported on first use, so that a command loads only what it needs.
_HOMES = {
    "Explanation": "explanation",
    "KnowledgeBase": "api.knowledge_base",
    "PatientReport": "report.patient",
    "Report": "report.document",
    "RuleFileError": "language",
    "associations": "api.associating",
    "card": "api.cards",
    "card_sheet": "report.card_sheet",
    "evaluate": "api.evaluating",
    "from_skfuzzy": "api.importing",
    "import_file": "api.importing",
    "learn": "api.learning",
    "load": "api.knowledge_base",
    "read_table": "api.learning",
    "rule_graph": "report.graphs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fuzzykb' has no attribute {name!r}")
    return getattr(import_module(f"fuzzykb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
