"""Which of the scanned samples to assay next."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from handlens.arrays import Floats
from handlens.grades.model import GradeModel
from handlens.grades.regression import matern
from handlens.grades.treatments import squared_distances

_MOST_CANDIDATES = 2000
_ASSAY_NOISE = 0.1  # what a spectrum cannot explain, as a share of the kernel's variance


def suggest(model: GradeModel, absorbance: Floats, names: list[str], count: int) -> list[int]:
    """Choose among (n, grid) unassayed spectra, best first, and never two of one name.

    Each choice is the one that most reduces a Gaussian process's variance over all of them, given the calibration and
    the choices before it. So it stands for many rocks that are poorly known, and is no lone oddity. The variance does
    not depend on grades, so the list serves every element.
    """
    rows = np.sort(np.random.default_rng(0).permutation(len(absorbance))[:_MOST_CANDIDATES])
    if not (count and rows.size):
        return []
    space = model.spaces["slope"]
    spread = space.anchors.std(axis=0)
    stretch = spread.clip(1e-6 * spread.max() + 1e-12) ** -0.5
    stretch /= max(2 * np.sqrt(2 * ((spread * stretch) ** 2).sum()), 1e-12)
    known, unknown = space.anchors * stretch, space.project(absorbance[rows])[0] * stretch
    factor = cholesky(matern(squared_distances(known, known)) + _ASSAY_NOISE * np.eye(len(known)), lower=True)
    explained = solve_triangular(factor, matern(squared_distances(known, unknown)), lower=True)
    covariance = matern(squared_distances(unknown, unknown)) - explained.T @ explained
    chosen, open_rows, own_names = list[int](), np.ones(rows.size, bool), np.array(names)[rows]
    while len(chosen) < count and open_rows.any():
        variance = covariance.diagonal() + _ASSAY_NOISE
        best = int(np.where(open_rows, (covariance**2).sum(axis=0) / variance, -1).argmax())
        covariance = covariance - np.outer(covariance[best], covariance[best]) / variance[best]
        open_rows &= own_names != own_names[best]
        chosen.append(int(rows[best]))
    return chosen
