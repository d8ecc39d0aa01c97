"""Drawing a strip log's tracks with matplotlib, on axes whose y is depth."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from handlens.arrays import Ints
from handlens.holes.describing.domains import HoleLog
from handlens.plots import palette
from handlens.plots.spacing import spread
from handlens.plots.track_kinds import Bars, Blocks, Graph, Heat, Photos, Strip, Track

PIXELS_PER_INCH = 200
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a hole's name is text, even with dollar signs in it
    "font.size": 9,
    "image.aspect": "auto",
    "image.interpolation": "nearest",
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1,
}
_PATTERN_PIXELS = 16
_HATCHES = dict(zip(palette.PATTERNS, ("", "////", "....", "+++", "----", "||||"), strict=True))
_SMALL_POINTS, _LINE_INCHES, _CHARACTER_INCHES, _LINES_PER_CONTACT = 7.5, 0.13, 0.062, 4.6
_MOST_CONTACT_LINES = 100
_TITLE_AND_KEY_INCHES, _TICK_INCHES = 2.4, 0.33


def draw_track(track: Track, rows: Ints, axes: Axes, *, colour_bar: bool = True) -> None:
    """Draw one track. `rows` are the intervals at each pixel between the axes' limits of depth."""
    axes.set(xlabel=track.subtitle, title=track.title)
    if isinstance(track, Heat):
        colours = LinearSegmentedColormap.from_list("heat", palette.HEAT)
        extent = (track.wavelength_nm[0], track.wavelength_nm[-1], *axes.get_ylim())
        image = axes.imshow(track.shades(rows) * track.deepest, colours, vmin=0, vmax=track.deepest, extent=extent)
        if not colour_bar:
            axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], prune="both"))
            return
        bar = axes.inset_axes((0.66, 1 + 0.05 / _inches(axes)[1], 0.31, 0.1 / _inches(axes)[1]))
        axes.figure.colorbar(image, bar, location="top")
        if _inches(axes)[0] > _TITLE_AND_KEY_INCHES:
            bar.annotate("band depth ", (0, 0), xycoords=bar, ha="right", va="bottom", fontsize=_SMALL_POINTS)
        else:
            axes.set_title("Band depth")
    elif isinstance(track, Strip):
        pixels = track.pixels(rows, round(_inches(axes)[0] * PIXELS_PER_INCH), _PATTERN_PIXELS)
        axes.imshow(pixels, extent=(0, 1, *axes.get_ylim()))
        axes.set_xticks([])
    elif isinstance(track, Photos):
        base_m, top_m = axes.get_ylim()
        pixels = track.draw(top_m, base_m, round(_inches(axes)[0] * PIXELS_PER_INCH), len(rows))
        axes.imshow(pixels, extent=(0, 1, base_m, top_m))
        axes.set_xticks([])
    elif isinstance(track, Bars):
        _draw_bars(track, axes)
    elif isinstance(track, Graph):
        _draw_graph(track, axes)
    elif isinstance(track, Blocks):
        _draw_blocks(track, axes)


def mineral_key(groups: list[str | None]) -> list[Patch]:
    looks = {group or "no mineral": palette.look_of(group) for group in groups}
    return [
        Patch(facecolor=look.colour, edgecolor=look.mark, linewidth=0, hatch=_HATCHES[look.pattern], label=label)
        for label, look in looks.items()
    ]


def contact_lines(log: HoleLog, axes: Axes) -> None:
    """Rule the strongest contacts across a track: solid if the geologist decided on them, and otherwise dashed."""
    places = _strongest(log, _MOST_CONTACT_LINES, axes)
    lines = LineCollection(
        [[(0, log.contacts[place].depth_m), (1, log.contacts[place].depth_m)] for place in places],
        colors="black",
        linestyles=["solid" if log.decisions[place] else "dashed" for place in places] or "solid",
        linewidths=1.3 if len(places) < 40 else 0.4,
        transform=axes.get_yaxis_transform(),
        zorder=2.2,
    )
    axes.add_collection(lines, autolim=False)
    half_line_m = np.ptp(axes.get_ylim()) * _LINE_INCHES / _inches(axes)[1] / 2
    for words in axes.texts:
        if any(abs(words.get_position()[1] - log.contacts[place].depth_m) < half_line_m for place in places):
            words.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1})  # or the line would strike them out


