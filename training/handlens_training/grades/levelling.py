"""Levelling another instrument to a calibration's, from a few samples that both have scanned."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.stats import t as student

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.grades.instruments import Levelling, Source, levelling_terms
from handlens.grades.model import GradeModel
from handlens_training.grades.calibrating import COVERAGE, USEFUL_ERROR
from handlens_training.grades.gathering import some
from handlens_training.grades.joining import spellings
from handlens_training.grades.site_scans import SiteScans

FEWEST_SHARED, _MOST_SHARED = 5, 100


def level(model: GradeModel, own: SiteScans, other: SiteScans) -> tuple[GradeModel, list[str]]:
    """Add a levelling for the instrument of `other`, or replace its earlier one, and say how well it does."""
    if strangers := [scan.source for scan in own.scans if not any(one.took(scan.source) for one in model.sources)]:
        raise InputError(f"--reference must be of {model.sources[0]}, as the calibration is, and has {strangers[0]}")
    source = other.scans[0].source
    if third := [scan.source for scan in other.scans if not source.took(scan.source)]:
        raise InputError(f"level one instrument at a time: the spectra are of {source} and {third[0]}")
    if any(one.took(source) for one in model.sources):
        raise InputError(f"these spectra cannot be told from those of the calibration's instrument, {model.sources[0]}")
    wanted, found = _by_sample(model, own), _by_sample(model, other)
    if len(shared := [name for name in found if name in wanted][:_MOST_SHARED]) < FEWEST_SHARED:
        raise InputError(
            f"levelling needs {FEWEST_SHARED} samples that both instruments scanned under one name or at one depth, "
            f"and there are {len(shared)}. Reference: {some([*wanted])}. Other: {some([*found])}"
        )
    target, given = (np.array([spectra[name] for name in shared]) for spectra in (wanted, found))
    rows = np.arange(len(shared))
    # Each sample is levelled by the others alone, as a new rock will be.
    levelled = [
        _fit(model, source, given, target, rows[rows != row]).apply(model.grid_nm, given[[row]]) for row in rows
    ]
    expected, before, after = map(model.predict, (target, given, np.concatenate(levelled)))
    margins, notes = (
        {},
        [f"Levelled {source} on {len(shared)} shared samples. The two instruments' estimates differ by:"],
    )
    for element in model.predictable:
        was, now = (
            math.sqrt(np.mean((one[element.name][0] - expected[element.name][0]) ** 2)) for one in (before, after)
        )
        if useful := math.hypot(element.error, now) <= USEFUL_ERROR * element.error_of_mean:
            margins[element.name] = now * float(student.ppf((1 + COVERAGE) / 2, len(shared)))
        verdict = "" if useful else ", which is too much: it stays withheld"
        notes.append(f"  {element.name}: {was:.3g} before, and {now:.3g} {element.unit}".rstrip() + f" now{verdict}")
    levelling = replace(_fit(model, source, given, target, rows), margins=margins)
    kept = (one for one in model.levellings if not one.source.took(source))
    simulated = model.simulated or any(scan.simulated for scan in (*own.scans, *other.scans))
    return replace(model, levellings=(*kept, levelling), simulated=simulated), notes


def _by_sample(model: GradeModel, site: SiteScans) -> dict[str, Floats]:
    """The mean absorbance of each named sample or interval."""
    absorbance, rows_of = site.absorbance_on(model.grid_nm), defaultdict(list)
    if not (complete := np.isfinite(absorbance).all(axis=1)).any():
        low_nm, high_nm = model.grid_nm[[0, -1]]
        raise InputError(
            f"{site.scans[0].source} does not cover the calibration's {low_nm:.0f}-{high_nm:.0f} nm; "
            "calibrate again with a --range-nm that both instruments have"
        )
    for row in np.flatnonzero(complete):
        place = site.scans[row].place
        if place.from_m is not None:
            rows_of[f"{place.hole} {place.depths}".casefold()].append(row)
        elif place.sample:
            literal, *_, bare = spellings(place.sample)
            rows_of[bare if any(map(str.isdigit, bare)) else literal].append(row)
    return {name: absorbance[rows].mean(axis=0) for name, rows in rows_of.items()}


def _fit(model: GradeModel, source: Source, given: Floats, target: Floats, rows: Ints) -> Levelling:
    """Fit an offset for each band, and six factors for the whole spectrum: few enough for five samples to settle."""
    terms, differences = levelling_terms(model.grid_nm, given[rows]), target[rows] - given[rows]
    # A sample's own brightness changes whenever it is put down again, so the factors are fitted to shapes alone.
    shapes = np.concatenate([terms, differences[..., None]], axis=2)
    shapes = shapes - shapes.mean(axis=0)
    shapes = (shapes - shapes.mean(axis=1, keepdims=True)).reshape(-1, shapes.shape[2])
    factors = np.linalg.lstsq(shapes[:, :-1], shapes[:, -1], rcond=None)[0]
    return Levelling(source, (differences - terms @ factors).mean(axis=0), factors, {})
