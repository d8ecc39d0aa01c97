"""Running a driver against a byte log, with no instrument. It must send the same bytes and reach the same outcomes."""

import json
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from handlens.errors import HandlensError, InputError
from handlens_device.drivers.byte_log import summary
from handlens_device.drivers.registry import connect, find_driver
from handlens_device.drivers.spectrometer import InstrumentError, Spectrometer

_CALLS = ("connect", "set_lamp", "measure", "measure_own_dark", "choose_own_gain", "read_temperature_c")


class ReplayMismatchError(AssertionError):
    """The driver no longer behaves as it did when the log was made. No driver catches this."""


class ReplayTransport:
    """A link that accepts exactly these requests, in order. A reply of None is a lost link.

    With `step_bytes`, replies trickle in, and the driver gets no more than it waits for.
    """

    name = "replay"

    def __init__(self, exchanges: Iterable[tuple[bytes, bytes | None]] = (), step_bytes: int | None = None) -> None:
        self.left = deque(exchanges)
        self._step_bytes = step_bytes

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        expected, reply = self.left.popleft() if self.left else (None, None)
        if request != expected:
            raise ReplayMismatchError(f"the driver sent {request!r} in place of {expected!r}")
        if reply is None:
            raise InstrumentError("the link was lost here")
        ends = range(0, len(reply), self._step_bytes) if self._step_bytes else ()
        return next((reply[:end] for end in ends if is_complete(reply[:end])), reply)

    def close(self) -> None:
        pass


@dataclass
class _Call:
    line: int
    name: str
    arguments: list[Any]
    exchanges: list[tuple[bytes, bytes | None]] = field(default_factory=list)
    outcome: object = None


def replay(path: Path) -> int:
    """Return the number of calls replayed, or raise ReplayMismatchError."""
    transport, calls = ReplayTransport(), _read_calls(path)
    spectrometer: Spectrometer | None = None
    for call in calls:
        transport.left.extend(call.exchanges)
        try:
            if call.name == "connect":
                result = spectrometer = connect(call.arguments[0], transport, call.arguments[1])
            else:
                result = getattr(spectrometer, call.name)(*call.arguments)
            outcome = summary(result)
        except HandlensError as error:
            outcome = summary(error)
        except ReplayMismatchError as mismatch:
            raise ReplayMismatchError(f"{path}, line {call.line}: {mismatch}") from None
        if outcome != call.outcome or transport.left:
            raise ReplayMismatchError(
                f"{path}, line {call.line}: {call.name} gave {outcome} with {len(transport.left)} exchanges unused, "
                f"where the log has {call.outcome}"
            )
    return len(calls)


def _read_calls(path: Path) -> list[_Call]:
    """Read the calls in a byte log. A call that a loss of power cut short is left out."""
    finished: list[_Call] = []
    call = None
    for line, text in enumerate(path.read_bytes().splitlines(), 1):
        try:
            entry = json.loads(text)
            if "call" in entry:
                call = _Call(line, _CALLS[_CALLS.index(entry["call"])], list(entry["arguments"]))
            elif call and "sent" in entry:
                received = None if entry["received"] is None else bytes.fromhex(entry["received"])
                call.exchanges.append((bytes.fromhex(entry["sent"]), received))
            elif call:
                call.outcome = entry["outcome"]
                finished.append(call)
                call = None
        except json.JSONDecodeError:
            call = None
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}, line {line}: not an entry of a byte log") from error
    if not finished or finished[0].name != "connect":
        raise InputError(f"{path} is not a byte log: it does not begin with a connection")
    if not find_driver(driver := finished[0].arguments[0]).exchanges_bytes:
        raise InputError(f"{path} cannot be replayed: a byte log of the {driver} driver holds only its calls")
    return finished