def contact_words(log: HoleLog, axes: Axes) -> None:
    """Write out the strongest contacts, moved apart where they would collide."""
    (base_m, top_m), (width_inches, height_inches) = axes.get_ylim(), _inches(axes)
    room = int(height_inches / _LINE_INCHES / _LINES_PER_CONTACT)
    shown = _strongest(log, room, axes)
    some = f": the {room} strongest" if len(_strongest(log, room + 1, axes)) > room else ""
    axes.set_title(f"Contacts{some}" if shown else "No contact")
    height_m = (base_m - top_m) / room
    tops_m = np.array([log.contacts[place].depth_m for place in shown]) - height_m / 2
    characters = int(0.9 * width_inches / _CHARACTER_INCHES)
    for place, at_m in zip(shown, spread(tops_m, height_m, top_m, base_m) + height_m / 2, strict=True):
        contact = log.contacts[place]
        axes.fill_between([0, 0.02], contact.top_m, contact.base_m, color=palette.GREY, linewidth=0)
        axes.plot([0, 0.03, 0.09], [contact.depth_m, contact.depth_m, at_m], color=palette.GREY, linewidth=0.8)
        change = textwrap.fill(log.changes[place].summary, characters, max_lines=3, placeholder=" ...")
        axes.text(0.1, at_m, f"{log.describe_contact(place)}\n{change}", va="center", fontsize=_SMALL_POINTS)
    axes.set_xlim(0, 1)
    axes.axis("off")


def _strongest(log: HoleLog, count: int, axes: Axes) -> list[int]:
    """The places of at most `count` contacts within the axes' depths, in order."""
    base_m, top_m = axes.get_ylim()
    within = [place for place, contact in enumerate(log.contacts) if top_m <= contact.depth_m <= base_m]
    return sorted(sorted(within, key=lambda place: -log.contacts[place].strength)[:count])


def _draw_graph(track: Graph, axes: Axes) -> None:
    style, size = "-" if track.joined else ".", 5 if sum(len(one.values) for one in track.curves) < 300 else 2
    for curve in track.curves:
        axes.plot(*curve[2:], style, color=curve.colour, linewidth=1.1, markersize=size, label=curve.label)
    axes.update_datalim([(limit, axes.get_ylim()[0]) for limit in track.limits])
    axes.autoscale_view(scaley=False)
    _rule_scale(axes)
    if any(curve.label for curve in track.curves):
        below = 0.5, -0.18 / _inches(axes)[1]
        axes.legend(loc="upper center", bbox_to_anchor=below, ncols=2, frameon=False, fontsize=7, handlelength=1)


def _draw_bars(track: Bars, axes: Axes) -> None:
    bars = zip(track.from_m, track.to_m, track.values, strict=True)
    corners = [[(0, from_m), (value, from_m), (value, to_m), (0, to_m)] for from_m, to_m, value in bars]
    axes.add_collection(PolyCollection(corners, color=track.colour, linewidths=0.3), autolim=False)
    axes.set_xlim(track.limits[0], 1.1 * track.limits[1] or 1)
    _rule_scale(axes)


def _rule_scale(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(max(2, int(_inches(axes)[0] / _TICK_INCHES)), steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", useOffset=False)
    axes.grid(axis="x", color="#DDDDDD", linewidth=0.5)
    axes.set_axisbelow(True)


def _draw_blocks(track: Blocks, axes: Axes) -> None:
    (base_m, top_m), (width_inches, height_inches) = axes.get_ylim(), _inches(axes)
    shown = [block for block in track.blocks if block.from_m < base_m and block.to_m > top_m]
    corners = [
        [(left, from_m), (right, from_m), (right, to_m), (left, to_m)] for from_m, to_m, *_, (left, right) in shown
    ]
    fills = [to_rgba(one.colour, one.opacity) for one in shown]
    axes.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0), autolim=False)
    axes.hlines(track.ruled_m, 0, 1, color="black", linewidth=0.5)
    line_m = (base_m - top_m) * _LINE_INCHES / height_inches
    for block in shown:
        from_m, to_m = max(block.from_m, top_m), min(block.to_m, base_m)
        characters = int(width_inches * (1 - block.across[0]) / _CHARACTER_INCHES)
        lines = block.lines(characters, int((to_m - from_m) / line_m))
        for place, (line, bold) in enumerate(lines):
            at_m = (from_m + to_m) / 2 + line_m * (place - (len(lines) - 1) / 2)
            axes.text(
                block.across[0] + 0.03,
                at_m,
                line,
                va="center",
                fontsize=_SMALL_POINTS,
                fontweight="bold" if bold else None,
            )
    axes.set(xlim=(0, 1), xticks=[])


def _inches(axes: Axes) -> tuple[float, float]:
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi
