"""The headings of tables of collars and surveys, as plain labels. Each role's preferred spellings come first."""

from handlens.formats.tables.depth_columns import HOLE_HEADING
from handlens.formats.tables.depth_units import UNIT

US_FEET = "usft|ftus|ussurveyf(?:ee)?t|usfeet"
ABOVE_SEA = "(?:am?sl|ahd)?"
_IN = f"(?:in)?(?:{UNIT}|{US_FEET})?"
# A database that keeps several grids marks the one to use so.
_CHOSEN = "(?:best|nat)"
_OF = r"(?:collar|orig|utm|mga|gda|nad|grid|local|coord|location)\d*"
_GRID = r"(?:collar|utm|mga|gda|wgs|nad|grid|local)?\d*(?:z(?:one)?\d+[ns]?)?"
_DEGREES = "(?:dd|deg(?:rees)?)?"
_AZIMUTH = "(?:az|azi|azm|azim|azimuth?|azimute|bearing|brg|trend)"
_ON_MAP = r"(?:grid|best|nat|utm|mga)\d*"
_DIP = "(?:dip|plunge|buzamiento|mergulho|pendage)"
_HOLE = (HOLE_HEADING, "siteid", "id|name")


def _either_side(word: str, qualifier: str) -> str:
    return f"(?:(?:{qualifier}){word}|{word}(?:{qualifier})){_DEGREES}"


def _axis(words: str, letters: str, ending: str = "") -> tuple[str, ...]:
    """A bare letter comes last, as N and Y are elements too."""
    after = _GRID + _IN + ending
    return (
        f"{_CHOSEN}(?:{words}|{letters}){after}",
        f"(?:(?:{_OF})?(?:{words})|{_OF}(?:{letters})){after}",
        f"(?:{letters}){after}",
    )


_DIRECTION = {
    "azimuth": (
        _either_side(_AZIMUTH, _ON_MAP),
        f"(?:collar)?{_AZIMUTH}{_DEGREES}",
        f"(?:{_OF})?{_AZIMUTH}{_GRID}{_DEGREES}",
        _either_side(_AZIMUTH, "true|tn"),
        _either_side(_AZIMUTH, "plan(?:ned)?"),
        _either_side(_AZIMUTH, "mag(?:netic)?"),
    ),
    "dip": (f"(?:collar|orig)?{_DIP}(?:up|down)?{_DEGREES}", _either_side(_DIP, "plan(?:ned)?")),
    "zenith": (f"zenith(?:angle)?{_DEGREES}",),
    "inclination": (f"(?:collar)?(?:incl?|inclination|inclinaci[oó]n|inclinação){_DEGREES}",),
}
_DEPTH_UNIT = ("depthunits?|depthuom", "units|uom")
AXIS_ROLES = {
    "easting": _axis("east(?:ing)?|este|leste|rechtswert", "x|e|me"),
    "northing": _axis("north(?:ing)?|norte|hochwert", "y|n|mn"),
    "elevation": _axis("elev(?:ation)?|m?rl|altitude|height|cota", "z|ahd", ABOVE_SEA),
}
COLLAR_ROLES = {
    "hole": _HOLE,
    **AXIS_ROLES,
    "latitude": (f"lat(?:itude?)?{_GRID}{_DEGREES}",),
    "longitude": (f"lon(?:g|gitude?)?{_GRID}{_DEGREES}",),
    "grid": (f"{_CHOSEN}grid(?:id|name)?", "epsg(?:code)?|crs", "grid(?:id|name)?"),
    "depth": (f"(?:max|total|final|hole|end|eoh|drilled)(?:depth|length){_IN}", f"(?:depth|length|eoh|td){_IN}"),
    "unit": _DEPTH_UNIT,
    **_DIRECTION,
}
SURVEY_ROLES = {
    "hole": _HOLE,
    "depth": (
        f"(?:s|survey|measured|downhole)?(?:depth|profundidade?){_IN}",
        f"(?:at|md|distance|station|from){_IN}|footage",
    ),
    "unit": _DEPTH_UNIT,
    "priority": ("priority",),
    **_DIRECTION,
}
