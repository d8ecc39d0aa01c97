"""`handlens campaign`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handlens.cli.boundaries import identifier
from handlens.cli.file_batch import reading_files
from handlens.cli.guards import say
from handlens.errors import InputError
from handlens.files import check_output
from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from handlens.campaign.assembly import Campaign
    from handlens.campaign.folder import Register
    from handlens.campaign.logging_holes import Progress

_TABLES = "collars", "surveys", "assays", "geology", "codes"


@click.command()
@click.argument("sources", metavar="HOLES...", nargs=-1, type=Path)
@click.option("--out", metavar="FOLDER", type=Path, required=True, help="Where to write report.html and the tables.")
@click.option("--collars", metavar="TABLE", type=Path, help="Each hole's easting, northing and elevation.")
@click.option("--surveys", metavar="TABLE", type=Path, help="Each hole's depths, azimuths and dips.")
@click.option("--assays", metavar="TABLE", type=Path, help="Assays by hole, from and to.")
@click.option("--geology", metavar="TABLE", type=Path, help="Your own logs.")
@click.option("--codes", metavar="TABLE", type=Path, help="The company's codes, with descriptions and colours.")
@click.option("--samples", metavar="FILE", type=Path, multiple=True, help="Surface samples. May be repeated.")
@click.option(
    "--grid", metavar="EPSG:N", default="", help="The collars' map grid, to which GPS positions are converted."
)
@click.option("--name", "names", metavar="UNIT=NAME", multiple=True, help="Name a unit: U03=PHY. May be repeated.")
@click.option("--units", metavar="JSON", type=Path, help="Keep the codes of another folder's units.json.")
@click.option("--regroup", is_flag=True, help="Find the units afresh, and forget their codes and --name.")
@click.option("--colour-by", metavar="INDEX", help="What the report shows first beside the units, such as 2250W.")
@click.option("--section-azimuth", type=click.FloatRange(0, 360), metavar="DEGREES", help="The sections' direction.")
@click.option("--section-width", type=click.FloatRange(1, 1e7), metavar="METRES", help="The corridor of a section.")
@click.option("--level-to", metavar="INSTRUMENT", help="Level indices to this instrument, and not the coarsest.")
@click.option("--title", help="The report's title. The default is the folder's name.")
@click.option("--detail", metavar="LEVEL", help="As for handlens boundaries, like the six options after it.")
@click.option("--min-thickness", type=float, metavar="METRES")
@click.option("--model", metavar="NAME_OR_PATH")
@click.option("--preset", metavar="DEPOSIT")
@click.option("--minerals", metavar="A,B,...")
@click.option("--rules", metavar="TOML", type=Path)
@click.option("--grades", metavar="FILE", type=Path)
@click.option("--demo", is_flag=True, help="Write a small simulated campaign into FOLDER/inputs, and report on that.")
@click.option("--overwrite", is_flag=True, help="Replace files that were changed since, or that are not a campaign's.")
@reading_files
def campaign(sources: tuple[Path, ...], out: Path, demo: bool, options: ReadOptions, **given: Any) -> None:
    """Share units between drill holes, place them, check their quality, and write tables and one report.

    HOLES are hole tables, TSG data sets, scan stores, folders of spectra with a table of depths, or a folder of those.
    A hole that cannot be used is reported, the rest are delivered, and the exit status is 1.
    """
    from handlens.campaign.assembly import assemble, read_side_tables
    from handlens.campaign.folder import REGISTER_NAME
    from handlens.campaign.grids import checked_grid
    from handlens.campaign.logged_hole import Method
    from handlens.campaign.logging_holes import log_holes
    from handlens.campaign.quality import assess
    from handlens.campaign.sources import hole_sources
    from handlens.campaign.surface import read_surface
    from handlens.formats.holes import is_store
    from handlens.holes.finding.search import detail_level

    if demo and sources:
        raise InputError("--demo makes its own holes; leave out either it or the files")
    if not (demo or sources or given["samples"]):
        raise InputError("give the files of the holes or, to try it on a simulated campaign, --demo")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out names a folder")
    named = _demo(out / "inputs", given) if demo else sources
    names, grid = _unit_names(given["names"]), given["grid"] and checked_grid(given["grid"])
    detail = None if given["detail"] is None else detail_level(given["detail"])
    identify = identifier(*(given[name] for name in ("model", "preset", "minerals", "rules", "grades")))
    tables = read_side_tables(*(given[name] for name in _TABLES))
    register, known = _registers(out / REGISTER_NAME, given["units"], given["regroup"])
    others = [*given["samples"], *filter(None, (given[name] for name in (*_TABLES, "rules", "grades")))]
    written = {(out / name).resolve() for name in register.checksums}
    of_holes = hole_sources(named, others, written, options)
    quality = assess(of_holes, identify, reference_instrument=given["level_to"], options=options)
    _check_folder(out, register, [*quality.tables()], [*of_holes, *others], given["overwrite"])

    method, notes = Method(identify, quality, detail, given["min_thickness"]), list[str]()
    surface = read_surface(
        [*filter(is_store, of_holes), *given["samples"]], [*of_holes, *others, *written], method, options, notes
    )
    with _progress() as progress:
        logged = log_holes(of_holes, method, options, progress)
    for failure in (failures := [*logged.failures, *surface.failures]):
        say(f"Error: {failure}", err=True)
    if not (logged.holes or surface.samples):
        raise InputError("no hole or sample could be used, so nothing was written")
    whole = assemble(logged.holes, surface, quality, tables, grid=grid, known=known.units, names=names)
    whole.notes[:0] = [*(f"Left out {failure}." for failure in failures), *notes]
    _deliver(whole, out, register, given)
    for note in whole.notes[len(failures) :]:
        say(f"Note: {note}", err=True)
    _summarise(whole, out)
    if failures:
        raise SystemExit(1)


def _demo(folder: Path, given: dict[str, Any]) -> list[Path]:
    """Write the simulated campaign unless it is there, and give its files to the options that the user left out."""
    from handlens.campaign.demo import demo_files, write_demo

    files = demo_files(folder) if demo_files(folder).codes.exists() else write_demo(folder)
    given |= {name: given[name] or getattr(files, name) for name in (*_TABLES, "grid")}
    given["title"] = given["title"] or "A simulated campaign"
    return [files.store]


def _unit_names(pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"write --name as U03=PHY, not {wrong[0][:40]!r}")
    parts = (pair.partition("=") for pair in pairs)
    return {re.sub(r"^U(?=\d$)", "U0", code.strip().upper()): name.strip() for code, _, name in parts}


def _registers(own: Path, other: Path | None, regroup: bool) -> tuple["Register", "Register"]:
    """The folder's own register, and the one whose units are to be kept."""
    from handlens.campaign.folder import Register, read_register

    if other and regroup:
        raise InputError("--units keeps codes and --regroup forgets them; give one")
    register = read_register(own) if own.exists() else Register()
    return register, Register() if regroup else read_register(other) if other else register


