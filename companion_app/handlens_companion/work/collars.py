"""A hole's collar in words, and from the GPS positions of its scans."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import utm

from handlens.holes.collar import Collar
from handlens.holes.intervals import metres
from handlens.spectra.place import Position

_UTM_LATITUDES_DEG = -80, 84


class Fix(NamedTuple):
    """Where a hole's scans were taken, in the UTM zone that `grid` names."""

    easting_m: float
    northing_m: float
    elevation_m: float | None
    grid: str
    spread_m: float  # within which nine in ten of them lie


def fix_of(positions: Sequence[Position]) -> Fix | None:
    """The median of some positions, or None if there are none within UTM's latitudes."""
    south_deg, north_deg = _UTM_LATITUDES_DEG
    if not (usable := [one for one in positions if south_deg <= one.latitude_deg <= north_deg]):
        return None
    middle = sorted(usable, key=lambda one: one.longitude_deg)[len(usable) // 2]
    zone, north = utm.latlon_to_zone_number(middle.latitude_deg, middle.longitude_deg), middle.latitude_deg >= 0
    points_m = np.array(
        [utm.from_latlon(one.latitude_deg, one.longitude_deg, zone, force_northern=north)[:2] for one in usable]
    )
    centre_m = np.median(points_m, axis=0)
    altitudes_m = [one.altitude_m for one in usable if one.altitude_m is not None]
    return Fix(
        round(float(centre_m[0])),
        round(float(centre_m[1])),
        round(float(np.median(altitudes_m))) if altitudes_m else None,
        f"EPSG:{(32600 if north else 32700) + zone}",
        float(np.quantile(np.hypot(*(points_m - centre_m).T), 0.9)),
    )


def describe_collar(collar: Collar) -> str:
    place = f"{metres(collar.easting_m, 2)} E, {metres(collar.northing_m, 2)} N ({collar.grid or 'local grid'})"
    elevation = f", elevation {metres(collar.elevation_m, 2)} m" if collar.elevation_m else ""
    direction = "vertical" if collar.dip_deg == -90 else f"dip {collar.dip_deg:g}° towards {collar.azimuth_deg:g}°"
    return f"{place}{elevation}, {direction}"


def distance_m(one: Collar | None, other: Collar | None) -> float | None:
    """How far apart two collars are, if they are on one grid."""
    if not (one and other and one.grid == other.grid):
        return None
    return math.hypot(one.easting_m - other.easting_m, one.northing_m - other.northing_m)
