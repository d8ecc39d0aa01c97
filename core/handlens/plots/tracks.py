"""What each track of a strip log shows. Nothing here draws, so the tablet needs no matplotlib."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, pairwise

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.describing.changes import measure_rows
from handlens.holes.describing.domains import Domain, HoleLog, leading_group
from handlens.holes.finding.clustering import Clusters
from handlens.holes.finding.search import ContactSearch
from handlens.holes.finding.shapes import band_window
from handlens.holes.hole import Hole
from handlens.holes.logged import AssayColumn, LoggedUnit
from handlens.identification.answer import Answer
from handlens.identification.findings import OWN_PREFIX
from handlens.identification.scalars.found import Found
from handlens.plots import palette
from handlens.plots.palette import Pixels
from handlens.plots.track_kinds import Bars, Block, Blocks, Curve, DomainLook, Graph, Heat, Strip
from handlens.spectra.bands import covers
from handlens.spectra.hull import hull_quotient
from handlens.spectra.indices import WINDOWS_NM

_HEAT_COLUMNS = 400
_SHADES, _WHITE = (0.22, 0.48), "#FFFFFF"
_RED_GREEN_BLUE_NM = (620, 545, 460)
_CLEAR_AL_OH_DEPTH, _DRAWN_INDICES = 0.02, 2
_UNIT_TINT, _UNIT_STRIPE = 0.4, 0.12  # dark text can be read on a tint of any colour, and the stripe has it in full
_INDEX_HEADINGS = {
    "ISM": ("Illite", "maturity"),
    "Kx": ("Kaolinite", "crystallinity"),
    "kaolin_composition": ("Kaolin", "composition"),
}


def rock_colour(hole: Hole) -> Strip | None:
    """The rock roughly as the eye sees it, for finding one's place in the tray. It needs the visible."""
    if not covers(hole.wavelength_nm, min(_RED_GREEN_BLUE_NM), max(_RED_GREEN_BLUE_NM)):
        return None
    light = hole.reflectance[:, hole.wavelength_nm.searchsorted(_RED_GREEN_BLUE_NM)]
    rgba = np.column_stack([(1.4 * np.nan_to_num(light)).clip(0, 1) ** (1 / 1.8), np.isfinite(light).all(axis=1)])
    return _flat_colours("Colour", (255 * rgba).astype(np.uint8))


def hull(hole: Hole, rows: Ints, range_nm: tuple[float, float] | None = None) -> Heat:
    """The depth below the hull at each wavelength, for these ascending rows."""
    # Iron's edge in the visible would dwarf the bands that name the minerals.
    infrared = (1000.0, hole.wavelength_nm[-1]) if covers(hole.wavelength_nm, 1000, 2000) else None
    window = band_window(hole, range_nm or infrared)
    axis_nm = hole.wavelength_nm[window]
    even_nm = np.linspace(axis_nm[0], axis_nm[-1], _HEAT_COLUMNS)
    depths = np.full((len(rows), _HEAT_COLUMNS), np.nan)
    for depth, spectrum in zip(depths, hole.reflectance[rows, window], strict=True):
        if (known := np.isfinite(spectrum) & (spectrum > 0)).sum() > 1:
            gaps = np.interp(even_nm, axis_nm, ~known) > 0
            depth[~gaps] = 1 - np.interp(even_nm[~gaps], axis_nm[known], hull_quotient(axis_nm[known], spectrum[known]))
    deepest = max(0.02, float(np.quantile(np.nan_to_num(depths), 0.995)))
    return Heat("Hull quotient", "by wavelength, nm", 3.2, rows, even_nm, depths, deepest)


def minerals(intervals: Sequence[Answer]) -> Strip:
    """Each interval's mineral groups side by side, by spectral share, with the hole's commonest group first."""
    counts = Counter(mineral.group for found in intervals for mineral in found.minerals)
    groups: list[str | None] = [*dict(counts.most_common()), *[None] * any(not one.minerals for one in intervals)]
    shares = np.zeros((len(intervals), len(groups)))
    for row, found in enumerate(intervals):
        shares[row, -1] = not found.minerals
        for mineral in found.minerals:
            shares[row, groups.index(mineral.group)] += mineral.share or palette.SLIVER
    ends = shares.cumsum(axis=1)[:, :-1] / shares.sum(axis=1, keepdims=True)

    def draw(rows: Ints, width: int, period: int) -> Pixels:
        tiles = np.array([palette.patterned(palette.look_of(group), period, period) for group in groups])
        columns = np.arange(width)
        group_at = (ends[rows, :, None] < (columns + 0.5) / width).sum(axis=1)
        pixels: Pixels = tiles[group_at, np.arange(len(rows))[:, None] % period, columns % period]
        return pixels

    return Strip("Minerals", "by share", 1.2, draw, groups)


