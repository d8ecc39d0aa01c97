"""A table with a row for each band of each spectrum: sample, wavelength, reflectance."""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats import labels
from handlens.formats.delimited import Lines, Row, Table, cell_of, is_number, padded, to_numbers
from handlens.formats.deviations import names_a_deviation
from handlens.formats.options import ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables.depth_columns import names_a_place
from handlens.formats.tables.identities import Identities
from handlens.formats.tables.thousands import thousands_mark
from handlens.spectra.collection import rows_per_block

# For a table in order of wavelength, none of whose spectra is whole before its end.
MOST_ROWS_HELD = 20_000_000
_ROWS_OF_ONE_SAMPLE = 8
_Parsed = tuple[Sequence[int], NDArray[Any], Floats]  # line numbers, (n, width) cells, (n, 2) wavelengths and values
_REPEAT = re.compile(r"\s*(?:rep|replicate|repeat|spot)[ _.]?(?:id|no\.?|number)?\s*", re.I)


class LongColumns(NamedTuple):
    axis: int
    value: int
    keys: list[int]  # which together tell one spectrum from another
    by_wavelength: bool  # the order of the rows, if not by sample


class _Spectrum(NamedTuple):
    first: Row
    pairs: "array[float]"  # wavelength and value in turns


def long_columns(header: Row, ahead: list[Row]) -> LongColumns | None:
    """Find the columns of a stacked table, or return None if the header and the rows under it are not of one."""
    cells = dict(enumerate(header.cells))
    axes = [column for column, cell in cells.items() if labels.names_an_axis(cell)]
    keys = [
        c for c, cell in cells.items() if labels.names_an_id(cell) or names_a_place(cell) or _REPEAT.fullmatch(cell)
    ]
    others = [c for c, cell in cells.items() if c not in (*axes, *keys) and not labels.names_no_spectrum(cell)]
    others = [column for column in others if not names_a_deviation(cells[column])]
    values = [c for c in others if labels.names_reflectance(cells[c])]
    values = values or [c for c in others if cells[c].strip() and labels.names_only_a_quantity(cells[c])]
    rows = [row for row in ahead if is_number(cell_of(row, axes[0]))][:_ROWS_OF_ONE_SAMPLE]
    if len(axes) != 1 or len(values) != 1 or len(rows) < 2:
        return None
    by_wavelength = cell_of(rows[0], axes[0]) == cell_of(rows[1], axes[0])
    if not by_wavelength:  # without a column that counts the rows, or that holds a sample's counts
        keys = [column for column in keys if len({cell_of(row, column) for row in rows}) <= len(rows) / 2]
        if not any(_names_one_sample([cell_of(row, column) for row in rows[:3]]) for column in keys):
            return None
    return LongColumns(axes[0], values[0], keys, by_wavelength) if keys else None


def _names_one_sample(cells: list[str]) -> bool:
    """Whether these cells hold one name, on every row or on the first alone."""
    return bool(cells[0]) and set(cells) <= {cells[0], ""}


def read_long(
    table: Table,
    titles: list[Row],
    header: Row,
    ahead: list[Row],
    columns: LongColumns,
    name: str,
    options: ReadOptions,
) -> Iterator[Raw]:
    beside = [column for column in range(len(header.cells)) if column not in (columns.axis, columns.value)]
    # A column that changes from band to band, such as "No" or "sd", says nothing about a spectrum as a whole.
    first = [row for row in ahead if is_number(cell_of(row, columns.axis))][: 1 if columns.by_wavelength else 3]
    named = [
        cell if c in columns.keys or not _is_of_a_band(cell, {cell_of(row, c) for row in first} - {""}) else ""
        for c, cell in enumerate(header.cells)
    ]
    table.thousands = thousands_mark(
        table.top(header.line),
        table.separator,
        options,
        ignored=beside,
        axes=[columns.axis],
    )
    identities = Identities(
        titles, Row(header.line, named), table.top(header.line), beside, name, options, ids_before=0
    )
    said, kind = header.cells[columns.value], labels.axis_kind([header.cells[columns.axis]])
    quantity, evidence = labels.first_quantity([said, *labels.title_labels(titles)])
    percent = labels.names_percent(said) and not any("%" in cell_of(row, columns.value) for row in ahead[1:])
    spectra = filter(_is_a_spectrum, _spectra(table, header, columns, identities))
    for axis_bytes, alike in groupby(spectra, lambda one: one.pairs[::2].tobytes()):
        axis = np.frombuffer(axis_bytes).copy()
        while block := list(islice(alike, rows_per_block(axis.size))):
            ids, details = identities.of([Row(one.first.line, [one.first.cells[c] for c in beside]) for one in block])
            values = np.array([one.pairs[1::2] for one in block])
            yield Raw(ids, axis, values, details, kind, None, percent, quantity, evidence)


