"""Tables of collars and of downhole surveys."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from handlens.errors import InputError
from handlens.formats.delimited import Row, has_decimal_commas, is_number
from handlens.formats.labels import names_a_summary
from handlens.formats.places import to_degrees
from handlens.formats.tables.depth_columns import HOLE_HEADING, is_comment
from handlens.formats.tables.depth_units import METRES_PER, UNIT, plain_label, refuse_hints_of_a_unit, unit_stated_in
from handlens.formats.tables.headed import HeadedTable, columns_by_role, read_headed
from handlens.formats.tables.hole_names import filled_down
from handlens.formats.tables.own_columns import OwnColumns
from handlens.holes.collar import Collar
from handlens.holes.intervals import DEEPEST_M

DEGREES_GRID = "EPSG:4326"  # of a collar whose easting and northing are its longitude and latitude
_FURTHEST_M = 1e8
_AXES = ("easting", "northing", "elevation")
_IN = f"(?:in)?(?:{UNIT})?"
_OF = r"(?:collar|orig|best|utm|mga|nat|grid|local|coord)?\d*"
_GRID = r"(?:collar|utm|mga|gda|wgs|nad|grid|local)?\d*(?:z(?:one)?\d+[ns]?)?"
_DEGREES = "(?:dd|deg(?:rees)?)?"
_HOLE = (HOLE_HEADING, "siteid", "id|name")
_DIRECTION = {
    "azimuth": (
        f"gridazi(?:m|muth)?{_DEGREES}|azi(?:m|muth)?grid{_DEGREES}",
        f"(?:collar)?(?:az|azi|azm|azim|azimuth?|azimute|bearing|brg|trend){_DEGREES}",
        f"{_OF}azi(?:m|muth)?{_GRID}{_DEGREES}",
    ),
    "dip": (f"(?:collar|orig)?(?:dip|plunge|buzamiento|mergulho|pendage){_DEGREES}",),
    "zenith": (f"zenith(?:angle)?{_DEGREES}",),
    "inclination": (f"(?:collar)?(?:incl?|inclination|inclinaci[oó]n|inclinação){_DEGREES}",),
}
_COLLAR_ROLES = {
    "hole": _HOLE,
    "easting": (f"{_OF}(?:east(?:ing)?|este|leste|rechtswert){_GRID}{_IN}", f"{_OF}(?:x|e|me){_GRID}{_IN}"),
    "northing": (f"{_OF}(?:north(?:ing)?|norte|hochwert){_GRID}{_IN}", f"{_OF}(?:y|n|mn){_GRID}{_IN}"),
    "elevation": (f"{_OF}(?:elev(?:ation)?|m?rl|altitude|height|cota){_GRID}{_IN}(?:asl|ahd)?", f"{_OF}z{_GRID}{_IN}"),
    "latitude": (f"lat(?:itude?)?{_GRID}{_DEGREES}",),
    "longitude": (f"lon(?:g|gitude?)?{_GRID}{_DEGREES}",),
    "depth": (f"(?:max|total|final|hole|end|eoh|drilled)(?:depth|length){_IN}", f"(?:depth|length|eoh|td){_IN}"),
    **_DIRECTION,
}
_SURVEY_ROLES = {
    "hole": _HOLE,
    "depth": (f"(?:survey|measured|downhole)?(?:depth|profundidade?){_IN}", f"(?:at|md|distance|station|from){_IN}"),
    **_DIRECTION,
}


class Station(NamedTuple):
    depth_m: float
    azimuth_deg: float
    dip_deg: float  # negative downwards


@dataclass(frozen=True)
class CollarRow:
    collar: Collar
    depth_m: float | None = None  # as drilled
    has_direction: bool = True  # or else the collar is vertical for want of one
    columns: tuple[tuple[str, str], ...] = ()  # the user's others


@dataclass
class Collars:
    by_hole: dict[str, CollarRow] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Surveys:
    by_hole: dict[str, list[Station]] = field(default_factory=dict)  # in order of depth
    notes: list[str] = field(default_factory=list)


def read_collars(file: Path) -> Collars:
    """Read each hole's easting and northing, or latitude and longitude, with any elevation, direction and depth."""
    needed = [{"hole", "easting", "northing"}, {"hole", "latitude", "longitude"}]
    lacking = "a table of collars needs the columns hole_id, easting and northing"
    try:
        table, found = read_headed(file, _COLLAR_ROLES, needed, lacking, "collar"), Collars()
        rows, disputed = _rows_of_holes(table), set[str]()
        directions = _directions(table, rows, found.notes)
        others = [column for column in range(len(table.header.cells)) if column not in table.columns.values()]
        own, metres = OwnColumns(table.header, others, has_decimal_commas(rows)), _Lengths(table)
        for row, direction in zip(rows, directions, strict=True):
            hole, depth_m = table.text(row, "hole"), metres.of(row, "depth")
            if not (collar := _collar(table, row, metres, direction or (0.0, -90.0), found.notes)):
                continue
            entry = CollarRow(collar, depth_m if 0 < depth_m <= DEEPEST_M else None, bool(direction), own.of(row))
            disputed |= {hole} if found.by_hole.setdefault(hole, entry).collar != collar else set()
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    for hole in sorted(disputed):
        del found.by_hole[hole]
        found.notes.append(f"{hole} has two collars that differ, so neither is used.")
    return Collars(found.by_hole, [f"{file.name}: {note}" for note in found.notes])


