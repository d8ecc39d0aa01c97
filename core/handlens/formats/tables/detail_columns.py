"""The columns beside a table's spectra that say where and when each was taken.

A cell that cannot be read costs the spectrum that detail, with a warning, and nothing more, unless it is a
depth and the options need those.
"""

import re
from dataclasses import replace
from typing import Any

from handlens.errors import InputError
from handlens.formats.delimited import Row, is_missing, to_number
from handlens.formats.labels import as_name
from handlens.formats.marks import set_aside_by, unmarked
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.places import position_fields, to_degrees
from handlens.formats.tables.depth_columns import NO_DEPTHS, as_depth_header, hole_column
from handlens.formats.tables.depth_units import FOOT_M, plain_label
from handlens.formats.tables.own_columns import OwnColumns
from handlens.formats.times import order_shown_by, time_fields
from handlens.spectra.collection import Details
from handlens.spectra.place import Place

_DEGREES = "(?:deg|degrees|dd|decimal|wgs84|gda94|gda2020)*"
_ROLES = {
    "latitude": re.compile(f"(?:gps)?lat(?:itude)?{_DEGREES}(n|north|s|south)?"),
    "longitude": re.compile(f"(?:gps)?(?:lng|lon|long|longitude){_DEGREES}(e|east|w|west)?"),
    "altitude": re.compile("(?:gps)?(?:alt|altitude|elev|elevation|rl)(?:m|(ft|feet))?"),
    "date": re.compile("(?:scan|sample|acquisition)?(?:date|datetime|timestamp)(?:utc)?|takenat|acquired"),
    "time": re.compile("(?:scan|sample|acquisition)?time(?:utc)?"),
    "note": re.compile("notes?|comments?|remarks?|description"),
}
_FIELD_OF = dict.fromkeys(("latitude", "longitude", "altitude"), "position")
_FIELD_OF |= {"date": "taken_at", "time": "taken_at", "note": "note"}


class DetailColumns:
    """Reads names and details from the cells beside a table's values. `titles` are the rows above its header."""

    def __init__(self, header: Row, titles: list[Row], options: ReadOptions, decimal_commas: bool) -> None:
        self._options, self._warnings = options, tuple[str, ...]()
        self._order: str | None = None
        labels = [plain_label(cell) for cell in header.cells]
        self._at = {
            role: found[0]
            for role, pattern in _ROLES.items()
            if (found := [column for column, label in enumerate(labels) if pattern.fullmatch(label)])
        }
        # What a label such as "Latitude (°S)" or "Elevation (ft)" says about the cells under it.
        self._said = {
            role: match[1][0]
            for role, column in self._at.items()
            if (match := _ROLES[role].fullmatch(labels[column])) and match.lastindex
        }
        self._hole = hole_column(header)
        self._in_utc = any(labels[self._at[role]].endswith("utc") for role in ("date", "time") if role in self._at)
        try:
            depths = as_depth_header(header)
        except InputError as error:
            if options.depths_needed:
                raise
            depths, self._warnings = None, (f"Its depth was left out: {error}.",)
        if options.depths_needed and not depths:
            raise NoSpectraError(NO_DEPTHS)
        # A depth without its hole's name is still worth keeping, except to find contacts.
        hole = self._hole if options.depths_needed else None
        self.depths = depths and replace(depths, hole=hole, decimal_commas=decimal_commas).with_titles(titles)
        self.of_depths = [column for column, _ in depths.depths] if depths else []
        placing = {self._hole, *self.of_depths}
        self.used = {c for c in (*self._at.values(), *placing, depths.unit if depths else None) if c is not None}
        self._own = OwnColumns(header, (c for c in range(len(labels)) if c not in placing), decimal_commas)

    def leave_out_names(self, column: int) -> None:
        """Do not carry the column of names beside the spectra's own names. A hole has none, so there it stays."""
        if not self._options.depths_needed:
            self._own.headings.pop(column, None)

    def of(self, rows: list[Row], names: int | None) -> tuple[tuple[str, ...], tuple[Details, ...]]:
        """Read each row's details, and its name from the column `names`, without any marks."""
        if not self._order and (column := self._at.get("date", self._at.get("time"))) is not None:
            self._order = order_shown_by({row.cells[column].strip() for row in rows})
        ids, details = zip(*(self._of_row(row, names) for row in rows), strict=True)
        return ids, details

    def _of_row(self, row: Row, names: int | None) -> tuple[str, Details]:
        name, marks = unmarked("" if names is None else as_name(row.cells[names]))
        row = Row(row.line, [name if column == names else cell for column, cell in enumerate(row.cells)])
        marks = marks._replace(set_aside=set_aside_by([marks.set_aside, *self._own.standing_of(row)]))
        if self.depths and self._options.depths_needed and not marks.set_aside:
            return name, marks._replace(place=Place(None, *self.depths.place(row)), columns=self._own.of(row))
        cells = {role: row.cells[column].strip() for role, column in self._at.items()}
        cells = {role: cell for role, cell in cells.items() if not is_missing(cell)}
        parts = [self._place(row), self._position(cells, row.line), self._time(cells)]
        fields = {name: value for part in parts for name, value in part.items()}
        fields["warnings"] = (*self._warnings, *(warning for part in parts for warning in part.get("warnings", ())))
        # What could not be read as a detail is still the user's, and is carried as it is.
        read = {c for role, c in self._at.items() if role not in cells or _FIELD_OF[role] in (*fields, "note")}
        return name, marks._replace(**fields, note=as_name(cells.get("note", "")), columns=self._own.of(row, read))

    def _place(self, row: Row) -> dict[str, Any]:
        hole = None if self._hole is None else as_name(row.cells[self._hole]) or None
        if not self.depths or all(is_missing(row.cells[column]) for column in self.of_depths):
            return {"place": Place(hole=hole)}
        try:
            return {"place": Place(None, hole, *self.depths.place(row)[1:])}
        except InputError as error:
            if self._options.details_needed and str(error) == self.depths.doubt:
                raise
            return {"place": Place(hole=hole), "warnings": (f"Its depth was left out: {error}.",)}

    def _position(self, cells: dict[str, str], line: int) -> dict[str, Any]:
        if "latitude" not in cells or "longitude" not in cells:
            return {}
        try:
            altitude_m = to_number(cells.get("altitude", ""), line) * (FOOT_M if "altitude" in self._said else 1)
        except InputError:
            altitude_m = None
        north, east = (to_degrees(cells[role], self._said.get(role, "")) for role in ("latitude", "longitude"))
        return position_fields(north, east, altitude_m)

    def _time(self, cells: dict[str, str]) -> dict[str, Any]:
        # Alone, a column named "time" may hold the whole of it, or only an exposure.
        if "date" not in cells and not re.search(r"\d[-/.]\d+[-/.]\d", cells.get("time", "")[:80]):
            return {}
        text = " ".join(cells[role] for role in ("date", "time") if role in cells)
        return time_fields(text, self._options, order=self._order, in_utc=self._in_utc)
