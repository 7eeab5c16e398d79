"""What a model said of some patients, in the terms of the table's own classes."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fuzzykb.engine import Engine, Outcome
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.evaluation.study import Study
from fuzzykb.images.answers import run_table
from fuzzykb.model import Output, RuleBase, Status, Variable
from fuzzykb.model.cells import CategoryFinder, Floats, Integers
from fuzzykb.model.details import detail_text
from fuzzykb.model.expressions import tests_in
from fuzzykb.model.names import name_key
from fuzzykb.model.positive import positive_class
from fuzzykb.tables.survival.reading import FollowUp


@dataclass(frozen=True)
class Predictions:
    """`answer` is a class's position, 0 for a number, or -1 for none. `scores` is by (patient, class) with no gaps.

    `facts` are figures of the model itself, such as its size, and shares of these patients. `guessing` is what
    it says when asked to guess, where that is more. `withheld_for` is the commonest reason for giving no answer.
    """

    answer: Integers
    scores: Floats
    gives_probabilities: bool
    facts: dict[str, float]
    guessing: "Predictions | None" = None
    gives_answers: bool = True
    withheld_for: str = ""

    @classmethod
    def joined(cls, parts: Sequence["Predictions"], order: Integers) -> "Predictions":
        """Several folds' patients in this order, with the mean of each fact."""
        has_guesses = any(part.guessing for part in parts)
        return cls(
            np.concatenate([part.answer for part in parts])[order],
            np.concatenate([part.scores for part in parts])[order],
            parts[0].gives_probabilities,
            {name: float(np.mean([part.facts[name] for part in parts])) for name in parts[0].facts},
            cls.joined([p.guessing or replace(p, facts={}) for p in parts], order) if has_guesses else None,
        )

    def samples(
        self, study: Study, folds: Integers, events: tuple[int, ...], are_sites: bool = False
    ) -> tuple[Sample, Sample]:
        """Beside the labels: the answers as they are given, and with guesses."""
        kinds = events, self.gives_probabilities, self.gives_answers
        given = Sample(
            study.y, self.answer, self.scores, study.patients, folds, *kinds, study.follow_up, are_sites
        )
        guessing = self.guessing or self
        return given, replace(given, answer=guessing.answer, scores=guessing.scores)


def class_positions(own: Variable, target: Variable) -> Integers:
    """Where each of a model's classes stands among the table's: a fold may lack one, or spell it otherwise."""
    finder = CategoryFinder(target.categories)
    by_value = [(finder.find(category.value), category.label) for category in own.categories]
    return np.array([finder.find(label) if at is None else at for at, label in by_value] or [0])


def risk_of(model: RuleBase, *columns: Hashable) -> Output | None:
    """The number that `predicts` one of these columns, with no horizon."""
    keys = set(map(name_key, columns))
    risks = (o for o in model.outputs if o.event and not o.event.horizon and name_key(o.event.column) in keys)
    return next(risks, None)


def run_rules(
    model: RuleBase,
    frame: pd.DataFrame,
    study: Study,
    neutral: Floats,
    events: tuple[int, ...],
    output: Output,
) -> Predictions:
    """Run the file once: a guess is marked, and would otherwise have been withheld. `output` stands for it."""
    outcomes = {own.output.name: own for own in run_table(Engine(model), frame, guess=True)[1]}
    outcome = outcomes[output.name]

    def predictions(guess: bool, facts: dict[str, float]) -> Predictions:
        given = {name: own if guess else _without_guesses(own) for name, own in outcomes.items()}
        if study.follow_up:
            return _of_times(given, output, study.follow_up, neutral, facts)
        return _of_labels(
            given[output.name], given.get(risk.name) if risk else None, study, neutral, events, facts
        )

    risk = None if output.gives_probabilities else risk_of(model, study.column, output.name)
    facts = {
        "rules": float(len(model.rules)),
        "conditions": float(sum(len(tests_in(rule.condition)) for rule in model.rules)),
        "inputs": float(len(model.inputs)),
        "by_otherwise": float(np.mean(outcome.status == Status.DEFAULT)),
        "assumed": float(np.mean(outcome.status == Status.ASSUMED)),
    }
    has_guesses = (outcome.status == Status.GUESSED).any()
    guessing = predictions(True, {}) if has_guesses else None
    return replace(predictions(False, facts), guessing=guessing, withheld_for=_commonest_reason(outcome))


