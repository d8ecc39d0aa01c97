"""The kinds of track that a strip log's renderers draw: matplotlib's on paper, and Kivy's on the tablet."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.holes.hole import Hole
from handlens.plots.palette import Pixels


@dataclass(frozen=True, eq=False)
class Track:
    title: str
    subtitle: str
    width: float  # as a share of the other tracks' widths


@dataclass(frozen=True, eq=False)
class Heat(Track):
    """Band depth against wavelength, for the intervals in `rows`."""

    rows: Ints
    wavelength_nm: Floats
    depths: Floats  # (rows, wavelengths), with NaN where nothing was measured
    deepest: float  # where the colours end

    def shades(self, rows: Ints) -> Floats:
        """Each of these rows' place along the colours, from 0 to 1, or NaN for a row of -1."""
        return np.where(rows[:, None] < 0, np.nan, self.depths[self.rows.searchsorted(rows)] / self.deepest)


@dataclass(frozen=True, eq=False)
class Strip(Track):
    """A colour or pattern for each interval. `draw` takes rows, a width and the patterns' period, in pixels."""

    draw: Callable[[Ints, int, int], Pixels]
    groups: list[str | None] = field(default_factory=list)  # the mineral groups that need a key

    def pixels(self, rows: Ints, width: int, period: int) -> Pixels:
        """The picture with one line of pixels for each of these rows, which is clear for a row of -1."""
        return np.where(rows[:, None, None] < 0, np.uint8(0), self.draw(rows, width, period))


@dataclass(frozen=True, eq=False)
class Photos(Track):
    """Pictures by depth. `draw` takes a top and a base in metres, and a width and a height in pixels."""

    draw: Callable[[float, float, int, int], Pixels]


@dataclass(frozen=True, eq=False)
class Bars(Track):
    """A bar from zero for each of some intervals, which need not be the hole's."""

    from_m: Floats
    to_m: Floats
    values: Floats
    colour: str

    @property
    def limits(self) -> tuple[float, float]:
        return min(0.0, float(self.values.min())), max(0.0, float(self.values.max()))


class DomainLook(NamedTuple):
    """How a domain is drawn: in its unit's colour, "#rrggbb", and under a label such as the unit's code."""

    colour: str
    label: str


class Curve(NamedTuple):
    label: str
    colour: str
    values: Floats
    depth_m: Floats


@dataclass(frozen=True, eq=False)
class Graph(Track):
    """Values against depth, as lines or as dots."""

    curves: list[Curve]
    joined: bool
    decimals: int
    spans: tuple[float, ...] = ()  # values that the axis always takes in

    @property
    def limits(self) -> tuple[float, float]:
        values = np.concatenate([self.spans, *(curve.values for curve in self.curves)])
        return float(np.nanmin(values)), float(np.nanmax(values))


class Block(NamedTuple):
    from_m: float
    to_m: float
    colour: str
    opacity: float
    words: str = ""
    heading: str = ""  # in bold, above the words
    across: tuple[float, float] = (0, 1)  # the part of the track's width that it fills, and where its text starts

    def lines(self, characters: int, room: int) -> list[tuple[str, bool]]:
        """As much of the text as fits in `room` lines, each with whether it is bold."""
        if room < 1 or characters < 3:
            return []
        lines = [(line, True) for line in textwrap.wrap(self.heading, characters, max_lines=room, placeholder="…")]
        if room > len(lines):
            rest = textwrap.wrap(self.words, characters, max_lines=room - len(lines), placeholder="…")
            lines += [(line, False) for line in rest]
        return lines


@dataclass(frozen=True, eq=False)
class Blocks(Track):
    """Filled and labelled spans of depth."""

    blocks: list[Block]
    ruled_m: Sequence[float] = ()  # its own contacts, where they are not the hole's


def rows_at_pixels(hole: Hole, top_m: float, base_m: float, pixels: int) -> Ints:
    """The interval at each pixel from top to base, or -1 where there is none."""
    depth_m = np.linspace(top_m, base_m, 2 * pixels + 1)[1::2]
    rows = hole.from_m.searchsorted(depth_m, "right") - 1
    return np.where(depth_m <= hole.to_m[rows], rows, -1)
