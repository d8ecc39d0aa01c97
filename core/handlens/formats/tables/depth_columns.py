"""The columns of holes and depths: knowing their headings, and reading each row's hole and depths in metres."""

import math
import re
from dataclasses import dataclass, replace

from handlens.errors import InputError
from handlens.formats.delimited import Row, cell_of, has_decimal_commas, is_missing, is_number, padded, to_number
from handlens.formats.labels import as_name, names_a_summary
from handlens.formats.tables.depth_units import (
    FOOT_M,
    METRES_PER,
    UNIT,
    plain_label,
    refuse_hints_of_a_unit,
    unit_stated_in,
)

_OF = "(?:depth|sample|samp|interval|geol|lith|litho|md|m|teufe|tiefe|profundidade?|profondeur)?"
_IN = f"(?:(?:in)?({UNIT}))?(?:bgl|bgs|bsf|md|below(?:surface|collar|ground))?"
_HOLE = "(?:drill|bore)?hole|[bd]h|ddh|collar|well|boring|sondaje|furo|bohrung|forage"
HOLE_HEADING = f"(?:{_HOLE})(?:id|name|no|nr|number|code)?"
_ROLES = {
    "from": re.compile(f"{_OF}(?:from|top|start|de|desde|von)(?:depth)?{_IN}"),
    "to": re.compile(f"{_OF}(?:to|base|bottom|end|até|hasta|bis|à)(?:depth)?{_IN}"),
    # These mean other things too, so they count only as a pair, side by side.
    "maybe_from": re.compile(f"{_OF}(?:upper|da|van|från|fra|от)(?:depth)?{_IN}"),
    "maybe_to": re.compile(f"{_OF}(?:lower|stop|until|a|tot|till?|до)(?:depth)?{_IN}"),
    "depth": re.compile(f"(?:sample|downhole|mid)?(?:depth|footage|profundidade?|tiefe|teufe|profondeur|глубина){_IN}"),
    "measured": re.compile(f"(?:md|measureddepth|dept){_IN}"),  # as well logs have it
    "interval": re.compile(f"(?:depth|sample)?(?:interval|fromto)s?{_IN}|depthrange"),
    "length": re.compile(
        f"(?:sample|interval|unit|layer)?(?:length|thickness|thick|mächtigkeit|espesor|épaisseur){_IN}"
    ),
    "hole": re.compile(HOLE_HEADING),
    "site": re.compile("siteid"),
    "unit": re.compile("units|depthunits?|(?:depth)?uom"),
    "maybe_unit": re.compile("unit|einheit|unité|unidade?"),  # or a unit of rock, whose code may be FT
}
_HOLE_TITLE = re.compile(rf"\W*(?:{_HOLE})[ _]?(?:id|name|no|number)?\W+\S*\d", re.I)
_WITH_UNIT = re.compile(rf"(.*\d)\s*({UNIT}|['\u2019\u2032])\.?")
_RANGE = re.compile(rf"([\d.,]+ ?(?:{UNIT}|['\u2019\u2032])?) ?(?:[-_~\u2013\u2014\u2212]|to|a|à|bis) ?([\d.,]+ ?\D*)")
_GROUPED_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_LIKE_FEET = re.compile(r"\b(?:ft|feet)\b|^\s*[f']\s*$", re.I)
NO_DEPTHS = "no depths found: the table needs from_m and to_m, or depth_m, with rows under them"
_Column = tuple[int, float | None]  # its place, and the metres in its unit if the header gives one


def names_a_place(cell: str) -> bool:
    """Whether a heading names a hole or a depth."""
    return any(_ROLES[role].fullmatch(plain_label(cell)) for role in ("hole", "site", "from", "to", "depth"))


def hole_column(header: Row) -> int | None:
    """Find the column that is headed as the holes' names."""
    labels = list(map(plain_label, header.cells))
    found = (c for role in ("hole", "site") for c, label in enumerate(labels) if _ROLES[role].fullmatch(label))
    return next(found, None)


