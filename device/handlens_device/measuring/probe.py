"""The spectrometer as the handheld sees it: found again after an unplug, and still calibrated after a restart."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple, cast

from handlens.arrays import Floats
from handlens.calibration.known_whites import KnownWhites
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.reading import Instrument
from handlens.calibration.references import References
from handlens.calibration.schedule import CheckSchedule, check_due
from handlens.errors import InputError
from handlens.store.errors import StoreError
from handlens.store.records import WavelengthCheck
from handlens.store.scans import ScanStore
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer
from handlens_device.measuring.cycle import ScanCycle
from handlens_device.measuring.white_record import WhiteRecord
from handlens_device.settings.measurement import CycleSettings
from handlens_device.system.clock import Clock

_READ_TEMPERATURE_EVERY_S = 5.0
_CHECK_PUT_OFF_FOR_S = 3600.0
_DEFAULT_SCHEDULE = CheckSchedule()


class NewWhite(NamedTuple):
    """An accepted white. `doubted_scans` are the numbers of those whose white it has shown to have had bands."""

    references: References
    is_enrolled: bool
    doubted_scans: list[int]


class Probe:
    """The spectrometer and its scan cycle, kept connected.

    Call `tend` when idle, and `drop` after an InstrumentError. `problem` says why it is not connected.
    `set_lamp` replaces the instrument's own lamp line, unless it `switches_own_lamp_too`.
    """

    def __init__(
        self,
        open_spectrometer: Callable[[], Spectrometer],
        settings: CycleSettings,
        store: ScanStore,
        clock: Clock,
        *,
        simulated: bool,
        schedule: CheckSchedule = _DEFAULT_SCHEDULE,
        panel: WhitePanel = SPECTRALON,
        set_lamp: Callable[[bool], None] | None = None,
        switches_own_lamp_too: bool = False,
        reconnect_s: float = 2.0,
        monotonic_s: Callable[[], float] = time.monotonic,
    ) -> None:
        if simulated and (newest := store.newest()) and not newest.simulated:
            raise InputError(f"{store.path} holds real scans, which simulated ones could displace: use another store")
        self.simulated = simulated
        self.problem: str | None = "the spectrometer has not been opened"
        self._open_spectrometer = open_spectrometer
        self._start_cycle = partial(
            ScanCycle, settings=settings, simulated=simulated, monotonic_s=monotonic_s, panel=panel
        )
        self._set_lamp, self._switches_own_lamp = set_lamp, switches_own_lamp_too or set_lamp is None
        self._store, self._clock, self._schedule = store, clock, schedule
        self._reconnect_s, self._monotonic_s = reconnect_s, monotonic_s
        self._opened = ExitStack()
        self._cycle: ScanCycle | None = None
        self.last_check: WavelengthCheck | None = None
        self._checked_at_s: float | None = None
        self._tend_at_s = self._check_put_off_until_s = -math.inf

    @property
    def cycle(self) -> ScanCycle:
        if self.problem or self._cycle is None:
            raise InstrumentError(self.problem)
        return self._cycle

    @property
    def instrument(self) -> Instrument | None:
        """The spectrometer that was last connected. Any thread may read it."""
        return self._cycle.spectrometer.instrument if self._cycle else None

    @property
    def sensor_nm(self) -> Floats | None:
        """The axis of the spectrometer that was last connected. Any thread may read it."""
        return self._cycle.spectrometer.instrument.wavelength_nm if self._cycle else None

    def tend(self) -> None:
        """Reconnect, or read the temperature, if it is time to. Reading it also finds a pulled cable."""
        if self._monotonic_s() < self._tend_at_s:
            return
        try:
            if self.problem:
                self._connect()
            else:
                self.cycle.read_temperature_c()
            self._tend_at_s = self._monotonic_s() + _READ_TEMPERATURE_EVERY_S
        except InstrumentError as error:
            self.drop(error)

    def drop(self, error: InstrumentError) -> None:
        self.close()
        self.problem, self._tend_at_s = str(error), self._monotonic_s() + self._reconnect_s

    def check_wavelengths(self) -> tuple[WavelengthCheck, WavelengthCheck | None]:
        """Calibrate on the standard under the probe. Return the stored check, and the one before it."""
        cycle, previous = self.cycle, self.last_check
        cycle.calibrate_wavelengths()
        standard = cast(Measurement, cycle.measured_standard)
        self.last_check = self._store.add_wavelength_check(standard, *self._clock.now())
        self._checked_at_s = self._monotonic_s()
        return self.last_check, previous

    def wavelength_check_due(self) -> str | None:
        """Why a wavelength check is due, or None."""
        if self._monotonic_s() < self._check_put_off_until_s:
            return None
        calibration, now_c = self.cycle.calibration, self.cycle.temperature_c
        then_c = calibration.temperature_c if calibration else None
        return check_due(
            self._check_age_s(), None if then_c is None or now_c is None else now_c - then_c, self._schedule
        )

    def put_off_wavelength_check(self) -> None:
        self._check_put_off_until_s = self._monotonic_s() + _CHECK_PUT_OFF_FOR_S

    def take_references(self) -> NewWhite:
        """Take a dark and a white, and keep the white for later ones to be compared with."""
        cycle, before = self.cycle, self.cycle.known_whites
        references = cycle.take_references()
        known, record = cast(KnownWhites, cycle.known_whites), self._white_record(cycle)
        doubted: list[int] = []
        with suppress(StoreError):  # the white holds all the same, and the next scan reports a full or damaged store
            if before and before.last_had_bands(cycle.spectrometer.instrument.wavelength_nm, known.last):
                doubted = record.tag_scans_of(before.last)
            record.keep(known)
        return NewWhite(references, known.enrolled is known.last, doubted)

    def will_compare_white(self) -> bool:
        """Whether a white is needed, and must be like those before."""
        return not self.problem and bool(self.cycle.references_needed() and self.cycle.known_whites)

    def forget_whites(self) -> None:
        """Have the next white enrolled, whatever those before were like."""
        self._white_record(self.cycle).keep(None)
        self.cycle.known_whites = None

    def close(self) -> None:
        """Put the lamp out and release the port."""
        self._opened.close()

    def _connect(self) -> None:
        spectrometer = self._opened.enter_context(self._open_spectrometer())
        cycle = self._start_cycle(spectrometer, set_lamp=partial(self._switch_lamp, spectrometer))
        cycle, earlier = self._opened.enter_context(cycle), self._cycle
        if earlier and earlier.spectrometer.instrument.is_same_unit(spectrometer.instrument):
            cycle.known_whites = earlier.known_whites
        else:
            checks = self._store.wavelength_checks()
            own_checks = (check for check in checks if self._is_own(check.measurement, spectrometer.instrument))
            self.last_check, self._checked_at_s = next(own_checks, None), None
            cycle.known_whites = self._white_record(cycle).recall()
        cycle.calibration = self.last_check.calibration if self.last_check else None
        self._cycle, self.problem = cycle, None

    def _switch_lamp(self, spectrometer: Spectrometer, on: bool) -> None:
        # The pin goes out first and comes on last, so that a lost link cannot leave it lit.
        if self._set_lamp and not on:
            self._set_lamp(False)
        if self._switches_own_lamp:
            spectrometer.set_lamp(on)
        if self._set_lamp and on:
            self._set_lamp(True)

    def _white_record(self, cycle: ScanCycle) -> WhiteRecord:
        return WhiteRecord(self._store, cycle.spectrometer.instrument, simulated=self.simulated)

    def _is_own(self, measurement: Measurement, instrument: Instrument) -> bool:
        return measurement.instrument.is_same_unit(instrument) and measurement.simulated == self.simulated

    def _check_age_s(self) -> float | None:
        """The age of the last wavelength check.

        Across a restart, the age is known only if the time could be trusted both then and now.
        """
        if self._checked_at_s is not None:
            return self._monotonic_s() - self._checked_at_s
        check, now = self.last_check, self._clock.now()
        return (now.time - check.taken_at).total_seconds() if check and check.time_source and now.source else None
