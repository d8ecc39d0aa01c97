"""The plan and the sections, laid out for `view.html`. Positions are in the drawing's pixels, with y downwards."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.assembly import Campaign, CampaignHole
from handlens.campaign.report.layers import NO_CLASS, Layer, round_values
from handlens.campaign.report.strokes import Strokes, Tick, cells_of, polyline
from handlens.campaign.sections import Section

WIDTH_PX, LEFT_PX, RIGHT_PX, TOP_PX, BOTTOM_PX = 900, 74, 16, 10, 40
_INNER_PX = WIDTH_PX - LEFT_PX - RIGHT_PX
_PADDING_PX = 36
_TALLEST_PLAN_PX, _TALLEST_SECTION_PX, _FLATTEST_SECTION_PX = 440, 380, 100
_LEAST_EXTENT_M = 20.0
_LETTER_PX, _LINE_PX = 7.0, 12
_TRACE_POINTS, _LONGEST_NAME = 12, 20
_COMPASS = "N", "NE", "E", "SE", "S", "SW", "W", "NW"


class Label(NamedTuple):
    x: float
    y: float
    text: str
    hole: str = ""


class Painting(NamedTuple):
    """One layer's colours and paths."""

    lines: list[tuple[str, str]]
    collars: list[tuple[str, str]]
    samples: list[tuple[str, str]]
    classes: set[int]  # that are drawn, and need a key


@dataclass
class View:
    title: str
    height_px: int
    x_title: str
    y_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    traces: str
    collars: str = ""
    samples: str = ""
    section_lines: str = ""
    caption: str = ""
    names: list[Label] = field(default_factory=list)
    marks: list[Label] = field(default_factory=list)  # the sections' letters, or a section's compass points
    paintings: dict[str, Painting] = field(default_factory=dict)


