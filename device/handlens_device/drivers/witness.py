"""What was asked and what came back, for the message of a connection that fails."""

from collections.abc import Callable

from handlens_device.drivers.transport import Transport

_MOST_BYTES_AS_HEX, _MOST_CHARACTERS = 8, 24


class WitnessedTransport:
    """A link that remembers its last request, and whether any was answered."""

    def __init__(self, transport: Transport) -> None:
        self.name = transport.name
        self._transport = transport
        self._sent = self._received = self._last_heard = b""

    def exchange(self, request: bytes, is_complete: Callable[[bytes], object], timeout_s: float) -> bytes:
        if request:
            self._sent, self._received = request, b""
        received = self._transport.exchange(request, is_complete, timeout_s)
        self._received = self._received or received
        self._last_heard = received or self._last_heard
        return received

    def close(self) -> None:
        self._transport.close()

    def account(self, advice_if_silent: str) -> str:
        """The last exchange in a sentence or two. Only a link that has never carried a byte back gets the advice."""
        sent = f"Sent {_excerpt(self._sent)}, and got"
        if self._received:
            return f"{sent} {_excerpt(self._received)}"
        if self._last_heard:
            return f"{sent} nothing. Before that it had sent {_excerpt(self._last_heard)}"
        return f"{sent} nothing at all. {advice_if_silent}"


def _excerpt(data: bytes) -> str:
    """The start of some bytes: as text if that is what they are, and otherwise in hexadecimal."""
    text = " ".join(data.decode("latin-1").split())
    if text and text.isascii() and text.isprintable():
        shown, is_whole = f'"{text[:_MOST_CHARACTERS]}"', len(text) <= _MOST_CHARACTERS
    else:
        shown, is_whole = data[:_MOST_BYTES_AS_HEX].hex(" ").upper(), len(data) <= _MOST_BYTES_AS_HEX
    return shown if is_whole else f"{len(data)} bytes that start {shown}"
