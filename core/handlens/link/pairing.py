"""Pairing with a handheld by the code on its screen."""

from contextlib import closing

from handlens.link.codes import Code, mark_of
from handlens.link.connection import Connection, fingerprint_at
from handlens.link.discovery import find_certificate
from handlens.link.errors import UnreachableError, WrongCertificateError
from handlens.link.keyring import Paired
from handlens.link.protocol import join_address, split_address

# Long enough for mDNS to ask three times.
_LONGEST_SEARCH_S = 8.0


def address_showing(code: str, interface: str | None = None) -> str:
    """Search the network for the handheld whose code this is."""
    mark = Code.parse(code).mark
    if found := find_certificate(lambda fingerprint: mark_of(fingerprint) == mark, _LONGEST_SEARCH_S, interface):
        return found.address
    raise UnreachableError("no handheld with that code was found: check the code, or give the address beneath it")


def pair(address: str, code: str, client_name: str) -> Paired:
    """Pair with the handheld that shows this code.

    `client_name` is how the handheld's menu lists this client. Keep the result in a `Keyring`.
    """
    typed, address = Code.parse(code), join_address(*split_address(address))
    fingerprint = fingerprint_at(address)
    if mark_of(fingerprint) != typed.mark:
        raise WrongCertificateError(f"that code is not for the handheld at {address}: check its first four groups")
    with closing(Connection(address, fingerprint)) as connection:
        reply = connection.request("POST", "/pairing", {"secret": typed.secret, "name": client_name})
    return Paired(reply["name"], address, fingerprint, reply["token"])
