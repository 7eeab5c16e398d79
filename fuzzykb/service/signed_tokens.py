"""CDS Hooks' signed JWTs. Keys come only from local files, and a token's `jku` is never followed."""

import os
import sqlite3
import threading
import time
from hashlib import sha256
from typing import Any

import jwt
import orjson

from fuzzykb.errors import FileError, OptionError
from fuzzykb.service.settings import Settings

# By the key's curve or type. CDS Hooks forbids `none` and every symmetric algorithm.
_ALGORITHMS = {
    "RSA": ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
    "P-256": ["ES256"],
    "P-384": ["ES384"],
    "P-521": ["ES512"],
    "Ed25519": ["EdDSA"],
}
_CLOCK_SKEW = 5
# A token must be remembered until it expires. HL7's guidance is an hour at most.
_LONGEST_LIFE = 3600


class SignedTokens:
    """The tokens that were used are kept in SQLite, so that no other worker takes one, nor this after a restart."""

    def __init__(self, settings: Settings) -> None:
        self._keys = {issuer: _keys_in(text, issuer) for issuer, text in settings.issuers.items()}
        self._urls = settings.urls or (settings.address, settings.address.replace("127.0.0.1", "localhost"))
        self._turn = threading.Lock()
        try:
            os.makedirs(os.path.dirname(settings.used_tokens) or ".", 0o700, exist_ok=True)
            self._used = sqlite3.connect(settings.used_tokens, check_same_thread=False)
            self._used.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS used (token BLOB PRIMARY KEY, expires REAL);"
                "CREATE INDEX IF NOT EXISTS by_expiry ON used (expires);"
            )
        except (OSError, sqlite3.Error) as error:
            raise FileError(f"cannot keep used tokens in {settings.used_tokens}: {error}") from None

    def close(self) -> None:
        self._used.close()

    def issuer_of(self, token: bytes, path: str) -> str | None:
        """None unless a trusted issuer signed it for this very route, and it is fresh and unused."""
        try:
            unchecked = jwt.decode_complete(token, options={"verify_signature": False})
            issuer = unchecked["payload"]["iss"]
            key = self._keys[issuer][unchecked["header"]["kid"], unchecked["header"]["alg"]]
            claims = jwt.decode(
                token,
                key,
                [key.algorithm_name],
                issuer=issuer,
                audience=[url + path for url in self._urls],
                leeway=_CLOCK_SKEW,
                options={"require": ["iss", "aud", "exp", "iat", "jti"]},
            )
            expires = float(claims["exp"])
        except (jwt.PyJWTError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
            return None
        is_valid = expires <= time.time() + _LONGEST_LIFE + _CLOCK_SKEW and self._is_first_use(
            claims, expires
        )
        return str(issuer) if is_valid else None

    def _is_first_use(self, claims: dict[str, Any], expires: float) -> bool:
        digest = sha256(ascii((self._urls[0], claims["iss"], claims["jti"])).encode()).digest()
        with self._turn, self._used:
            self._used.execute("DELETE FROM used WHERE expires < ?", [time.time() - 2 * _CLOCK_SKEW])
            return (
                self._used.execute("INSERT OR IGNORE INTO used VALUES (?, ?)", [digest, expires]).rowcount
                == 1
            )


def _keys_in(text: bytes, issuer: str) -> dict[tuple[str, str], jwt.PyJWK]:
    """Each signing key of a JWK Set by its `kid` and each algorithm that it may be used with."""
    keys: dict[tuple[str, str], jwt.PyJWK] = {}
    try:
        for entry in (entry for entry in orjson.loads(text)["keys"] if entry.get("use", "sig") == "sig"):
            algorithms = [
                name for name in _ALGORITHMS[entry.get("crv", entry["kty"])] if name == entry.get("alg", name)
            ]
            if "d" in entry or not algorithms:
                raise ValueError
            keys |= {(entry["kid"], name): jwt.PyJWK(entry, name) for name in algorithms}
    except (jwt.PyJWTError, AttributeError, KeyError, TypeError, ValueError):
        keys = {}
    if not keys:
        raise OptionError(
            f'the keys of {issuer} must be a JWK Set of public RSA or elliptic-curve keys, each with a "kid".'
        )
    return keys
