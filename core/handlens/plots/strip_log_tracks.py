"""The tracks of a strip log. Each draws on axes whose y is depth, and leaves unsampled depths blank."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from handlens.arrays import Floats, Ints
from handlens.holes.describing.advice import RESCAN_REASONS
from handlens.holes.describing.changes import measure_rows
from handlens.holes.describing.domains import HoleLog
from handlens.holes.describing.report import describe_contact, describe_domain
from handlens.holes.finding.clustering import Clusters
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import Hole
from handlens.holes.logged import LoggedUnit
from handlens.holes.raster import hull_rows, rows_at_pixels
from handlens.identification.findings import Mineral
from handlens.identification.scalars import Found
from handlens.plots.palette import BLUE, GROUP_LOOKS, NO_MINERAL, OTHER_MINERAL, PROFILE_COLOURS, PURPLE, SLIVER
from handlens.plots.spacing import spread
from handlens.spectra.bands import covers
from handlens.spectra.indices import WINDOWS_NM

PROFILE_KEY_COLUMNS = 2
# The common groups keep their colours from hole to hole. The spare ones are from Paul Tol's muted scheme.
_GROUP_COLOURS = {group: look.colour for group, look in GROUP_LOOKS.items() if look.pattern == "plain"}
_SPARE_COLOURS = ("#999933", "#882255", "#44AA99", "#DDCC77", "#117733", "#AA4499")
_OTHER, _UNNAMED = OTHER_MINERAL.colour, NO_MINERAL.colour
_RESCAN_COLOURS = {"wet": BLUE, "noisy": PURPLE, "unlike_neighbours": "black"}
_DEPTH_PIXELS, _MINERAL_PIXELS = 1800, 50
_RED_GREEN_BLUE_NM = (620, 545, 460)
_MIXED = "#AAAAAA"
_CLEAR_AL_OH_DEPTH, _DRAWN_INDICES = 0.02, 2
# How many lines of small text fit down the page, and how many contacts can be told apart.
_TEXT_LINES, _MOST_CONTACT_WORDS, _MOST_CONTACT_LINES = 62, 15, 100


def drawn_rows(hole: Hole) -> Ints:
    """The interval at each pixel down the page, or -1 where there is none."""
    return rows_at_pixels(hole, hole.from_m[0], hole.to_m[-1], _DEPTH_PIXELS)


def group_colours(log: HoleLog) -> dict[str, str]:
    found = [*(log.intervals or []), *(domain.answer for domain in log.domains if domain.answer)]
    groups = Counter(mineral.group for one in found for mineral in one.minerals)
    spare = iter(_SPARE_COLOURS)
    return {group: _GROUP_COLOURS.get(group) or next(spare, _OTHER) for group, _ in groups.most_common()}


def shows_colour(hole: Hole) -> bool:
    return covers(hole.wavelength_nm, min(_RED_GREEN_BLUE_NM), max(_RED_GREEN_BLUE_NM))


def shows_al_oh(hole: Hole) -> bool:
    return covers(hole.wavelength_nm, *WINDOWS_NM["2200"])


def colour(hole: Hole, rows: Ints, axes: Axes) -> None:
    """Roughly as the eye sees the rock, for finding one's place in the tray."""
    light = hole.reflectance[np.ix_(rows, hole.wavelength_nm.searchsorted(_RED_GREEN_BLUE_NM))]
    known = np.isfinite(light).all(axis=1)
    rgba = np.column_stack([(1.4 * np.nan_to_num(light)).clip(0, 1) ** (1 / 1.8), known])
    _image(axes, hole, rows, rgba[:, None], "Colour")


def heat_map(search: ContactSearch, rows: Ints, axes: Axes) -> None:
    hole = search.hole
    distinct, pixel_of = np.unique(rows, return_inverse=True)
    axis_nm, quotients = hull_rows(hole, distinct, 500, search.range_nm)
    deepest = float(np.quantile(np.nan_to_num(quotients, nan=1), 0.005))
    pixels = np.where(rows[:, None] < 0, np.nan, quotients[pixel_of])
    extent = (axis_nm[0], axis_nm[-1], hole.to_m[-1], hole.from_m[0])
    image = axes.imshow(pixels, "magma", vmin=min(deepest, 0.98), vmax=1, extent=extent, aspect="auto")
    image.set_interpolation("nearest")
    axes.set_xlabel("Wavelength, nm")
    axes.set_title("Hull quotient", loc="left")
    axes.figure.colorbar(image, axes.inset_axes((0.45, 1.006, 0.52, 0.012)), location="top")


