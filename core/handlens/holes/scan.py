"""The default method: a weighted quadrant scan that takes its distances, thresholds and scale from the hole."""

from functools import partial

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.finding import quadrants
from handlens.holes.finding.metric import embed
from handlens.holes.finding.ranking import strengths
from handlens.holes.finding.search import SURE_STRENGTH, ContactSearch, Matrices, check_matrix_size, in_metres
from handlens.holes.finding.selection import select
from handlens.holes.finding.shapes import spectral_shapes
from handlens.holes.hole import Hole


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
        lambda: {"fine": fine, "broad": quadrants.profile(embedding.points, quadrants.BROAD)},
        rows,
        partial(_matrices, rows, embedding.points),
        shapes.rows[stray],
    )


def _matrices(rows: Ints, points: Floats) -> Matrices:
    check_matrix_size(len(rows))
    squared = quadrants.squared_distances(points - points.mean(axis=0)).clip(0)
    return Matrices(rows, np.sqrt(squared), {"mean of all thresholds": quadrants.recurrence(squared)})
