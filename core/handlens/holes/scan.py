"""Searching a hole for contacts, by a weighted quadrant scan that takes its distances and thresholds from the hole."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.holes.contacts import Contact
from handlens.holes.finding import quadrants
from handlens.holes.finding.metric import embed
from handlens.holes.finding.paper import PaperSettings, scan_as_published
from handlens.holes.finding.ranking import strengths
from handlens.holes.finding.search import SURE_STRENGTH, ContactSearch, Matrices, check_matrix_size, in_metres
from handlens.holes.finding.selection import select
from handlens.holes.finding.shapes import spectral_shapes
from handlens.holes.hole import Hole, make_hole


def find_boundaries(
    depth_m: ArrayLike,
    wavelength_nm: ArrayLike,
    reflectance: ArrayLike,
    *,
    detail: float | str = "normal",
    range_nm: tuple[float, float] | None = None,
    signal: str = "reflectance",
    method: str | PaperSettings = "default",
) -> list[Contact]:
    """Return a hole's contacts from top to bottom.

    Args:
        depth_m: (n,) depths or (n, 2) pairs of from and to, in any order. Repeats are scans of one interval.
        wavelength_nm: (bands,), in any order and at any spacing.
        reflectance: (n, bands), with NaN where a band is missing.
        detail: "major", "normal", "fine", or from 0 for the strongest contact alone to 1 for every candidate.
        range_nm: The lowest and highest wavelength to use, in place of all.
        signal: "reflectance", or "hull" for the hull quotient.
        method: "default", "paper", or the paper's method with other `PaperSettings`.
    """
    if not isinstance(method, PaperSettings) and method not in ("default", "paper"):
        raise InputError(f"the method must be default or paper, not {method!r}")
    hole = make_hole(depth_m, wavelength_nm, reflectance)
    if method == "default":
        return scan_hole(hole, range_nm=range_nm, signal=signal).contacts(detail)
    settings = method if isinstance(method, PaperSettings) else None
    return scan_as_published(hole, settings, range_nm=range_nm, signal=signal).contacts(detail)


def scan_hole(hole: Hole, *, range_nm: tuple[float, float] | None = None, signal: str = "reflectance") -> ContactSearch:
    """Scan all wavelengths or those in `range_nm`, as "reflectance" or as the "hull" quotient."""
    shapes = spectral_shapes(hole, range_nm, signal)
    stray, embedding = embed(shapes)
    rows = shapes.rows[~stray]
    fine = quadrants.profile(embedding.points, quadrants.FINE)
    found = select(embedding, fine)
    ramps = found.contacts + [ramp for ramp, _ in found.faint]
    ranked = strengths(embedding.change, [ramp.gap for ramp in found.contacts])
    ranked += [SURE_STRENGTH * share for _, share in found.faint]
    return ContactSearch(
        hole,
        "default",
        range_nm,
        in_metres(hole, rows, ramps, ranked),
        (hole.to_m[rows[:-1]] + hole.from_m[rows[1:]]) / 2,
        {"fine": fine, "broad": quadrants.profile(embedding.points, quadrants.BROAD)},
        rows,
        partial(_matrices, rows, embedding.points),
        shapes.rows[stray],
    )


def _matrices(rows: Ints, points: Floats) -> Matrices:
    check_matrix_size(len(rows))
    squared = quadrants.squared_distances(points - points.mean(axis=0)).clip(0)
    return Matrices(rows, np.sqrt(squared), {"mean of all thresholds": quadrants.recurrence(squared)})
