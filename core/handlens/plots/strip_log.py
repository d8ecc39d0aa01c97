"""A hole's strip log: its tracks side by side against depth and, on request, the pairwise plots below."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from handlens.arrays import Ints
from handlens.errors import InputError
from handlens.files import whole_file
from handlens.holes.describing.domains import HoleLog
from handlens.holes.describing.report import describe_hole
from handlens.holes.finding.clustering import Clusters
from handlens.holes.hole import Hole
from handlens.holes.logged import LoggedUnit
from handlens.plots import strip_log_panels as panels
from handlens.plots import strip_log_tracks as drawing
from handlens.plots import tracks
from handlens.plots.track_kinds import Strip, Track, rows_at_pixels

MOST_PAGES = {".png": 1, ".pdf": 200}
TRACK_NAMES = (
    "colour",
    "hull",
    "minerals",
    "al-oh",
    "grades",
    "scan",
    "rescan",
    "clusters",
    "log",
    "domains",
    "contacts",
)
_INCHES_PER_M = 1000 / 25.4
_WIDTH_INCHES, _PAGE_INCHES = 0.42 * _INCHES_PER_M, 0.297 * _INCHES_PER_M  # A3
_TOP_INCHES, _BOTTOM_INCHES, _PANEL_INCHES, _TALLEST_INCHES, _DOTS_PER_INCH = 0.8, 1.4, 3.8, 150, 110
_TRACK_INCHES = _PAGE_INCHES - _TOP_INCHES - _BOTTOM_INCHES
_LEGEND_COLUMNS, _MOST_GRADE_TRACKS = 11, 4
_CONTACTS = Track("Contacts", "", 3.8)  # in words, which on the tablet are in the list


@dataclass(frozen=True)
class StripLog:
    """A hole to draw, with what is drawn beside it."""

    log: HoleLog
    own_log: Sequence[LoggedUnit] | None = None
    clusters: Clusters | None = None
    recurrence: bool = False


@dataclass(frozen=True)
class Layout:
    """The tracks from left to right, and the scale: 200 for 1:200, or None to fit each hole on a page.

    A track is one of TRACK_NAMES or an index, such as "2200W". One that a hole has no data for is left out.
    """

    tracks: Sequence[str] = TRACK_NAMES
    scale: float | None = None

    def __post_init__(self) -> None:
        if self.scale is not None and not 1 <= self.scale <= 100_000:
            raise InputError(f"the scale must be from 1:1 to 1:100,000, not 1:{self.scale:g}")
        if not 0 < len(self.tracks) <= 2 * len(TRACK_NAMES):
            raise InputError(f"choose from 1 to {2 * len(TRACK_NAMES)} tracks")

    @property
    def indices(self) -> list[str]:
        return [name for name in self.tracks if name not in TRACK_NAMES]


def check_strip_log(path: Path, pages: int) -> None:
    if path.suffix.lower() not in MOST_PAGES:
        raise InputError(f"{path}: a strip log's name must end in {' or '.join(MOST_PAGES)}")
    if pages > MOST_PAGES[path.suffix.lower()]:
        raise InputError(
            f"{path}: a PNG holds one hole and a PDF {MOST_PAGES['.pdf']} pages; choose with --hole, or a smaller scale"
        )


def plot_strip_logs(logs: Sequence[StripLog], path: Path, layout: Layout | None = None) -> None:
    """Write a PNG of one hole, or a PDF of A3 pages. At a stated scale a PNG grows, and a PDF takes more pages."""
    layout, paged = layout or Layout(), path.suffix.lower() == ".pdf"
    given = {name for one in logs for found in one.log.intervals or () for name in found.scalars}
    if missing := [name for name in layout.indices if name not in given]:
        raise InputError(f"there is no track {missing[0]!r}; choose from {', '.join([*TRACK_NAMES, *sorted(given)])}")
    pages = [(one, *part) for one in logs for part in _parts(one.log.hole, layout.scale, paged)]
    check_strip_log(path, len(pages))
    with rc_context(drawing.STYLE), whole_file(path) as unfinished:
        if paged:
            with PdfPages(unfinished) as document:
                for page in pages:
                    document.savefig(_figure(layout, *page), dpi=2 * _DOTS_PER_INCH)
        else:
            _figure(layout, *pages[0]).savefig(unfinished, format="png", dpi=_DOTS_PER_INCH)


def _parts(hole: Hole, scale: float | None, paged: bool) -> list[tuple[float, float, float]]:
    """The top and base in metres of each of a hole's pages, and the height of its tracks in inches."""
    top_m, base_m = float(hole.from_m[0]), float(hole.to_m[-1])
    if scale is None:
        return [(top_m, base_m, _TRACK_INCHES)]
    whole_inches = (base_m - top_m) * _INCHES_PER_M / scale
    if whole_inches > (_TRACK_INCHES * MOST_PAGES[".pdf"] if paged else _TALLEST_INCHES):
        other = "" if paged else "a PDF or "
        raise InputError(
            f"{hole.name} at 1:{scale:g} is {(base_m - top_m) / scale:.1f} m long; use {other}a smaller scale"
        )
    inches = _TRACK_INCHES if paged else max(whole_inches, _TRACK_INCHES)
    page_m = inches * scale / _INCHES_PER_M
    return [(at_m, at_m + page_m, inches) for at_m in np.arange(top_m, base_m - 1e-6, page_m).tolist()]


