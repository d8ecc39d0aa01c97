"""The name and details of each spectrum, from the cells beside its values."""

import re

from handlens.formats import labels
from handlens.formats.delimited import Row, has_decimal_commas
from handlens.formats.marks import with_marks
from handlens.formats.options import ReadOptions
from handlens.formats.tables.depth_columns import cell_of
from handlens.formats.tables.detail_columns import DetailColumns
from handlens.spectra.collection import Details

# "variable" is what pandas and R call the names of the columns that they have stacked.
_ID_LABEL = re.compile(
    r"\s*(sample|spectrum|scan|file|specimen|variable)?[ _.]?(id|name|no\.?|number|#|file)?\s*", re.I
)


def names_an_id(label: str) -> bool:
    return bool(label.strip() and _ID_LABEL.fullmatch(label))


class Identities:
    """Reads the columns `beside` the values. If none is labelled as names, one of the first `ids_before` is."""

    def __init__(
        self, header: Row, beside: list[int], ahead: list[Row], name: str, options: ReadOptions, ids_before: int
    ) -> None:
        self._beside, self._name, self.count = beside, name, 0
        self.details = DetailColumns(self._cells_beside(header), options, has_decimal_commas(ahead))
        for row in ahead:
            self.take_units(row)
        self._id_column = _id_column(self._cells_beside(header).cells, self.details.used, ids_before)

    def take_units(self, row: Row) -> None:
        """Look for the depths' units in the table's next row. They may stand anywhere above the first depth."""
        if self.details.awaits_first_depth:
            self.details.take_units(self._cells_beside(row))

    def _cells_beside(self, row: Row) -> Row:
        return Row(row.line, [cell_of(row, column) for column in self._beside])

    def of(self, rows: list[Row]) -> tuple[tuple[str, ...], tuple[Details, ...]]:
        """Read names and details from the cells beside the values. A nameless spectrum gets its depth or number."""
        found, column = self.details.of(rows), self._id_column
        names = [labels.as_name(row.cells[column]) if column is not None else "" for row in rows]
        names = [
            given or (found and _by_depth(found[row], self._name)) or f"{self._name}:{self.count + row + 1}"
            for row, given in enumerate(names)
        ]
        self.count += len(rows)
        return with_marks(names, found)


def _id_column(cells: list[str], taken: set[int], before: int) -> int | None:
    named = [column for column, cell in enumerate(cells) if cell.strip() and column not in taken]
    matches = {column: match for column in named if (match := _ID_LABEL.fullmatch(cells[column]))}
    # A bare "No" or "ID" may only count the rows.
    choices = sorted(matches, key=lambda column: not (matches[column][1] or "name" in cells[column].lower()))
    choices += [column for column in named if column < before] + [c for c in range(min(1, before)) if c not in taken]
    return choices[0] if choices else None


def _by_depth(details: Details, name: str) -> str:
    if details.place.from_m is None:
        return details.place.hole or ""
    depths = f"{details.place.from_m:.10g}" + (
        f"-{details.place.to_m:.10g}" if details.place.to_m != details.place.from_m else ""
    )
    return f"{details.place.hole or name} {depths} m"
