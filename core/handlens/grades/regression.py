"""One element's estimator: a weighted mean of kernel regressions, and the interval around it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from handlens.arrays import Floats
from handlens.grades.treatments import Space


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
    _anchor_squares: list[Floats] = field(default_factory=list, init=False, repr=False)

    def predict(self, scores: Floats, anchors: Floats) -> Floats:
        """The (n,) grades of (n, k) scores."""
        # The anchors stay as they are, shared by every element: a copy under each metric would take a megabyte.
        if not self._anchor_squares:
            self._anchor_squares.append(((anchors @ self.metric) ** 2).sum(axis=1))
        points = scores @ self.metric
        squares = (points**2).sum(axis=1)[:, None] + self._anchor_squares[0] - 2 * points @ self.metric.T @ anchors.T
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

    def predict(self, spaces: Mapping[str, Space], scores: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        """The (n,) estimates for scores by treatment, and their margins."""
        each = [one.predict(scores[one.treatment], spaces[one.treatment].anchors) for one in self.regressions]
        value, dissent = blend(np.array(each), np.array([one.share for one in self.regressions]))
        return value, self.margin.around(value - self.lowest, dissent)


def blend(predictions: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """The weighted mean and standard deviation of (regressions, n) predictions. The shares add up to one."""
    value = shares @ predictions
    return value, np.sqrt(shares @ (predictions - value) ** 2)
