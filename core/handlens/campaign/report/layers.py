"""The things by which a campaign's drawings can be coloured, each on one scale throughout."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from handlens.arrays import Floats, Ints
from handlens.campaign.assembly import Campaign, CampaignHole
from handlens.campaign.measures import Measures
from handlens.campaign.overlaps import Overlaps
from handlens.identification.report import title_and_part
from handlens.plots.palette import CATEGORY_COLOURS, GREY, look_of

NO_CLASS = -1
UNIT, MINERAL, WHITE_MICA = "unit", "mineral", "white-mica"
_CLASSES, _TAILS_PERCENT = 12, (2, 98)
# A narrower scale would paint noise as a trend.
_LEAST_RANGE_NM = 4.0
_MOST_ASSAYS = 12
_OTHER_AL_OH = ("kaolin", "smectite", "pyrophyllite", "clay", "alunite", "ammonium illite", "ammonium smectite")


@dataclass(frozen=True, eq=False)
class Layer:
    """Values for each hole's intervals and each surface sample. Categories are numbered, and have `labels`."""

    key: str
    title: str
    colours: list[str]
    of_holes: dict[str, Floats]  # without the holes that have no value
    of_surface: Floats
    labels: list[str] | None = None
    limits: tuple[float, float] = (0.0, 1.0)

    def classes(self, values: Floats) -> Ints:
        """The place in `colours` of each value, or NO_CLASS."""
        scaled = values if self.labels is not None else self.share(values) * len(self.colours)
        return np.asarray(np.nan_to_num(scaled.clip(0, len(self.colours) - 1), nan=NO_CLASS), int)

    def share(self, values: Floats) -> Floats:
        return (values - self.limits[0]) / (self.limits[1] - self.limits[0])

    def typical(self, values: Floats, lengths_m: Floats, starts: Ints) -> Floats:
        """One value for each run of intervals from these starts: the mean by length, or the longest category."""
        known = np.isfinite(values)
        if self.labels is None:
            sums, covered_m = (np.add.reduceat(np.where(known, one * lengths_m, 0), starts) for one in (values, 1))
            means: Floats = sums / np.where(covered_m, covered_m, np.nan)
            return means
        present = np.unique(values[known])
        by_category_m = np.add.reduceat((values[:, None] == present) * lengths_m[:, None], starts)
        return _greatest(present, by_category_m)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values along the scale, each with its share of the way."""
        low, high = self.limits
        return [((value - low) / (high - low), f"{value:zg}") for value in round_values(low, high, most)]


def round_values(low: float, high: float, most: int) -> list[float]:
    return [
        value for value in MaxNLocator(max(most, 1), steps=[1, 2, 5]).tick_values(low, high) if low <= value <= high
    ]


def layers_of(campaign: Campaign) -> dict[str, Layer]:
    """Every layer that has a value, by key. Units and minerals come first, and always."""
    measured = [*(hole.log.measures for hole in campaign.holes), campaign.surface.measures]
    numeric = partial(_numeric, campaign)
    layers = [
        _units(campaign),
        _minerals(campaign, measured),
        numeric(WHITE_MICA, "White-mica wavelength, 2200W (nm)", _white_mica),
        *(
            numeric(name, _index_title(name), partial(_column, "indices", name))
            for name in sorted({name for one in measured for name in one.indices})
        ),
        *(
            numeric(f"estimated_{name.partition(' (')[0]}", f"Estimated {name}", partial(_column, "grades", name))
            for name in sorted({name for one in measured for name in one.grades})
        ),
        *map(partial(_assays, campaign), _assay_headings(campaign)),
    ]
    return {layer.key: layer for layer in layers if layer}


def _greatest(categories: Floats, amounts: Floats) -> Floats:
    """For each row of (n, categories) amounts, the category of which there is most, or NaN if there is none."""
    return np.append(np.nan, categories)[np.pad(amounts, ((0, 0), (1, 0))).argmax(axis=1)]


def _index_title(name: str) -> str:
    title, part = title_and_part(name)
    return {"position": f"{title} wavelength, {name} (nm)", "depth": f"{title} depth, {name}"}.get(part, title)


def _column(kind: str, name: str, measures: Measures) -> Floats | None:
    column: Floats | None = getattr(measures, kind).get(name)
    return column


def _white_mica(measures: Measures) -> Floats | None:
    """2200W where it is a white mica's. Kaolin's lies at 2207 nm anywhere, and would hide a trend."""
    if "2200W" not in measures.indices or "white mica" not in measures.shares:
        return None
    others = sum(measures.shares.get(group, 0) for group in _OTHER_AL_OH)
    return np.where(measures.shares["white mica"] > others, measures.indices["2200W"], np.nan)


def _units(campaign: Campaign) -> Layer:
    units = campaign.units.all
    numbers = {unit: number for number, unit in enumerate(units)}
    of_holes = {
        hole.name: np.array([numbers[unit] if unit else np.nan for unit in hole.interval_units()], float)
        for hole in campaign.holes
    }
    labels = [f"{unit.code} {unit.name or unit.description.partition(' (')[0]}" for unit in units]
    nothing = np.full(len(campaign.surface.samples), np.nan)
    return Layer(UNIT, "Unit", [unit.colour for unit in units], of_holes, nothing, labels)


def _minerals(campaign: Campaign, measured: Sequence[Measures]) -> Layer:
    totals = Counter[str]()
    for one in measured:
        totals.update({group: float(shares.sum()) for group, shares in one.shares.items()})
    groups, colours = [group for group, _ in totals.most_common()], list[str]()
    # The commonest groups keep the colours that they have everywhere else. Patterns would not show on a thin line.
    for group in groups:
        colours.append(next((one for one in (look_of(group).colour, *CATEGORY_COLOURS) if one not in colours), GREY))

    def leading(measures: Measures, count: int) -> Floats:
        shares = [measures.shares.get(group, np.zeros(count)) for group in groups]
        return _greatest(np.arange(len(groups), dtype=float), np.reshape(shares, (len(groups), count)).T)

    of_holes = {hole.name: leading(hole.log.measures, len(hole.log)) for hole in campaign.holes}
    of_surface = leading(campaign.surface.measures, len(campaign.surface.samples))
    return Layer(MINERAL, "Leading mineral group", colours, of_holes, of_surface, groups)


def _assay_headings(campaign: Campaign) -> list[str]:
    assayed = (hole.assays for hole in campaign.holes if hole.assays)
    return list(dict.fromkeys(heading for one in assayed for heading in one.values))[:_MOST_ASSAYS]


def _assays(campaign: Campaign, heading: str) -> Layer | None:
    def of_hole(hole: CampaignHole) -> Floats | None:
        if not (assays := hole.assays):
            return None
        return Overlaps(hole.log.from_m, hole.log.to_m, assays.from_m, assays.to_m).mean(assays.values[heading])

    return _scaled(campaign, f"assay_{heading}", f"Assay {heading}", list(map(of_hole, campaign.holes)), None)


def _numeric(campaign: Campaign, key: str, title: str, read: Callable[[Measures], Floats | None]) -> Layer | None:
    of_holes = [read(hole.log.measures) for hole in campaign.holes]
    return _scaled(campaign, key, title, of_holes, read(campaign.surface.measures))


def _scaled(
    campaign: Campaign, key: str, title: str, columns: list[Floats | None], of_surface: Floats | None
) -> Layer | None:
    named = zip(campaign.holes, columns, strict=True)
    of_holes = {hole.name: column for hole, column in named if column is not None and np.isfinite(column).any()}
    of_surface = np.full(len(campaign.surface.samples), np.nan) if of_surface is None else of_surface
    values = np.concatenate([of_surface, *of_holes.values()])
    if not (values := values[np.isfinite(values)]).size:
        return None
    low, high = np.percentile(values, _TAILS_PERCENT).tolist()
    least = _LEAST_RANGE_NM if title.endswith("(nm)") else 0.02 * abs(high) or 1.0
    margin = max(0.0, least - (high - low)) / 2
    colours = [to_hex(tuple(rgba)) for rgba in colormaps["viridis"](np.linspace(0, 1, _CLASSES))]
    return Layer(key, title, colours, of_holes, of_surface, None, (low - margin, high + margin))
