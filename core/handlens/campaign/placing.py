"""Putting a campaign's holes and surface samples in one grid."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.grids import converted, utm_grid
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
    rows = {hole.name: CollarRow(hole.collar) for hole in holes if hole.collar} | dict(collars)
    grid = grid or _own_grid([row.collar for row in rows.values()], samples)
    traces, lacking, elsewhere = {}, [], []
    for hole in holes:
        if not (row := rows.get(hole.name)):
            lacking.append(hole.name)
        elif not (collar := _in_grid(row.collar, grid)):
            elsewhere.append(hole.name)
        else:
            traces[hole.name] = _trace(hole, replace(row, collar=collar), surveys.get(hole.name, []), notes)
            tablet = _in_grid(hole.collar, grid) if hole.collar else None
            if tablet and (apart_m := _distance_m(tablet, collar)) > _GPS_AGREES_M:
                notes.append(f"{hole.name}'s collar on the tablet is {apart_m:,.0f} m from the table's, which is used.")
    away = "left off the sections, the plan and xyz.csv"
    if lacking and not rows:
        notes.append("No hole has a collar, so there are no sections; give a table with --collars.")
    elif lacking:
        notes.append(f"No collar for {listed(lacking)}: logged, but {away}.")
    if elsewhere:
        notes.append(f"The collar of {listed(elsewhere)} is in another grid: {away}. Name the table's with --grid.")
    if upright := [name for name in traces if not (rows[name].has_direction or name in surveys)]:
        notes.append(f"No survey or dip for {listed(upright)}: taken as vertical.")
    if surveys and (straight := [name for name in traces if rows[name].has_direction and name not in surveys]):
        notes.append(f"No survey for {listed(straight)}: drawn straight, in the collar's direction.")
    return Placing(grid, traces, _surface_points(samples, grid, [one.collar for one in traces.values()], notes))


def _own_grid(collars: list[Collar], samples: Sequence[SurfaceSample]) -> str:
    """The collars' commonest grid, or a UTM zone where all positions are in degrees. A local grid gives ""."""
    grids = Counter(collar.grid for collar in collars if collar.grid != DEGREES_GRID)
    if "" in grids or any(sample.in_grid and not sample.gps for sample in samples):
        return ""
    degrees = [(collar.easting_m, collar.northing_m) for collar in collars if collar.grid == DEGREES_GRID]
    degrees += [(sample.gps.longitude_deg, sample.gps.latitude_deg) for sample in samples if sample.gps]
    return next((grid for grid, _ in (grids or Counter(utm_grid(*one) for one in degrees)).most_common(1)), "")


def _in_grid(collar: Collar, grid: str) -> Collar | None:
    if not collar.grid:
        return replace(collar, grid=grid)
    if not grid:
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
    if stations and (not row.has_direction or stations[0].depth_m == 0):
        collar = replace(collar, azimuth_deg=stations[0].azimuth_deg, dip_deg=stations[0].dip_deg)
    return trace_of(hole.name, collar, stations, max(scanned_m, row.depth_m or 0), notes)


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
