"""uvicorn's HTTP protocol, with the limits that it lacks: on a request's headers, and on a client's time."""

import asyncio
from http import HTTPStatus

import orjson
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from fuzzykb.service.errors import Refusal

MOST_HEADER_BYTES = 64_000
MOST_SECONDS = 30

_SECONDS_BETWEEN_CHECKS = 1.0


class LimitedProtocol(HttpToolsProtocol):
    """One slow timer for each connection costs less than a timeout for each request."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._is_reading, self._in_headers, self._header_bytes, self._waited = True, True, 0, 0.0
        self._timer = self.loop.call_later(_SECONDS_BETWEEN_CHECKS, self._check_time)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        self._is_reading = True
        if self._in_headers:
            self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > MOST_HEADER_BYTES:
            self._refuse(Refusal("headers_too_large", f"the headers are over {MOST_HEADER_BYTES:,} bytes."))

    def on_headers_complete(self) -> None:
        self._in_headers, self._header_bytes = False, 0
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._is_reading, self._in_headers, self._waited = False, True, 0.0
        super().on_message_complete()

    def _check_time(self) -> None:
        """Only time spent waiting for the client counts: for its request, or for it to take the reply."""
        self._timer = self.loop.call_later(_SECONDS_BETWEEN_CHECKS, self._check_time)
        if self._is_reading or self.transport.get_write_buffer_size():
            self._waited += _SECONDS_BETWEEN_CHECKS
        if self._waited >= MOST_SECONDS:
            self._refuse(Refusal("too_slow", f"the request took over {MOST_SECONDS} seconds to arrive."))

    def _refuse(self, refusal: Refusal) -> None:
        if self.transport.is_closing() or self.transport.get_write_buffer_size():
            self.transport.abort()
            return
        body = orjson.dumps(refusal.to_dict())
        head = (
            f"HTTP/1.1 {refusal.status} {HTTPStatus(refusal.status).phrase}\r\n"
            f"content-type: application/json\r\ncontent-length: {len(body)}\r\nconnection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + body)
        self.transport.close()
