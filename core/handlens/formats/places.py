"""Positions, as instruments and people write them."""

import math
import re
from typing import Any

from handlens.spectra.place import Position

_SEXAGESIMAL = re.compile(
    r"([NSEW]?)\s*([-+]?)(\d+(?:\.\d+)?)(?:[°º: ]\s*(?:(\d+(?:\.\d+)?)(?:['\u2032\u2019: ]\s*"
    r"(?:(\d+(?:\.\d+)?)(?:\"|''|\u2033|\u201d)?)?)?)?)?\s*([NSEW]?)"
)
_SCIENTIFIC = re.compile(r"[-+]?\d(?:\.\d+)?E[-+]\d\d?")  # as numpy and MATLAB write any number


def to_degrees(text: str, hemisphere: str = "") -> float:
    """Read -23.88, 23,88 S or 23°52'48"S, or return NaN. `hemisphere` is the letter for a text without one."""
    text = text[:60].strip().upper().replace(",", ".").replace("\u2212", "-")
    match = _SEXAGESIMAL.fullmatch(f"{float(text):.10f}" if _SCIENTIFIC.fullmatch(text) else text)
    if match is None:
        return math.nan
    before, sign, degrees, minutes, seconds, after = match.groups("0")
    if max(float(minutes), float(seconds)) >= 60:
        return math.nan
    size = float(degrees) + float(minutes) / 60 + float(seconds) / 3600
    return -size if sign == "-" or (before or after or hemisphere.upper()) in ("S", "W") else size


def from_degrees_and_minutes(packed: float) -> float:
    """Convert packed degrees and minutes to degrees. Receivers write 48° 15.0544' as 4815.0544."""
    if not math.isfinite(packed):
        return math.nan
    degrees, minutes = divmod(abs(packed), 100)
    return math.copysign(degrees + minutes / 60, packed) if minutes < 60 else math.nan


def position_fields(latitude_deg: float, longitude_deg: float, altitude_m: float | None = None) -> dict[str, Any]:
    """The fields of `Details` for a position, or for a warning. Instruments write zeros when they have no fix."""
    if latitude_deg == longitude_deg == 0:
        return {}
    if not (abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180):
        return {"warnings": ("Its position is not a latitude and a longitude in degrees, and was left out.",)}
    altitude_m = altitude_m if altitude_m is not None and abs(altitude_m) < 20_000 else None
    return {"position": Position(round(latitude_deg, 8), round(longitude_deg, 8), altitude_m)}
