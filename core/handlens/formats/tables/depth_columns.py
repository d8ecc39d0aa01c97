"""Tables with a row per depth: finding the header, and reading each row's hole and depths in metres."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.delimited import (
    CHARACTERS_PER_BLOCK,
    TITLE_ROWS,
    Row,
    Table,
    has_decimal_commas,
    is_missing,
    is_number,
    padded,
    to_number,
)
from handlens.formats.labels import as_name, names_a_summary
from handlens.text import read_blocks

METRES_PER = {"m": 1.0, "metres": 1.0, "meters": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "feet": 0.3048}
_UNIT = "|".join(METRES_PER)
_OF = "(?:depth|sample|samp|interval|geol|m)?"
_ROLES = {
    "from": re.compile(f"{_OF}(?:from|top|start)(?:depth)?({_UNIT})?"),
    "to": re.compile(f"{_OF}(?:to|base|bottom|end)(?:depth)?({_UNIT})?"),
    "depth": re.compile(f"(?:sample|downhole|mid)?depth({_UNIT})?"),
    "hole": re.compile("(?:(?:drill|bore)?hole|[bd]h|ddh)(?:id|name|no|number)?|siteid"),
    "unit": re.compile("units|depthunits?|uom"),  # "unit" alone is a unit of rock
}
_FOOT_MARK = re.compile(r"(?<=[(\[])['\u2032](?=[)\]])")
_WITH_UNIT = re.compile(rf"(.*\d)\s*({_UNIT})")
_GROUPED_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
LARGEST_HOLE_BYTES = 2_000_000_000
NO_DEPTHS = "no depths found: the table needs from_m and to_m, or depth_m, with rows under them"
_ROWS_AHEAD = 50
_Column = tuple[int, float | None]  # its place, and the metres in its unit if the header gives one


def plain_label(cell: str) -> str:
    return re.sub(r"[\W_]", "", _FOOT_MARK.sub("ft", cell.lower()))


def names_a_place(cell: str) -> bool:
    """Whether a heading names a hole or a depth."""
    return any(_ROLES[role].fullmatch(plain_label(cell)) for role in ("hole", "from", "to", "depth"))


def names_a_hole(label: str) -> bool:
    return _ROLES["hole"].fullmatch(label) is not None


@dataclass(frozen=True)
class DepthColumns:
    header: Row
    depths: list[_Column]  # from and to, or one depth
    hole: int | None
    unit: int | None
    decimal_commas: bool = False  # shown beyond doubt elsewhere in the table

    def with_units_in(self, row: Row) -> "DepthColumns":
        return replace(self, depths=[(at, unit_m or _unit_in(row, at)) for at, unit_m in self.depths])

    def others(self) -> dict[int, str]:
        """The remaining columns' plain labels."""
        used = {self.hole, self.unit, *(column for column, _ in self.depths)}
        return {column: plain_label(cell) for column, cell in enumerate(self.header.cells) if column not in used}

    def has_depth(self, row: Row) -> bool:
        return any(re.match(r"\s*[-+.,]?\d", cell_of(row, column)) for column, _ in self.depths)

    def is_remark(self, row: Row) -> bool:
        """Whether a row holds no sample: a repeated header, a row of units, a total or a note."""
        if row.cells == self.header.cells or is_comment(row):
            return True
        if names_a_summary(row.cells[0]):
            return True
        return not self.has_depth(row) and (len(row.cells) == 1 or not any(map(is_number, row.cells)))

    def place(self, row: Row) -> tuple[str | None, float, float]:
        """The row's hole, if the table names holes, and its from and to, which are equal for a single depth."""
        padded(row, len(self.header.cells))
        hole = None if self.hole is None else as_name(cell_of(row, self.hole))
        if hole == "":
            raise InputError(f"line {row.line}: the hole's name is missing")
        # "From (ft), To" gives the unit once for both.
        usual_m = next((unit_m for _, unit_m in self.depths if unit_m), None) or _unit_in(row, self.unit) or 1.0
        depths_m = [_metres(row, column, unit_m or usual_m, self.decimal_commas) for column, unit_m in self.depths]
        if depths_m[-1] < depths_m[0]:
            raise InputError(f"line {row.line}: the interval ends before it starts")
        return hole, depths_m[0], depths_m[-1]


def cell_of(row: Row, column: int) -> str:
    return row.cells[column].strip() if column < len(row.cells) else ""


