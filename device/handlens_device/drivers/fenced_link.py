"""Requests and replies in a protocol that numbers neither, where a late reply would pass for the next one."""

from collections.abc import Callable

from handlens.errors import HandlensError
from handlens_device.drivers.retries import BadReplyError, NoReplyError, Reply, with_retries
from handlens_device.drivers.transport import Transport


class FencedLink:
    """A link that never takes a late reply for the next one.

    After a failure, a harmless question with a known answer comes first. Replies keep their order, so once that
    answer is in, anything older has gone by. Set `fence` to the question and a test for its answer.
    """

    def __init__(self, transport: Transport, timeout_s: float) -> None:
        self.name = transport.name
        self.fence: tuple[bytes, Callable[[bytes], object]] | None = None
        self._transport = transport
        self._timeout_s = timeout_s
        # How much longer than usual a reply that never came may still take; None when none is owed.
        self._owed_s: float | None = None

    def ask(self, request: bytes, read: Callable[[bytes], Reply | None], what: str, extra_s: float = 0.0) -> Reply:
        return with_retries(lambda: self.ask_once(request, read, what, extra_s))

    def ask_once(self, request: bytes, read: Callable[[bytes], Reply | None], what: str, extra_s: float = 0.0) -> Reply:
        """Send a request once, and return its reply.

        `read` turns all that has arrived into the reply. It gives None until then, or raises BadReplyError.
        """
        self._catch_up()
        self._owed_s = extra_s
        reply = self._exchange(request, read, what, extra_s)
        self._owed_s = None
        return reply

    def expect_strays(self) -> None:
        """Note that unwanted bytes may be on their way."""
        self._owed_s = self._owed_s or 0.0

    def ping(self) -> None:
        """Raise InstrumentError unless the instrument is there."""
        self.expect_strays()
        with_retries(self._catch_up)

    def _catch_up(self) -> None:
        if self._owed_s is not None and self.fence is not None:
            request, is_answered = self.fence
            self._exchange(request, lambda received: is_answered(received) or None, "identity", self._owed_s)
            self._owed_s = None

    def bad_reply(self, why: str) -> BadReplyError:
        return BadReplyError(self.name, why)

    def _exchange(self, request: bytes, read: Callable[[bytes], Reply | None], what: str, extra_s: float) -> Reply:
        def is_complete(received: bytes) -> bool:
            try:
                return read(received) is not None
            except HandlensError:
                return True  # raised again below, once the bytes have passed through any log

        received = self._transport.exchange(request, is_complete, self._timeout_s + extra_s)
        if (reply := read(received)) is None:
            raise BadReplyError(self.name) if received else NoReplyError(self.name, what)
        return reply
