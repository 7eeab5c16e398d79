"""What names a rule file in an audit."""

from hashlib import sha256
from typing import NamedTuple

from fuzzykb.language.source import Source
from fuzzykb.model import RuleBase

# Enough of a hash for a person to tell two files apart.
_SHOWN_DIGITS = 12


class Identity(NamedTuple):
    """`hash` is the SHA-256 of the text, in UTF-8, followed by the hash of each file that it uses."""

    title: str | None
    version: str | None
    hash: str

    def __str__(self) -> str:
        words = [self.title, self.version and f"version {self.version}", f"hash {self.hash[:_SHOWN_DIGITS]}"]
        return ", ".join(filter(None, words))

    @property
    def columns(self) -> dict[str, str | None]:
        """What `predict` adds to every row for an audit."""
        return {f"file.{name}": own for name, own in self._asdict().items()}


def identity_of(source: Source, model: RuleBase) -> Identity:
    about, content = dict(model.about), source.text + "".join(use.digest for use in model.uses)
    digest = sha256(content.encode(errors="surrogatepass")).hexdigest()
    return Identity(about.get("title"), about.get("version"), digest)
