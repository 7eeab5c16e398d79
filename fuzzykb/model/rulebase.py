"""Rules, cases, and the whole that a file holds."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from fuzzykb.model.expressions import And, Condition, Expression, Formula, IsMissing, all_of, walk
from fuzzykb.model.lookup import Row, Table
from fuzzykb.model.names import Label
from fuzzykb.model.shorthands import Named
from fuzzykb.model.timing import Duration
from fuzzykb.model.variables import Input, Let, Origin, Output, Variable
from fuzzykb.units import Substance

# The name of every default rule.
OTHERWISE = "otherwise"


class Status(IntEnum):
    """Where several apply, the greatest stands."""

    OK = 0
    DEFAULT = 1
    ASSUMED = 2
    GUESSED = 3
    NO_RULE = 4
    UNFAMILIAR = 5
    UNDETERMINED = 6
    INVALID = 7
    NOT_APPLICABLE = 8

    @cached_property
    def word(self) -> str:
        return self.name.lower()

    @property
    def answered(self) -> bool:
        return self <= Status.GUESSED


@dataclass(frozen=True)
class Conclusion:
    """`label` is a class or a Mamdani term; `weight` a certainty, points or weight.

    `formula` is a Sugeno value or score, or a number of points that is not a constant.
    """

    output: str
    label: Label | None = None
    weight: float = 1.0
    formula: Formula | None = None


@dataclass(frozen=True)
class Rule:
    """Without a condition it always fires. An `otherwise` is one of these too, with one conclusion.

    `locked` asks a learner to keep the rule as it is. It changes no answer.
    """

    name: str
    condition: Condition | None
    conclusions: tuple[Conclusion, ...]
    because: str | None = None
    line: int = field(default=0, compare=False)
    comment: str = field(default="", compare=False)
    locked: bool = False
    origin: Origin | None = None

    def conclusions_for(self, output: Output) -> list[Conclusion]:
        return [conclusion for conclusion in self.conclusions if conclusion.output == output.name]


@dataclass(frozen=True)
class Expectation:
    """A class, a number or a status that a case expects of an output."""

    output: str
    label: Label | None = None
    number: float | None = None
    within: float | None = None
    status: Status | None = None
    line: int = field(default=0, compare=False)


Cells = tuple[tuple[str, Label | None], ...]


@dataclass(frozen=True)
class Case:
    """An example patient. A cell of None is missing. `history` holds what was measured so long before."""

    name: str
    cells: Cells
    expectations: tuple[Expectation, ...]
    line: int = field(default=0, compare=False)
    history: tuple[tuple[Duration, Cells], ...] = ()


@dataclass(frozen=True)
class Use:
    """`names` pairs a name in the other file with its name here. `applies` is that file's population.

    `digest` is that file's content hash.
    """

    file: str
    names: tuple[tuple[str, str], ...]
    applies: Condition | None
    digest: str
    line: int = field(default=0, compare=False)


class Statement(NamedTuple):
    """Where a statement starts in the text, with any terms under it. An `about` holds `fields` of them."""

    kind: str
    start: int
    fields: int = 0


@dataclass(frozen=True)
class RuleBase:
    """`statements` is the layout of the text that the model was read from, if any.

    `tables`, `conditions` and `uses` are kept as they were written. All that they mean is in the other fields too.
    """

    inputs: tuple[Input, ...] = ()
    lets: tuple[Let, ...] = ()
    outputs: tuple[Output, ...] = ()
    rules: tuple[Rule, ...] = ()
    defaults: tuple[Rule, ...] = ()
    applies: Condition | None = None
    cases: tuple[Case, ...] = ()
    about: tuple[tuple[str, str], ...] = ()
    comment: str = field(default="", compare=False)
    substances: tuple[Substance, ...] = ()
    statements: tuple[Statement, ...] = field(default=(), compare=False, repr=False)
    tables: tuple[Table, ...] = ()
    conditions: tuple[Named, ...] = ()
    uses: tuple[Use, ...] = ()

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in (*self.inputs, *self.lets, *self.outputs)}

    @cached_property
    def table_rules(self) -> dict[str, tuple[Table, Row | None]]:
        """The table that each rule was made from, by the rule's name, with its row if it stands for one."""
        return {name: (table, row) for table in self.tables for name, row in table.rule_rows().items()}

    @property
    def own_applies(self) -> Condition | None:
        """`applies` without the populations of the files that this one uses, which are its last parts."""
        borrowed = sum(use.applies is not None for use in self.uses)
        if not borrowed:
            return self.applies
        parts = self.applies.parts[:-borrowed] if isinstance(self.applies, And) else ()
        return all_of(list(parts)) if parts else None

    def rules_for(self, output: Output) -> list[Rule]:
        """The rules that conclude something about an output, in the file's order."""
        return [rule for rule in self.rules if rule.conclusions_for(output)]

    def default_for(self, output: Output) -> Rule | None:
        return next((rule for rule in self.defaults if rule.conclusions_for(output)), None)

    def expressions(self) -> list[Expression]:
        """Every whole condition and formula. A rule's condition comes once for each output that it has."""
        found: list[Expression | None] = [self.applies, *(let.formula for let in self.lets)]
        for rule in (*self.rules, *self.defaults):
            found += [rule.condition] * len({conclusion.output for conclusion in rule.conclusions})
            found += [conclusion.formula for conclusion in rule.conclusions]
        return [expression for expression in found if expression is not None]

    @cached_property
    def blanks_read(self) -> set[str]:
        """The inputs that are tested with `is missing`."""
        return {
            node.variable for root in self.expressions() for node in walk(root) if isinstance(node, IsMissing)
        }
