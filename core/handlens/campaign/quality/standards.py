"""Drift from rock standards. Each is followed by its deepest band, against its own first scans on that instrument.

The whole band is matched. Its index rests on the lowest three samples, and scatters too much to show a drift of 2 nm.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from math import nan
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.quality.records import UNUSABLE, Run, Standard
from handlens.campaign.quality.regridding import shared_grid, stacked, without_continuum
from handlens.spectra import indices
from handlens.spectra.indices import WINDOWS_NM
from handlens.spectra.resample import blur

# Twice what laboratory instruments differ by, and an allowance for how the probe sits.
MOST_SHIFT_NM, MOST_DEPTH_CHANGE = 2.0, 0.2
_MOST_DEVIATIONS = 4
_BASELINE_SCANS = 5
# The median difference between two normal values, in standard deviations.
_MEDIAN_STEP = 0.954
# Humidity changes the water bands, and the ferric band is too broad to place.
_STEADY_BANDS = ("1480", "1760", "2200", "2250", "2320", "2350")
SHALLOWEST_BAND = 0.02
_FURTHEST_NM, _FLANK_NM, _NARROWEST_NM = 15, 25, 40
_TRIAL_SHIFTS_NM = np.linspace(-_FURTHEST_NM, _FURTHEST_NM, 601)
# Or a scan would match its own noise in the baseline.
_SMOOTHING_NM = 8.0
# A band that correlates less with the usual one has another shape. This is a part of the first scans' correlation.
_LEAST_LIKENESS = 0.9


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_JUDGED = "not judged"


class Judged(NamedTuple):
    """A scan of a standard, with how far its band is from the usual: in nm, and as a part of its depth."""

    standard: Standard
    outcome: Outcome
    reason: str = ""
    band: str = ""
    shift_nm: float = nan
    depth_change: float = nan
    is_of_wavelength: bool = False  # a wavelength check would mend it
    is_mixed_up: bool = False  # it looks like another standard


def judge_standards(standards: Sequence[Standard]) -> list[Judged]:
    """Judge every scan, and list them in the order in which each instrument took them."""
    ordered, series, judged = _in_order(standards), defaultdict(list), []
    for one in ordered:
        if one.answer.status in UNUSABLE:
            judged.append(Judged(one, Outcome.NOT_JUDGED, f"the scan is {one.answer.status.replace('_', ' ')}"))
        else:
            series[one.taken.run.instrument, standard_key(one)].append(one)
    groups = {key: _leading_group(scans) for key, scans in series.items()}
    known = set(groups.values()) - {None}
    for key, scans in series.items():
        judged += _judge_series(scans, known - {groups[key]})
    by_key = {one.standard.taken.key: one for one in judged}
    return [by_key[one.taken.key] for one in ordered]


def standard_key(standard: Standard) -> str:
    """What a standard is known by, however each person typed it: "std1" for "STD-1" and for "Std 1"."""
    return "".join(filter(str.isalnum, standard.name.casefold()))


def _in_order(standards: Sequence[Standard]) -> list[Standard]:
    """By run, and runs by when they began. Within one, the count is surer than the clock."""
    began: dict[Run, float] = defaultdict(lambda: np.inf)
    for one in standards:
        if taken_at := one.spectrum.taken_at:
            began[one.taken.run] = min(began[one.taken.run], taken_at.timestamp())
    return sorted(standards, key=lambda one: (began[one.taken.run], one.taken.run, one.taken.order))


def _leading_group(scans: Sequence[Standard]) -> str | None:
    """The mineral group that is strongest most often."""
    leading = Counter(one.answer.minerals[0].group for one in scans if one.answer.minerals)
    return next((group for group, _ in leading.most_common(1)), None)


def _judge_series(scans: Sequence[Standard], groups_of_others: set[str | None]) -> Iterator[Judged]:
    """Judge the usable scans of one standard on one instrument."""
    band, grid_nm = _deepest_band(scans)
    if len(scans) < 2 or not band:
        reason = "it has no band to follow" if len(scans) > 1 else "it was scanned only once on this instrument"
        yield from (Judged(one, Outcome.NOT_JUDGED, reason) for one in scans)
        return
    # Of two scans, the first is taken to be right.
    first = slice(_BASELINE_SCANS if len(scans) > 2 else 1)
    shifts_nm, changes, likeness = _match(grid_nm, stacked([one.spectrum for one in scans], grid_nm), first)
    is_alike = likeness >= _LEAST_LIKENESS * np.median(likeness[first])
    most_nm, most_change = _limit(shifts_nm[is_alike], MOST_SHIFT_NM), _limit(changes[is_alike], MOST_DEPTH_CHANGE)
    for one, shift_nm, change, alike in zip(scans, shifts_nm.tolist(), changes.tolist(), is_alike, strict=True):
        failed = Judged(one, Outcome.FAILED, "", band, shift_nm, change)
        if not alike and _leading_group([one]) in groups_of_others:
            reason = f"it gave {one.answer.label}, and may be another standard"
            yield Judged(one, Outcome.NOT_JUDGED, reason, is_mixed_up=True)
        elif not alike:
            yield Judged(one, Outcome.FAILED, f"did not have its usual {band} band, and gave {one.answer.label}")
        elif abs(change) > most_change:
            yield failed._replace(
                reason=f"had its {band} band {abs(change):.0%} too {'deep' if change > 0 else 'shallow'}"
            )
        elif abs(shift_nm) > most_nm:
            reason = f"had its {band} band {abs(shift_nm):.1f} nm too {'long' if shift_nm > 0 else 'short'}"
            yield failed._replace(reason=reason, is_of_wavelength=True)
        else:
            yield failed._replace(outcome=Outcome.PASSED)


def _deepest_band(scans: Sequence[Standard]) -> tuple[str, Floats]:
    """The band that is deepest in the first scans, whichever minerals share it, with a grid around it.

    It has no name if there is none.
    """
    spectra, reach_nm = [one.spectrum for one in scans], _FLANK_NM + _FURTHEST_NM
    deepest = SHALLOWEST_BAND
    found: tuple[str, Floats] = "", np.empty(0)
    for name in _STEADY_BANDS:
        grid_nm = shared_grid(spectra, WINDOWS_NM[name][0] - reach_nm, WINDOWS_NM[name][1] + reach_nm)
        if grid_nm.size >= _NARROWEST_NM + 2 * _FURTHEST_NM:
            smooth = blur(grid_nm, stacked(spectra[:_BASELINE_SCANS], grid_nm), _SMOOTHING_NM)
            depth = float(np.median(np.nan_to_num(indices.band(name, grid_nm, smooth)[1])))
            if depth > deepest:
                deepest, found = depth, (name, grid_nm)
    return found


def _match(grid_nm: Floats, spectra: Floats, first: slice) -> tuple[Floats, Floats, Floats]:
    """Each of (n, grid) spectra against the `first`: its shift, its change in strength, and its correlation."""
    bands = without_continuum(np.log(blur(grid_nm, spectra, _SMOOTHING_NM)))
    usual, inner = np.median(bands[first], axis=0), slice(_FURTHEST_NM, -_FURTHEST_NM)
    shifted = without_continuum(np.interp(grid_nm[inner] - _TRIAL_SHIFTS_NM[:, None], grid_nm, usual))
    seen, sizes = without_continuum(bands[:, inner]), np.linalg.norm(shifted, axis=1)
    overlaps = seen @ shifted.T / sizes
    best, overlap = overlaps.argmax(axis=1), overlaps.max(axis=1)
    return _TRIAL_SHIFTS_NM[best], overlap / sizes[best] - 1, overlap / (np.linalg.norm(seen, axis=1) + 1e-12)


def _limit(values: Floats, least: float) -> float:
    """How far a value may stray. Scatter is judged from one scan to the next, so a lasting change adds none."""
    if len(values) < _BASELINE_SCANS:
        return least
    return max(least, _MOST_DEVIATIONS * float(np.median(np.abs(np.diff(values)))) / _MEDIAN_STEP)
