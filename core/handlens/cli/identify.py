"""`handlens identify`, `handlens rules` and `handlens indices`."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from handlens.cli.file_batch import Batch, progress, reading_files, text_output
from handlens.cli.guards import check_outputs, say
from handlens.errors import InputError
from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from handlens.exports.results import Line, Results
    from handlens.identification.answer import Answer, Answers
    from handlens.identification.identifier import Identifier
    from handlens.spectra.collection import Details, Spectra

# Another process takes most of a second to start.
_LONG_SPECTRA, _LONG_BYTES = 2500, 30_000_000
_Block = tuple[list[str], "Spectra"]  # with each spectrum's file
_Answered = tuple[str, "Details", "Answer"]
_Answering = Callable[["Spectra"], "Answers"]
_Words = TypeVar("_Words")
_Wording = Callable[[Iterable[_Answered]], list[_Words]]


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
    answer = partial(identifier.answers, wavelength_error_nm=wavelength_error_nm)
    drawn: list[Answer] = []
    if plot:
        answer = partial(_kept_for_plot, answer, drawn, plot)
    worded = partial(_worded, batch, answer, shares=not plot, prints=not (out or as_csv))
    if kind:
        results = _results_of(identifier, kind)
        _write(worded(partial(_lines, results)), results, out)
    else:
        for text in worded(_texts):
            say(text)
    if plot and drawn:
        from handlens.plots.answer import plot_answers

        plot_answers(drawn, plot)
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


def _worded(
    batch: Batch, answer: _Answering, word: _Wording[_Words], *, shares: bool, prints: bool
) -> Iterator[_Words]:
    """Answer and word a batch in order. One that `shares` its work may use the other cores."""
    job, blocks = partial(_worded_block, answer, word), _blocks(batch)
    with progress("spectra", prints=prints) as advance:
        for done in _shared_if_long(job, blocks, batch) if shares else map(job, blocks):
            yield from done
            advance(len(done))


def _shared_if_long(
    job: Callable[[_Block], list[_Words]], blocks: Iterator[_Block], batch: Batch
) -> Iterator[list[_Words]]:
    """Do the job for each block, on all cores once the size of the files or the count of spectra shows it to pay."""
    is_long, count = sum(file.stat().st_size for file in batch.inputs() if file.is_file()) > _LONG_BYTES, 0
    for block in blocks:
        if is_long or count >= _LONG_SPECTRA:
            from handlens.other_cores import map_on_all_cores

            yield from map_on_all_cores(job, chain([block], blocks))
        else:
            yield (done := job(block))
            count += len(done)


def _blocks(batch: Batch) -> Iterator[_Block]:
    """Files of one spectrum are identified many at a time, which is several times faster."""
    from handlens.spectra.collection import in_blocks

    sources: deque[str] = deque()

    def read() -> Iterator["Spectra"]:
        for file, stream in batch.files():
            with batch.reporting():
                for spectra in stream():
                    sources.extend([str(file)] * len(spectra))
                    yield spectra

    return (([sources.popleft() for _ in block.ids], block) for block in in_blocks(read()))


def _worded_block(answer: _Answering, word: _Wording[_Words], block: _Block) -> list[_Words]:
    files, spectra = block
    return word(zip(files, spectra.details, answer(spectra), strict=True))


def _kept_for_plot(answer: _Answering, drawn: list["Answer"], plot: Path, spectra: "Spectra") -> "Answers":
    from handlens.plots.answer import check_plot

    check_plot(plot, len(drawn) + len(spectra))
    drawn += (answers := answer(spectra))
    return answers


def _texts(answered: Iterable[_Answered]) -> list[str]:
    from handlens.formats.marks import marked
    from handlens.identification.report import describe

    # The answer itself speaks of saturation.
    return [
        "\n  ".join([marked(answer.id or "", details._replace(saturated=())), *describe(answer)])
        for _, details, answer in answered
    ]


def _lines(results: "Results", answered: Iterable[_Answered]) -> list["Line"]:
    from handlens.exports.results import detail_fields

    return [results.line(answer, {"file": file} | detail_fields(details)) for file, details, answer in answered]


def _results_of(identifier: "Identifier", kind: str) -> "Results":
    from handlens.exports.results import PLACE_COLUMNS, Results
    from handlens.grades.estimate import grade_columns

    elements = [element.name for element in identifier.grades.elements] if identifier.grades else []
    own_indices = [key for index in identifier.indices for key in index.keys]
    return Results(kind, ("id", "file", *PLACE_COLUMNS, "simulated", "note"), own_indices, grade_columns(elements))


def _write(lines: Iterator["Line"], results: "Results", out: Path | None) -> None:
    if (first := next(lines, None)) is None:
        return
    with text_output(out) as file:
        if not results.write(chain([first], lines), file, own_columns=True):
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
