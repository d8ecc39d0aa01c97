"""Map grids: checking the user's, and bringing positions into it. pyproj is slow to import, so it waits for a need."""

import re
from functools import cache
from typing import TYPE_CHECKING

from handlens.errors import InputError

if TYPE_CHECKING:
    from pyproj import Transformer


def checked_grid(text: str) -> str:
    """A grid as it was typed, or with EPSG: before a bare number."""
    code = re.fullmatch(r"(?:EPSG[: ]*)?(\d+)", text.strip(), re.I)
    grid_title(grid := f"EPSG:{code[1]}" if code else text.strip())
    return grid


@cache
def grid_title(grid: str) -> str:
    """The name of a grid such as "EPSG:28350", which must be a map projection in metres."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        system = CRS.from_user_input(grid)
    except CRSError as error:
        raise InputError(f"{grid[:60]!r} is no grid that is known; give its code, such as EPSG:28350") from error
    if not system.is_projected or system.axis_info[0].unit_conversion_factor != 1:
        raise InputError(f"{system.name} is not a map grid in metres; give one that is, such as EPSG:28350")
    return system.name


def is_convertible(grid: str) -> bool:
    """Whether a collar's grid is the code of a map projection in metres. Any other text only names a local grid."""
    try:
        return bool(re.fullmatch(r"EPSG:\d+", grid) and grid_title(grid))
    except InputError:
        return False


def utm_grid(longitude_deg: float, latitude_deg: float) -> str:
    """The WGS 84 UTM zone of a position."""
    return f"EPSG:{(32601 if latitude_deg >= 0 else 32701) + int((longitude_deg + 180) // 6) % 60}"


def converted(east: float, north: float, source: str, target: str) -> tuple[float, float]:
    """A position in another grid, which is infinite if that does not reach it. In degrees, `east` is the longitude."""
    return (east, north) if source == target else _transformer(source, target).transform(east, north)


@cache
def _transformer(source: str, target: str) -> "Transformer":
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        return Transformer.from_crs(source, target, always_xy=True)
    except ProjError as error:
        raise InputError(f"positions in {source[:60]!r} cannot be converted to {target[:60]!r}") from error
