"""Distance between samples, measured against how much neighbours in one rock differ.

The paper wanted the Mahalanobis distance but could not invert the covariance of 514 bands. Here a few principal
components stand in for the bands, and the covariance is that of the steps from one sample to the next. Most steps lie
within a unit, so this is the rock's patchiness plus the instrument's noise, with the contacts left out.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from scipy.special import chdtri

from handlens.arrays import Bools, Floats
from handlens.holes.finding.shapes import Shapes
from handlens.holes.hole import ROWS_PER_STEP
from handlens.spectra.noise import median

_MOST_COMPONENTS, _SAMPLES_PER_COMPONENT = 8, 3
# No change is taken to be real unless it exceeds this share of the spectra's own relief, however quiet the scans.
_SMALLEST_CHANGE, _FLATTEST_RELIEF = 0.004, 0.01
_NOISE_FLOOR = 2.0
# What a unit of water may leave after its removal: in log reflectance, and as a share of the relief.
_WATER_RESIDUE, _WATER_DISTORTION = 0.004, 0.03
_SHRINKAGE = 2.0
_OUTLYING_CHANCE, _TRIMMINGS = 0.01, 3
_STRAY_DISTANCE, _STEPS_COMPARED, _STRAY_SHARE_OF_CONTACT = 3.5, 11, 0.4


@dataclass(frozen=True, eq=False)
class Embedding:
    """Samples as points between which a step within a unit has a variance of about 2 along every axis."""

    points: Floats  # (n, components), from the origin of a featureless spectrum
    per_nm: Floats  # how each point moves if the whole wavelength axis is off by 1 nm
    floor: Floats  # the (components, components) covariance below which no estimate may fall
    moisture: Floats  # the covariance of what a unit of water leaves behind in a spectrum
    water: Floats  # (n,)
    change: Floats  # the same samples before whitening, in units of the spectra's relief


def embed(shapes: Shapes) -> tuple[Bools, Embedding]:
    """Return which of the shapes are strays, and the embedding of the others."""
    relief = max(float(median(np.sqrt(np.einsum("ij,ij->i", shapes.values, shapes.values)))), _FLATTEST_RELIEF)
    axes, noise = _principal_axes(shapes.values)
    scores, slopes = ((rows @ axes.astype(np.float32)).astype(float) for rows in (shapes.values, shapes.per_nm))
    floor = (_SMALLEST_CHANGE * relief) ** 2 + _NOISE_FLOOR * noise
    whitening = _whitening(scores, floor)
    stray = _unlike_both_neighbours(scores @ whitening)
    if stray.any():
        scores = scores[~stray]
        whitening = _whitening(scores, floor)
    isotropic = whitening.T @ whitening
    moisture = (_WATER_RESIDUE**2 + (_WATER_DISTORTION * relief) ** 2) * isotropic
    points, per_nm = scores @ whitening, slopes[~stray] @ whitening
    return stray, Embedding(
        points, per_nm, (floor * whitening.T) @ whitening, moisture, shapes.water[~stray], scores / relief
    )


def _principal_axes(shapes: Floats) -> tuple[Floats, Floats]:
    """Return the (bins, components) axes, and a variance for each that is large if it hardly exceeds the noise."""
    samples, bins = shapes.shape
    count = min(max(2, samples // _SAMPLES_PER_COMPONENT), _MOST_COMPONENTS, bins - 2)
    mean = shapes.mean(axis=0, dtype=float)
    blocks = (shapes[start : start + ROWS_PER_STEP] - mean for start in range(0, samples, ROWS_PER_STEP))
    products: Floats = np.sum([block.T @ block for block in blocks], axis=0)
    variances, axes = eigh(products, subset_by_index=(bins - count - 2, bins - 1))
    variances = np.maximum(variances[::-1] / samples, 1e-30)
    return axes[:, ::-1][:, :count], variances[-1] ** 2 / variances[:count]


def _whitening(scores: Floats, floor: Floats) -> Floats:
    """The matrix that whitens the steps within units. It starts from the shorter half, so that contacts stay out."""
    count = scores.shape[1]
    steps = np.diff(scores, axis=0) / np.sqrt(2)
    lengths = (steps**2 / (median(steps.T**2) / chdtri(1, 0.5) + floor)).sum(axis=1)
    limit, longest = median(lengths), chdtri(count, _OUTLYING_CHANCE) / chdtri(count, 0.5)
    for _ in range(_TRIMMINGS):
        usual = steps[lengths <= limit]
        covariance = usual.T @ usual / len(usual)
        diagonal = covariance.diagonal() + floor
        covariance *= len(usual) / (len(usual) + _SHRINKAGE * count)
        np.fill_diagonal(covariance, diagonal)
        whitening: Floats = np.linalg.inv(np.linalg.cholesky(covariance)).T
        lengths = ((steps @ whitening) ** 2).sum(axis=1)
        limit = longest * median(lengths)
    return whitening


def _unlike_both_neighbours(points: Floats) -> Bools:
    """Which samples lie far from the line between their neighbours. A blend of the two belongs to a contact."""
    samples = len(points)
    above, below = np.concatenate([points[1:2], points[:-1]]), np.concatenate([points[1:], points[-2:-1]])
    across, offset = below - above, points - above
    blend = ((offset * across).sum(axis=1) / ((across**2).sum(axis=1) + 1e-12)).clip(0, 1)
    distance = ((offset - blend[:, None] * across) ** 2).sum(axis=1)
    steps = (offset[1:] ** 2).sum(axis=1)
    in_hole = max(float(median(steps)), points.shape[1])
    nearby = (np.arange(samples)[:, None] + np.arange(_STEPS_COMPARED) - _STEPS_COMPARED // 2 - 1) % (2 * steps.size)
    in_unit = median(np.concatenate([steps, steps[::-1]])[nearby]).clip(0.3 * in_hole)
    stray: Bools = distance > _STRAY_DISTANCE * np.maximum(np.sqrt(in_hole * in_unit), in_unit)
    # Beside a contact, a sample that is much nearer one rock than the other belongs to it.
    stray &= distance > _STRAY_SHARE_OF_CONTACT**2 * (across**2).sum(axis=1)
    # Three in a row are a patchy unit.
    stray &= np.convolve(np.convolve(stray, np.ones(3), "same") == 3, np.ones(3), "same") == 0
    # An end has one neighbour. If that is the stray, the end is judged by the next.
    for end, neighbour, next_one in ((0, 1, 2), (-1, -2, -3)):
        if stray[neighbour]:
            stray[end] &= ((points[end] - points[next_one]) ** 2).sum() > _STRAY_DISTANCE * in_hole
    return stray if (~stray).sum() > samples / 2 else np.zeros(samples, bool)