@dataclass(frozen=True)
class DepthColumns:
    """Where a table has its depths and holes, and in what unit."""

    header: Row
    depths: list[_Column]  # from and to, or one column
    role: str  # of the first of those: from, to, depth, interval or length
    hole: int | None
    unit: int | None
    maybe_unit: int | None
    unit_m: float | None = None  # for depths that have none of their own, from a title or a column of lengths
    length: _Column | None = None
    doubt: str = ""  # why metres cannot be assumed, failing any unit
    decimal_commas: bool = False  # shown beyond doubt elsewhere in the table

    def with_units_in(self, row: Row) -> "DepthColumns":
        """Take the units from a row such as "(ft),(ft)" under the header."""
        return replace(self, depths=[(at, unit_m or _unit_in(row, at)) for at, unit_m in self.depths])

    def with_titles(self, titles: list[Row]) -> "DepthColumns":
        """Take the unit from rows such as "Units,ft" above the first depth."""
        try:
            if not (unit_m := self.unit_m or unit_stated_in(titles)):
                refuse_hints_of_a_unit(titles)
        except InputError as error:
            return replace(self, doubt=str(error))
        return replace(self, unit_m=unit_m)

    def with_first_depth(self, row: Row) -> "DepthColumns":
        """Assume no metres once the first sample shows that a column gives the depths' unit, known or not."""
        if self.unit is None or is_missing(cell := cell_of(row, self.unit)):
            return self
        heading = self.header.cells[self.unit]
        if _unit_in(row, self.unit) or "depth" in heading.lower() or _LIKE_FEET.search(cell):
            return replace(self, doubt=f"every row needs m, cm, mm, ft, in or yd under {heading[:40]!r}")
        return self

    def others(self) -> dict[int, str]:
        """The remaining columns' plain labels."""
        used = {self.hole, self.unit, *(column for column, _ in self.depths)}
        return {column: plain_label(cell) for column, cell in enumerate(self.header.cells) if column not in used}

    def has_depth(self, row: Row) -> bool:
        return any(re.match(r"\s*[-+.,]?\d", cell_of(row, column)) for column, _ in self.depths)

    def is_remark(self, row: Row) -> bool:
        """Whether a row holds no sample: a repeated header, a row of units, a total or a note."""
        if row.cells == self.header.cells or is_comment(row):
            return True
        if names_a_summary(row.cells[0]) or (len(row.cells) <= 2 and self.starts_a_hole(row)):
            return True
        return not self.has_depth(row) and (len(row.cells) == 1 or not any(map(is_number, row.cells)))

    def starts_a_hole(self, row: Row) -> bool:
        """Whether a row is a title such as "Hole: K2", in a table that has no column of holes."""
        is_title = self.hole is None and not is_number(cell_of(row, self.depths[0][0]) if len(row.cells) > 2 else "")
        return is_title and _HOLE_TITLE.match(" ".join(row.cells[:2])[:80]) is not None

    def check_remark(self, row: Row) -> None:
        """Refuse a remark below the first depth that gives another unit than the depths have been read in."""
        has_own_unit = self.unit is not None or any(unit_m for _, unit_m in self.depths)
        if not has_own_unit and unit_stated_in([row]) not in (None, self.unit_m or 1.0):
            raise InputError(f"line {row.line} gives the depths another unit; put it in the header, as in from_ft")

    def place(self, row: Row) -> tuple[str | None, float, float]:
        """The row's hole, if the table names holes, and its from and to, which are equal for a single depth."""
        padded(row, len(self.header.cells))
        hole = None if self.hole is None else as_name(cell_of(row, self.hole))
        if hole == "":
            raise InputError(f"line {row.line}: the hole's name is missing")
        cells = [cell_of(row, column)[:80].lower() for column, _ in self.depths]
        units_m = [unit_m for _, unit_m in self.depths]
        if len(cells) == 1 and (interval := _RANGE.fullmatch(cells[0])):
            cells, units_m = [interval[1].strip(), interval[2].strip()], units_m * 2
        elif self.role == "interval":
            raise InputError(f"line {row.line}: {cells[0][:40]!r} is not an interval such as 12-13")
        numbers, own_m = zip(*map(_parted_from_unit, cells), strict=True)
        # "From (ft), To" and "10-15 ft" give the unit once for both.
        beside_m = None if self.maybe_unit is None else METRES_PER.get(cell_of(row, self.maybe_unit).strip())
        usual_m = next(filter(None, [*units_m, *own_m, _unit_in(row, self.unit), beside_m, self.unit_m]), None)
        if not usual_m and self.doubt:
            raise InputError(self.doubt)
        depths_m = [
            _depth(cell, row, self.decimal_commas) * (own or of_column or usual_m or 1.0)
            for cell, own, of_column in zip(numbers, own_m, units_m, strict=True)
        ]
        if depths_m[-1] < depths_m[0]:
            raise InputError(f"line {row.line}: the interval ends before it starts")
        return hole, depths_m[0], depths_m[-1]


