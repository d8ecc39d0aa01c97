"""A hole's strip log: its tracks side by side against depth and, on request, the pairwise plots below."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure, SubFigure

from handlens.arrays import Ints
from handlens.errors import InputError
from handlens.files import whole_file
from handlens.holes.describing.domains import HoleLog
from handlens.holes.describing.report import describe_hole
from handlens.holes.finding.clustering import Clusters
from handlens.holes.logged import LoggedUnit
from handlens.plots import strip_log_panels as panels
from handlens.plots import strip_log_tracks as drawing
from handlens.plots import tracks
from handlens.plots.track_kinds import Strip, Track, rows_at_pixels

MOST_HOLES = {".png": 1, ".pdf": 200}
_WIDTH_INCHES, _TRACK_INCHES, _PANEL_INCHES, _DOTS_PER_INCH = 16, 10, 3.8, 110
_TOP_INCHES, _AXIS_INCHES, _LEGEND_LINE_INCHES = 0.7, 0.55, 0.19
_LEGEND_COLUMNS, _WORDS_WIDTH = 9, 3.8
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a hole's name is text, even with dollar signs in it
    "font.size": 9,
    "image.aspect": "auto",
    "image.interpolation": "nearest",
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
}


@dataclass(frozen=True)
class Page:
    log: HoleLog
    own_log: Sequence[LoggedUnit] | None = None
    clusters: Clusters | None = None
    recurrence: bool = False


def check_strip_log(path: Path, holes: int) -> None:
    if path.suffix.lower() not in MOST_HOLES:
        raise InputError(f"{path}: a strip log's name must end in {' or '.join(MOST_HOLES)}")
    if holes > MOST_HOLES[path.suffix.lower()]:
        raise InputError(f"{path}: a PNG holds one hole and a PDF {MOST_HOLES['.pdf']}; choose with --hole")


def plot_strip_logs(pages: Sequence[Page], path: Path) -> None:
    check_strip_log(path, len(pages))
    with rc_context(_STYLE), whole_file(path) as unfinished:
        if path.suffix.lower() == ".pdf":
            with PdfPages(unfinished) as document:
                for page in pages:
                    document.savefig(_figure(page), dpi=2 * _DOTS_PER_INCH)
        else:
            _figure(pages[0]).savefig(unfinished, format="png", dpi=_DOTS_PER_INCH)


def _figure(page: Page) -> Figure:
    below = panels.pairwise(page.log.search) if page.recurrence else []
    below += [partial(panels.choice_of_k, page.clusters)] if page.clusters else []
    heights = [_TRACK_INCHES, _PANEL_INCHES] if below else [_TRACK_INCHES]
    figure = Figure((_WIDTH_INCHES, sum(heights)))
    parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    _draw_tracks(parts[0], page)
    if below:
        margins = {"left": 0.05, "right": 0.95, "bottom": 0.15, "top": 0.9, "wspace": 0.4}
        row = parts[1].subplots(1, len(below), squeeze=False, subplot_kw={"box_aspect": 1}, gridspec_kw=margins)
        for draw, axes in zip(below, row.flat, strict=True):
            draw(axes)
    return figure


def _draw_tracks(part: SubFigure, page: Page) -> None:
    log, hole = page.log, page.log.hole
    rows = rows_at_pixels(hole, hole.from_m[0], hole.to_m[-1], 9 * drawing.PIXELS_PER_INCH)
    shown = _tracks(page, np.unique(rows[rows >= 0]))
    key = drawing.mineral_key([group for track in shown if isinstance(track, Strip) for group in track.groups])
    legend_lines = -(-len(key) // _LEGEND_COLUMNS) + (len(log.search.profiles) - 1) // 2
    bottom = (_AXIS_INCHES + _LEGEND_LINE_INCHES * legend_lines) / _TRACK_INCHES
    margins = {"left": 0.055, "right": 0.995, "bottom": bottom, "top": 1 - _TOP_INCHES / _TRACK_INCHES, "wspace": 0.09}
    widths = [*(track.width for track in shown), _WORDS_WIDTH]
    *strips, words = part.subplots(1, len(widths), sharey=True, width_ratios=widths, gridspec_kw=margins)
    words.set_ylim(hole.to_m[-1], hole.from_m[0])
    strips[0].set_ylabel("Depth, m")
    for axes, track in zip(strips, shown, strict=True):
        drawing.draw_track(track, rows, axes)
        drawing.contact_lines(log, axes)
    drawing.contact_words(log, words)
    part.suptitle(describe_hole(log), x=0.005, y=0.993, ha="left", fontsize=13, fontweight="bold")
    if key:
        part.legend(handles=key, loc="lower center", ncols=_LEGEND_COLUMNS, frameon=False)


def _tracks(page: Page, rows: Ints) -> list[Track]:
    log = page.log
    possible = [
        tracks.rock_colour(log.hole),
        tracks.hull(log.hole, rows, log.search.range_nm),
        tracks.minerals(log.intervals) if log.intervals else None,
        tracks.al_oh(log, rows),
        tracks.profiles(log.search),
        tracks.rescans(log),
        tracks.clusters(page.clusters) if page.clusters else None,
        tracks.own_log(log.hole, page.own_log) if page.own_log is not None else None,
        tracks.domains(log),
    ]
    return [track for track in possible if track]
