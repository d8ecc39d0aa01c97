"""What the commands that use a scan store share: how it is named, and how it is searched."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from handlens.cli.guards import say
from handlens.errors import InputError
from handlens.store.paths import DATA_FOLDER, STORE_NAME

if TYPE_CHECKING:
    from handlens.store.scans import ScanStore
    from handlens.store.search import Search

_Result = TypeVar("_Result")
_DAY = click.DateTime(["%Y-%m-%d"])
store_option = click.option(
    "--store",
    "path",
    metavar="PATH",
    type=Path,
    default=lambda: DATA_FOLDER if DATA_FOLDER.exists() and not Path(STORE_NAME).exists() else STORE_NAME,
    help=f"A store, or its folder. The default is {STORE_NAME} here or, on a handheld, its own.",
)
_SEARCH_OPTIONS = (
    click.option("--number", "sequence", type=click.IntRange(1, 2**62), metavar="N", help="One scan, by its number."),
    click.option("--id", "scan_id", metavar="ID", help="One scan, by the start of its id."),
    click.option("--hole", metavar="NAME"),
    click.option("--from-m", type=float, metavar="DEPTH", help="Intervals that reach below this depth."),
    click.option("--to-m", type=float, metavar="DEPTH", help="Intervals that start above this depth."),
    click.option("--sample", metavar="TEXT", help="Part of a sample's or standard's name."),
    click.option("--mineral", metavar="NAME", help="A mineral or group that was confirmed, or else is in the answer."),
    click.option("--status", metavar="STATUS", help="identified, unanswered, or a decline such as too_dark."),
    click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="From this day, in this computer's time zone."),
    click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="To this day, included."),
    click.option(
        "--counting", is_flag=True, default=None, help="Leave out rescanned, discarded, duplicate and standard scans."
    ),
    click.option("--conflicts", "showing", flag_value="conflicts", help="Scans with edits that disagree."),
)


def search_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed((store_option, *_SEARCH_OPTIONS)):
        command = option(command)
    return command


def existing_file(path: Path) -> Path:
    """The file of a store that must exist."""
    from handlens.store.database import REPAIRED, beside

    file = _store_file(path)
    if not (file.is_file() or beside(file, REPAIRED).is_file()):
        raise InputError(f"there is no scan store at {path}: name one with --store")
    return file


def existing_store(path: Path) -> "ScanStore":
    from handlens.store.scans import ScanStore

    return ScanStore(existing_file(path))


def read_store(path: Path, work: Callable[["ScanStore"], _Result]) -> _Result:
    """Do work that only reads. On a damaged store it is done with the sound records, and the exit status is 1."""
    from handlens.store.repair import despite_damage

    problems: list[str] = []

    def warn(problem: str) -> None:
        say(f"Error: {problem}", err=True)
        problems.append(problem)

    result = despite_damage(existing_file(path), work, warn)
    if problems:
        click.get_current_context().call_on_close(partial(sys.exit, 1))
    return result


def search_in(store: "ScanStore", terms: dict[str, Any]) -> "Search":
    """The search that the values of the search options ask for."""
    from handlens.store.hole_changes import hole_named
    from handlens.store.search import Search

    fields = terms | {name: terms[name].date() for name in ("since", "until") if terms[name]}
    if terms["hole"]:
        fields["hole"] = hole_named(store, terms["hole"])
    return Search(**{name: value for name, value in fields.items() if value is not None})


def store_to_write(path: Path) -> Path:
    """The file of a store that may not exist yet. Its folder is made."""
    file = _store_file(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def _store_file(path: Path) -> Path:
    """A store may be named by its folder. A new name is a folder's unless it has a suffix."""
    return path / STORE_NAME if path.is_dir() or not (path.suffix or path.exists()) else path
