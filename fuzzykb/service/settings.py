"""What a service is started with. Each worker gets a copy, so all serve the very texts that were tested."""

import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.errors import OptionError
from fuzzykb.fhir.elements import as_of_time
from fuzzykb.model.names import counted, listed


@dataclass(frozen=True)
class Settings:
    """`urls` are those that clients know the service by, and `issuers` gives each trusted one's JWK Set."""

    files: dict[str, KnowledgeBase]
    host: str = "127.0.0.1"
    port: int = 0
    urls: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)
    issuers: dict[str, bytes] = field(default_factory=dict)
    used_tokens: str = ":memory:"
    audit: str | None = None
    as_of: str | None = None
    certificate: str | None = None
    key: str | None = None

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise OptionError("FUZZYKB_TOKEN must be ASCII letters, digits and signs, with no space.")
        if not (self.is_loopback or self.token or self.issuers):
            raise OptionError(
                f'other machines can reach "{self.host}". Set FUZZYKB_TOKEN, or name a CDS client with --trust.'
            )
        for url in self.urls:
            if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[^?#\s]*)?", url) or not _host_of(url):
                raise OptionError(f'"{url}" is no URL. Write it as in https://cds.example.org')
        for origin in self.origins:
            if not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
                raise OptionError(f'"{origin}" is no origin. Name each one, as in https://ehr.example.org')
        as_of_time(self.as_of)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.certificate else 'http'}://{host}:{self.port}"

    @property
    def host_names(self) -> set[str]:
        """What a request's `Host` may name, besides the address that it arrived at."""
        return {"localhost", "127.0.0.1", "::1", self.host.lower(), *map(_host_of, self.urls)}


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def tested_files(paths: Sequence[str]) -> dict[str, KnowledgeBase]:
    """Each file by its name in a route. One whose cases fail is an error."""
    files: dict[str, KnowledgeBase] = {}
    for path in paths:
        knowledge = load(path)
        stem = Path(knowledge.name).name.removesuffix(".rules")
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", stem).strip(".-") or "rules"
        if name in files:
            raise OptionError(f'two files would both be served as "{name}". Rename one.')
        if failed := [f'"{result.name}"' for result in knowledge.test() if not result.passed]:
            raise OptionError(
                f"{path} is not served, since it fails {counted(len(failed), 'case')}: {listed(failed, most=4)}. "
                "fuzzykb test shows why.",
                file=path,
            )
        files[name] = knowledge
    return files
