"""Tables that have depths and no spectra, such as a geologist's log: finding the header and the rows under it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from handlens.errors import InputError
from handlens.formats.delimited import TITLE_ROWS, Row, Table, cell_of, has_decimal_commas, is_number
from handlens.formats.labels import names_a_summary
from handlens.formats.tables.depth_columns import NO_DEPTHS, DepthColumns, as_depth_header, is_comment
from handlens.formats.tables.depth_units import METRES_PER, plain_label, unit_stated_in
from handlens.formats.tables.hole_names import filled_down
from handlens.formats.tables.opening import tables_headed

LARGEST_DEPTH_TABLE_BYTES = 100_000_000
_ROWS_AHEAD = 50


class DepthTable(NamedTuple):
    columns: DepthColumns
    rows: list[Row]  # without remarks

    def cells(self, column: int) -> list[str]:
        return [cell_of(row, column) for row in self.rows]

    def rows_with_holes(self) -> list[Row]:
        """The rows, each with its hole's name. Merged cells leave that only on a hole's first row."""
        if (at := self.columns.hole) is None:
            return self.rows
        named = zip(self.rows, filled_down(self.cells(at)), strict=True)
        return [Row(row.line, [*row.cells[:at], name, *row.cells[at + 1 :]]) for row, name in named]


def depth_tables(file: Path, sheet: str | None = None, *, one_end: bool = False) -> dict[str, DepthTable]:
    """Read each table of depths in a file, by sheet. With `one_end`, tops, bases or thicknesses will do."""
    tables = tables_headed(file, partial(as_depth_header, one_end=one_end), LARGEST_DEPTH_TABLE_BYTES, sheet)
    if not tables:
        raise InputError(NO_DEPTHS)
    return {title: _read(table, one_end) for title, table in tables.items()}


def _read(table: Table, one_end: bool) -> DepthTable:
    columns, below = _find_columns(table.rows(), one_end)
    rows: list[Row] = []
    next_hole = no_thickness = None
    for row in below:
        if not columns.is_remark(row):
            if next_hole:
                raise InputError(f"line {next_hole} starts another hole; name the holes in a column, hole_id")
            if no_thickness:
                raise InputError(f"line {no_thickness}: the thickness is missing, so no depth below it is known")
            rows.append(_with_last_words_joined(row, columns) if table.separator == " " else row)
        elif _is_a_unit_without_thickness(row, columns):
            no_thickness = no_thickness or row.line
        elif rows:
            columns.check_remark(row)
            next_hole = row.line if columns.starts_a_hole(row) else next_hole
    return DepthTable(columns, rows)


def _is_a_unit_without_thickness(row: Row, columns: DepthColumns) -> bool:
    """Whether a remark in a log of thicknesses alone has the form of a unit of rock."""
    if columns.role != "length" or row.cells == columns.header.cells or is_comment(row) or columns.starts_a_hole(row):
        return False
    gives_the_unit = plain_label(cell_of(row, columns.depths[0][0])) in METRES_PER
    is_wide = len(row.cells) >= len(columns.header.cells) - 1
    return is_wide and not (gives_the_unit or names_a_summary(row.cells[0]) or unit_stated_in([row]))


def _with_last_words_joined(row: Row, columns: DepthColumns) -> Row:
    """Where spaces part the cells, a description at the end of a row may have several words."""
    last = len(columns.header.cells) - 1
    words = row.cells[last:]
    if last not in columns.others() or not words[1:] or is_number(words[0]):
        return row
    return Row(row.line, [*row.cells[:last], " ".join(words)])


def _find_columns(rows: Iterator[Row], one_end: bool) -> tuple[DepthColumns, Iterator[Row]]:
    columns, seen, below = None, list[Row](), list[Row]()
    for row in islice(rows, TITLE_ROWS):
        # A title such as "Hole,RC1,Depth,120" reads as a header, but the real one is wider or has a from and a to.
        found = as_depth_header(row, one_end=one_end)
        if found and (not columns or _rank(found) > _rank(columns)):
            columns, below = found, []
        elif columns:
            below.append(row)
            if columns.has_depth(row) and not is_comment(row):
                columns = columns.with_first_depth(row)
                break
            columns = columns.with_units_in(row)
        seen.append(row)
    if not columns:
        raise InputError(NO_DEPTHS)
    columns = columns.with_titles([row for row in seen if row is not columns.header])
    below += islice(rows, _ROWS_AHEAD)
    return replace(columns, decimal_commas=has_decimal_commas(below)), chain(below, rows)


def _rank(columns: DepthColumns) -> tuple[int, int]:
    return len(columns.depths), len(columns.header.cells)
