"""`handlens scans backup`, `restore`, `merge` and `repair`."""

from pathlib import Path

import click

from handlens.cli.guards import check_outputs, say
from handlens.cli.store_options import existing_file, read_store, store_option, store_to_write
from handlens.cli.stored_holes import tell_of_namesakes
from handlens.errors import InputError
from handlens.store import repair as repairing
from handlens.store.backup import add_from, back_up
from handlens.store.scans import ScanStore


@click.command()
@click.argument("out", metavar="OUT", type=Path)
@store_option
@click.option("--overwrite", is_flag=True, help="Replace the backup if it exists.")
def backup(out: Path, path: Path, overwrite: bool) -> None:
    """Copy the store to one checked file, even while it is in use."""
    check_outputs([out], [existing_file(path)], overwrite)

    def write(store: ScanStore) -> int:
        if out.exists() and store.path != existing_file(path):
            raise InputError(f"{out} was kept, as it may have what the store has lost: restore it, or use a new name")
        return back_up(store, out)

    say(f"{read_store(path, write):,} scans backed up to {out}.")


@click.command()
@click.argument("source", metavar="BACKUP", type=Path)
@store_option
def restore(source: Path, path: Path) -> None:
    """Bring back every record of a backup. Newer ones stay, and an empty store goes on as the one backed up."""
    _add(source, path, restoring=True)


@click.command()
@click.argument("source", metavar="OTHER", type=Path)
@store_option
def merge(source: Path, path: Path) -> None:
    """Add the scans and the work of another store, such as a tablet's. That one is left as it is."""
    _add(source, path, restoring=False)


@click.command()
@store_option
def repair(path: Path) -> None:
    """Check the whole store and, if it is damaged, replace it by one with every sound record."""
    if not _repair_if_damaged(existing_file(path)):
        say("No damage was found.")


def _repair_if_damaged(file: Path) -> bool:
    if not repairing.damage_in(file):
        return False
    repaired = repairing.repair(file)
    say(f"{file} was damaged, and is kept as {repaired.damaged_file}. {repaired}")
    return True


def _add(source: Path, path: Path, *, restoring: bool) -> None:
    source, file = existing_file(source), store_to_write(path)
    _repair_if_damaged(file)
    with ScanStore(file) as store:
        added = add_from(store, source, restoring=restoring)
        say(f"{added:,} scans added to {file}, which now has {store.count():,}.")
        tell_of_namesakes(store)
