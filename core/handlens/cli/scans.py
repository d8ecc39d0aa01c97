"""`handlens scans`: listing, editing and identifying again."""

import json
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handlens.cli.guards import say
from handlens.cli.lazy_group import LazyGroup
from handlens.cli.store_options import existing_store, read_store, search_in, search_options, store_option
from handlens.errors import InputError
from handlens.identification.answer import Answer

if TYPE_CHECKING:
    from handlens.store.records import Entry
    from handlens.store.scans import ScanStore

_json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON each.")


_HOMES = {
    "backup": "store_care:backup",
    "export": "import_export:export_scans",
    "holes": "stored_holes:list_holes",
    "import": "import_export:import_files",
    "join": "stored_holes:join",
    "merge": "store_care:merge",
    "part": "stored_holes:part",
    "rename": "stored_holes:rename",
    "repair": "store_care:repair",
    "restore": "store_care:restore",
}


@click.group(cls=LazyGroup, homes=_HOMES)
def scans() -> None:
    """List, edit, import, export, back up and repair stored scans."""


@scans.command("list")
@search_options
@_json_option
def list_scans(path: Path, as_json: bool, **terms: Any) -> None:
    """List the scans that meet every option given, in the order taken. A time with a ? cannot be trusted."""
    from handlens.store.summary import describe_entry

    listed: set[str] = set()  # damage makes it start again

    def list_them(store: "ScanStore") -> None:
        for entry in store.entries(search_in(store, terms)):
            if entry.id not in listed:
                say(_to_json(store, entry) if as_json else describe_entry(entry))
                listed.add(entry.id)

    read_store(path, list_them)
    if not listed:
        say("No scan matches.", err=True)


@scans.command()
@search_options
@click.option("--model", "model_name", metavar="NAME_OR_PATH", help="A shipped model or a bundle, if not the default.")
@click.option("--preset", metavar="DEPOSIT", help="As for handlens identify.")
@click.option("--minerals", metavar="A,B,...", help="As for handlens identify.")
@click.option("--indices", "indices_path", metavar="CSV", type=Path, help="As for handlens identify.")
@click.option("--grades", "grades_path", metavar="FILE", type=Path, help="As for handlens identify.")
@click.option("--again", is_flag=True, help="Include scans whose newest answer is already this model's.")
def reidentify(
    path: Path,
    model_name: str | None,
    preset: str | None,
    minerals: str | None,
    indices_path: Path | None,
    grades_path: Path | None,
    again: bool,
    **terms: Any,
) -> None:
    """Identify stored scans again, keep their earlier answers, and list those that change.

    It can be interrupted, and goes on from there when run again.
    """
    from tqdm import tqdm

    from handlens.api import load_identifier
    from handlens.store.answering import answer_and_store
    from handlens.store.summary import stored_minerals

    identifier = load_identifier(model_name, preset, minerals or None, indices=indices_path, grades=grades_path)
    done = changed = skipped = 0
    with existing_store(path) as store:
        for entry in tqdm(store.entries(search_in(store, terms)), unit=" scans", disable=None, leave=False):
            newest = entry.answers[-1] if entry.answers else None
            if (
                newest
                and newest.model == identifier.model.identity
                and (not identifier.grades or newest.answer.grade_model == identifier.grades.identity)
                and not (again or preset or minerals or indices_path)
            ):
                skipped += 1
                continue
            spots = [store.scan(scan_id) for scan_id in newest.mean_of] if newest else []
            answer_and_store(identifier, store, store.scan(entry.id), spots)
            was, now = stored_minerals(entry), stored_minerals(store.entry(entry.id))
            done += 1
            if was != now:
                changed += 1
                mark = " [SIMULATED]" if entry.simulated else ""
                tqdm.write(f"{entry.sequence:6}  {entry.place}{mark}: {was} -> {now}")
    say(f"{identifier.model.identity}: {done} identified, {changed} changed, {skipped} already done.")


@scans.command()
@search_options
@click.option("--name", metavar="TEXT", help="Rename the sample.")
@click.option("--depths", nargs=2, type=float, metavar="FROM TO", help="Move it, in metres.")
@click.option("--note", metavar="TEXT", help="Replace the note.")
@click.option("--tags", metavar="A,B,...", help="Replace the tags.")
@click.option("--confirm", metavar="A,B,...", help="The minerals that you vouch for, strongest first.")
@click.option("--discard/--restore", default=None, help="Stop it counting, or make it count again.")
def edit(
    path: Path,
    name: str | None,
    depths: tuple[float, float] | None,
    note: str | None,
    tags: str | None,
    confirm: str | None,
    discard: bool | None,
    **terms: Any,
) -> None:
    """Edit the one scan that the search options find. The edit reaches other stores at the next sync."""
    from handlens.store.records import Standing
    from handlens.store.summary import describe_entry

    with existing_store(path) as store:
        found = list(islice(store.entries(search_in(store, terms)), 6))
        if len(found) != 1:
            some = "".join(f"\n  --id {entry.id[:8]}{describe_entry(entry)}" for entry in found)
            raise InputError(f"several scans match, among them:{some}" if found else "no scan matches")
        [entry] = found
        place = entry.place if name is None else replace(entry.place, sample=name.strip() or None)
        given = [field for field, typed in (("sample", name), ("interval", depths)) if typed is not None]
        store.edit(
            entry.id,
            place=replace(place, from_m=depths[0], to_m=depths[1]) if depths else place if given else None,
            settle=given,
            standing=None if discard is None else Standing.DISCARDED if discard else Standing.KEPT,
            note=note,
            tags=_words(tags),
            confirmed=_words(confirm),
        )
        entry = store.entry(entry.id)
    say("\n".join([describe_entry(entry), *entry.note.splitlines()]))


@scans.command()
@store_option
@_json_option
def checks(path: Path, as_json: bool) -> None:
    """List the wavelength checks, newest first."""
    from handlens.store.summary import describe_check

    with existing_store(path) as store:
        for check in store.wavelength_checks():
            record: dict[str, Any] = vars(check) | {"calibration": check.calibration}
            measurement = record.pop("measurement")
            record |= {"serial_number": measurement.instrument.serial_number, "simulated": measurement.simulated}
            say(_dumps(record) if as_json else describe_check(check))


def _words(typed: str | None) -> list[str] | None:
    return None if typed is None else [word.strip() for word in typed.split(",") if word.strip()]


def _to_json(store: "ScanStore", entry: "Entry") -> str:
    return _dumps(vars(entry) | {"edits": store.edits(entry.id)})


def _dumps(record: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        return (
            value.isoformat()
            if isinstance(value, datetime)
            else value.to_dict()
            if isinstance(value, Answer)
            else vars(value)
        )

    return json.dumps(record, default=plain)
