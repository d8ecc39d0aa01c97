"""The indices that apply to the minerals found: each is given with an error bar, or withheld with its reason.

An index is meant to be that of its own mineral. What others add to its band widens the error bar, up to a limit.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from handlens.identification.composition import OUTSIDE_THE_SERIES, SERIES_OF
from handlens.identification.findings import Scalars
from handlens.identification.minerals import RARE_EARTHS, group_of
from handlens.identification.overlaps import HYDROUS_NEIGHBOURS, Neighbour, find_neighbours
from handlens.identification.readings import Index, Reading, Spectrum, why_unmeasured
from handlens.identification.wording import AT_THE_EDGE, NOISY, WET
from handlens.simulation.band_table import materials
from handlens.spectra import indices
from handlens.spectra.bands import distance_to_rival_nm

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
# Minerals with a band so like an index's own that no fit can part the two.
_NEAR_2330_NM = (
    "amphibole", "brucite", "carbonate", "chlorite", "dark mica", "epidote", "hectorite", "prehnite", "saponite",
    "sepiolite", "serpentine", "talc", "vesuvianite",
)  # fmt: skip
_INSEPARABLE = {"2250": ("gibbsite", "jarosite"), **dict.fromkeys(("2320", "2350", "carbonate"), _NEAR_2330_NM)}
# Too unlike the rest of their groups to stand for them.
_ODD_MEMBERS = frozenset({"dickite", "glauconite", "vermiculite"})
_HYDROUS = frozenset(
    {"ammonium smectite", "chrysocolla", "gypsum", "opal", "palygorskite", "smectite", "sulfate", "zeolite"}
    | {"beryl", "halloysite", "scapolite", "vermiculite"}
)
# Their own bands reach into the window of ferric iron's.
_SPOIL_FERRIC = frozenset(
    {"amphibole", "azurite", "beryl", "chlorite", "chrysocolla", "dark mica", "epidote", "glauconite", "malachite"}
    | {"nontronite", "olivine", "pyroxene", "rare earths", "serpentine", "siderite", "tourmaline", "vesuvianite"}
)
_UNKNOWN = "a material that is not in the library"
_CURVE_OF_FLAG = {"plant": "dry grass", "plastic": "plastic"}
# The strength, relative to the strongest mineral's, that is expected where identification gives no share.
_USUAL_STRENGTH, _SLIGHT_STRENGTH = 0.5, 0.15
_CLEAR_LEAD = 3

# An index is withheld once neighbours may have moved it this far: in nm, as a part of itself, or on kaolin's scale.
_MOST_SHIFT_NM, _MOST_CHANGE, _MOST_KAOLIN_CHANGE = 3.0, 0.25, 0.03
# Standard errors for what neighbours that the fit cannot see did to USGS's mixtures.
_UNSEEN = {  # in nm, and as a part of the depth
    "1480": (1.0, 0.08),
    "2250": (0.5, 0.06),
    "2320": (1.0, 0.08),
    "2350": (2.5, 0.12),
    "carbonate": (1.5, 0.1),
    "ferric": (15.0, 0.12),
}
_USUALLY_UNSEEN = (0.0, 0.06)
_UNSEEN_MATURITY, _UNSEEN_WATER_DEPTH, _UNSEEN_KAOLIN = 0.1, 0.012, 0.005
# Many a mineral that should be dry has a water band of about this part of its strength.
_STRAY_WATER = 0.1
# What wetting did to real soils.
_WET_NM, _WET_DEPTH, _WET_KAOLIN = 1.5, 0.25, 0.012

_EDGE_REACH_NM = 15.0
_IRON_NM, _LONGEST_FERRIC_NM = (740, 1350), 1020
_KAOLIN_RATIO_LIMIT, _MOST_KAOLIN_BLUR_NM = 1.005, 18
_LONGEST_LAYER_WATER_NM, _MOST_LIQUID_WATER = 1914, 0.025
_LONGEST_ILLITE_WATER_NM, _PALYGORSKITE_WATER_NM = 1915, (1910, 1920)
# Beyond this, a band in the water window of a carbonate is the carbonate ion's.
_LONGEST_CARBONATE_WATER_NM = 1965
# Below this, a mica without water between its layers has too deep a water band for it to be its own.
_LEAST_DRY_MATURITY = 3.0
# Above it, much of the band may still be that of a mineral with no other band to be seen by. A standard error.
_UNSEEN_DRY_MATURITY = 3.0
_MOST_DISORDER = 0.25
# The Al-OH depths of pure kaolinite and of the other kaolins, and how much the indices of pure specimens vary.
_PURE_KAOLINITE_DEPTH, _PURE_KAOLIN_DEPTH, _LEAST_FADING = 0.38, 0.55, 0.15
_KAOLIN_NM = (2138, 2191)


@dataclass(frozen=True)
class Found:
    """A mineral that is shown, as the indices need it."""

    member: str  # its name, or its group's likeliest member
    group: str  # or its family, such as clay
    share: float | None = None
    named: bool = True

    @property
    def labels(self) -> set[str]:
        return {self.member, group_of(self.member), self.group}

    @property
    def bands(self) -> tuple[str, ...]:
        return _bands_of(self.member)

    @property
    def curves(self) -> tuple[str, ...]:
        """The reference curves that it may resemble, its own first."""
        return _curves_like(self.member)


def measure_scalars(
    minerals: Sequence[Found], spectrum: Spectrum, flags: Collection[str] = (), hidden: Sequence[Found] = ()
) -> Scalars:
    """The indices of these minerals, strongest first, in a spectrum with these warning flags.

    `hidden` minerals were found and are not shown. They overlap the others' bands, and get no index.
    """
    scalars, found = Scalars(), [*minerals, *hidden]
    for mineral in minerals:
        owner = _Owner(mineral, [other for other in found if other is not mineral], spectrum, flags, scalars)
        for band in mineral.bands:
            owner.add_band(band)
        if mineral.group == "kaolin":
            owner.add_kaolin_indices()
        if mineral.group == "white mica":
            owner.add_maturity()
        owner.add_class()
    _add_water(scalars, found, spectrum, flags)
    return scalars


@dataclass
class _Owner:
    """One mineral among the others, which adds its indices to `scalars`."""

    mineral: Found
    others: list[Found]
    spectrum: Spectrum
    flags: Collection[str]
    scalars: Scalars

    def add_band(self, band: str) -> None:
        names, spectrum, window_nm = (f"{band}W", f"{band}D"), self.spectrum, indices.WINDOWS_NM[band]
        sharing = self._sharing(band)
        if any(_speaks_for(other, [self.mineral, *sharing]) for other in sharing):
            return None
        shared = None if _speaks_for(self.mineral, sharing) else self._why_shared(band)
        if reason := shared or why_unmeasured(spectrum.wavelength_nm, *window_nm) or self._why_spoilt(band):
            return self.scalars.withhold(reason, *names)
        index: Index = partial(indices.band, band)
        span_nm = window_nm
        if band == "carbonate":
            index, span_nm = indices.carbonate_band, indices.ANY_CARBONATE_NM
        position, depth = spectrum.read(
            index, span_nm, [] if band == "ferric" else self._foreign_neighbours, self._blur_nm
        )
        if reason := spectrum.why_unclear(depth.value, window_nm) or (NOISY if math.isinf(position.noise) else None):
            return self.scalars.withhold(reason, *names)
        if (edge_nm := self._moved_by_edges_nm(band, position.value)) > indices.SAME_BAND_NM:
            return self.scalars.withhold(AT_THE_EDGE, *names)
        (unseen_nm, unseen_depth), wet = _UNSEEN.get(band, _USUALLY_UNSEEN), "wet" in self.flags
        rival_nm = (
            distance_to_rival_nm(spectrum.wavelength_nm, spectrum.reflectance, *window_nm) if band == "2200" else 0.0
        )
        # A band that is mostly a neighbour's says nothing of where the owner's lies.
        overlap_nm = position.overlap if depth.overlap < depth.value / 2 else math.inf
        position = replace(position, calibration=spectrum.wavelength_error_nm, overlap=overlap_nm)
        self._give(names[0], position, _MOST_SHIFT_NM, window_nm, unseen_nm, max(edge_nm, rival_nm) / 2, wet * _WET_NM)
        unseen = math.hypot(unseen_depth, wet * _WET_DEPTH) * depth.value
        return self._give(names[1], depth, _MOST_CHANGE * depth.value, window_nm, unseen)

    def add_kaolin_indices(self) -> None:
        spectrum, names = self.spectrum, ("Kx", "kaolin_composition")
        if reason := why_unmeasured(spectrum.wavelength_nm, *indices.WINDOWS_NM["2200"]) or self._why_spoilt("2200"):
            return self.scalars.withhold(reason, *names)
        if not _once(partial(indices.band, "2200"), spectrum)[1] > 0.1:
            # Both indices fade towards 1, which is also what poor ordering gives.
            return self.scalars.withhold("the Al-OH band is under 10% deep", *names)
        if (self._blur_nm or 0) > _MOST_KAOLIN_BLUR_NM or not self._has_kaolin_shoulder:
            reason = self._why_shared("2200") or "the scan does not resolve kaolin's doublet"
            return self.scalars.withhold(reason, *names)
        if self.mineral.member == "kaolinite":
            # Disordered kaolinite looks like a little dickite.
            dickite = [one for one in self._neighbours if one.mineral == "dickite" and one.strength > _MOST_DISORDER]
            self._add_kaolin_index(
                "Kx", indices.kaolinite_crystallinity, (1300, 2500), self._foreign_neighbours + dickite
            )
        else:
            self.scalars.withhold("it applies to kaolinite alone", "Kx")
        return self._add_kaolin_index(names[1], indices.kaolin_composition, _KAOLIN_NM, self._foreign_neighbours)

    def add_maturity(self) -> None:
        if reason := self._why_no_maturity():
            return self.scalars.withhold(reason, "ISM")
        span_nm = indices.WINDOWS_NM["1900"][0], indices.WINDOWS_NM["2200"][1]
        neighbours = self._foreign_neighbours + self._hydrous_neighbours
        (maturity,) = self.spectrum.read(lambda *at: [indices.illite_maturity(*at)], span_nm, neighbours)
        is_dry = not self._has_illite_water
        if is_dry and maturity.value < _LEAST_DRY_MATURITY:
            return self.scalars.withhold("the water band is not the mica's own", "ISM")
        stray = _STRAY_WATER * sum(strength for _, strength in self._strengths) * maturity.value**2
        maturity = replace(maturity, overlap=math.hypot(maturity.overlap, stray))
        other_water = math.hypot(_UNSEEN_WATER_DEPTH, self._liquid_water)
        unseen = math.hypot(_UNSEEN_MATURITY, other_water / self._water_depth) * maturity.value
        unseen_if_dry = is_dry * _UNSEEN_DRY_MATURITY
        limit = max(_MOST_CHANGE * maturity.value, unseen_if_dry)
        return self._give("ISM", maturity, limit, span_nm, unseen, unseen_if_dry, among=neighbours)

    def add_class(self) -> None:
        if series := SERIES_OF.get(self.mineral.group):
            band = series.index.removesuffix("W")
            if not _speaks_for(self.mineral, self._sharing(band)) and (reason := self._why_shared(band)):
                self.scalars.withhold(reason, series.key)
            else:
                series.classify(self.scalars, self.mineral.member)

    def _add_kaolin_index(
        self, name: str, index: indices.Formula, span_nm: tuple[float, float], neighbours: list[Neighbour]
    ) -> None:
        (reading,) = self.spectrum.read(lambda *at: [index(*at)], span_nm, neighbours, self._blur_nm)
        diluted = self._kaolin_fading * abs(reading.value - 1)
        wet = _WET_KAOLIN * ("wet" in self.flags)
        self._give(name, reading, _MOST_KAOLIN_CHANGE, _KAOLIN_NM, _UNSEEN_KAOLIN, diluted, wet, among=self._neighbours)

    def _give(
        self,
        name: str,
        reading: Reading,
        limit: float,
        span_nm: tuple[float, float],
        *errors: float,
        among: Sequence[Neighbour] = (),
    ) -> None:
        """Add an index to `scalars`, or the reason why it is withheld.

        An overlap is blamed on one of `among`, or else of the foreign neighbours.
        """
        if reading.overlap > max(limit, 2 * reading.noise, reading.resolution, reading.calibration) and math.isfinite(
            reading.value
        ):
            self.scalars.withhold(self._blame(span_nm, among or self._foreign_neighbours), name)
        else:
            self.scalars.give(name, reading.value, reading.error(*errors))

    def _blame(self, span_nm: tuple[float, float], candidates: Sequence[Neighbour]) -> str:
        at_nm = np.linspace(*span_nm, 60)
        mineral = max(candidates, key=lambda neighbour: np.ptp(neighbour.absorption(at_nm))).mineral
        named = {other.curves[0]: other.group for other in self.others if other.curves}
        named |= {curve: flag for flag, curve in _CURVE_OF_FLAG.items()}
        if mineral in named:
            return f"{named[mineral]} overlaps the band"
        guess = mineral if group_of(mineral) in self.mineral.labels else group_of(mineral)
        return f"another mineral overlaps the band, perhaps {guess}"

    def _sharing(self, band: str) -> list[Found]:
        return [other for other in self.others if band in other.bands]

    def _why_shared(self, band: str) -> str | None:
        groups = sorted({found.group for found in (self.mineral, *self._sharing(band))})
        return f"{' and '.join(groups)} share the band" if len(groups) > 1 else None

    def _why_spoilt(self, band: str) -> str | None:
        if band == "ferric":
            return self._why_no_ferric()
        if band in ("1480", "1550") and "wet" in self.flags:
            return WET
        for other, strength in self._strengths:
            if strength > _SLIGHT_STRENGTH and not other.labels.isdisjoint(_INSEPARABLE.get(band, ())):
                return f"{other.group} overlaps the band"
        unknown = [
            other.group for other, strength in self._strengths if not other.curves and strength > _SLIGHT_STRENGTH
        ]
        unknown += [_UNKNOWN] if "not_in_library" in self.flags else []
        return f"{unknown[0]} may overlap the band" if unknown else None

    def _why_no_ferric(self) -> str | None:
        spoiling = [other.group for other in self.others if other.labels & _SPOIL_FERRIC]
        if spoiling := spoiling + [flag for flag in self.flags if flag == "plant"]:
            return f"{spoiling[0]} overlaps the band"
        position_nm = _position_within(self.spectrum, *_IRON_NM)
        return "a band of ferrous iron overlaps it" if position_nm > _LONGEST_FERRIC_NM else None

    def _why_no_maturity(self) -> str | None:
        spectrum, water_nm = self.spectrum, indices.WINDOWS_NM["1900"]
        if (
            reason := WET
            if "wet" in self.flags
            else why_unmeasured(spectrum.wavelength_nm, *water_nm) or self._why_shared("2200")
        ):
            return reason
        if self.mineral.member in OUTSIDE_THE_SERIES:
            return f"it does not apply to {self.mineral.member}"
        if hydrous := [other.group for other in self.others if other.labels & _HYDROUS]:
            return f"{hydrous[0]} adds to the water band"
        if reason := _why_not_water(self.others, self.flags):
            return reason
        # A film too thin to be flagged still doubles a mica's water band.
        if self._liquid_water > _MOST_LIQUID_WATER + 2 * spectrum.relative_noise(sum(water_nm) / 2):
            return "the rock is damp, or holds fluid inclusions"
        # TSG tests the 2160 ratio for this, which misses a fifth of kaolinite and fails some pure illites.
        if sum(one.strength for one in self._neighbours if group_of(one.mineral) == "kaolin") > _SLIGHT_STRENGTH:
            return "another mineral overlaps the band, perhaps kaolin"
        if reason := self.scalars.withheld.get("2200W") or self.scalars.withheld.get("2200D"):
            return reason
        if not (self.scalars.values["2200D"] > 0.05 and 2175 < self.scalars.values["2200W"] < 2230):
            return "it needs an Al-OH band over 5% deep, within 2175-2230 nm"
        return "the water band is too weak to divide by" if spectrum.why_unclear(self._water_depth, water_nm) else None

    def _moved_by_edges_nm(self, band: str, position_nm: float) -> float:
        """How far a wider window moves the band. The other bands stay well inside theirs, or lie on a deeper one."""
        if band not in ("2290", "2320", "2350", "carbonate"):
            return 0.0
        if self.spectrum.wavelength_nm[-1] - position_nm < 2 * _EDGE_REACH_NM and band == "carbonate":
            return math.inf
        low_nm, high_nm = indices.WINDOWS_NM[band]
        wider_nm = (
            indices.ANY_CARBONATE_NM if band == "carbonate" else (low_nm - _EDGE_REACH_NM, high_nm + _EDGE_REACH_NM)
        )
        return float(np.nan_to_num(abs(_position_within(self.spectrum, *wider_nm) - position_nm)))

    @cached_property
    def _strengths(self) -> list[tuple[Found, float]]:
        """Each other mineral's relative to the strongest. Those that are found from the visible have no bands here."""
        most = max(found.share or 0 for found in (self.mineral, *self.others))
        others = [other for other in self.others if other.group != "iron oxide"]
        if not most:
            return [(other, _USUAL_STRENGTH) for other in others]
        return [(other, other.share / most) for other in others if other.share]

    @cached_property
    def _named(self) -> dict[str, float]:
        """The reference curves of what else is shown, with their expected strengths."""
        named = {other.curves[0]: strength for other, strength in self._strengths if other.curves}
        return named | {curve: _USUAL_STRENGTH for flag, curve in _CURVE_OF_FLAG.items() if flag in self.flags}

    def _fit(self, *, hydrous: bool = False) -> list[Neighbour]:
        spectrum, wet = self.spectrum, "wet" in self.flags
        return find_neighbours(
            spectrum.wavelength_nm,
            spectrum.reflectance,
            spectrum.noise.total,
            self.mineral.curves,
            self._named,
            wet,
            hydrous,
        )

    @cached_property
    def _neighbours(self) -> list[Neighbour]:
        found = self._fit()
        if self.mineral.group != "white mica" or "montmorillonite" in self._named:
            return found
        # A mica's own water, in inclusions, looks like smectite to the fit, as do the layers within an illite.
        if self._water_nm < _LONGEST_LAYER_WATER_NM and self.mineral.member != "illite":
            return found
        return [one for one in found if one.mineral != "montmorillonite"]

    @cached_property
    def _foreign_neighbours(self) -> list[Neighbour]:
        """The neighbours, less its own group's with the same bands, which an index of the group is meant to show."""
        return [one for one in self._neighbours if _kind_of(one.mineral) != _kind_of(self.mineral.member)]

    @cached_property
    def _hydrous_neighbours(self) -> list[Neighbour]:
        """The hydrous neighbours that are not named, which only maturity needs to look for."""
        # So weak a band has no room for more of them than the error bar allows for.
        if self._water_depth < 3 * _UNSEEN_WATER_DEPTH:
            return []
        sought = set(HYDROUS_NEIGHBOURS) - {one.mineral for one in self._neighbours}
        # A phengite looks like a little palygorskite to the fit, unless its water band lies elsewhere.
        if not _PALYGORSKITE_WATER_NM[0] < self._water_nm < _PALYGORSKITE_WATER_NM[1]:
            sought.discard("palygorskite")
        return [one for one in self._fit(hydrous=True) if one.mineral in sought]

    @cached_property
    def _blur_nm(self) -> float | None:
        """The sensor's blur.

        Of the bands that have indices, only kaolin's is sharp enough to tell the sensor's resolution by.
        """
        if "kaolin" not in self.mineral.labels:
            return None
        return indices.blur_of_kaolin_nm(self.spectrum.wavelength_nm, self.spectrum.reflectance)

    @cached_property
    def _has_kaolin_shoulder(self) -> bool:
        return bool(
            indices.kaolin_ratio(self.spectrum.wavelength_nm, self.spectrum.reflectance[None])[0] > _KAOLIN_RATIO_LIMIT
        )

    @cached_property
    def _kaolin_fading(self) -> float:
        """How far dilution has drawn kaolin's indices towards 1, in step with its band, over what is left."""
        spectrum = self.spectrum
        added = sum(one.absorption(spectrum.wavelength_nm) for one in self._foreign_neighbours)
        both = np.array([spectrum.reflectance, spectrum.reflectance * np.exp(added)])
        depth = float(np.nanmin(indices.band("2200", spectrum.wavelength_nm, both)[1]))
        pure = _PURE_KAOLINITE_DEPTH if self.mineral.member == "kaolinite" else _PURE_KAOLIN_DEPTH
        return max(_LEAST_FADING, pure / depth - 1)

    @cached_property
    def _has_illite_water(self) -> bool:
        """Whether the water band may be that of the mica's own layers."""
        if self.mineral.member == "illite":
            return self._water_nm < _LONGEST_ILLITE_WATER_NM + self.spectrum.wavelength_error_nm
        # A mica that cannot be named may be an illite after all.
        return not self.mineral.named and self._water_nm < _LONGEST_LAYER_WATER_NM

    @cached_property
    def _water_nm(self) -> float:
        return _once(partial(indices.band, "1900"), self.spectrum)[0]

    @cached_property
    def _liquid_water(self) -> float:
        return float(np.fmax(indices.liquid_water(self.spectrum.wavelength_nm, self.spectrum.reflectance[None])[0], 0))

    @cached_property
    def _water_depth(self) -> float:
        return _once(partial(indices.band, "1900"), self.spectrum)[1]


