"""Ridge regression on degrees: logistic for classes, and least squares for a number."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fuzzykb.learners.common.candidates import Degrees
from fuzzykb.model.cells import Floats

# Smaller odds change no sum, and their products would be subnormal numbers, which are very slow.
_LEAST_LOG_ODDS = -40.0


@dataclass(frozen=True)
class Fit:
    """Each of `rows` adds its coefficient x its degree to one of the `classes`. The first rows are constant.

    `deviance` includes the ridge penalty, and `covariance` is the inverse of the `information`.
    """

    rows: Floats
    classes: NDArray[np.intp]
    coefficients: Floats
    expected: Floats
    deviance: float
    information: Floats
    covariance: Floats


class Additive:
    """`targets` is by (class, patient) and holds shares, or has one row for a standardised number.

    With two classes it has one row too, for the positive class: the other's total stays at 0. `given` is
    what each total holds before any rule is fitted. `ridge` is one penalty, or one for each row after the constants.
    """

    def __init__(
        self, targets: Floats, weights: Floats, is_number: bool, ridge: float | Floats, given: Any = 0.0
    ) -> None:
        self.given = given
        self.targets, self.weights, self.is_number, self.ridge = targets, weights, is_number, ridge
        self.width = len(targets)

    def fit(self, rows: Floats, classes: NDArray[np.intp], start: Floats, offset: Any = 0.0) -> Fit:
        """Newton's method, with the step halved whenever it overshoots."""
        ridge = np.full(len(rows), 1e-4)
        ridge[self.width :] = self.ridge
        spread = classes == np.arange(self.width)[:, None]

        def assess(coefficients: Floats, totals: Floats) -> tuple[float, Floats]:
            deviance, expected = self._deviance(totals)
            return deviance + float(ridge @ coefficients**2), expected

        coefficients, totals, length = start, (spread * start) @ rows + offset, 1.0
        deviance, expected = assess(coefficients, totals)
        for _ in range(50):
            information: Floats = self._information(rows, classes, expected) + np.diag(ridge)
            covariance = np.linalg.inv(information).astype(float, copy=False)
            slope = (rows @ self._residuals(expected).T)[np.arange(len(rows)), classes] - ridge * coefficients
            step = covariance @ slope
            if step @ slope < 1e-3 * self.width:
                break
            change, length = (spread * step) @ rows, min(1.0, 4 * length)
            while (found := assess(coefficients + length * step, totals + length * change))[0] > deviance:
                if (length := length / 2) < 1e-9:
                    break
            coefficients, totals, (deviance, expected) = (
                coefficients + length * step,
                totals + length * change,
                found,
            )
        return Fit(rows, classes, coefficients, expected, deviance, information, covariance)

    def expected(self, totals: Floats) -> Floats:
        return self._deviance(totals)[1]

    def association(self, rows: Degrees) -> Degrees:
        """By (class, row): how each row of degrees varies with the target, with nothing else allowed for."""
        centred = self.targets - np.average(self.targets, axis=1, weights=self.weights)[:, None]
        return np.asarray((centred * self.weights).astype(np.float32) @ rows.T)

    def score_tests(
        self, fit: Fit, label: int, rivals: list[int], rows: Degrees, squares: Degrees
    ) -> tuple[Floats, Floats]:
        """The slope and the information for adding each row to one class: slope^2 / information is its gain.

        The first column is for adding it to the fit, and each other one for adding it in place of one of the
        `rivals`, which are positions after the constants. Other coefficients are taken as fixed.
        """
        is_whole = self.width + len(rivals) == len(fit.rows)
        constants = list(range(self.width)) if is_whole else [label]
        free = np.array([*constants, *(self.width + at for at in rivals)])
        covariance = fit.covariance if is_whole else np.linalg.inv(fit.information[np.ix_(free, free)])
        curvature = self._curvature(fit.expected, label, fit.classes[free])
        residuals = (self.targets[label] - fit.expected[label]) * self.weights
        partners = np.concatenate([fit.rows[free] * curvature, residuals[None]], dtype=np.float32)
        overlap, slope = np.hsplit((rows @ partners.T).astype(float), [-1])
        stand_in = overlap @ covariance
        own = squares @ curvature[constants.index(label)].astype(np.float32)
        information = (own - (stand_in * overlap).sum(axis=1)).clip(0, np.inf)[:, None] + self.ridge
        first = len(constants)
        freed = np.concatenate([np.zeros_like(slope), stand_in[:, first:]], axis=1)
        variances = np.r_[1, covariance.diagonal()[first:]]
        coefficients = np.r_[0, fit.coefficients[free[first:]]]
        return slope + freed * coefficients / variances, information + freed**2 / variances

    def _residuals(self, expected: Floats) -> Floats:
        return (self.targets - expected) * self.weights

    def _curvature(self, expected: Floats, own: int, others: NDArray[np.intp]) -> Floats:
        """By (other, patient): how the slope for one class falls as each other class's total rises."""
        if self.is_number:
            return self.weights[None]
        if self.width == 1:
            return np.asarray(self.weights * expected * (1 - expected))
        return np.asarray(self.weights * expected[own] * ((others == own)[:, None] - expected[others]))

    def _information(self, rows: Floats, classes: NDArray[np.intp], expected: Floats) -> Floats:
        if self.width == 1:
            return np.asarray((rows * self._curvature(expected, 0, classes)) @ rows.T)
        shares = rows * expected[classes]
        shares *= np.sqrt(self.weights)
        information = -(shares @ shares.T)
        for label in range(self.width):
            own = np.flatnonzero(classes == label)
            information[np.ix_(own, own)] += (rows[own] * (expected[label] * self.weights)) @ rows[own].T
        return np.asarray(information)

    def _deviance(self, totals: Floats) -> tuple[float, Floats]:
        totals = totals + self.given
        if self.is_number:
            return float((self.targets - totals)[0] ** 2 @ self.weights), totals
        top = totals.max(axis=0) if self.width > 1 else totals[0].clip(0, np.inf)
        odds = np.exp(np.maximum(totals - top, _LEAST_LOG_ODDS))
        whole = odds.sum(axis=0) if self.width > 1 else odds[0] + np.exp(-top)
        losses = np.log(whole) + top - (self.targets * totals).sum(axis=0)
        return 2 * float(losses @ self.weights), odds / whole
