"""Tables of collars and of downhole surveys."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from handlens.errors import InputError
from handlens.formats.delimited import Row, has_decimal_commas, is_number
from handlens.formats.holes.collar_headings import AXIS_ROLES, COLLAR_ROLES, SURVEY_ROLES
from handlens.formats.holes.collar_lengths import Lengths
from handlens.formats.holes.directions import Direction, read_directions
from handlens.formats.labels import names_a_summary
from handlens.formats.places import to_degrees
from handlens.formats.tables.depth_columns import is_comment
from handlens.formats.tables.headed import HeadedTable, columns_by_role, read_headed
from handlens.formats.tables.hole_names import filled_down
from handlens.formats.tables.own_columns import OwnColumns
from handlens.holes.collar import Collar
from handlens.holes.intervals import DEEPEST_M

DEGREES_GRID = "EPSG:4326"  # of a collar whose easting and northing are its longitude and latitude
_FURTHEST_M = 1e8
_FAR_FROM_ORIGIN_M = 100_000


class Station(NamedTuple):
    depth_m: float
    azimuth_deg: float
    dip_deg: float  # negative downwards


@dataclass(frozen=True)
class CollarRow:
    collar: Collar
    depth_m: float | None = None  # as drilled
    has_direction: bool = True  # or else the collar is vertical for want of one
    has_elevation: bool = True  # or else it is at 0 m
    columns: tuple[tuple[str, str], ...] = ()  # the user's others


@dataclass
class Collars:
    by_hole: dict[str, CollarRow] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    has_feet: bool = False


@dataclass
class Surveys:
    by_hole: dict[str, list[Station]] = field(default_factory=dict)  # in order of depth
    notes: list[str] = field(default_factory=list)


def read_collars(file: Path) -> Collars:
    """Read each hole's easting and northing, or latitude and longitude, with any elevation, direction and depth."""
    needed = [{"hole", "easting", "northing"}, {"hole", "latitude", "longitude"}]
    lacking = "a table of collars needs the columns hole_id, easting and northing"
    try:
        table = read_headed(file, COLLAR_ROLES, needed, lacking, ["collar"])
        rows, metres, notes = _rows_of_holes(table), Lengths(table), list[str]()
        directions = read_directions(table, rows, [table.text(row, "hole") for row in rows], notes)
        by_hole = _one_for_each_hole(_collar_rows(table, rows, metres, directions, notes), notes)
        if not metres.has_feet:
            _refuse_degrees_as_metres([row.collar for row in by_hole.values()])
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return Collars(by_hole, [f"{file.name}: {note}" for note in notes], metres.has_feet)


def read_surveys(file: Path, *, beside_feet: bool = False) -> Surveys:
    """Read each hole's stations. One that lacks a value, or repeats a depth, is left out with a note.

    With `beside_feet`, which says that the collars are in feet, the depths must state their unit.
    """
    needed = [{"hole", "depth", "azimuth", slope} for slope in ("dip", "zenith", "inclination")]
    lacking = "a table of surveys needs the columns hole_id, depth, azimuth and dip"
    try:
        table, notes = read_headed(file, SURVEY_ROLES, needed, lacking, ["surv"]), list[str]()
        metres, by_hole = Lengths(table, beside_feet=beside_feet), dict[str, dict[float, Station]]()
        rows, holes = _of_first_priority(table, _rows_of_holes(table), notes)
        for row, hole, direction in zip(rows, holes, read_directions(table, rows, holes, notes), strict=True):
            if not (direction and hole and 0 <= (depth_m := metres.of(row, "depth")) <= DEEPEST_M):
                notes.append(f"line {row.line} lacks a hole, depth, azimuth or dip, and is left out.")
            elif by_hole.setdefault(hole, {}).setdefault(depth_m, Station(depth_m, *direction))[1:] != direction:
                notes.append(f"line {row.line} surveys {hole} at {depth_m:g} m again, and is left out.")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    stations = {hole: sorted(by_depth.values()) for hole, by_depth in by_hole.items()}
    return Surveys(stations, [f"{file.name}: {note}" for note in notes])


def grid_position(columns: Mapping[str, str]) -> tuple[float, float, float] | None:
    """The easting, northing and elevation (or NaN) among a sample's own columns, if it has the first two."""
    header = Row(1, list(columns))
    row = Row(2, [cell if is_number(re.sub("[,. ]", "", cell)) else "" for cell in columns.values()])
    table = HeadedTable([], header, [row], columns_by_role(header, AXIS_ROLES))
    east, north, elevation = (Lengths(table).of(row, role) for role in AXIS_ROLES)
    return (east, north, elevation) if abs(east) < _FURTHEST_M and abs(north) < _FURTHEST_M else None


