"""The minerals whose indices are read, each among the others in its rock, and many rocks at a time."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import compress

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.identification.composition import SERIES_OF
from handlens.identification.findings import Scalars
from handlens.identification.minerals import group_of
from handlens.identification.scalars.curves import among
from handlens.identification.scalars.found import Found, Rock, kind_of
from handlens.identification.scalars.overlaps import Neighbours, Question, find_neighbours
from handlens.identification.scalars.readings import Readings, Scans
from handlens.identification.wording import WET
from handlens.simulation.band_table import materials
from handlens.spectra import indices

# Minerals with a band so like an index's own that no fit can part the two.
_NEAR_2330_NM = (
    "amphibole", "brucite", "carbonate", "chlorite", "dark mica", "epidote", "hectorite", "prehnite", "saponite",
    "sepiolite", "serpentine", "talc", "vesuvianite",
)  # fmt: skip
_INSEPARABLE = {"2250": ("gibbsite", "jarosite"), **dict.fromkeys(("2320", "2350", "carbonate"), _NEAR_2330_NM)}
# Their own bands reach into the window of ferric iron's.
_SPOIL_FERRIC = frozenset(
    {"amphibole", "azurite", "beryl", "chlorite", "chrysocolla", "dark mica", "epidote", "glauconite", "malachite"}
    | {"nontronite", "olivine", "pyroxene", "rare earths", "serpentine", "siderite", "tourmaline", "vesuvianite"}
)
UNKNOWN = "a material that is not in the library"
_CURVE_OF_FLAG = {"plant": "dry grass", "plastic": "plastic"}
# The strength, relative to the strongest mineral's, that is expected where identification gives no share.
_USUAL_STRENGTH, SLIGHT_STRENGTH = 0.5, 0.15
_CLEAR_LEAD = 3
LONGEST_LAYER_WATER_NM = 1914


class Owner:
    """One mineral of the rock in one row of the scans, with the indices that it has been given so far."""

    def __init__(self, row: int, rock: Rock, mineral: Found) -> None:
        self.row, self.mineral, self.flags, self.wet = row, mineral, rock.flags, "wet" in rock.flags
        self.others = [other for other in (*rock.minerals, *rock.hidden) if other is not mineral]
        self.strengths = _strengths(mineral, self.others)
        self.scalars = Scalars()
        self.fit: tuple[Bools, Floats, float] | None = None  # its row of `Neighbours`

    def leaves_to_another(self, band: str) -> bool:
        """Whether the band counts as that of a mineral of another group."""
        sharing = self._sharing(band)
        return any(
            other.group != self.mineral.group and _speaks_for(other, [self.mineral, *sharing]) for other in sharing
        )

    def why_not_its_own(self, band: str) -> str | None:
        sharing = self._sharing(band)
        return self.why_shared(band) if sharing and not _speaks_for(self.mineral, sharing) else None

    def why_shared(self, band: str) -> str | None:
        groups = {found.group for found in (self.mineral, *self._sharing(band))}
        return f"{' and '.join(sorted(groups))} share the band" if len(groups) > 1 else None

    def why_spoilt(self, band: str) -> str | None:
        if band == "ferric":
            spoiling = [other.group for other in self.others if other.labels & _SPOIL_FERRIC]
            spoiling += [flag for flag in self.flags if flag == "plant"]
            return f"{spoiling[0]} overlaps the band" if spoiling else None
        if self.wet and band in ("1480", "1550"):
            return WET
        strong = [other for other, strength in self.strengths if strength > SLIGHT_STRENGTH]
        for other in strong:
            if not other.labels.isdisjoint(_INSEPARABLE.get(band, ())):
                return f"{other.group} overlaps the band"
        for other in strong:
            if not other.curves:
                return f"{other.group} may overlap the band"
        return f"{UNKNOWN} may overlap the band" if "not_in_library" in self.flags else None

    def blame(self, curve: str | None) -> str:
        """Why an index is withheld, where this reference curve overlaps its band."""
        named = {other.curves[0]: other.group for other in self.others if other.curves}
        named |= {curve: flag for flag, curve in _CURVE_OF_FLAG.items()}
        if curve is None:
            return "another mineral overlaps the band"
        if curve in named:
            return f"{named[curve]} overlaps the band"
        guess = curve if group_of(curve) in self.mineral.labels else group_of(curve)
        return f"another mineral overlaps the band, perhaps {guess}"

    def question(self) -> Question:
        """What the fit of its neighbours is told: the reference curves of what else is shown, and their strengths."""
        named = {other.curves[0]: strength for other, strength in self.strengths if other.curves}
        named |= {_CURVE_OF_FLAG[flag]: _USUAL_STRENGTH for flag in self.flags if flag in _CURVE_OF_FLAG}
        return Question(self.mineral.curves, named, self.wet)

    def _sharing(self, band: str) -> list[Found]:
        return [other for other in self.others if band in other.bands]


class Owners(list[Owner]):
    """The owners that one index is still to be read for. Each array has a row for each of them."""

    def __init__(self, owners: Iterable[Owner], all_scans: Scans) -> None:
        super().__init__(owners)
        self._all_scans, self.wavelength_nm = all_scans, all_scans.wavelength_nm

    def where(self, wanted: Iterable[object]) -> "Owners":
        kept = list(compress(self, wanted))
        return self if len(kept) == len(self) else Owners(kept, self._all_scans)

    def unless(self, why_not: Callable[[Owner], str | None], *names: str) -> "Owners":
        """Withhold these indices from each owner for which there is a reason, and return the rest."""
        reasons = [*map(why_not, self)]
        for owner, reason in compress(zip(self, reasons, strict=True), reasons):
            owner.scalars.withhold(reason or "", *names)
        return self.where([not reason for reason in reasons])

    def unless_shown(self, shows: Callable[["Owners"], Bools], reason: str, *names: str) -> "Owners":
        """Withhold these indices from the owners whose scans show this reason, and return the rest."""
        if not self:
            return self
        shown = shows(self)
        for owner in compress(self, shown.tolist()):
            owner.scalars.withhold(reason, *names)
        return self.where((~shown).tolist())

    def give(
        self,
        name: str,
        readings: Readings,
        errors: Sequence[Floats | float],
        *,
        most_overlap: Floats | float,
        span_nm: tuple[float, float],
        suspects: Neighbours,
        reasons: Sequence[str | None] = (),
    ) -> None:
        """Give each owner an index with these further errors, unless there is a reason or too great an overlap.

        An overlap is blamed on that one of the `suspects` which most changes the shape of `span_nm`.
        """
        anyway = np.maximum(np.maximum(2 * readings.noise, readings.resolution), readings.calibration)
        overlapped = (readings.overlap > np.maximum(most_overlap, anyway)) & np.isfinite(readings.value)
        columns = (column.tolist() for column in (readings.value, readings.error(*errors), overlapped))
        found = zip(self, *columns, reasons or [None] * len(self), strict=True)
        for row, (owner, value, error, is_overlapped, reason) in enumerate(found):
            if reason or is_overlapped:
                owner.scalars.withheld[name] = reason or owner.blame(suspects.deepest_in(row, span_nm))
            else:
                owner.scalars.give(name, value, error)

    @cached_property
    def scans(self) -> Scans:
        return self._all_scans[np.array([owner.row for owner in self])]

    @cached_property
    def wet(self) -> Bools:
        return np.array([owner.wet for owner in self])

    @cached_property
    def water(self) -> tuple[Floats, Floats]:
        """The position and depth of the water band."""
        return indices.band("1900", self.wavelength_nm, self.scans.reflectance)

    @cached_property
    def blur_nm(self) -> Floats:
        """The sensor's blur, or NaN. Of the bands that have indices, only kaolin's is sharp enough to tell it by."""
        blur_nm, is_kaolin = np.full(len(self), np.nan), ["kaolin" in owner.mineral.labels for owner in self]
        if any(is_kaolin):
            blur_nm[is_kaolin] = indices.blur_of_kaolin_nm(self.wavelength_nm, self.scans.reflectance[is_kaolin])
        return blur_nm

    @cached_property
    def neighbours(self) -> Neighbours:
        """The other minerals that a fit finds in each scan. An owner is fitted once, for all of its indices."""
        if unfitted := self.where([owner.fit is None for owner in self]):
            found = unfitted._without_own_water(unfitted.fitted())
            for owner, fit in zip(unfitted, zip(*found, strict=True), strict=True):
                owner.fit = fit
            if unfitted is self:
                return found
        return Neighbours(*map(np.array, zip(*(owner.fit for owner in self if owner.fit), strict=True)))

    @cached_property
    def foreign_neighbours(self) -> Neighbours:
        """The neighbours, less its own group's with the same bands, which an index of the group is meant to show."""
        return self.neighbours.only(np.array([_foreign_to(owner.mineral.member) for owner in self]))

    def fitted(self, *, hydrous: bool = False) -> Neighbours:
        questions, scans = [owner.question() for owner in self], self.scans
        return find_neighbours(self.wavelength_nm, scans.reflectance, scans.noise.total, questions, hydrous=hydrous)

    def _without_own_water(self, found: Neighbours) -> Neighbours:
        """A mica's own water, in inclusions, looks like smectite to the fit, as do the layers within an illite."""
        micas = [
            owner.mineral.group == "white mica" and "montmorillonite" not in owner.question().named for owner in self
        ]
        if not any(micas):
            return found
        is_illite = np.array([owner.mineral.member == "illite" for owner in self])
        is_own = np.array(micas) & (is_illite | ~(self.water[0] < LONGEST_LAYER_WATER_NM))
        return found.only(~np.outer(is_own, among(["montmorillonite"])))


def _strengths(mineral: Found, others: Sequence[Found]) -> list[tuple[Found, float]]:
    """Each other mineral's strength relative to the strongest. Those found from the visible have no bands here."""
    if not (rivals := [other for other in others if other.group != "iron oxide"]):
        return []
    if not (most := max([found.share or 0 for found in (mineral, *others)])):
        return [(other, _USUAL_STRENGTH) for other in rivals]
    return [(other, other.share / most) for other in rivals if other.share]


def _speaks_for(mineral: Found, sharing: Sequence[Found]) -> bool:
    """Whether a band counts as this mineral's, although others have it too.

    That is so only for those whose composition is read from it, since anyone would take the figure for theirs.
    """
    shares = [other.share for other in sharing if other is not mineral]
    if mineral.group not in SERIES_OF or mineral.share is None or None in shares:
        return False
    return mineral.share >= _CLEAR_LEAD * sum(filter(None, shares))


@cache
def _foreign_to(member: str) -> Bools:
    return np.array([kind_of(name) != kind_of(member) for name in materials()])