def read_surveys(file: Path) -> Surveys:
    """Read each hole's stations. One that lacks a value, or repeats a depth, is left out with a note."""
    needed = [{"hole", "depth", "azimuth", slope} for slope in ("dip", "zenith", "inclination")]
    lacking = "a table of surveys needs the columns hole_id, depth, azimuth and dip"
    try:
        table, notes = read_headed(file, _SURVEY_ROLES, needed, lacking, "surv"), list[str]()
        rows, metres, by_hole = _rows_of_holes(table), _Lengths(table), dict[str, dict[float, Station]]()
        holes = filled_down(table.text(row, "hole") for row in rows)
        for row, hole, direction in zip(rows, holes, _directions(table, rows, notes), strict=True):
            if not (direction and hole and 0 <= (depth_m := metres.of(row, "depth")) <= DEEPEST_M):
                notes.append(f"line {row.line} lacks a hole, depth, azimuth or dip, and is left out.")
            elif by_hole.setdefault(hole, {}).setdefault(depth_m, Station(depth_m, *direction))[1:] != direction:
                notes.append(f"line {row.line} surveys {hole} at {depth_m:g} m again, and is left out.")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    stations = {hole: sorted(by_depth.values()) for hole, by_depth in by_hole.items()}
    return Surveys(stations, [f"{file.name}: {note}" for note in notes])


class _Lengths:
    """Reads lengths as metres. Their unit is in the heading, in a row under it, or in a title."""

    def __init__(self, table: HeadedTable) -> None:
        self._table = table
        self._units_m = {role: self._own_unit_m(role) for role in table.columns}
        if "depth" in table.columns and not self._units_m["depth"]:
            self._units_m["depth"] = unit_stated_in(table.titles)
            if not self._units_m["depth"]:
                refuse_hints_of_a_unit(table.titles)
        if self._units_m.get("easting") != self._units_m.get("northing"):
            self._units_m |= dict.fromkeys(
                ("easting", "northing"), self._units_m["easting"] or self._units_m["northing"]
            )

    def of(self, row: Row, role: str) -> float:
        return self._table.number(row, role) * (self._units_m.get(role) or 1.0)

    def _own_unit_m(self, role: str) -> float | None:
        label, roles = plain_label(self._table.heading(role)), (_COLLAR_ROLES, _SURVEY_ROLES)
        patterns = "|".join(pattern for of_table in roles for pattern in of_table.get(role, ()))
        stated = (unit for unit in METRES_PER if label.endswith(unit) and re.fullmatch(patterns, label[: -len(unit)]))
        under = (plain_label(self._table.text(row, role)) for row in self._table.rows[:1])
        return METRES_PER.get(next(stated, "") or next(under, ""))


