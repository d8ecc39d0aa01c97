"""A geologist's log: intervals, tops, thicknesses or a LAS curve, with one or several descriptions of each unit."""

import re
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.delimited import Row, is_missing, is_number
from handlens.formats.labels import as_name
from handlens.formats.tables.depth_columns import DepthColumns
from handlens.formats.tables.depth_table import DepthTable, depth_tables
from handlens.formats.tables.hole_names import infer_holes
from handlens.formats.tables.opening import head_of, is_las
from handlens.holes.intervals import DEEPEST_M
from handlens.holes.logged import LoggedUnit

# In order of preference, since a log may have rock_colour before its lithology.
_LITHOLOGY = (
    re.compile("lith(o|ology)?(code|1)?|rock(type|code|name)?"),
    re.compile("lit[ho].*|rock.*|geology|unit|code|domain|label|facies.*|formation|strat.*"),
)
_OF_TOPS = re.compile("(?:(?:formation|fm|well)tops?|surface|marker|pick)(?:name)?")
_BOOKKEEPING = re.compile(
    ".*(?:date|time|by)|logg.*|geologist|project|prospect|dataset|simulated|sample.*|file.*|id|no"
)
_END_OF_HOLE = re.compile(r"e\.?o\.?h\.?|end(?: of hole)?|t\.?d\.?|total depth", re.I)


def read_geology_log(file: Path) -> list[LoggedUnit]:
    """Read a log's units. Their labels join the lithology and any other columns of words.

    In a log of tops alone, each hole's last unit reaches to `DEEPEST_M`, below the end of any hole.
    """
    try:
        tables = depth_tables(file, one_end=True)
        # A workbook may have sheets of assays and surveys too, or a sheet for each hole.
        best = min(map(_preference, tables.values()))
        tables = {sheet: table for sheet, table in tables.items() if _preference(table) == best}
        tables = {sheet: table for sheet, table in tables.items() if re.search("lith|geol", sheet, re.I)} or tables
        las = is_las(head_of(file))
        units = [
            replace(unit, hole=unit.hole or (sheet if len(tables) > 1 else None))
            for sheet, table in tables.items()
            for unit in _units(table, las)
        ]
        if not units:
            raise InputError("the log has a header but no units")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return units


def _preference(table: DepthTable) -> int:
    labels = table.columns.others().values()
    return next((rank for rank, names in enumerate(_LITHOLOGY) if any(map(names.fullmatch, labels))), len(_LITHOLOGY))


def _units(table: DepthTable, las: bool) -> list[LoggedUnit]:
    columns, rows = table.columns, table.rows_with_holes()
    if not rows:
        return []
    places = [columns.place(row) for row in rows]
    holes, pairs_m = [place[0] for place in places], np.array([place[1:] for place in places])
    labels = columns.others()
    if columns.role == "length":
        pairs_m = _stacked(pairs_m[:, 0], holes)
    elif columns.length and (pairs_m[:, 0] == pairs_m[:, 1]).all():
        pairs_m = _with_thickness(pairs_m, holes, _thicknesses_m(columns, columns.length, rows), columns.role)
    if columns.hole is None:
        described = _named_as_lithology(labels)[:1]
        others = {columns.header.cells[c]: table.cells(c) for c in labels if c not in described}
        if found := infer_holes(pairs_m, others, fewest_intervals=1):
            holes = list(found.names)
            labels = {c: label for c, label in labels.items() if columns.header.cells[c] != found.heading}
    texts = zip(*map(table.cells, _descriptions(table, labels, las)), strict=True)
    units = [
        LoggedUnit(hole, from_m, to_m, ", ".join(dict.fromkeys(as_name(c) for c in cells if not is_missing(c))))
        for hole, (from_m, to_m), cells in zip(holes, pairs_m.tolist(), texts, strict=True)
    ]
    by_hole: dict[str | None, list[LoggedUnit]] = {}
    for unit in units:
        by_hole.setdefault(unit.hole, []).append(unit)
    if None in by_hole and np.count_nonzero(pairs_m[:, 0] == pairs_m[:, 0].min()) > 1 and _restarts(pairs_m):
        raise InputError("the depths start again from the top, as if of another hole; add a column hole_id")
    if len(columns.depths) == 2 or (pairs_m[:, 0] != pairs_m[:, 1]).any():
        return units
    role = "from" if columns.role == "depth" and any(map(_OF_TOPS.fullmatch, labels.values())) else columns.role
    return [unit for own in by_hole.values() for unit in _with_both_ends(own, role, las)]


