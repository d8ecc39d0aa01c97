"""A TCP link: one socket, or one to write to and another to read from."""

import re
import select
import socket
from contextlib import ExitStack

from handlens.errors import InputError
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.drivers.transport import POLL_S, StreamTransport

_TIMEOUT_S = 5.0
_CHUNK_BYTES = 1 << 17


def parse_address(address: str, usual_ports: tuple[int, ...]) -> tuple[str, tuple[int, ...]]:
    """Split HOST, HOST:PORT or HOST:WRITE_PORT,READ_PORT."""
    if found := re.fullmatch(r"([\w.-]+)(?::(\d{1,5}(?:,\d{1,5})?))?", address, re.ASCII):
        ports = tuple(map(int, found[2].split(","))) if found[2] else usual_ports
        if len(ports) == len(usual_ports) and all(0 < port < 1 << 16 for port in ports):
            return found[1], ports
    raise InputError(f"{address!r} is not a network address: write HOST or HOST:{','.join(map(str, usual_ports))}")


def _connect(host: str, port: int) -> socket.socket:
    try:
        return socket.create_connection((host, port), _TIMEOUT_S)
    except (OSError, UnicodeError) as error:
        raise InstrumentError(f"cannot reach {host}:{port}: {_why_not_reached(error)}") from error


def _why_not_reached(error: Exception) -> str:
    match error:
        case ConnectionRefusedError():
            return "that address answers, but refuses this port; check the port, and that no other program is using it"
        case TimeoutError():
            return f"nothing answered in {_TIMEOUT_S:g} s; check its power, its network and the address"
        case socket.gaierror() | UnicodeError():
            return "no computer has that name"
    return f"{getattr(error, 'strerror', error)}; check that this computer is on its network"


class SocketTransport(StreamTransport):
    def __init__(self, address: str, usual_ports: tuple[int, ...]) -> None:
        self.name = address
        host, ports = parse_address(address, usual_ports)
        with ExitStack() as on_failure:
            ends = [on_failure.enter_context(_connect(host, port)) for port in ports]
            self._sockets = on_failure.pop_all()
        self._writer, self._reader = ends[0], ends[-1]

    def close(self) -> None:
        self._sockets.close()

    def close_writer(self) -> None:
        """Hang up the socket for requests. Replies can still be read, if they have one of their own."""
        self._writer.close()

    def _discard_input(self) -> None:
        self._read(wait_s=0)

    def _write(self, request: bytes) -> None:
        self._writer.sendall(request)

    def _read(self, wait_s: float = POLL_S) -> bytes:
        if self._reader.fileno() < 0:
            raise ConnectionAbortedError
        if not select.select([self._reader], [], [], wait_s)[0]:
            return b""
        if not (received := self._reader.recv(_CHUNK_BYTES)):
            raise ConnectionResetError
        return received
