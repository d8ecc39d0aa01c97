"""Where a hole starts, and which way it was drilled."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Collar:
    """The top of a hole. The azimuth is clockwise from grid north, and the dip is negative downwards."""

    easting_m: float
    northing_m: float
    elevation_m: float = 0.0
    azimuth_deg: float = 0.0
    dip_deg: float = -90.0
    grid: str = ""  # such as "EPSG:28350", or "" for a local grid
