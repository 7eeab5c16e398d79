"""Made-up populations, and how often a study's 95% intervals cover the population's own figures."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fuzzykb.evaluation.intervals import intervals
from fuzzykb.evaluation.metrics import Sample, fold_auc, measure

VISITS = {
    "one visit": lambda rng, count: np.ones(count, int),
    "1 to 8 visits": lambda rng, count: rng.integers(1, 9, count),
    "skewed visits": lambda rng, count: rng.lognormal(0.7, 1.1, count).clip(1, 100).astype(int),
    "1 in 20 has 40 visits": lambda rng, count: np.where(rng.random(count) < 0.05, 40, 1),
}


@dataclass(frozen=True)
class Population:
    """`shares` are the classes'; none for a number. Nine tenths of the noise stays with a patient.

    `separation` is in standard deviations. `missed` is the share of the ill who look well whatever it is, and
    `withheld` the share without an answer. `freedom` makes a number's errors heavy-tailed, as Student's t.
    """

    patients: int
    shares: tuple[float, ...] = ()
    visits: str = "one visit"
    separation: float = 2.0
    missed: float = 0.0
    withheld: float = 0.0
    freedom: float = 1000

    def draw(self, rng, count):
        patients = np.repeat(np.arange(count), VISITS[self.visits](rng, count))
        width = max(1, len(self.shares))
        own = rng.standard_t(self.freedom, (count, width))[patients]
        noise = 0.9**0.5 * own + 0.1**0.5 * rng.normal(size=own.shape)
        folds = np.zeros(len(patients), int)
        if not self.shares:
            given = self.separation * rng.normal(size=count)[patients]
            return Sample(given + noise[:, 0], folds, given[:, None], patients, folds, (), False)
        y = rng.choice(width, count, p=self.shares)
        looks, step = np.where(rng.random(count) < self.missed, 0, y), self.separation / 2**0.5
        evidence = step * (noise + step * np.eye(width)[looks[patients]])
        answer = np.where((rng.random(count) < self.withheld)[patients], -1, evidence.argmax(axis=1))
        scores = softmax(evidence + np.log(self.shares), axis=1)
        return Sample(
            y[patients], answer, scores, patients, folds, (1,) if width == 2 else (*range(width),), True
        )

    def studies(self, count, size=300_000):
        """Each study's sample, beside the figures of the whole population."""
        rng = np.random.default_rng(0)
        truth = measure(self.draw(rng, size))
        for _ in range(count):
            sample = self.draw(rng, self.patients)
            if len(np.unique(sample.y)) >= len(
                self.shares
            ):  # without a class, it would measure something else
                yield sample, truth


def coverage(studies):
    """For each figure, the share of its intervals that cover the truth, and their median width."""
    found = defaultdict(list)
    for sample, truth in studies:
        figures = measure(sample) | ({"auc": fold_auc(sample)} if sample.events else {})
        for name, (low, high) in intervals(sample, figures).items():
            found[name].append((low <= truth[name] <= high, high - low))
    return {
        name: (np.mean([c for c, _ in own]), np.median([w for _, w in own])) for name, own in found.items()
    }
