"""Putting a campaign's holes and surface samples in one grid."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import median_low, mode

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.grids import converted, is_convertible, utm_grid
from handlens.campaign.logged_hole import LoggedHole
from handlens.campaign.matching import listed
from handlens.campaign.surface import SurfaceSample
from handlens.campaign.traces import Trace, trace_of
from handlens.formats.holes.collars import DEGREES_GRID, CollarRow, Station
from handlens.holes.collar import Collar
from handlens.holes.intervals import metres

_GPS_AGREES_M = 25.0
_SAME_PROJECT_M = 100_000.0
_DEPTH_TOLERANCE_M = 0.05
BEYOND_THE_END = 1.1  # as a share of the drilled depth, which rounding cannot explain
_MOST_DISAGREEMENT_DEG = 15.0


@dataclass(frozen=True, eq=False)
class Placing:
    grid: str  # or "" for the collars' own, which nothing names
    traces: dict[str, Trace]  # of the holes that have a collar
    surface_points: Floats  # (samples, 3), with NaN where unknown


def place(
    holes: Sequence[LoggedHole],
    collars: Mapping[str, CollarRow],
    surveys: Mapping[str, list[Station]],
    samples: Sequence[SurfaceSample],
    grid: str,
    notes: list[str],
) -> Placing:
    """Desurvey each hole that has a collar, in the table or else from the tablet, and place the samples."""
    rows = {
        hole.name: row for hole in holes if (row := _collar_row(hole, collars.get(hole.name), hole.name in surveys))
    }
    local = _commonest_local_grid(rows.values())
    grid = grid or _own_grid([row.collar for row in rows.values()], samples)
    placed = {
        name: replace(row, collar=one) for name, row in rows.items() if (one := _in_grid(row.collar, grid, local))
    }
    placed, traces = _with_elevations(placed, notes), {}
    for hole in (hole for hole in holes if hole.name in placed):
        traces[hole.name] = _trace(hole, placed[hole.name], surveys.get(hole.name, []), notes)
        tablet = _in_grid(hole.collar, grid, local) if hole.collar else None
        if tablet and (apart_m := _distance_m(tablet, placed[hole.name].collar)) > _GPS_AGREES_M:
            notes.append(f"{hole.name}'s collar on the tablet is {apart_m:,.0f} m from the table's, which is used.")
    lacking = [hole.name for hole in holes if hole.name not in rows]
    elsewhere = [name for name in rows if name not in placed]
    away = "left off the sections, the plan and xyz.csv"
    if lacking and not rows:
        notes.append("No hole has a collar, so there are no sections; give a table with --collars.")
    elif lacking:
        notes.append(f"No collar for {listed(lacking)}: logged, but {away}.")
    if elsewhere:
        notes.append(
            f"The collar of {listed(elsewhere)} is in another grid: {away}. Give each grid's EPSG code, and --grid."
        )
    if upright := [name for name in traces if not (rows[name].has_direction or name in surveys)]:
        notes.append(f"No survey, and no azimuth and dip, for {listed(upright)}: taken as vertical.")
    if surveys and (straight := [name for name in traces if rows[name].has_direction and name not in surveys]):
        notes.append(f"No survey for {listed(straight)}: drawn straight, in the collar's direction.")
    if upwards := [name for name, trace in traces.items() if trace.collar.dip_deg > 0]:
        notes.append(f"{listed(upwards)}: drawn upwards, as the dip says.")
    if remote := _remote(traces):
        notes.append(
            f"{listed(remote)}: over {_SAME_PROJECT_M / 1000:.0f} km from most holes. Is it another zone or grid?"
        )
    return Placing(grid, traces, _surface_points(samples, grid, [one.collar for one in traces.values()], notes))


def _collar_row(hole: LoggedHole, row: CollarRow | None, is_surveyed: bool) -> CollarRow | None:
    """The table's collar, with what it lacks from the tablet's. There, a blank is saved as vertical or as 0 m."""
    if not (tablet := hole.collar):
        return row
    row = row or CollarRow(tablet, has_direction=False, has_elevation=False)
    if not row.has_direction and not (is_surveyed and tablet.dip_deg == -90):
        collar = replace(row.collar, azimuth_deg=tablet.azimuth_deg, dip_deg=tablet.dip_deg)
        row = replace(row, collar=collar, has_direction=True)
    if not row.has_elevation and tablet.elevation_m:
        row = replace(row, collar=replace(row.collar, elevation_m=tablet.elevation_m), has_elevation=True)
    return row


def _with_elevations(rows: dict[str, CollarRow], notes: list[str]) -> dict[str, CollarRow]:
    """Give a collar that has no elevation its nearest neighbour's. At 0 m it could lie a kilometre under the rest."""
    known = [row.collar for row in rows.values() if row.has_elevation]
    lacking = {name: row for name, row in rows.items() if not row.has_elevation}
    if not known:
        notes += ["No collar has an elevation, so all are at 0 m."] * bool(lacking)
        return rows
    notes += [f"No elevation for {listed(list(lacking))}: the nearest collar's is used."] * bool(lacking)
    for name, row in lacking.items():
        nearest = min(known, key=partial(_distance_m, row.collar))
        lacking[name] = replace(row, collar=replace(row.collar, elevation_m=nearest.elevation_m))
    return rows | lacking


def _remote(traces: Mapping[str, Trace]) -> list[str]:
    if not traces:
        return []
    collars = [trace.collar for trace in traces.values()]
    middle = Collar(median_low(one.easting_m for one in collars), median_low(one.northing_m for one in collars))
    return [name for name, trace in traces.items() if _distance_m(trace.collar, middle) > _SAME_PROJECT_M]


