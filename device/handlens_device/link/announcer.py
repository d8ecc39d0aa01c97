"""Announcing the handheld by mDNS, on whatever networks it has at the moment."""

import asyncio
import logging

import ifaddr
from zeroconf import Error, IPVersion
from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

from handlens.link.protocol import SERVICE_TYPE

EVERY_NETWORK = "0.0.0.0"
_LOOK_AGAIN_S = 5.0
_log = logging.getLogger(__name__)


def own_addresses(host: str) -> list[str]:
    """Where a server that listens on `host` can be reached now: nowhere, while its network is down."""
    if host.startswith("127."):
        return [host]
    addresses = (address.ip for adapter in ifaddr.get_adapters() for address in adapter.ips)
    others = (address for address in addresses if isinstance(address, str) and not address.startswith("127."))
    return sorted(address for address in others if host in (EVERY_NETWORK, address))


async def announce(name: str, fingerprint: str, host: str, port: int) -> None:
    """Until cancelled. Wi-Fi comes up after the firmware does, and changes address when it reconnects."""
    while True:
        addresses = own_addresses(host)
        try:
            if addresses:
                async with AsyncZeroconf(addresses, ip_version=IPVersion.V4Only) as zeroconf:
                    service = AsyncServiceInfo(
                        SERVICE_TYPE,
                        f"{name}.{SERVICE_TYPE}",
                        port,
                        properties={"fingerprint": fingerprint},
                        server=f"{name.lower()}.local.",
                        parsed_addresses=addresses,
                    )
                    await zeroconf.async_register_service(service, allow_name_change=True)
                    await _change_from(addresses, host)
                continue
        except (Error, OSError, RuntimeError) as error:
            _log.warning("mDNS is off, so clients must type the address: %s", error)
        await _change_from(addresses, host)


async def _change_from(addresses: list[str], host: str) -> None:
    while own_addresses(host) == addresses:
        await asyncio.sleep(_LOOK_AGAIN_S)
