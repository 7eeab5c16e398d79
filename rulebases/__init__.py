"""Ready rule files, in a folder for each speciality. `fuzzykb.load` and every command take their names."""

from pathlib import Path
from typing import NamedTuple

from fuzzykb.language import Source, read_model
from fuzzykb.language.used_files import ready_paths as paths
from fuzzykb.model.names import name_key

__all__ = ["Entry", "find", "paths", "search", "titles"]


class Entry(NamedTuple):
    name: str
    title: str
    speciality: str


def search(words: str = "") -> list[Entry]:
    """By speciality, the files that have every word in their name, their `about`, or a variable's name or label."""
    found = []
    for name, path in paths().items():
        model = read_model(Source.from_file(path))
        about, variables = dict(model.about), [*model.inputs, *model.outputs]
        entry = Entry(
            name,
            about.get("title", ""),
            about.get("speciality", path.parent.name.replace("_", " ").capitalize()),
        )
        texts = [
            *entry,
            *(text for _, text in model.about),
            *(f"{v.name} {v.display or ''}" for v in variables),
        ]
        if all(_plain(word) in _plain(" ".join(texts)) for word in words.split()):
            found.append(entry)
    return sorted(found, key=lambda entry: entry.speciality)


def _plain(text: str) -> str:
    """So that `curb-65` finds `curb65`, and `hemo` finds `haemo`."""
    return name_key(text).replace("-", "").replace("_", "").replace("ae", "e").replace("oe", "e")


def titles() -> dict[str, str]:
    """Each ready file's title by its name."""
    return {entry.name: entry.title for entry in sorted(search())}


def find(name: object) -> Path | None:
    """The ready file that a name stands for. A file of the user's own with that name comes first."""
    ready = paths().get(name.lower()) if isinstance(name, str) else None
    return None if ready is None or Path(str(name)).is_file() else ready
