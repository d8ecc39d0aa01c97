"""Tables of spectra: finding the header, and whether the spectra are in columns, in rows or stacked."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np

from handlens.errors import InputError
from handlens.formats.delimited import (
    TITLE_ROWS,
    Row,
    Table,
    is_missing,
    is_number,
    to_number,
)
from handlens.formats.labels import FEWEST_BANDS_IN_A_ROW, band_columns, names_an_axis
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.raw import Raw
from handlens.formats.tables.columns import read_columns
from handlens.formats.tables.lamp_curve import with_white_divided_out
from handlens.formats.tables.long import long_columns, read_long
from handlens.formats.tables.opening import CHARACTERS_PER_BLOCK, tables_in
from handlens.formats.tables.rows import read_rows
from handlens.formats.units import is_ordered
from handlens.text import LARGEST_STREAM_BYTES

_ROWS_AHEAD = 16
_WIDEST_LONG_TABLE = 40


def read(file: Path, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Read a file's one table, or every sheet that holds spectra."""
    found = False
    for sheet, table in tables_in(file, LARGEST_STREAM_BYTES, options.sheet, CHARACTERS_PER_BLOCK):
        try:
            blocks = read_table(table, f"{name} {sheet}" if sheet else name, options)
            if not (options.white or options.values):
                blocks = with_white_divided_out(blocks, partial(_read_sheet, file, sheet or options.sheet, options))
            for raw in blocks:
                found = True
                yield raw._replace(part=sheet)
        except InputError as error:
            if not sheet:
                raise
            if not isinstance(error, NoSpectraError):
                raise InputError(f"sheet {sheet!r}: {error}") from error
    if not found:
        raise NoSpectraError("no spectra found: expected a sheet with a column or a header row of wavelengths")


def _read_sheet(file: Path, sheet: str | None, options: ReadOptions) -> Iterator[Raw]:
    for _, table in tables_in(file, LARGEST_STREAM_BYTES, sheet, CHARACTERS_PER_BLOCK):
        yield from read_table(table, file.stem, options)


def read_table(table: Table, name: str, options: ReadOptions) -> Iterator[Raw]:
    """Find a table's layout and read its spectra. `name` is for those that have none."""
    rows, top = table.top(), list[Row]()
    for place in count():
        top += islice(rows, max(0, place + 3 - len(top)))
        if place >= min(len(top), TITLE_ROWS):
            break
        row = top[place]
        if bands := band_columns(row.cells):
            top += islice(rows, max(0, place + _ROWS_AHEAD - len(top)))
            if not _heads_a_wavelength_column(row, top[:place], top[place + 1 :]):
                return read_rows(table, top[:place], row, bands, name, options)
        if 2 < len(row.cells) <= _WIDEST_LONG_TABLE and any(map(names_an_axis, row.cells)):
            top += islice(rows, max(0, place + _ROWS_AHEAD - len(top)))
            if columns := long_columns(row, top[place + 1 :]):
                return read_long(table, top[:place], row, top[place + 1 :], columns, name, options)
        # Rows such as "Averages,10,10" are titles, unless a header has already put the wavelengths further right.
        if (is_number(row.cells[0]) or _has_a_later_axis(top[:place])) and _starts_columns(top[place : place + 3]):
            return read_columns(table, top[:place], row, name, options)
    if not any(is_number(cell) for row in top for cell in row.cells):
        raise NoSpectraError("the file holds no numbers")
    raise NoSpectraError("no spectra found: expected a wavelength_nm column and one column per spectrum")


def _has_a_row_of_names(rows: Iterable[Row], beside: Row) -> bool:
    """Whether a row names the spectra, as "Wavelength,a,b" does, and is not a row of units or a copy of the header."""
    return any(
        len(row.cells) == len(beside.cells) > 1
        and names_an_axis(row.cells[0])
        and not (names_an_axis(row.cells[1]) or row.cells[1:] == beside.cells[1:])
        for row in rows
    )


def _has_a_later_axis(above: list[Row]) -> bool:
    return any(names_an_axis(cell) for row in above[-3:] for cell in row.cells[1:50])


def _starts_columns(rows: list[Row]) -> bool:
    if len(rows[0].cells) == 1 and rows[1:] and all(len(row.cells) > 1 for row in rows[1:]):
        return False  # a count of the rows, or a sample's number
    starts_alike = len({is_number(row.cells[0]) for row in rows[:2]}) == 1
    return starts_alike and all(map(_is_data, rows))


def _heads_a_wavelength_column(row: Row, above: list[Row], below: list[Row]) -> bool:
    """Whether a row such as "wavelength,1001,1101" holds samples' names or depths, above a column of wavelengths."""
    firsts = [to_number(lower.cells[0], lower.line) for lower in below if is_number(lower.cells[0])]
    named = names_an_axis(row.cells[0]) or _has_a_row_of_names([*above, *below], row)
    unnamed = not named and row.cells[0].strip().lower() in ("", "x")
    if not (unnamed or named) or len(firsts) < FEWEST_BANDS_IN_A_ROW:
        return False
    in_micrometres = not unnamed and max(firsts) < 30 and any(first % 1 for first in firsts)
    found = is_ordered(np.array(firsts)) and (200 <= min(firsts) <= max(firsts) <= 30_000 or in_micrometres)
    if found and unnamed:
        raise InputError(
            f"line {row.line}: both this row and the first column could be the wavelengths; "
            "name the first column wavelength_nm, id or depth_m"
        )
    return found


def _is_data(row: Row) -> bool:
    cells = row.cells[:50]
    words = [cell for cell in cells if not is_number(cell.removesuffix("%"))]
    if any(map(names_an_axis, words)):
        return False
    numbers = len(cells) - len(words)
    return (
        is_number(cells[0])
        or numbers > sum(not is_missing(word) for word in words)
        or (numbers > 1 and is_number(cells[1]))
    )
