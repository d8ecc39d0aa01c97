"""A table with a column of wavelengths and one column for each spectrum. It has to be read whole."""

import re
from collections.abc import Iterator

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats import labels
from handlens.formats.delimited import Lines, Row, Table, has_decimal_commas, is_number, padded, to_number, to_numbers
from handlens.formats.marks import with_marks
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables.column_roles import choose_spectra, names_an_extra, without_extras
from handlens.formats.tables.detail_columns import DetailColumns
from handlens.formats.units import is_ordered, to_nanometres
from handlens.spectra.collection import Details

MOST_VALUES = 100_000_000
_NOT_AN_AXIS = re.compile(r"\W*(?:depth|from|top|hole|sample|time|date|east|north|lat|lon|index|id\b)", re.I)
_NO_AXIS = "no spectra found: there is no wavelength column; name it wavelength_nm"
_TOO_LARGE = f"the table is past the limit of {MOST_VALUES:,} values; put each spectrum in a row"
_WORD = re.compile(r"[^\W\d]{3}")
_PLOT_COLUMN = re.compile(r"Column \d+: *(.*?)(?:~~.*)?")


def read_columns(table: Table, above: list[Row], first_data: Row, name: str, options: ReadOptions) -> Iterator[Raw]:
    titles, header = _header_rows(above, first_data, table.separator)
    names = [labels.as_name(cell) for cell in header[0].cells] if header else []
    axes = [column for column, cell in enumerate(names) if labels.names_an_axis(cell)]
    axis, *other_axes = axes or [0]
    labelled = bool(axes) or any(labels.names_an_axis(row.cells[0]) for row in header)
    if names and not labelled and _NOT_AN_AXIS.match(names[axis]):
        raise NoSpectraError(_NO_AXIS)
    if options.depths_needed and (not labelled or any(map(_NOT_AN_AXIS.match, names[:axis]))):
        raise NoSpectraError(_NO_AXIS)  # it may list the depths of files
    body = _Body(axis, len(names))
    for lines in table.below(above[-1].line if above else 0):
        body.add(lines)
    values = body.values()
    if not labelled and not _could_be_an_axis(values[:, axis]):
        raise NoSpectraError(_NO_AXIS)
    columns = without_extras(values, body.number_columns(values, [axis, *other_axes], names), names)
    if not columns:
        raise NoSpectraError("the file has one column of numbers; it needs wavelengths and at least one spectrum")
    wavelength = values[:, axis].copy()
    if not all(_is_same_axis(values, names, axis, other) for other in other_axes):
        raise InputError("the table has several different wavelength columns; save each grid in a file of its own")
    # Rows of units count with the names above them.
    said = names if len(header) == 1 else _joined_labels(header, values.shape[1])
    whole = Raw((), wavelength, values, axis_kind=labels.axis_kind(said[axis : axis + 1]))
    raw, columns = choose_spectra(whole, columns, said, labels.title_labels(titles), body.has_percent_signs)
    ids = [names[column] if names else "" for column in columns]
    if other_axes and titles and len(set(ids)) == 1:  # each name stands above its own pair of columns
        ids = [labels.as_name(" ".join(titles[-1].cells[max(0, column - 1) : column + 1])) for column in columns]
    if len(ids) == 1 and labels.names_only_a_quantity(ids[0]):
        ids = [name]
    ids = [given or f"{name}:{number}" for number, given in enumerate(ids, 1)]
    found, details = with_marks(ids, _details([*titles[-9:], *header[1:], *body.remarks], axis, columns, options))
    yield raw._replace(ids=found, details=details)


def _is_same_axis(values: Floats, names: list[str], *columns: int) -> bool:
    """Whether two columns hold the same wavelengths, which in another unit may be rounded otherwise."""
    first, second = (values[:, column] for column in columns)
    if np.allclose(first, second, rtol=0.01):
        return np.array_equal(first, second)
    first, second = (to_nanometres(values[:, column], labels.axis_kind([names[column]])) for column in columns)
    return np.allclose(first, second, rtol=0, atol=0.6)


def _could_be_an_axis(column: Floats) -> bool:
    """Whether a column is in order, and in a range that a spectrometer has. A few cells may be mistyped."""
    axis = column[np.isfinite(column)]
    if axis.size <= column.size / 2 or not is_ordered(axis):
        return False
    return bool(axis.min() >= 0.15 and (axis.max() <= 30 or axis.max() >= 300))


