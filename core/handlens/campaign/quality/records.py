"""What quality control takes from a store or a file."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.holes.describing.mineralogy import Identify, identify_all
from handlens.identification.answer import Answer
from handlens.spectra.place import Place

# Such a scan says nothing of the rock or of the instrument.
UNUSABLE = ("saturated", "too_dark", "noisy", "range_too_short")
_SCANS_PER_BATCH = 256
# What an export adds to a sample's name, and what people add to a duplicate's.
_ADDED_TO_A_NAME = re.compile(r"^standard (?=.* #\d+$)|(?:[ _-]+dup(?:licate)?)?(?: #\d+)?$", re.I)


class Run(NamedTuple):
    """One instrument's scans in one handheld or file, whose order is known."""

    keeper: str
    instrument: str


class Taken(NamedTuple):
    """Where and when in its run a scan was taken. `calibration` is the key of the wavelength check then in force."""

    key: str
    run: Run
    order: int
    hole: str | None
    from_m: float | None
    to_m: float | None
    sample: str | None
    simulated: bool
    calibration: str | None = None
    has_doubtful_white: bool = False

    def __str__(self) -> str:
        if self.hole and self.from_m is not None and self.from_m == self.to_m:
            return f"{self.hole} {self.from_m:g} m"
        return str(Place(self.sample, self.hole if self.from_m is not None else None, self.from_m, self.to_m))


class Spectrum(NamedTuple):
    """One scan's (bands,) values, on an ascending axis."""

    wavelength_nm: Floats
    reflectance: Floats
    saturated: bool = False
    taken_at: datetime | None = None  # if a clock vouches for it


class Answered(NamedTuple):
    taken: Taken
    answer: Answer


class Pair(NamedTuple):
    original: Answered
    duplicate: Answered


class Standard(NamedTuple):
    """One scan of a rock standard."""

    name: str
    taken: Taken
    spectrum: Spectrum
    answer: Answer


class Check(NamedTuple):
    """A wavelength check, on an instrument that covers `range_nm`. Its scans have `key` as their calibration."""

    run: Run
    order: int
    key: str
    taken_at: datetime | None
    calibration: WavelengthCalibration
    range_nm: tuple[float, float]
    simulated: bool


@dataclass
class Source:
    """One store's or file's controls. `samples` finds those of its ordinary scans that a test holds for."""

    path: Path
    samples: Callable[[Callable[[Taken], bool]], list[Taken]] = lambda wanted: []
    pairs: list[Pair] = field(default_factory=list)
    standards: list[Standard] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    scans_by_instrument: Counter[str] = field(default_factory=Counter)
    real_instruments: set[str] = field(default_factory=set)  # those that took scans which are not simulated
    calibrations_used: set[tuple[Run, str | None]] = field(default_factory=set)
    has_doubtful_whites: bool = False
    notes: list[str] = field(default_factory=list)


def instrument_label(name: str, wavelength_nm: Floats) -> str:
    """An instrument's model and serial number or, where a file gives neither, a description of its bands."""
    known = " ".join(word for word in name.split() if word != "unknown")
    return known or f"Unnamed ({wavelength_nm.size} bands, {wavelength_nm[0]:.0f}-{wavelength_nm[-1]:.0f} nm)"


def bare_name(sample: str | None) -> str:
    """A sample's name without its marks: "S7" for "S7-DUP" and for "S7 duplicate #12"."""
    return _ADDED_TO_A_NAME.sub("", sample or "")


def answers_for(identify: Identify, spectra: Iterable[Spectrum]) -> Iterator[Answer]:
    """Identify spectra on any axes, a batch at a time and in order."""
    stream = iter(spectra)
    while batch := list(islice(stream, _SCANS_PER_BATCH)):
        rows_by_axis, answers = defaultdict(list), dict[int, Answer]()
        for row, spectrum in enumerate(batch):
            if not spectrum.saturated:
                rows_by_axis[spectrum.wavelength_nm.tobytes()].append(row)
        for rows in rows_by_axis.values():
            axis_nm, values = batch[rows[0]].wavelength_nm, np.array([batch[row].reflectance for row in rows], float)
            answers.update(zip(rows, identify_all(identify, axis_nm, values, indices=True), strict=True))
        yield from (answers.get(row) or Answer("saturated") for row in range(len(batch)))
