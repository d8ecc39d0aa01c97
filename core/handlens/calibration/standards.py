"""The materials that wavelengths are checked against. Their spectra come from the band table."""

from dataclasses import dataclass
from typing import NamedTuple


class Band(NamedTuple):
    """A steady band of a standard, and the window around it that is fitted."""

    centre_nm: float
    start_nm: float
    end_nm: float


@dataclass(frozen=True)
class Standard:
    """A material whose bands calibrate the wavelengths.

    A film is laid on the white panel, so that the panel's own curve cancels.

    Over `range_nm`, the template may leave `most_misfit` of a scan's RMS contrast unexplained. A manufactured film
    varies less than a mineral does.
    """

    name: str
    is_film: bool
    range_nm: tuple[float, float]
    most_misfit: float
    bands: tuple[Band, ...]


MYLAR = Standard(
    "mylar",
    is_film=True,
    range_nm=(1570, 2410),
    most_misfit=0.18,
    bands=(Band(1660, 1600, 1740), Band(2131, 2070, 2205), Band(2256, 2205, 2290), Band(2330, 2285, 2375)),
)
PYROPHYLLITE = Standard(
    "pyrophyllite",
    is_film=False,
    range_nm=(1300, 2410),
    most_misfit=0.4,
    bands=(Band(1394, 1340, 1445), Band(2167, 2115, 2220), Band(2320, 2270, 2365)),
)
STANDARDS = (MYLAR, PYROPHYLLITE)