def _header_rows(above: list[Row], first_data: Row, separator: str) -> tuple[list[Row], list[Row]]:
    """Part the rows above the data into titles, and the row of names with any rows of units under it."""
    if above and above[0].cells[0].startswith("ENVI"):  # its plot files name a column on each line
        matches = (_PLOT_COLUMN.fullmatch(separator.join(row.cells)) for row in above)
        if len(names := [match[1] for match in matches if match]) == len(first_data.cells):
            return [], [Row(above[-1].line, names)]
    width = len(first_data.cells)
    rows = [_spaced_header(row) for row in above] if separator == " " else above
    named = [
        place for place, row in enumerate(rows) if len(row.cells) > 1 and any(map(labels.names_an_axis, row.cells))
    ]
    if not named:
        start = len(rows) - bool(rows and len(rows[-1].cells) >= width)
    else:
        # The names may stand above a row such as "nm,%,%" or "Wavelength,Reflectance,Reflectance".
        start, alike = named[-1], width > 2 and len(set(rows[named[-1]].cells[1:])) == 1
        start -= start > 0 and (alike or start - 1 in named) and len(rows[start - 1].cells) >= width
    if separator == " " and rows[start:] and len(rows[start].cells) != width:  # names with spaces cannot be parted
        first, *rest = rows[start].cells
        return above, [Row(rows[start].line, [first, *([" ".join(rest)] if width == 2 else [""] * (width - 1))])]
    return rows[:start], rows[start:]


def _spaced_header(row: Row) -> Row:
    """Regroup a header that spaces part: a leading # is no column, and "(nm)" belongs to the word before it."""
    cells: list[str] = []
    for cell in row.cells[row.cells[0] in ("#", "%") and len(row.cells) > 1 :]:
        if cells and cell.startswith(("(", "[", "%")):
            cells[-1] += f" {cell}"
        else:
            cells.append(cell)
    return Row(row.line, cells)


def _joined_labels(header: list[Row], width: int) -> list[str]:
    def label(column: int) -> str:
        name, *units = [row.cells[column].strip() if column < len(row.cells) else "" for row in header] or [""]
        return " ".join([name, *(f"({unit})" for unit in units if unit and not is_number(unit))])

    return [label(column) for column in range(width)]


class _Body:
    """The rows under the header, as numbers."""

    def __init__(self, axis: int, width: int) -> None:
        self.remarks: list[Row] = []
        self.has_percent_signs = False
        self._axis, self._width = axis, width
        self._blocks: list[Floats] = []
        self._size = 0
        self._text: dict[int, InputError] = {}  # by column, about its first cell that is not a number

    def add(self, lines: Lines) -> None:
        block = lines.regular(np.dtype(float), decimal_commas=lines.has_commas_in_cells())
        if block is None or block.shape[1] != (self._width or block.shape[1]) or np.isnan(block[:, self._axis]).any():
            block = self._irregular(lines)
        if len(block):
            self._blocks.append(block)
            self._width, self._size = block.shape[1], self._size + block.size
        if self._size > MOST_VALUES:
            raise InputError(_TOO_LARGE)

    def values(self) -> Floats:
        if not self._blocks:
            raise NoSpectraError("no spectra found: expected a wavelength_nm column and one column per spectrum")
        values = np.concatenate(self._blocks)
        self._blocks.clear()
        return values

    def number_columns(self, values: Floats, axes: list[int], names: list[str]) -> list[int]:
        """List the columns of numbers beside the wavelengths. A word among a spectrum's numbers is an error."""
        for column, error in self._text.items():
            if column in axes or not (np.isnan(values[:, column]).all() or (names and names_an_extra(names[column]))):
                raise error
        return [column for column in range(self._width) if column not in axes and column not in self._text]

    def _irregular(self, lines: Lines) -> Floats:
        rows = []
        for row in lines.rows():
            if not self._is_remark(row):
                rows.append(row)
            elif len(self.remarks) < 20:
                self.remarks.append(row)
        self.has_percent_signs |= any(cell.rstrip().endswith("%") for row in rows[:3] for cell in row.cells[:9])
        width = self._width or max((len(row.cells) for row in rows), default=0)
        if self._size + len(rows) * width > MOST_VALUES:
            raise InputError(_TOO_LARGE)
        return np.array([self._numbers(padded(row, width), row.line) for row in rows])

    def _numbers(self, cells: list[str], line: int) -> Floats:
        try:
            numbers = to_numbers(cells, line)
        except InputError:
            numbers = np.full(len(cells), np.nan)
            for column, cell in enumerate(cells):
                try:
                    numbers[column] = to_number(cell, line)
                except InputError as error:
                    self._text.setdefault(column, error)
        if np.isnan(numbers[self._axis]):
            self._text.setdefault(self._axis, InputError(f"line {line}: the wavelength is missing"))
        return numbers

    def _is_remark(self, row: Row) -> bool:
        """Whether a row has words where a wavelength should be. A mistyped wavelength starts with a digit."""
        cell = row.cells[self._axis].strip() if self._axis < len(row.cells) else "note"
        if len(row.cells) == 1 and self._width > 1 and _WORD.search(cell):  # as in "2 spectra exported"
            return True
        return bool(cell) and not cell[0].isdigit() and not is_number(cell)


def _details(rows: list[Row], axis: int, columns: list[int], options: ReadOptions) -> list[Details] | None:
    """Read each spectrum's details from rows such as "Depth,1.5,2.5" above or below the spectra."""
    rows = [row for row in rows if len(row.cells) > max(axis, columns[-1])]
    line = rows[0].line if rows else 0
    details = DetailColumns(Row(line, [row.cells[axis] for row in rows]), options, has_decimal_commas(rows))
    return details.of([Row(line, [row.cells[column] for row in rows]) for column in columns])
