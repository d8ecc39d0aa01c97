"""Searching a hole for contacts, by a weighted quadrant scan that takes its distances and thresholds from the hole."""

from collections.abc import Mapping
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.holes.contacts import Contact
from handlens.holes.finding import quadrants
from handlens.holes.finding.nesting import Nest
from handlens.holes.finding.not_rock import find_not_rock
from handlens.holes.finding.paper import PaperSettings, scan_as_published
from handlens.holes.finding.search import ContactSearch, Matrices, check_matrix_size
from handlens.holes.finding.shapes import check_enough_samples, check_signal, spectral_shapes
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
    min_thickness_m: float | None = None,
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
        min_thickness_m: Find domains down to this thickness, and merge any that are thinner.
    """
    if not isinstance(method, PaperSettings) and method not in ("default", "paper"):
        raise InputError(f"the method must be default or paper, not {method!r}")
    hole = make_hole(depth_m, wavelength_nm, reflectance)
    if method == "default":
        return scan_hole(hole, range_nm=range_nm, signal=signal, min_thickness_m=min_thickness_m).contacts(detail)
    if min_thickness_m is not None:
        raise InputError("the paper's method has no least thickness")
    settings = method if isinstance(method, PaperSettings) else None
    return scan_as_published(hole, settings, range_nm=range_nm, signal=signal).contacts(detail)


def scan_hole(
    hole: Hole,
    *,
    range_nm: tuple[float, float] | None = None,
    signal: str = "reflectance",
    min_thickness_m: float | None = None,
    left_out: Mapping[str, Ints] | None = None,
) -> ContactSearch:
    """Search a hole for contacts at the scale that a geologist logs, whatever the spacing of its samples.

        scan_hole(hole).contacts()
        scan_hole(hole, min_thickness_m=0.03).contacts()  # veins and beds too

    Args:
        hole: From `read_holes`, `hole_from_scans` or `make_hole`.
        range_nm: The lowest and highest wavelength to use, in place of all.
        signal: "reflectance", or "hull" for the hull quotient.
        min_thickness_m: Find domains down to this thickness, and merge any that are thinner.
        left_out: Intervals that are known not to be rock, by reason, beside those that the search finds.
    """
    check_signal(signal)
    if min_thickness_m is not None and not 0 < min_thickness_m < np.inf:
        raise InputError(f"the least thickness must be a number of metres above 0, not {min_thickness_m:g}")
    shapes = spectral_shapes(hole, range_nm)
    not_rock = find_not_rock(hole, shapes if range_nm is None else spectral_shapes(hole))
    for reason, rows in (left_out or {}).items():
        not_rock[reason] = np.union1d(not_rock.get(reason, rows), rows)
    rock = np.ones(len(hole), bool)
    for rows in not_rock.values():
        rock[rows] = False
    check_enough_samples(int(rock[shapes.rows].sum()))
    condition, shapes = shapes.condition, shapes.only(rock[shapes.rows])
    nest = Nest(hole, shapes.as_hull_quotients() if signal == "hull" else shapes, min_thickness_m)
    level = nest.coarsest
    # A pooled cell is drawn at its middle sample.
    cell_rows = shapes.rows[(level.cells.sum(axis=1) - 1) // 2]
    return ContactSearch(
        hole,
        "default",
        range_nm,
        nest.candidates,
        (hole.to_m[shapes.rows[level.cells[:-1, 1] - 1]] + hole.from_m[shapes.rows[level.cells[1:, 0]]]) / 2,
        partial(_profiles, level.profile, level.embedding.points),
        shapes.rows,
        partial(_matrices, cell_rows, level.embedding.points),
        shapes.rows[level.strays],
        not_rock,
        cache(nest.finer),
        lambda rows: scan_hole(hole, range_nm=range_nm, signal=signal, min_thickness_m=min_thickness_m, left_out=rows),
        condition,
    )


def _profiles(fine: Floats, points: Floats) -> dict[str, Floats]:
    return {"fine": fine, "broad": quadrants.profile(points, quadrants.BROAD)}


def _matrices(rows: Ints, points: Floats) -> Matrices:
    check_matrix_size(len(rows))
    squared = quadrants.squared_distances(points - points.mean(axis=0)).clip(0)
    return Matrices(rows, np.sqrt(squared), {"mean of all thresholds": quadrants.recurrence(squared)})
