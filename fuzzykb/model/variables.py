"""Inputs, formulas and outputs, with their terms and categories."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from fuzzykb.model.dates import FIRST_DAY, LAST_DAY, date_text
from fuzzykb.model.events import Event
from fuzzykb.model.expressions import Formula
from fuzzykb.model.names import Label, show
from fuzzykb.model.timing import Duration, Window
from fuzzykb.units import Substance

# Each shape with the names of its parameters. `points` takes any number of (value, degree) pairs.
SHAPES = {
    "triangle": ("start", "peak", "end"),
    "trapezoid": ("start", "full from", "full to", "end"),
    "rises": ("start", "full from"),
    "falls": ("full to", "end"),
    "gaussian": ("centre", "sigma"),
    "points": (),
    "singleton": ("value",),
    "s_curve": ("start", "full from"),
    "z_curve": ("full to", "end"),
    "pi_curve": ("start", "full from", "full to", "end"),
    "bell": ("centre", "width", "steepness"),
    "cosine": ("centre", "width"),
    "spike": ("centre", "width"),
    "sigmoid": ("centre", "slope"),
    "concave": ("half at", "full at"),
    "two_gaussians": ("left centre", "left sigma", "right centre", "right sigma"),
    "sigmoid_product": ("first centre", "first slope", "second centre", "second slope"),
    "sigmoid_difference": ("first centre", "first slope", "second centre", "second slope"),
}
STRAIGHT_SHAPES = ("triangle", "trapezoid", "rises", "falls", "points", "singleton")
# The first of each is the default.
AND_OPERATORS = ("product", "minimum", "bounded", "einstein")
OR_OPERATORS = ("maximum", "probabilistic", "sum", "einstein")
IMPLICATIONS = ("minimum", "product", "bounded", "einstein")
# As MATLAB's som and lom. Of two that are equally far from 0, the negative one counts.
MAGNITUDE_DEFUZZIFIERS = ("smallest magnitude of maxima", "largest magnitude of maxima")
DEFUZZIFIERS = (
    "centroid",
    "bisector",
    "smallest of maxima",
    "mean of maxima",
    "largest of maxima",
    "middle of first maximum",
    *MAGNITUDE_DEFUZZIFIERS,
)


class Reasoning(StrEnum):
    SINGLE_WINNER = "single winner"
    FIRST_MATCH = "first match"
    POINTS = "points"
    SUGENO = "sugeno"
    MAMDANI = "mamdani"


class Origin(StrEnum):
    """The statement that a variable or a rule was made from, where it has none of its own."""

    TABLE = "table"
    FORMULA = "output"
    USE = "use"


# From least to most, as CDS Hooks names a card's indicator.
URGENCIES = ("info", "warning", "critical")
AGGREGATIONS = {
    Reasoning.MAMDANI: ("maximum", "sum", "probabilistic", "bounded sum", "einstein"),
    Reasoning.SUGENO: ("sum", "maximum"),
}
# The word after `using ... for`, and the field of `Output` that it sets.
OPERATOR_FIELDS = {
    "and": "and_operator",
    "or": "or_operator",
    "implication": "implication",
    "aggregation": "aggregation",
    "defuzzification": "defuzzifier",
}


@dataclass(frozen=True)
class Term:
    """A named fuzzy set. The parameters of `points` alternate between value and degree.

    `spans` holds where each parameter starts and ends in the text that it was read from.
    """

    name: str
    shape: str
    parameters: tuple[float, ...]
    line: int = field(default=0, compare=False)
    spans: tuple[tuple[int, int], ...] = field(default=(), compare=False, repr=False)

    def reaching(self, reach: str | None) -> Term | None:
        """The term `at least` or `at most` this one, or None where it has no such edge."""
        if reach is None:
            return self
        if reach == "at least" and self.shape in ("triangle", "trapezoid", "rises"):
            return Term(self.name, "rises", self.parameters[:2])
        if reach == "at most" and self.shape in ("triangle", "trapezoid", "falls"):
            return Term(self.name, "falls", self.parameters[-2:])
        return None


@dataclass(frozen=True)
class Category:
    """A word that rules use, and the codes that tables use for it. `display` is its label for people."""

    label: Label
    code: Label | None = None
    other_codes: tuple[Label, ...] = ()
    display: str | None = None
    advice: str | None = None
    urgency: str | None = None

    @property
    def spellings(self) -> tuple[Label, ...]:
        return (self.label,) if self.code is None else (self.label, self.code, *self.other_codes)

    @property
    def value(self) -> Label:
        """What `predict` gives."""
        return self.label if self.code is None else self.code


@dataclass(frozen=True)
class Variable:
    """Numeric unless it has categories. `display` is its label for people."""

    name: str
    unit: str | None = None
    terms: tuple[Term, ...] = ()
    categories: tuple[Category, ...] = ()
    line: int = field(default=0, compare=False)
    comment: str = field(default="", compare=False)
    display: str | None = field(default=None, kw_only=True)
    origin: Origin | None = field(default=None, kw_only=True)

    def term(self, name: Label) -> Term:
        return next(term for term in self.terms if term.name == name)

    def class_words(self, label: Label) -> str:
        """A category as people are shown it."""
        return self.categories[self.position(label)].display or show(label)

    def position(self, label: Label | None) -> int:
        """Where a category stands in the declaration."""
        return [category.label for category in self.categories].index(label)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Input(Variable):
    """`usually` is the span, or the categories, over which the `assume` value must give one answer.

    `seen` is the span of the training patients, and `seen_in` that of a class. Far beyond `seen`, only a class
    that the side suggests can be the answer.

    `codes` pairs "loinc", "snomed" or "icd10" with a code, and `unrecorded` is the category of a patient whose
    health record has none of them, as `resolved` is of one whose condition is over. A measurement is stale after
    `valid_for`. An input with a `window` is derived from another's history.
    """

    range: tuple[float, float] | None = None
    missing: tuple[Label, ...] = ()
    assume: Label | None = None
    optional: bool = False
    usually: tuple[Label, ...] = ()
    seen: tuple[float, float] | None = None
    seen_in: tuple[tuple[Label, float, float], ...] = ()
    higher_suggests: tuple[Label, ...] = ()
    lower_suggests: tuple[Label, ...] = ()
    measures: Substance | None = None
    is_date: bool = False
    codes: tuple[tuple[str, str], ...] = ()
    unrecorded: Label | None = None
    resolved: Label | None = None
    valid_for: Duration | None = None
    window: Window | None = None

    @property
    def assumed_value(self) -> float:
        """`assume` as a cell's value, or NaN without one."""
        if self.assume is None:
            return float("nan")
        return float(self.position(self.assume) if self.categories else self.assume)

    def label_at(self, value: float) -> Label:
        """A cell's value as people write it: a category, a date or a number."""
        if self.categories:
            return self.categories[int(value)].label
        return date_text(value) if self.is_date else value

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest valid value; a category's value is its position."""
        if self.categories:
            return 0.0, len(self.categories) - 1.0
        if self.is_date:
            return FIRST_DAY, LAST_DAY
        return self.range or (float("-inf"), float("inf"))