def _check_folder(
    out: Path, register: "Register", quality_tables: list[str], inputs: list[Path], overwrite: bool
) -> None:
    from handlens.campaign.report import REPORT_NAME
    from handlens.campaign.tables import TABLES

    read = {file.resolve() for file in inputs}
    for name in (REPORT_NAME, *TABLES, *quality_tables):
        if (out / name).resolve() in read:
            raise InputError(f"{out / name} is an input, and a campaign writes a file of that name; give another --out")
        check_output(out / name, overwrite or register.is_as_written(out / name))


@contextmanager
def _progress() -> Iterator["Progress"]:
    from tqdm import tqdm

    with tqdm(desc="Logging", unit=" holes", delay=1, leave=False, disable=None) as bar:

        def show(done: int, expected: int) -> None:
            bar.total = expected
            bar.update(done - bar.n)

        yield show


def _deliver(whole: "Campaign", out: Path, register: "Register", given: dict[str, Any]) -> None:
    from handlens.campaign.folder import write_folder
    from handlens.campaign.report import REPORT_NAME, chosen_layer, write_report
    from handlens.campaign.report.layers import layers_of
    from handlens.campaign.sections import choose_sections
    from handlens.campaign.tables import table_writers

    sections = choose_sections(whole.placing.traces, given["section_azimuth"], given["section_width"])
    layers, title = layers_of(whole), given["title"] or out.resolve().name
    chosen = chosen_layer(layers, given["colour_by"], whole.notes)
    report = {REPORT_NAME: lambda path: write_report(whole, title, sections, layers, chosen, path)}
    write_folder(out, table_writers(whole) | report, whole.units.known, register)


def _summarise(whole: "Campaign", out: Path) -> None:
    from handlens.campaign.report import REPORT_NAME

    totals = {"hole": len(whole.holes), "surface sample": len(whole.surface.samples), "unit": len(whole.units.all)}
    counts = ", ".join(f"{count:,} {thing}{'s' * (count != 1)}" for thing, count in totals.items())
    say(f"{counts} (simulated)" if whole.simulated else counts)
    for unit, length_m, holes, _ in whole.unit_totals:
        words = ": ".join(filter(None, (unit.name, unit.description)))
        say(f"  {unit.code}  {length_m:9,.1f} m in {holes:3,} hole(s)  {words}")
    say(f"{len(whole.rescans):,} to rescan. Open {out / REPORT_NAME}; the tables are beside it.")
