"""Distance between samples, measured against how much neighbours in one rock differ.

The paper wanted the Mahalanobis distance but could not invert the covariance of 514 bands. Here a few principal
components stand in for the bands, and the covariance is that of the steps from one sample to the next. Most steps lie
within a unit, so this is the rock's patchiness plus the instrument's noise, with the contacts left out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import chdtri

from handlens.arrays import Bools, Floats
from handlens.holes.finding.shapes import Shapes
from handlens.holes.finding.strays import find_strays
from handlens.spectra.noise import median

_MOST_COMPONENTS, _SAMPLES_PER_COMPONENT = 8, 3
# No change is taken to be real unless it exceeds this share of the spectra's own relief, however quiet the scans.
_SMALLEST_CHANGE, _FLATTEST_RELIEF = 0.004, 0.01
_NOISE_FLOOR = 2.0
# What a unit of water may leave after its removal: in log reflectance, and as a share of the relief.
_WATER_RESIDUE, _WATER_DISTORTION = 0.004, 0.03
_SHRINKAGE = 2.0
_OUTLYING_CHANCE, _TRIMMINGS = 0.01, 3
_MOST_SAMPLES_FOR_AXES = 10_000
_FEWEST_STEPS_OF_A_KIND, _SMALLEST_STEP = 4, 1.0


@dataclass(frozen=True, eq=False)
class Embedding:
    """Samples as points between which a step within a unit has a variance of about 2 along every axis."""

    points: Floats  # (n, components), from the origin of a featureless spectrum
    per_nm: Floats  # how each point moves if the whole wavelength axis is off by 1 nm
    floor: Floats  # the (components, components) covariance below which no estimate may fall
    moisture: Floats  # the covariance of what a unit of water leaves behind in a spectrum
    water: Floats  # (n,)
    pooled: Bools  # (n,): the means of several samples, which vary less than single ones
    scatter: Floats  # (n,): the variance of steps between points of each one's kind, as a share of the whole hole's


class Components(NamedTuple):
    """The principal components of some shapes."""

    to_scores: Floats  # (bins, components), from logs
    relief: float  # the spectra's usual relief
    floor: Floats  # each score's least variance, which is large for a component that hardly exceeds the noise
    scores: Floats  # (n, components)
    points: Floats  # the scores, whitened


def embed(shapes: Shapes, components: Components, pooled: Bools, pairs_are_units: bool) -> tuple[Bools, Embedding]:
    """Return which of the shapes are strays, and the embedding of the others."""
    to_scores, relief, floor, scores, points = components
    stray = find_strays(points, _scatter(points, pooled), pairs_are_units)
    whitening = _whitening(scores[~stray], floor)
    points = scores @ whitening
    to_slopes = np.asarray(np.gradient(np.eye(len(shapes.bins_nm)), shapes.bins_nm, axis=1))
    slopes = to_slopes[:, 1:-1] @ to_scores[1:-1] @ whitening
    return stray, Embedding(
        points[~stray],
        (shapes.logs @ slopes.astype(np.float32))[~stray],
        (floor * whitening.T) @ whitening,
        (_WATER_RESIDUE**2 + (_WATER_DISTORTION * relief) ** 2) * whitening.T @ whitening,
        shapes.water[~stray],
        pooled[~stray],
        _scatter(points[~stray], pooled[~stray]),
    )


def principal_components(shapes: Shapes) -> Components:
    values = shapes.logs[:: -(-len(shapes.logs) // _MOST_SAMPLES_FOR_AXES)] @ shapes.to_shape
    relief = max(float(np.median(np.sqrt(np.einsum("nb,nb->n", values, values)))), _FLATTEST_RELIEF)
    samples, bins = values.shape
    count = min(max(2, samples // _SAMPLES_PER_COMPONENT), _MOST_COMPONENTS, bins - 2)
    values -= values.mean(axis=0)
    variances, axes = eigh(values.T @ values / samples, subset_by_index=(bins - count - 2, bins - 1))
    variances = np.maximum(variances[::-1], 1e-30)
    floor = (_SMALLEST_CHANGE * relief) ** 2 + _NOISE_FLOOR * variances[-1] ** 2 / variances[:count]
    to_scores = shapes.to_shape @ axes[:, ::-1][:, :count]
    scores = (shapes.logs @ to_scores.astype(np.float32)).astype(float)
    return Components(to_scores, relief, floor, scores, scores @ _whitening(scores, floor))


def _scatter(points: Floats, pooled: Bools) -> Floats:
    """How the usual step among each point's kind compares with the hole's, which matters where spacings are mixed."""
    steps, scatter = (np.diff(points, axis=0) ** 2).sum(axis=1) + _SMALLEST_STEP, np.ones(len(points))
    for kind in (pooled, ~pooled):
        if len(own := steps[kind[1:] & kind[:-1]]) >= _FEWEST_STEPS_OF_A_KIND:
            scatter[kind] = np.median(own) / np.median(steps)
    return scatter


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
