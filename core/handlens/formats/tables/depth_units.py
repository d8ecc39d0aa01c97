"""The unit of a table's depths, wherever people write it: in a heading, in a cell, or in a title."""

import re
from collections.abc import Iterable
from itertools import pairwise

from handlens.errors import InputError
from handlens.formats.delimited import Row

FOOT_M = 0.3048
METRES_PER = {
    **dict.fromkeys(("m", "metres", "meters", "metre", "meter", "metros", "mètres"), 1.0),
    **dict.fromkeys(("ft", "feet", "foot", "pies", "pés", "pieds", "fuß"), FOOT_M),
    **dict.fromkeys(("cm", "centimetres", "centimeters", "centímetros", "centimètres", "zentimeter"), 0.01),
    **dict.fromkeys(("dm", "decimetres", "decimeters"), 0.1),
    **dict.fromkeys(("mm", "millimetres", "millimeters"), 0.001),
    **dict.fromkeys(("in", "ins", "inch", "inches"), 0.0254),
    **dict.fromkeys(("yd", "yards"), 3 * FOOT_M),
}
UNIT = "|".join(METRES_PER)
# An apostrophe at the end or in brackets, which is not one of a pair of quotation marks.
_FOOT_MARK = re.compile(r"(?<=[(\[])['\u2019\u2032](?=[)\]])|['\u2019\u2032](?=\s*$)")
_INCH_MARK = re.compile(r'(?<=[(\[])["\u2033](?=[)\]])|["\u2033](?=\s*$)')
_QUOTED = re.compile(r"""\s*['"\u2018].+""")
# Not after a number, as in "spot 10 mm", which is a length and no statement about the table.
_UNIT_WORD = re.compile(rf"(?<![\w.])(?<!\d )({'|'.join(unit for unit in METRES_PER if unit != 'in')})(?![\w/])")
# "in" is a unit only where no word can follow it.
_INCHES = re.compile(r'(?<![\w-])in(?=\.(?!\w)|\s*(?:$|[)\];]))|(?<=[(\[])["\u2033](?=[)\]])|(?<=depth )["\u2033]\s*$')
_FEET = re.compile(r"(?<=[(\[])['\u2019\u2032](?=[)\]])|(?<=depth )['\u2019\u2032]\s*$")
_DEPTH = r"(?:depths?|tiefen?|teufen?|prof[ou]nd\w+|diepte|глубина)"
# The form of a title that gives the depths' unit, whatever that is: "Depths in X", "Depth (X)" or "Depth X."
_GIVES_A_UNIT = re.compile(
    rf"\b{_DEPTH}(?: (?:are|is|given|measured|logged|units?))*"
    r"(?: (?:in|en|em|i|w|v|в) | ?[(\[:=] ?(?:in )?| (?=\w{1,3}\.))([^\W\d]+)\.?[)\]]?\W*$"
)
_NO_UNIT = re.compile(r"down\w*|md|tvd|bgl|bgs|measured|approx\w*|corrected|nominal|unknown|log|order|hole|core")
# As in "Total depth 180 cm".
_DEPTH_IN_OTHER_UNIT = re.compile(rf"\b{_DEPTH}\W+\d[-\d., ]*(cm|mm|dm|inch|ins|yd|yards)")
# Letters that only look like the depths' unit: someone's initials, or the unit of another length.
_OF_ANOTHER_THING = re.compile(
    r"\b(?:(?:operator|geologist|geo|logger|analyst|driller|sampler|rig|by)\W+(?:cm|dm|mm|ft|m)|"
    r"(?:spot|diameter|size|sieve|aperture)\W+(?:in )?(?:cm|mm|inch(?:es)?))\b(?!-)"
)
_BELOW_GROUND = re.compile(r"\b(m|cm|ft)(?=(?:bgl|bgs|bsf|md)\b)")
_OF_DEPTHS = re.compile(r"depth|interval|downhole|\bfrom\W+to\b|prof[ou]nd|tiefe|teufe")
_OF_ANYTHING = re.compile(
    r"\W*(?:(?:all|the|lengths?|measure\w*|values|units?|uom|einheit|unités?|unidad(?:es|e)?|logged|are|given|in|is)\W+)*"
)
_UNITS_KEY = re.compile(r"(?:depth|length)?(?:units|uom|unidade?s?|einheit|unités?)|(?:depth|length)unit")
_NO_LENGTH = re.compile(
    r"\d|%|nm|nano|micro|[uµμ]m|refl|abs|count|percent|fraction|pp[mb]|metric|^\W*(?:si|r|none|-)\W*$"
)
_MENTIONS_FEET = re.compile(
    r"(?<![a-z])(?:ft|feet|footage|imperial|pies|pés|pieds|piedi)(?![a-z])|фут|\d['\u2019\u2032](?:\s|$)(?!\s*[\dnsew])"
)
# A unit that is of no number, as it is in "spot 10 mm" and "spot (mm),10", nor part of a date or of cm-1.
_OTHER_UNIT = re.compile(
    r"(?:\b(?:in|en|em|i|w|v|в) |[(\[]|[:=] ?)(cm|mm|dm|см|мм|inch(?:es)?|yd|yards|(?:cent|mill)[ií]m[eè]t\w+)"
    r"(?![\w/^.:\u2212-]+\w|[\w⁻])(?!\W*\d)"
)


