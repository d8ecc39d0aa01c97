"""`handlens-train grades` and `level`. They need neither the USGS library nor Keras."""

import importlib.util
from pathlib import Path

import click

from handlens.cli.file_batch import reading_files
from handlens.cli.guards import check_outputs, say
from handlens.errors import HandlensError, InputError
from handlens.files import whole_text_file
from handlens.formats.options import ReadOptions

_spectra_argument = click.argument("spectra", metavar="SPECTRA...", nargs=-1, required=True, type=Path)
_simulated_option = click.option("--include-simulated", is_flag=True, help="Use simulated scans too.")
_out_option = click.option("--out", required=True, metavar="FILE", type=Path, help="The grade file to write.")
_overwrite_option = click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")


@click.command(short_help="Calibrate grades on your assays.")
@_spectra_argument
@click.option("--assays", "tables", required=True, multiple=True, metavar="TABLE", type=Path, help="May be repeated.")
@click.option("--columns", required=True, metavar="A,B,...", help="The elements to estimate, with or without units.")
@click.option("--group", metavar="COLUMN", help="What to hold out together in validation.  [default: the hole]")
@click.option("--range-nm", nargs=2, type=float, metavar="LOW HIGH", help="Use only these.  [default: 400 2450]")
@click.option("--instrument", metavar="NAME", help="The model and serial number, where the files give none.")
@click.option(
    "--suggest", "count", type=click.IntRange(0, 500), default=10, show_default=True, help="Samples to assay next."
)
@_simulated_option
@_out_option
@click.option("--report", "report_path", metavar="HTML", type=Path, help="[default: beside FILE, as .html]")
@_overwrite_option
@reading_files
def grades(
    spectra: tuple[Path, ...],
    tables: tuple[Path, ...],
    columns: str,
    group: str | None,
    range_nm: tuple[float, float] | None,
    instrument: str | None,
    count: int,
    include_simulated: bool,
    out: Path,
    report_path: Path | None,
    overwrite: bool,
    options: ReadOptions,
) -> None:
    """Learn to estimate grades from spectrum files, folders or scan stores, and a table of their assays.

    The table names spectra in a column sample_id, or gives holes and depths.
    """
    _require_libraries()
    from tqdm import tqdm

    from handlens.grades.file import MOST_ELEMENTS, read_grades, write_grades
    from handlens_training.grades import report
    from handlens_training.grades.assay_table import read_assays
    from handlens_training.grades.calibrating import calibrate
    from handlens_training.grades.gathering import gather
    from handlens_training.grades.kernels import CANDIDATES
    from handlens_training.grades.site_scans import USUAL_RANGE_NM, read_site_scans
    from handlens_training.grades.suggesting import suggest

    elements = list(dict.fromkeys(filter(None, map(str.strip, columns.split(",")))))
    if not 0 < len(elements) <= MOST_ELEMENTS or not all(len(one) <= 100 and one.isprintable() for one in elements):
        raise InputError(f"--columns takes 1 to {MOST_ELEMENTS} headings of the assay table, such as Ni,Fe")
    report_path = report_path or out.with_suffix(".html")
    check_outputs([out, report_path], [*spectra, *tables], overwrite)
    assays = read_assays(tables, elements, group)
    site = read_site_scans(spectra, options, include_simulated, [*tables, out, report_path])
    gathered = gather(site, assays, group, range_nm or USUAL_RANGE_NM, instrument and " ".join(instrument.split()))
    for note in gathered.notes:
        say(note)
    with tqdm(total=len(elements) * len(CANDIDATES), desc="Calibrating", disable=None, leave=False) as bar:
        model, validations = calibrate(gathered.samples, _name_of(out), bar.update)
    write_grades(model, out)
    model, names = read_grades(out), [str(scan) for scan in gathered.unassayed]
    suggested = [names[row] for row in suggest(model, gathered.unassayed_absorbance, names, count)]
    with whole_text_file(report_path) as file:
        file.write(report.render(model, gathered, validations, suggested))
    say(f"{f'Errors, validated by {gathered.samples.grouped_by}':40}{'Estimate':>10}{'PLS':>10}{'Mean':>10}")
    for one in validations:
        element = one.element
        title = f"  {element.name} ({element.unit})" if element.unit else f"  {element.name}"
        errors = "".join(f"{report.figure(e):>10}" for e in (element.error, one.error_of_pls, element.error_of_mean))
        say(f"{title:40}{errors}" + ("" if element.regressions else "  the spectra cannot predict it: never shown"))
    if suggested:
        say(f"Assay next: {'; '.join(suggested)}")
    if not any(source.name for source in model.sources):
        say("The files name no instrument. To use this on a handheld that took them, add --instrument.")
    say(f"Wrote {out} ({model.identity}) and {report_path}")


@click.command(short_help="Let a grade file serve another instrument.")
@click.argument("grade_file", metavar="GRADES", type=Path)
@_spectra_argument
@click.option(
    "--reference",
    "references",
    required=True,
    multiple=True,
    metavar="SPECTRA",
    type=Path,
    help="The same samples on the calibration's own instrument. May be repeated.",
)
@_simulated_option
@_out_option
@_overwrite_option
@reading_files
def level(
    grade_file: Path,
    spectra: tuple[Path, ...],
    references: tuple[Path, ...],
    include_simulated: bool,
    out: Path,
    overwrite: bool,
    options: ReadOptions,
) -> None:
    """Level the instrument that took SPECTRA, from five or more samples that the calibration's has scanned too.

    The samples need no assays. The new file serves both instruments.
    """
    _require_libraries()
    from handlens.grades.file import read_grades, write_grades
    from handlens_training.grades import levelling
    from handlens_training.grades.site_scans import read_site_scans

    check_outputs([out], [grade_file, *spectra, *references], overwrite)
    model = read_grades(grade_file)
    own, other = (read_site_scans(paths, options, include_simulated) for paths in (references, spectra))
    model, notes = levelling.level(model, own, other)
    write_grades(model, out)
    for note in (*own.notes, *other.notes, *notes, f"Wrote {out} ({read_grades(out).identity})"):
        say(note)


def _name_of(out: Path) -> str:
    return "".join(filter(str.isprintable, out.stem))[:60] or "grades"


def _require_libraries() -> None:
    if not all(map(importlib.util.find_spec, ("jinja2", "sklearn"))):
        raise HandlensError("calibrating needs scikit-learn and Jinja: run pip install '.[grades]' in the checkout")
