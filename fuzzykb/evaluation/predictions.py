"""What a model said of some patients, in the terms of the table's own classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fuzzykb.engine import Engine, Outcome
from fuzzykb.evaluation.metrics import Sample
from fuzzykb.images.answers import run_table
from fuzzykb.model import RuleBase, Status, Variable
from fuzzykb.model.cells import CategoryFinder, Floats, Integers
from fuzzykb.model.expressions import tests_in


@dataclass(frozen=True)
class Predictions:
    """`answer` is a class's position, 0 for a number, or -1 for none. `scores` is by (patient, class) with no gaps.

    `facts` are figures of the model itself, such as its size, and shares of these patients. `guessing` is what
    it says when asked to guess, where that is more.
    """

    answer: Integers
    scores: Floats
    gives_probabilities: bool
    facts: dict[str, float]
    guessing: "Predictions | None" = None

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
        self, y: NDArray[Any], patients: Integers, folds: Integers, events: tuple[int, ...]
    ) -> tuple[Sample, Sample]:
        """Beside the labels: the answers as they are given, and with guesses."""
        given = Sample(y, self.answer, self.scores, patients, folds, events, self.gives_probabilities)
        guessing = self.guessing or self
        return given, replace(given, answer=guessing.answer, scores=guessing.scores)


def class_positions(own: Variable, target: Variable) -> Integers:
    """Where each of a model's classes stands among the table's: a fold may lack one, or spell it otherwise."""
    finder = CategoryFinder(target.categories)
    by_value = [(finder.find(category.value), category.label) for category in own.categories]
    return np.array([finder.find(label) if at is None else at for at, label in by_value] or [0])


def neutral_scores(target: Variable, y: NDArray[Any]) -> Floats:
    """The class shares or the mean: the score that says nothing."""
    if target.categories:
        return np.bincount(y, minlength=len(target.categories)) / len(y)
    return np.array([y.mean()])


def run_rules(
    model: RuleBase, frame: pd.DataFrame, target: Variable, neutral: Floats, at: int = -1
) -> Predictions:
    """Run the output at `at`, once: a guess is marked, and would otherwise have been withheld."""
    outcome = run_table(Engine(model), frame, guess=True)[1][at]
    places = class_positions(outcome.output, target)

    def predictions(answer: NDArray[Any], facts: dict[str, float]) -> Predictions:
        scores = np.zeros((len(frame), len(neutral)))
        scores[:, places] = filled_scores(replace(outcome, answer=answer), neutral[places])
        return Predictions(
            np.where(answer < 0, -1, places[answer]), scores, outcome.output.gives_probabilities, facts
        )

    facts = {
        "rules": float(len(model.rules)),
        "conditions": float(sum(len(tests_in(rule.condition)) for rule in model.rules)),
        "inputs": float(len(model.inputs)),
        "by_otherwise": float(np.mean(outcome.status == Status.DEFAULT)),
        "assumed": float(np.mean(outcome.status == Status.ASSUMED)),
    }
    guessed = outcome.status == Status.GUESSED
    given = predictions(np.where(guessed, -1, outcome.answer), facts)
    return replace(given, guessing=predictions(outcome.answer, {})) if guessed.any() else given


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
