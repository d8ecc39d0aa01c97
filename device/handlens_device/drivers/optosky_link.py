"""Requests and replies on an Optosky link: waiting, asking again, and never taking an old reply for a new one."""

import time
from collections.abc import Container
from contextlib import suppress

from handlens_device.drivers.optosky_frames import BUSY, SUCCESS, Command, encode, find_frame
from handlens_device.drivers.retries import BadReplyError, NoReplyError, with_retries
from handlens_device.drivers.serial_transport import BAUD
from handlens_device.drivers.transport import Transport

_BITS_PER_BYTE = 10
_MOST_PIXELS = 4096


class OptoskyLink:
    def __init__(self, transport: Transport, timeout_s: float, verify_checksums: bool) -> None:
        self._transport = transport
        self._timeout_s = timeout_s
        self._verify_checksums = verify_checksums
        # How long a spectrum that was asked for and never received may still take; None when none is owed.
        self._owed_spectrum_s: float | None = None

    def ask(self, command: Command, data: bytes = b"", *, sizes: Container[int] | None = None) -> bytes:
        """Return the reply's data, which has one of `sizes` bytes."""
        return with_retries(lambda: self._exchange(command, data, sizes))

    def ask_if_supported(self, command: Command, *, sizes: Container[int] | None = None) -> bytes | None:
        try:
            return self.ask(command, sizes=sizes)
        except NoReplyError:
            return None

    def ask_optional(self, command: Command, data: bytes = b"", *, sizes: Container[int] | None = None) -> bytes | None:
        """Ask what the vendor's SDK never does, and so a unit may answer in any way. None is no usable reply."""
        try:
            return self.ask(command, data, sizes=sizes)
        except (NoReplyError, BadReplyError):
            return None

    def ask_to_be_sure(self, command: Command, data: bytes) -> bytes | None:
        """Like `ask_optional`, but None only from a unit that answers other commands meanwhile, and so is not slow."""
        for _ in range(2):
            with suppress(NoReplyError, BadReplyError):
                return self._exchange(command, data, None)
            self.ask(Command.MODEL)
        return None

    def ask_for_spectrum(self, exposure: bytes, duration_s: float, pixels: int | None) -> bytes:
        """Return the pixels' bytes. `duration_s` is the exposure times the averages. None takes any count of pixels."""
        return with_retries(lambda: self._exchange_spectrum(exposure, duration_s, pixels))

    def exposes_within(self, exposure: bytes, wait_s: float, longest_s: float) -> bool | None:
        """Whether the reply to a request for this exposure begins within `wait_s`. None if no spectrum comes."""

        def attempt() -> bool:
            self._let_owed_spectrum_pass()
            self._owed_spectrum_s = longest_s
            early = self._transport.exchange(encode(Command.MEASURE, exposure), bool, wait_s)
            rest = self._transport.exchange(
                b"", lambda rest: find_frame(early + rest, Command.MEASURE), self._timeout_s + longest_s
            )
            self._pixels_of(self._data_of(early + rest, Command.MEASURE, None), longest_s, None)
            return bool(early)

        with suppress(NoReplyError, BadReplyError):
            return with_retries(attempt)
        return None

    def _exchange_spectrum(self, exposure: bytes, duration_s: float, pixels: int | None) -> bytes:
        self._let_owed_spectrum_pass()
        self._owed_spectrum_s = duration_s + 2 * (pixels or _MOST_PIXELS) * _BITS_PER_BYTE / BAUD
        reply = self._exchange(Command.MEASURE, exposure, None, self._owed_spectrum_s)
        return self._pixels_of(reply, duration_s, pixels)

    def _let_owed_spectrum_pass(self) -> None:
        # Replies carry no number, so a late spectrum of the last rock would pass for this one.
        # Once a different question has been answered, it has either gone by or been lost.
        if self._owed_spectrum_s is not None:
            self._exchange(Command.MODEL, b"", None, self._owed_spectrum_s)

    def _pixels_of(self, reply: bytes, duration_s: float, pixels: int | None) -> bytes:
        if reply[:1] == BUSY:
            time.sleep(duration_s + self._timeout_s / 10)
            raise self._damaged("it stays busy; switch it off and on")
        if reply[:1] != SUCCESS or len(reply) != 1 + 2 * (pixels or len(reply) // 2):
            raise self._damaged(f"it is not a spectrum of {pixels} pixels" if pixels else "it is not a spectrum")
        self._owed_spectrum_s = None
        return reply[1:]

    def _exchange(self, command: Command, data: bytes, sizes: Container[int] | None, extra_s: float = 0.0) -> bytes:
        received = self._transport.exchange(
            encode(command, data), lambda received: find_frame(received, command), self._timeout_s + extra_s
        )
        return self._data_of(received, command, sizes)

    def _data_of(self, received: bytes, command: Command, sizes: Container[int] | None) -> bytes:
        if not received:
            raise NoReplyError(self._transport.name, command.name.lower().replace("_", " "))
        if (frame := find_frame(received, command)) is None:
            raise BadReplyError(self._transport.name)
        if self._verify_checksums and not frame.intact:
            raise self._damaged("its checksum is wrong")
        if sizes is not None and len(frame.data) not in sizes:
            raise self._damaged(f"{len(frame.data)} bytes cannot answer command {command:02X}")
        return frame.data

    def _damaged(self, why: str) -> BadReplyError:
        return BadReplyError(self._transport.name, why)
