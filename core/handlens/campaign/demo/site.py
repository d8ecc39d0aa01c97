"""The made-up ground: a porphyry's alteration shells under a weathered cap, and the holes that were drilled in it.

Points are metres east and north of the site's origin, and above sea level.
"""

import math
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.demo.rocks import Rock

GRID = "EPSG:32719"  # WGS 84, UTM zone 19 south
ORIGIN_M = (480_000.0, 7_300_000.0)
_AXIS_EAST_M, _AXIS_NORTH_M = -10.0, 20.0
# How far each shell reaches from the system's axis.
_SHELLS_M = {"advanced argillic": 42.0, "phyllic": 135.0, "chlorite-sericite": 185.0, "propylitic": math.inf}
# Any rock has up to this much of these, which is too little to be named.
_TRACES = {"opal": 0.02, "calcite": 0.03, "gypsum": 0.01, "goethite": 0.1, "pyroxene": 0.04, "olivine": 0.04}
_LIFT_DEG_PER_M, _TURN_DEG_PER_M = 0.03, 0.04


class Point(NamedTuple):
    east_m: float
    north_m: float
    elevation_m: float


class DrillHole(NamedTuple):
    name: str
    east_m: float
    north_m: float
    depth_m: int
    dip_deg: float = -60.0
    azimuth_deg: float = 90.0

    def direction_deg(self, depth_m: float) -> tuple[float, float]:
        """The azimuth and dip at a depth. Holes lift, and turn with the rods."""
        return self.azimuth_deg + _TURN_DEG_PER_M * depth_m, self.dip_deg + _LIFT_DEG_PER_M * depth_m

    def point(self, depth_m: float) -> Point:
        """Where a depth is. The hole bends so little that the chord has the direction of its middle."""
        azimuth, dip = map(math.radians, self.direction_deg(depth_m / 2))
        across_m = depth_m * math.cos(dip)
        return Point(
            self.east_m + across_m * math.sin(azimuth),
            self.north_m + across_m * math.cos(azimuth),
            ground_m(self.east_m, self.north_m) + depth_m * math.sin(dip),
        )

    def runs(self, kind_at: Callable[[Point], str]) -> Iterator[tuple[int, int, str]]:
        """The top, base and kind of each stretch of one kind, to the metre."""
        for kind, run in groupby(range(self.depth_m), lambda top_m: kind_at(self.point(top_m + 0.5))):
            tops_m = list(run)
            yield tops_m[0], tops_m[-1] + 1, kind


HOLES = (
    DrillHole("DH001", 0, 0, 90),
    DrillHole("DH002", 50, 0, 100),
    DrillHole("DH003", 100, 0, 90),
    DrillHole("DH004", 150, 0, 70),
    DrillHole("DH005", -5, 80, 80, -55),
    DrillHole("DH006", 45, 80, 100),
    DrillHole("DH007", 95, 80, 80, -65),
    DrillHole("DH008", 145, 80, 60),
)


def ground_m(east_m: float, north_m: float) -> float:
    """The elevation of the surface, which is highest over the hard centre."""
    return 3200 + 22 * math.exp(-((_from_axis_m(Point(east_m, north_m, 0)) / 150) ** 2))


def zone(point: Point) -> str:
    if 0 < _below_ground_m(point) < 9 + 3 * math.sin(point.east_m / 40):
        return "weathered"
    return next(name for name, reach_m in _SHELLS_M.items() if _shell_m(point) < reach_m)


def lithology(point: Point) -> str:
    if zone(point) == "weathered":
        return "saprolite"
    return "dacite porphyry" if _from_axis_m(point) < 75 + 0.25 * _below_ground_m(point) else "andesite"


def rock(point: Point, random: np.random.Generator) -> Rock:
    """The rock at a point. Its white mica grades from muscovite at the centre to phengite outside."""
    strengths = {
        "weathered": {"kaolinite": 0.6},
        "advanced argillic": {"alunite": 0.55, "dickite": 0.12},
        "phyllic": {"muscovite": 0.7, "illite": 0.3},
        "chlorite-sericite": {"muscovite": 0.45, "illite": 0.25, "chlorite": 0.45},
        "propylitic": {"chlorite": 0.55, "epidote": 0.15},
    }[zone(point)]
    amounts: Floats = random.uniform(0.94, 1.06) * random.uniform(0.95, 1.05, len(strengths))
    traces = {name: random.uniform(0, most) for name, most in _TRACES.items()}
    return Rock(
        traces | {name: strength * amount for (name, strength), amount in zip(strengths.items(), amounts, strict=True)},
        mica_shift_nm=0.13 * (min(_from_axis_m(point), 200) - 55) + random.uniform(-0.8, 0.8),
        brightness=random.uniform(0.53, 0.67),
    )


def grades(point: Point, random: np.random.Generator) -> tuple[float, float]:
    """Copper in percent and gold in ppm. Weathering has leached the copper."""
    shell = math.exp(-(((_shell_m(point) - 65) / 50) ** 2))
    copper_pct = (0.02 + 0.8 * shell) * (0.15 if zone(point) == "weathered" else 1) * random.lognormal(0, 0.25)
    return copper_pct, (0.01 + 0.5 * math.exp(-((_shell_m(point) / 80) ** 2))) * random.lognormal(0, 0.35)


def _from_axis_m(point: Point) -> float:
    return math.hypot(point.east_m - _AXIS_EAST_M, 0.5 * (point.north_m - _AXIS_NORTH_M))


def _below_ground_m(point: Point) -> float:
    return ground_m(point.east_m, point.north_m) - point.elevation_m


def _shell_m(point: Point) -> float:
    """The distance that sets the alteration. The shells flare upwards, as fluids spread near the surface."""
    return _from_axis_m(point) + 0.45 * (_below_ground_m(point) - 45)
