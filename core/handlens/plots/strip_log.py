"""A hole's strip log: its tracks side by side against depth and, on request, the pairwise plots below.

The margins are fixed, because matplotlib's layout engines take longer than the drawing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from handlens.errors import InputError
from handlens.files import whole_file
from handlens.holes.describing.domains import HoleLog
from handlens.holes.describing.report import describe_hole
from handlens.holes.finding.clustering import Clusters
from handlens.holes.logged import LoggedUnit
from handlens.plots import strip_log_panels as panels
from handlens.plots import strip_log_tracks as tracks

MOST_HOLES = {".png": 1, ".pdf": 200}
_WIDTH_INCHES, _TRACK_INCHES, _PANEL_INCHES, _DOTS_PER_INCH = 16, 10, 3.8, 110
_LEFT_INCHES, _TOP_INCHES, _GAP_INCHES, _AXIS_INCHES, _LEGEND_LINE_INCHES = 0.85, 0.7, 0.15, 0.55, 0.19
_LEGEND_COLUMNS = 9
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a hole's name is text, even with dollar signs in it
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titley": 1,  # or each title is placed by measuring every tick label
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
            from matplotlib.backends.backend_pdf import PdfPages  # as slow to import as the rest of matplotlib

            with PdfPages(unfinished) as document:
                for page in pages:
                    document.savefig(_figure(page), dpi=2 * _DOTS_PER_INCH)
        else:
            _figure(pages[0]).savefig(unfinished, format="png", dpi=_DOTS_PER_INCH, pil_kwargs={"compress_level": 3})


def _figure(page: Page) -> Figure:
    below = panels.pairwise(page.log.search) if page.recurrence else []
    below += [partial(panels.choice_of_k, page.clusters)] if page.clusters else []
    heights = [_TRACK_INCHES, _PANEL_INCHES] if below else [_TRACK_INCHES]
    figure = Figure((_WIDTH_INCHES, sum(heights)))
    parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    _draw_tracks(parts[0], page)
    if below:
        _draw_panels(parts[1], below)
    return figure


def _draw_panels(part: SubFigure, drawers: Sequence[Callable[[Axes], None]]) -> None:
    """Squares, each in the middle of an equal share of the width."""
    share_inches = (_WIDTH_INCHES - _LEFT_INCHES) / len(drawers)
    width_inches = max(share_inches - _LEFT_INCHES, share_inches / 2)
    bottom, height = _AXIS_INCHES / _PANEL_INCHES, 1 - 1.6 * _AXIS_INCHES / _PANEL_INCHES
    for place, draw in enumerate(drawers):
        left_inches = _LEFT_INCHES / 2 + (place + 0.5) * share_inches - width_inches / 2
        draw(part.add_axes((left_inches / _WIDTH_INCHES, bottom, width_inches / _WIDTH_INCHES, height), box_aspect=1))


def _draw_tracks(part: SubFigure, page: Page) -> None:
    log, hole = page.log, page.log.hole
    rows = tracks.drawn_rows(hole)
    colours = tracks.group_colours(log)
    columns: list[tuple[float, partial[None]]] = []
    if tracks.shows_colour(hole):
        columns.append((0.5, partial(tracks.colour, hole, rows)))
    columns += [(4, partial(tracks.heat_map, log.search, rows)), (1.7, partial(tracks.profiles, log.search, rows))]
    if tracks.shows_al_oh(hole):
        columns.append((1.2, partial(tracks.al_oh, log, rows)))
    if log.intervals:
        columns.append((1.2, partial(tracks.minerals, log, rows, colours)))
    columns.append((0.45, partial(tracks.rescans, log)))
    if page.clusters:
        columns.append((0.55, partial(tracks.clusters, hole, rows, page.clusters)))
    if page.own_log is not None:
        columns.append((1.4, partial(tracks.own_log, hole, page.own_log)))
    columns.append((2.2, partial(tracks.domains, log, rows, colours)))
    key = tracks.legend(log, colours)
    legend_lines = -(-len(key) // _LEGEND_COLUMNS) + (len(log.search.profiles) - 1) // tracks.PROFILE_KEY_COLUMNS
    *strips, words = _side_by_side(part, [*(share for share, _ in columns), 4.4], legend_lines)
    words.set_ylim(hole.to_m[-1], hole.from_m[0])
    strips[0].set_ylabel("Depth, m")
    for axes, (_, draw) in zip(strips, columns, strict=True):
        draw(axes)
        if draw.func is not tracks.own_log:
            tracks.contact_lines(log, axes)
    tracks.contact_words(log, words)
    part.suptitle(describe_hole(log), x=0.005, y=0.993, ha="left", fontsize=13, fontweight="bold")
    if key:
        part.legend(handles=key, loc="lower center", ncols=_LEGEND_COLUMNS, frameon=False)


def _side_by_side(part: SubFigure, shares: Sequence[float], legend_lines: int) -> list[Axes]:
    """They have one depth axis, which only the first shows."""
    bottom = (_AXIS_INCHES + _LEGEND_LINE_INCHES * legend_lines) / _TRACK_INCHES
    height, gap, left = (
        1 - bottom - _TOP_INCHES / _TRACK_INCHES,
        _GAP_INCHES / _WIDTH_INCHES,
        _LEFT_INCHES / _WIDTH_INCHES,
    )
    unit = (1 - left - gap * len(shares)) / sum(shares)
    strips: list[Axes] = []
    for share in shares:
        strips.append(part.add_axes((left, bottom, share * unit, height), sharey=strips[0] if strips else None))
        strips[-1].yaxis.set_visible(len(strips) == 1)
        left += share * unit + gap
    return strips