def is_comment(row: Row) -> bool:
    """Whether a row starts with #, and not with a spreadsheet's #N/A."""
    return row.cells[0].lstrip().startswith("#") and not is_missing(row.cells[0])


def open_depth_table(file: Path, sheet: str | None = None) -> tuple[DepthColumns, Iterator[Row]]:
    """Return the header's columns and the rows under it, from text or from a workbook's one sheet with depths."""
    if file.suffix.lower() not in (".xlsx", ".xlsm"):
        return _find_columns(Table(read_blocks(file, CHARACTERS_PER_BLOCK, LARGEST_HOLE_BYTES)).rows())
    from handlens.formats.tables.workbook import sheets

    found = {
        title: table
        for title, table, _ in sheets(file, sheet)
        if any(map(as_depth_header, islice(table.top(), TITLE_ROWS)))
    }
    if len(found) > 1:
        raise InputError(f"the sheets {', '.join(found)} all have depths; choose one with --sheet")
    return _find_columns(row for table in found.values() for row in table.rows())


def _find_columns(rows: Iterator[Row]) -> tuple[DepthColumns, Iterator[Row]]:
    columns, below = None, list[Row]()
    for row in islice(rows, TITLE_ROWS):
        # A title such as "Hole,RC1,Depth,120" reads as a header, but the real one is wider.
        if (found := as_depth_header(row)) and (not columns or len(row.cells) > len(columns.header.cells)):
            columns, below = found, []
        elif columns:
            below.append(row)
            if columns.has_depth(row) and not is_comment(row):
                break
            columns = columns.with_units_in(row)
    if not columns:
        raise InputError(NO_DEPTHS)
    below += islice(rows, _ROWS_AHEAD)
    return replace(columns, decimal_commas=has_decimal_commas(below)), chain(below, rows)


def as_depth_header(row: Row) -> DepthColumns | None:
    found: dict[str, list[_Column]] = {role: [] for role in _ROLES}
    for column, cell in enumerate(row.cells):
        if cell[:1].isdigit():
            continue
        for role, pattern in _ROLES.items():
            if match := pattern.fullmatch(plain_label(cell)):
                found[role].append((column, METRES_PER[match[1]] if match.lastindex else None))
    roles = ["from", "to"] if found["from"] and found["to"] else ["depth"]
    # "Depth,120 m" is a title, even above a header that is no wider.
    if not found[roles[0]] or (len(row.cells) == 2 and re.match(r"\s*\d", row.cells[1])):
        return None
    hole, unit = (found[role][0][0] if found[role] else None for role in ("hole", "unit"))
    return DepthColumns(row, [_only(row, role, found[role]) for role in roles], hole, unit)


def _unit_in(row: Row, column: int | None) -> float | None:
    return None if column is None else METRES_PER.get(plain_label(cell_of(row, column)))


def _only(header: Row, role: str, columns: list[_Column]) -> _Column:
    """Choose the one column for a role. Where a depth is given in several units, metres are taken."""
    chosen = [column for column in columns if column[1] in (1, None)] or columns
    if len(chosen) > 1:
        names = " and ".join(repr(header.cells[column]) for column, _ in chosen[:2])
        raise InputError(f"line {header.line}: {names} could both be the {role} column; rename or remove one")
    return chosen[0]


def _metres(row: Row, column: int, unit_m: float, decimal_commas: bool) -> float:
    cell, line = cell_of(row, column), row.line
    if with_unit := _WITH_UNIT.fullmatch(cell.lower()):
        cell, unit_m = with_unit[1], METRES_PER[with_unit[2]]
    if unclear := _GROUPED_OR_DECIMAL.fullmatch(cell):
        numbers = "".join(filter(is_number, row.cells))
        commas = decimal_commas or has_decimal_commas([row])
        if (unclear[1] == ",") != commas or numbers.count(unclear[1]) < max(map(numbers.count, ".,")):
            raise InputError(
                f"line {line}: the depth {cell!r} could have a decimal mark or a thousands separator; "
                "save depths without a thousands separator, or with another number of decimals"
            )
    if is_missing(cell):
        raise InputError(f"line {line}: the depth is missing")
    depth = to_number(cell, line)
    if not 0 <= depth < math.inf:
        raise InputError(f"line {line}: {cell[:40]!r} is not a depth down the hole")
    return depth * unit_m