def _rows_of_holes(table: HeadedTable) -> list[Row]:
    """The rows that are no remark, total or row of units. One that names a hole and nothing else still counts."""
    return [
        row
        for row in table.rows
        if not (is_comment(row) or names_a_summary(row.cells[0]))
        and (any(map(is_number, row.cells)) or re.search(r"\d", table.text(row, "hole")))
    ]


def _collar(
    table: HeadedTable, row: Row, metres: _Lengths, direction: tuple[float, float], notes: list[str]
) -> Collar | None:
    hole, grid = table.text(row, "hole"), ""
    east, north, elevation_m = (metres.of(row, role) for role in _AXES)
    if not {"easting", "northing"} <= table.columns.keys():
        east, north, grid = (
            to_degrees(table.text(row, "longitude")),
            to_degrees(table.text(row, "latitude")),
            DEGREES_GRID,
        )
        if abs(east) > 180 or abs(north) > 90:
            raise InputError(f"line {row.line}: {north:g}, {east:g} is not a latitude and a longitude")
    if not hole or not (abs(east) < _FURTHEST_M and abs(north) < _FURTHEST_M):
        notes.append(f"line {row.line} has no {f'position for {hole}' if hole else 'name'}, and is left out.")
        return None
    if not abs(elevation_m) < _FURTHEST_M:
        note = f"{hole} has no elevation" if "elevation" in table.columns else "there is no column of elevations"
        notes += [f"{note}, so 0 m is used."] * (f"{note}, so 0 m is used." not in notes[-1:])
        elevation_m = 0.0
    return Collar(east, north, elevation_m, *direction, grid)


def _directions(table: HeadedTable, rows: list[Row], notes: list[str]) -> list[tuple[float, float] | None]:
    """Each row's azimuth and dip, with the dip negative downwards, or None where one is missing."""
    role = next((role for role in ("dip", "zenith", "inclination") if role in table.columns), "dip")
    slopes = [table.number(row, role) for row in rows]
    up, down = sum(slope > 0 for slope in slopes), sum(slope < 0 for slope in slopes)
    if role == "zenith":
        slopes = [slope - 90 for slope in slopes]
    elif role == "inclination" and not down and any(slope >= 0 for slope in slopes):
        raise InputError(
            f"{table.heading(role)!r} could be measured from the horizontal or from the vertical; "
            "head it dip for the first, or zenith for the second"
        )
    elif up > down:
        slopes = [-slope for slope in slopes]
        notes.append(f"{'most' if down else 'the'} dips are positive, so positive is taken as downwards.")
    directions: list[tuple[float, float] | None] = []
    for row, dip_deg in zip(rows, slopes, strict=True):
        azimuth_deg = table.number(row, "azimuth")
        azimuth_deg = 0.0 if abs(dip_deg) == 90 and math.isnan(azimuth_deg) else azimuth_deg
        if abs(dip_deg) > 90 or abs(azimuth_deg) > 720:
            raise InputError(f"line {row.line}: no hole has that azimuth and {role}; are the two swapped?")
        directions.append(None if math.isnan(azimuth_deg + dip_deg) else (azimuth_deg % 360, dip_deg))
    return directions


def grid_position(columns: Mapping[str, str]) -> tuple[float, float, float] | None:
    """The easting, northing and elevation (or NaN) among a sample's own columns, if it has the first two."""
    header, row = Row(0, list(columns)), Row(0, list(columns.values()))
    table = HeadedTable([], header, [row], columns_by_role(header, {role: _COLLAR_ROLES[role] for role in _AXES}))
    east, north, elevation = (_Lengths(table).of(row, role) for role in _AXES)
    return (east, north, elevation) if abs(east) < _FURTHEST_M and abs(north) < _FURTHEST_M else None
