"""Answers as columns of numbers, for drawing; and levelling their indices in the tables."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.arrays import Floats
from handlens.campaign.quality import Quality
from handlens.exports.holes import INDEX_PREFIX, TableRow
from handlens.identification.answer import Answer

RAW_SUFFIX = "_raw"
_LEAST_SHARE = 0.1  # for a mineral that has none, such as iron oxide beside clays


@dataclass(frozen=True, eq=False)
class Measures:
    """A value for each sample under each name. One that is missing is NaN, but a share is 0."""

    indices: dict[str, Floats]
    grades: dict[str, Floats]  # by element and unit, such as "Ni (%)"
    shares: dict[str, Floats]  # by mineral group; a sample's add up to 1 or 0


def measures_of(answers: Sequence[Answer | None]) -> Measures:
    indices, grades = (defaultdict[str, Floats](lambda: np.full(len(answers), np.nan)) for _ in range(2))
    shares = defaultdict[str, Floats](lambda: np.zeros(len(answers)))
    for row, found in enumerate(answers):
        if found is None:
            continue
        for name, value in found.scalars.items():
            indices[name][row] = value
        for name, grade in found.estimates.given.items():
            grades[f"{name} ({grade.unit})" if grade.unit else name][row] = grade.value
        weights = [mineral.share or _LEAST_SHARE for mineral in found.minerals]
        for mineral, weight in zip(found.minerals, weights, strict=True):
            shares[mineral.group][row] += weight / sum(weights)
    return Measures(dict(indices), dict(grades), dict(shares))


def write_levelled(
    raw: Measures, quality: Quality, rows: list[TableRow], instruments: list[str], axis_nm: Floats, spectra: Floats
) -> Measures:
    """Level the indices of (n, bands) spectra, and put them in the samples' rows, with the raw values beside them."""
    indices = quality.levelled(instruments, raw.indices, axis_nm, spectra)
    for name in indices.keys() & set(quality.levelled_indices):
        heading = INDEX_PREFIX + name
        for row, value in zip(rows, indices[name].tolist(), strict=True):
            if heading in row:
                row |= {heading: f"{value:.5g}" if math.isfinite(value) else "", heading + RAW_SUFFIX: row[heading]}
    return replace(raw, indices=indices)
