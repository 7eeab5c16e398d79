"""Other tools' fuzzy systems as knowledge bases."""

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.api.saving import with_checksum
from fuzzykb.errors import LimitError
from fuzzykb.files import FilePath
from fuzzykb.interchange.importing import import_source, written
from fuzzykb.language import Source


def import_file(path: FilePath) -> KnowledgeBase:
    """Read a .fis, .fcl or .fll file. `notes` says where the result behaves differently from the original."""
    text, notes = import_source(Source.from_file(path))
    return KnowledgeBase(with_checksum(text), notes=notes)


def from_skfuzzy(system: object) -> KnowledgeBase:
    """Convert a scikit-fuzzy `ControlSystem`, or the one that a `ControlSystemSimulation` runs."""
    from fuzzykb.interchange.scikit_fuzzy import read_control_system

    try:
        text, notes = written(read_control_system(system), "scikit-fuzzy")
    except RecursionError:
        raise LimitError("This system has a rule that is nested too deeply.") from None
    return KnowledgeBase(with_checksum(text), notes=notes)