def _commonest_reason(outcome: Outcome) -> str:
    reasons = Counter[str]()
    sizes = np.bincount(outcome.detail[outcome.status >= Status.GUESSED], minlength=len(outcome.details))
    for details, size in zip(outcome.details, sizes.tolist(), strict=True):
        # These two come with answers too.
        causes = (own for own in details if own.code not in ("beyond_seen", "assumed"))
        reasons += Counter({detail_text((own,)): size for own in causes})
    return max(reasons, key=reasons.__getitem__, default="")


def _without_guesses(outcome: Outcome) -> Outcome:
    return replace(outcome, answer=np.where(outcome.status == Status.GUESSED, -1, outcome.answer))


def _of_labels(
    outcome: Outcome,
    risk: Outcome | None,
    study: Study,
    neutral: Floats,
    events: tuple[int, ...],
    facts: dict[str, float],
) -> Predictions:
    """`risk` is a number that gives the positive class's probability, as on a card."""
    output, answered = outcome.output, outcome.answer >= 0
    scores, places = np.zeros((len(answered), len(neutral))), class_positions(output, study.target)
    is_ranking = bool(study.target.categories) and not output.categories
    answer = np.where(answered, places[outcome.answer], -1)
    if len(neutral) != 2 or not (risk or is_ranking):
        scores[:, places] = filled_scores(outcome, neutral[places])
        return Predictions(answer, scores, output.gives_probabilities, facts)
    if risk and risk.output.event:
        # Where the class is settled, a guess at its probability serves, as for any open score.
        codes = risk.output.event.codes
        at = positive_class(study.target, neutral.tolist(), codes[0] if codes else None)
        chances = np.where(answered & ~np.isnan(risk.scores[0]), risk.scores[0], neutral[at])
        scores[:, at], scores[:, 1 - at] = chances, 1 - chances
    else:
        scores[:, events[0]] = _filled_number(outcome, None)
    return Predictions(answer, scores, risk is not None, facts, gives_answers=not is_ranking)


def _of_times(
    outcomes: dict[str, Outcome],
    output: Output,
    follow_up: FollowUp,
    neutral: Floats,
    facts: dict[str, float],
) -> Predictions:
    """A risk for each horizon. Without one for the first, a file only ranks; for another, its scores are NaN."""
    main, horizons = outcomes[output.name], follow_up.horizons
    scores, is_risk = np.full((len(main.answer), len(neutral)), np.nan), bool(output.categories and horizons)
    if output.categories:  # its probability is taken to be that by the first horizon
        at = positive_class(output, [1, 1])
        main = replace(main, scores=main.scores[at : at + 1])
    scores[:, 0] = _filled_number(main, neutral[0] if output.categories or output.event else None)
    for own in outcomes.values():
        for at, horizon in enumerate(horizons):
            if (event := own.output.event) and event.is_by(horizon, follow_up.event.unit):
                scores[:, at], is_risk = _filled_number(own, neutral[at]), is_risk or not at
    return Predictions(np.where(main.answer < 0, -1, 0), scores, is_risk, facts)


def _filled_number(outcome: Outcome, neutral: float | None) -> Floats:
    """A patient without a value gets the `neutral` one, or else the mean of the others."""
    known = (outcome.answer >= 0) & ~np.isnan(outcome.scores[0])
    if neutral is None:
        neutral = outcome.scores[0, known].mean() if known.any() else 0.0
    return np.where(known, outcome.scores[0], neutral)


def filled_scores(outcome: Outcome, neutral: Floats) -> Floats:
    """Scores with no gaps, so that nobody drops out of a figure. No label is looked at."""
    scores, output = outcome.scores.T.copy(), outcome.output
    if len(output.categories) > 1 and not output.gives_probabilities:
        # A strength means something only beside its best rival.
        second, best = np.sort(scores, axis=1)[:, -2:].T[..., None]
        scores, neutral = scores - np.where(scores >= best, second, best), np.zeros_like(neutral)
    known = ~np.isnan(scores).any(axis=1)
    for answer in np.unique(outcome.answer[~known]):
        peers = known & (outcome.answer == answer)
        scores[~known & (outcome.answer == answer)] = scores[peers].mean(axis=0) if peers.any() else neutral
    scores[outcome.answer < 0] = neutral
    return scores
