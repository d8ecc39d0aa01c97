"""A GPS receiver on a serial port, read all the time so that no old sentence waits in a buffer."""

import termios
import threading
from typing import Self

import serial

from handlens_device.system.clock import Clock
from handlens_device.system.nmea import Fixes

_POLL_S = 0.1
_REOPEN_S = 1.0
_LONGEST_LINE = 256


class Gps:
    """A GPS receiver that sets `clock` from each fix, and is found again after an unplug.

    `problem` says why it is not read.
    """

    def __init__(self, port: str, baud: int, clock: Clock) -> None:
        self.fixes = Fixes(lambda now: clock.set(now, "gps"))
        self.problem: str | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._listen, args=(port, baud), name="gps", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _listen(self, port: str, baud: int) -> None:
        while not self._closing.is_set():
            try:
                # Opening the port discards what was waiting in it.
                with serial.Serial(port, baud, timeout=_POLL_S, exclusive=True) as receiver:
                    self.problem, unfinished = None, b""
                    while not self._closing.is_set():
                        *lines, unfinished = (unfinished + receiver.read(receiver.in_waiting or 1)).split(b"\n")
                        unfinished = unfinished[-_LONGEST_LINE:]
                        for line in lines:
                            self.fixes.feed(line)
            except (OSError, termios.error) as error:
                self.problem = getattr(error, "strerror", None) or str(error)
                self._closing.wait(_REOPEN_S)
