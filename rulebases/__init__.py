"""Ready rule files. `fuzzykb.load` and every command take their names in place of a path."""

from pathlib import Path

from fuzzykb.language import Source, read_model
from fuzzykb.language.used_files import ready_paths as paths

__all__ = ["find", "paths", "titles"]


def titles() -> dict[str, str]:
    """Each ready file's title by its name."""
    models = {name: read_model(Source.from_file(path)) for name, path in paths().items()}
    return {name: dict(model.about).get("title", "") for name, model in models.items()}


def find(name: object) -> Path | None:
    """The ready file that a name stands for. A file of the user's own with that name comes first."""
    ready = paths().get(name.lower()) if isinstance(name, str) else None
    return None if ready is None or Path(str(name)).is_file() else ready
