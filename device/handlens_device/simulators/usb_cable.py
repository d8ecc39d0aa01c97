"""A USB bus with one simulated instrument on it: a pyusb backend, which only this process can reach."""

import errno
import time
from array import array
from collections import defaultdict, deque
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from handlens_device.drivers.usb_transport import SIMULATED_BUSES, UsbId

_ENDPOINTS = (0x01, 0x81, 0x82)
_BULK = 2


class _Descriptor(SimpleNamespace):
    def __getattr__(self, name: str) -> int:
        """Zero, for each of the many fields that pyusb copies and no driver reads."""
        return 0


class UsbCable:
    """Stands where libusb does, under the real pyusb. `reply_endpoint` gives the endpoint that answers a request."""

    def __init__(
        self,
        respond: Callable[[bytes], bytes],
        usb_id: UsbId,
        reply_endpoint: Callable[[bytes], int] = lambda request: 0x81,
    ) -> None:
        self.port = f"simulated-usb-{id(self):x}"
        self.is_permitted = True
        self._respond, self._usb_id, self._reply_endpoint = respond, usb_id, reply_endpoint
        self._replies: dict[int, deque[bytes]] = defaultdict(deque)
        # Each time that it is plugged in, it is another device, and handles to the old one are dead.
        self._device: object | None = object()
        self._claimed_by: object | None = None
        SIMULATED_BUSES[self.port] = self

    def plug_in(self) -> None:
        self._device = self._device or object()

    def unplug(self) -> None:
        self._device = self._claimed_by = None
        self._replies.clear()

    def close(self) -> None:
        self.unplug()
        SIMULATED_BUSES.pop(self.port, None)

    def enumerate_devices(self) -> list[object]:
        return [self._device] if self._device else []

    def get_device_descriptor(self, device: object) -> _Descriptor:
        return _Descriptor(idVendor=self._usb_id[0], idProduct=self._usb_id[1], bNumConfigurations=1)

    def get_configuration_descriptor(self, device: object, configuration: int) -> _Descriptor:
        return _Descriptor(bNumInterfaces=1, bConfigurationValue=1)

    def get_interface_descriptor(self, device: object, interface: int, setting: int, configuration: int) -> _Descriptor:
        if setting:
            raise IndexError(setting)
        return _Descriptor(bNumEndpoints=len(_ENDPOINTS))

    def get_endpoint_descriptor(self, device: object, endpoint: int, *where: int) -> _Descriptor:
        return _Descriptor(bEndpointAddress=_ENDPOINTS[endpoint], bmAttributes=_BULK, wMaxPacketSize=512)

    def open_device(self, device: object) -> SimpleNamespace:
        if not self.is_permitted:
            raise _usb_error("Access denied (insufficient permissions)", errno.EACCES)
        return SimpleNamespace(device=device)

    def close_device(self, handle: Any) -> None:
        self.release_interface(handle, 0)

    def reset_device(self, handle: Any) -> None:
        self._require_present(handle)
        self._replies.clear()

    def get_configuration(self, handle: Any) -> int:
        return 1

    def set_configuration(self, handle: Any, value: int) -> None:
        if self._claimed_by is not None:
            raise _usb_error("Resource busy", errno.EBUSY)

    def is_kernel_driver_active(self, handle: Any, interface: int) -> bool:
        return False

    def claim_interface(self, handle: Any, interface: int) -> None:
        self._require_present(handle)
        self.set_configuration(handle, 1)
        self._claimed_by = handle

    def release_interface(self, handle: Any, interface: int) -> None:
        if self._claimed_by is handle:
            self._claimed_by = None

    def bulk_write(self, handle: Any, endpoint: int, interface: int, data: "array[int]", timeout_ms: int) -> int:
        self._require_present(handle)
        if reply := self._respond(request := data.tobytes()):
            self._replies[self._reply_endpoint(request)].append(reply)
        return len(data)

    def bulk_read(self, handle: Any, endpoint: int, interface: int, buffer: "array[int]", timeout_ms: int) -> int:
        self._require_present(handle)
        if not self._replies[endpoint]:
            time.sleep(timeout_ms / 1000)
            raise _usb_error("Operation timed out", errno.ETIMEDOUT)
        reply = self._replies[endpoint].popleft()
        if len(reply) > len(buffer):
            raise _usb_error("Overflow", errno.EOVERFLOW)
        buffer[: len(reply)] = array("B", reply)
        return len(reply)

    # pyusb looks these up before it chooses the bulk ones.
    intr_write = iso_write = intr_read = iso_read = None

    def _require_present(self, handle: Any) -> None:
        if handle.device is not self._device:
            raise _usb_error("No such device (it may have been disconnected)", errno.ENODEV)


def _usb_error(message: str, number: int) -> OSError:
    from usb.core import USBError

    error: OSError = USBError(message, errno=number)
    return error
