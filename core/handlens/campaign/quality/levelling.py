"""Levelling one instrument's indices to another's, through the standards that both have scanned.

An index is levelled only if a shared standard gives it, and comes right under a transfer that was fitted without it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.quality.records import UNUSABLE, Standard
from handlens.campaign.quality.regridding import around, on_grid, shared_grid, stacked, without_gaps
from handlens.campaign.quality.standards import SHALLOWEST_BAND, Judged, Outcome, standard_key
from handlens.campaign.quality.transfer import MOST_SHARPENING_NM, Transfer, fit_transfer
from handlens.errors import InputError
from handlens.holes.hole import ROWS_PER_STEP
from handlens.spectra import indices
from handlens.spectra.hull import upper_hull
from handlens.spectra.resample import blur

Region = tuple[int, int]
# Each has a transfer of its own, since an instrument's resolution changes along its range.
_FERRIC, _SULFATE, _WATER, _HYDROXYL = (690, 1300), (1350, 1840), (1830, 2060), (2060, 2480)
_REGION_OF_BAND = {"ferric": _FERRIC, "1900": _WATER} | dict.fromkeys(("1480", "1550", "1760"), _SULFATE)
_NARROWEST_REGION_NM = 120
_SMOOTHING_NM = 12.0
_FEWEST_STANDARDS, _MOST_FOLDS = 2, 6
# Instruments that differ by a smaller blur are alike, and the one with more scans is the reference.
_CLEARLY_COARSER_NM = 6.0


class _Index(NamedTuple):
    """How an index is read, and how far standards may differ in it: in its unit, or as a part if it `is_relative`."""

    formula: indices.Formula
    region: Region
    tolerance: float
    is_relative: bool = False

    def miss(self, values: Floats, wanted: Floats) -> Floats:
        miss: Floats = np.abs(values / wanted - 1 if self.is_relative else values - wanted)
        return miss


def _part(band: Callable[[Floats, Floats], tuple[Floats, Floats]], part: int) -> indices.Formula:
    return lambda wavelength_nm, spectra: band(wavelength_nm, spectra)[part]


def _band_indices() -> Iterator[tuple[str, _Index]]:
    for name in indices.WINDOWS_NM:
        band = indices.carbonate_band if name == "carbonate" else partial(indices.band, name)
        region = _REGION_OF_BAND.get(name, _HYDROXYL)
        yield f"{name}W", _Index(_part(band, 0), region, 10.0 if name == "ferric" else 1.0)
        yield f"{name}D", _Index(_part(band, 1), region, 0.1, is_relative=True)


_BAND_INDICES = dict(_band_indices())
INDICES = _BAND_INDICES | {
    "ISM": _Index(indices.illite_maturity, (_WATER[0], 2310), 0.2, is_relative=True),
    "Kx": _Index(indices.kaolinite_crystallinity, _HYDROXYL, 0.02),
    "kaolin_composition": _Index(indices.kaolin_composition, _HYDROXYL, 0.02),
}


class Trial(NamedTuple):
    """By how much the shared standards differ in one index (RMS), before and after levelling."""

    name: str
    standards: int
    before: float
    after: float  # NaN where the standards give no transfer that can be used
    worst: str  # the standard that differs most afterwards

    @property
    def passed(self) -> bool:
        return self.after <= INDICES[self.name].tolerance


class _Change(NamedTuple):
    """A transfer with the grid that it works on, and the reference instrument's bands there."""

    transfer: Transfer
    grid_nm: Floats
    reference_nm: Floats


@dataclass
class Levelling:
    """The way from one instrument to the reference. `refusal` says why there is none."""

    instrument: str
    reference: str
    standards: list[str]
    refusal: str = ""
    trials: list[Trial] = field(default_factory=list)
    changes: dict[Region, _Change] = field(default_factory=dict)

    @property
    def indices(self) -> list[str]:
        return [trial.name for trial in self.trials if trial.passed]

    def transfer_of(self, name: str) -> Transfer | None:
        change = self.changes.get(INDICES[name].region)
        return change.transfer if change else None

    def levelled(self, name: str, values: Floats, wavelength_nm: Floats, reflectance: Floats) -> Floats:
        """Level (n,) values of an index, given their (n, bands) spectra. A band that the reference would lose is NaN.

        Only the change is measured here, so whatever identification did to clean the spectrum still holds.
        """
        index, levelled = INDICES[name], np.full(len(values), np.nan)
        transfer, grid_nm, reference_nm = self.changes[index.region]
        inside = around(wavelength_nm, grid_nm)
        axis_nm = wavelength_nm[inside]
        for start in range(0, len(values) if axis_nm.size > 3 else 0, ROWS_PER_STEP):
            rows = slice(start, start + ROWS_PER_STEP)
            spectra = without_gaps(axis_nm, reflectance[rows, inside])
            before = index.formula(axis_nm, spectra)
            after = index.formula(
                reference_nm, transfer.apply(grid_nm, on_grid(axis_nm, spectra, grid_nm), reference_nm)
            )
            levelled[rows] = values[rows] * after / before if index.is_relative else values[rows] + after - before
        return levelled


