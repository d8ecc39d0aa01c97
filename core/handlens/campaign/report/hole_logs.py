"""Each hole's log, laid out for `hole.html`. Its tracks have the campaign's scales, so that holes compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.assembly import CampaignHole
from handlens.campaign.report.layers import MINERAL, UNIT, WHITE_MICA, Layer, round_values
from handlens.campaign.report.strokes import Cells, Tick, cells_of
from handlens.holes.units import Unit
from handlens.plots.palette import Look

TOP_PX, HEIGHT_PX, TRACK_PX = 44, 330, 104
_MOST_GRAPHS, _LEAST_COVER = 4, 0.1
# Beside the chosen layer, in this order. Water's band follows moisture, and a log leaves it out.
_USUAL_GRAPHS = "2200W", "2200D", "2250W", "2350W", "carbonateW", "ferricW", "2320W", "1480W", "Kx", "ferricD"


class Block(NamedTuple):
    y: float
    height: float
    text: str
    colour: str = "#ffffff"

    @property
    def ink(self) -> str:
        return Look(self.colour, "plain").mark


class Graph(NamedTuple):
    title: str
    ticks: list[Tick]
    dots: str


@dataclass(frozen=True)
class HoleDrawing:
    depth_ticks: list[Tick]
    units: list[Block]
    minerals: list[tuple[str, str]]  # each colour, with its path
    mineral_classes: set[int]
    geology: list[Block]
    graphs: list[Graph]
    gaps: list[Block]  # not sampled, or not rock
    rescans: list[Block]


def draw_hole(
    hole: CampaignHole, layers: Mapping[str, Layer], chosen: Layer, rescans_m: Sequence[tuple[float, float]]
) -> HoleDrawing:
    log = hole.log
    top_m, base_m = float(log.from_m[0]), float(log.to_m[-1])
    px_per_m = HEIGHT_PX / (base_m - top_m)

    def to_px(depth_m: Floats) -> Floats:
        return np.interp(depth_m, (top_m, base_m), (TOP_PX, TOP_PX + HEIGHT_PX)).round(1)

    def block(from_m: float, to_m: float, text: str = "", colour: str = "#ffffff") -> Block:
        top_px, base_px = to_px(np.array([from_m, to_m])).tolist()
        return Block(top_px, round(base_px - top_px, 1), text, colour)

    cells, depths_m = cells_of(log, px_per_m), round_values(top_m, base_m, 8)
    domains = zip(*hole.domain_depths_m, hole.units, log.print.domains, strict=True)
    not_rock = ~np.isfinite(layers[UNIT].of_holes[hole.name])
    gaps_m = np.r_[log.skipped_m(), np.c_[log.from_m[not_rock], log.to_m[not_rock]]]
    return HoleDrawing(
        list(map(Tick, to_px(np.array(depths_m)).tolist(), (f"{depth_m:zg}" for depth_m in depths_m))),
        [block(top, base, _unit_text(unit, one.name), unit.colour) for top, base, unit, one in domains if unit],
        _minerals(hole, layers[MINERAL], cells, to_px(cells.from_m), to_px(cells.to_m)),
        {kind for kind, group in enumerate(layers[MINERAL].labels or ()) if group in log.measures.shares},
        [one for unit in hole.geology if (one := block(unit.from_m, unit.to_m, unit.label)).height],
        [
            _graph(layer, hole, cells, to_px((cells.from_m + cells.to_m) / 2))
            for layer in _graphed(hole, layers, chosen)
        ],
        [one for gap_m in gaps_m.tolist() if (one := block(*gap_m)).height >= 1],
        [block(*span_m) for span_m in rescans_m],
    )


def _unit_text(unit: Unit, name: str) -> str:
    return f"{unit.code} {name or (unit.name and unit.name + '?')}".strip()


def _minerals(
    hole: CampaignHole, layer: Layer, cells: Cells, tops_px: Floats, bases_px: Floats
) -> list[tuple[str, str]]:
    """Bars of the mineral groups' shares, side by side."""
    paths, lefts_px = [], np.zeros(len(tops_px))
    sampled_m = np.add.reduceat(cells.lengths_m, cells.starts)
    for group, colour in zip(layer.labels or (), layer.colours, strict=True):
        if (shares := hole.log.measures.shares.get(group)) is not None:
            widths_px = TRACK_PX * np.add.reduceat(shares * cells.lengths_m, cells.starts) / sampled_m
            bars = np.c_[lefts_px, tops_px, widths_px, bases_px - tops_px][widths_px >= 1].tolist()
            paths.append((colour, "".join(f"M{x:.0f},{y:g}h{w:.0f}v{h:.1f}h-{w:.0f}z" for x, y, w, h in bars)))
            lefts_px += widths_px
    return paths


def _graphed(hole: CampaignHole, layers: Mapping[str, Layer], chosen: Layer) -> list[Layer]:
    """The chosen layer, a grade and an assay, and then the usual indices, as far as the hole has them."""
    present = [key for key, layer in layers.items() if hole.name in layer.of_holes and layer.labels is None]
    firsts = [key for start in ("estimated_", "assay_") for key in [k for k in present if k.startswith(start)][:1]]
    shown = "2200W" if chosen.key == WHITE_MICA and chosen.key in present else ""
    common = [key for key in present if np.isfinite(layers[key].of_holes[hole.name]).mean() >= _LEAST_COVER]
    usual = [key for key in _USUAL_GRAPHS if key in common and key != shown]
    keys = [key for key in dict.fromkeys([chosen.key, *firsts, *usual]) if key in present][:_MOST_GRAPHS]
    return [layers[key] for key in sorted(keys, key=lambda key: key in firsts)]


def _graph(layer: Layer, hole: CampaignHole, cells: Cells, middles_px: Floats) -> Graph:
    def to_px(share: Floats) -> Floats:
        # The scale leaves out the campaign's extremes, which fall in the margins.
        return (TRACK_PX * (0.12 + 0.76 * share)).clip(2, TRACK_PX - 2).round()

    values = layer.typical(layer.of_holes[hole.name], cells.lengths_m, cells.starts)
    points = np.c_[to_px(layer.share(values)), middles_px][np.isfinite(values)].tolist()
    ticks = [Tick(float(to_px(np.array(share))), text) for share, text in layer.ticks(3)]
    title = "Mica 2200W" if layer.key == WHITE_MICA else layer.key.replace("_", " ")
    return Graph(title, ticks[:: 1 + (len(ticks) > 2)], "".join(f"M{x:g},{y:g}h0" for x, y in points))
