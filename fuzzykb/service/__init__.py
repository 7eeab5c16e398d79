"""The HTTP service of `fuzzykb serve`: REST and CDS Hooks. docs/service.md describes it.

`app.py`, `connections.py`, `server.py` and `signed_tokens.py` need the extra `fuzzykb[serve]`.
"""

from importlib.util import find_spec

from fuzzykb.errors import SetupError


def require_extra() -> None:
    if not all(map(find_spec, ("cryptography", "httptools", "jwt", "starlette", "uvicorn"))):
        raise SetupError(
            "the service needs the extra fuzzykb[serve]. In its clone, run: pip install '.[serve]'"
        )
