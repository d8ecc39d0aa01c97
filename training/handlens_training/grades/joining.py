"""Matching scans to assays, by sample or by hole and depth."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats
from handlens.formats.name_keys import hole_key, name_key
from handlens.spectra.place import Place
from handlens_training.grades.assay_table import Label

# What instruments and exports add to a sample's name: a file's suffix, ASD's counter, a scan's number, a copy's.
_ADDITIONS = tuple(map(re.compile, (r"(?:\.(?:asd|sco|sed|sig|txt|csv|dx|jdx))+$", r" #\d+$| \(\d+\)$|[_.-]?\d{5}$")))
_ROUNDING_M = 0.005
# An assay of part of a scan's interval says too little about the rest.
_LEAST_ASSAYED_SHARE = 0.8


@dataclass(frozen=True)
class Pair:
    """Scans and the assays of the same rock, each with its length. One side has a single member."""

    scans: dict[int, float]
    assays: dict[int, float]


def join(places: Sequence[Place], labels: Sequence[Label]) -> list[Pair]:
    """Pair each scan with its sample's assay, or else by depth, where the shorter intervals make up the longer."""
    keys = [name_key(label.sample) for label in labels]
    uses = Counter(keys)  # a number that starts again in each hole names no one sample
    by_name = {key: row for row, key in enumerate(keys) if key and uses[key] == 1}
    pairs, in_holes = [], defaultdict[str, list[int]](list)
    for scan, place in enumerate(places):
        row = next((by_name[key] for key in spellings(place.sample or "") if key in by_name), None)
        # Scans that are merely numbered may share those numbers with other rocks' samples, so depths come first.
        if row is not None and (place.from_m is None or labels[row].from_m is None):
            pairs.append(Pair({scan: 1.0}, {row: 1.0}))
        elif place.from_m is not None:
            in_holes[place.hole or ""].append(scan)
    assays_in = defaultdict[str, list[int]](list)
    for row, label in enumerate(labels):
        if label.from_m is not None:
            assays_in[hole_key(label.hole)].append(row)
    for hole, scans in in_holes.items():
        # A table that names no hole can only be of the one that was scanned.
        if rows := assays_in.get(hole_key(hole)) or (assays_in.get("") if len(in_holes) == 1 else None):
            intervals_m = np.array([(labels[row].from_m, labels[row].to_m) for row in rows])
            pairs += _by_depth({scan: places[scan] for scan in scans}, rows, intervals_m)
    return pairs


def spellings(name: str) -> Iterator[str]:
    """The keys of the sample names that a spectrum's name could stand for, the most literal first."""
    yield name_key(name)
    for addition in _ADDITIONS:
        yield name_key(name := addition.sub("", name.casefold()))


def _by_depth(places: dict[int, Place], rows: list[int], intervals_m: Floats) -> list[Pair]:
    from_m, to_m = intervals_m.T
    pairs, within = [], defaultdict[int, dict[int, float]](dict)
    for scan, place in places.items():
        top_m, base_m = place.from_m or 0.0, place.to_m or 0.0
        length_m, overlaps_m = base_m - top_m, np.minimum(to_m, base_m) - np.maximum(from_m, top_m)
        if length_m:
            holding = (overlaps_m > length_m / 2) & (to_m - from_m >= length_m - _ROUNDING_M)
            holding |= (from_m == to_m) & (top_m <= from_m) & (from_m < base_m)
        else:
            holding = (from_m <= top_m) & (top_m < to_m)
            holding = holding if holding.any() else abs(to_m - top_m) <= _ROUNDING_M
        if holding.any():
            # A composite gives way to the shorter samples that were split from it.
            shortest = int(np.where(holding, to_m - from_m, np.inf).argmin())
            within[rows[shortest]][scan] = max(float(overlaps_m[shortest]), _ROUNDING_M)
        elif length_m and overlaps_m.clip(0).sum() >= _LEAST_ASSAYED_SHARE * length_m:
            pairs.append(Pair({scan: 1.0}, {rows[at]: float(overlaps_m[at]) for at in np.flatnonzero(overlaps_m > 0)}))
    return pairs + [Pair(scans, {row: 1.0}) for row, scans in within.items()]