def _stacked(thicknesses_m: Floats, holes: list[str | None]) -> Floats:
    """The (n, 2) depths of units that follow one another down from each hole's collar."""
    reached_m: dict[str | None, float] = {}
    pairs_m = []
    for hole, thickness_m in zip(holes, thicknesses_m.tolist(), strict=True):
        from_m = reached_m.get(hole, 0.0)
        reached_m[hole] = round(from_m + thickness_m, 6)
        pairs_m.append((from_m, reached_m[hole]))
    return np.array(pairs_m)


def _thicknesses_m(columns: DepthColumns, length: tuple[int, float | None], rows: list[Row]) -> Floats:
    """Read a column of thicknesses, which has the depths' unit unless it gives its own. Words count as missing."""
    lengths = replace(columns, depths=[(length[0], length[1] or columns.depths[0][1])], role="length")
    return np.array([lengths.place(row)[1] if lengths.has_depth(row) else np.nan for row in rows])


def _with_thickness(pairs_m: Floats, holes: list[str | None], thicknesses_m: Floats, role: str) -> Floats:
    """Give each unit its other end, if most units then meet their neighbours: a vein's thickness would not."""
    depths_m = pairs_m[:, 0]
    as_tops = np.column_stack([depths_m, np.nan_to_num(depths_m + thicknesses_m, nan=DEEPEST_M)]).round(6)
    as_bases = np.column_stack([depths_m - thicknesses_m, depths_m]).round(6)
    in_one_hole = np.array([above == hole for above, hole in pairwise(holes)], bool)

    def meetings(ends_m: Floats) -> int:
        return int(np.count_nonzero(in_one_hole & (np.abs(ends_m[1:, 0] - ends_m[:-1, 1]) < 0.011)))

    ways = {"from": [as_tops], "to": [as_bases]}.get(role, [as_tops, as_bases])
    ways = [way for way in ways if (way >= 0).all() and not (in_one_hole & (way[1:, 0] < way[:-1, 1] - 0.011)).any()]
    ways = [way for way in ways if 2 * meetings(way) >= in_one_hole.sum()]
    return ways[0] if len(ways) == 1 else pairs_m


def _restarts(pairs_m: Floats) -> bool:
    return bool((pairs_m[1:, 0] < pairs_m[:-1, 1]).any())


def _named_as_lithology(labels: dict[int, str]) -> list[int]:
    return [column for pattern in _LITHOLOGY for column, label in labels.items() if pattern.fullmatch(label)]


def _descriptions(table: DepthTable, labels: dict[int, str], las: bool) -> list[int]:
    """List the columns that make the label: the lithology, then any others that hold words."""
    worded = [
        column
        for column, label in labels.items()
        if not _BOOKKEEPING.fullmatch(label)
        and any(not (is_missing(cell) or is_number(cell.strip("<>% "))) for cell in table.cells(column))
    ]
    after = [column for column in labels if column > table.columns.depths[-1][0]]
    if chosen := list(dict.fromkeys([*_named_as_lithology(labels)[:1], *worded])) or (
        [] if las else (after or list(labels))[:1]
    ):
        return chosen
    if las:
        curves = ", ".join(table.columns.header.cells[column] for column in list(labels)[:10])
        raise InputError(f"the log has no curve of rock types, named like LITH or FACIES; its curves are {curves}")
    raise InputError("a log needs the columns from_m, to_m and lithology")


def _with_both_ends(units: list[LoggedUnit], role: str, las: bool) -> list[LoggedUnit]:
    """Give one hole's units, which have one depth each, their from and to."""
    units = sorted(units, key=lambda unit: unit.from_m)
    depths_m, steps_m = [unit.from_m for unit in units], np.diff([unit.from_m for unit in units])
    even = steps_m.size > 0 and np.ptp(steps_m) <= 0.01 * steps_m.max()
    sampled = even and (las or any(above.label == unit.label for above, unit in pairwise(units)))
    if role == "to":
        edges_m = [0.0, *depths_m]
    elif role == "depth" and sampled:
        # Depths such as 0.5, 1.5, 2.5 are the middles of their samples.
        step_m = float(steps_m.mean())
        middles = step_m > 0 and abs(depths_m[0] / step_m % 1 - 0.5) < 0.01
        edges_m = [round(depth_m - middles * step_m / 2, 6) for depth_m in (*depths_m, depths_m[-1] + step_m)]
    elif role == "from" or depths_m[0] == 0 or las:
        edges_m = [*depths_m, DEEPEST_M]
    else:
        raise InputError("the log's depths could be the units' tops or their bases; head the column top or base")
    whole = [replace(unit, from_m=a, to_m=b) for unit, (a, b) in zip(units, pairwise(edges_m), strict=True)]
    runs = [list(run) for label, run in groupby(whole, lambda unit: unit.label) if label]
    return [replace(run[0], to_m=run[-1].to_m) for run in runs if not _END_OF_HOLE.fullmatch(run[0].label)]
