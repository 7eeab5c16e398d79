"""What each path does."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.fhir.elements import Json
from fuzzykb.language.identity import Identity
from fuzzykb.service.hooks import Hook
from fuzzykb.service.openapi import openapi
from fuzzykb.service.requests import Call
from fuzzykb.service.rest import Rest
from fuzzykb.service.settings import Settings

HEALTH = "/health"
Headers = list[tuple[bytes, bytes]]

_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
# One typed patient takes less time than handing it to a thread would.
_MOST_BYTES_OF_A_PATIENT = 4096


class Route(NamedTuple):
    """`answer` gives what goes into JSON, or a page's text. It needs no thread for a body that `is_quick`."""

    method: str
    answer: Callable[[Call], Any]
    is_quick: Callable[[bytes], bool]
    file: Identity | None = None
    headers: Headers = _HEADERS


def routes_of(settings: Settings) -> dict[str, Route]:
    routes, hooks = {}, {}
    for name, knowledge in settings.files.items():
        rest, file = Rest(knowledge, settings.as_of), knowledge.identity
        own = file, [*_HEADERS, *_naming(file)]
        routes[f"/rules/{name}"] = Route("GET", _calculator(knowledge), _never, *own)
        routes[f"/rules/{name}/predict"] = Route("POST", rest.predict, _is_one_patient, *own)
        routes[f"/rules/{name}/explain"] = Route("POST", rest.explain, _never, *own)
        if knowledge.bindings.bound:
            hooks[name] = Hook(name, knowledge, settings.as_of)
            routes[f"/cds-services/{name}"] = Route("POST", hooks[name].cards, _never, *own)
    return routes | {
        HEALTH: _fixed({"status": "ok"}),
        "/rules": _fixed(
            {"rules": [_listing(name, own, name in hooks) for name, own in settings.files.items()]}
        ),
        "/cds-services": _fixed({"services": [hook.description() for hook in hooks.values()]}),
        "/openapi.json": _fixed(openapi(settings, hooks)),
    }


def _naming(file: Identity) -> Headers:
    version = [(b"x-rules-version", quote(file.version, " ").strip().encode())] if file.version else []
    return [*version, (b"x-rules-hash", file.hash.encode())]


def _fixed(reply: Json) -> Route:
    return Route("GET", lambda call: reply, lambda body: True)


def _calculator(knowledge: KnowledgeBase) -> Callable[[Call], str]:
    page = cache(lambda: knowledge.export("html").text)
    return lambda call: page()


def _listing(name: str, knowledge: KnowledgeBase, has_hook: bool) -> Json:
    return {
        "name": name,
        **knowledge.identity._asdict(),
        "inputs": [variable.name for variable in knowledge.model.inputs],
        "outputs": [variable.name for variable in knowledge.model.outputs],
        "not_in_records": [variable.name for variable in knowledge.bindings.unbound],
        "cds_service": has_hook,
    }


def _never(body: bytes) -> bool:
    return False


def _is_one_patient(body: bytes) -> bool:
    return len(body) <= _MOST_BYTES_OF_A_PATIENT and body.startswith(b"{") and b"resourceType" not in body
