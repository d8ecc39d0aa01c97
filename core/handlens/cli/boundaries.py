"""`handlens boundaries`."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import handlens
from handlens.cli.file_batch import counted, reading_files
from handlens.cli.guards import check_outputs
from handlens.errors import HandlensError, InputError, describe_error
from handlens.formats.options import ReadOptions

if TYPE_CHECKING:
    from handlens.holes.finding.search import ContactSearch
    from handlens.holes.hole import Hole
    from handlens.identification.answer import Answer
    from handlens.plots.strip_log import Layout

_TRACKS = "colour, hull, minerals, al-oh, grades, scan, rescan, clusters, log, domains, contacts"


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--hole", "names", metavar="NAME", multiple=True, help="Only this hole. May be repeated.")
@click.option("--depths", metavar="TABLE", type=Path, help="A folder's table of depths, if it is not depths.csv there.")
@click.option(
    "--detail", metavar="LEVEL", help="major, normal, fine, or 0 to 1. The default is the saved one, or normal."
)
@click.option("--min-thickness", type=float, metavar="METRES", help="Find domains down to this, and none thinner.")
@click.option("--composite", "composite_m", type=float, metavar="METRES", help="Average to intervals of this length.")
@click.option("--range-nm", nargs=2, type=float, metavar="LOW HIGH", help="Compare only these wavelengths.")
@click.option("--signal", type=click.Choice(["reflectance", "hull"]), default="reflectance", help="What to compare.")
@click.option("--method", type=click.Choice(["default", "paper"]), default="default", help="paper is as published.")
@click.option("--alpha", "alphas", type=float, multiple=True, help="Paper: a threshold. May be repeated.")
@click.option("--m1", type=float, help="Paper: the samples at which a weight is a half (10).")
@click.option("--m2", type=float, help="Paper: the samples over which weights fall (2).")
@click.option("--distance", type=click.Choice(["covariance", "euclidean"]), help="Paper: covariance unless given.")
@click.option("--weighted/--unweighted", default=None, help="Paper: the weighted scan, or the standard one.")
@click.option("--padding", type=int, help="Paper: the copies of each end sample (4).")
@click.option("--k-means", is_flag=True, help="Add the paper's comparison, with k chosen by BIC.")
@click.option("--clusters", type=int, metavar="K", help="Add k-means with this k.")
@click.option("--model", metavar="NAME_OR_PATH", help="The model that names the minerals, in place of the default.")
@click.option("--preset", metavar="DEPOSIT", help="Name only this kind of deposit's minerals: see handlens identify.")
@click.option("--minerals", metavar="A,B,...", help="The minerals or groups that may be named, beside the preset's.")
@click.option("--rules", metavar="TOML", type=Path, help="Your own alteration rules: see handlens rules.")
@click.option("--grades", metavar="FILE", type=Path, help="Estimate grades: see handlens-train grades.")
@click.option("--no-minerals", is_flag=True, help="Load no model, which is faster on long holes.")
@click.option("--domains", metavar="CSV", type=Path, help="Write a from/to table of the domains.")
@click.option("--intervals", metavar="CSV", type=Path, help="Write a from/to table of every interval.")
@click.option("--plot", metavar="OUT", type=Path, help="Draw a strip log: .png for one hole, .pdf for a page each.")
@click.option("--tracks", metavar="A,B,...", help=f"The strip log's tracks: {_TRACKS}, or an index such as 2200W.")
@click.option("--plot-scale", metavar="1:N", help="Draw the strip log to this scale, such as 1:200.")
@click.option("--log", "own_log", metavar="CSV", type=Path, help="Draw your own from/to log beside the scan.")
@click.option("--recurrence", is_flag=True, help="Add the distance and recurrence plots to the strip log.")
@click.option("--overwrite", is_flag=True, help="Replace outputs that exist.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per hole.")
@click.option("--profiles", is_flag=True, help="Add the scan's profiles to the JSON.")
@reading_files
def boundaries(
    files: tuple[Path, ...],
    names: tuple[str, ...],
    depths: Path | None,
    detail: str | None,
    min_thickness: float | None,
    composite_m: float | None,
    range_nm: tuple[float, float] | None,
    signal: str,
    method: str,
    k_means: bool,
    clusters: int | None,
    model: str | None,
    preset: str | None,
    minerals: str | None,
    rules: Path | None,
    grades: Path | None,
    no_minerals: bool,
    domains: Path | None,
    intervals: Path | None,
    plot: Path | None,
    tracks: str | None,
    plot_scale: str | None,
    own_log: Path | None,
    recurrence: bool,
    overwrite: bool,
    as_json: bool,
    profiles: bool,
    options: ReadOptions,
    **paper_options: Any,
) -> None:
    """Find the contacts in drill holes, and say what changes at each.

    FILE is a hole table, a TSG data set, a scan store, or a folder of spectra with a table of depths.
    A hole that cannot be used is reported, the rest are processed, and the exit status is 1.
    """
    from handlens.exports import holes as export
    from handlens.formats.holes import files_read_with
    from handlens.formats.holes.geology_log import read_geology_log
    from handlens.holes.composites import composite
    from handlens.holes.describing import report
    from handlens.holes.finding.clustering import cluster_hole
    from handlens.holes.finding.search import check_matrix_size, detail_level
    from handlens.holes.log import log_hole

    level, scanner = None if detail is None else detail_level(detail), _scanner(method, min_thickness, paper_options)
    if (own_log or recurrence or tracks or plot_scale) and not plot:
        raise InputError("--log, --recurrence, --tracks and --plot-scale are for the strip log; give --plot too")
    if no_minerals and (minerals or rules or grades):
        raise InputError("--grades, --minerals and --rules need the model; leave out --no-minerals")
    if profiles and not as_json:
        raise InputError("--profiles adds to the JSON; give --json too")
    if plot:
        from handlens.plots.strip_log import StripLog, check_strip_log, plot_strip_logs

        layout = _layout(tracks, plot_scale)
        check_strip_log(plot, 1 if names else len(files))
    outputs = [out for out in (domains, intervals, plot) if out]
    inputs = [*files, *filter(None, (depths, own_log, rules, grades))]
    check_outputs(outputs, (file for path in inputs for file in (path, *files_read_with(path))), overwrite)
    echo = _echo_or_drop if outputs else click.echo
    units = read_geology_log(own_log) if own_log else None
    identify = None if no_minerals else identifier(model, preset, minerals, rules, grades)
    domain_rows, interval_rows, pages, failures, done = [], [], [], list[str](), set[str]()
    for source, load in counted(_holes(files, names, depths, options, failures), "holes", prints=True):
        try:
            hole = load() if composite_m is None else composite(load(), composite_m)
            if (domains or intervals) and hole.name in done:
                raise InputError("an earlier hole has this name, and their rows would overlap in the table")
            if recurrence:
                check_matrix_size(len(hole))
            wanted = k_means or clusters is not None
            clustered = cluster_hole(hole, clusters, range_nm=range_nm, signal=signal) if wanted else None
            search = scanner(hole, range_nm=range_nm, signal=signal)
        except HandlensError as error:
            _fail(failures, f"{source}: {error}")
            continue
        done.add(hole.name)
        of_hole = identify and partial(identify, instrument=hole.instrument if grades else None)
        log = log_hole(search, level, of_hole, interval_indices=bool(intervals or (plot and layout.indices)))
        if as_json:
            echo(json.dumps(report.to_dict(log, clustered, profiles=profiles)))
        else:
            echo("\n".join(report.describe(log, clustered)))
        domain_rows += export.domain_rows(log) if domains else []
        interval_rows += export.interval_rows(log, clustered) if intervals else []
        if plot:
            pages.append(StripLog(log, units, clustered, recurrence))
            check_strip_log(plot, len(pages))
    for table, rows in ((domains, domain_rows), (intervals, interval_rows)):
        if table and rows:
            export.write_table(rows, table)
    if plot and pages:
        plot_strip_logs(pages, plot, layout)
    if failures:
        raise SystemExit(1)


def _scanner(
    method: str, min_thickness_m: float | None, paper_options: dict[str, Any]
) -> Callable[..., "ContactSearch"]:
    from handlens.holes.finding.paper import PaperSettings, scan_as_published
    from handlens.holes.scan import scan_hole

    given = {name: value for name, value in paper_options.items() if value not in (None, ())}
    if method == "paper" and min_thickness_m is not None:
        raise InputError("the paper's method has no least thickness; leave out --min-thickness")
    if method == "paper":
        return partial(scan_as_published, settings=PaperSettings(**given))
    if given:
        raise InputError("--alpha, --m1, --m2, --distance, --unweighted and --padding need --method paper")
    return partial(scan_hole, min_thickness_m=min_thickness_m)


def identifier(
    model: str | None, preset: str | None, minerals: str | None, rules: Path | None, grades: Path | None
) -> "Callable[..., Sequence[Answer]]":
    """The function that names minerals, with its options checked before any hole is read."""
    from handlens.api import load_identifier

    loaded = handlens.load_model(model)
    calibration = load_identifier(loaded, preset, minerals, rules, grades=grades).grades
    return partial(handlens.identify, model=loaded, preset=preset, minerals=minerals, rules=rules, grades=calibration)


def _layout(tracks: str | None, scale: str | None) -> "Layout":
    from handlens.plots.strip_log import TRACK_NAMES, Layout

    if not (ratio := re.fullmatch(r"(?:1:)?(\d[\d,]*)", scale.strip()) if scale else None) and scale is not None:
        raise InputError(f"write the scale as 1:200 or 200, not {scale!r}")
    names = TRACK_NAMES if tracks is None else [name.strip() for name in tracks.split(",") if name.strip()]
    known = [name.lower() if name.lower() in TRACK_NAMES else name for name in names]
    return Layout(known, int(ratio[1].replace(",", "")) if ratio else None)


def _holes(
    files: tuple[Path, ...], names: tuple[str, ...], depths: Path | None, options: ReadOptions, failures: list[str]
) -> Iterator[tuple[str, Callable[[], "Hole"]]]:
    from handlens.formats.holes import open_holes

    seen = []
    for file in files:
        try:
            for name, load in open_holes(file, depths=depths, options=options):
                seen.append(name)
                if not names or name in names:
                    yield str(file) if name == file.stem else f"{file}, hole {name}", load
        except (HandlensError, OSError) as error:
            _fail(failures, describe_error(error))
    for name in names:
        if seen and name not in seen:
            _fail(failures, f"no hole is named {name!r}; there are {', '.join(seen[:10])}{', ...' * (len(seen) > 10)}")


def _fail(failures: list[str], message: str) -> None:
    _echo_or_drop(f"Error: {message}", err=True)
    failures.append(message)


def _echo_or_drop(text: str, *, err: bool = False) -> None:
    """Print, and go on without printing once a reader such as `head` has left: there are still files to write."""
    try:
        click.echo(text, err=err)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
