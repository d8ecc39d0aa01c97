"""Ocean Optics' NIRQuest over USB. The protocol is seabreeze's, whose users have run it on these instruments."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from handlens.calibration.reading import Instrument, Reading
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer, printable, require_plausible_axis
from handlens_device.drivers.usb_transport import UsbTransport, find_usb_device, usb_failure

USB_IDS = ((0x2457, 0x1026), (0x2457, 0x1028))
_SET_LAMP = struct.Struct("<BH")
_LAMP_COMMAND = 0x03
# The unit allows half an hour, but its dark current fills the detector long before a second is up.
_LONGEST_EXPOSURE_MS = 1000.0
_MOST_AVERAGES = 1000
# The unit exposes without pause, so the spectra that it has ready may be of the last rock or the last exposure.
_STALE_SPECTRA = 3
_SATURATED_SHARE = 0.95


class NirQuestPort:
    """The NIRQuest on the bus, as seabreeze's pure-Python backend sees it.

    It is found here, because seabreeze's own search resets every Ocean Optics device and calls out on the network.
    """

    def __init__(self, port: str) -> None:
        self.name = port
        try:
            from seabreeze.pyseabreeze.devices import SeaBreezeDevice
            from seabreeze.pyseabreeze.transport import USBTransportHandle
        except ModuleNotFoundError as error:
            raise InstrumentError(f"{error.name} is missing: install Handlens with the extra [nirquest]") from error

        class Handle(USBTransportHandle):
            def __del__(self) -> None:
                """Do nothing. seabreeze would reset the unit here, which by then has been opened again."""

        UsbTransport(port, USB_IDS).close()  # seabreeze would also reset a unit that another program is using
        self.usb_device = find_usb_device(port, USB_IDS)
        self.device: Any = SeaBreezeDevice(Handle(self.usb_device))

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        raise InstrumentError(f"only seabreeze talks to the spectrometer on {self.name}")

    def close(self) -> None:
        self.device.close()


class NirQuest(Spectrometer):
    """The driver for a NIRQuest512 or NIRQuest256. It needs the extra `nirquest`.

        with open_spectrometer("nirquest", "usb") as spectrometer:
            reading = spectrometer.measure(exposure_ms=20, averages=10)

    timeout_s: how long a reply may take, beyond the exposure.
    detector_c: the temperature to cool the detector to. None leaves the cooler as the unit starts it.
    """

    exposure_limits_ms: tuple[float, float]

    def __init__(self, port: NirQuestPort, *, timeout_s: float = 1.0, detector_c: float | None = None) -> None:
        self._port, self._device = port, port.device
        port.usb_device.default_timeout = round(1000 * timeout_s)
        with self._asking("open it", is_opening=True):
            self._device.open()
        self._sensor, self._cooler = self._device.f.spectrometer, self._device.f.thermo_electric
        with self._asking("read its wavelengths"):
            wavelength_nm = np.asarray(self._sensor.get_wavelengths(), float)
        require_plausible_axis(wavelength_nm, "the unit's wavelength coefficients give no plausible axis")
        self._saturation_counts = _SATURATED_SHARE * self._sensor.get_maximum_intensity()
        serial_number = printable(self._device.serial_number.encode())
        self.instrument = Instrument(
            "nirquest", self._device.model, serial_number, wavelength_nm, self._saturation_counts
        )
        self.exposure_limits_ms = self._sensor.get_integration_time_micros_limits()[0] / 1000, _LONGEST_EXPOSURE_MS
        if detector_c is not None:
            self._cool_to(detector_c)

    def set_lamp(self, on: bool) -> None:
        """Drive the connector's lamp enable line."""
        with self._asking("switch its lamp line"):
            self._device.f.raw_usb_bus_access.raw_usb_write(_SET_LAMP.pack(_LAMP_COMMAND, on), "primary_out")

    def measure(self, exposure_ms: float | None, averages: int = 1) -> Reading:
        self._check_request(exposure_ms, averages, _MOST_AVERAGES)
        used_ms = round(exposure_ms or 0)  # the unit counts whole milliseconds
        with self._asking("take a spectrum"):
            detector_c = self._cooler.read_temperature_degrees_celsius() if self._cooler else None
            self._sensor.set_integration_time_micros(1000 * used_ms)
            spectra = np.array([self._sensor.get_intensities() for _ in range(_STALE_SPECTRA + averages)])
        fresh = spectra[_STALE_SPECTRA:]
        saturated = (fresh >= self._saturation_counts).any(axis=0)
        return Reading(fresh.mean(axis=0), saturated, float(used_ms), averages, detector_c)

    def read_temperature_c(self) -> None:
        """Check the link and give None: seabreeze reads only the cooled detector's temperature."""
        with self._asking("read its serial number"):
            self._device.get_serial_number()

    def close(self) -> None:
        with suppress(OSError):
            self._port.close()

    def _cool_to(self, detector_c: float) -> None:
        if self._cooler is None:
            raise InstrumentError(f"seabreeze cannot set the cooler of a {self._device.model}: leave out detector_c")
        with self._asking("set its cooler"):
            self._cooler.set_temperature_setpoint_degrees_celsius(detector_c)
            self._cooler.enable_tec(True)

    @contextmanager
    def _asking(self, purpose: str, *, is_opening: bool = False) -> Iterator[None]:
        """Turn a failure into an InstrumentError, and close the link, so that no late reply is ever read."""
        if not (is_opening or self._device.is_open):
            raise InstrumentError(f"the link to the spectrometer on {self._port.name} has been closed")
        try:
            yield
        except Exception as error:  # seabreeze lets pyusb's, struct's and numpy's errors through, beside its own
            self.close()
            if is_opening:
                raise usb_failure(self._port.name, error) from error
            raise InstrumentError(f"cannot {purpose}: the spectrometer on {self._port.name} gave {error}") from error
