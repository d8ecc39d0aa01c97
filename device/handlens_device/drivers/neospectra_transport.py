"""The NeoSpectra kit's two sockets, for a kit that replies with both open and for one that waits for a hang-up."""

from collections.abc import Callable
from contextlib import suppress

from handlens_device.drivers.socket_transport import SocketTransport
from handlens_device.drivers.spectrometer import InstrumentError

PORTS = (5000, 5001)
# Ample for the first request, which asks only for the module's ID.
_FIRST_REPLY_S = 2.0


class NeoSpectraTransport:
    """A link that finds out, from its first request, which way the kit works.

    If no reply comes with both sockets open, the one for writing is closed. If that brings the reply, every later
    request gets a fresh pair of sockets, and closes the one that it was written to.
    """

    def __init__(self, address: str) -> None:
        self.name = address
        self._sockets = SocketTransport(address, PORTS)
        self._waits_for_hang_up: bool | None = None
        self._is_closed = False

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        if self._waits_for_hang_up is None:
            return self._first_exchange(request, is_complete, timeout_s)
        if not self._waits_for_hang_up:
            return self._sockets.exchange(request, is_complete, timeout_s)
        self._reconnect()
        self._sockets.exchange(request, lambda received: True, 0)
        return self._hang_up_and_listen(is_complete, timeout_s)

    def close(self) -> None:
        self._is_closed = True
        self._sockets.close()

    def _first_exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        if start := self._sockets.exchange(request, bool, min(timeout_s, _FIRST_REPLY_S)):
            self._waits_for_hang_up = False
            return start + self._sockets.exchange(b"", lambda rest: is_complete(start + rest), timeout_s)
        with suppress(InstrumentError):  # a kit that was merely slow may hang up too
            if received := self._hang_up_and_listen(is_complete, timeout_s):
                self._waits_for_hang_up = True
                return received
        self._reconnect()
        if received := self._sockets.exchange(request, is_complete, timeout_s):
            self._waits_for_hang_up = False
        return received

    def _hang_up_and_listen(self, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        self._sockets.close_writer()
        return self._sockets.exchange(b"", is_complete, timeout_s)

    def _reconnect(self) -> None:
        if self._is_closed:
            raise InstrumentError(f"the link to the spectrometer on {self.name} has been closed")
        self._sockets.close()
        self._sockets = SocketTransport(self.name, PORTS)