def _add_water(scalars: Scalars, minerals: Sequence[Found], spectrum: Spectrum, flags: Collection[str]) -> None:
    """The water of the whole rock. Its absence needs a reason only where a hydrous mineral was found."""
    names, window_nm, index = ("1900W", "1900D"), indices.WINDOWS_NM["1900"], partial(indices.band, "1900")
    if reason := why_unmeasured(spectrum.wavelength_nm, *window_nm) or spectrum.why_unclear(
        _once(index, spectrum)[1], window_nm
    ):
        if any(mineral.labels & _HYDROUS for mineral in minerals):
            scalars.withhold(reason, *names)
    elif reason := _why_not_water(minerals, flags):
        scalars.withhold(reason, *names)
    elif _once(index, spectrum)[0] > _LONGEST_CARBONATE_WATER_NM and any("carbonate" in one.labels for one in minerals):
        scalars.withhold("carbonate overlaps the water band", *names)
    else:
        position, depth = spectrum.read(index, window_nm)
        scalars.give(names[0], position.value, replace(position, calibration=spectrum.wavelength_error_nm).error())
        scalars.give(names[1], depth.value, depth.error())


def _why_not_water(minerals: Sequence[Found], flags: Collection[str]) -> str | None:
    """Why a band near 1900 nm may be something other than the water in the rock's minerals."""
    if "wet" in flags:
        return WET
    if "plant" in flags:
        return "plant adds to the water band"
    # Praseodymium and samarium absorb at 1930-1970 nm.
    if any(RARE_EARTHS in mineral.labels for mineral in minerals):
        return "rare earths overlap the water band"
    return f"{_UNKNOWN} may overlap the band" if "not_in_library" in flags else None


