"""Failures that asking again may cure."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from handlens_device.drivers.spectrometer import InstrumentError

_ATTEMPTS = 3
Reply = TypeVar("Reply")


class NoReplyError(InstrumentError):
    """Silence, which is also what a unit is expected to give for a command that it lacks."""

    def __init__(self, port: str, command: str) -> None:
        super().__init__(f"no reply from the spectrometer on {port} to the {command} command")


class BadReplyError(InstrumentError):
    """The reply was damaged, or said that the unit is busy."""

    def __init__(self, port: str, why: str = "it is incomplete or in another protocol") -> None:
        super().__init__(f"bad reply from the spectrometer on {port}: {why}")


def with_retries(exchange: Callable[[], Reply]) -> Reply:
    for _ in range(_ATTEMPTS - 1):
        with suppress(NoReplyError, BadReplyError):
            return exchange()
    return exchange()
