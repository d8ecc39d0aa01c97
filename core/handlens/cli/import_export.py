"""`handlens scans import` and `handlens scans export`."""

from dataclasses import replace
from datetime import timedelta, timezone
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handlens.cli.file_batch import Batch, counted, progress, reading_files
from handlens.cli.guards import check_outputs, say
from handlens.cli.store_options import (
    existing_file,
    read_store,
    search_in,
    search_options,
    store_option,
    store_to_write,
)
from handlens.exports.kinds import RESULT_KINDS, SPECTRUM_KINDS, kind_to_write
from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from handlens.store.scans import ScanStore

_KINDS = RESULT_KINDS + SPECTRUM_KINDS


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@store_option
@click.option("--hole", metavar="NAME", help="The hole of spectra with depths, in place of the file's.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Tag each new scan. May be repeated.")
@click.option(
    "--utc-offset",
    "offset_h",
    type=click.FloatRange(-12, 14),
    metavar="HOURS",
    help="The zone of times that name none, if it is not this computer's.",
)
@click.option("--model", "model_name", metavar="NAME_OR_PATH", help="A shipped model or a bundle, if not the default.")
@click.option("--preset", metavar="DEPOSIT", help="As for handlens identify.")
@click.option("--indices", "indices_path", metavar="CSV", type=Path, help="As for handlens identify.")
@click.option("--grades", "grades_path", metavar="FILE", type=Path, help="As for handlens identify.")
@reading_files
def import_files(
    files: tuple[Path, ...],
    path: Path,
    hole: str | None,
    tags: tuple[str, ...],
    offset_h: float | None,
    model_name: str | None,
    preset: str | None,
    indices_path: Path | None,
    grades_path: Path | None,
    options: ReadOptions,
) -> None:
    """Add the spectra of files and folders to a store, which is created if absent, and identify them.

    It is safe to run again. A spectrum that was imported before is not added twice, but takes any name, hole, depth,
    time or position that has been corrected.
    """
    from handlens.api import load_identifier
    from handlens.store.importing import Importer
    from handlens.store.scans import ScanStore

    identifier = load_identifier(model_name, preset, indices=indices_path, grades=grades_path)
    zone = None if offset_h is None else timezone(timedelta(hours=offset_h))
    batch = Batch(files, replace(options, details_needed=True))
    store_path = store_to_write(path)
    with ScanStore(store_path) as store:
        importer, sound = Importer(store, identifier, hole=hole, tags=tags, zone=zone), []
        for file, stream in counted(batch.files(), "files read"):
            with batch.reporting():
                importer.survey(file, stream())
                sound.append((file, stream))
        with progress("spectra") as advance:
            for file, stream in sound:
                with batch.reporting():
                    for spectra in importer.add(file, stream()):
                        advance(len(batch.warn(file, spectra)))
        importer.finish()
    corrected = f" {len(importer.corrected):,} corrected," if importer.corrected else ""
    say(f"{importer.added:,} imported,{corrected} {importer.known:,} already in {store_path}.")
    batch.finish()


@click.command("export")
@click.argument("out", metavar="OUT", type=Path)
@click.option(
    "--to",
    "kind",
    type=click.Choice(_KINDS, case_sensitive=False),
    help="Unless given, by OUT's suffix: .csv results, .jsonl, .geojson or .sli. spectra and rows are CSV too.",
)
@search_options
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
def export_scans(out: Path, kind: str | None, path: Path, overwrite: bool, **terms: Any) -> None:
    """Write the answers, spectra or positions of the scans that meet every option given."""
    from handlens.exports import scans

    kind = kind_to_write(out, kind, _KINDS)

    def export(store: "ScanStore") -> int:
        check_outputs([out], [store.path, existing_file(path)], overwrite)
        search = search_in(store, terms)
        if kind in RESULT_KINDS:
            return scans.export_results(store, counted(store.entries(search), "scans"), out, kind, overwrite=overwrite)
        found = counted(store.scans(search), "scans")
        return scans.export_scans(store, found, out, kind, overwrite=overwrite, notify=partial(say, err=True))

    count = read_store(path, export)
    say(f"{count:,} scan(s) {'with a position ' * (kind == 'geojson')}written to {out}.")