def level_instruments(
    judged: Sequence[Judged], scans_by_instrument: Mapping[str, int], reference: str | None
) -> list[Levelling]:
    """Level every other instrument to the reference, which is the coarsest unless one is named.

    A fine spectrum can be blurred exactly, but a coarse one can be sharpened only in part.
    """
    kits: dict[str, dict[str, list[Standard]]] = {name: defaultdict(list) for name in scans_by_instrument}
    for one in judged:
        kit = kits.setdefault(one.standard.taken.run.instrument, defaultdict(list))
        if one.outcome is not Outcome.FAILED and not one.is_mixed_up and one.standard.answer.status not in UNUSABLE:
            kit[standard_key(one.standard)].append(one.standard)
    if reference is not None:
        reference = _named(reference, list(kits))
    elif kits:
        reference, *others = sorted(kits, key=lambda name: (not kits[name], -scans_by_instrument.get(name, 0), name))
        for other in others:
            coarser_by_nm = _Shared(kits[reference], kits[other]).blur_nm()
            reference = other if coarser_by_nm > _CLEARLY_COARSER_NM else reference
    return [
        _Shared(kit, kits[reference]).levelling(name, reference)
        for name, kit in sorted(kits.items())
        if reference and name != reference
    ]


def _named(wanted: str, known: list[str]) -> str:
    """The instrument of this name, or the only one whose name holds it, as a serial number would be."""
    found = [name for name in known if name.casefold() == wanted.casefold()]
    found = found or [name for name in known if wanted.casefold() in name.casefold()]
    if len(found) != 1:
        choices = f"choose one of {', '.join(sorted(known))}" if known else "no file has a standard"
        raise InputError(f"{wanted!r} does not name one instrument to level to; {choices}")
    return found[0]


class _Shared:
    """The standards that an instrument and the reference have both scanned."""

    def __init__(self, own: Mapping[str, list[Standard]], reference: Mapping[str, list[Standard]]) -> None:
        self._scans = [(own[key], reference[key]) for key in sorted(own.keys() & reference.keys())]

    def blur_nm(self) -> float:
        """How much coarser the reference is at the hydroxyl bands, or 0 if the standards cannot tell."""
        means = _Means(self._scans, _HYDROXYL)
        return means.transfer.blur_nm if means.can_fit else 0.0

    def levelling(self, instrument: str, reference: str) -> Levelling:
        levelling = Levelling(instrument, reference, [own[0].name for own, _ in self._scans])
        if len(self._scans) < _FEWEST_STANDARDS:
            shared = f"only the standard {levelling.standards[0]}" if self._scans else "no standard"
            levelling.refusal = f"they share {shared}, and {_FEWEST_STANDARDS} are needed"
            return levelling
        if (blur_nm := self.blur_nm()) < -MOST_SHARPENING_NM:
            levelling.refusal = (
                f"it is coarser by a blur of {-blur_nm:.0f} nm, and only {MOST_SHARPENING_NM:g} nm can be undone; "
                "make it the reference instead"
            )
            return levelling
        given = [_usually_shown(own) & _usually_shown(other) for own, other in self._scans]
        regions: dict[Region, _Means] = {}
        for name, index in INDICES.items():
            if rows := [row for row, names in enumerate(given) if name in names]:
                means = regions[index.region] = regions.get(index.region) or _Means(self._scans, index.region)
                levelling.trials += means.trial(name, rows, levelling.standards)
                if means.can_fit:
                    levelling.changes[index.region] = _Change(means.transfer, means.grid_nm, means.reference_nm)
        if not levelling.indices:
            tried = any(np.isfinite(trial.after) for trial in levelling.trials)
            levelling.refusal = (
                "their shared standards disagree about the difference, and may not be the same pieces of rock"
                if tried
                else f"fewer than {_FEWEST_STANDARDS} of their shared standards have bands near any one index"
            )
        return levelling


