"""The HTTPS server, on a thread of its own."""

import asyncio
import logging
import socket
import ssl
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream

from handlens.link.protocol import LARGEST_JSON_BYTES
from handlens_device.link.access import Access
from handlens_device.link.announcer import announce
from handlens_device.link.endpoints import application
from handlens_device.link.handler import Context
from handlens_device.link.identity import Identity
from handlens_device.link.remote import Remote

MOST_CONNECTIONS_PER_HOST = 16
_MOST_CONNECTIONS = 128
_LARGEST_HEADER_BYTES = 8000
_IDLE_S = 30.0
_IP_FREEBIND = 15  # Linux's, which Python 3.11 does not name


class _TlsSocket(ssl.SSLSocket):
    """A socket that clears OpenSSL's errors as it closes, which starting a new TLS object does.

    Python leaves a broken pipe in the thread's queue, where it would end the next connection that is read
    (https://github.com/python/cpython/issues/148594).
    """

    def close(self) -> None:
        super().close()
        self.context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_side=True)


class _BoundedServer(HTTPServer):
    """A server that limits its connections, so that its clients cannot take the memory that scanning needs."""

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        hosts = [connection.context.remote_ip for connection in self._connections]  # type: ignore[attr-defined]
        if len(hosts) >= _MOST_CONNECTIONS or hosts.count(address[0]) >= MOST_CONNECTIONS_PER_HOST:
            stream.close()
        else:
            super().handle_stream(stream, address)


@contextmanager
def listening(host: str, port: int) -> Iterator[socket.socket]:
    """Listen on an address, even one that is not up yet. The access point comes up after the firmware does."""
    with socket.socket() as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        if sys.platform == "linux":
            listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, True)
        listener.bind((host, port))
        listener.listen()
        yield listener


@contextmanager
def serving(listener: socket.socket, identity: Identity, access: Access, remote: Remote) -> Iterator[None]:
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

    async def serve() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        context = Context(identity.name, remote, access)
        server = _BoundedServer(
            application(context),
            ssl_options=identity.tls,
            max_header_size=_LARGEST_HEADER_BYTES,
            max_buffer_size=LARGEST_JSON_BYTES,
            idle_connection_timeout=_IDLE_S,
        )
        remote.on_change = lambda: loop.call_soon_threadsafe(context.state_has_changed)
        started.set_result((loop, stop))
        # Clients wait in the listener's queue until there is a state to give them.
        while not (remote.has_state or stop.is_set()):
            await context.until(lambda: remote.has_state, 0.1)
        server.add_socket(listener)
        announcing = asyncio.create_task(announce(identity.name, identity.fingerprint, *listener.getsockname()))
        await stop.wait()
        server.stop()
        await server.close_all_connections()
        announcing.cancel()
        with suppress(asyncio.CancelledError):
            await announcing

    def run() -> None:
        try:
            asyncio.run(serve())
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    # A stranger's bad handshakes must not fill the journal.
    logging.getLogger("tornado.general").setLevel(logging.CRITICAL)
    identity.tls.sslsocket_class = _TlsSocket
    listener.setblocking(False)
    thread = threading.Thread(target=run, name="link", daemon=True)
    thread.start()
    loop, stop = started.result()
    try:
        yield
    finally:
        remote.on_change = lambda: None
        loop.call_soon_threadsafe(stop.set)
        thread.join()
