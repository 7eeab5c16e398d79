"""A foreign system as its reader found it, before names are checked and operators agreed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from fuzzykb.errors import RulesError
from fuzzykb.model import Condition, Formula, Is, Term
from fuzzykb.model.names import name_key

T = TypeVar("T")

# Beside the Mamdani defuzzifiers, these two ways to reach a number.
AVERAGE, SUM = "weighted average", "weighted sum"
PREVIOUS_ROW = "An output that keeps the previous row's value is not supported: rows never affect each other."


class Refusal(RulesError):
    """A feature that can't be carried over. In a draft it stands for that feature, and counts only if used."""

    def __init__(self, line: int | None, message: str) -> None:
        super().__init__(message, line=line)
        self.line = line or 0


def required(found: T | Refusal) -> T:
    if isinstance(found, Refusal):
        raise found
    return found


# For each word after `using ... for`, the choice in our own words.
Steps = dict[str, str | Refusal]


def translated(word: str, words: Mapping[str, str], what: str, line: int | None) -> str | Refusal:
    """`words` goes from a format's word, in any letter case, to ours."""
    found = next((ours for theirs, ours in words.items() if theirs.lower() == word.lower()), None)
    return found or Refusal(line, f'"{word}" is not supported as {what}.')


@dataclass
class DraftTerm:
    """Rules name a term or a variable by its `key`. A Sugeno output's term means a formula."""

    key: str
    name: str
    meaning: Term | Formula | Refusal
    line: int


@dataclass
class DraftVariable:
    key: str
    name: str
    line: int
    range: tuple[float, float] | None = None
    terms: list[DraftTerm] = field(default_factory=list)
    steps: Steps = field(default_factory=dict)
    default: float | None = None
    clamps: bool = False
    comment: str = ""


@dataclass
class DraftRule:
    """Each conclusion comes with its weight. A condition of None always holds."""

    name: str
    line: int
    condition: Condition | None
    conclusions: list[tuple[Is, float]]
    steps: Steps
    weight: float = 1.0  # where the format has one for the whole rule


@dataclass
class ForeignModel:
    """With `chains`, a test of an output reads how strongly the earlier rules concluded that term."""

    title: str = ""
    inputs: list[DraftVariable] = field(default_factory=list)
    outputs: list[DraftVariable] = field(default_factory=list)
    rules: list[DraftRule] = field(default_factory=list)
    chains: bool = False
    notes: list[str] = field(default_factory=list)


Keyed = TypeVar("Keyed", DraftTerm, DraftVariable)


def find(items: list[Keyed], key: object, what: str, line: int | None) -> Keyed:
    """The item with that key, in another letter case if need be."""
    found = [item for item in items if item.key == key]
    found = found or [item for item in items if name_key(item.key) == name_key(key)]
    if len(found) != 1:
        raise Refusal(line, f'The {what} "{key}" is {"declared twice" if found else "not declared"}.')
    return found[0]


class Names:
    """Hands out names that differ in more than letter case."""

    def __init__(self, *reserved: str) -> None:
        self._counts = dict.fromkeys(map(name_key, reserved), 1)

    def take(self, wish: str) -> str:
        name = wish
        while name_key(name) in self._counts:
            self._counts[name_key(wish)] += 1
            name = f"{wish}_{self._counts[name_key(wish)]}"
        self._counts[name_key(name)] = 1
        return name
