"""A campaign's tables, in the form that Leapfrog, Micromine and ioGAS import, with dips negative downwards."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from handlens.arrays import Floats
from handlens.campaign.assembly import Campaign, CampaignHole
from handlens.campaign.overlaps import Overlaps
from handlens.exports.cells import as_cell, as_text
from handlens.exports.holes import TableRow, write_table
from handlens.exports.own_columns import free_headings, own_cell
from handlens.files import whole_text_file
from handlens.holes.intervals import metres
from handlens.holes.units import Unit

_PLACE = ("hole_id", "from_m", "to_m")
_UNIT = ("unit", "unit_description", "unit_colour", "name", "suggested_name")
_POINT = ("easting", "northing", "elevation")
_GPS = ("latitude", "longitude")
_GEOLOGY, _ASSAY_PREFIX = "geology", "assay_"
_COLLAR = ("hole_id", *_POINT, "max_depth", "azimuth", "dip", "grid", "logger", "simulated")
_ADDED = {*_UNIT, *_POINT, *_GPS, _GEOLOGY, "point_id"} - {"name"}
_Table = tuple[Iterable[str], Iterable[TableRow]]


def table_writers(campaign: Campaign) -> dict[str, Callable[[Path], None]]:
    """By file name, a function that writes each table for which the campaign has anything."""
    traces, samples = campaign.placing.traces, campaign.surface.samples
    has_rows = {"collar.csv": traces, "survey.csv": traces, "surface.csv": samples, "xyz.csv": traces or samples}
    own = {name: table for name, table in TABLES.items() if has_rows.get(name, True)}
    return {name: partial(_write, table, campaign) for name, table in own.items()} | {
        name: partial(_write_cells, rows) for name, rows in campaign.quality.tables().items()
    }


def _write(table: Callable[[Campaign], _Table], campaign: Campaign, path: Path) -> None:
    headings, rows = table(campaign)
    write_table(rows, path, headings)


def _write_cells(rows: list[list[str]], path: Path) -> None:
    with whole_text_file(path) as file:
        csv.writer(file).writerows(rows)


def _collars(campaign: Campaign) -> _Table:
    rows = []
    for hole in campaign.holes:
        if hole.trace:
            collar, own = hole.trace.collar, dict(hole.collar_row.columns if hole.collar_row else ())
            numbers = collar.easting_m, collar.northing_m, collar.elevation_m, hole.trace.end_m
            cells = as_text(hole.name), *map(_number, (*numbers, collar.azimuth_deg, collar.dip_deg))
            marks = map(as_cell, (collar.grid, hole.log.logger, hole.log.simulated))
            headings = free_headings(own, lambda heading: heading.lower() in _COLLAR)
            theirs = {as_text(headings[heading]): own_cell(text) for heading, text in own.items()}
            rows.append(dict(zip(_COLLAR, (*cells, *marks), strict=True)) | theirs)
    return [*_COLLAR, *(heading for row in rows for heading in row)], rows


def _surveys(campaign: Campaign) -> _Table:
    headings = "hole_id", "depth", "azimuth", "dip"
    stations = ((name, one) for name, trace in campaign.placing.traces.items() for one in trace.stations)
    return headings, (dict(zip(headings, (as_text(name), *map(_number, one)), strict=True)) for name, one in stations)


def _domains(campaign: Campaign) -> _Table:
    def rows_of(hole: CampaignHole) -> list[TableRow]:
        return _with_all(hole, hole.log.domain_rows, hole.units, *hole.domain_depths_m)

    own = (heading for hole in campaign.holes for row in hole.log.domain_rows for heading in row)
    return _headings(campaign, own), (row for hole in campaign.holes for row in rows_of(hole))


def _intervals(campaign: Campaign) -> _Table:
    own = (heading for hole in campaign.holes for heading in hole.log.headings)
    return _headings(campaign, own), (row for hole in campaign.holes for row in _interval_rows(hole))


def _points(campaign: Campaign) -> _Table:
    """The middle of each interval of rock, and each surface sample, that has a place."""
    of_surface, surface_rows = _surface(campaign) if campaign.surface.samples else ((), ())

    def rows() -> Iterator[TableRow]:
        for hole in campaign.holes:
            if hole.trace:
                for row, point in zip(_interval_rows(hole), hole.trace.at(hole.log.middle_m).tolist(), strict=True):
                    if row["domain"]:
                        yield row | _point(f"{hole.name} {row['from_m']}-{row['to_m']}", point)
        yield from (row for row in surface_rows if row["easting"])

    return ["point_id", *_POINT, *_intervals(campaign)[0], *of_surface], rows()


def _surface(campaign: Campaign) -> _Table:
    rows = []
    for sample, point in zip(campaign.surface.samples, campaign.placing.surface_points.tolist(), strict=True):
        degrees = (sample.gps.latitude_deg, sample.gps.longitude_deg) if sample.gps else (None, None)
        rows.append(
            _point(sample.name, point) | dict(zip(_GPS, map(as_cell, degrees), strict=True)) | _moved(sample.row)
        )
    return ["point_id", *_POINT, *_GPS, *(heading for row in rows for heading in row)], rows


def _units(campaign: Campaign) -> _Table:
    headings = "unit", "colour", "description", "name", "meaning", "other_names", "length_m", "holes", "logged_as"
    cells = (
        (
            one.code,
            one.colour,
            one.description,
            one.name,
            one.meaning,
            " | ".join(one.other_names),
            round(length_m, 2),
            *rest,
        )
        for one, length_m, *rest in campaign.unit_totals
    )
    return headings, (dict(zip(headings, map(as_cell, row), strict=True)) for row in cells)


def _rescans(campaign: Campaign) -> _Table:
    headings = *_PLACE, "sample", "reason"
    return headings, (dict(zip(headings, map(as_cell, one), strict=True)) for one in campaign.rescans)


TABLES: dict[str, Callable[[Campaign], _Table]] = {
    "collar.csv": _collars,
    "survey.csv": _surveys,
    "domains.csv": _domains,
    "intervals.csv": _intervals,
    "xyz.csv": _points,
    "surface.csv": _surface,
    "units.csv": _units,
    "rescan.csv": _rescans,
}


def _interval_rows(hole: CampaignHole) -> list[TableRow]:
    return _with_all(hole, hole.log.interval_rows(), hole.interval_units(), hole.log.from_m, hole.log.to_m)


def _with_all(
    hole: CampaignHole, rows: list[TableRow], units: list[Unit | None], from_m: Floats, to_m: Floats
) -> list[TableRow]:
    """Add each row's unit, and the user's assays and log over its depths."""
    columns: dict[str, list[str]] = {}
    if hole.geology:
        overlaps, labels = hole.geology_over(from_m, to_m)
        columns[_GEOLOGY] = list(map(as_text, overlaps.longest(labels)))
    if assays := hole.assays:
        overlaps = Overlaps(from_m, to_m, assays.from_m, assays.to_m)
        for heading, texts in assays.texts.items():
            means = overlaps.mean(assays.values[heading]).tolist() if heading in assays.values else None
            cells = map(partial(_number, form=".6g"), means) if means else map(own_cell, overlaps.joined(texts))
            columns[as_text(_ASSAY_PREFIX + heading)] = list(cells)
    of_unit = {unit: _unit_cells(unit) for unit in set(units)}
    renamed = _renamed(hole.log.headings)
    return [
        _moved(row, renamed)
        | of_unit[unit]
        | ({"suggested_name": ""} if row["name"] else {})
        | {heading: cells[place] for heading, cells in columns.items()}
        for place, (row, unit) in enumerate(zip(rows, units, strict=True))
    ]


def _unit_cells(unit: Unit | None) -> TableRow:
    cells = (unit.code, unit.description, unit.colour, unit.name) if unit else ("",) * 4
    return dict(zip((heading for heading in _UNIT if heading != "name"), map(as_text, cells), strict=True))


def _headings(campaign: Campaign, own: Iterable[str]) -> list[str]:
    geology = [_GEOLOGY] if any(hole.geology for hole in campaign.holes) else []
    assays = (as_text(_ASSAY_PREFIX + name) for hole in campaign.holes if hole.assays for name in hole.assays.texts)
    own = list(dict.fromkeys(own))
    renamed = _renamed(own)
    return list(dict.fromkeys([*_PLACE, *_UNIT, *(renamed.get(name, name) for name in own), *geology, *assays]))


def _renamed(headings: Iterable[str]) -> dict[str, str]:
    """New headings for the user's columns, such as `unit` or `easting`, whose own a campaign's tables use."""
    return {name: f"input_{name}" for name in headings if name.lower() in _ADDED or name.startswith(_ASSAY_PREFIX)}


def _moved(row: TableRow, renamed: Mapping[str, str] | None = None) -> TableRow:
    renamed = _renamed(row) if renamed is None else renamed
    return {renamed.get(heading, heading): cell for heading, cell in row.items()} if renamed else row


def _point(name: str, point: list[float]) -> TableRow:
    return {"point_id": as_text(name)} | dict(zip(_POINT, map(_number, point), strict=True))


def _number(value: float, form: str = "") -> str:
    if not math.isfinite(value):
        return ""
    return format(value, form) if form else metres(value, 3)
