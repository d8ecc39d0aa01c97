"""A table with a header of wavelengths and one spectrum in each row, read a block at a time."""

import re
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats import labels
from handlens.formats.delimited import Lines, Row, Table, cell_of, is_missing, is_number, padded, to_numbers
from handlens.formats.deviations import labelled_deviations, names_a_deviation
from handlens.formats.options import ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables.depth_columns import is_comment
from handlens.formats.tables.identities import Identities
from handlens.formats.tables.thousands import thousands_mark
from handlens.formats.units import levels, without_nulls

_MOST_STRAYS_NAMED = 5
_CELLS_THAT_NAME = 6
_BAND_STATISTIC = re.compile(r"\d{3}")


def read_rows(
    table: Table,
    titles: list[Row],
    header: Row,
    bands: dict[int, float],
    name: str,
    options: ReadOptions,
) -> Iterator[Raw]:
    beside = [column for column in range(len(header.cells)) if column not in bands]
    # Columns such as "sd_2200" belong to the bands, and are not the user's to carry.
    own = ["" if _BAND_STATISTIC.search(cell) and names_a_deviation(cell) else cell for cell in header.cells]
    table.thousands = thousands_mark(table.top(header.line), table.separator, options, ignored=set(beside))
    identities = Identities(
        titles, Row(header.line, own), table.top(header.line), beside, name, options, ids_before=min(bands)
    )
    layout = _Layout(header, bands, beside, [beside[column] for column in identities.details.of_depths])
    # Other columns, such as "Moisture (%)" or "Counts", say nothing about the spectra.
    corner = header.cells[:1] if 0 not in bands else []
    said = [*corner, *labels.band_spelling(header.cells[list(bands)[len(bands) // 2]])]
    quantity, evidence = labels.first_quantity([*said, *labels.title_labels(titles)])
    percent = any(labels.names_percent(label) and labels.names_reflectance(label) for label in said)
    axis = np.array(list(bands.values()))
    kind = labels.axis_kind(said) or labels.axis_kind(
        row.cells[0] for row in titles[-1:] if labels.names_an_axis(row.cells[0])
    )
    last = None  # held back, to carry what was left out of the whole table
    for lines in table.below(header.line):
        rows, values = layout.regular(lines) or layout.irregular(lines, identities)
        rows, values = layout.without_deviations(rows, values)
        if rows:
            yield from [last] if last else ()
            ids, details = identities.of(rows)
            marked_percent = percent and "%" not in lines.lines[-1]
            last = Raw(ids, axis, values, details, kind, None, marked_percent, quantity, evidence)
    if not last:
        raise InputError("the table has a header of wavelengths but no samples")
    yield last._replace(notes=layout.left_out())


class _Layout:
    """Parts lines into their (n, bands) values, and rows of the cells beside those."""

    def __init__(self, header: Row, bands: dict[int, float], beside: list[int], depths: list[int]) -> None:
        self._header, self._bands, self._beside, self._depths = header, bands, beside, depths
        self._first_commented, self._commented = 0, 0
        self._summaries: list[str] = []
        self._first_deviation, self._last_level = 0, np.nan
        first, last = min(bands), max(bands)
        self._last_band = bands[last]
        fields = [("before", object, (first,)), ("values", float, (len(bands),))]
        fields += [("after", object, (len(header.cells) - last - 1,))]
        self._dtype = np.dtype(fields) if last - first + 1 == len(bands) else None

    def left_out(self) -> tuple[str, ...]:
        """Warnings about what was left out, such as a mistyped wavelength or a sample behind a #."""
        first, last = min(self._bands), max(self._bands)
        strays = [
            cell
            for column in self._beside
            if (cell := cell_of(self._header, column))
            and not names_a_deviation(cell)
            and (first < column < last or (column in (first - 1, last + 1) and cell[0].isdigit()))
        ]
        notes = [f"The column {cell[:20]!r} is not a wavelength, and was left out." for cell in strays]
        del notes[_MOST_STRAYS_NAMED:]
        if self._commented:
            first_line = f"the first on line {self._first_commented}"
            notes.append(f"{self._commented} sample(s) that start with # were left out, {first_line}.")
        if self._first_deviation:
            notes.append(f"Rows of deviations were left out, the first on line {self._first_deviation}.")
        return (*notes, *self._summaries)

    def without_deviations(self, rows: list[Row], values: Floats) -> tuple[list[Row], Floats]:
        """Drop rows such as "pit 4 sd", which hold the deviation of the row above."""
        names = [" ".join(row.cells[:_CELLS_THAT_NAME]) for row in rows]
        if not any(map(names_a_deviation, names)):
            return rows, values
        # The row above the first may be in the block before.
        sizes = np.append(self._last_level, levels(without_nulls(values)))
        dropped = {place - 1 for place in labelled_deviations(["", *names], sizes)}
        kept = [place for place in range(len(rows)) if place not in dropped]
        if dropped and not self._first_deviation:
            self._first_deviation = rows[min(dropped)].line
        self._last_level = sizes[kept[-1] + 1] if kept else self._last_level
        return [rows[place] for place in kept], values[kept]

    def regular(self, lines: Lines) -> tuple[list[Row], Floats] | None:
        if self._dtype is None:
            return None
        commas = lines.has_commas_in_cells()
        if (parsed := lines.regular(self._dtype, decimal_commas=commas)) is None:
            return None
        cells = np.concatenate([parsed["before"], parsed["after"]], axis=1)
        if commas and self._beside:  # names keep their commas
            if (as_written := lines.regular(np.dtype(object), usecols=self._beside)) is None:
                return None
            cells = as_written
        values = np.ascontiguousarray(parsed["values"])
        rows = [Row(line, beside) for line, beside in enumerate(cells.tolist(), lines.above + 1)]
        # Totals, a second header, comments and quotes after a space are for the slower reader to judge.
        corner = self._header.cells[0].strip().lower()
        for first in (row.cells[0] for row in rows if row.cells):
            if first.strip().lower() == corner or first.startswith(("#", ' "')) or self._is_aside(first):
                return None
        if (values[:, -1] == self._last_band).any() or (self._depths and np.isnan(values).all(axis=1).any()):
            return None
        return rows, values

    def irregular(self, lines: Lines, identities: Identities) -> tuple[list[Row], Floats]:
        pick, rows, spectra = itemgetter(*self._bands), [], []
        for row in lines.rows():
            if self._is_remark(row):
                identities.take_remark(row)
            else:
                cells = padded(row, len(self._header.cells))
                rows.append(Row(row.line, [cells[column] for column in self._beside]))
                spectra.append(to_numbers(pick(cells), row.line))
        return rows, np.array(spectra)

    def _is_aside(self, first: str) -> bool:
        """Whether a row's first cell marks it as totals, or as the bands' widths or deviations."""
        if labels.names_a_summary(first):  # a mean is a spectrum like any other, except that it has no depth
            return bool(self._depths) or labels.names_a_total(first)
        return self._beside == [0] and labels.names_no_spectrum(first)

    def _is_remark(self, row: Row) -> bool:
        first, header = row.cells[0].strip(), self._header.cells
        if row.cells == header:
            return True
        if self._is_aside(first):
            if len(self._summaries) < _MOST_STRAYS_NAMED and any(is_number(cell_of(row, c)) for c in self._depths):
                self._summaries.append(f"The row {first!r} on line {row.line} was taken for a summary, and left out.")
            return True
        if first and first == header[0].strip() and labels.band_columns(row.cells):
            raise InputError(f"line {row.line}: a second header has other wavelengths; give each grid its own file")
        starts_with_a_number = 0 in self._bands or 0 in self._depths
        # A name may start with #, so there only a short row is a comment.
        if is_comment(row) and (starts_with_a_number or len(row.cells) < len(self._bands) / 2):
            if len(row.cells) >= len(self._bands):
                self._first_commented, self._commented = self._first_commented or row.line, self._commented + 1
            return True
        if len(row.cells) == 2 and (1 in self._bands or starts_with_a_number) and not is_number(first):  # "Count,2"
            return True
        if any(is_number(cell_of(row, column)) for column in self._depths):  # though it may not have been scanned
            return False
        values = (cell for cell in row.cells[1:] if cell.strip())
        return not any(is_number(cell.removesuffix("%")) or (not self._depths and is_missing(cell)) for cell in values)