def _once(index: Index, spectrum: Spectrum) -> list[float]:
    return [float(values[0]) for values in index(spectrum.wavelength_nm, spectrum.reflectance[None])]


def _position_within(spectrum: Spectrum, low_nm: float, high_nm: float) -> float:
    return _once(partial(indices.band_as_far_as_measured, low_nm, high_nm), spectrum)[0]


def _speaks_for(mineral: Found, sharing: Sequence[Found]) -> bool:
    """Whether a band counts as this mineral's, although others have it too.

    That is so only for those whose composition is read from it, since anyone would take the figure for theirs.
    """
    shares = [other.share for other in sharing if other is not mineral]
    if mineral.group not in SERIES_OF or mineral.share is None or None in shares:
        return False
    return mineral.share >= _CLEAR_LEAD * sum(filter(None, shares))


def _bands_of(mineral: str) -> tuple[str, ...]:
    return _BANDS_OF.get(mineral, _BANDS_OF.get(group_of(mineral), ()))


@cache
def _curves_like(member: str) -> tuple[str, ...]:
    kin = [name for name in materials() if _kind_of(name) == _kind_of(member) and name not in _ODD_MEMBERS]
    return tuple(dict.fromkeys([member, *kin] if member in materials() else kin))


def _kind_of(mineral: str) -> tuple[str, tuple[str, ...]]:
    """The key that minerals of one kind share. Members of one group are of a kind if they have the same bands."""
    return group_of(mineral), _bands_of(mineral)
