"""The link as a part of the firmware: its server, and its items in the menu."""

from collections.abc import Iterator
from contextlib import contextmanager

from handlens.link.protocol import DEFAULT_PORT, LOOPBACK, join_address
from handlens_device.controls.dialogues import Dialogue, choose, confirm
from handlens_device.controls.keys import Key
from handlens_device.controls.menus import Item, Outcome
from handlens_device.handheld import Handheld
from handlens_device.link.access import PAIRING_LIFE_S, Access
from handlens_device.link.announcer import EVERY_NETWORK, own_addresses
from handlens_device.link.identity import Identity, load_identity, secrets_folder
from handlens_device.link.remote import Remote
from handlens_device.link.server import listening, serving
from handlens_device.screen.view import Notice, PairingCode, Tone, View
from handlens_device.settings.sections import Settings

PAIR = "Pair a tablet or computer"


@contextmanager
def link(handheld: Handheld, settings: Settings) -> Iterator[None]:
    folder = secrets_folder(settings.storage.data_folder)
    identity, access = load_identity(folder), Access(folder)
    host = settings.link.address or (LOOPBACK if settings.instrument.simulated else EVERY_NETWORK)
    remote = Remote(handheld, identity.name)
    with (
        listening(host, settings.link.port) as listener,
        serving(listener, identity, access, remote),
    ):
        handheld.link_items = LinkMenu(identity, access, *listener.getsockname()).items
        handheld.displays.insert(0, remote)  # so that the state is never behind the screen
        try:
            yield
        finally:
            handheld.displays.remove(remote)


class LinkMenu:
    def __init__(self, identity: Identity, access: Access, host: str, port: int) -> None:
        self._identity, self._access, self._host, self._port = identity, access, host, port

    def items(self) -> dict[str, Item]:
        items: dict[str, Item] = {PAIR: self._pair}
        return items | {"Unpair": self._unpair} if self._access.clients else items

    def _pair(self) -> Dialogue[Outcome]:
        code, port = self._access.open_pairing(self._identity.fingerprint), self._port
        addresses = [host if port == DEFAULT_PORT else join_address(host, port) for host in own_addresses(self._host)]
        nowhere = "no network" if self._host == EVERY_NETWORK else f"{self._host} is not up"
        shown = PairingCode(self._identity.name, tuple(code.groups), ", ".join(addresses) or nowhere)
        view = View(shown, f"Type this within {PAIRING_LIFE_S / 60:.0f} minutes", "Cancel", waits=True)
        try:
            while (outcome := self._access.outcome) is None:
                if (yield view) in (Key.LEFT, Key.BACK) and self._access.outcome is None:
                    return None
                self._access.expire_pairing()
            return Notice(*outcome, Tone.PLAIN if outcome[0] == "Paired" else Tone.PROBLEM)
        finally:
            self._access.close_pairing()

    def _unpair(self) -> Dialogue[Outcome]:
        """Unpair a client by name: one that was paired twice has two tokens, and nobody can tell which it holds."""
        names = list(dict.fromkeys(self._access.clients.values()))
        if not names:  # the last one has unpaired itself since the menu was opened
            return Notice("Nothing is paired")
        name = names[(yield from choose("Unpair which?", names))]
        if not (yield from confirm("Unpair?", f"{name} will have to pair again. It keeps the scans that it has.")):
            return None
        self._access.revoke(*(client for client, known in self._access.clients.items() if known == name))
        return Notice("Unpaired", f"{name} can no longer use this handheld.")
