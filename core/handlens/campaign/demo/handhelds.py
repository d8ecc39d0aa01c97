"""A simulated handheld that keeps a store, as a real one would after a day of presses."""

from datetime import datetime, timedelta
from itertools import groupby

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import SPECTRALON
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.signal import faults
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.campaign.demo.rocks import TRUE_NM
from handlens.identification.identifier import Identifier
from handlens.simulation.band_table import synthesise
from handlens.spectra.collection import joined, unnamed
from handlens.spectra.place import Place, Position
from handlens.spectra.resample import blur
from handlens.store.records import Scan
from handlens.store.scans import ScanStore

_WHITE_COUNTS, _DARK_COUNTS, _FULL_COUNTS = 40_000.0, 2_000.0, 65_535.0
_NOISE = 0.0004  # in reflectance
_FIT_ERROR_NM = 0.15
_PIVOT_NM = 1900.0
_TIME_PER_SCAN = timedelta(minutes=2)


class Handheld:
    """`axis_error_nm` is what its factory wavelengths lack, and `now` is its clock. The caller moves both."""

    def __init__(self, store: ScanStore, fwhm_nm: float, pixels: int, now: datetime, random: np.random.Generator):
        self.store, self.now, self.axis_error_nm = store, now, random.uniform(-3, 3)
        self._instrument = Instrument("demo", "Simulated", f"{fwhm_nm:g}nm", np.linspace(1300, 2500, pixels))
        self._fwhm_nm, self._random, self._scans = fwhm_nm, random, list[Scan]()
        self._calibration: WavelengthCalibration | None = None
        self._references = References(self._reading(np.zeros(pixels)), self._reading(np.full(pixels, _WHITE_COUNTS)))

    def check_wavelengths(self) -> None:
        """Store a check on Mylar. Its fit is drawn around the truth, since a real one takes long."""
        offset_nm = self.axis_error_nm + self._random.normal(0, _FIT_ERROR_NM)
        self._calibration = WavelengthCalibration("mylar", offset_nm, 0.0, _PIVOT_NM, self._fwhm_nm, 1.0)
        film = self._measure(synthesise("mylar", TRUE_NM.clip(1530)) * SPECTRALON.reflectance(TRUE_NM))
        self.store.add_wavelength_check(film, self.now, "gps")

    def scan(self, reflectance: Floats, place: Place, position: Position | None = None) -> None:
        measurement, self.now = self._measure(reflectance), self.now + _TIME_PER_SCAN
        found = faults(measurement)
        self._scans.append(
            self.store.add_scan(measurement, self.now, time_source="gps", place=place, position=position, faults=found)
        )

    def answer(self, identifier: Identifier) -> None:
        """Give every scan its answer."""
        for _, run in groupby(self._scans, lambda scan: scan.measurement.calibration):
            scans = list(run)
            measurements = (scan.measurement for scan in scans)
            spectra = [unnamed(one.wavelength_nm, one.reflectance, saturated=one.saturated) for one in measurements]
            for scan, answer in zip(scans, identifier.answers(joined(spectra), 1.0), strict=True):
                self.store.add_answer(scan.id, answer)

    def _measure(self, reflectance: Floats) -> Measurement:
        relative = blur(TRUE_NM, reflectance / SPECTRALON.reflectance(TRUE_NM), self._fwhm_nm)
        seen = np.interp(self._instrument.wavelength_nm + self.axis_error_nm, TRUE_NM, relative)
        sample = self._reading(_WHITE_COUNTS * (seen + self._random.normal(0, _NOISE, seen.size)))
        return Measurement(self._instrument, sample, self._references, self._calibration, simulated=True)

    @staticmethod
    def _reading(light_counts: Floats) -> Reading:
        counts = (light_counts + _DARK_COUNTS).clip(0, _FULL_COUNTS)
        return Reading(counts, counts >= _FULL_COUNTS, exposure_ms=10.0, averages=10)
