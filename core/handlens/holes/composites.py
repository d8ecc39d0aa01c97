"""A hole averaged over regular intervals, such as those of its assays."""

from dataclasses import replace

import numpy as np

from handlens.errors import InputError
from handlens.grades.estimate import mean_estimates
from handlens.holes.finding.not_rock import find_not_rock
from handlens.holes.finding.shapes import spectral_shapes
from handlens.holes.hole import Hole, joined_texts
from handlens.holes.intervals import metres
from handlens.holes.rescans import mean_spectrum

_SHORTEST_M, _MOST_COMPOSITES = 0.001, 1_000_000


def composite(hole: Hole, length_m: float) -> Hole:
    """Average a hole's rock over intervals of this length, counted from the collar.

    Each sample counts by the length that it has in an interval. Wood, tray and bad scans are left out, and an interval
    without rock is a gap. The first and last intervals stop where the samples do.

        scan_hole(composite(hole, 1.0))
    """
    shortest_m = max(_SHORTEST_M, float(np.median(hole.to_m - hole.from_m)), hole.to_m[-1] / _MOST_COMPOSITES)
    if not shortest_m - 1e-6 <= length_m < np.inf:
        raise InputError(f"composites must be no shorter than the samples, {metres(shortest_m)} m, not {length_m:g} m")
    shapes = spectral_shapes(hole)
    rows = np.setdiff1d(shapes.rows, [row for some in find_not_rock(hole, shapes).values() for row in some])
    first = np.floor(hole.from_m[rows] / length_m + 1e-6).astype(int)
    counts = (np.ceil(hole.to_m[rows] / length_m - 1e-6).astype(int) - first).clip(1)
    # One piece for each interval that a sample reaches into.
    pieces, numbers = rows.repeat(counts), np.arange(counts.sum()) + (first - counts.cumsum() + counts).repeat(counts)
    within_m = np.minimum(hole.to_m[pieces], (numbers + 1) * length_m) - np.maximum(
        hole.from_m[pieces], numbers * length_m
    )
    numbers, starts = np.unique(numbers, return_index=True)
    runs = np.split(pieces, starts[1:])
    weights = np.split(within_m.clip(1e-9), starts[1:])
    named = ([names for row in run for names in hole.confirmed.get(row, ())] for run in runs)
    note = f"{len(rows):,} of {len(hole):,} samples were rock, and were averaged over intervals of {length_m:g} m."
    return replace(
        hole,
        from_m=np.maximum(numbers * length_m, hole.from_m[0]).round(6),
        to_m=np.minimum((numbers + 1) * length_m, hole.to_m[-1]).round(6),
        reflectance=np.array(
            [mean_spectrum(hole.reflectance[run], own) for run, own in zip(runs, weights, strict=True)]
        ),
        scans=np.add.reduceat(hole.scans[pieces], starts),
        notes=(*hole.notes, note),
        columns={heading: joined_texts(cells, runs) for heading, cells in hole.columns.items()},
        estimates=[
            mean_estimates([hole.estimates[row] for row in run], own.tolist())
            for run, own in zip(runs, weights, strict=True)
            if hole.estimates
        ],
        # What was confirmed in a small part of a composite does not name the whole of it.
        confirmed={place: names for place, names in enumerate(named) if 2 * len(names) >= len(runs[place])},
    )
