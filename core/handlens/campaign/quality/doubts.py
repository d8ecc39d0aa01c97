"""The scans that a failed control puts in doubt: all that lie between it and the good ones on either side."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from handlens.campaign.quality.checks import Drift
from handlens.campaign.quality.duplicates import Agreement, agreement
from handlens.campaign.quality.records import Run, Source, Taken
from handlens.campaign.quality.standards import Judged, Outcome

_ANY_CALIBRATION = "any"


@dataclass(frozen=True)
class Doubt:
    """Scans to take again: a stretch of a hole, or one named `sample`."""

    source: Path
    hole: str | None
    from_m: float | None
    to_m: float | None
    sample: str | None
    instrument: str
    reason: str
    scans: int = 1


def find_doubts(sources: Sequence[Source], standards: Sequence[Judged], drifts: Sequence[Drift]) -> list[Doubt]:
    """List the scans in doubt, by hole and depth. A scan that several stores hold is listed once."""
    failures, seen, doubts = _Failures(standards, drifts), set[str](), []
    for source in sources:
        found = source.samples(lambda one: bool(failures.reason(one))) if failures or source.has_doubtful_whites else []
        reasons = [(one, failures.reason(one)) for one in found] + [
            (original.taken, f"It gave {original.answer.label}, and its duplicate gave {duplicate.answer.label}.")
            for original, duplicate in (pair for pair in source.pairs if agreement(pair) is Agreement.CONFLICT)
        ]
        for one, reason in reasons:
            if one.key not in seen:
                seen.add(one.key)
                sample = None if one.hole else one.sample
                doubts.append(Doubt(source.path, one.hole, one.from_m, one.to_m, sample, one.run.instrument, reason))
    doubts.sort(key=lambda one: (one.hole is None, one.hole or "", one.source, one.from_m or 0, one.sample or ""))
    return list(_merged(doubts))


class _Failures:
    """Gives the reason, if any, to doubt a scan. It is false if nothing failed."""

    def __init__(self, standards: Sequence[Judged], drifts: Sequence[Drift]) -> None:
        self._passes: dict[Run, list[int]] = defaultdict(list)
        self._last_pass: dict[tuple[Run, str | None], int] = {}
        for taken in (one.standard.taken for one in standards if one.outcome is Outcome.PASSED):
            self._passes[taken.run].append(taken.order)
            self._last_pass[taken.run, taken.calibration] = taken.order
        self._of_checks = {
            (one.check.run, one.replaced): _moved(one) for one in drifts if one.outcome is Outcome.FAILED
        }
        self._of_standards: dict[tuple[Run, int, str | None], str] = {}
        for one in (one for one in standards if one.outcome is Outcome.FAILED):
            taken = one.standard.taken
            key = taken.run, self._gap(taken), taken.calibration if one.is_of_wavelength else _ANY_CALIBRATION
            self._of_standards.setdefault(key, f"The standard {one.standard.name} {one.reason}.")

    def __bool__(self) -> bool:
        return bool(self._of_checks or self._of_standards)

    def reason(self, scan: Taken) -> str:
        if scan.has_doubtful_white:
            return "Its white reference turned out to have bands."
        under = scan.run, scan.calibration
        if under in self._of_checks and scan.order > self._last_pass.get(under, -1):
            return self._of_checks[under]
        keys = ((scan.run, self._gap(scan), calibration) for calibration in (scan.calibration, _ANY_CALIBRATION))
        return next(filter(None, map(self._of_standards.get, keys)), "")

    def _gap(self, scan: Taken) -> int:
        """How many standards had passed in its run before a scan."""
        return bisect(self._passes[scan.run], scan.order)


def _moved(drift: Drift) -> str:
    if drift.replaced is None:
        return f"It came before the first wavelength check, which found an error of {abs(drift.change_nm):.1f} nm."
    return f"The next wavelength check found that the wavelengths had moved by {abs(drift.change_nm):.1f} nm."


def _merged(doubts: Sequence[Doubt]) -> Iterator[Doubt]:
    """Join the intervals of a hole that touch, and have one cause."""
    last = None
    for doubt in doubts:
        is_alike = last and replace(doubt, from_m=last.from_m, to_m=last.to_m, scans=last.scans) == last
        if last and is_alike and (doubt.from_m or 0) <= (last.to_m or 0):
            last = replace(last, to_m=max(last, doubt, key=lambda one: one.to_m or 0).to_m, scans=last.scans + 1)
            continue
        yield from [last] if last else []
        last = doubt
    yield from [last] if last else []
