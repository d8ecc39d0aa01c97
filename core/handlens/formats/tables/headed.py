"""Small tables whose columns are known by their headings, such as collars, surveys and lists of codes."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.delimited import (
    TITLE_ROWS,
    Row,
    cell_of,
    has_decimal_commas,
    is_grouped_whole,
    padded,
    to_number,
)
from handlens.formats.labels import as_name
from handlens.formats.tables.depth_units import plain_label
from handlens.formats.tables.opening import tables_headed

LARGEST_HEADED_TABLE_BYTES = 50_000_000
_CODE_FOR_BLANK = re.compile(r"-9{3,}(?:[.,](?:0+|9+|25))?")  # as databases write it
# Each role's headings as plain labels, with the preferred spellings first.
Roles = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class HeadedTable:
    titles: list[Row]
    header: Row
    rows: list[Row]
    columns: dict[str, int]  # by role

    def heading(self, role: str) -> str:
        return self.header.cells[self.columns[role]].strip()

    def text(self, row: Row, role: str) -> str:
        """A row's cell for a role, which is empty if the table has no such column."""
        return as_name(cell_of(row, self.columns[role])) if role in self.columns else ""

    def number(self, row: Row, role: str) -> float:
        """A row's number for a role, or NaN. One such as 512,340 is read as the table's other numbers show."""
        if _CODE_FOR_BLANK.fullmatch(cell := self.text(row, role).removesuffix("°")):
            return math.nan
        for mark in (mark for mark in ",." if is_grouped_whole(cell, mark)):
            if cell.count(mark) > 1 or mark == self._thousands_mark:
                return to_number(cell.replace(mark, ""), row.line)
            if mark == "," and self._thousands_mark != ".":
                raise InputError(
                    f"line {row.line}: {cell!r} could have a decimal mark or a thousands separator; "
                    "save the numbers without a thousands separator"
                )
        return to_number(cell, row.line)

    @cached_property
    def _thousands_mark(self) -> str:
        """The mark that is beyond doubt not the table's decimal mark, or ""."""
        cells = [cell.strip() for row in self.rows for cell in row.cells]
        used = (cell_of(row, at) for row in self.rows for at in self.columns.values())
        has_decimal_points = any(re.fullmatch(r"-?\d+\.\d+", one) and not is_grouped_whole(one, ".") for one in used)
        has_millions = any(re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3}){2}", cell) for cell in cells)
        if not has_decimal_points and (has_decimal_commas(self.rows) or has_millions):
            return "."
        return "," if any(re.fullmatch(r"\s*-?\d{1,3}(,\d{3})+(,\d{3}|\.\d+)\s*", cell) for cell in cells) else ""


def read_headed(
    file: Path, roles: Roles, needed: Sequence[set[str]], lacking: str, sheets_like: Sequence[str]
) -> HeadedTable:
    """Read the table that has a column for every role in one of the `needed` sets, or else fail with `lacking`.

    Of several such sheets in a workbook, the one whose name matches the earliest of `sheets_like` is taken.
    """

    def is_header(row: Row) -> bool:
        labels = list(map(plain_label, row.cells))
        found = {role for role, patterns in roles.items() if any(re.fullmatch("|".join(patterns), x) for x in labels)}
        return any(wanted <= found for wanted in needed)

    tables = tables_headed(file, is_header, LARGEST_HEADED_TABLE_BYTES)
    named = ([sheet for sheet in tables if re.search(pattern, sheet, re.I)] for pattern in sheets_like)
    sheets = next(filter(None, named), list(tables))
    if len(sheets) > 1:
        raise InputError(f"the sheets {sheets[0]!r} and {sheets[1]!r} could both be the table; save it by itself")
    rows, titles = (tables[sheets[0]].rows() if sheets else iter(())), list[Row]()
    for header in islice(rows, TITLE_ROWS):
        if is_header(header):
            body = [row for row in rows if row.cells != header.cells]
            for row in body:
                padded(row, len(header.cells))
            return HeadedTable(titles, header, body, columns_by_role(header, roles))
        titles.append(header)
    raise InputError(lacking)


def columns_by_role(header: Row, roles: Roles) -> dict[str, int]:
    labels, columns = list(map(plain_label, header.cells)), dict[str, int]()
    for role, patterns in roles.items():
        free = [(at, label) for at, label in enumerate(labels) if at not in columns.values()]
        matches = ([at for at, label in free if re.fullmatch(pattern, label)] for pattern in patterns)
        if len(found := next(filter(None, matches), list[int]())) > 1:
            names = " and ".join(repr(header.cells[at]) for at in found[:2])
            raise InputError(f"line {header.line}: {names} could both be the {role}; rename or remove one")
        columns |= dict.fromkeys([role], found[0]) if found else {}
    return columns