def _is_of_a_band(heading: str, cells: set[str]) -> bool:
    return (
        len(cells) > 1 or labels.names_an_id(heading) or labels.names_no_spectrum(heading) or names_a_deviation(heading)
    )


def _is_a_spectrum(one: _Spectrum) -> bool:
    """Tell a spectrum from a row of totals, and refuse any other row that stands alone."""
    if (alone := len(one.pairs) == 2) and not labels.names_a_summary(one.first.cells[0]):
        raise InputError(f"line {one.first.line}: no neighbouring row has the same name and depth; is one mistyped?")
    return not alone


def _spectra(table: Table, header: Row, columns: LongColumns, identities: Identities) -> Iterator[_Spectrum]:
    held: dict[tuple[str, ...], _Spectrum] = {}
    rows_held = 0
    for lines in table.below(header.line):
        numbers, cells, pairs = _regular(lines, header, columns) or _irregular(lines, header, columns, identities)
        keys = cells[:, columns.keys]
        changes = np.flatnonzero((keys[1:] != keys[:-1]).any(axis=1)) + 1
        for start, end in pairwise([0, *changes.tolist(), len(keys)] if len(keys) else []):
            key = tuple(map(str.strip, keys[start]))
            if columns.by_wavelength and not any(key):
                raise InputError(f"line {numbers[start]}: the sample's name is missing")
            # A name may stand only on its first row, as a spreadsheet's merged cells leave it.
            key = key if any(key) or not held else next(reversed(held))
            if key not in held:
                if not columns.by_wavelength:
                    yield from held.values()
                    held, rows_held = {}, 0
                held[key] = _Spectrum(Row(numbers[start], cells[start].tolist()), array("d"))
            held[key].pairs.frombytes(pairs[start:end].tobytes())
            rows_held += end - start
        # A spectrum's name and place take as much memory as some fifty of its rows.
        if rows_held + 50 * len(held) > MOST_ROWS_HELD:
            raise InputError(f"the table is past the limit of {MOST_ROWS_HELD:,} rows held at once; sort it by sample")
    yield from held.values()


def _regular(lines: Lines, header: Row, columns: LongColumns) -> _Parsed | None:
    cells = lines.regular(np.dtype(object))
    if cells is None or cells.shape[1] != len(header.cells) or ' "' in lines.lines[0]:
        return None
    commas = lines.has_commas_in_cells()
    pairs = lines.regular(np.dtype(float), decimal_commas=commas, usecols=[columns.axis, columns.value])
    if pairs is None or np.isnan(pairs[:, 0]).any():
        return None
    return range(lines.above + 1, lines.above + 1 + len(cells)), cells, pairs


def _irregular(lines: Lines, header: Row, columns: LongColumns, identities: Identities) -> _Parsed:
    numbers, cells, pairs = [], [], []
    for row in lines.rows():
        band, value = cell_of(row, columns.axis), cell_of(row, columns.value)
        # A header again, units, a note or a total. A mistyped wavelength starts with a digit.
        if len(row.cells) == 1 or not (band[:1].isdigit() or is_number(band)):
            if not band and is_number(value) and not labels.names_a_summary(row.cells[0]):
                raise InputError(f"line {row.line}: the wavelength is missing")
            identities.take_remark(row)
            continue
        numbers.append(row.line)
        cells.append(padded(row, len(header.cells)))
        pairs.append(to_numbers([band, value], row.line))
    return numbers, np.array(cells, object).reshape(-1, len(header.cells)), np.array(pairs)
