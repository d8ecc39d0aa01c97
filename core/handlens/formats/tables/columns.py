"""A table with one column for each spectrum, beside one or several of wavelengths. It has to be read whole."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats import labels
from handlens.formats.delimited import Row, Table, cell_of, has_decimal_commas, is_number
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables.column_body import Body
from handlens.formats.tables.column_header import Header, find_header
from handlens.formats.tables.column_roles import (
    choose_spectra,
    names_a_white,
    names_an_extra,
    without_deviations,
    without_extras,
)
from handlens.formats.tables.detail_columns import DetailColumns
from handlens.formats.tables.thousands import thousands_mark
from handlens.formats.units import is_ordered, to_nanometres
from handlens.spectra.collection import Details

_NOT_AN_AXIS = re.compile(r"\W*(?:depth|from|top|hole|sample|time|date|east|north|lat|lon|index|id\b)", re.I)
_NO_AXIS = "no spectra found: there is no wavelength column; name it wavelength_nm"
_CELLS_EXAMINED = 50_000
_FEWEST_ROWS_TO_JUDGE = 8


def read_columns(table: Table, above: list[Row], first_data: Row, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Yield one block for each different column of wavelengths."""
    header = find_header(above, first_data, table.separator)
    axes = _labelled_axes(header, options)
    first_axis = axes[0] if axes else 0
    table.thousands = _thousands(table, first_data, header, axes or [0], options)
    body = Body(first_axis, len(header.names.cells) if header.names else 0)
    for lines in table.below(above[-1].line if above else 0):
        body.add(lines)
    values = body.values()
    width = values.shape[1]
    if not axes and not _could_be_an_axis(values[:, 0]):
        raise NoSpectraError(_NO_AXIS)
    names = [labels.as_name(cell_of(header.names, column)) if header.names else "" for column in range(width)]
    said = header.labels(width)
    axes = axes if len(axes) > 1 else _paired_axes(values, first_axis)
    columns = without_extras(values, body.number_columns(values, axes, names), names)
    if not columns:
        raise NoSpectraError("the file has one column of numbers; it needs wavelengths and at least one spectrum")
    if not any(names):
        _refuse_packed_rows(values[:, columns])
    groups = _by_axis(values, said, axes, columns)
    if len(groups) > 1 and table.separator == " " and body.has_short_rows:
        raise InputError("the spectra differ in length, and spaces cannot show which cells are empty; save with tabs")
    header, given = _names_above_pairs(header, names, columns) if len(axes) > 1 else (header, names)
    count = 0
    for number, (axis, beside) in enumerate(groups.items()):
        rows = body.rows_of(values, axis, beside)
        if not len(rows):
            continue
        beside, notes = without_deviations(rows, beside, said)
        whole = Raw((), rows[:, axis].copy(), rows, axis_kind=labels.axis_kind([said[axis]]), grid=number, notes=notes)
        raw, beside = choose_spectra(whole, beside, said, labels.title_labels(header.titles), body.has_percent_signs)
        ids = [given[column] for column in beside]
        if len(groups) == len(ids) == 1 and labels.names_only_a_quantity(ids[0]):
            ids = [name]
        found, details = _identities(ids, [*header.titles, *header.units, *body.remarks], axis, beside, options)
        found = tuple(one or f"{name}:{place}" for place, one in enumerate(found, count + 1))
        count += len(found)
        yield raw._replace(ids=found, details=details)
    if not count:
        raise NoSpectraError(_NO_AXIS)


def _labelled_axes(header: Header, options: ReadOptions) -> list[int]:
    """List the columns that the header names as wavelengths, and refuse a table that is plainly of other things."""
    rows = [header.names, *header.units] if header.names else []
    found = ([column for column, cell in enumerate(row.cells) if labels.names_an_axis(cell)] for row in rows)
    axes = [column for column in next(filter(None, found), []) if column < len(rows[0].cells)]
    if header.names and not axes and _NOT_AN_AXIS.match(header.names.cells[0]):
        # "Sample,a,b" heads a column of samples, unless rows such as "Depth,1,2" show that it labels its own row.
        wide = [row for row in header.titles if len(row.cells) == len(header.names.cells) > 2]
        if not (labels.names_an_id(header.names.cells[0]) and any(is_number(row.cells[-1]) for row in wide)):
            raise NoSpectraError(_NO_AXIS)
    elif options.depths_needed and rows and any(map(_NOT_AN_AXIS.match, rows[0].cells[: axes[0] if axes else 0])):
        raise NoSpectraError(_NO_AXIS)  # it may list the depths of files
    elif options.depths_needed and not axes and not header.titles:
        raise NoSpectraError(_NO_AXIS)
    return axes


