"""The azimuths and dips in a table of collars or surveys, whichever way its dips count."""

import math
from collections.abc import Sequence

from handlens.errors import InputError
from handlens.formats.delimited import Row
from handlens.formats.tables.depth_units import plain_label
from handlens.formats.tables.headed import HeadedTable

Direction = tuple[float, float]


def read_directions(
    table: HeadedTable, rows: Sequence[Row], holes: Sequence[str], notes: list[str]
) -> list[Direction | None]:
    """Each row's azimuth and dip, with the dip negative downwards, or None where one is missing."""
    _check_north(table, notes)
    role = next((role for role in ("dip", "zenith", "inclination") if role in table.columns), "dip")
    slopes = [table.number(row, role) for row in rows]
    if role == "zenith":
        slopes = [slope - 90 for slope in slopes]
    elif role in table.columns and _is_positive_down(table.heading(role), role, slopes, holes, notes):
        slopes = [-slope for slope in slopes]
    directions: list[Direction | None] = []
    for row, dip_deg in zip(rows, slopes, strict=True):
        azimuth_deg = table.number(row, "azimuth")
        azimuth_deg = 0.0 if abs(dip_deg) == 90 and math.isnan(azimuth_deg) else azimuth_deg
        if abs(dip_deg) > 90 or abs(azimuth_deg) > 720:
            raise InputError(f"line {row.line}: no hole has that azimuth and {role}; are the two swapped?")
        directions.append(None if math.isnan(azimuth_deg + dip_deg) else (azimuth_deg % 360, dip_deg))
    return directions


def _check_north(table: HeadedTable, notes: list[str]) -> None:
    heading = table.heading("azimuth") if "azimuth" in table.columns else ""
    if "mag" in plain_label(heading):
        raise InputError(f"{heading!r} is from magnetic north; correct it to grid north, and head it azimuth")
    if any(word in plain_label(heading) for word in ("true", "tn", "plan")):
        notes.append(f"{heading!r} is taken as the azimuth from grid north.")


def _is_positive_down(heading: str, role: str, slopes: list[float], holes: Sequence[str], notes: list[str]) -> bool:
    """Tell the dips' sign from the heading, or else from the holes: most are drilled downwards, except underground."""
    if (label := plain_label(heading).removesuffix("deg")).endswith(("up", "down")):
        return label.endswith("down")
    positive = {hole for hole, slope in zip(holes, slopes, strict=True) if slope > 0}
    negative = {hole for hole, slope in zip(holes, slopes, strict=True) if slope < 0}
    if role == "inclination" and not negative and any(slope >= 0 for slope in slopes):
        raise InputError(
            f"{heading!r} could be measured from the horizontal or from the vertical; "
            "head it dip for the first, or zenith for the second"
        )
    if len(positive) <= len(negative):
        return False
    if negative:
        raise InputError(
            "most holes have a positive dip and some a negative one, so either could be downwards; "
            f"head {heading!r} dip_down if positive is downwards, or dip_up if it is upwards"
        )
    notes.append("the dips are positive, which is taken as downwards. For up-holes, head the column dip_up.")
    return True
