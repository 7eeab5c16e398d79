"""What a check says."""

from dataclasses import dataclass

from fuzzykb.model import Label, Output, Rule
from fuzzykb.reasoning import reasoner_for


@dataclass(frozen=True)
class Finding:
    """`level` is `error` (the file doesn't load), `finding` or `hint`. A hint fails no check.

    `patient` shows the fault, as `explain` takes one.
    """

    line: int
    kind: str
    message: str
    fix: str
    level: str = "finding"
    patient: dict[str, Label] | None = None


def mention(rule: Rule) -> str:
    return f"rule {rule.name} (line {rule.line})"


def one_rule_decides(output: Output) -> bool:
    """Whether rules compete for an output. Otherwise every rule that fires takes part."""
    return reasoner_for(output).one_rule_decides
