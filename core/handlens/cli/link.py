"""`handlens find`, `pair`, `unpair` and `sync`."""

import platform
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from handlens.cli.guards import say
from handlens.cli.paired import address_option, handheld_option, one_handheld, paired_handhelds, reach, user_keyring
from handlens.cli.store_options import store_to_write
from handlens.errors import HandlensError, InputError, describe_error
from handlens.store.paths import STORE_NAME

if TYPE_CHECKING:
    from tqdm import tqdm

    from handlens.link.client import Client
    from handlens.store.scans import ScanStore

_interface_option = click.option("--interface", metavar="ADDRESS", help="Search only the network of this own address.")


@click.command()
@_interface_option
def find(interface: str | None) -> None:
    """List the handhelds on the network."""
    from handlens.link.discovery import find_handhelds

    paired = {handheld.fingerprint for handheld in user_keyring().handhelds()}
    if not (handhelds := find_handhelds(interface=interface)):
        raise InputError("no handheld was found: join its Wi-Fi, or give the address that it shows when pairing")
    for found in handhelds:
        say(f"{found.name}  {found.address}{'  paired' if found.fingerprint in paired else ''}")


@click.command()
@click.argument("address", required=False)
@click.option("--code", prompt="The code on the handheld (Menu, Link and models, Pair)", help="Asked for if left out.")
@click.option("--name", default=platform.node, help="How the handheld lists this computer.")
@_interface_option
def pair(address: str | None, code: str, name: str, interface: str | None) -> None:
    """Pair this computer with a handheld. Without ADDRESS, the one that shows the code is looked for."""
    from handlens.link import pairing

    paired = pairing.pair(address or pairing.address_showing(code, interface), code, name)
    user_keyring().save(paired)
    say(f"Paired with {paired.name} at {paired.address}.")


@click.command()
@handheld_option
@address_option
@click.option("--forget", is_flag=True, help="Only forget the handheld here, as when it is lost or wiped.")
def unpair(name: str | None, address: str | None, forget: bool) -> None:
    """Revoke this computer's token, and forget the handheld. Synced scans stay."""
    from handlens.link.errors import NotPairedError

    paired = one_handheld(name)
    if not forget:
        with suppress(NotPairedError), reach(paired, address) as client:
            client.unpair()
    user_keyring().forget(paired)
    say(f"{'Forgot' if forget else 'Unpaired from'} {paired.name}.")
    if forget:
        say("Its token is still valid there. To revoke it, choose Link and models, then Unpair, on the handheld.")


@click.command("sync")
@click.option(
    "--store",
    "path",
    metavar="PATH",
    type=Path,
    default=STORE_NAME,
    show_default=True,
    help="A store, or its folder. Made if absent.",
)
@click.option("--handheld", "name", metavar="NAME", help="Only this one, in place of all that are paired.")
@address_option
def sync_command(path: Path, name: str | None, address: str | None) -> None:
    """Fetch new scans from the paired handhelds, and exchange edits with them. Safe to interrupt and to repeat."""
    from handlens.cli.stored_holes import tell_of_namesakes
    from handlens.store.scans import ScanStore

    handhelds, failed = [one_handheld(name)] if address else paired_handhelds(name), False
    with ScanStore(store_to_write(path)) as store:
        for paired in handhelds:
            try:
                with reach(paired, address) as client:
                    say(f"{paired.name}: {_sync_with_progress(client, store)}")
            except HandlensError as error:
                failed = True
                say(f"Error: {paired.name}: {describe_error(error)}", err=True)
        tell_of_namesakes(store)
        if conflicts := store.count_conflicts():
            say(f"Scans with edits that disagree: {conflicts}. See handlens scans list --conflicts")
    raise SystemExit(failed)


def _sync_with_progress(client: "Client", store: "ScanStore") -> str:
    from handlens.link.sync import sync

    with ExitStack() as stack:

        @cache
        def bar() -> "tqdm[NoReturn]":
            from tqdm import tqdm  # only when there is something to fetch

            return stack.enter_context(tqdm(desc=client.paired.name, unit=" records", disable=None, leave=False))

        def show(done: int, total: int) -> None:
            bar().total = total
            bar().update(done - bar().n)

        synced = sync(client, store, show)
    returned = f", lost scans given back {synced.scans_returned}" if synced.scans_returned else ""
    return f"new scans {synced.scans}, edits received {synced.edits_received}, edits sent {synced.edits_sent}{returned}"
