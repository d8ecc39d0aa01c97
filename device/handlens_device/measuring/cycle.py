"""The scan cycle: a warm lamp, a dark and a white, a wavelength calibration, then measurements."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self

from handlens.calibration import signal, white_check
from handlens.calibration.errors import CalibrationError, ReferencesNeededError
from handlens.calibration.known_whites import KnownWhites
from handlens.calibration.lamp_curve import LampCurve
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.reading import Reading
from handlens.calibration.references import References, same_settings
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.calibration.wavelength_fit import fit_wavelengths
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer
from handlens_device.measuring.expiry import HeldReferences
from handlens_device.measuring.exposure import choose_exposure_ms
from handlens_device.measuring.lamp import Lamp
from handlens_device.settings.measurement import CycleSettings

_MORE_AVERAGES_WHEN_NOISY = 4


class ScanCycle:
    """Lights the lamp of one spectrometer, and holds its references and calibration. `close` puts the lamp out.

    `simulated` has no default, because a driver cannot tell. `set_lamp` replaces the instrument's own lamp line.
    `temperature_c` is the latest that the instrument gave. A new white is compared with `known_whites`.
    Carry those and `calibration` over to the cycle of a reconnected instrument. `measured_standard` is the measurement
    behind the latest calibration, for the history of checks.
    """

    def __init__(
        self,
        spectrometer: Spectrometer,
        settings: CycleSettings,
        *,
        simulated: bool,
        set_lamp: Callable[[bool], None] | None = None,
        monotonic_s: Callable[[], float] = time.monotonic,
        panel: WhitePanel = SPECTRALON,
    ) -> None:
        self.spectrometer = spectrometer
        self.settings = settings
        self.simulated = simulated
        self.known_whites: KnownWhites | None = None
        self.calibration: WavelengthCalibration | None = None
        self.measured_standard: Measurement | None = None
        self.temperature_c: float | None = None
        self._panel = panel
        self._lamp = Lamp(set_lamp or spectrometer.set_lamp, settings.lamp_settle_s, monotonic_s)
        self._held = HeldReferences(settings, self._lamp, monotonic_s)
        with self._lamp_off_on_failure():
            self._lamp.switch(True)
        self.read_temperature_c()

    @property
    def references(self) -> References | None:
        return self._held.current

    def warm_up_left_s(self) -> float:
        return max(0.0, self.settings.warm_up_s - self._lamp.burning_s())

    def read_temperature_c(self) -> float | None:
        """Ask the instrument for its temperature.

        Call it when idle, so that stale references are known before the next press.
        """
        with self._lamp_off_on_failure():
            self._note_temperature(self.spectrometer.read_temperature_c())
        return self.temperature_c

    def references_needed(self) -> str | None:
        """Why a new dark and white must be taken, or None. It does not talk to the instrument."""
        self._held.drop_if_stale(self.temperature_c)
        return self._held.why_none

    def why_no_references(self) -> str | None:
        """Why there were no references when they were last looked at, or None."""
        return self._held.why_none

    def white_age_s(self) -> float:
        return self._held.age_s()

    def take_references(self) -> References:
        """Take a dark and a white, with the probe on the white panel, which also keeps daylight out of the dark.

        Leaves the lamp on.

        The old references are dropped first: whoever asks for new ones no longer trusts them.
        """
        self._held.drop("there is no dark and white, since the last attempt failed")
        with self._lamp_off_on_failure():
            self._lamp.switch_and_settle(True)
            is_brighter = self._compare_before_gain_changes()
            exposure_ms = choose_exposure_ms(self.spectrometer)
            dark = self._read_dark(exposure_ms)
            white = self._read(exposure_ms, self.settings.reference_averages)
            white_again = self._read(exposure_ms, self.settings.sample_averages)
        references, factory_nm = References(dark, white, self._panel), self.spectrometer.instrument.wavelength_nm
        references.check()
        white_check.require_steady(factory_nm, references, white_again)
        lamp = LampCurve.of(factory_nm, references)
        before = self.known_whites
        known = before.after(factory_nm, lamp, is_brighter=is_brighter) if before else KnownWhites(lamp, lamp)
        if self.settings.look_for_bands_in_white and known.enrolled is lamp:
            white_check.require_no_bands(factory_nm, lamp)
        self.known_whites = known
        self._held.hold(references)
        return references

    def calibrate_wavelengths(self) -> WavelengthCalibration:
        """Calibrate the wavelengths on the Mylar or pyrophyllite under the probe.

        A refusal leaves the calibration as it was.
        """
        standard = self._measure(self.settings.reference_averages)
        if standard.saturated:
            raise CalibrationError("the scan of the standard saturates the detector: tilt it to avoid the glint")
        if white_check.standard_outshines(standard.references, standard.sample):
            self._held.drop(reason := "the standard is brighter than the white, which may have been a rock")
            raise ReferencesNeededError(f"{reason}: put the probe on the white panel")
        fitted = fit_wavelengths(
            standard.instrument.wavelength_nm,
            standard.references.relative_to_white(standard.sample),
            light_counts=standard.references.light_counts,
            panel=standard.references.panel,
        )
        self.calibration = replace(fitted, temperature_c=self.temperature_c)
        self.measured_standard = replace(standard, calibration=self.calibration)
        return self.calibration

    def measure(self) -> Measurement:
        """Measure the rock.

        Raises ReferencesNeededError, also where only this reading shows that they no longer hold.
        """
        measurement = self._measure(self.settings.sample_averages)
        if signal.NOISY in self.faults(measurement):
            # Whatever stops the second reading, the first is still worth keeping.
            with suppress(InstrumentError, ReferencesNeededError):
                return self._measure(_MORE_AVERAGES_WHEN_NOISY * self.settings.sample_averages)
        return measurement

    def faults(self, measurement: Measurement) -> list[str]:
        """What is wrong with the signal, and what to do about it. The scan is worth storing all the same."""
        return signal.faults(measurement)

    def close(self) -> None:
        """Put the lamp out, if the link still allows it. The spectrometer stays open."""
        with suppress(InstrumentError):
            self._lamp.switch(False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _measure(self, averages: int) -> Measurement:
        references = self._valid_references()
        with self._lamp_off_on_failure():
            self._lamp.switch_and_settle(True)
            sample = self._read(references.white.exposure_ms, averages)
        if not same_settings(sample, references.white):
            self._held.drop("the exposure has changed since the white")
        elif white_check.outshines(references, sample):
            self._held.drop("this is brighter than the white, which may have been a rock or a dirty panel")
        return Measurement(
            self.spectrometer.instrument, sample, self._valid_references(), self.calibration, self.simulated
        )

    def _valid_references(self) -> References:
        reason = self.references_needed()
        if self.references is None:
            raise ReferencesNeededError(f"{reason}: put the probe on the white panel")
        return self.references

    def _compare_before_gain_changes(self) -> bool:
        """Refuse a target that is dimmer than the last white at its gain, and return whether it is much brighter.

        How a gain scales the signal is not known, so a new one would hide how dark the target is.
        """
        known, factory_nm = self.known_whites, self.spectrometer.instrument.wavelength_nm
        if known is None or known.last.gain is None:
            return False
        reading = self._read(None, self.settings.sample_averages)
        if reading.gain != known.last.gain:
            return False
        if reading.saturated.any():
            return True
        lamp = LampCurve.of(factory_nm, References(self._read_dark(None), reading, self._panel))
        known.require_as_bright(factory_nm, lamp)
        return known.is_outshone_by(factory_nm, lamp)

    def _read_dark(self, exposure_ms: float | None) -> Reading:
        dark = self.spectrometer.measure_own_dark(self.settings.reference_averages)
        if dark is None:
            self._lamp.switch_and_settle(False)
            dark = self._read(exposure_ms, self.settings.reference_averages)
            self._lamp.switch_and_settle(True)
        return dark

    def _read(self, exposure_ms: float | None, averages: int) -> Reading:
        reading = self.spectrometer.measure(exposure_ms, averages)
        self._note_temperature(reading.temperature_c)
        self._held.drop_if_detector_drifted(reading)
        # The last known temperature stands in for one that was lost, or such a white would never expire.
        return replace(reading, temperature_c=self.temperature_c)

    def _note_temperature(self, temperature_c: float | None) -> None:
        if temperature_c is not None:
            self.temperature_c = temperature_c

    @contextmanager
    def _lamp_off_on_failure(self) -> Iterator[None]:
        try:
            yield
        except CalibrationError:
            raise  # the geologist will try again at once, and needs the lamp warm
        except BaseException:
            self.close()
            raise
