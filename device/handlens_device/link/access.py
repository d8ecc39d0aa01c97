"""Who may use the link: the paired clients, and the short time in which another may join them."""

import hashlib
import hmac
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from handlens.errors import HandlensError
from handlens.link.codes import Code
from handlens.link.private_files import read_record, write_record

PAIRING_LIFE_S = 180.0
MOST_ATTEMPTS = 5


class PairingError(HandlensError):
    """The handheld will not pair on this request."""


@dataclass
class _Window:
    code: Code
    closes_at_s: float
    attempts_left: int = MOST_ATTEMPTS


class Access:
    """The paired clients and the open pairing, safe to share between threads.

    Only a token's digest is stored. `outcome` is how the last pairing ended.
    """

    def __init__(self, folder: Path, monotonic_s: Callable[[], float] = time.monotonic) -> None:
        self._path, self._monotonic_s = folder / "clients.json", monotonic_s
        self._lock = threading.RLock()
        self._window: _Window | None = None
        self.outcome: tuple[str, str] | None = None
        # Names by digest. Replaced and never changed, so that it can be read without the lock.
        self.clients: dict[str, str] = read_record(self._path, "clients")[0] if self._path.exists() else {}

    def open_pairing(self, fingerprint: str) -> Code:
        with self._lock:
            self._window, self.outcome = _Window(Code.new(fingerprint), self._monotonic_s() + PAIRING_LIFE_S), None
            return self._window.code

    def close_pairing(self, outcome: tuple[str, str] | None = None) -> None:
        with self._lock:
            self._window, self.outcome = None, outcome

    def expire_pairing(self) -> None:
        with self._lock:
            if self._window and self._monotonic_s() >= self._window.closes_at_s:
                self.close_pairing(("Not paired", "The code has expired."))

    def pair(self, secret: str, name: str) -> str:
        """Return a new token. A code works once."""
        with self._lock:
            self.expire_pairing()
            if (window := self._window) is None:
                raise PairingError("the handheld is not pairing: on its menu, choose Link and models, then Pair")
            if not hmac.compare_digest(secret.encode(errors="replace"), window.code.secret.encode()):
                window.attempts_left -= 1
                if window.attempts_left:
                    raise PairingError(f"the code's last group is wrong; tries left: {window.attempts_left}")
                self.close_pairing(("Not paired", "Too many wrong codes were tried."))
                raise PairingError("too many wrong codes: start pairing again on the handheld")
            token = secrets.token_urlsafe(32)
            self._save(self.clients | {_digest(token): name})
            self.close_pairing(("Paired", f"{name} can now use this handheld."))
            return token

    def client_with(self, token: str) -> str | None:
        """The key in `clients` of the client that holds this token, or None."""
        digest = _digest(token)
        return digest if digest in self.clients else None

    def revoke(self, *clients: str) -> None:
        with self._lock:
            self._save({digest: name for digest, name in self.clients.items() if digest not in clients})

    def _save(self, clients: dict[str, str]) -> None:
        write_record(self._path, {"clients": clients})
        self.clients = clients


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
