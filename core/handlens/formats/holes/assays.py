"""One hole's assays, from a table of intervals with a column for each element."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.assay_cells import name_and_unit, read_column
from handlens.formats.delimited import is_missing, is_number
from handlens.formats.name_keys import rows_of_hole
from handlens.formats.tables.depth_table import DepthTable, depth_tables
from handlens.formats.tables.depth_units import plain_label
from handlens.holes.logged import Assay, AssayColumn

_BOOKKEEPING = re.compile(
    r"(?:samp(?:le)?|batch|job|lab|tray|box|bag)(?:id|no|nr|number|name|code)?|id|no|.*(?:date|time)|(?:interval|length|"
    r"thickness|width)m?|east(?:ing)?m?|north(?:ing)?m?|rl|elev(?:ation)?m?|[xz]|dip|az(?:i|imuth)?"
)


def read_assays_of(file: Path, hole: str) -> list[AssayColumn]:
    """Read a hole's assays. A table that names no holes is taken to be of this one.

    An assay below detection counts as half the limit, and one over range as the limit.
    """
    try:
        tables = depth_tables(file)
        # A workbook may hold the survey and the geology too.
        sheets = [sheet for sheet in tables if re.search("assay|geochem|xrf", sheet, re.I)] or list(tables)
        named = [sheets[row] for row in rows_of_hole(sheets, hole, must_have=False)]
        columns = [column for sheet in named or sheets for column in _columns(tables[sheet], hole)]
        if not columns:
            raise InputError(f"the table has no column of numbers for {hole}, beside its depths")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return columns


def numbers_in(heading: str, cells: Sequence[tuple[int, str]], commas: str | None = None) -> Floats | None:
    """Read a column's lines and cells as assays, or give None if it holds words or bookkeeping."""
    filled = [cell for _, cell in cells if not is_missing(cell)]
    numbers = sum(is_number(cell.strip("<>≤≥=% ")) for cell in filled)
    # A column that has a unit is of assays, however many are below detection.
    is_of_assays = numbers > (0 if name_and_unit(heading)[1] else len(filled) / 2)
    if not is_of_assays or _BOOKKEEPING.fullmatch(plain_label(heading)):
        return None
    try:
        return read_column(cells, commas, Counter())
    except InputError as error:
        raise InputError(f"under {heading[:40]!r}, {error}") from error


def as_column(heading: str, from_m: Floats, to_m: Floats, values: Floats) -> AssayColumn:
    known = np.column_stack([from_m, to_m, values])[np.isfinite(values)]
    return AssayColumn(*name_and_unit(heading), sorted(Assay(*row) for row in known.tolist()))


def _columns(table: DepthTable, hole: str) -> list[AssayColumn]:
    if table.columns.hole is not None:
        table = DepthTable(
            table.columns, [table.rows[at] for at in rows_of_hole(table.cells(table.columns.hole), hole)]
        )
    from_m, to_m = np.reshape([table.columns.place(row)[1:] for row in table.rows], (-1, 2)).T
    lines, commas, found = [row.line for row in table.rows], "decimal" if table.columns.decimal_commas else None, []
    for column in table.columns.others():
        heading, cells = table.columns.header.cells[column].strip(), [cell.strip() for cell in table.cells(column)]
        if heading and (values := numbers_in(heading, list(zip(lines, cells, strict=True)), commas)) is not None:
            found.append(as_column(heading, from_m, to_m, values))
    return [column for column in found if column.assays]
