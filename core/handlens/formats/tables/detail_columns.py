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
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.places import position_fields, to_degrees
from handlens.formats.tables.depth_columns import METRES_PER, NO_DEPTHS, as_depth_header, names_a_hole, plain_label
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


class DetailColumns:
    def __init__(self, header: Row, options: ReadOptions, decimal_commas: bool) -> None:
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
        self._hole = next((column for column, label in enumerate(labels) if names_a_hole(label)), None)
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
        self._depths = depths and replace(depths, hole=hole, decimal_commas=decimal_commas)
        self.awaits_first_depth = depths is not None
        self.of_depths = [column for column, _ in depths.depths] if depths else []
        used = (*self._at.values(), self._hole, *self.of_depths, depths.unit if depths else None)
        self.used = {column for column in used if column is not None}

    def take_units(self, row: Row) -> None:
        """Take the depths' units from a row such as "(ft),(ft)". Only while `awaits_first_depth`."""
        assert self._depths is not None
        if self._depths.has_depth(row):
            self.awaits_first_depth = False
        else:
            self._depths = self._depths.with_units_in(row)

    def of(self, rows: list[Row]) -> list[Details] | None:
        """Read each row's details, or return None if the table has no such columns."""
        if not self.used:
            return None
        if self._depths and self._options.depths_needed:
            return [Details(Place(None, *self._depths.place(row))) for row in rows]
        if not self._order and (column := self._at.get("date", self._at.get("time"))) is not None:
            self._order = order_shown_by({row.cells[column].strip() for row in rows})
        return [self._of_row(row) for row in rows]

    def _of_row(self, row: Row) -> Details:
        cells = {role: row.cells[column].strip() for role, column in self._at.items()}
        cells = {role: cell for role, cell in cells.items() if not is_missing(cell)}
        fields: dict[str, Any] = {"note": as_name(cells.get("note", ""))}
        warnings = self._warnings
        hole = None if self._hole is None else as_name(row.cells[self._hole]) or None
        fields["place"] = Place(hole=hole)
        if self._depths and not all(is_missing(row.cells[column]) for column in self.of_depths):
            try:
                fields["place"] = Place(None, hole, *self._depths.place(row)[1:])
            except InputError as error:
                warnings += (f"Its depth was left out: {error}.",)
        if "latitude" in cells and "longitude" in cells:
            try:
                altitude_m = to_number(cells.get("altitude", ""), row.line)
                altitude_m *= METRES_PER["ft"] if "altitude" in self._said else 1
            except InputError:
                altitude_m = None
            north, east = (to_degrees(cells[role], self._said.get(role, "")) for role in ("latitude", "longitude"))
            position = position_fields(north, east, altitude_m)
            warnings += position.pop("warnings", ())
            fields |= position
        # Alone, a column named "time" may hold the whole of it, or only an exposure.
        if "date" in cells or re.search(r"\d[-/.]\d+[-/.]\d", cells.get("time", "")):
            text = " ".join(cells[role] for role in ("date", "time") if role in cells)
            time = time_fields(text, self._options, order=self._order, in_utc=self._in_utc)
            warnings += time.pop("warnings", ())
            fields |= time
        return Details(**fields, warnings=warnings)
