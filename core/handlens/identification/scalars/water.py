"""The water band of the whole rock."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from handlens.identification.findings import Scalars
from handlens.identification.minerals import RARE_EARTHS
from handlens.identification.scalars.found import Found, Rock
from handlens.identification.scalars.owners import UNKNOWN
from handlens.identification.scalars.readings import Scans, why_unmeasured
from handlens.identification.wording import WET
from handlens.spectra import indices

WATER_NM = indices.WINDOWS_NM["1900"]
HYDROUS = frozenset(
    {"ammonium smectite", "chrysocolla", "gypsum", "opal", "palygorskite", "smectite", "sulfate", "zeolite"}
    | {"beryl", "halloysite", "scapolite", "vermiculite"}
)
# Beyond this, a band in the water window of a carbonate is the carbonate ion's.
_LONGEST_CARBONATE_WATER_NM = 1965
_NAMES = ("1900W", "1900D")


def add_water(scalars: Sequence[Scalars], rocks: Sequence[Rock], scans: Scans) -> None:
    """Add the water band of each rock. Its absence needs a reason only where a hydrous mineral was found."""
    index, unmeasured = partial(indices.band, "1900"), why_unmeasured(scans.wavelength_nm, *WATER_NM)
    position_nm, depth = index(scans.wavelength_nm, scans.reflectance)
    found = zip(rocks, scans.why_unclear(depth, WATER_NM), position_nm.tolist(), strict=True)
    rows = []
    for row, (rock, unclear, at_nm) in enumerate(found):
        minerals = [*rock.minerals, *rock.hidden]
        if reason := unmeasured or unclear:
            if any(mineral.labels & HYDROUS for mineral in minerals):
                scalars[row].withhold(reason, *_NAMES)
        elif reason := why_not_water(minerals, rock.flags):
            scalars[row].withhold(reason, *_NAMES)
        elif at_nm > _LONGEST_CARBONATE_WATER_NM and any("carbonate" in mineral.labels for mineral in minerals):
            scalars[row].withhold("carbonate overlaps the water band", *_NAMES)
        else:
            rows.append(row)
    if rows:
        for name, readings in zip(_NAMES, scans[np.array(rows)].read_band(index, WATER_NM), strict=True):
            readings.give_to([scalars[row] for row in rows], name)


def why_not_water(minerals: Sequence[Found], flags: Collection[str]) -> str | None:
    """Why a band near 1900 nm may be something other than the water in the rock's minerals."""
    if "wet" in flags:
        return WET
    if "plant" in flags:
        return "plant adds to the water band"
    # Praseodymium and samarium absorb at 1930-1970 nm.
    if any(RARE_EARTHS in mineral.labels for mineral in minerals):
        return "rare earths overlap the water band"
    return f"{UNKNOWN} may overlap the band" if "not_in_library" in flags else None