def profiles(search: ContactSearch, rows: Ints, axes: Axes) -> None:
    for (name, values), ink in zip(search.profiles.items(), cycle(PROFILE_COLOURS)):
        axes.plot(values, search.profile_depth_m, color=ink, linewidth=1.1, label=name)
    scores = np.concatenate([[0.5, 0.75], *search.profiles.values()])
    axes.set(xlim=(scores.min() - 0.02, scores.max() + 0.02), title="Quadrant scan")
    _fade_unsampled(axes, search.hole, rows, 1.0)
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, -0.025),
        ncols=PROFILE_KEY_COLUMNS,
        frameon=False,
        fontsize=7,
        handlelength=1,
    )


def al_oh(log: HoleLog, rows: Ints, axes: Axes) -> None:
    """The band as measured. It is grey where it is not one mineral's, since it then follows their proportions."""
    hole, shown = log.hole, np.unique(rows[rows >= 0])
    position_nm, depth = measure_rows(hole.wavelength_nm, hole.reflectance, shown, WINDOWS_NM["2200"])
    clear = depth > _CLEAR_AL_OH_DEPTH
    mixed = clear & np.array([bool(log.intervals and _shares_al_oh(log.intervals[row].minerals)) for row in shown])
    for chosen, ink in ((mixed, _MIXED), (clear & ~mixed, BLUE)):
        size = 5 if len(shown) < 300 else 1.5
        axes.plot(position_nm[chosen], hole.middle_m[shown[chosen]], ".", color=ink, markersize=size)
    low_nm, high_nm = axes.get_xlim() if clear.any() else (2200, 2200)
    axes.set(xlim=(min(low_nm, 2195), max(high_nm, 2215)), title="Al-OH")
    axes.set_xlabel("nm; grey if mixed" if mixed.any() else "nm")
    axes.locator_params(axis="x", nbins=2)


def _shares_al_oh(found: Sequence[Mineral]) -> bool:
    return sum("2200" in Found(mineral.name or mineral.group, mineral.group).bands for mineral in found) > 1


def minerals(log: HoleLog, rows: Ints, colours: dict[str, str], axes: Axes) -> None:
    distinct, pixel_of = np.unique(rows, return_inverse=True)
    bars = np.tile(to_rgba(_UNNAMED), (len(distinct), _MINERAL_PIXELS, 1))
    for bar, row in zip(bars, distinct, strict=True):
        found = log.intervals[row].minerals if log.intervals else []
        # One order down the hole. Iron oxide, which is read from the visible and has no share, gets a sliver.
        ordered = sorted(found, key=lambda mineral: (mineral.share is None, list(colours).index(mineral.group)))
        edges = np.cumsum([0, *(mineral.share or SLIVER for mineral in ordered)])
        for mineral, start in zip(ordered, edges, strict=False):
            bar[round(start / edges[-1] * _MINERAL_PIXELS) :] = to_rgba(colours[mineral.group])
    _image(axes, log.hole, rows, bars[pixel_of], "Minerals")
    axes.set_xlabel("spectral share")


def rescans(log: HoleLog, axes: Axes) -> None:
    for reason in RESCAN_REASONS:
        spans = [(item.from_m, item.to_m) for item in log.advice if item.reason == reason]
        if spans:
            lane = [*_RESCAN_COLOURS, reason].index(reason)
            axes.vlines([lane] * len(spans), *np.array(spans).T, color=_RESCAN_COLOURS.get(reason, _OTHER), linewidth=5)
    axes.set(xlim=(-0.7, len(_RESCAN_COLOURS) + 0.7), xticks=[], title="Rescan")


def clusters(hole: Hole, rows: Ints, found: Clusters, axes: Axes) -> None:
    labels = found.labels[rows]
    _image(axes, hole, np.where(labels > 0, rows, -1), colormaps["tab20"](labels * 2 % 19)[:, None], f"k = {found.k}")


def own_log(hole: Hole, units: Sequence[LoggedUnit], axes: Axes) -> None:
    own = [unit for unit in units if unit.hole is None or unit.hole.lower() == hole.name.lower()]
    order = list(dict.fromkeys(unit.label for unit in own))
    fills = [colormaps["Pastel2"](order.index(unit.label) % 8) for unit in own]
    _blocks(axes, [(unit.from_m, unit.to_m, unit.label) for unit in own], fills, 15)
    axes.set_title("Your log" if own else "Your log\n(not of this hole)")


def domains(log: HoleLog, rows: Ints, colours: dict[str, str], axes: Axes) -> None:
    firsts = [domain.answer.minerals[:1] if domain.answer else [] for domain in log.domains]
    fills = [to_rgba(colours[first[0].group], 0.45) if first else to_rgba(_UNNAMED) for first in firsts]
    _blocks(
        axes,
        [(domain.from_m, domain.to_m, describe_domain(domain, _DRAWN_INDICES)) for domain in log.domains],
        fills,
        27,
    )
    _fade_unsampled(axes, log.hole, rows, 0.8)
    axes.set_title("Domains")


