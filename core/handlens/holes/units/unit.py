"""A unit that holes share, and what is remembered of it from one run to the next."""

from colorsys import hls_to_rgb
from dataclasses import dataclass, field

from handlens.arrays import Floats

# Okabe and Ito's colours, then Paul Tol's: colour-blind readers can tell the first eight apart.
_COLOURS = (
    "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#332288", "#999933", "#882255",
    "#44aa99", "#ddcc77", "#117733", "#aa4499", "#ffaabb", "#99ddff", "#663333", "#bbcc33", "#555555", "#ee8866",
)  # fmt: skip
_GOLDEN_SECTION = 0.618034


@dataclass(frozen=True)
class Unit:
    code: str  # such as "U03"
    colour: str  # "#rrggbb": that of its name in the company's list, or else its own
    description: str  # its minerals, with the indices that part it from units of the same ones
    name: str = ""  # given to it, or to most of its named domains; for its other domains it is only a suggestion
    meaning: str = ""  # of that name, in the company's list
    other_names: tuple[str, ...] = ()  # that some of its domains were given instead


@dataclass(frozen=True, eq=False)
class KnownUnit:
    """A unit of an earlier run. Its code follows from its place in the list of them."""

    examples: Floats  # (n, bands): the spectra of some of its domains, as prints have them
    digests: frozenset[str] = field(default_factory=frozenset)  # of all of its domains
    name: str = ""  # given to the unit as a whole


def code_of(number: int) -> str:
    return f"U{number + 1:02}"


def colour_of(number: int) -> str:
    if number < len(_COLOURS):
        return _COLOURS[number]
    rgb = hls_to_rgb(number * _GOLDEN_SECTION % 1, (0.4, 0.75, 0.55)[number % 3], 0.55)
    return "#" + bytes(round(255 * part) for part in rgb).hex()