def _is_local(grid: str) -> bool:
    return grid != DEGREES_GRID and not is_convertible(grid)


def _commonest_local_grid(rows: Iterable[CollarRow]) -> str:
    """The name, such as "Mine grid", that most collars give their grid instead of a code."""
    return mode([row.collar.grid for row in rows if row.collar.grid and _is_local(row.collar.grid)] or [""])


def _own_grid(collars: list[Collar], samples: Sequence[SurfaceSample]) -> str:
    """The collars' commonest grid, or a UTM zone where all positions are in degrees. A local grid gives ""."""
    grids = Counter(collar.grid for collar in collars if collar.grid != DEGREES_GRID)
    if any(map(_is_local, grids)) or (not grids and any(sample.in_grid and not sample.gps for sample in samples)):
        return ""
    degrees = [(collar.easting_m, collar.northing_m) for collar in collars if collar.grid == DEGREES_GRID]
    degrees += [(sample.gps.longitude_deg, sample.gps.latitude_deg) for sample in samples if sample.gps]
    return next((grid for grid, _ in (grids or Counter(utm_grid(*one) for one in degrees)).most_common(1)), "")


def _in_grid(collar: Collar, grid: str, local: str) -> Collar | None:
    if collar.grid.casefold() in ("", local.casefold()):
        return replace(collar, grid=grid or local)
    if not grid or _is_local(collar.grid):
        return None
    east_m, north_m = converted(collar.easting_m, collar.northing_m, collar.grid, grid)
    return replace(collar, easting_m=east_m, northing_m=north_m, grid=grid) if math.isfinite(east_m) else None


def _distance_m(one: Collar, other: Collar) -> float:
    return math.hypot(one.easting_m - other.easting_m, one.northing_m - other.northing_m)


def _trace(hole: LoggedHole, row: CollarRow, stations: list[Station], notes: list[str]) -> Trace:
    scanned_m, collar = float(hole.to_m[-1]), row.collar
    if row.depth_m and scanned_m > row.depth_m + _DEPTH_TOLERANCE_M:
        scanned, drilled = metres(scanned_m, 2), metres(row.depth_m, 2)
        notes.append(f"{hole.name} is scanned to {scanned} m, but its collar gives a depth of {drilled} m.")
    if stations and row.depth_m and stations[-1].depth_m > BEYOND_THE_END * row.depth_m:
        surveyed, drilled = metres(stations[-1].depth_m, 1), metres(row.depth_m, 1)
        notes.append(f"{hole.name} is surveyed to {surveyed} m, but drilled to {drilled} m; is the survey in feet?")
    at_top = stations[0] if stations and stations[0].depth_m == 0 else None
    if at_top and row.has_direction and _angle_deg(at_top, collar) > _MOST_DISAGREEMENT_DEG:
        notes.append(f"{hole.name}'s collar and its survey at 0 m point different ways; the survey is used.")
    if stations and (at_top or not row.has_direction):
        collar = replace(collar, azimuth_deg=stations[0].azimuth_deg, dip_deg=stations[0].dip_deg)
    # Modelling programs reject a station that is below the collar's depth.
    end_m = max(scanned_m, row.depth_m or 0, *(station.depth_m for station in stations[-1:]))
    return trace_of(hole.name, collar, stations, end_m, notes)


def _angle_deg(station: Station, collar: Collar) -> float:
    dip, other_dip, turn = map(
        math.radians, (station.dip_deg, collar.dip_deg, station.azimuth_deg - collar.azimuth_deg)
    )
    cosine = math.sin(dip) * math.sin(other_dip) + math.cos(dip) * math.cos(other_dip) * math.cos(turn)
    return math.degrees(math.acos(max(-1.0, min(1.0, cosine))))


def _surface_points(samples: Sequence[SurfaceSample], grid: str, collars: list[Collar], notes: list[str]) -> Floats:
    points = np.full((len(samples), 3), np.nan)
    for point, sample in zip(points, samples, strict=True):
        if sample.gps and grid:
            point[:2] = converted(sample.gps.longitude_deg, sample.gps.latitude_deg, DEGREES_GRID, grid)
            point[2] = np.nan if sample.gps.altitude_m is None else sample.gps.altitude_m
        elif sample.in_grid:
            point[:] = sample.in_grid
    unplaced = [sample for sample, point in zip(samples, points, strict=True) if not np.isfinite(point[0])]
    points[~np.isfinite(points[:, 0])] = np.nan
    if nowhere := [sample.name for sample in unplaced if not sample.gps]:
        notes.append(f"No position for the surface sample(s) {listed(nowhere)}: left off the plan.")
    if gps := next((sample.gps for sample in unplaced if sample.gps), None):
        # Datums differ by hundreds of metres within one zone, so the zone is only suggested.
        zone = utm_grid(gps.longitude_deg, gps.latitude_deg)
        notes.append(
            f"The collars' grid is not named, so GPS samples are off the plan. For WGS 84, give --grid {zone}."
        )
    if collars and np.isfinite(points[:, 0]).any():
        middle = np.median([(collar.easting_m, collar.northing_m) for collar in collars], axis=0)
        if (apart_m := float(np.nanmin(np.linalg.norm(points[:, :2] - middle, axis=1)))) > _SAME_PROJECT_M:
            notes.append(f"The surface samples are {apart_m / 1000:,.0f} km from the collars: is the grid right?")
    return points
