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
@click.option("--next-sample", type=int, metavar="N", help="The number of the next sample.")
def spots(client: "Client", next_sample: int | None) -> "State":
    """Take numbered hand samples. The hole waits for `resume`."""
    return client.start_spots(next_sample)


@_command
@click.argument("hole_name", metavar="[NAME]", required=False)
def resume(client: "Client", hole_name: str | None) -> "State":
    """Go back to the hole NAME, or to the one that was left last."""
    return client.resume_hole(hole_name)


@_command
def rescan(client: "Client") -> "State":
    """Make the next scan replace the last."""
    return client.rescan()


@_command
def duplicate(client: "Client") -> "State":
    """Make the next scan a duplicate of the last interval or sample."""
    return client.duplicate()


@_command
@click.argument("standard_name", metavar="[NAME]", required=False)
def standard(client: "Client", standard_name: str | None) -> "State":
    """Make the next scan one of the standard NAME."""
    return client.standard(standard_name)


@_command
@click.argument("hole_name", metavar="NAME")
@click.argument("from_m", metavar="FROM", type=float)
@click.argument("to_m", metavar="TO", type=float)
def revisit(client: "Client", hole_name: str, from_m: float, to_m: float) -> "State":
    """Put the next scan at these depths of the hole NAME, and then go on as before."""
    return client.revisit(hole_name, from_m, to_m)


@_command
def cancel(client: "Client") -> "State":
    """Drop the rescan, duplicate, standard or revisit that is waiting."""
    return client.cancel()


@_command
def undo(client: "Client") -> "State":
    """Take back the last scan, which stays in the store as discarded."""
    return client.undo()


@_command
@click.argument("reason", nargs=-1, required=True)
def skip(client: "Client", reason: tuple[str, ...]) -> "State":
    """Pass over the next interval, for a REASON such as "core lost"."""
    return client.skip(" ".join(reason))


@_command
def finish_interval(client: "Client") -> "State":
    """Move on from an interval that has only some of its spots."""
    return client.finish_interval()


@_command
@click.argument("to_m", metavar="DEPTH", type=float)
def odd_interval(client: "Client", to_m: float) -> "State":
    """End the next interval at DEPTH in metres."""
    return client.odd_interval(to_m)


@_command
def end_tray(client: "Client") -> "State":
    """End a short tray here."""
    return client.end_tray()


@_command
def longer_tray(client: "Client") -> "State":
    """Say at the end of a tray that it holds another interval."""
    return client.lengthen_tray()


@_command
@click.argument("true_m", metavar="DEPTH", type=float)
@click.option("--from-m", type=float, metavar="DEPTH", help="The top of the first scan that is at a wrong depth.")
@click.option("--yes", is_flag=True, help="Move the scans without asking.")
def shift(client: "Client", true_m: float, from_m: float | None, yes: bool) -> "State":
    """Correct the next depth to DEPTH in metres. With --from-m, scans move by as much."""
    seen, plan = client.state(), client.plan_shift(true_m, from_m)
    if from_m is not None and not yes:
        click.confirm(f"{plan.text} Shift them?", abort=True, err=True)
    shifted = client.shift(true_m, from_m, seen)
    if gap := plan.gap:
        say(f"{gap.from_m:.10g}-{gap.to_m:.10g} m has no scan: `handlens remote revisit` leads there.", err=True)
    return shifted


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
