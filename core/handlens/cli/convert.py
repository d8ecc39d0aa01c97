"""`handlens convert`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handlens.cli.file_batch import Batch, progress, reading_files, showing_bytes, text_output
from handlens.cli.guards import check_outputs, say
from handlens.errors import InputError
from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from handlens.spectra.collection import Spectra


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option(
    "--to",
    "kind",
    type=click.Choice(["csv", "rows", "envi"], case_sensitive=False),
    help="csv (the default): a column per spectrum. rows: CSV with a row each, and its place. envi: a library.",
)
@click.option("--out", metavar="FILE", type=Path, help="Write here, and not to standard output.")
@click.option("--step-nm", type=click.FloatRange(0.1, 100), metavar="NM", help="Interpolate to an even grid.")
@click.option("--keep-overlaps", is_flag=True, help="Where two detectors overlap, write both as measured.")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
@reading_files
def convert(
    files: tuple[Path, ...],
    kind: str | None,
    out: Path | None,
    step_nm: float | None,
    keep_overlaps: bool,
    overwrite: bool,
    options: ReadOptions,
) -> None:
    """Write the spectra of files and folders as one table or library: reflectance as a fraction, against nanometres.

    A file that cannot be read is reported, the rest are written, and the exit status is 1.
    """
    from handlens.exports.kinds import kind_to_write
    from handlens.exports.spectra import envi_pair, write_columns, write_envi, write_rows
    from handlens.exports.spool import spooling

    kind = kind_to_write(out, kind, ("csv", "rows", "envi"), "csv") if out else kind
    if kind == "envi" and not out:
        raise InputError("an ENVI library is two files; name it with --out NAME.sli")
    outputs = [] if not out else list(envi_pair(out)) if kind == "envi" else [out]
    batch = Batch(files, replace(options, keep_overlaps=keep_overlaps), outputs)
    check_outputs(outputs, batch.inputs(), overwrite)
    with spooling(out and out.parent, step_nm) as spool:
        with progress("spectra") as advance:
            for file, stream in batch.files():
                with batch.reporting():
                    spool.add(_counted(batch, file, stream(), advance))
        if spool.notice:
            say(spool.notice, err=True)
        if spool.count and out and kind == "envi":
            write_envi(spool, out)
        elif spool.count:
            with text_output(out) as output, showing_bytes(output) as table:
                (write_rows if kind == "rows" else write_columns)(spool, table)
    batch.finish()


def _counted(
    batch: Batch, file: Path, stream: Iterator["Spectra"], advance: Callable[[int], object]
) -> Iterator["Spectra"]:
    for spectra in stream:
        yield batch.warn(file, spectra)
        advance(len(spectra))