def _thousands(table: Table, first_data: Row, header: Header, axes: list[int], options: ReadOptions) -> str:
    below = (row for row in table.top() if row.line >= first_data.line and is_number(cell_of(row, axes[0])))
    rows = islice(below, max(3, _CELLS_EXAMINED // len(first_data.cells)))
    said = dict(enumerate(header.labels(len(first_data.cells))))
    whites = {column for column, label in said.items() if names_a_white(label)}
    # Row numbers and settings may be whole numbers of any size.
    ignored = {column for column, label in said.items() if names_an_extra(label) or column < axes[0]}
    return thousands_mark(rows, table.separator, options, ignored=ignored, axes=axes, whites=whites)


def _could_be_an_axis(column: Floats) -> bool:
    """Whether a column is in order, and in a range that a spectrometer has. A few cells may be mistyped."""
    axis = column[np.isfinite(column)]
    if axis.size <= 1 or not is_ordered(axis):
        return False
    return bool(axis.min() >= 0.15 and (axis.max() <= 30 or axis.max() >= 300))


def _paired_axes(values: Floats, first: int) -> list[int]:
    """List every second or third column if each holds wavelengths like the first's, whatever its label."""
    width, own = values.shape[1], values[np.isfinite(values[:, first]), first]

    def is_axis(column: int) -> bool:
        other = values[np.isfinite(values[:, column]), column]
        if min(own.size, other.size) < _FEWEST_ROWS_TO_JUDGE or np.ptp(other) < 0.05 * other.max():
            return False
        steps = np.diff(other)
        overlaps = other.min() < own.max() and own.min() < other.max() and other.max() < 3 * own.max()
        return bool(overlaps and ((steps > 0).all() or (steps < 0).all()) and other.max() > 1)

    for period in (2, 3):
        if first < period < width and width % period == 0 and all(map(is_axis, range(first + period, width, period))):
            return list(range(first, width, period))
    return [first]


def _by_axis(values: Floats, said: list[str], axes: list[int], columns: list[int]) -> dict[int, list[int]]:
    """Group the columns under the wavelengths on their left, or on their right where the table ends with those."""
    if all(_is_same_axis(values, said, axes[0], other) for other in axes[1:]):
        return {axes[0]: columns}
    places = np.searchsorted(axes, columns) - (columns[0] > axes[0])
    if places.max() >= len(axes) or len(set(places.tolist())) < len(axes):
        raise InputError("the table has several different wavelength columns, and not each has a spectrum beside it")
    return {axis: np.array(columns)[places == place].tolist() for place, axis in enumerate(axes)}


def _is_same_axis(values: Floats, said: list[str], *columns: int) -> bool:
    """Whether two columns hold the same wavelengths, which in another unit may be rounded otherwise."""
    first, second = (values[:, column] for column in columns)
    if not np.isfinite(first + second).all() or np.allclose(first, second, rtol=0.01):
        return np.array_equal(first, second, equal_nan=True)
    first, second = (to_nanometres(values[:, column], labels.axis_kind([said[column]])) for column in columns)
    return np.allclose(first, second, rtol=0, atol=0.6)


def _refuse_packed_rows(values: Floats) -> None:
    """Some formats put several successive values of one spectrum on a line, so that each line runs on into the next."""
    if values.shape[1] < 2 or len(values) < _FEWEST_ROWS_TO_JUDGE or not np.isfinite(values[:-1]).all():
        return
    onwards, down = np.abs(values[1:-1, 0] - values[:-2, -1]), np.abs(np.diff(values[:-1, 0]))
    if onwards.mean() < 0.7 * down.mean():
        raise InputError(
            "each line seems to hold several successive values of one spectrum; "
            "save one wavelength to a line, or name the columns if they are different spectra"
        )


def _names_above_pairs(header: Header, names: list[str], columns: list[int]) -> tuple[Header, list[str]]:
    """Where every pair of columns is headed alike, take the spectra's names out of a row above."""
    if len({names[column] for column in columns}) > 1:
        return header, names
    rows = [*header.titles, *filter(None, [header.names])]
    for row in reversed(rows if not names[columns[0]] else header.titles):
        above = [labels.as_name(" ".join(row.cells[max(0, column - 1) : column + 1])) for column in range(len(names))]
        if len({above[column] for column in columns} - {""}) == len(columns):
            return header._replace(titles=[title for title in header.titles if title is not row]), above
    return header, [""] * len(names) if labels.names_only_a_quantity(names[columns[0]]) else names


def _identities(
    names: list[str], rows: list[Row], axis: int, columns: list[int], options: ReadOptions
) -> tuple[tuple[str, ...], tuple[Details, ...]]:
    """Read each spectrum's marks, and its details from rows such as "Depth,1.5,2.5" above or below the spectra."""
    wide = [row for row in rows if len(row.cells) > max(axis, columns[0]) and not labels.names_a_summary(row.cells[0])]
    wide = [row for row in wide if len(row.cells) > min(columns[-1], 2) and not labels.names_an_axis(row.cells[0])]
    wide = [row for row in wide if not is_number(row.cells[0])]
    line = wide[0].line if wide else 0
    headings = Row(line, ["sample", *(cell_of(row, axis) or cell_of(row, 0) for row in wide)])
    titles = [row for row in rows if row not in wide]
    details = DetailColumns(headings, titles, options, has_decimal_commas(wide))
    details.leave_out_names(0)
    cells = [[name, *(cell_of(row, column) for row in wide)] for name, column in zip(names, columns, strict=True)]
    return details.of([Row(line, one) for one in cells], 0)
