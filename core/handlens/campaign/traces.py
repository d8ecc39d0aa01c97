"""Holes in space, by minimum curvature between their survey stations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import wellpathpy
from numpy.typing import ArrayLike

from handlens.arrays import Floats
from handlens.formats.holes.collars import Station
from handlens.holes.collar import Collar
from handlens.holes.intervals import metres

# No rig bends a hole so sharply: such a station is mistyped, or its compass was beside magnetite.
_SHARPEST_BEND_DEG, _PER_M = 30.0, 30.0
# The last station is usually a rod or two above the end, which is no cause for a note.
_UNSURVEYED_M, _UNSURVEYED_SHARE = 10.0, 0.1
_ALMOST_UP_DEG = 179.999  # wellpathpy refuses 180


@dataclass(frozen=True, eq=False)
class Trace:
    """A hole's path. Its stations start at the collar, and past the last one it runs straight."""

    collar: Collar
    stations: list[Station]
    end_m: float

    def at(self, depth_m: ArrayLike) -> Floats:
        """The (n, 3) easting, northing and elevation of (n,) depths."""
        wanted_m, place = np.unique(np.asarray(depth_m, float), return_inverse=True)
        beyond = self.stations[-1]._replace(depth_m=max(self.stations[-1].depth_m, wanted_m[-1]) + 1)
        path = _minimum_curvature([*self.stations, beyond]).resample(wanted_m)
        top = self.collar.easting_m, self.collar.northing_m, self.collar.elevation_m
        points: Floats = (np.column_stack([path.easting, path.northing, -path.depth]) + top)[place]
        return points


def trace_of(name: str, collar: Collar, surveyed: Sequence[Station], end_m: float, notes: list[str]) -> Trace:
    """Join a hole's collar and survey, and note a survey that ends early or bends beyond belief."""
    stations = list(surveyed)
    if not stations or stations[0].depth_m > 0:
        stations.insert(0, Station(0.0, collar.azimuth_deg, collar.dip_deg))
    if surveyed and end_m - stations[-1].depth_m > max(_UNSURVEYED_M, _UNSURVEYED_SHARE * end_m) and len(surveyed) > 1:
        last, end = metres(stations[-1].depth_m, 1), metres(end_m, 1)
        notes.append(f"{name}'s survey ends at {last} m, so it is drawn straight on from there to {end} m.")
    if len(stations) > 1:
        steps_m = np.diff([station.depth_m for station in stations])
        bends_deg = _minimum_curvature(stations).dls[1:] * np.minimum(steps_m / _PER_M, 1)
        if bends_deg.max() > _SHARPEST_BEND_DEG:
            depth = metres(stations[int(bends_deg.argmax()) + 1].depth_m, 1)
            notes.append(f"{name} bends sharply at {depth} m; check that station's azimuth, and the sign of its dip.")
    return Trace(collar, stations, end_m)


def _minimum_curvature(stations: Sequence[Station]) -> "wellpathpy.minimum_curvature":
    depth_m, azimuth_deg, dip_deg = np.array(stations).T
    from_vertical_deg = np.minimum(dip_deg + 90, _ALMOST_UP_DEG)
    return wellpathpy.deviation(depth_m, from_vertical_deg, azimuth_deg % 360 % 360).minimum_curvature(_PER_M)
