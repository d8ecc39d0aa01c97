"""`handlens remote`: watching and working a paired handheld."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from time import sleep
from typing import TYPE_CHECKING, Any

import click

from handlens.cli.guards import say
from handlens.cli.paired import address_option, handheld_option, one_handheld, reach

if TYPE_CHECKING:
    from handlens.link.client import Client
    from handlens.link.state import State

_TRY_AGAIN_S = 1.0


@click.group()
def remote() -> None:
    """Watch and work a paired handheld."""


def _command(work: Callable[..., "State"]) -> click.Command:
    """Make a subcommand of a function that takes a client and returns the state to print."""

    @wraps(work)
    def command(name: str | None, address: str | None, as_json: bool, **arguments: Any) -> None:
        with reach(one_handheld(name), address) as client:
            _print(work(client, **arguments), as_json)

    return remote.command()(_options(command))


def _options(command: Callable[..., None]) -> Callable[..., None]:
    as_json = click.option("--json", "as_json", is_flag=True, help="Print the state as a line of JSON.")
    return handheld_option(address_option(as_json(command)))


@_command
def state(client: "Client") -> "State":
    """Show the next step, the model, the references and the last wavelength check."""
    return client.state()


@_command
def scan(client: "Client") -> "State":
    """Scan the rock under the probe."""
    return client.scan()


@_command
def white(client: "Client") -> "State":
    """Take a dark and a white, with the probe on the white panel."""
    return client.take_references()


@_command
def check(client: "Client") -> "State":
    """Check the wavelengths, with the probe on Mylar or pyrophyllite."""
    return client.check_wavelengths()


@_command
def later(client: "Client") -> "State":
    """Put off a wavelength check, or do not wait for the lamp."""
    return client.put_off()


@_command
def confirm_depth(client: "Client") -> "State":
    """Confirm the depth at the end of a tray."""
    return client.confirm_depth()


@_command
@click.argument("hole_name", metavar="NAME")
@click.argument("next_m", metavar="DEPTH", type=float)
@click.option("--interval-m", type=float, metavar="LENGTH")
@click.option("--spots", type=int, metavar="N")
@click.option("--tray-m", type=float, metavar="LENGTH")
def hole(client: "Client", hole_name: str, next_m: float, **habits: Any) -> "State":
    """Log the hole NAME, from DEPTH in metres."""
    return client.set_hole(hole_name, next_m, **habits)


@_command
def spots(client: "Client") -> "State":
    """Leave the hole, and number samples."""
    return client.start_spots()


@_command
def time(client: "Client") -> "State":
    """Give the handheld this computer's time."""
    return client.give_time()


@remote.command()
@_options
def watch(name: str | None, address: str | None, as_json: bool) -> None:
    """Print the state each time that it changes. It waits out a lost connection."""
    from handlens.link.errors import UnreachableError

    has_replied = is_connected = False
    while True:
        try:
            with reach(one_handheld(name), address) as client:
                shown, has_replied, is_connected = None, True, True
                while True:
                    if (now := client.state(shown)) != shown:
                        _print(now, as_json)
                    shown = now
        except UnreachableError:
            if not has_replied:
                raise
            if is_connected:
                say("The connection is lost. Trying again.", err=True)
            is_connected = False
            sleep(_TRY_AGAIN_S)


def _print(now: "State", as_json: bool) -> None:
    if as_json:
        say(json.dumps(asdict(now)))
        return
    check = now.wavelength_check
    lines = [
        f"{now.name}{' [SIMULATED]' if now.simulated else ''}: {now.instrument or 'no spectrometer'}, {now.model}",
        now.alert and f"! {now.alert}",
        f"White: {now.references_needed or f'{now.white_age_min} minutes old'}",
        f"Wavelengths: {check.offset_nm:+z.1f} nm on {check.standard}" if check else "Wavelengths: not checked",
        f"Time: {f'from the {now.time_source}' if now.time_source else 'not known'}",
        now.title,
        *(f"  {line}" for line in now.text.splitlines()),
        now.prompt and f"> {now.prompt}",
    ]
    say("\n  ".join(filter(None, lines)))
