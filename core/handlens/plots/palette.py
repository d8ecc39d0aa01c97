"""Colours that colour-blind readers can tell apart (Okabe and Ito 2008), and the look of each mineral group."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from handlens.arrays import Bools

Pixels = NDArray[np.uint8]

BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE, YELLOW = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#56B4E9", "#CC79A7", "#F0E442",
)  # fmt: skip
INDIGO = "#332288"  # from Paul Tol's muted scheme
PROFILE_COLOURS = (VERMILION, BLUE, GREEN, ORANGE, SKY, PURPLE)
GREY = "#999999"
# For up to 15 things that have no colour of their own. The later ones are Paul Tol's too.
CATEGORY_COLOURS = (
    SKY, ORANGE, GREEN, PURPLE, YELLOW, BLUE, VERMILION, INDIGO,
    "#999933", "#882255", "#44AA99", "#DDCC77", "#117733", "#AA4499", GREY,
)  # fmt: skip
# Lightness falls steadily along it, so it reads the same in grey.
HEAT = ("#FFFDF0", "#FEDE94", "#FA9A58", "#DB4C63", "#8E2A7F", "#43136F", "#0B0724")
SLIVER = 0.12  # of a bar of minerals, for one that has no share
PATTERNS = ("plain", "striped", "dotted", "crossed", "ruled", "barred")


class Look(NamedTuple):
    colour: str
    pattern: str

    @property
    def mark(self) -> str:
        """The colour of the pattern's marks: dark on a pale ground, and white on a dark one."""
        return "#101A20" if np.dot(rgb_bytes(self.colour), (0.299, 0.587, 0.114)) > 140 else "#FFFFFF"


# There are more groups than safe colours, so each colour takes the patterns in turn. The commonest groups are plain.
_GROUPS_BY_COLOUR = {
    SKY: ("kaolin", "gypsum", "gibbsite", "zeolite", "sulfate", "chrysocolla"),
    YELLOW: ("white mica", "jarosite", "ammonium illite", "topaz", "cookeite"),
    ORANGE: ("smectite", "palygorskite", "ammonium smectite", "opal", "clay"),
    GREEN: ("chlorite", "serpentine", "prehnite", "olivine", "malachite", "beryl"),
    BLUE: ("carbonate", "talc", "brucite", "anhydrite", "azurite"),
    VERMILION: ("iron oxide", "dark mica", "buddingtonite", "pyroxene", "rare earths"),
    PURPLE: ("alunite", "pyrophyllite", "diaspore", "zunyite", "scapolite"),
    INDIGO: ("epidote", "amphibole", "tourmaline", "vesuvianite"),
}
GROUP_LOOKS = {
    group: Look(colour, pattern)
    for colour, groups in _GROUPS_BY_COLOUR.items()
    for group, pattern in zip(groups, PATTERNS, strict=False)
}
OTHER_MINERAL, NO_MINERAL = Look("#777777", "crossed"), Look("#E4E4E4", "plain")


def look_of(group: str | None) -> Look:
    return NO_MINERAL if group is None else GROUP_LOOKS.get(group, OTHER_MINERAL)


def rgb_bytes(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def patterned(look: Look, side: int, period: float) -> Pixels:
    """A mineral's pattern as (side, side, 4) pixels."""
    y, x = (np.mgrid[:side, :side] + 0.5 - side / 2) / period
    marked: dict[str, Bools] = {
        "plain": np.zeros((side, side), bool),
        "striped": (x + y + 0.17) % 1 < 0.34,
        "dotted": np.hypot(x % 1 - 0.5, y % 1 - 0.5) < 0.26,
        "crossed": ((x + 0.1) % 1 < 0.2) | ((y + 0.1) % 1 < 0.2),
        "ruled": (y + 0.17) % 1 < 0.34,
        "barred": (x + 0.17) % 1 < 0.34,
    }
    return np.array([(*rgb_bytes(one), 255) for one in (look.colour, look.mark)], np.uint8).take(
        marked[look.pattern], 0
    )
