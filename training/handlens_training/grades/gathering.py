"""From a site's scans and assays to the samples that calibration takes, with an account of what did not match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.api import load_identifier
from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.formats.name_keys import hole_key, name_key
from handlens.grades.instruments import Source
from handlens.spectra.collection import unnamed
from handlens_training.grades.assay_table import Assays
from handlens_training.grades.calibrating import FEWEST_GROUPS
from handlens_training.grades.joining import Pair, join
from handlens_training.grades.samples import Samples
from handlens_training.grades.site_scans import SiteScan, SiteScans

MOST_ROWS = 50_000
_SINGLES_PER_ROW = 4
_STRETCHES_PER_HOLE = 5
_SCANS_JUDGED_FOR_WETNESS = 1000
# An instrument that took fewer of the scans has not shown that the calibration suits it.
_LEAST_SHARE_OF_AN_INSTRUMENT = 0.1
_NAMES_IN_A_NOTE = 5


@dataclass(frozen=True, eq=False)
class Gathered:
    """The samples, and what was left: the assays without a scan, and the scans without an assay with their spectra."""

    samples: Samples
    notes: list[str]
    unscanned: list[str]
    unassayed: list[SiteScan]
    unassayed_absorbance: Floats


def gather(
    site: SiteScans, assays: Assays, group: str | None, range_nm: tuple[float, float], instrument: str | None = None
) -> Gathered:
    """Join scans to assays. `instrument` names the one that took the spectra whose files name none."""
    has_grade = np.isfinite(list(assays.grades.values())).any(axis=0)
    pairs = [
        pair for pair in join([scan.place for scan in site.scans], assays.labels) if has_grade[[*pair.assays]].any()
    ]
    if not pairs:
        raise InputError(f"no assay matches a spectrum. Assays: {some(assays.labels)}. Spectra: {some(site.scans)}")
    if len(pairs) > MOST_ROWS:
        raise InputError(f"more spectra have assays than the limit of {MOST_ROWS:,}")
    matched = sorted(scan for pair in pairs for scan in pair.scans)
    grid_nm = site.grid_for(matched, range_nm)
    absorbance = site.absorbance_on(grid_nm)
    complete = np.isfinite(absorbance).all(axis=1)
    pairs = [
        Pair(scans, pair.assays) for pair in pairs if (scans := {s: m for s, m in pair.scans.items() if complete[s]})
    ]
    if not pairs:
        raise InputError("every spectrum that has an assay lacks some of the bands that the others have")
    singles = [(scan, row) for row, pair in enumerate(pairs) for scan in _spread([*pair.scans], _SINGLES_PER_ROW)]
    single_scans, row_of_single = np.array(singles).T
    used = [site.scans[scan] for scan in matched if complete[scan]]
    groups, grouped_by = _groups(pairs, site.scans, assays, group)
    samples = Samples(
        grid_nm,
        np.array([_mean_absorbance(absorbance, pair.scans) for pair in pairs]),
        {
            name: np.array([_mean_grade(grades, pair.assays) for pair in pairs])
            for name, grades in assays.grades.items()
        },
        assays.units,
        np.array([next(iter(pair.assays)) for pair in pairs]),
        groups,
        grouped_by,
        absorbance[single_scans],
        row_of_single,
        _sources(used, instrument),
        any(scan.simulated for scan in used),
        _share_looking_wet(grid_nm, absorbance[_spread(single_scans.tolist(), _SCANS_JUDGED_FOR_WETNESS)]),
    )
    scanned = {row for pair in pairs for row in pair.assays}
    unscanned = [str(label) for row, label in enumerate(assays.labels) if has_grade[row] and row not in scanned]
    others = np.setdiff1d(np.flatnonzero(complete), matched)
    unassayed = [site.scans[scan] for scan in others]
    notes = [f"Matched {len(used):,} spectra to {len(scanned):,} assays.", *site.notes, *assays.notes]
    if not complete.all():
        gapped = [site.scans[scan] for scan in np.flatnonzero(~complete)]
        notes.append(f"Left out {len(gapped):,} spectra that lack bands which the others have: {some(gapped)}.")
    notes += [f"{len(unscanned):,} assays have no spectrum: {some(unscanned)}."] if unscanned else []
    notes += [f"{len(unassayed):,} spectra have no assay: {some(unassayed)}."] if unassayed else []
    return Gathered(samples, notes, unscanned, unassayed, absorbance[others])


def some(items: Sequence[object]) -> str:
    """The first few names, for a message."""
    return ", ".join(map(str, items[:_NAMES_IN_A_NOTE])) + ", ..." * (len(items) > _NAMES_IN_A_NOTE) or "none"


def _spread(items: list[int], most: int) -> list[int]:
    return items if len(items) <= most else [items[int((step + 0.5) * len(items) / most)] for step in range(most)]


def _mean_absorbance(absorbance: Floats, lengths_m: dict[int, float]) -> Floats:
    """That of the scans' mean reflectance, as if the probe had seen them all at once."""
    mean: Floats = -np.log(np.average(np.exp(-absorbance[[*lengths_m]]), axis=0, weights=[*lengths_m.values()]))
    return mean


def _mean_grade(grades: Floats, lengths_m: dict[int, float]) -> float:
    return float(np.average(grades[[*lengths_m]], weights=[*lengths_m.values()]))


def _groups(pairs: list[Pair], scans: list[SiteScan], assays: Assays, group: str | None) -> tuple[Ints, str]:
    """Number the rows' groups. Neighbours in a hole are alike, so a split by row would flatter any model."""
    labels = [assays.labels[next(iter(pair.assays))] for pair in pairs]
    places = [scans[next(iter(pair.scans))].place for pair in pairs]
    holes = [hole_key(label.hole or place.hole or "") for label, place in zip(labels, places, strict=True)]
    if group:
        if blank := [label for label in labels if not label.group]:
            raise InputError(f"the column {group} is empty for {some(blank)}")
        names = [hole_key(one.group) if one.group == one.hole else name_key(one.group) for one in labels]
        grouped_by = group
    elif len(set(holes) - {""}) >= FEWEST_GROUPS:
        names, grouped_by = holes, "hole"
    else:
        names, grouped_by = [""] * len(pairs), "sample"
        tops_m = [
            place.from_m if label.from_m is None else label.from_m for label, place in zip(labels, places, strict=True)
        ]
        for hole in set(holes):
            rows = [row for row, top_m in enumerate(tops_m) if holes[row] == hole and top_m is not None]
            depths_m, ranks = np.unique(np.array([tops_m[row] for row in rows], float), return_inverse=True)
            for row, rank in zip(rows, ranks, strict=True):
                names[row], grouped_by = f"{hole}\n{rank * _STRETCHES_PER_HOLE // depths_m.size}", "fifth of a hole"
    keys = [name or f"\n\n{label}" for name, label in zip(names, labels, strict=True)]
    return np.unique(keys, return_inverse=True)[1], grouped_by


def _sources(scans: list[SiteScan], instrument: str | None) -> tuple[Source, ...]:
    sources = [replace(scan.source, name=scan.source.name or instrument or "") for scan in scans]
    counts = Counter(source.name or source.bands for source in sources)
    least = min(_LEAST_SHARE_OF_AN_INSTRUMENT * len(sources), max(counts.values()))
    return tuple(dict.fromkeys(source for source in sources if counts[source.name or source.bands] >= least))


def _share_looking_wet(grid_nm: Floats, absorbance: Floats) -> float:
    answers = load_identifier().answers(unnamed(grid_nm, np.exp(-absorbance)))
    return float(np.mean(["wet" in answer.flags for answer in answers]))
