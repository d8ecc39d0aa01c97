"""Drift from wavelength checks. A check mends the axis from then on, and shows how wrong it had become."""

from collections.abc import Container, Sequence
from itertools import groupby
from math import hypot
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.quality.records import Check, Run
from handlens.campaign.quality.standards import MOST_SHIFT_NM, Outcome

CHARTED_NM = 2200.0
# The bands that are read for composition: alunite's, Al-OH and Mg-OH.
_JUDGED_NM = np.array([1480.0, CHARTED_NM, 2350.0])


class Drift(NamedTuple):
    """A check, with its correction at 2200 nm and the greatest change since the calibration that it replaced.

    `replaced` is that calibration's key, or None for the factory's wavelengths.
    """

    check: Check
    outcome: Outcome
    correction_nm: float
    change_nm: float
    replaced: str | None


def judge_checks(checks: Sequence[Check], used: Container[tuple[Run, str | None]]) -> list[Drift]:
    """Compare each check with the last calibration that scans were taken under. `used` holds those, with their runs.

    A check that was repeated before any scan was taken is not judged: the repeat speaks for the instrument.
    """
    drifts = []
    for run, found in groupby(sorted(checks, key=lambda check: (check.run, check.order)), lambda check: check.run):
        before, series = None, list(found)
        for check in series:
            stands = (run, check.key) in used or check is series[-1]
            changes_nm = _corrections_nm(check) - (_corrections_nm(before) if before else 0)
            change_nm = float(changes_nm[np.abs(changes_nm).argmax()])
            uncertainty_nm = hypot(*(one.calibration.uncertainty_nm for one in (check, before) if one))
            outcome = Outcome.FAILED if abs(change_nm) > max(MOST_SHIFT_NM, uncertainty_nm) else Outcome.PASSED
            # A first check finds the factory's error, which is no fault unless scans were taken before it.
            if not stands or not (before or (run, None) in used):
                outcome = Outcome.NOT_JUDGED
            correction_nm = float(_corrections_nm(check)[1])
            drifts.append(Drift(check, outcome, correction_nm, change_nm, before.key if before else None))
            before = check if stands else before
    return drifts


def _corrections_nm(check: Check) -> Floats:
    at_nm = _JUDGED_NM.clip(*check.range_nm)
    corrections_nm: Floats = check.calibration.apply(at_nm) - at_nm
    return corrections_nm