@dataclass(frozen=True, kw_only=True)
class Let(Variable):
    formula: Formula


@dataclass(frozen=True, kw_only=True)
class Output(Variable):
    """`threshold` names a class, and the probability from which it is the answer.

    `head_starts` are points that count for a class in choosing the answer, and not in its probability.
    `range` is the stretch that a Mamdani output's terms are merged over. An `aggregation` of None is the
    default for the way of reasoning. The risk of the `positive` class, or a numeric output itself, may only rise
    with the inputs in `rises_with`. `tolerance` is how far usual values may move a number that is still given.
    An output that is simply a `formula` is decided by one Sugeno rule of its own name. A number is worrying from
    `high_from`, and may be the risk of an `event`.
    """

    reasoning: Reasoning
    doubling: float | None = None
    threshold: tuple[Label, float] | None = None
    head_starts: tuple[tuple[Label, float], ...] = ()
    and_operator: str = AND_OPERATORS[0]
    or_operator: str = OR_OPERATORS[0]
    range: tuple[float, float] | None = None
    implication: str = IMPLICATIONS[0]
    aggregation: str | None = None
    defuzzifier: str = DEFUZZIFIERS[0]
    positive: Label | None = None
    rises_with: tuple[str, ...] = ()
    falls_with: tuple[str, ...] = ()
    tolerance: float | None = None
    formula: Formula | None = None
    high_from: float | None = None
    event: Event | None = None

    @property
    def choices(self) -> dict[str, tuple[str, ...]]:
        """What `using ... for` can choose on this output, each with its default first."""
        choices: dict[str, tuple[str, ...]] = {"and": AND_OPERATORS, "or": OR_OPERATORS}
        if self.reasoning in AGGREGATIONS and not self.categories:
            choices["aggregation"] = AGGREGATIONS[self.reasoning]
        if self.reasoning == Reasoning.MAMDANI:
            choices |= {"implication": IMPLICATIONS, "defuzzification": DEFUZZIFIERS}
        return {step: choices[step] for step in OPERATOR_FIELDS if step in choices}

    def operator(self, step: str) -> str:
        return getattr(self, OPERATOR_FIELDS[step]) or self.choices.get(step, ("",))[0]

    def using(self, step: str, choice: str) -> Output:
        is_default = step == "aggregation" and choice == self.choices[step][0]
        changes: dict[str, Any] = {OPERATOR_FIELDS[step]: None if is_default else choice}
        return replace(self, **changes)

    @property
    def gives_probabilities(self) -> bool:
        return self.doubling is not None

    def score_column(self, category: Category) -> str:
        return f"{self.name}:{show(category.label)}"
