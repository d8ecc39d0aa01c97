"""Answers to stored scans. A measurement is on disk before the model runs, and its answer before it is shown."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import FILE_DRIVER
from handlens.grades.estimate import NO_ESTIMATES, Estimates
from handlens.grades.instruments import taken_by
from handlens.identification.answer import Answer
from handlens.identification.identifier import Identifier
from handlens.spectra.collection import Spectra, in_blocks, unnamed
from handlens.store.records import Scan
from handlens.store.scans import ScanStore

# What an axis that was never checked on a standard is taken to be off by.
UNCHECKED_AXIS_ERROR_NM = 10.0


@dataclass(frozen=True, eq=False)
class Result:
    """A scan with its fresh answer, which is for the mean of `spots` spots of its interval."""

    scan: Scan
    answer: Answer
    spots: int = 1


def answer_and_store(identifier: Identifier, store: ScanStore, scan: Scan, spots: Sequence[Scan] = ()) -> Result:
    """Identify a stored scan, new or old, and then the mean of its interval's `spots`. Earlier answers stay.

    Without a grade file, a new answer takes over the estimates of the last one for the same spectrum.
    """
    result = identify_scan(identifier, scan)
    answers: list[tuple[Answer, list[str]]] = [(result.answer, [])]
    if averaged := _worth_averaging(scan, spots):
        result = identify_scan(identifier, scan, spots)
        answers.append((result.answer, [spot.id for spot in averaged]))
    with store.writing():
        for answer, mean_of in answers:
            if not identifier.grades:
                answer.estimates = _earlier_estimates(scan, mean_of)
            store.add_answer(scan.id, answer, mean_of)
    return result


def identify_scan(identifier: Identifier, scan: Scan, spots: Sequence[Scan] = ()) -> Result:
    """Identify a scan, or the mean of its interval's `spots`, and store nothing."""
    measurements = [spot.measurement for spot in _worth_averaging(scan, spots) or [scan]]
    axis_nm, spectra = measurements[0].wavelength_nm, [measurements[0].reflectance]
    # A wavelength check between two spots moves the axis.
    for measurement in measurements[1:]:
        order = np.argsort(measurement.wavelength_nm)
        spectra.append(np.interp(axis_nm, measurement.wavelength_nm[order], measurement.reflectance[order]))
    error_nm = max((error for error in map(_axis_error_nm, measurements) if error is not None), default=None)
    mean = unnamed(axis_nm, np.mean(spectra, axis=0), saturated=measurements[0].saturated)
    return Result(scan, identifier.answers(taken_by(scan.instrument, mean), error_nm)[0], len(measurements))


def identify_each(identifier: Identifier, scans: Iterable[Scan]) -> Iterator[Answer]:
    """Identify imported scans a block at a time, as their files would be."""

    def spectrum(scan: Scan) -> Spectra:
        one = scan.measurement
        return taken_by(scan.instrument, unnamed(one.wavelength_nm, one.reflectance, saturated=one.saturated))

    for block in in_blocks(map(spectrum, scans)):
        yield from identifier.answers(block)


def _axis_error_nm(measurement: Measurement) -> float | None:
    """How far a scan's wavelengths may be off. That is unknown for an imported one, as it is for its file."""
    if measurement.calibration:
        return measurement.calibration.uncertainty_nm
    return None if measurement.instrument.driver == FILE_DRIVER else UNCHECKED_AXIS_ERROR_NM


def _earlier_estimates(scan: Scan, mean_of: Sequence[str]) -> Estimates:
    alike = (one.answer.estimates for one in reversed(scan.answers) if {*one.mean_of} == {*mean_of})
    return next((estimates for estimates in alike if estimates.grades), NO_ESTIMATES)


def _worth_averaging(scan: Scan, spots: Sequence[Scan]) -> list[Scan]:
    """The spots to average, without saturated ones. A saturated `scan` is shown alone, so that it is noticed."""
    if len(spots) < 2 or scan.measurement.saturated:
        return []
    usable = [spot for spot in spots if not spot.measurement.saturated]
    return usable if len(usable) > 1 else []
