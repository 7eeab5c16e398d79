"""The facts of an explanation. Every view of it shows these and computes nothing."""

from dataclasses import dataclass, field

from fuzzykb.engine.patient_trace import Span
from fuzzykb.model import Label


@dataclass(frozen=True)
class ValueFacts:
    """An input, a formula, or the points of a table that adds to a score.

    `value` is None unless it is known or assumed; `note` then says why.
    """

    name: str
    kind: str
    value: Label | None
    unit: str | None
    given: str | None = None
    note: str | None = None
    bounds: Span | None = None
    terms: dict[str, Span] = field(default_factory=dict)
    converted: bool = False  # from the unit that it was `given` in
    label: str | None = None
    row: str | None = None  # of the table that gives it
    value_label: str | None = None  # its category's


@dataclass(frozen=True)
class MeasurementFacts:
    """One that an input rests on, or with `is_stale`, its latest, which was too old. `place` says when it was taken."""

    input: str
    value: str
    place: str
    is_stale: bool = False


@dataclass(frozen=True)
class HistoryFacts:
    as_of: str
    measurements: list[MeasurementFacts]


@dataclass(frozen=True)
class ConditionFacts:
    """`joiner` is the word between `parts`, such as `and`."""

    text: str
    degree: Span
    joiner: str | None = None
    parts: list["ConditionFacts"] = field(default_factory=list)


@dataclass(frozen=True)
class ConclusionFacts:
    """`amount` is firing x `weight` (a certainty, points or weight), or the value of a Sugeno formula."""

    text: str
    label: Label | None
    weight: float | None
    amount: Span | None


@dataclass(frozen=True)
class RuleFacts:
    """`share` is a Sugeno rule's part of the total weight. `row` says where in a table the patient is."""

    name: str
    line: int
    because: str | None
    condition: ConditionFacts | None
    firing: Span
    conclusions: list[ConclusionFacts]
    share: float | None = None
    row: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class MergingFacts:
    """How a Mamdani output's terms are merged. `strengths` holds each term's strongest rule."""

    strengths: dict[str, Span]
    implication: str
    aggregation: str
    defuzzifier: str


@dataclass(frozen=True)
class UnknownFacts:
    name: str
    problem: str
    mattered: bool
    effect: str
    not_done: bool = False
    label: str | None = None


@dataclass(frozen=True)
class OutputFacts:
    """`answer` is what `predict` gives. `rule`, `rival` and `key_rules` name entries of `rules`.

    An output that is simply a `formula` has the `parts` that this adds up. `answer_label`, `advice` and `urgency`
    are those of the class that is the answer. `event` is what the output is the risk of. Where it is unknown whether
    the rules apply, `if_applies` has the answer or the bounds that they would give, in words.
    """

    name: str
    reasoning: str
    sentence: str
    answer: Label | None
    status: str
    detail: str
    possible: list[Label]
    score_kind: str
    scores: dict[str, Span]
    totals: dict[str, Span]
    additions: dict[str, dict[str, Span]]
    merging: MergingFacts | None
    rule: str | None
    rival: str | None
    margin: float | None
    comparison: str | None
    key_rules: list[str]
    rules: list[RuleFacts]
    unknowns: list[UnknownFacts]
    is_final: bool
    label: str | None
    answer_label: str | None
    advice: str | None
    urgency: str | None
    formula: str | None
    parts: dict[str, Span]
    event: str | None = None
    if_applies: str | None = None
