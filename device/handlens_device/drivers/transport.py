"""The byte link under a driver. All waiting happens here, so that a recorded conversation replays at once."""

import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from handlens_device.drivers.spectrometer import InstrumentError

if sys.platform == "win32":
    LINK_ERRORS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    # pyserial lets this one through when a device has been unplugged.
    LINK_ERRORS = (OSError, termios.error)

POLL_S = 0.02


class LinkLostError(InstrumentError):
    """The port has gone, or the other end has hung up."""


class Transport(Protocol):
    name: str

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        """Send, and return what arrives until it is complete or the time is up. An empty request only listens.

        Raises InstrumentError when the link is lost.
        """

    def close(self) -> None: ...


class StreamTransport(ABC):
    """What a serial port and a socket have in common."""

    name: str

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        try:
            if request:
                self._discard_input()  # it cannot be a reply to this request
                self._write(request)
            deadline, received, overdue = time.monotonic() + timeout_s, b"", False
            while not (overdue or is_complete(received)):
                # Read once more after the deadline, in case it was this process that stalled.
                overdue = time.monotonic() > deadline
                received += self._read()
        except LINK_ERRORS as error:
            raise LinkLostError(f"lost the spectrometer on {self.name}: {_how_lost(error)}") from error
        return received

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _discard_input(self) -> None: ...

    @abstractmethod
    def _write(self, request: bytes) -> None: ...

    @abstractmethod
    def _read(self) -> bytes:
        """Return what has arrived, or nothing after POLL_S."""


def _how_lost(error: Exception) -> str:
    if isinstance(error, ConnectionResetError | BrokenPipeError):
        return "it closed the connection"
    return "the port has gone; check its cable and power"