def plain_label(cell: str) -> str:
    """A heading in lower case and without punctuation, with the marks for feet and inches as words."""
    text = cell[:200].lower()
    if not _QUOTED.match(text):
        text = _INCH_MARK.sub("inch", _FOOT_MARK.sub("ft", text))
    return re.sub(r"[\W_]", "", text)


def unit_stated_in(rows: Iterable[Row]) -> float | None:
    """The metres in the unit that titles such as "Units,ft" or "All depths in feet" give, if any does."""
    units = {}
    for row in rows:
        for key, value in pairwise(filter(str.strip, row.cells[:40])):
            if not _UNITS_KEY.fullmatch(plain_label(key)) or _NO_LENGTH.search(value[:200].lower()):
                continue
            if plain_label(value) in METRES_PER:
                units[METRES_PER[plain_label(value)]] = row.line
            elif not _UNIT_WORD.search(value[:200].lower()):
                raise InputError(f"line {row.line}: the unit {value.strip()[:20]!r} is not m, cm, mm, ft, in or yd")
        for clause in _clauses(row):
            found = _UNIT_WORD.search(clause)
            if found and (_OF_DEPTHS.search(clause) or _OF_ANYTHING.fullmatch(clause[: found.start()])):
                # "Depths in feet, elevations in m" gives the unit that follows the word.
                about = _OF_DEPTHS.search(clause)
                word = (about and _UNIT_WORD.search(clause, about.start())) or found
                units[METRES_PER[word[1]]] = row.line
    if len(units) > 1:
        first, second, *_ = units.values()
        raise InputError(f"lines {first} and {second} give different units; put the depths' unit in the header")
    return next(iter(units), None)


def refuse_hints_of_a_unit(rows: Iterable[Row]) -> None:
    """Refuse to assume metres under a title such as "Total depth 180 ft" or "Pit 4 (cm)", in any language."""
    for row in rows:
        text = _text(row)
        if (given := _GIVES_A_UNIT.search(text)) and not _NO_UNIT.fullmatch(given[1]) and not _OTHER_UNIT.search(text):
            raise InputError(f"line {row.line}: the unit {given[1][:20]!r} is not m, cm, mm, ft, in or yd")
        other = _OTHER_UNIT.search(text) or _DEPTH_IN_OTHER_UNIT.search(text)
        if unit := "feet" if _MENTIONS_FEET.search(text) else other and other[1]:
            raise InputError(
                f"line {row.line} speaks of {unit}, but the depths have no unit; put it in the header, as in "
                "from_ft or from_m"
            )


def _text(row: Row) -> str:
    """A title in lower case, with each unit as a word of its own, and without what only looks like one."""
    text = " ".join(cell.strip()[:200] for cell in row.cells[:40]).lower().replace("_", " ")
    text = _OF_ANOTHER_THING.sub("other", _BELOW_GROUND.sub(r"\1 ", text))
    return _FEET.sub("ft", _INCHES.sub("inch", re.sub(r"(?<=depth)(?=['\"\u2019\u2032\u2033]\s*$)", " ", text)))


def _clauses(row: Row) -> list[str]:
    """A title as a whole, and from any later statement in it, as in "Hole,K2,Units,ft" or "Hole K2. Units: ft"."""
    parted = "|".join(cell[:200] for cell in row.cells[:40]).lower()
    later = re.findall(r"[|,;.\d]\s*((?:units?|uom)\b[^\d]{0,20})", parted)
    return [_text(row), *(_text(Row(row.line, [clause])) for clause in later)]
