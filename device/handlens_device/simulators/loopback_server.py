"""TCP ports on the loopback interface with a simulated instrument behind them."""

import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

_HOST = "127.0.0.1"
_POLL_S = 0.02
_SEND_TIMEOUT_S = 5.0


class LoopbackServer:
    """A TCP server for a simulator.

    Requests come in on the first of `ports` ports, and replies leave on the last. A new client displaces the old.
    One that `waits_for_hang_up` replies only once the socket for requests is closed, and then hangs up itself.

    While it is unplugged it keeps its ports, so that nothing else can take them, and hangs up on every caller.
    """

    def __init__(
        self,
        respond: Callable[[bytes], bytes],
        *,
        ports: int = 1,
        greeting: bytes = b"",
        waits_for_hang_up: bool = False,
    ) -> None:
        self._waits_for_hang_up, self._held_replies = waits_for_hang_up, b""
        self._respond = respond
        self._greeting = greeting
        self._listeners = [socket.create_server((_HOST, 0)) for _ in range(ports)]
        self._clients: dict[socket.socket, socket.socket] = {}
        self.port = f"{_HOST}:{','.join(str(listener.getsockname()[1]) for listener in self._listeners)}"
        self._plugged_in = True
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, name=f"simulator on {self.port}", daemon=True)
        self._thread.start()

    def plug_in(self) -> None:
        self._plugged_in = True

    def unplug(self) -> None:
        with self._lock:
            self._plugged_in = False
            self._hang_up()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self.unplug()
        for listener in self._listeners:
            listener.close()

    def _serve(self) -> None:
        while not self._closing.is_set():
            # Unplugging may close a socket under the wait, so look again once the lock is held.
            with suppress(OSError, ValueError):
                select.select(self._watched(), [], [], _POLL_S)
            with self._lock:
                try:
                    self._serve_one()
                except OSError:
                    self._hang_up()

    def _watched(self) -> list[socket.socket]:
        """The listeners, and the requests once there is a socket to reply on."""
        ends = [self._clients.get(listener) for listener in self._listeners]
        return [*self._listeners, ends[0]] if ends[0] and ends[-1] else self._listeners

    def _serve_one(self) -> None:
        readable, _, _ = select.select(self._watched(), [], [], 0)
        if caller := next((listener for listener in self._listeners if listener in readable), None):
            self._accept(caller)
        elif readable and (received := readable[0].recv(4096)):
            self._held_replies += self._respond(received)
            if not self._waits_for_hang_up:
                self._send_replies()
        elif readable:
            self._send_replies()
            self._hang_up()

    def _send_replies(self) -> None:
        replies, self._held_replies = self._held_replies, b""
        self._clients[self._listeners[-1]].sendall(replies)

    def _accept(self, listener: socket.socket) -> None:
        client, _ = listener.accept()
        if listener in self._clients:
            self._hang_up()
        self._clients[listener] = client
        if not self._plugged_in:
            self._hang_up()
            return
        client.settimeout(_SEND_TIMEOUT_S)
        client.sendall(self._greeting)

    def _hang_up(self) -> None:
        self._held_replies = b""
        while self._clients:
            self._clients.popitem()[1].close()
