"""Measuring a user's own indices, each with an error bar or the reason that it is withheld."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from handlens.arrays import Floats
from handlens.identification.findings import OWN_PREFIX, Scalars
from handlens.identification.minerals import FAMILIES, is_in
from handlens.identification.scalars.found import Found, Rock
from handlens.identification.scalars.readings import Readings, Scans, why_unmeasured
from handlens.identification.wording import AT_THE_EDGE, WET
from handlens.spectra.bands import measure_band
from handlens.spectra.indices import reflectance_at
from handlens.spectra.noise import noise_near

_LIQUID_WATER_NM = ((1350, 1550), (1850, 2100))
_DARKEST = 0.02
# A minimum in this outer part of a window is the flank of a band beyond it.
_EDGE = 0.1


@dataclass(frozen=True)
class OwnIndex:
    """A band in `window_nm` or, without one, the sum of reflectance at `numerator_nm` over that at `denominator_nm`."""

    name: str
    window_nm: tuple[float, float] | None = None
    numerator_nm: tuple[float, ...] = ()
    denominator_nm: tuple[float, ...] = ()
    minerals: frozenset[str] = frozenset()  # one of these must be found; none means any rock
    without: frozenset[str] = frozenset()  # any of these withholds it

    @property
    def keys(self) -> tuple[str, ...]:
        """Its names among an answer's scalars. The prefix keeps them apart from those of any later release."""
        return tuple(f"{OWN_PREFIX}{self.name}_{part}" for part in (("W", "D") if self.window_nm else ("ratio",)))

    @property
    def wavelengths_nm(self) -> tuple[float, ...]:
        return self.window_nm or (*self.numerator_nm, *self.denominator_nm)


def measure_own(
    scalars: Sequence[Scalars],
    rocks: Sequence[Rock],
    indices: Sequence[OwnIndex],
    wavelength_nm: Floats,
    spectra: Floats,
    wavelength_error_nm: float,
) -> None:
    """Add these indices of (n, bands) spectra to the `scalars` of each."""
    labels = [_labels_in(rock.minerals) for rock in rocks]
    for index in indices:
        spans_nm = [index.window_nm] if index.window_nm else [(at, at) for at in index.wavelengths_nm]
        unmeasured = next(filter(None, (why_unmeasured(wavelength_nm, *span_nm) for span_nm in spans_nm)), None)
        in_water = any(low < end and high > start for low, high in spans_nm for start, end in _LIQUID_WATER_NM)
        reasons = [
            _why_not_for(index, *found) or unmeasured or (WET if in_water and "wet" in rock.flags else None)
            for rock, found in zip(rocks, labels, strict=True)
        ]
        if not (rows := _withhold(index, scalars, reasons)):
            continue
        span_nm, wanted = (min(index.wavelengths_nm), max(index.wavelengths_nm)), [scalars[row] for row in rows]
        if noise := noise_near(wavelength_nm, spectra[rows], *span_nm):
            _measure(wanted, index, Scans(wavelength_nm, spectra[rows], noise, wavelength_error_nm), span_nm)
        else:
            _withhold(index, wanted, ["the scan has too few bands there to tell its noise"] * len(rows))


def _labels_in(minerals: Sequence[Found]) -> tuple[set[str], set[str]]:
    """The minerals, groups and families that a rock may have, and those of them that count as found."""
    possible = {label for mineral in minerals for label in mineral.labels}
    possible |= {family for family in FAMILIES if any(is_in(mineral.member, family) for mineral in minerals)}
    # A group's likeliest member is a guess, which may withhold an index but does not count as found.
    return possible, possible - {one.member for one in minerals if not one.named and one.member != one.group}


def _why_not_for(index: OwnIndex, possible: set[str], found: set[str]) -> str | None:
    if index.minerals and index.minerals.isdisjoint(found):
        return f"no {' or '.join(sorted(index.minerals))} was found"
    return f"the table excludes {min(spoiling)}" if (spoiling := index.without & possible) else None


def _withhold(index: OwnIndex, scalars: Sequence[Scalars], reasons: Sequence[str | None]) -> list[int]:
    """Withhold the index wherever there is a reason, and return the other rows."""
    for own, reason in zip(scalars, reasons, strict=True):
        if reason:
            own.withhold(reason, *index.keys)
    return [row for row, reason in enumerate(reasons) if not reason]


def _measure(scalars: Sequence[Scalars], index: OwnIndex, scans: Scans, span_nm: tuple[float, float]) -> None:
    low_nm, high_nm = span_nm
    if index.window_nm:
        readings = [*scans.read_band(partial(measure_band, low_nm=low_nm, high_nm=high_nm), span_nm)]
        position_nm, depth = (part.value for part in readings)
        at_edge = np.minimum(position_nm - low_nm, high_nm - position_nm) < _EDGE * (high_nm - low_nm)
        doubts = zip(scans.why_unclear(depth, span_nm), at_edge, strict=True)
        reasons = [unclear or (AT_THE_EDGE if cut_off else None) for unclear, cut_off in doubts]
    else:
        readings = scans.read(partial(_ratio, index), span_nm)
        below = reflectance_at(scans.wavelength_nm, scans.reflectance, index.denominator_nm).mean(axis=0)
        is_bright = below > np.maximum(_DARKEST, 4 * scans.noise.total)
        reasons = [None if bright else "the rock is too dark at the denominator" for bright in is_bright]
    rows = _withhold(index, scalars, reasons)
    for key, part in zip(index.keys, readings, strict=True):
        Readings(*(column[rows] for column in part)).give_to([scalars[row] for row in rows], key)


def _ratio(index: OwnIndex, wavelength_nm: Floats, spectra: Floats) -> list[Floats]:
    above, below = (reflectance_at(wavelength_nm, spectra, at) for at in (index.numerator_nm, index.denominator_nm))
    return [above.sum(axis=0) / below.sum(axis=0)]
