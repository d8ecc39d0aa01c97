"""HTTPS to one pinned certificate."""

import json
import ssl
from typing import IO, Any

import urllib3

from handlens.link.errors import LinkError, NotPairedError, RefusedError, UnreachableError, WrongCertificateError
from handlens.link.protocol import API, fingerprint_of, split_address

CONNECT_S = 4.0
_SILENCE_S = 15.0
# Only reading is repeated unasked: a second trigger would be a second scan.
_READ_AGAIN = urllib3.Retry(total=2, connect=0, other=0, backoff_factor=0.2, redirect=False)


def fingerprint_at(address: str) -> str:
    """The fingerprint of whatever answers there, which proves nothing until it is compared with a code or a pin."""
    try:
        pem = ssl.get_server_certificate(split_address(address), timeout=CONNECT_S)
    except OSError as error:
        raise _unreachable(address) from error
    return fingerprint_of(ssl.PEM_cert_to_DER_cert(pem))


class Connection:
    """HTTPS to one handheld, safe to share between threads.

    No byte of a request is sent until the certificate has matched.
    """

    def __init__(self, address: str, fingerprint: str, token: str | None = None) -> None:
        self._address = address
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        # The pin takes the place of authorities, host names and dates, none of which a camp can rely on.
        # urllib3's own context would read every authority's certificate for each connection, which is slow.
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.minimum_version = False, ssl.TLSVersion.TLSv1_3
        tls.verify_mode = ssl.CERT_NONE
        self._pool = urllib3.HTTPSConnectionPool(
            *split_address(address),
            maxsize=4,
            cert_reqs=ssl.CERT_NONE,
            assert_fingerprint=fingerprint,
            ssl_context=tls,
        )

    def request(
        self,
        method: str,
        path: str,
        fields: dict[str, Any] | None = None,
        *,
        upload: tuple[IO[bytes], int] | None = None,
        takes_s: float = 0,
    ) -> Any:
        """Send a request, and return its reply.

        `fields` go in the query of a GET, and otherwise as JSON. `upload` is a file and its size.
        """
        content: dict[str, Any] = {"fields" if method == "GET" else "json": fields, "headers": self._headers}
        if upload:
            content = {"body": upload[0], "headers": self._headers | {"Content-Length": str(upload[1])}}
        # urllib3 times sending by the connect limit, and an upload stalls when the signal fades.
        timeout = urllib3.Timeout(connect=_SILENCE_S if upload else CONNECT_S, read=_SILENCE_S + takes_s)
        retries = _READ_AGAIN if method == "GET" and not takes_s else False
        try:
            response = self._pool.request(
                method, API + path, timeout=timeout, retries=retries, redirect=False, **content
            )
        except urllib3.exceptions.HTTPError as error:
            if "Fingerprints did not match" in str(error):  # urllib3 has no class for it
                raise WrongCertificateError(
                    f"{self._address} is not the handheld that was paired with: its certificate differs. "
                    "If that handheld was wiped or replaced, pair again"
                ) from error
            raise _unreachable(self._address) from error
        try:
            reply = json.loads(response.data)
        except ValueError as error:
            raise LinkError(f"{self._address} replied with status {response.status} and no JSON") from error
        if response.status != 200:
            raise (NotPairedError if response.status == 401 else RefusedError)(reply["error"])
        return reply

    def close(self) -> None:
        self._pool.close()


def _unreachable(address: str) -> UnreachableError:
    return UnreachableError(f"no reply from {address}: check that the handheld is on, and on the same network")
