"""The name and details of each spectrum of a table in rows, from the cells beside its values."""

import re
from collections.abc import Iterable
from itertools import chain, islice

from handlens.errors import InputError
from handlens.formats import labels
from handlens.formats.delimited import Row, cell_of, has_decimal_commas, is_number
from handlens.formats.options import ReadOptions
from handlens.formats.tables.detail_columns import DetailColumns
from handlens.spectra.collection import Details

_ROWS_AHEAD = 16
_COUNTER = re.compile(r"\W*(?:id|no|number)?\W*", re.I)
_DATE_OR_TIME = re.compile(r"\s*(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d)(?:[ T:][\d:]+)?\s*$")


class Identities:
    """Reads the columns `beside` the values. If none is labelled as names, one of the first `ids_before` is."""

    def __init__(
        self,
        titles: list[Row],
        header: Row,
        below: Iterable[Row],
        beside: list[int],
        name: str,
        options: ReadOptions,
        ids_before: int,
    ) -> None:
        self._beside, self._name, self._options, self._header, self.count = beside, name, options, header, 0
        rest = iter(below)
        ahead = list(islice(rest, _ROWS_AHEAD))
        self.details = DetailColumns(self._cells_beside(header), titles, options, has_decimal_commas(ahead))
        self._first_depth_line = self._take_units(chain(ahead, rest))
        self._next_hole_line: int | None = None
        samples = [self._cells_beside(row) for row in ahead if row.line >= self._first_depth_line]
        self._id_column = self._choose_names(self._cells_beside(header).cells, samples, ids_before)

    def take_remark(self, row: Row) -> None:
        """Heed a row without a sample, below the first depth, that gives another unit or starts another hole."""
        if (depths := self.details.depths) and row.line > self._first_depth_line and row.cells != self._header.cells:
            depths.check_remark(row)
            needed = self._options.depths_needed or self._options.details_needed
            if needed and depths.starts_a_hole(Row(row.line, row.cells[:2])):
                self._next_hole_line = self._next_hole_line or row.line

    def of(self, rows: list[Row]) -> tuple[tuple[str, ...], tuple[Details, ...]]:
        """Read names and details from the cells beside the values. A nameless spectrum gets its depth or number."""
        if self._next_hole_line and rows[-1].line > self._next_hole_line:
            raise InputError(f"line {self._next_hole_line} starts another hole; name the holes in a column, hole_id")
        names, details = self.details.of(rows, self._id_column)
        ids = tuple(
            given or _by_depth(one, self._name) or f"{self._name}:{number}"
            for number, (given, one) in enumerate(zip(names, details, strict=True), self.count + 1)
        )
        self.count += len(rows)
        return ids, details

    def _cells_beside(self, row: Row) -> Row:
        return Row(row.line, [cell_of(row, column) for column in self._beside])

    def _take_units(self, below: Iterable[Row]) -> int:
        """Take the depths' unit from the rows between the header and the first depth, and return that one's line."""
        for row in below:
            if not (depths := self.details.depths) or depths.has_depth(self._cells_beside(row)):
                self.details.depths = depths and depths.with_first_depth(self._cells_beside(row))
                return row.line
            self.details.depths = depths.with_units_in(self._cells_beside(row)).with_titles([row])
        return 0

    def _choose_names(self, headings: list[str], samples: list[Row], before: int) -> int | None:
        """The column labelled as names, or else the first whose cells are words that tell the spectra apart."""
        free = [column for column in range(len(headings)) if column not in self.details.used]
        # A bare "No" or "ID" may only count the rows.
        if labelled := [column for column in free if labels.names_an_id(headings[column])]:
            chosen = max(labelled, key=lambda column: not _COUNTER.fullmatch(headings[column][:60]))
            self.details.leave_out_names(chosen)
            return chosen

        def merits(column: int) -> tuple[bool, bool, bool]:
            cells = [row.cells[column] for row in samples]
            varied, measured = len(set(cells)) > len(cells) / 2, any(is_number(c) and not c.isdecimal() for c in cells)
            measured |= all(map(_DATE_OR_TIME.match, cells))
            return varied and not measured, bool(headings[column]), not all(map(is_number, filter(None, cells)))

        best = max((column for column in free if column < before), key=merits, default=None)
        if best is None or (self.details.depths and not merits(best)[0]):
            return None
        if merits(best)[2]:
            self.details.leave_out_names(best)
        return best


def _by_depth(details: Details, name: str) -> str:
    place = details.place
    if place.from_m is None:
        return place.hole or ""
    return f"{place.hole or name} {place.from_m:.10g}" + (
        f"-{place.to_m:.10g} m" if place.to_m != place.from_m else " m"
    )
