"""A hole's log as a PDF to scale: chosen tracks under a title block, with its legends, and its domains in words."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import AutoMinorLocator, MaxNLocator

from handlens.files import whole_file
from handlens.holes.describing.domains import HoleLog
from handlens.holes.describing.report import describe_hole
from handlens.holes.intervals import metres, span
from handlens.plots import strip_log_tracks as drawing
from handlens.plots.pages import FOOT_MM, HEAD_MM, MARGIN_MM, MM_PER_INCH, Pages
from handlens.plots.track_kinds import Blocks, DomainLook, Strip, Track, rows_at_pixels

_AXIS_MM, _GAP_MM, _LINE_MM, _CHARACTER_MM = 13, 2.0, 3.7, 1.5
_MOST_IN_A_LEGEND, _LEGEND_MM = 12, 15
_STYLE: dict[Any, Any] = drawing.STYLE | {
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "xtick.labelsize": 6.5,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class LogSheet:
    """What is printed. The contacts do not cross the tracks that are `apart`, such as another hole's."""

    log: HoleLog
    tracks: Sequence[Track]
    looks: Sequence[DomainLook | None]
    legend: Sequence[DomainLook]
    facts: Sequence[str]  # lines of the title block, such as the logger and the collar
    apart: Sequence[Track] = ()


def write_log_sheet(sheet: LogSheet, pages: Pages, path: Path) -> None:
    """Write the tracks on as many pages as their scale needs, and then the legend and every domain and contact."""
    lines = list(_written_log(sheet, int((pages.width_mm - 2 * MARGIN_MM - 34) / _CHARACTER_MM)))
    per_page = int((pages.height_mm - HEAD_MM - MARGIN_MM) / _LINE_MM)
    written = [lines[start : start + per_page] for start in range(0, len(lines), per_page)]
    count = len(pages.depths_m) + len(written)
    metadata = {"Title": sheet.log.hole.name, "Creator": "Handlens"}
    with rc_context(_STYLE), whole_file(path) as unfinished, PdfPages(unfinished, metadata=metadata) as document:
        for number, depths_m in enumerate(pages.depths_m, 1):
            figure = _page(sheet, pages, f"Scale 1:{pages.scale:,} on {pages.paper}. Page {number} of {count}")
            _draw_tracks(figure, sheet, pages, *depths_m)
            document.savefig(figure, dpi=drawing.PIXELS_PER_INCH)
        for number, some in enumerate(written, len(pages.depths_m) + 1):
            figure = _page(sheet, pages, f"Page {number} of {count}")
            _write_lines(_in_millimetres(figure, pages), some)
            document.savefig(figure)


def _page(sheet: LogSheet, pages: Pages, numbering: str) -> Figure:
    """A page with its title block."""
    figure = Figure((pages.width_mm / MM_PER_INCH, pages.height_mm / MM_PER_INCH))
    page, right_mm = _in_millimetres(figure, pages), pages.width_mm - MARGIN_MM
    characters = int((right_mm - MARGIN_MM) / _CHARACTER_MM)
    title = textwrap.shorten(describe_hole(sheet.log), int(characters * 0.6), placeholder="…")
    page.text(MARGIN_MM, MARGIN_MM + 2, title, fontsize=11, fontweight="bold")
    for place, fact in enumerate(sheet.facts):
        page.text(MARGIN_MM, MARGIN_MM + 7 + _LINE_MM * place, textwrap.shorten(fact, characters, placeholder="…"))
    page.text(right_mm, pages.height_mm - MARGIN_MM + 3, numbering, ha="right", fontweight="bold")
    return figure


def _in_millimetres(figure: Figure, pages: Pages) -> Axes:
    """Unseen axes over the whole page, with y running down it."""
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, pages.width_mm), ylim=(pages.height_mm, 0))
    axes.set_axis_off()
    return axes


def _draw_tracks(figure: Figure, sheet: LogSheet, pages: Pages, top_m: float, base_m: float) -> None:
    tracks, height_mm = sheet.tracks, 1000 * (base_m - top_m) / pages.scale
    rows = rows_at_pixels(
        sheet.log.hole, top_m, base_m, max(1, round(height_mm / MM_PER_INCH * drawing.PIXELS_PER_INCH))
    )
    left_mm, bottom_mm = float(MARGIN_MM + _AXIS_MM), pages.height_mm - HEAD_MM - height_mm
    unit_mm = (pages.width_mm - MARGIN_MM - left_mm - _GAP_MM * (len(tracks) - 1)) / sum(one.width for one in tracks)
    for track in tracks:
        box = np.divide((left_mm, bottom_mm, unit_mm * track.width, height_mm), (pages.width_mm, pages.height_mm) * 2)
        axes = figure.add_axes(tuple(box), ylim=(base_m, top_m))
        axes.yaxis.set_major_locator(MaxNLocator(max(2, round(height_mm / 12)), steps=[1, 2, 5, 10]))
        axes.yaxis.set_minor_locator(AutoMinorLocator())
        axes.tick_params(axis="y", which="both", left=track is tracks[0], labelleft=track is tracks[0])
        drawing.draw_track(track, rows, axes, colour_bar=False)
        _head(track, axes, unit_mm * track.width + _GAP_MM)
        if track not in sheet.apart:
            drawing.contact_lines(sheet.log, axes)
        left_mm += unit_mm * track.width + _GAP_MM
    figure.axes[1].set_ylabel("Depth, m")
    _draw_legends(figure, sheet, pages, top_m, base_m)


