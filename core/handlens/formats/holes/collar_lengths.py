"""The units of the coordinates and depths in a table of collars or surveys."""

import re

from handlens.errors import InputError
from handlens.formats.delimited import Row
from handlens.formats.holes.collar_headings import ABOVE_SEA, AXIS_ROLES, COLLAR_ROLES, SURVEY_ROLES, US_FEET
from handlens.formats.tables.depth_units import FOOT_M, METRES_PER, plain_label, refuse_hints_of_a_unit, unit_stated_in
from handlens.formats.tables.headed import HeadedTable

_US_FOOT_M = 1200 / 3937  # which is 2 m more in a state plane's million metres
_FEET = re.compile(r"(?<![a-z])(?:ft|feet)(?![a-z])", re.I)


class Lengths:
    """Reads lengths as metres. Their unit is in the heading or a row under it; a depth's also in a column or title.

    A length without a unit is in metres, unless there are feet in its table or `beside_feet`. Then it is refused, since
    projects that drill in feet have their grids in either.
    """

    def __init__(self, table: HeadedTable, *, beside_feet: bool = False) -> None:
        self._table = table
        units_m = {role: self._own_unit_m(role) for role in (*AXIS_ROLES, "depth") if role in table.columns}
        if {"easting", "northing"} <= units_m.keys():
            units_m |= dict.fromkeys(("easting", "northing"), units_m["easting"] or units_m["northing"])
        in_column_m = set(filter(None, map(self._row_unit_m, table.rows)))
        self._by_row = bool(in_column_m) and not units_m.get("depth")
        if "depth" in units_m and not units_m["depth"]:
            units_m["depth"] = (max(in_column_m) if in_column_m else None) or unit_stated_in(table.titles)
            if not units_m["depth"]:
                refuse_hints_of_a_unit(table.titles)
        self._units_m = units_m
        self.has_feet = bool({FOOT_M, _US_FOOT_M} & {*units_m.values(), *in_column_m}) or any(
            _FEET.search(cell) for row in table.titles for cell in row.cells
        )
        if (self.has_feet or beside_feet) and (bare := [table.heading(one) for one in units_m if not units_m[one]]):
            raise InputError(
                f"the {'table has' if self.has_feet else 'collars have'} feet, so {', '.join(map(repr, bare))} could "
                f"be in feet or metres; put the unit in the heading, as {bare[0]}_ft or {bare[0]}_m"
            )
        self._has_one_unit = len(in_column_m) == 1

    def of(self, row: Row, role: str) -> float:
        number, unit_m = self._table.number(row, role), self._units_m.get(role) or 1.0
        if role == "depth" and self._by_row and not self._has_one_unit and number > 0:
            if not (row_unit_m := self._row_unit_m(row)):
                raise InputError(f"line {row.line} has no unit under {self._table.heading('unit')!r}")
            return number * row_unit_m
        return number * unit_m

    def _row_unit_m(self, row: Row) -> float | None:
        return METRES_PER.get(plain_label(self._table.text(row, "unit")))

    def _own_unit_m(self, role: str) -> float | None:
        label = re.sub(f"{ABOVE_SEA}$", "", plain_label(self._table.heading(role)))
        if re.search(f"(?:{US_FEET})$", label):
            return _US_FOOT_M
        patterns = "|".join(pattern for roles in (COLLAR_ROLES, SURVEY_ROLES) for pattern in roles.get(role, ()))
        stated = (unit for unit in METRES_PER if label.endswith(unit) and re.fullmatch(patterns, label[: -len(unit)]))
        under = (plain_label(self._table.text(row, role)) for row in self._table.rows[:1])
        return FOOT_M if label == "footage" else METRES_PER.get(next(stated, "") or next(under, ""))
