"""Measuring a user's own indices, each with an error bar or the reason that it is withheld."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from handlens.arrays import Floats
from handlens.identification.findings import OWN_PREFIX, Scalars
from handlens.identification.minerals import FAMILIES, is_in
from handlens.identification.readings import Spectrum, why_unmeasured
from handlens.identification.scalars import Found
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
    scalars: Scalars,
    indices: Sequence[OwnIndex],
    wavelength_nm: Floats,
    reflectance: Floats,
    wavelength_error_nm: float,
    minerals: Sequence[Found],
    wet: bool,
) -> None:
    """Add these indices of one spectrum to `scalars`."""
    found = {label for mineral in minerals for label in mineral.labels}
    found |= {family for family in FAMILIES if any(is_in(mineral.member, family) for mineral in minerals)}
    # A group's likeliest member is a guess, which may withhold an index but does not count as found.
    guessed = {mineral.member for mineral in minerals if not mineral.named and mineral.member != mineral.group}
    for index in indices:
        spans_nm = [index.window_nm] if index.window_nm else [(at, at) for at in index.wavelengths_nm]
        unmeasured = next(filter(None, (why_unmeasured(wavelength_nm, *span_nm) for span_nm in spans_nm)), None)
        span_nm = min(index.wavelengths_nm), max(index.wavelengths_nm)
        if index.minerals and index.minerals.isdisjoint(found - guessed):
            scalars.withhold(f"no {' or '.join(sorted(index.minerals))} was found", *index.keys)
        elif spoiling := index.without & found:
            scalars.withhold(f"the table excludes {min(spoiling)}", *index.keys)
        elif unmeasured:
            scalars.withhold(unmeasured, *index.keys)
        elif wet and any(low < end and high > start for low, high in spans_nm for start, end in _LIQUID_WATER_NM):
            scalars.withhold(WET, *index.keys)
        elif noise := noise_near(wavelength_nm, reflectance, *span_nm):
            _measure(scalars, index, Spectrum(wavelength_nm, reflectance, noise, wavelength_error_nm), span_nm)
        else:
            scalars.withhold("the scan has too few bands there to tell its noise", *index.keys)


def _measure(scalars: Scalars, index: OwnIndex, spectrum: Spectrum, span_nm: tuple[float, float]) -> None:
    if index.window_nm:
        position, depth = spectrum.read(partial(measure_band, low_nm=span_nm[0], high_nm=span_nm[1]), span_nm)
        readings = [replace(position, calibration=spectrum.wavelength_error_nm), depth]
        from_edge_nm = min(position.value - span_nm[0], span_nm[1] - position.value)
        at_edge = AT_THE_EDGE if from_edge_nm < _EDGE * (span_nm[1] - span_nm[0]) else None
        reason = spectrum.why_unclear(depth.value, span_nm) or at_edge
    else:
        readings = spectrum.read(partial(_ratio, index), span_nm)
        below = reflectance_at(spectrum.wavelength_nm, spectrum.reflectance[None], index.denominator_nm).mean()
        reason = None if below > max(_DARKEST, 4 * spectrum.noise.total) else "the rock is too dark at the denominator"
    if reason:
        scalars.withhold(reason, *index.keys)
        return
    for key, reading in zip(index.keys, readings, strict=True):
        scalars.give(key, reading.value, reading.error())


def _ratio(index: OwnIndex, wavelength_nm: Floats, spectra: Floats) -> list[Floats]:
    above, below = (reflectance_at(wavelength_nm, spectra, at) for at in (index.numerator_nm, index.denominator_nm))
    return [above.sum(axis=0) / below.sum(axis=0)]
