"""A pseudo-terminal with a simulated instrument at its far end."""

import os
import select
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from handlens_device.drivers.spectrometer import InstrumentError

_POLL_S = 0.02


class PseudoTerminal:
    """A simulator's end of a serial line, whose `port` opens as any serial port.

    `respond` gets the bytes as they come, and returns those to send back.

    Closing acts as a pulled cable.
    """

    def __init__(self, respond: Callable[[bytes], bytes]) -> None:
        if sys.platform == "win32":
            raise InstrumentError("the serial simulator needs a pseudo-terminal: run it on Linux, macOS or WSL")
        import tty

        self._respond = respond
        # The host's end is held open too, so that the terminal outlives a driver that reconnects.
        self._instrument_end, self._host_end = os.openpty()
        tty.setraw(self._host_end)
        os.set_blocking(self._instrument_end, False)
        self.port = os.ttyname(self._host_end)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name=f"simulator on {self.port}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self._thread.join()
            os.close(self._instrument_end)
            os.close(self._host_end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _serve(self) -> None:
        unsent = b""
        while not self._closing.is_set():
            end = [self._instrument_end]
            readable, writable, _ = select.select(end, end if unsent else [], [], _POLL_S)
            # The host may flush the terminal between the select and the call.
            with suppress(BlockingIOError):
                if writable:
                    unsent = unsent[os.write(self._instrument_end, unsent) :]
                elif readable:
                    unsent += self._respond(os.read(self._instrument_end, 4096))