class _Means:
    """The mean spectra of the shared standards on both instruments, over as much of a region as all scans cover."""

    def __init__(self, scans: Sequence[tuple[list[Standard], list[Standard]]], region: Region) -> None:
        self.grid_nm = shared_grid([one.spectrum for sides in scans for side in sides for one in side], *region)
        self._is_covered = bool(scans) and self.grid_nm.size >= _NARROWEST_REGION_NM
        self._with_bands: list[int] = []
        if self._is_covered:
            means = [
                [stacked([one.spectrum for one in side], self.grid_nm).mean(axis=0) for side in sides]
                for sides in scans
            ]
            self._own, self._reference = np.swapaxes(means, 0, 1)
            self._own_nm, self.reference_nm = (self._bands_of(side[-1]) for side in scans[0])
            depths = 1 - (self._reference / upper_hull(self.grid_nm, self._reference)).min(axis=1)
            self._with_bands = np.flatnonzero(depths > SHALLOWEST_BAND).tolist()
        self.can_fit = len(self._with_bands) >= _FEWEST_STANDARDS

    @cached_property
    def transfer(self) -> Transfer:
        return self._fit(self._with_bands)

    def trial(self, name: str, rows: list[int], names: Sequence[str]) -> list[Trial]:
        """Compare the standards in these rows, if the index can be read on them."""
        if not self._is_covered:
            return []
        index = INDICES[name]
        wanted = self._read(index, self._reference[rows], self.reference_nm)
        raw = self._read(index, self._own[rows], self._own_nm)
        read = np.isfinite(wanted + raw)
        if name in _BAND_INDICES:  # noise alone places a faint band
            read &= self._read(INDICES[f"{name[:-1]}D"], self._reference[rows], self.reference_nm) > SHALLOWEST_BAND
        if not read.any():
            return []
        before, after = index.miss(raw, wanted)[read], np.full(read.sum(), np.nan)
        if self.can_fit and self.transfer.blur_nm >= -MOST_SHARPENING_NM:
            # Or the noise in a band's lowest three samples would refuse a sound transfer.
            pair = (blur(self.grid_nm, side[rows], _SMOOTHING_NM) for side in (self._held_out, self._reference))
            after = index.miss(*(self._read(index, side, self.reference_nm) for side in pair))[read]
        worst = names[np.array(rows)[read][after.argmax()]]
        rms_before, rms_after = (float(np.sqrt(np.mean(miss**2))) for miss in (before, after))
        return [Trial(name, int(read.sum()), rms_before, rms_after, worst)]

    @cached_property
    def _held_out(self) -> Floats:
        """Each standard as the reference should see it, by a transfer that was fitted to others."""
        seen = self.transfer.apply(self.grid_nm, self._own, self.grid_nm)
        for fold in range(min(_MOST_FOLDS, len(self._with_bands))):
            rows = self._with_bands[fold::_MOST_FOLDS]
            transfer = self._fit(sorted({*self._with_bands} - {*rows}))
            seen[rows] = transfer.apply(self.grid_nm, self._own[rows], self.grid_nm)
        return seen

    def _read(self, index: _Index, spectra: Floats, axis_nm: Floats) -> Floats:
        return index.formula(axis_nm, on_grid(self.grid_nm, spectra, axis_nm))

    def _fit(self, rows: list[int]) -> Transfer:
        return fit_transfer(self.grid_nm, self._own[rows], self._reference[rows])

    def _bands_of(self, standard: Standard) -> Floats:
        return standard.spectrum.wavelength_nm[around(standard.spectrum.wavelength_nm, self.grid_nm)]


def _usually_shown(scans: Sequence[Standard]) -> set[str]:
    """The indices that half of a standard's scans give. A band that is withheld as two minerals' tests just as well."""
    counts = Counter(name for one in scans for name in one.answer.scalars)
    counts.update(name for one in scans for name in one.answer.scalars_withheld if name in _BAND_INDICES)
    return {name for name, count in counts.items() if 2 * count >= len(scans)}
