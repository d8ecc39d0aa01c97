"""Accuracy, precision, recall and F."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats

WAVELENGTH_ERRORS_NM = (0, 3, 6, 9, 12, 15)


class Measures(NamedTuple):
    accuracy: float
    precision: float
    recall: float
    f: float


def confusion(truth: Sequence[str], answers: Sequence[str], weights: Floats | None = None) -> tuple[list[str], Floats]:
    """The classes, and the (true, answered) matrix of weights."""
    classes, index = np.unique([*truth, *answers], return_inverse=True)
    matrix = np.zeros((classes.size, classes.size))
    np.add.at(matrix, (index[: len(truth)], index[len(truth) :]), 1 if weights is None else weights)
    return classes.tolist(), matrix


def by_class(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Each class's precision, recall and F. They are 0 for a class that is never answered, or never true."""
    right, answered, true = matrix.diagonal(), matrix.sum(axis=0) + 1e-12, matrix.sum(axis=1) + 1e-12
    return right / answered, right / true, 2 * right / (answered + true)


def measure(truth: Sequence[str], answers: Sequence[str], weights: Floats | None = None) -> Measures:
    """Score the answers against the truth.

    Classes count by how often they are true, so that recall equals accuracy, as in the paper's tables.
    """
    _, matrix = confusion(truth, answers, weights)
    share = matrix.sum(axis=1) / matrix.sum()
    return Measures(float(matrix.trace() / matrix.sum()), *(float(share @ column) for column in by_class(matrix)))


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """Where the true share lies, with 95% confidence."""
    pull = 1.96**2 / count
    reach = (pull * share * (1 - share) + pull**2 / 4) ** 0.5
    return max((share + pull / 2 - reach) / (1 + pull), 0), min((share + pull / 2 + reach) / (1 + pull), 1)
