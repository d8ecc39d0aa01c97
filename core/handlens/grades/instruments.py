"""Telling one instrument from another, and levelling another's spectra to the calibration's."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from handlens.arrays import Floats
from handlens.spectra.collection import Details, Spectra

_AXIS_TOLERANCE_NM = 12.0  # what a wavelength check may move it by


def instrument_name(details: Details) -> str:
    """The model and serial number that a file or a store gives a spectrum, or an empty text."""
    said = f"{details.instrument} {details.serial_number}".strip() or dict(details.columns).get("instrument", "")
    return " ".join(word for word in said.split() if word != "unknown")


def taken_by(instrument: str, spectra: Spectra) -> Spectra:
    """The same spectra, as those of the instrument with this model and serial number."""
    return replace(
        spectra, details=tuple(one._replace(instrument=instrument, serial_number="") for one in spectra.details)
    )


@dataclass(frozen=True)
class Source:
    """What tells the instrument of a spectrum: its name, where that is known, and its bands."""

    name: str
    bands: int
    first_nm: float
    last_nm: float

    @classmethod
    def of(cls, name: str, wavelength_nm: Floats) -> Self:
        return cls(name, wavelength_nm.size, round(float(wavelength_nm[0])), round(float(wavelength_nm[-1])))

    def took(self, spectrum: "Source") -> bool:
        """Whether a spectrum is from this instrument. One that names none can be judged by its bands alone."""
        if spectrum.name:
            return spectrum.name.casefold() == self.name.casefold()
        moved_nm = max(abs(spectrum.first_nm - self.first_nm), abs(spectrum.last_nm - self.last_nm))
        return spectrum.bands == self.bands and moved_nm <= _AXIS_TOLERANCE_NM

    def __str__(self) -> str:
        return self.name or f"an unnamed instrument with {self.bands} bands of {self.first_nm:g}-{self.last_nm:g} nm"


def levelling_terms(grid_nm: Floats, absorbance: Floats) -> Floats:
    """The (n, grid, 6) ways in which instruments differ: in gain, wavelength and resolution, each with a trend."""
    slope = np.gradient(absorbance, grid_nm, axis=1)
    terms = np.stack([absorbance, slope, np.gradient(slope, grid_nm, axis=1)], axis=2)
    trend = np.interp(grid_nm, grid_nm[[0, -1]], [-1, 1])
    return np.concatenate([terms, terms * trend[:, None]], axis=2)


@dataclass(frozen=True, eq=False)
class Levelling:
    """The correction that makes another instrument's absorbance like that of the calibration's.

    `offset` is (grid,), and `factors` weighs the `levelling_terms`. `margins` gives by element the 90% bound on what
    the two instruments still differ by. An element that it lacks is not estimated on this instrument.
    """

    source: Source
    offset: Floats
    factors: Floats
    margins: dict[str, float]

    def apply(self, grid_nm: Floats, absorbance: Floats) -> Floats:
        levelled: Floats = absorbance + self.offset + levelling_terms(grid_nm, absorbance) @ self.factors
        return levelled