def index(name: str, intervals: Sequence[Answer], hole: Hole) -> Graph:
    values = np.array([found.scalars.get(name, np.nan) for found in intervals])
    decimals = 0 if name.endswith("W") else 1 if name == "ISM" else 2
    curve = Curve("", palette.BLUE, values, hole.middle_m)
    return Graph(*index_heading(name), 1.4, [curve], False, decimals)


def index_heading(name: str) -> tuple[str, str]:
    """An index's title and subtitle. One that TSG's users know by its number, such as 2200W, keeps that."""
    if name in _INDEX_HEADINGS:
        return _INDEX_HEADINGS[name]
    part = {"W": "position, nm", "D": "band depth"}.get(name[-1], "ratio")
    if name.startswith(OWN_PREFIX):
        return name.removeprefix(OWN_PREFIX).rpartition("_")[0], part
    return name if name[0].isdigit() else name[:-1].capitalize(), part


def assays(column: AssayColumn) -> Bars:
    from_m, to_m, values = np.array(column.assays).T
    return Bars(column.name, f"assay, {column.unit}".strip(", "), 1.3, from_m, to_m, values, palette.VERMILION)


def grades(intervals: Sequence[Answer], hole: Hole) -> dict[str, Graph]:
    """A track for each element that has estimates: a dot for each, between the paler limits of its interval."""
    given = [found.estimates.given for found in intervals]
    graphs = {}
    for name, unit in {name: grade.unit for own in given for name, grade in own.items()}.items():
        curves = [
            Curve("", colour, np.array([getattr(own.get(name), part, np.nan) for own in given]), hole.middle_m)
            for part, colour in (("low", palette.SKY), ("high", palette.SKY), ("value", palette.INDIGO))
        ]
        decimals = int(np.clip(1 - np.floor(np.log10(np.nanmax(abs(curves[1].values)) + 1e-9)), 0, 4))
        graphs[name] = Graph(f"Est. {name}", f"{unit} (not assays)".lstrip(), 1.3, curves, False, decimals)
    return graphs


def al_oh(log: HoleLog, rows: Ints) -> Graph | None:
    """The Al-OH band's position as measured, with no model. Where two minerals share it, it follows their amounts."""
    hole = log.hole
    if not covers(hole.wavelength_nm, *WINDOWS_NM["2200"]):
        return None
    position_nm, depth = measure_rows(hole.wavelength_nm, hole.reflectance, rows, WINDOWS_NM["2200"])
    clear = (depth > _CLEAR_AL_OH_DEPTH) & log.search.is_rock[rows]
    shared = clear & np.array([bool(log.intervals and _shares_al_oh(log.intervals[row])) for row in rows])
    curves = [
        Curve("", colour, position_nm[chosen], hole.middle_m[rows[chosen]])
        for chosen, colour in ((shared, palette.GREY), (clear & ~shared, palette.BLUE))
    ]
    return Graph("Al-OH", "nm; grey if shared" if shared.any() else "nm", 1.3, curves, False, 0, (2195, 2215))


def profiles(search: ContactSearch) -> Graph:
    curves = [
        Curve(name.removeprefix("alpha 0"), colour, values, search.profile_depth_m)
        for (name, values), colour in zip(search.profiles.items(), cycle(palette.PROFILE_COLOURS))
    ]
    return Graph("WQS", "", 1.2, curves, True, 1, (0.5, 0.9))


def rescans(log: HoleLog) -> Blocks:
    blocks = [Block(one.from_m, one.to_m, palette.ORANGE, 1, one.reason.replace("_", " ")) for one in log.faults]
    return Blocks("Rescan", "", 0.8, blocks)


