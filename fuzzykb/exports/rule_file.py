"""What every export is made from."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fuzzykb.backends.javascript import literal
from fuzzykb.engine import Engine
from fuzzykb.language.identity import Identity
from fuzzykb.model import Output, RuleBase
from fuzzykb.reasoning import reasoner_for


class OutputColumns(NamedTuple):
    """The names that `predict` gives one output's results."""

    answer: str
    scores: list[str]
    status: str
    rule: str
    detail: str


class RuleFile(NamedTuple):
    """`name` is what messages call it, and `columns` are those of `predict`."""

    name: str
    identity: Identity
    engine: Engine
    columns: Sequence[str]

    @property
    def model(self) -> RuleBase:
        return self.engine.model

    @property
    def facts(self) -> list[str]:
        """Its title, version and hash, as lines for a comment. Each is quoted, so it holds no line break or tag."""
        return [f"{name}: {literal(own)}" for name, own in self.identity._asdict().items() if own]

    @property
    def outputs(self) -> Iterator[tuple[Output, OutputColumns]]:
        names = iter(self.columns)
        for output in self.model.outputs:
            answer, *scores, status, rule, detail = islice(names, len(output.categories) + 4)
            yield output, OutputColumns(answer, scores, status, rule, detail)

    def rule_names(self, output: Output) -> list[str]:
        """In the order in which the program counts them."""
        return [rule.name for rule in reasoner_for(output)(self.model, output).rules_and_default]