class _Frame:
    """Fits points in metres to a drawing, to the same scale both ways unless it is stretched upwards."""

    def __init__(self, points_m: Floats, tallest_px: int, flattest_px: int = 0) -> None:
        self._middle = (points_m.min(axis=0) + points_m.max(axis=0)) / 2
        wide_m, tall_m = np.ptp(points_m, axis=0).clip(_LEAST_EXTENT_M)
        self.px_per_m = float(min((_INNER_PX - 2 * _PADDING_PX) / wide_m, tallest_px / tall_m))
        stretches = (one * 10**power for power in range(4) for one in (1, 2, 5))
        self.stretch = next((one for one in stretches if one * tall_m * self.px_per_m >= flattest_px), 1)
        inner_px = np.array([_INNER_PX, round(tall_m * self.px_per_m * self.stretch) + 2 * _PADDING_PX])
        self.height_px = int(inner_px[1]) + TOP_PX + BOTTOM_PX
        self._centre_px = inner_px / 2 + (LEFT_PX, TOP_PX)
        self._scales = np.array([self.px_per_m, -self.px_per_m * self.stretch])
        self._inner_px = inner_px

    def to_px(self, points_m: Floats) -> Floats:
        pixels: Floats = (points_m - self._middle) * self._scales + self._centre_px
        return pixels

    def ticks(self, axis: int, spacing_px: int) -> list[Tick]:
        half_m, most = abs(self._inner_px[axis] / 2 / self._scales[axis]), int(self._inner_px[axis] // spacing_px)
        values = round_values(self._middle[axis] - half_m, self._middle[axis] + half_m, most)
        return [Tick(round(float(self.to_px(np.full(2, value))[axis]), 1), f"{value:z,.0f}") for value in values]


def plan_view(campaign: Campaign, layers: Mapping[str, Layer], sections: Sequence[Section]) -> View | None:
    holes = [hole for hole in campaign.holes if hole.trace]
    placed = np.isfinite(campaign.placing.surface_points[:, 0])
    samples_m, paths_m = campaign.placing.surface_points[placed, :2], [_path(hole)[:, :2] for hole in holes]
    if not len(everything := np.vstack([samples_m, *paths_m])):
        return None
    frame = _Frame(everything, _TALLEST_PLAN_PX)
    view = _view("Plan", "Easting, m", "Northing, m", frame, holes, paths_m, layers, lambda points: points[:, :2])
    collars_px, samples_px = frame.to_px(np.reshape([path[0] for path in paths_m], (-1, 2))), frame.to_px(samples_m)
    view.collars, view.samples = _dots(collars_px), _dots(samples_px)
    for key, layer in layers.items():
        typical = np.array([_of_whole_hole(layer, hole) for hole in holes])
        view.paintings[key] = view.paintings[key]._replace(
            collars=_coloured_dots(layer, typical, collars_px),
            samples=_coloured_dots(layer, layer.of_surface[placed], samples_px),
        )
        view.paintings[key].classes.update(layer.classes(layer.of_surface[placed]).tolist())
    for section in sections:
        along_m = np.vstack([path for hole, path in zip(holes, paths_m, strict=True) if hole.name in section.holes])
        along_m = (along_m - section.origin) @ section.along
        ends_m = np.array([along_m.min(), along_m.max()]) + np.array([-1, 1]) * 0.6 * _PADDING_PX / frame.px_per_m
        ends_px = frame.to_px(section.origin + ends_m[:, None] * section.along)
        view.section_lines += polyline(ends_px)
        view.marks += [
            Label(x, y, section.label + mark) for (x, y), mark in zip(ends_px.round(1), ("", "\u2032"), strict=True)
        ]
    view.caption = "North is up. A collar has its hole's mean value or longest unit." * bool(holes)
    view.caption += " Squares are surface samples." * bool(len(samples_m))
    return view


def section_views(campaign: Campaign, layers: Mapping[str, Layer], sections: Sequence[Section]) -> list[View]:
    """Draw parallel sections in one frame, so that they compare, unless that would halve a section's size."""
    if not sections:
        return []
    # Along a grid line the axis is the grid's own. Otherwise it counts from the first section's middle.
    along, azimuth_deg = sections[0].along, sections[0].azimuth_deg
    grid_axis = {90.0: "Easting, m", 0.0: "Northing, m"}.get(azimuth_deg)
    start = np.zeros(2) if grid_axis else sections[0].origin
    x_title = grid_axis or f"Metres towards {azimuth_deg:03.0f}°"

    def flattened(points: Floats) -> Floats:
        return np.column_stack([(points[:, :2] - start) @ along, points[:, 2]])

    def frame_of(names: Iterable[str]) -> _Frame:
        return _Frame(np.vstack([paths_m[name] for name in names]), _TALLEST_SECTION_PX, _FLATTEST_SECTION_PX)

    holes = {hole.name: hole for hole in campaign.holes if hole.trace}
    paths_m = {name: flattened(_path(hole)) for name, hole in holes.items()}
    common, views = frame_of(holes), []
    for section in sections:
        frame = own if (own := frame_of(section.holes)).px_per_m > 2 * common.px_per_m else common
        title = f"Section {section.label}\u2013{section.label}\u2032"
        drawn, paths = [holes[name] for name in section.holes], [paths_m[name] for name in section.holes]
        views.append(_view(title, x_title, "Elevation, m", frame, drawn, paths, layers, flattened))
        _orient(views[-1], section, frame.stretch)
    return views


def _orient(view: View, section: Section, stretch: int) -> None:
    """Say where a section lies, and which way it faces."""
    left, right, facing = (_compass(section.azimuth_deg + turn) for turn in (180, 0, -90))
    y = view.height_px - BOTTOM_PX - 14
    view.marks = [Label(LEFT_PX + 16, y, left), Label(WIDTH_PX - RIGHT_PX - 16, y, right)]
    through = f"{section.origin[0]:,.0f} E, {section.origin[1]:,.0f} N"
    view.caption = f"Looking {facing}, through {through}."
    view.caption += f" Its collars lie within a corridor {section.width_m:,.0f} m wide." * (section.width_m >= 1)
    view.caption += f" Heights are exaggerated {stretch} times." * (stretch > 1)


def _view(
    title: str,
    x_title: str,
    y_title: str,
    frame: _Frame,
    holes: list[CampaignHole],
    paths_m: list[Floats],
    layers: Mapping[str, Layer],
    flattened: Callable[[Floats], Floats],
) -> View:
    paths_px = [frame.to_px(path) for path in paths_m]
    strokes = {key: Strokes(layer.colours) for key, layer in layers.items()}
    for hole, path_px in zip(holes, paths_px, strict=True):
        assert hole.trace
        length_px = float(np.linalg.norm(np.diff(path_px, axis=0), axis=1).sum())
        cells = cells_of(hole.log, length_px / hole.trace.end_m)
        tops_px, bases_px = np.split(frame.to_px(flattened(hole.trace.at(np.r_[cells.from_m, cells.to_m]))), 2)
        for key, layer in layers.items():
            if (values := layer.of_holes.get(hole.name)) is not None:
                strokes[key].add(layer.classes(layer.typical(values, cells.lengths_m, cells.starts)), tops_px, bases_px)
    ticks = frame.ticks(0, 110), frame.ticks(1, 45)
    view = View(title, frame.height_px, x_title, y_title, *ticks, "".join(map(polyline, paths_px)))
    view.names = _names_that_fit(holes, [path[0] for path in paths_px])
    view.paintings = {key: Painting(one.paths(), [], [], one.classes()) for key, one in strokes.items()}
    return view


def _path(hole: CampaignHole) -> Floats:
    assert hole.trace
    return hole.trace.at(np.linspace(0, hole.trace.end_m, _TRACE_POINTS))


def _of_whole_hole(layer: Layer, hole: CampaignHole) -> float:
    values = layer.of_holes.get(hole.name, np.full(len(hole.log), np.nan))
    return float(layer.typical(values, hole.log.to_m - hole.log.from_m, np.array([0]))[0])


def _dots(points_px: Floats) -> str:
    # PDF draws nothing for a line that has square ends and no length.
    return "".join(f"M{x:.1f},{y:.1f}h.1" for x, y in points_px.tolist())


def _coloured_dots(layer: Layer, values: Floats, points_px: Floats) -> list[tuple[str, str]]:
    classes = layer.classes(values)
    return [(layer.colours[kind], _dots(points_px[classes == kind])) for kind in np.unique(classes) if kind != NO_CLASS]


def _names_that_fit(holes: list[CampaignHole], collars_px: list[Floats]) -> list[Label]:
    """Put each hole's name above its collar, or a line higher, unless both places are taken."""
    labels: list[Label] = []
    for hole, (x, y) in zip(holes, np.reshape(collars_px, (-1, 2)).round(1).tolist(), strict=True):
        # Long names share their start, which is the project's.
        text = hole.name if len(hole.name) <= _LONGEST_NAME else f"\u2026{hole.name[1 - _LONGEST_NAME :]}"
        half_px = _LETTER_PX * len(text) / 2
        x = min(max(x, LEFT_PX + half_px), WIDTH_PX - RIGHT_PX - half_px)
        for top in (y - 10, y - 10 - _LINE_PX):
            near = (other for other in labels if abs(other.y - top) < _LINE_PX - 0.2)
            if all(abs(other.x - x) > _LETTER_PX * (len(other.text) + len(text) + 1) / 2 for other in near):
                labels.append(Label(x, round(top, 1), text, hole.name))
                break
    return labels


def _compass(azimuth_deg: float) -> str:
    return _COMPASS[round(azimuth_deg / 45) % len(_COMPASS)]
