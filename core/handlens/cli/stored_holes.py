"""`handlens scans holes`, `rename`, `join` and `part`."""

from pathlib import Path

import click

from handlens.cli.guards import say
from handlens.cli.store_options import existing_store, read_store, store_option
from handlens.store import hole_changes
from handlens.store.hole_changes import hole_named
from handlens.store.scans import ScanStore


@click.command("holes")
@store_option
def list_holes(path: Path) -> None:
    """List the holes, with their depths and instruments."""
    say("\n".join(read_store(path, hole_changes.describe_holes)) or "The store has no holes.")


@click.command()
@click.argument("hole")
@click.argument("new_name", metavar="NAME")
@store_option
def rename(hole: str, new_name: str, path: Path) -> None:
    """Give a hole another name. Its handheld follows at the next sync."""
    with existing_store(path) as store:
        say(f"{hole_changes.rename_hole(store, hole_named(store, hole), new_name):,} scans are now of {new_name}.")


@click.command()
@click.argument("holes", metavar="HOLE [OTHER]...", nargs=-1, required=True)
@store_option
def join(holes: tuple[str, ...], path: Path) -> None:
    """Make several holes one, under the first's name. One name alone joins every handheld's hole of that name."""
    with existing_store(path) as store, store.writing():
        names = hole_changes.namesakes(store).get(holes[0], []) if len(holes) == 1 else []
        name = hole_changes.join_holes(store, names or [hole_named(store, hole) for hole in holes])
    say(f"They are now one hole, {name}.")


@click.command()
@click.argument("hole")
@store_option
def part(hole: str, path: Path) -> None:
    """Part a hole that was joined, into what each handheld took."""
    with existing_store(path) as store:
        hole_changes.part_hole(store, hole_named(store, hole))
        tell_of_namesakes(store)


def tell_of_namesakes(store: ScanStore) -> None:
    for given, names in hole_changes.namesakes(store).items():
        say(f"Several holes were named {given}, and are kept apart: {', '.join(names)}.")
        say("  See handlens scans holes, and rename or join them.")