def is_comment(row: Row) -> bool:
    """Whether a row starts with #, and not with a spreadsheet's #N/A."""
    return row.cells[0].lstrip().startswith("#") and not is_missing(row.cells[0])


def as_depth_header(row: Row, *, one_end: bool = False) -> DepthColumns | None:
    """Read a row as the header of a table of depths, or return None. With `one_end`, a log's tops alone will do."""
    found: dict[str, list[_Column]] = {role: [] for role in _ROLES}
    for column, cell in enumerate(row.cells):
        if cell[:1].isdigit():
            continue
        label = plain_label(cell)
        for role, pattern in _ROLES.items():
            if match := pattern.fullmatch(label):
                unit_m = METRES_PER[match[1]] if match.lastindex else FOOT_M if "footage" in label else None
                found[role].append((column, unit_m))
    if not (found["from"] and found["to"]):
        tops, bases = found["from"] or found["maybe_from"], found["to"] or found["maybe_to"]
        if pair := next(((top, base) for top in tops for base in bases if base[0] == top[0] + 1), None):
            found["from"], found["to"] = [pair[0]], [pair[1]]
    if not (found["depth"] or found["interval"] or (one_end and (found["from"] or found["to"]))):
        found["depth"] = found["measured"]
    singly = ("depth", "from", "to", "interval", "length") if one_end else ("depth", "interval")
    alone = [role for role in singly if found[role]]
    roles = ["from", "to"] if found["from"] and found["to"] else alone[:1]
    # "Depth,120 m" is a title, even above a header that is no wider.
    if not roles or (len(row.cells) == 2 and re.match(r"\s*\d", row.cells[1])) or _states_a_unit(row):
        return None
    depths = [_only(row, role, found[role]) for role in roles]
    unit, maybe_unit = (found[role][0][0] if found[role] else None for role in ("unit", "maybe_unit"))
    # A thickness in centimetres is usual beside depths in metres, but one in feet is not.
    length_m = FOOT_M if any(unit_m == FOOT_M for _, unit_m in found["length"]) else None
    return DepthColumns(
        row, depths, roles[0], hole_column(row), unit, maybe_unit, length_m, next(iter(found["length"]), None)
    )


def _states_a_unit(row: Row) -> bool:
    return len(row.cells) == 2 and plain_label(row.cells[1]) in METRES_PER


def _unit_in(row: Row, column: int | None) -> float | None:
    return None if column is None else METRES_PER.get(plain_label(cell_of(row, column)))


def _only(header: Row, role: str, columns: list[_Column]) -> _Column:
    """Choose the one column for a role. Where a depth is given in several units, metres are taken."""
    chosen = [column for column in columns if column[1] in (1, None)] or columns
    if len(chosen) > 1:
        names = " and ".join(repr(header.cells[column]) for column, _ in chosen[:2])
        raise InputError(f"line {header.line}: {names} could both be the {role} column; rename or remove one")
    return chosen[0]


def _parted_from_unit(cell: str) -> tuple[str, float | None]:
    found = _WITH_UNIT.fullmatch(cell)
    return (found[1], METRES_PER.get(found[2], FOOT_M)) if found else (cell, None)


def _depth(cell: str, row: Row, decimal_commas: bool) -> float:
    if unclear := _GROUPED_OR_DECIMAL.fullmatch(cell):
        numbers = "".join([*filter(is_number, row.cells), cell])
        commas = decimal_commas or has_decimal_commas([row])
        if (unclear[1] == ",") != commas or numbers.count(unclear[1]) < max(map(numbers.count, ".,")):
            raise InputError(
                f"line {row.line}: the depth {cell!r} could have a decimal mark or a thousands separator; "
                "save depths without a thousands separator, or with another number of decimals"
            )
    if is_missing(cell):
        raise InputError(f"line {row.line}: the depth is missing")
    depth = to_number(cell, row.line)
    if not 0 <= depth < math.inf:
        raise InputError(f"line {row.line}: {cell[:40]!r} is not a depth down the hole")
    return depth
