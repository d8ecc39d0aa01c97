"""What every request goes through: its token, its size, and a plain refusal."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from tornado.http1connection import HTTP1Connection
from tornado.web import HTTPError, RequestHandler, stream_request_body

from handlens.errors import BundleError, HandlensError, InputError, describe_error
from handlens.link.protocol import LARGEST_JSON_BYTES
from handlens_device.handheld import NotNowError
from handlens_device.link.access import Access, PairingError
from handlens_device.link.remote import Remote

_STATUSES = {InputError: 400, PairingError: 403, NotNowError: 409, BundleError: 422}
_SLOWEST_BYTES_PER_S, _LEAST_BODY_TIME_S = 5000, 10.0


@dataclass
class Context:
    """What the endpoints share, used on the server's thread alone."""

    name: str
    remote: Remote
    access: Access
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    def state_has_changed(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], bool], timeout_s: float) -> None:
        """`condition` is tried at each change of the state. Running out of time is no error."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while not condition():
                    await self._changed.wait()


class RefusalError(HTTPError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status)
        self.message = message


@stream_request_body
class Handler(RequestHandler):
    """The base of every endpoint. The body is streamed, so that a request is refused before any of it is read."""

    def initialize(self, context: Context) -> None:
        self.context = context
        self._body = bytearray()

    def needs_token(self) -> bool:
        return True

    def largest_body_bytes(self) -> int:
        return LARGEST_JSON_BYTES

    def prepare(self) -> None:
        if self.needs_token():
            self.client()
        headers, largest_bytes = self.request.headers, self.largest_body_bytes()
        length = headers.get("Content-Length", "0")
        if "Transfer-Encoding" in headers or not (length.isascii() and length.isdigit()):
            raise RefusalError(411, "a request must give its Content-Length")
        if len(length) > 12 or int(length) > largest_bytes:
            raise RefusalError(413, f"the request is larger than the limit of {largest_bytes:,} bytes")
        connection = cast(HTTP1Connection, self.request.connection)
        connection.set_max_body_size(largest_bytes)
        connection.set_body_timeout(_LEAST_BODY_TIME_S + int(length) / _SLOWEST_BYTES_PER_S)

    def client(self) -> str:
        scheme, _, token = self.request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or (client := self.context.access.client_with(token)) is None:
            raise RefusalError(401, "this client is not paired with the handheld, or no longer: pair again")
        return client

    def data_received(self, chunk: bytes) -> None:
        self._body += chunk

    def fields(self) -> dict[str, Any]:
        try:
            fields = json.loads(self._body or "{}")
        except (ValueError, RecursionError) as error:
            raise InputError("the body is not JSON") from error
        if not isinstance(fields, dict):
            raise InputError("the body must be a JSON object")
        return fields

    def reply(self, fields: dict[str, Any]) -> None:
        if self.needs_token():
            self.client()  # it may have been revoked while it waited
        self._send(fields)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        message = error.message if isinstance(error, RefusalError) else self._reason.lower()
        if isinstance(error, HandlensError | OSError):
            self.set_status(next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500))
            message = describe_error(error)
        if status_code == 401:
            self.set_header("WWW-Authenticate", "Bearer")
        self.set_header("Connection", "close")  # as it will be, if the body has not been read
        self._send({"error": message})

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, HandlensError | HTTPError):
            super().log_exception(typ, value, tb)

    def compute_etag(self) -> None:
        """Give no ETag: nothing is cached."""

    def _send(self, fields: dict[str, Any]) -> None:
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps(fields, separators=(",", ":")))