def _figure(layout: Layout, content: StripLog, top_m: float, base_m: float, track_inches: float) -> Figure:
    below = []
    if base_m >= content.log.hole.to_m[-1] - 1e-6:
        below = panels.pairwise(content.log.search) if content.recurrence else []
        below += [partial(panels.choice_of_k, content.clusters)] if content.clusters else []
    heights = [_TOP_INCHES + track_inches + _BOTTOM_INCHES, *[_PANEL_INCHES] * bool(below)]
    figure = Figure((_WIDTH_INCHES, sum(heights)))
    parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    _draw_tracks(parts[0], layout, content, top_m, base_m, track_inches)
    if below:
        margins = {"left": 0.05, "right": 0.95, "bottom": 0.15, "top": 0.9, "wspace": 0.4}
        row = parts[1].subplots(1, len(below), squeeze=False, subplot_kw={"box_aspect": 1}, gridspec_kw=margins)
        for draw, axes in zip(below, row.flat, strict=True):
            draw(axes)
    return figure


def _draw_tracks(
    part: SubFigure, layout: Layout, content: StripLog, top_m: float, base_m: float, inches: float
) -> None:
    log, page_inches = content.log, _TOP_INCHES + inches + _BOTTOM_INCHES
    rows = rows_at_pixels(log.hole, top_m, base_m, round(inches * drawing.PIXELS_PER_INCH))
    drawn = np.union1d(rows[rows >= 0], [0])
    shown = [track for name in layout.tracks for track in _tracks(name, content, drawn)] or [_CONTACTS]
    margins = {"left": 0.055, "right": 0.99, "wspace": 0.09}
    margins |= {"bottom": _BOTTOM_INCHES / page_inches, "top": 1 - _TOP_INCHES / page_inches}
    widths = [track.width for track in shown]
    strips = part.subplots(1, len(shown), sharey=True, squeeze=False, width_ratios=widths, gridspec_kw=margins)[0]
    strips[0].set(ylim=(base_m, top_m), ylabel="Depth, m")
    strips[0].yaxis.set_major_locator(MaxNLocator(round(1.5 * inches), steps=[1, 2, 5, 10]))
    for axes, track in zip(strips, shown, strict=True):
        if track is _CONTACTS:
            drawing.contact_words(log, axes)
        else:
            drawing.draw_track(track, rows, axes)
            drawing.contact_lines(log, axes)
    scale = f". Scale 1:{layout.scale:,g} when printed at full size" if layout.scale else ""
    part.suptitle(
        describe_hole(log) + scale, x=0.01, y=1 - 0.12 / page_inches, ha="left", fontsize=13, fontweight="bold"
    )
    if key := drawing.mineral_key([group for track in shown if isinstance(track, Strip) for group in track.groups]):
        part.legend(handles=key, loc="lower center", ncols=_LEGEND_COLUMNS, frameon=False)


def _tracks(name: str, content: StripLog, rows: Ints) -> Sequence[Track]:
    if name == "grades":
        return [*tracks.grades(content.log.intervals or [], content.log.hole).values()][:_MOST_GRADE_TRACKS]
    return [track] if (track := _track(name, content, rows)) else []


def _track(name: str, content: StripLog, rows: Ints) -> Track | None:
    log, found = content.log, content.log.intervals or []
    makers: dict[str, Callable[[], Track | None]] = {
        "colour": lambda: tracks.rock_colour(log.hole),
        "hull": lambda: tracks.hull(log.hole, rows, log.search.range_nm),
        "minerals": lambda: tracks.minerals(found) if found else None,
        "al-oh": lambda: tracks.al_oh(log, rows),
        "scan": lambda: tracks.profiles(log.search),
        "rescan": lambda: tracks.rescans(log),
        "clusters": lambda: tracks.clusters(content.clusters) if content.clusters else None,
        "log": lambda: None if content.own_log is None else tracks.own_log(log.hole, content.own_log),
        "domains": lambda: tracks.domains(log),
        "contacts": lambda: _CONTACTS,
    }
    if name in makers:
        return makers[name]()
    return tracks.index(name, found, log.hole) if any(name in one.scalars for one in found) else None
