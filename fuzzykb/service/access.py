"""Who may ask."""

import asyncio
import secrets
from functools import lru_cache

from fuzzykb.service.errors import Refusal
from fuzzykb.service.settings import Settings


class Access:
    def __init__(self, settings: Settings) -> None:
        self._hosts, self._token = settings.host_names, settings.token and settings.token.encode()
        self._signed = None
        if settings.issuers:
            from fuzzykb.service.signed_tokens import SignedTokens

            self._signed = SignedTokens(settings)
        self.is_open = not (self._token or self._signed)

    def close(self) -> None:
        if self._signed:
            self._signed.close()

    def check_host(self, header: bytes, own_address: str) -> None:
        """A web page can point its own name at this machine (DNS rebinding), but must then send that name."""
        name = _name_in(header)
        if name not in self._hosts and name != own_address:
            raise Refusal("bad_host", "the service doesn't go by this name. --url gives it one.", "Host")

    async def caller(self, header: bytes, path: str) -> str:
        """Who a request's `Authorization` shows it to be from. A refusal never says what was wrong with it."""
        scheme, _, token = header.partition(b" ")
        if scheme.lower() == b"bearer":
            if self._token and secrets.compare_digest(token.strip(), self._token):
                return "token"
            if self._signed and (
                issuer := await asyncio.to_thread(self._signed.issuer_of, token.strip(), path)
            ):
                return issuer
        raise Refusal("unauthorized", "this needs a valid bearer token.", "Authorization")


@lru_cache(maxsize=64)
def _name_in(host: bytes) -> str:
    name, colon, port = host.decode("latin_1").lower().rpartition(":")
    return (name if colon and port.isdigit() else name + colon + port).removeprefix("[").removesuffix("]")