def contact_lines(log: HoleLog, axes: Axes) -> None:
    shown = sorted(log.contacts, key=lambda contact: -contact.strength)[:_MOST_CONTACT_LINES]
    lines = LineCollection(
        [[(0, contact.depth_m), (1, contact.depth_m)] for contact in shown],
        colors="black",
        linestyles=["solid" if contact.character == "sharp" else "dashed" for contact in shown] or "solid",
        linewidths=[0.5 + 1.5 * contact.strength**2 for contact in shown] if 0 < len(shown) < 40 else 0.4,
        transform=axes.get_yaxis_transform(),
        zorder=2.2,
    )
    axes.add_collection(lines, autolim=False)


def contact_words(log: HoleLog, axes: Axes) -> None:
    """The strongest contacts in words, moved apart where they would collide."""
    axes.axis("off")
    ranked = sorted(range(len(log.contacts)), key=lambda place: -log.contacts[place].strength)
    shown = sorted(ranked[:_MOST_CONTACT_WORDS])
    some = f": the {len(shown)} strongest" if len(shown) < len(ranked) else ""
    axes.set_title(f"Contacts{some}" if shown else "No contact", loc="left")
    base_m, top_m = axes.get_ylim()
    height_m = (base_m - top_m) / _MOST_CONTACT_WORDS
    tops_m = np.array([log.contacts[place].depth_m for place in shown]) - height_m / 2
    placed_m = spread(tops_m, height_m, top_m, base_m) + height_m / 2
    for place, at_m in zip(shown, placed_m, strict=True):
        contact = log.contacts[place]
        axes.fill_between([0, 0.02], contact.top_m, contact.base_m, color=_OTHER, linewidth=0)
        axes.plot([0, 0.03, 0.09], [contact.depth_m, contact.depth_m, at_m], color=_OTHER, linewidth=0.8)
        change = textwrap.fill(log.changes[place].summary, 54, max_lines=3, placeholder=" ...")
        axes.text(0.1, at_m, f"{describe_contact(contact)}\n{change}", va="center", fontsize=7.5, in_layout=False)
    axes.set_xlim(0, 1)


def legend(log: HoleLog, colours: dict[str, str]) -> list[Artist]:
    fills = {"other minerals" if fill == _OTHER else group: fill for group, fill in colours.items()}
    if any(not found.minerals for found in log.intervals or []):
        fills["no mineral named"] = _UNNAMED
    for reason, flagged in log.flags.items():
        if flagged.any():
            fills[f"rescan: {reason.replace('_', ' ')}"] = _RESCAN_COLOURS.get(reason, _OTHER)
    return [Patch(facecolor=fill, label=label) for label, fill in fills.items()]


def _image(axes: Axes, hole: Hole, rows: Ints, rgba: Floats, title: str) -> None:
    rgba[rows < 0] = 0
    axes.imshow(rgba, extent=(0, 1, hole.to_m[-1], hole.from_m[0]), aspect="auto", interpolation="nearest")
    axes.set(xticks=[], title=title)


def _fade_unsampled(axes: Axes, hole: Hole, rows: Ints, opacity: float) -> None:
    edges_m = np.linspace(hole.from_m[0], hole.to_m[-1], len(rows) + 1)
    for top_m, base_m in edges_m[np.flatnonzero(np.diff(rows < 0, prepend=False, append=False))].reshape(-1, 2):
        if base_m - top_m > np.ptp(edges_m) / _TEXT_LINES:
            axes.axhspan(top_m, base_m, color="white", alpha=opacity, linewidth=0, zorder=2.1)


def _blocks(
    axes: Axes, blocks: list[tuple[float, float, str]], fills: Sequence[tuple[float, ...]], characters: int
) -> None:
    """Filled spans of depth, each with as much of its label as fits."""
    base_m, top_m = axes.get_ylim()
    corners = [[(0, from_m), (1, from_m), (1, to_m), (0, to_m)] for from_m, to_m, _ in blocks]
    axes.add_collection(
        PolyCollection(corners, facecolors=fills, edgecolors=_OTHER, linewidths=0.5 * (len(blocks) < 100))
    )
    for from_m, to_m, label in blocks:
        from_m, to_m = max(from_m, top_m), min(to_m, base_m)
        if (lines := int((to_m - from_m) / (base_m - top_m) * _TEXT_LINES)) > 0:
            words = textwrap.fill(label, characters, max_lines=lines, placeholder="...")
            axes.text(0.5, (from_m + to_m) / 2, words, ha="center", va="center", fontsize=7.5, in_layout=False)
    axes.set(xlim=(0, 1), xticks=[])