def _rows_of_holes(table: HeadedTable) -> list[Row]:
    """The rows that are no remark, total or row of units. One that names a hole and nothing else still counts."""

    def names_a_hole(row: Row) -> bool:
        hole = table.text(row, "hole")
        return bool(re.search(r"\d", hole)) or (bool(hole) and row is not table.rows[0] and " " not in hole)

    return [
        row
        for row in table.rows
        if not (is_comment(row) or names_a_summary(row.cells[0]))
        and (any(map(is_number, row.cells)) or names_a_hole(row))
    ]


def _of_first_priority(table: HeadedTable, rows: list[Row], notes: list[str]) -> tuple[list[Row], list[str]]:
    """The rows to use, and their holes. A database may keep a compass survey beside the gyro's that replaced it."""
    holes, first = filled_down(table.text(row, "hole") for row in rows), defaultdict[str, float](lambda: math.inf)
    priorities = [float(text) if (text := table.text(row, "priority")).isdecimal() else math.inf for row in rows]
    for hole, priority in zip(holes, priorities, strict=True):
        first[hole] = min(first[hole], priority)
    kept = [at for at, hole in enumerate(holes) if priorities[at] in (first[hole], math.inf)]
    if left_out := len(rows) - len(kept):
        notes.append(
            f"each hole's lowest number under {table.heading('priority')!r} is used; {left_out:,} row(s) are not."
        )
    return [rows[at] for at in kept], [holes[at] for at in kept]


def _collar_rows(
    table: HeadedTable, rows: list[Row], metres: Lengths, directions: list[Direction | None], notes: list[str]
) -> list[tuple[str, CollarRow]]:
    used = {column for role, column in table.columns.items() if role != "unit"}
    others = [column for column in range(len(table.header.cells)) if column not in used]
    own, found = OwnColumns(table.header, others, has_decimal_commas(rows)), []
    positions = [_position(table, row, metres) for row in rows]
    # Databases put a hole that is not yet surveyed at the origin, which only a local grid could mean.
    origin_is_blank = any(grid == DEGREES_GRID or abs(north) > _FAR_FROM_ORIGIN_M for _, north, grid in positions)
    for row, direction, (east, north, grid) in zip(rows, directions, positions, strict=True):
        hole, elevation_m, depth_m = table.text(row, "hole"), metres.of(row, "elevation"), metres.of(row, "depth")
        is_placed = (
            abs(east) < _FURTHEST_M and abs(north) < _FURTHEST_M and not (origin_is_blank and east == north == 0)
        )
        if not (hole and is_placed):
            notes.append(f"line {row.line} has no {f'position for {hole}' if hole else 'name'}, and is left out.")
            continue
        has_elevation = abs(elevation_m) < _FURTHEST_M
        collar = Collar(east, north, elevation_m if has_elevation else 0.0, *(direction or (0.0, -90.0)), grid)
        drilled_m = depth_m if 0 < depth_m <= DEEPEST_M else None
        found.append((hole, CollarRow(collar, drilled_m, bool(direction), has_elevation, own.of(row))))
    return found


def _position(table: HeadedTable, row: Row, metres: Lengths) -> tuple[float, float, str]:
    """A row's easting, northing and grid."""
    if {"easting", "northing"} <= table.columns.keys():
        grid = table.text(row, "grid")
        code = re.fullmatch(r"(?:EPSG[: ]*)?(\d{4,6})", grid, re.I)
        return metres.of(row, "easting"), metres.of(row, "northing"), f"EPSG:{code[1]}" if code else grid
    east, north = (to_degrees(table.text(row, role)) for role in ("longitude", "latitude"))
    if abs(east) > 180 or abs(north) > 90:
        raise InputError(f"line {row.line}: {north:g}, {east:g} is not a latitude and a longitude")
    return east, north, DEGREES_GRID


def _one_for_each_hole(rows: list[tuple[str, CollarRow]], notes: list[str]) -> dict[str, CollarRow]:
    first = dict[str, CollarRow]()
    disputed = {hole for hole, row in rows if first.setdefault(hole, row).collar != row.collar}
    notes += [f"{hole} has two collars that differ, so neither is used." for hole in sorted(disputed)]
    return {hole: row for hole, row in first.items() if hole not in disputed}


def _refuse_degrees_as_metres(collars: list[Collar]) -> None:
    """Refuse an X and Y that are a longitude and latitude, as a GIS writes them: no collar is surveyed to 0.1 mm."""
    numbers = [value for one in collars if one.grid != DEGREES_GRID for value in (one.easting_m, one.northing_m)]
    eastings = numbers[::2]
    has_many_decimals = any(round(value, 3) != value for value in numbers)
    if has_many_decimals and max(map(abs, numbers)) <= 180 and max(eastings) - min(eastings) < 2:
        raise InputError("the positions look like degrees; head their columns longitude and latitude")
