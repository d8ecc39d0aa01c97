"""The minerals that were found in a scan, and the bands that have an index for each."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from handlens.identification.minerals import group_of
from handlens.simulation.band_table import materials

_BANDS_OF = {
    "alunite": ("1480", "1760"),
    "ammonium illite": ("2200",),
    "ammonium smectite": ("2200",),
    "amphibole": ("2320", "2390"),
    "carbonate": ("carbonate",),
    "chlorite": ("2250", "2350"),
    "dark mica": ("2250", "2350"),
    "epidote": ("1550", "2250", "2350"),
    "gibbsite": ("gibbsite",),
    "gypsum": ("1760",),
    "iron oxide": ("ferric",),
    "jarosite": ("ferric",),
    "kaolin": ("2200",),
    "pyrophyllite": ("2200",),
    "serpentine": ("2320",),
    "smectite": ("2200",),
    "talc": ("2320", "2390"),
    "white mica": ("2200",),
    # Members whose band is not their group's.
    "hectorite": ("2320",),
    "nontronite": ("2290",),
    "saponite": ("2320",),
}
# Too unlike the rest of their groups to stand for them.
_ODD_MEMBERS = frozenset({"dickite", "glauconite", "vermiculite"})


class Found(NamedTuple):
    """A mineral that was found, as the indices need it."""

    member: str  # its name, or its group's likeliest member
    group: str  # or its family, such as clay
    share: float | None = None
    named: bool = True

    @property
    def labels(self) -> frozenset[str]:
        return _labels_of(self.member, self.group)

    @property
    def bands(self) -> tuple[str, ...]:
        """Its bands among `indices.WINDOWS_NM`, from short to long."""
        return _bands_of(self.member)

    @property
    def curves(self) -> tuple[str, ...]:
        """The reference curves that it may resemble, its own first."""
        return _curves_like(self.member)


class Rock(NamedTuple):
    """What identification found in one scan."""

    minerals: Sequence[Found]  # strongest first
    flags: Collection[str] = ()
    hidden: Sequence[Found] = ()  # not shown: they overlap the others' bands, and get no index


@cache
def _labels_of(member: str, group: str) -> frozenset[str]:
    return frozenset({member, group_of(member), group})


@cache
def _bands_of(mineral: str) -> tuple[str, ...]:
    return _BANDS_OF.get(mineral, _BANDS_OF.get(group_of(mineral), ()))


@cache
def _curves_like(member: str) -> tuple[str, ...]:
    kin = [name for name in materials() if kind_of(name) == kind_of(member) and name not in _ODD_MEMBERS]
    return tuple(dict.fromkeys([member, *kin] if member in materials() else kin))


def kind_of(mineral: str) -> tuple[str, tuple[str, ...]]:
    """The key that minerals of one kind share. Members of one group are of a kind if they have the same bands."""
    return group_of(mineral), _bands_of(mineral)
