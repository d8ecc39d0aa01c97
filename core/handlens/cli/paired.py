"""What `handlens` and `handlens-train` share to reach a paired handheld."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from handlens.errors import InputError

if TYPE_CHECKING:
    from handlens.link.client import Client
    from handlens.link.keyring import Keyring, Paired

handheld_option = click.option("--handheld", "name", metavar="NAME", help="Which one, if several are paired.")
address_option = click.option("--address", metavar="HOST[:PORT]", help="Where it is now, if it cannot be found.")


def user_keyring() -> "Keyring":
    from handlens.link.keyring import Keyring

    return Keyring(Path(click.get_app_dir("handlens")) / "paired")


def paired_handhelds(name: str | None) -> list["Paired"]:
    """All of them, or those with `name` in theirs."""
    known = user_keyring().handhelds()
    if not known:
        raise InputError("no handheld is paired: run handlens pair")
    wanted = (name or "").casefold()
    chosen = [paired for paired in known if paired.name.casefold() == wanted]
    if not (chosen := chosen or [paired for paired in known if wanted in paired.name.casefold()]):
        raise InputError(f"no paired handheld is called {name}: there are {_names(known)}")
    return chosen


def one_handheld(name: str | None) -> "Paired":
    chosen = paired_handhelds(name)
    if len(chosen) > 1:
        raise InputError(f"choose one of {_names(chosen)} with --handheld")
    return chosen[0]


def reach(paired: "Paired", address: str | None = None) -> "Client":
    """A client that has had a reply. A handheld that has moved is looked for, and its new address kept."""
    from dataclasses import replace

    from handlens.link.client import Client
    from handlens.link.errors import UnreachableError, WrongCertificateError

    client = Client(replace(paired, address=address or paired.address))
    try:
        client.state()
    except (UnreachableError, WrongCertificateError) as error:
        from handlens.link.discovery import find_again

        client.close()
        if address or not (moved := find_again(paired)):
            advice = f"If it is gone for good: handlens unpair --forget --handheld {paired.name}"
            raise type(error)(f"{error}. {advice}") from error
        client = Client(moved)
        client.state()
    if client.paired != paired:
        user_keyring().save(client.paired)
    return client


def _names(handhelds: list["Paired"]) -> str:
    return ", ".join(paired.name for paired in handhelds)
