"""A company's list of logging codes, with their descriptions and colours."""

import re
from pathlib import Path

from PIL import ImageColor

from handlens.errors import InputError
from handlens.formats.delimited import Row
from handlens.formats.tables.headed import HeadedTable, read_headed
from handlens.holes.codes import UnitCode

MOST_CODES = 5000
_SHEETS = "code|legend", "lith"
_ROLES = {
    "code": (
        "code|c[oó]digo",
        "(?:lith(?:o|ology)?|rock|unit|alt(?:eration)?|domain|logging)code|abbrev(?:iation)?|symbol",
        "lith(?:o|ology)?|rock(?:type)?|unit|domain",
    ),
    "description": (r"\w*desc(?:r\w*)?|meaning|beschreibung", r"\w*name|lith(?:o|ology)?|rock(?:type)?|label"),
    "colour": ("(?:hex|rgb|html)?(?:colou?r|cor|couleur|farbe)(?:hex|rgb|code)?|hex|rgb",),
    "red": ("r|red",),
    "green": ("g|green",),
    "blue": ("b|blue",),
}


def read_code_list(file: Path) -> list[UnitCode]:
    """Read a table with a `code` column and, if it has them, a `description` and a `colour`.

    A colour is a name, #rrggbb, three numbers up to 255, or the columns red, green and blue.
    """
    try:
        table = read_headed(file, _ROLES, [{"code"}], "a list of codes needs a column headed code", _SHEETS)
        codes: dict[str, UnitCode] = {}
        for row in table.rows:
            if not (name := table.text(row, "code")):
                continue
            code = UnitCode(name, table.text(row, "description"), _colour(table, row))
            if codes.setdefault(name, code) != code:
                raise InputError(f"line {row.line} gives the code {name[:40]!r} a second meaning or colour")
            if len(codes) > MOST_CODES:
                raise InputError(f"the list has more than the limit of {MOST_CODES:,} codes")
        if not codes:
            raise InputError("the list has a header but no codes")
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
    return list(codes.values())


def _colour(table: HeadedTable, row: Row) -> str:
    text = table.text(row, "colour") or " ".join(table.text(row, role) for role in ("red", "green", "blue")).strip()
    if not text:
        return ""
    if numbers := re.fullmatch(r"\(?(\d{1,3})[,; ]+(\d{1,3})[,; ]+(\d{1,3})\)?", text):
        spelling = f"rgb({','.join(numbers.groups())})"
    else:
        spelling = f"#{text}" if re.fullmatch("[0-9a-fA-F]{6}", text) else text.replace(" ", "")
    try:
        return "#" + bytes(ImageColor.getrgb(spelling)[:3]).hex()
    except ValueError as error:
        raise InputError(f"line {row.line}: {text[:40]!r} is not a colour; write it as #rrggbb") from error