def clusters(found: Clusters) -> Strip:
    colours = [(*palette.rgb_bytes(colour), 255) for colour in palette.CATEGORY_COLOURS]
    return _flat_colours(f"k = {found.k}", np.array([(0, 0, 0, 0), *colours], np.uint8)[found.labels])


def own_log(hole: Hole, units: Sequence[LoggedUnit]) -> Blocks:
    own = [unit for unit in units if unit.hole is None or unit.hole.lower() == hole.name.lower()]
    colours = dict(zip(dict.fromkeys(unit.label for unit in own), cycle(palette.CATEGORY_COLOURS)))
    blocks = [Block(unit.from_m, unit.to_m, colours[unit.label], 0.3, unit.label) for unit in own]
    return Blocks("Your log", "" if own else "not of this hole", 1.3, blocks)


def domains(log: HoleLog) -> Blocks:
    """Each domain in its leading mineral's colour, or in those of its parts, with white where it was not sampled.

    Neighbours of one colour differ in shade, and lead with the indices that tell them apart.
    """
    fills, labels, darker, gaps_m = [], [], False, np.reshape(log.not_sampled_m, (-1, 2))
    for place, domain in enumerate(log.domains):
        darker = place > 0 and log.domains[place - 1].group == domain.group and not darker
        shares = [(leading_group(part.answer), part.share) for part in domain.parts] or [(domain.group, 1.0)]
        edges = np.cumsum([0, *(share for _, share in shares)])
        for (group, _), across in zip(shares, pairwise(edges), strict=True):
            colour, opacity = palette.look_of(group).colour, _SHADES[darker] if group else 0.5 + 0.5 * darker
            fills.append(Block(domain.from_m, domain.to_m, colour, opacity, across=across))
        alike = [one for one in log.domains[max(0, place - 1) : place + 2] if one.group == domain.group]
        words = re.sub(r" (?=-?\d+(\.\d+)?[,)%])", "\N{NO-BREAK SPACE}", domain.description(_DRAWN_INDICES, alike))
        words = words.replace("kaolin_composition", "kaolin composition")
        labels.append(Block(*_longest_sampled(domain, gaps_m), _WHITE, 0, words, domain.name))
    gaps = [Block(from_m, to_m, _WHITE, 1, "not sampled") for from_m, to_m in log.not_sampled_m]
    return Blocks("Domains", "white: not sampled" if gaps else "", 2.2, fills + gaps + labels)


def units(log: HoleLog, looks: Sequence[DomainLook | None], title: str = "Domains") -> Blocks:
    """Each domain in its unit's colour, under its label and its minerals, with white where it was not sampled."""
    fills, labels, gaps_m = [], [], np.reshape(log.not_sampled_m, (-1, 2))
    for domain, look in zip(log.domains, looks, strict=True):
        colour, label = look or (palette.NO_MINERAL.colour, domain.name)
        fills.append(Block(domain.from_m, domain.to_m, colour, _UNIT_TINT))
        fills.append(Block(domain.from_m, domain.to_m, colour, 1, across=(0, _UNIT_STRIPE)))
        labels.append(Block(*_longest_sampled(domain, gaps_m), _WHITE, 0, domain.label, label, (_UNIT_STRIPE, 1)))
    gaps = [Block(from_m, to_m, _WHITE, 1, "not sampled") for from_m, to_m in log.not_sampled_m]
    return Blocks(title, "white: not sampled" if gaps else "by unit", 2.3, fills + gaps + labels)


def _longest_sampled(domain: Domain, gaps_m: Floats) -> tuple[float, float]:
    """The depths at which a domain's words keep clear of any large gap."""
    within_m = gaps_m.clip(domain.from_m, domain.to_m)
    large_m = within_m[within_m[:, 1] - within_m[:, 0] > 0.05 * (domain.to_m - domain.from_m)]
    pieces_m = np.r_[domain.from_m, large_m.ravel(), domain.to_m].reshape(-1, 2)
    top_m, base_m = pieces_m[np.diff(pieces_m).argmax()]
    return top_m, base_m


def _flat_colours(title: str, rgba: Pixels) -> Strip:
    return Strip(title, "", 0.7, lambda rows, *_: rgba[rows, None])


def _shares_al_oh(found: Answer) -> bool:
    return sum("2200" in Found(one.name or one.group, one.group).bands for one in found.minerals) > 1
