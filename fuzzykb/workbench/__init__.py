"""A local page for editing a rule file. Only `server` and `guard` need the extra `fuzzykb[edit]`."""

from importlib.util import find_spec

from fuzzykb.errors import SetupError


def require_extra() -> None:
    if not all(map(find_spec, ("nicegui", "starlette", "uvicorn"))):
        raise SetupError(
            "the workbench needs the extra fuzzykb[edit]. In its clone, run: pip install '.[edit]'"
        )
