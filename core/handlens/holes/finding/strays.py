"""Samples that belong to neither the rock above them nor the rock below: bad scans, veins and thin beds."""

import numpy as np
from scipy.ndimage import binary_opening, median_filter

from handlens.arrays import Bools, Floats, Ints

_STRAY_DISTANCE, _STEPS_COMPARED, _STRAY_SHARE_OF_CONTACT = 3.5, 11, 0.4
_PAIR_DISTANCE, _PAIR_SHARE_OF_CONTACT = 3.5, 2.0


def find_strays(points: Floats, scatter: Floats, pairs_are_units: bool) -> Bools:
    """Which whitened (n, components) points are strays, alone or in twos. `scatter` scales each one's usual step."""
    steps = (np.diff(points, axis=0) ** 2).sum(axis=1)
    in_hole = max(float(np.median(steps)), points.shape[1]) * scatter
    in_unit = np.maximum(median_filter(np.append(steps[0], steps), _STEPS_COMPARED, mode="mirror"), 0.3 * in_hole)
    usual = np.maximum(np.sqrt(in_hole * in_unit), in_unit)
    rows = np.arange(len(points))

    def unlike(others: Ints) -> Bools:
        """Which points are far from the nearest of these on both sides. An end has the same one on both."""
        upper, lower = others.searchsorted(rows) - 1, others.searchsorted(rows, "right")
        upper, lower = np.where(upper < 0, lower, upper), np.where(lower == len(others), upper, lower)
        distance, across = _from_line(points, points[others[upper]], points[others[lower]])
        # Beside a contact, a sample that is much nearer one rock than the other belongs to it.
        far: Bools = distance > np.maximum(_STRAY_DISTANCE * usual, _STRAY_SHARE_OF_CONTACT**2 * across)
        return far

    stray = unlike(rows)
    if not pairs_are_units:
        stray[~stray] = _in_stray_pairs(points[~stray], usual[~stray])
    if (~stray).sum() > 1:
        # A sound sample between a stray and a contact, or an end, was unlike its neighbours too.
        stray &= unlike(rows[~stray])
    # Three in a row are a unit, however patchy.
    stray &= ~binary_opening(stray, np.ones(3, bool))
    return stray if (~stray).sum() > len(points) / 2 else np.zeros(len(points), bool)


def _in_stray_pairs(points: Floats, usual: Floats) -> Bools:
    """Which points are one of two that interrupt a rock, which goes on below them as it was above."""
    if len(points) < 6:
        return np.zeros(len(points), bool)
    # The rock on each side is the median of three, so that its own scatter does not pass for a change.
    rock = median_filter(points, (3, 1), mode="mirror")
    above, below = np.vstack([points[:1], rock[:-4]]), np.vstack([rock[4:], points[-1:]])
    (first, across), (second, _) = _from_line(points[1:-2], above, below), _from_line(points[2:-1], above, below)
    starts = np.minimum(first, second) > np.maximum(_PAIR_DISTANCE * usual[1:-2], _PAIR_SHARE_OF_CONTACT**2 * across)
    paired: Bools = np.pad(starts, (1, 2)) | np.pad(starts, (2, 1))
    return paired


def _from_line(points: Floats, above: Floats, below: Floats) -> tuple[Floats, Floats]:
    """The squared distance of each point from every blend of two others, and that between those two."""
    across, offset = below - above, points - above
    length = (across**2).sum(axis=1)
    blend = ((offset * across).sum(axis=1) / (length + 1e-12)).clip(0, 1)
    return ((offset - blend[:, None] * across) ** 2).sum(axis=1), length
