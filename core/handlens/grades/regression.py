"""One element's estimator: a weighted mean of kernel regressions, and the interval around it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from handlens.arrays import Floats

Predictor = Callable[[Floats], Floats]


def matern(squared_distances: Floats) -> Floats:
    """The Matern kernel of order 3/2, whose length scale is one."""
    distances = np.sqrt(squared_distances)
    kernel: Floats = np.exp(-distances)
    kernel *= distances + 1
    return kernel


@dataclass(frozen=True, eq=False)
class Regression:
    """A kernel regression of a grade, raised to `power`, on one treatment's scores.

    Scores times the (k, k) `metric` are what the kernel compares. `weights` has one for each of the space's anchors.
    `share` is its part in the element's estimate.
    """

    treatment: str
    metric: Floats
    weights: Floats
    offset: float
    power: float
    share: float = 1.0

    def predictor(self, anchors: Floats) -> Predictor:
        """The function from (n, k) scores to their (n,) grades, given the space's anchors."""
        # The anchors stay as they are, shared by every element: a copy under each metric would take a megabyte.
        return partial(self._predict, anchors, ((anchors @ self.metric) ** 2).sum(axis=1))

    def _predict(self, anchors: Floats, anchor_squares: Floats, scores: Floats) -> Floats:
        points = scores @ self.metric
        squares = (points**2).sum(axis=1)[:, None] + anchor_squares - 2 * points @ self.metric.T @ anchors.T
        raised: Floats = matern(squares.clip(0)) @ self.weights + self.offset
        grades: Floats = raised if self.power == 1 else raised.clip(0) ** (1 / self.power)
        return grades


@dataclass(frozen=True)
class Margin:
    """Half the width of the 90% interval: a constant, a part for the grade, and one for the regressions' dissent."""

    constant: float
    per_grade: float
    per_dissent: float

    def around(self, above_lowest: Floats, dissent: Floats) -> Floats:
        margins: Floats = self.constant + self.per_grade * above_lowest.clip(0) + self.per_dissent * dissent
        return margins


@dataclass(frozen=True, eq=False)
class Element:
    """An assayed quantity. It has no `regressions` if the spectra cannot predict it.

    `lowest` and `highest` are those of the assays. `error` and `error_of_mean` are the held-out root mean square
    errors of the estimate and of the assays' plain mean.
    """

    name: str
    unit: str
    lowest: float
    highest: float
    error: float
    error_of_mean: float
    margin: Margin
    regressions: tuple[Regression, ...]

    def predict(
        self, predictors: Mapping[Regression, Predictor], scores: Mapping[str, Floats]
    ) -> tuple[Floats, Floats]:
        """The (n,) estimates for scores by treatment, and their margins."""
        each = [predictors[one](scores[one.treatment]) for one in self.regressions]
        value, dissent = blend(np.array(each), np.array([one.share for one in self.regressions]))
        return value, self.margin.around(value - self.lowest, dissent)


def blend(predictions: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The weighted mean and standard deviation of (regressions, n) predictions. The shares add up to one."""
    value = shares @ predictions
    return value, np.sqrt(shares @ (predictions - value) ** 2)
