"""A USB device that is no serial port, reached through pyusb, which is imported only when one is opened."""

import errno
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from handlens.errors import InputError
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.drivers.transport import POLL_S, StreamTransport

USB_PORT = "usb"
# pyusb backends, by the port that a simulator gives out. The port "usb" never leads to one of these.
SIMULATED_BUSES: dict[str, Any] = {}
UsbId = tuple[int, int]

_OUT_ENDPOINT, _IN_ENDPOINT = 0x01, 0x81
# A whole number of packets, and more than any reply, as in the vendor's SDK.
_LARGEST_TRANSFER_BYTES = 10240
_WRITE_TIMEOUT_MS = 1000


def is_usb(port: str) -> bool:
    return port.lower() == USB_PORT or port in SIMULATED_BUSES


def find_usb_device(port: str, ids: Collection[UsbId]) -> Any:
    """The one pyusb device that has any of these vendor and product ids."""
    if not is_usb(port):
        raise InputError(f'this spectrometer is reached over USB: its port is "{USB_PORT}", not {port!r}')
    try:
        import usb.core

        devices = list(usb.core.find(find_all=True, backend=SIMULATED_BUSES.get(port)))
    except ModuleNotFoundError as error:
        raise InstrumentError("pyusb is missing: install Handlens with the extra [device]") from error
    except usb.core.NoBackendError as error:
        raise InstrumentError("libusb is missing: sudo apt install libusb-1.0-0") from error
    except OSError as error:
        raise usb_failure(port, error) from error
    found = [device for device in devices if (device.idVendor, device.idProduct) in ids]
    if len(found) == 1:
        return found[0]
    wanted = " or ".join(map(_id_text, ids))
    if found:
        raise InstrumentError(f"{len(found)} USB devices have the id {wanted}: unplug all but one")
    others = ", ".join(sorted({_id_text((device.idVendor, device.idProduct)) for device in devices})) or "nothing"
    raise InstrumentError(f"no USB device has the id {wanted}; the bus has {others}")


def usb_failure(port: str, error: Exception) -> InstrumentError:
    """Why a USB device cannot be opened."""
    causes: dict[object, str] = {
        errno.EACCES: "permission denied; it needs a udev rule that gives it to the dialout group",
        errno.EBUSY: "another program is using it",
    }
    return InstrumentError(f"cannot open the spectrometer on {port}: {causes.get(getattr(error, 'errno', 0), error)}")


class UsbTransport(StreamTransport):
    """The bulk endpoints 01 and 81 of a device's first interface, claimed so that no other program can use them."""

    def __init__(self, port: str, ids: Collection[UsbId]) -> None:
        self.name = port
        self._device = find_usb_device(port, ids)
        self._is_open = True
        import usb.util

        try:
            with suppress(NotImplementedError):  # only Linux can say
                if self._device.is_kernel_driver_active(0):
                    self._device.detach_kernel_driver(0)
            usb.util.claim_interface(self._device, 0)
        except OSError as error:
            self.close()
            raise usb_failure(port, error) from error

    def close(self) -> None:
        import usb.util

        self._is_open = False
        with suppress(OSError):
            usb.util.dispose_resources(self._device)

    def _discard_input(self) -> None:
        self._read(wait_s=0.001)

    def _write(self, request: bytes) -> None:
        self._device.write(_OUT_ENDPOINT, request, _WRITE_TIMEOUT_MS)

    def _read(self, wait_s: float = POLL_S) -> bytes:
        """pyusb hands over the part of a transfer that came before its timeout, so polling loses nothing."""
        if not self._is_open:
            raise ConnectionAbortedError  # pyusb would open it again
        try:
            return bytes(self._device.read(_IN_ENDPOINT, _LARGEST_TRANSFER_BYTES, round(1000 * wait_s)))
        except OSError as error:
            if error.errno != errno.ETIMEDOUT:
                raise
            return b""


def _id_text(usb_id: UsbId) -> str:
    return "{:04x}:{:04x}".format(*usb_id)
