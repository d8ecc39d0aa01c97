"""The rows under the header of a table with spectra in columns, as numbers."""

import re
from statistics import median_low

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.delimited import Lines, Row, cell_of, is_missing, is_number, padded, to_number, to_numbers
from handlens.formats.options import NoSpectraError
from handlens.formats.tables.column_roles import names_an_extra

MOST_VALUES = 100_000_000
_TOO_LARGE = f"the table is past the limit of {MOST_VALUES:,} values; put each spectrum in a row"
_WORD = re.compile(r"[^\W\d]{3}")
_MOST_REMARKS, _WIDEST_SPARSE = 20, 1000


class Body:
    """Gathers a table's numbers, given the column of its wavelengths and its width, which is 0 if unknown."""

    def __init__(self, axis: int, width: int) -> None:
        self.remarks: list[Row] = []
        self.has_percent_signs = self.has_short_rows = False
        self._axis, self._width = axis, width
        self._blocks: list[Floats] = []
        self._lines: list[int] = []
        self._text: dict[int, InputError] = {}  # by column, about its first cell that is not a number

    def add(self, lines: Lines) -> None:
        block = lines.regular(np.dtype(float), decimal_commas=lines.has_commas_in_cells())
        if block is None or block.shape[1] != (self._width or block.shape[1]):
            block = self._irregular(lines)
        else:
            self._lines += range(lines.above + 1, lines.above + 1 + len(block))
        if len(block):
            self._blocks.append(block)
            self._width = block.shape[1]
        if len(self._lines) * self._width > MOST_VALUES:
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
            if column in axes or not (np.isnan(values[:, column]).all() or names_an_extra(names[column])):
                raise error
        return [column for column in range(self._width) if column not in axes and column not in self._text]

    def rows_of(self, values: Floats, axis: int, columns: list[int]) -> Floats:
        """The rows that have this wavelength. A shorter spectrum leaves the others empty in all of its columns."""
        missing = np.isnan(values[:, axis])
        if (lost := ~np.isnan(values[missing][:, columns]).all(axis=1)).any():
            raise InputError(f"line {self._lines[np.flatnonzero(missing)[lost.argmax()]]}: the wavelength is missing")
        return values[~missing] if missing.any() else values

    def _irregular(self, lines: Lines) -> Floats:
        rows = list(lines.rows())
        width = self._width or max((len(row.cells) for row in [*filter(self._has_numbers, rows)] or rows), default=0)
        if (len(self._lines) + len(rows)) * width > MOST_VALUES:
            raise InputError(_TOO_LARGE)
        if rows and width > _WIDEST_SPARSE + 10 * (usual := median_low(len(row.cells) for row in rows)):
            raise InputError(f"most rows have about {usual} cells, but the header or one row has {width:,}")
        numbers: list[Floats] = []
        for row in rows:
            if self._is_remark(row):
                self.remarks += [row] if len(self.remarks) < _MOST_REMARKS else []
                continue
            if len(numbers) < 3:
                self.has_percent_signs |= any(cell.rstrip().endswith("%") for cell in row.cells[:9])
            self.has_short_rows |= len(row.cells) < width
            numbers.append(self._numbers(padded(row, width), row.line))
            self._lines.append(row.line)
        return np.array(numbers)

    def _numbers(self, cells: list[str], line: int) -> Floats:
        try:
            return to_numbers(cells, line)
        except InputError:
            numbers = np.full(len(cells), np.nan)
            for column, cell in enumerate(cells):
                try:
                    numbers[column] = to_number(cell, line)
                except InputError as error:
                    self._text.setdefault(column, error)
            return numbers

    def _has_numbers(self, row: Row) -> bool:
        return is_number(cell_of(row, self._axis)) and not cell_of(row, self._axis + 1)[:1].isalpha()

    def _is_remark(self, row: Row) -> bool:
        """Whether a row has words where a wavelength should be. A mistyped wavelength starts with a digit."""
        cell = row.cells[self._axis].strip() if self._axis < len(row.cells) else "note"
        if len(row.cells) == 1 and self._width > 1 and _WORD.search(cell):  # as in "2 spectra exported"
            return True
        # Below a gap, a footer such as "17,3 white clay" starts with a number but has words for values.
        beside, below_a_gap = self._axis + 1, self._lines and row.line > self._lines[-1] + 1
        if below_a_gap and beside not in self._text and cell_of(row, beside)[:1].isalpha():
            return not (
                is_missing(row.cells[beside]) or any(map(is_number, row.cells[beside : self._width or None][:2]))
            )
        return bool(cell) and not cell[0].isdigit() and not is_number(cell)
