"""The ASGI application: each request is admitted, read, answered and audited, in that order."""

import asyncio
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import orjson
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from fuzzykb.errors import FuzzyKBError
from fuzzykb.service.access import Access
from fuzzykb.service.audit import Audit
from fuzzykb.service.errors import Refusal
from fuzzykb.service.requests import MOST_BYTES, Call
from fuzzykb.service.routes import HEALTH, Headers, Route, routes_of
from fuzzykb.service.settings import Settings

_MOST_HELD_BYTES = 16 * MOST_BYTES
# Larger records, and longer lists, take turns in one thread of their own.
_MOST_BYTES_OF_A_RECORD, _MOST_BYTES_OF_A_LIST = 2_000_000, 2_000
_THREADS = 4

_log = logging.getLogger("fuzzykb.service")


def application(settings: Settings) -> ASGIApp:
    service = Service(settings)
    if not settings.origins:
        return service
    return CORSMiddleware(
        service,
        allow_origins=settings.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization"],
        expose_headers=["X-Rules-Version", "X-Rules-Hash"],
    )


class Service:
    """Every path is known at the start, so a dict does the routing."""

    def __init__(self, settings: Settings) -> None:
        self._routes, self._access = routes_of(settings), Access(settings)
        self._audit = Audit(settings.audit) if settings.audit else None
        self._usual, self._large = ThreadPoolExecutor(_THREADS), ThreadPoolExecutor(1)
        self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        call, route, status, extra = Call(query=scope["query_string"]), None, 200, []
        try:
            asked = dict(scope["headers"])
            route = await self._admit(scope, asked, call)
            if int(asked.get(b"content-length", 0)) > MOST_BYTES:
                raise _too_large()
            kind, content = await self._answer(route, scope, receive, call)
        except ClientDisconnect:
            return
        except Exception as error:
            refusal = _refusal_for(error)
            call.audit["error"], status, extra = refusal.code, refusal.status, _hints(refusal, route)
            kind, content = _encoded(refusal.to_dict())
        if self._audit and scope["path"] != HEALTH:
            try:
                await self._audit.record(self._audited(scope, route, status, call))
            except OSError as error:
                _log.error("The audit file can't be written: %s", error)
                refusal = Refusal("not_audited", "the audit file can't be written, so nothing is answered.")
                status, (kind, content) = refusal.status, _encoded(refusal.to_dict())
        headers = [(b"content-type", kind), (b"content-length", b"%d" % len(content)), *extra]
        await send(
            {
                "type": "http.response.start",
                "status": status,
                "headers": headers + route.headers if route else headers,
            }
        )
        await send({"type": "http.response.body", "body": content})

    async def _admit(self, scope: Scope, headers: dict[bytes, bytes], call: Call) -> Route:
        path = scope["path"]
        self._access.check_host(headers.get(b"host", b""), scope["server"][0])
        if not self._access.is_open and path != HEALTH:
            call.audit["caller"] = await self._access.caller(headers.get(b"authorization", b""), path)
        route = self._routes.get(path) or self._routes.get(path.removesuffix("/"))
        if route is None:
            raise Refusal("not_found", "nothing is served here. /rules and /cds-services list what is.")
        return route

    async def _answer(self, route: Route, scope: Scope, receive: Receive, call: Call) -> tuple[bytes, bytes]:
        if scope["method"] != route.method and (scope["method"], route.method) != ("HEAD", "GET"):
            raise Refusal("wrong_method", f"this path takes {route.method}.")
        parts, size, has_more = [], 0, route.method == "POST"
        try:
            while has_more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ClientDisconnect
                parts.append(message.get("body", b""))
                size += len(parts[-1])
                self._held_bytes += len(parts[-1])
                if size > MOST_BYTES:
                    raise _too_large()
                if self._held_bytes > _MOST_HELD_BYTES and size > _MOST_BYTES_OF_A_RECORD:
                    raise Refusal("busy", "too many large requests are waiting. Try again soon.")
                has_more = message.get("more_body", False)
            call.body = b"".join(parts)
            del parts
            if route.is_quick(call.body):
                return _encoded(route.answer(call))
            most = _MOST_BYTES_OF_A_LIST if call.body.lstrip().startswith(b"[") else _MOST_BYTES_OF_A_RECORD
            threads = self._large if size > most else self._usual
            return await asyncio.wrap_future(threads.submit(lambda: _encoded(route.answer(call))))
        finally:
            self._held_bytes -= size

    def _audited(self, scope: Scope, route: Route | None, status: int, call: Call) -> dict[str, Any]:
        """A path that is not served, and any query, may hold a patient's values."""
        file = route.file if route else None
        return {
            "client": (scope["client"] or [None])[0],
            "caller": None,
            "route": scope["path"] if scope["path"] in self._routes or route else None,
            "version": file and file.version,
            "hash": file and file.hash,
            "http_status": status,
            **call.audit,
        }


def _encoded(reply: object) -> tuple[bytes, bytes]:
    if isinstance(reply, str):
        return b"text/html; charset=utf-8", reply.encode()
    return b"application/json", orjson.dumps(reply, option=orjson.OPT_SERIALIZE_NUMPY)


def _too_large() -> Refusal:
    return Refusal("too_large", f"the body is over the limit of {MOST_BYTES:,} bytes.")


def _refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, FuzzyKBError):
        return Refusal.of(error)
    # An exception's message may quote a value, so only its kind and its path through the code are logged.
    _log.error(
        "%s while answering:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
    return Refusal("internal", "this is a fault in fuzzykb. The service's log shows where.")


def _hints(refusal: Refusal, route: Route | None) -> Headers:
    if refusal.code == "unauthorized":
        return [(b"www-authenticate", b"Bearer")]
    return [(b"allow", route.method.encode())] if route and refusal.code == "wrong_method" else []
