"""Putting GPS positions and collars on grids in metres. Those that share no grid go on different sheets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import utm
from numpy.typing import NDArray

from handlens.arrays import Floats, Ints
from handlens.holes.collar import Collar

Points = NDArray[np.complex128]  # easting + i northing, in metres

# A zone's grid is carried over its neighbours and a little across the equator, so that a project lies on one sheet.
_REACH_DEG, _OVER_THE_EQUATOR_DEG = 9.0, 5.0
_UTM_SOUTH_DEG, _UTM_NORTH_DEG = -80.0, 84.0
_POLAR_DEGREE_M = 111_680.0
# UTM on datums within 2 m of WGS 84: the first and last EPSG code, the first one's zone, and whether it is northern.
_UTM_CODES = (
    (32601, 32660, 1, True),
    (32701, 32760, 1, False),
    (28348, 28358, 48, False),  # GDA94
    (7846, 7859, 46, False),  # GDA2020
    (26901, 26923, 1, True),  # NAD83
    (25828, 25837, 28, True),  # ETRS89
    (31965, 31976, 11, True),  # SIRGAS 2000
    (31977, 31985, 17, False),
)


class Zone(NamedTuple):
    number: int
    northern: bool

    def __str__(self) -> str:
        # Not "19S", which is also a band of latitude in the north.
        return f"UTM {self.number} {'north' if self.northern else 'south'}"

    def reaches(self, latitude_deg: Floats, longitude_deg: Floats) -> NDArray[np.bool_]:
        east_deg = _wrapped(longitude_deg - (6 * self.number - 183))
        poleward_deg = latitude_deg if self.northern else -latitude_deg
        return (abs(east_deg) <= _REACH_DEG) & (poleward_deg >= -_OVER_THE_EQUATOR_DEG) & _has_utm(latitude_deg)

    def project(self, latitude_deg: Floats, longitude_deg: Floats) -> Points:
        east_m, north_m, *_ = utm.from_latlon(latitude_deg, longitude_deg, self.number, force_northern=self.northern)
        return np.asarray(east_m + 1j * north_m)


@dataclass(frozen=True, eq=False)
class Sheet:
    """What lies on one grid. `scans` are places among the positions given, and `collars` are in this grid."""

    name: str
    scans: Ints
    scans_m: Points
    collars: dict[str, Collar]
    north_is_up: bool = True

    @property
    def collars_m(self) -> Points:
        return np.array([complex(collar.easting_m, collar.northing_m) for collar in self.collars.values()], complex)


def zone_of(grid: str) -> Zone | None:
    """The zone of a grid such as "EPSG:28350", or None if it cannot be placed among GPS positions."""
    code = int(match[1]) if (match := re.fullmatch(r"EPSG:(\d{4,5})", grid.strip(), re.IGNORECASE)) else 0
    zones = (Zone(zone + code - first, northern) for first, last, zone, northern in _UTM_CODES if first <= code <= last)
    return next(zones, None)


def lay_out(latitude_deg: Floats, longitude_deg: Floats, collars: Mapping[str, Collar]) -> list[Sheet]:
    """Share (n,) positions and the collars among sheets, the fullest first. A collar's own zone is preferred."""
    placed = {name: found for name, collar in collars.items() if (found := _position(collar))}
    names, count = list(placed), len(latitude_deg)
    latitude_deg = np.append(latitude_deg, [placed[name][0] for name in names])
    longitude_deg = _wrapped(np.append(longitude_deg, [placed[name][1] for name in names]))
    left, sheets = _has_utm(latitude_deg), list[Sheet]()
    while left.any():
        own_zones = [placed[name][2] for name, waits in zip(names, left[count:], strict=True) if waits]
        zone = (
            max(own_zones, key=own_zones.count)
            if own_zones
            else _commonest_zone(latitude_deg[left], longitude_deg[left])
        )
        here = np.flatnonzero(left & zone.reaches(latitude_deg, longitude_deg))
        points_m, is_scan = zone.project(latitude_deg[here], longitude_deg[here]), here < count
        moved = {
            name: collars[name]
            if placed[name][2] == zone
            else replace(collars[name], easting_m=at.real, northing_m=at.imag)
            for name, at in zip((names[place - count] for place in here[~is_scan]), points_m[~is_scan], strict=True)
        }
        sheets.append(Sheet(str(zone), here[is_scan], points_m[is_scan], moved))
        left[here] = False
    sheets += _polar_sheets(latitude_deg[:count], longitude_deg[:count])
    apart: dict[str, dict[str, Collar]] = {}
    for name, collar in collars.items():
        if name not in placed:
            apart.setdefault(f"Off {collar.grid}" if zone_of(collar.grid) else collar.grid or "Local grid", {})[
                name
            ] = collar
    sheets += [Sheet(grid, np.zeros(0, int), np.zeros(0, complex), some) for grid, some in apart.items()]
    return sorted(sheets, key=lambda sheet: -len(sheet.scans) - len(sheet.collars))


def _position(collar: Collar) -> tuple[float, float, Zone] | None:
    """A collar's latitude, longitude and zone. It has none if its numbers are far outside its zone."""
    if not ((zone := zone_of(collar.grid)) and 0 <= collar.easting_m <= 1e6 and -5e5 <= collar.northing_m <= 1.05e7):
        return None
    at_deg = utm.to_latlon(collar.easting_m, collar.northing_m, zone.number, northern=zone.northern, strict=False)
    return (float(at_deg[0]), float(at_deg[1]), zone) if zone.reaches(*np.array(at_deg)) else None


def _commonest_zone(latitude_deg: Floats, longitude_deg: Floats) -> Zone:
    # Cells of 3 by 4 degrees never straddle a zone, even Norway's and Svalbard's.
    cells = np.floor(latitude_deg / 4) * 1000 + np.floor(longitude_deg / 3)
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    totals: dict[Zone, Any] = {}
    for first, count in zip(firsts, counts, strict=True):
        at_deg = float(latitude_deg[first]), float(longitude_deg[first])
        zone = Zone(utm.latlon_to_zone_number(*at_deg), at_deg[0] >= 0)
        totals[zone] = totals.get(zone, 0) + count
    return max(totals, key=totals.__getitem__)


def _polar_sheets(latitude_deg: Floats, longitude_deg: Floats) -> list[Sheet]:
    """Sheets in metres from a pole, for where there is no UTM."""
    sheets = []
    for pole, sign, beyond in (
        ("North", 1, latitude_deg > _UTM_NORTH_DEG),
        ("South", -1, latitude_deg < _UTM_SOUTH_DEG),
    ):
        if beyond.any():
            from_pole_m, turn = (90 - abs(latitude_deg[beyond])) * _POLAR_DEGREE_M, np.radians(longitude_deg[beyond])
            points_m = from_pole_m * (np.sin(turn) - 1j * sign * np.cos(turn))
            sheets.append(Sheet(f"From the {pole} Pole", np.flatnonzero(beyond), points_m, {}, north_is_up=False))
    return sheets


def _has_utm(latitude_deg: Floats) -> NDArray[np.bool_]:
    return (latitude_deg >= _UTM_SOUTH_DEG) & (latitude_deg <= _UTM_NORTH_DEG)


def _wrapped(degrees: Floats) -> Floats:
    return (degrees + 180) % 360 - 180
