"""`handlens identify`, `handlens rules` and `handlens indices`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handlens.cli.file_batch import Batch, progress, reading_files, text_output
from handlens.cli.guards import check_outputs, say
from handlens.errors import InputError
from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from handlens.identification.answer import Answer
    from handlens.spectra.collection import Details, Spectra

_Result = tuple[Path, "Details", "Answer"]


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--model", "model_name", metavar="NAME_OR_PATH", help="field (the default), paper, or a bundle's path.")
@click.option(
    "--preset",
    metavar="DEPOSIT",
    help="epithermal, porphyry or skarn, where clay and mica suggest alteration; "
    "or nickel-laterite, pegmatite, rare-earths, iron-ore or bauxite.",
)
@click.option("--minerals", metavar="A,B,...", help="The minerals or groups that may be named, beside the preset's.")
@click.option("--rules", "rules_path", metavar="TOML", type=Path, help="Your own alteration rules: see handlens rules.")
@click.option("--indices", "indices_path", metavar="CSV", type=Path, help="Your own indices: see handlens indices.")
@click.option("--grades", "grades_path", metavar="FILE", type=Path, help="Estimate grades: see handlens-train grades.")
@click.option("--wavelength-error-nm", type=float, metavar="NM", help="How far the axis may be off, if measured.")
@click.option("--plot", metavar="OUT", type=Path, help="Draw each scan with its evidence: .png, .svg or .pdf.")
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per spectrum.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a table with one row per spectrum.")
@click.option("--out", metavar="FILE", type=Path, help="Write the results to a .csv, .jsonl or .geojson file.")
@reading_files
def identify(
    files: tuple[Path, ...],
    model_name: str | None,
    preset: str | None,
    minerals: str | None,
    rules_path: Path | None,
    indices_path: Path | None,
    grades_path: Path | None,
    wavelength_error_nm: float | None,
    plot: Path | None,
    overwrite: bool,
    as_json: bool,
    as_csv: bool,
    out: Path | None,
    options: ReadOptions,
) -> None:
    """Name the minerals in spectrum files and folders: ASD, .sed, .sig, ENVI, TSG, USGS, tables and more.

    A file that cannot be read is reported, the rest are processed, and the exit status is 1.
    """
    from handlens.api import load_identifier

    kind = _output_kind(out, as_json, as_csv)
    outputs = [path for path in (out, plot) if path]
    batch = Batch(files, options, outputs)
    if plot:
        from handlens.plots.answer import check_plot

        check_plot(plot, 1)
    check_outputs(outputs, chain(batch.inputs(), filter(None, [indices_path, grades_path])), overwrite)
    identifier = load_identifier(model_name, preset, minerals, rules_path, indices_path, grades_path)
    results = _results(
        batch, partial(identifier.answers, wavelength_error_nm=wavelength_error_nm), prints=not (out or as_csv)
    )
    if plot:
        results = _plotted(results, plot)
    if kind:
        elements = [element.name for element in identifier.grades.elements] if identifier.grades else []
        _write(results, kind, out, [key for index in identifier.indices for key in index.keys], elements)
    else:
        _print(results)
    batch.finish()


def _output_kind(out: Path | None, as_json: bool, as_csv: bool) -> str | None:
    """The kind of results to write, or None for the text that a geologist reads."""
    if as_json and as_csv:
        raise InputError("give --json or --csv, and not both")
    asked = "jsonl" if as_json else "results" if as_csv else None
    if not out:
        return asked
    from handlens.exports.kinds import RESULT_KINDS, kind_to_write

    return kind_to_write(out, asked, RESULT_KINDS)


def _results(batch: Batch, answers: Callable[["Spectra"], list["Answer"]], prints: bool) -> Iterator[_Result]:
    """Answer a batch in order. Files of one spectrum are identified many at a time, which is several times faster."""
    from collections import deque

    from handlens.spectra.collection import in_blocks

    sources: deque[Path] = deque()

    def read() -> Iterator["Spectra"]:
        for file, stream in batch.files():
            with batch.reporting():
                for spectra in stream():
                    sources.extend([file] * len(spectra))
                    yield spectra

    with progress("spectra", prints=prints) as advance:
        for block in in_blocks(read()):
            for details, answer in zip(block.details, answers(block), strict=True):
                yield sources.popleft(), details, answer
            advance(len(block))


def _plotted(results: Iterator[_Result], plot: Path) -> Iterator[_Result]:
    from handlens.plots.answer import check_plot, plot_answers

    answers = []
    for result in results:
        answers.append(result[2])
        check_plot(plot, len(answers))
        yield result
    if answers:
        plot_answers(answers, plot)


def _print(results: Iterator[_Result]) -> None:
    from handlens.formats.marks import marked
    from handlens.identification.report import describe

    for _, details, answer in results:
        name = marked(answer.id or "", details._replace(saturated=()))  # the answer itself speaks of saturation
        say("\n  ".join([name, *describe(answer)]))


def _write(
    results: Iterator[_Result], kind: str, out: Path | None, own_indices: list[str], elements: list[str]
) -> None:
    from handlens.exports.results import PLACE_COLUMNS, detail_fields, write_results
    from handlens.grades.estimate import grade_columns

    if (first := next(results, None)) is None:
        return
    records = (
        (answer, {"file": str(file)} | detail_fields(details)) for file, details, answer in chain([first], results)
    )
    columns = ("id", "file", *PLACE_COLUMNS, "simulated", "note")
    with text_output(out) as file:
        if not write_results(
            records, file, kind, columns, own_indices, own_columns=True, later_columns=grade_columns(elements)
        ):
            raise InputError(f"none of the spectra has a position, so {out} was not written")


@click.command("rules")
def print_rules() -> None:
    """Print the alteration rules, to save and edit for identify --rules."""
    from handlens.identification.alteration import SHIPPED_RULES

    click.echo(SHIPPED_RULES.read_text(encoding="utf-8"), nl=False)


@click.command("indices")
def print_indices() -> None:
    """Print a table of example indices, to save and edit for identify --indices."""
    from handlens.formats.index_table import EXAMPLE_TABLE

    click.echo(EXAMPLE_TABLE.read_text(encoding="utf-8"), nl=False)
