"""Tracks of the bands by which contacts are described, and the choice of those that explain a hole's contacts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handlens.holes.describing.changes import BANDS, measure_rows
from handlens.holes.describing.domains import Change
from handlens.holes.finding.search import ContactSearch
from handlens.plots import palette
from handlens.plots.track_kinds import Curve, Graph
from handlens.spectra.bands import covers

_CLEAR_DEPTH = 0.02
_LEAST_SPAN_NM = 10  # or noise would fill the track, and look like a trend
_WORTH_ONCE_SHOWN = 0.4  # of a contact that one track already explains
_WORTH_OF_WATER = 0.3  # moisture alters it too


class Measure(NamedTuple):
    band: str  # a key of BANDS
    part: str  # "position" or "depth"


def band_tracks(search: ContactSearch) -> dict[Measure, Graph]:
    """The depth and position of each band that a hole shows, measured in its rock with no model."""
    hole, rows, graphs = search.hole, np.flatnonzero(search.is_rock), {}
    for band, window_nm in BANDS.items():
        if not covers(hole.wavelength_nm, *window_nm):
            continue
        position_nm, depth = measure_rows(hole.wavelength_nm, hole.reflectance, rows, window_nm)
        if (clear := depth >= _CLEAR_DEPTH).any():
            depths = Curve("", palette.INDIGO, depth, hole.middle_m[rows])
            positions = Curve("", palette.BLUE, position_nm[clear], hole.middle_m[rows[clear]])
            around_nm = tuple(np.median(positions.values) + np.array([-_LEAST_SPAN_NM, _LEAST_SPAN_NM]) / 2)
            title = band[0].upper() + band[1:]
            graphs[Measure(band, "depth")] = Graph(title, "band depth", 1.4, [depths], False, 2, (0,))
            graphs[Measure(band, "position")] = Graph(title, "position, nm", 1.4, [positions], False, 0, around_nm)
    return graphs


def explaining(changes: Sequence[Change], count: int) -> list[Measure]:
    """The measures that show these contacts best, each chosen for the contacts that those before it leave unshown."""
    worth: dict[Measure, np.ndarray] = {}
    for place, change in enumerate(changes):
        for rank, band in enumerate(change.bands):
            for part, differs in (("depth", band.depth_differs), ("position", band.shift_nm is not None)):
                if differs:
                    shown = worth.setdefault(Measure(band.band, part), np.zeros(len(changes)))
                    shown[place] = (_WORTH_OF_WATER if band.band == "water" else 1) / (1 + rank)
    chosen, unshown = list[Measure](), np.ones(len(changes))
    while worth and len(chosen) < count:
        chosen.append(max(worth, key=lambda measure: float(worth[measure] @ unshown)))
        unshown *= 1 - (1 - _WORTH_ONCE_SHOWN) * worth.pop(chosen[-1])
    return chosen
