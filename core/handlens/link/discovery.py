"""Finding handhelds by mDNS. Anyone can announce anything, so a result is only an address to try."""

import re
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from zeroconf import InterfaceChoice, IPVersion, ServiceBrowser, ServiceInfo, Zeroconf

from handlens.link.connection import fingerprint_at
from handlens.link.errors import LinkError, UnreachableError
from handlens.link.keyring import Paired
from handlens.link.protocol import LOOPBACK, SERVICE_TYPE, join_address, split_address

_MOST_HANDHELDS = 64
_POLL_S = 0.05


@dataclass(frozen=True, order=True)
class Found:
    name: str
    address: str
    fingerprint: str


def find_handhelds(timeout_s: float = 2.0, interface: str | None = None) -> list[Found]:
    """Search the network for handhelds, one for each address announced.

    `interface`, an address of this computer, keeps the search to one network.
    """
    return sorted(_announced(timeout_s, interface))


def find_certificate(wanted: Callable[[str], bool], timeout_s: float, interface: str | None = None) -> Found | None:
    """Find the first handheld that announces a wanted fingerprint, and has it. The search ends there."""
    with closing(_announced(timeout_s, interface)) as announced:
        for found in announced:
            with suppress(UnreachableError):
                if wanted(found.fingerprint) and fingerprint_at(found.address) == found.fingerprint:
                    return found
    return None


def find_again(paired: Paired, timeout_s: float = 2.0) -> Paired | None:
    """The same pairing at the address where its certificate now is. One on loopback is sought on loopback alone."""
    interface = LOOPBACK if split_address(paired.address)[0] in (LOOPBACK, "localhost") else None
    with suppress(LinkError):  # with the Wi-Fi down, there is no network to search
        if found := find_certificate(lambda fingerprint: fingerprint == paired.fingerprint, timeout_s, interface):
            return replace(paired, address=found.address)
    return None


def _announced(timeout_s: float, interface: str | None) -> Generator[Found, None, None]:
    """Yield each announced handheld once, as soon as it is heard."""
    names: set[str] = set()
    heard: set[Found] = set()
    try:
        zeroconf = Zeroconf([interface] if interface else InterfaceChoice.All, ip_version=IPVersion.V4Only)
    except (OSError, RuntimeError, ValueError) as error:
        raise LinkError(f"cannot search the network ({error}): type the handheld's address") from error
    with zeroconf:
        ServiceBrowser(zeroconf, SERVICE_TYPE, [lambda name, **_: names.add(name)])
        deadline_s = time.monotonic() + timeout_s
        while time.monotonic() < deadline_s:
            time.sleep(_POLL_S)
            known = {found for name in sorted(names.copy())[:_MOST_HANDHELDS] for found in _look_up(name, zeroconf)}
            yield from known - heard
            heard |= known


def _look_up(name: str, zeroconf: Zeroconf) -> list[Found]:
    service = ServiceInfo(SERVICE_TYPE, name)
    if not (service.load_from_cache(zeroconf) and service.port and service.get_name().isprintable()):
        return []
    if not re.fullmatch("[0-9a-f]{64}", fingerprint := service.decoded_properties.get("fingerprint") or ""):
        return []
    hosts = service.parsed_addresses(IPVersion.V4Only)
    return [Found(service.get_name(), join_address(host, service.port), fingerprint) for host in hosts]
