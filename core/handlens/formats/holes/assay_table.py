"""A table of assays by hole and depth, with all of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.assay_cells import name_and_unit, read_column
from handlens.formats.delimited import cell_of, is_missing, is_number
from handlens.formats.tables.depth_table import DepthTable, depth_tables
from handlens.formats.tables.depth_units import plain_label
from handlens.formats.tables.own_columns import OwnColumns, as_columns

_BOOKKEEPING = re.compile(
    r"(?:samp(?:le)?|batch|job|lab|tray|box|bag)(?:id|no|nr|number|name|code)?|id|no|.*(?:date|time)|(?:interval|length|"
    r"thickness|width)m?|east(?:ing)?m?|north(?:ing)?m?|rl|elev(?:ation)?m?|[xz]|dip|az(?:i|imuth)?"
)
_KIND_OF_SAMPLE = re.compile("(?:samp(?:le)?|qa|qc|qaqc)?(?:type|category)|qa?qc|role")
_CONTROL = re.compile("std|standard|crm|blank|blk|(?:f|field|lab|pulp|coarse)?dup(?:licate)?")


@dataclass(frozen=True, eq=False)
class HoleAssays:
    """One hole's rows. Every column is in `texts` as it was written, and those of quantities are in `values` too."""

    from_m: Floats
    to_m: Floats
    texts: dict[str, list[str]]
    values: dict[str, Floats]


def read_assay_table(file: Path) -> dict[str | None, HoleAssays]:
    """Read a table's assays by hole, which is None if it names none. Standards, blanks and duplicates get no row."""
    try:
        tables = depth_tables(file)
        sheets = [sheet for sheet in tables if re.search("assay|geochem|xrf", sheet, re.I)] or list(tables)
        if len(sheets) > 1:
            raise InputError(f"the sheets {sheets[0]!r} and {sheets[1]!r} both have depths; name the right one Assays")
        return _by_hole(tables[sheets[0]])
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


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


def _is_control(kind: str) -> bool:
    """Whether a row is a standard, blank or duplicate, which databases list at the depths of a sample."""
    return _CONTROL.fullmatch(plain_label(kind)) is not None


def _by_hole(table: DepthTable) -> dict[str | None, HoleAssays]:
    columns, rows = table.columns, table.rows_with_holes()
    labels = columns.others()
    kinds = [at for at, label in labels.items() if _KIND_OF_SAMPLE.fullmatch(label)]
    rows = [row for row in rows if columns.has_depth(row) and not any(_is_control(cell_of(row, at)) for at in kinds)]
    for at in (at for at, label in labels.items() if label in ("element", "analyte")):
        if len({cell_of(row, at) for row in rows}) > 1:
            raise InputError(
                f"the rows are of several elements, under {columns.header.cells[at]!r}; give each a column"
            )
    places = [columns.place(row) for row in rows]
    pairs_m = np.array([place[1:] for place in places]).reshape(-1, 2)
    if not (pairs_m[:, 1] > pairs_m[:, 0]).any():
        raise InputError("assays need rows with a from and a to")
    own = OwnColumns(columns.header, columns.others(), columns.decimal_commas)
    texts, commas = as_columns([own.of(row) for row in rows]), "decimal" if columns.decimal_commas else None
    cells = {heading: [(row.line, cell_of(row, at)) for row in rows] for at, heading in own.headings.items()}
    read = {heading: numbers_in(heading, lines, commas) for heading, lines in cells.items()}
    values = {heading: column for heading, column in read.items() if column is not None}
    of_hole: dict[str | None, list[int]] = {}
    for number in np.argsort(pairs_m[:, 0], kind="stable").tolist():
        of_hole.setdefault(places[number][0], []).append(number)
    return {
        hole: HoleAssays(
            pairs_m[numbers, 0],
            pairs_m[numbers, 1],
            {heading: [cells[number] for number in numbers] for heading, cells in texts.items()},
            {heading: column[numbers] for heading, column in values.items()},
        )
        for hole, numbers in of_hole.items()
    }