def _head(track: Track, axes: Axes, width_mm: float) -> None:
    """Put a track's title, subtitle and scale above it, where the page has the same place for them at any depth."""
    axes.set(xlabel="", title="")
    axes.tick_params(axis="x", top=True, labeltop=True, bottom=False, labelbottom=False, length=2, pad=1)
    low, high = axes.get_xlim()
    axes.set_xticks(ticks := [tick for tick in axes.get_xticks().tolist() if low <= tick <= high])
    for tick, label in zip(ticks, axes.get_xticklabels(), strict=True):
        # Or a label at the edge would run into the next track's.
        left_mm = width_mm * (tick - low) / (high - low)
        label.set_horizontalalignment("left" if left_mm < 2 else "right" if left_mm > width_mm - 2 else "center")
    for words, points, weight in ((track.title, 22, "bold"), (track.subtitle, 13, "normal")):
        size = min(7.5, 7.5 * width_mm / (1.1 * _CHARACTER_MM * max(len(words), 1)))
        room = round(len(words) * size / max(size, 5)) if size < 5 else len(words)
        shown = words if room >= len(words) else words[: room - 1] + "…"
        place = {"xycoords": "axes fraction", "textcoords": "offset points"}
        axes.annotate(shown, (0, 1), (0, points), fontsize=max(size, 5), fontweight=weight, **place)  # type: ignore[arg-type]


def _draw_legends(figure: Figure, sheet: LogSheet, pages: Pages, top_m: float, base_m: float) -> None:
    """Give the keys to the units that this page shows, and to its minerals."""
    tracks = sheet.tracks
    blocks = [block for track in tracks if isinstance(track, Blocks) for block in track.blocks]
    colours = {block.colour for block in blocks if block.from_m < base_m and block.to_m > top_m}
    shown = [look for look in sheet.legend if look.colour in colours]
    columns = 1 if len(shown) <= _MOST_IN_A_LEGEND / 2 else 2
    characters = int((pages.width_mm - 2 * MARGIN_MM) / columns / _CHARACTER_MM) - 8
    units = [
        Patch(color=look.colour, label=textwrap.shorten(look.label, characters, placeholder="…"))
        for look in shown[:_MOST_IN_A_LEGEND]
    ]
    minerals = drawing.mineral_key([group for one in tracks if isinstance(one, Strip) for group in one.groups])
    for handles, across, y_mm in (
        (units, columns, FOOT_MM - 2),
        (minerals[:_MOST_IN_A_LEGEND], 6, _LEGEND_MM + 4),
    ):
        if handles:
            corner = MARGIN_MM / pages.width_mm, y_mm / pages.height_mm
            style = {"frameon": False, "borderaxespad": 0, "borderpad": 0, "labelspacing": 0.3, "columnspacing": 1.2}
            figure.legend(handles=handles, loc="upper left", bbox_to_anchor=corner, ncols=across, **style)
    note = "Solid contacts are the geologist's; dashed ones are only proposed. Print at full size."
    figure.text(MARGIN_MM / pages.width_mm, (MARGIN_MM - 3) / pages.height_mm, note, fontsize=6.5)


_Line = tuple[str, str, str, bool]  # a colour, what stands in the margin, the words, and whether they are bold


def _written_log(sheet: LogSheet, characters: int) -> Iterator[_Line]:
    def wrapped(colour: str, margin: str, words: str, bold: bool = False) -> Iterator[_Line]:
        for place, line in enumerate(
            textwrap.wrap(words, int(characters * (0.88 if bold else 1)), break_on_hyphens=False)
        ):
            yield (colour, margin, line, bold) if not place else ("", "", line, bold)

    log = sheet.log
    yield "", "Units", "", True
    for unit in sheet.legend:
        yield from wrapped(unit.colour, "", unit.label)
    yield from (("", "", "", False), ("", "Log", "", True))
    for place, (domain, look) in enumerate(zip(log.domains, sheet.looks, strict=True)):
        if place:
            contact = log.contacts[place - 1]
            words = f"Contact at {log.describe_contact(place - 1)}: {log.changes[place - 1].summary}"
            yield from wrapped("", f"{metres(contact.depth_m, log.decimals)} m", words)
        words = ": ".join(filter(None, [look.label if look else domain.name, domain.label]))
        yield from wrapped(look.colour if look else "", span(domain.from_m, domain.to_m, log.decimals), words, True)


def _write_lines(page: Axes, lines: Sequence[_Line]) -> None:
    for place, (colour, margin, words, bold) in enumerate(lines):
        y_mm, weight = HEAD_MM - 8 + _LINE_MM * place, "bold" if bold else "normal"
        if colour:
            page.fill_between([MARGIN_MM + 28, MARGIN_MM + 32], y_mm - 2.5, y_mm + 0.4, color=colour, linewidth=0)
        page.text(MARGIN_MM, y_mm, margin, fontweight=weight)
        page.text(MARGIN_MM + 34, y_mm, words, fontweight=weight)
