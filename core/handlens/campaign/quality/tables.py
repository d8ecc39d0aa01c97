"""The findings of quality control as tables for a spreadsheet. Each function yields a header, then rows."""

import math
from collections.abc import Iterator, Sequence

from handlens.campaign.quality.duplicates import agreement, instrument_of, shared_indices
from handlens.campaign.quality.findings import Findings
from handlens.campaign.quality.levelling import INDICES
from handlens.exports.cells import as_cell

Rows = Iterator[Sequence[object]]
_PLACE = ("hole", "from_m", "to_m")


def as_files(findings: Findings) -> dict[str, list[list[str]]]:
    makers = {
        "qc_precision.csv": _precision,
        "qc_duplicates.csv": _duplicates,
        "qc_standards.csv": _standards,
        "qc_wavelength_checks.csv": _checks,
        "qc_levelling.csv": _levelling,
        "qc_doubted.csv": _doubted,
    }
    files, simulated = {}, findings.simulated
    for name, make in makers.items():
        header, *rows = make(findings)
        if rows:
            files[name] = [
                list(map(_cell, row)) for row in ([*header, "simulated"], *([*row, simulated] for row in rows))
            ]
    return files


def _cell(value: object) -> str:
    if isinstance(value, float):
        return as_cell(round(value, 5) if math.isfinite(value) else None)
    return as_cell(value)


def _precision(findings: Findings) -> Rows:
    yield "instrument", "index", "pairs", "mean", "standard_deviation", "difference_90_percent", "stated_error"
    yield from findings.precisions


def _duplicates(findings: Findings) -> Rows:
    names = sorted({one.name for one in findings.precisions})
    of_indices = (f"index_{name}{which}" for name in names for which in ("", "_duplicate"))
    yield *_PLACE, "sample", "instrument", "minerals", "minerals_duplicate", "agreement", *of_indices
    for pair in findings.pairs:
        at, shared = pair.original.taken, shared_indices(pair)
        values = (value for name in names for value in shared.get(name, (None, None)))
        labels = (scan.answer.label for scan in pair)
        yield at.hole, at.from_m, at.to_m, at.sample, instrument_of(pair), *labels, agreement(pair), *values


def _standards(findings: Findings) -> Rows:
    of_band = ("band", "position_nm", "depth", "shift_nm", "depth_change_percent")
    yield "instrument", "standard", "taken_at", "hole", "at_m", "minerals", *of_band, "outcome", "reason"
    for one in findings.standards:
        name, at, spectrum, answer = one.standard
        band = (one.band, *(answer.scalars.get(one.band + part) for part in "WD"), one.shift_nm, 100 * one.depth_change)
        yield (
            at.run.instrument,
            name,
            spectrum.taken_at,
            at.hole,
            at.from_m,
            answer.label,
            *band,
            one.outcome,
            one.reason,
        )


def _checks(findings: Findings) -> Rows:
    of_fit = ("correction_2200_nm", "change_nm", "uncertainty_nm", "resolution_nm", "temperature_c")
    yield "instrument", "number", "taken_at", "material", *of_fit, "outcome"
    for drift in findings.drifts:
        check, fit = drift.check, drift.check.calibration
        figures = (drift.correction_nm, drift.change_nm, fit.uncertainty_nm, fit.fwhm_nm, fit.temperature_c)
        yield check.run.instrument, check.order, check.taken_at, fit.standard, *figures, drift.outcome


def _levelling(findings: Findings) -> Rows:
    of_trial = ("index", "standards", "difference_before", "difference_after", "limit", "is_relative", "levelled")
    yield "instrument", "reference", *of_trial, "shift_nm", "blur_nm", "contrast"
    for one in findings.levellings:
        for trial in one.trials:
            index, transfer = INDICES[trial.name], one.transfer_of(trial.name) or (None, None, None)
            figures = (trial.standards, trial.before, trial.after, index.tolerance, index.is_relative, trial.passed)
            yield one.instrument, one.reference, trial.name, *figures, *transfer


def _doubted(findings: Findings) -> Rows:
    yield *_PLACE, "sample", "scans", "instrument", "reason", "source"
    for one in findings.doubts:
        yield one.hole, one.from_m, one.to_m, one.sample, one.scans, one.instrument, one.reason, one.source.name
