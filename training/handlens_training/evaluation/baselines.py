"""The classical ways to name a mineral, against which networks are judged. None of them ever declines."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.signal import find_peaks

from handlens.arrays import Floats
from handlens.spectra.hull import hull_quotient
from handlens.spectra.resample import blur

Names = NDArray[np.str_]
_SMOOTHING_NM = 12.0


class Baseline(Protocol):
    def name(self, spectra: Floats) -> Names:
        """The mineral of each of (n, grid_nm) positive spectra."""


class NearestNeighbour:
    """A matcher that names the reference at the smallest angle, in some feature of the spectra."""

    def __init__(
        self, feature: Callable[[Floats, Floats], Floats], grid_nm: Floats, references: Floats, labels: Names
    ) -> None:
        self._feature, self._labels = partial(feature, grid_nm), labels
        features = self._feature(references)
        self._references = features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-12)

    def name(self, spectra: Floats) -> Names:
        return np.asarray(self._labels[(self._feature(spectra) @ self._references.T).argmax(axis=1)])


class PeakTable:
    """Scoring in the manner of POSAM: a table gives each mineral's absorption peaks a position, tolerance and score.

    POSAM's table is not public, so this one is drawn from the references. A mineral earns the scores of its peaks
    that are found, times the share of the spectrum's peaks that it explains.
    """

    _MOST_PEAKS = 8
    _SAME_PEAK_NM = 12.0
    _LEAST_TOLERANCE_NM = 5.0

    def __init__(self, grid_nm: Floats, references: Floats, labels: Names) -> None:
        self._grid_nm = grid_nm
        peaks = self._peaks(references)
        self.table = {
            str(mineral): self._rows([peaks[row] for row in np.flatnonzero(labels == mineral)])
            for mineral in np.unique(labels)
        }

    def name(self, spectra: Floats) -> Names:
        best = [
            np.argmax([self._score(rows, *peaks) for rows in self.table.values()]) for peaks in self._peaks(spectra)
        ]
        return np.array(list(self.table))[best]

    def _peaks(self, spectra: Floats) -> list[tuple[Floats, Floats]]:
        """Each spectrum's peaks: their positions, and their shares of its strength."""
        found = []
        for depth in _depths(self._grid_nm, spectra):
            places, shape = find_peaks(depth, prominence=max(0.004, 0.03 * depth.max()))
            kept = np.argsort(-shape["prominences"])[: self._MOST_PEAKS]
            strength = np.sqrt(shape["prominences"][kept])
            found.append((self._grid_nm[places[kept]], strength / (strength.sum() + 1e-12)))
        return found

    def _rows(self, peaks: list[tuple[Floats, Floats]]) -> Floats:
        """(peaks, 3) position, tolerance and score, for the peaks that a third of a mineral's references show."""
        position_nm, strength = map(np.concatenate, zip(*peaks, strict=True))
        rows = []
        while position_nm.size:
            near = abs(position_nm[:, None] - position_nm) <= self._SAME_PEAK_NM
            members = near[(near @ strength).argmax()]
            if 3 * members.sum() >= len(peaks):
                tolerance_nm = self._LEAST_TOLERANCE_NM + 2 * position_nm[members].std()
                rows.append((position_nm[members].mean(), tolerance_nm, strength[members].sum()))
            position_nm, strength = position_nm[~members], strength[~members]
        return np.reshape(rows, (-1, 3))

    @staticmethod
    def _score(rows: Floats, position_nm: Floats, strength: Floats) -> float:
        matched = abs(position_nm[:, None] - rows[:, 0]) <= rows[:, 1]
        return float(matched.any(axis=0) @ rows[:, 2] / (rows[:, 2].sum() + 1e-12) * (matched.any(axis=1) @ strength))


def _depths(grid_nm: Floats, spectra: Floats) -> Floats:
    return 1 - hull_quotient(grid_nm, blur(grid_nm, spectra, _SMOOTHING_NM))


def _hull_shape(grid_nm: Floats, spectra: Floats) -> Floats:
    depths = _depths(grid_nm, spectra)
    return np.asarray(depths - depths.mean(axis=1, keepdims=True))


def _slope(grid_nm: Floats, spectra: Floats) -> Floats:
    return np.diff(blur(grid_nm, np.log(spectra), _SMOOTHING_NM)) / np.diff(grid_nm)


BASELINES: dict[str, Callable[[Floats, Floats, Names], Baseline]] = {
    "Peak table": PeakTable,
    "Spectral angle": partial(NearestNeighbour, lambda grid_nm, spectra: spectra),
    "Hull match": partial(NearestNeighbour, _hull_shape),
    "Slope match": partial(NearestNeighbour, _slope),
}
