"""Simulated campaigns with lateral change, blended from USGS spectra. Each sample's true unit is known."""

from dataclasses import dataclass, replace

import numpy as np
from benchmarks.boundaries_holes import GRID_NM, Sensor, library, scorer, wet

from handlens.holes.hole import Hole, make_hole


@dataclass(frozen=True)
class Ground:
    holes: tuple[int, int] = (8, 16)
    units: tuple[int, int] = (3, 8)
    samples_per_unit: tuple[int, int] = (6, 30)
    drift: float = 0.15  # each rock's share of a unit changes by about this fraction from the middle to an edge
    al_oh_trend_nm: float = 6.0  # from one side of the campaign to the other
    layered: bool = True  # in one order, with some pinched out or repeated; otherwise in any order
    odd_beds: float = 0.0  # the share of samples that start a bed, 2 to 4 thick, of a blend of its own
    gradation: float = 0.0  # as `drift`, but with depth, over 50 m
    wet_holes: float = 0.0
    probes: tuple[Sensor, ...] = (scorer.PROBE,)


GROUNDS = {
    "layers": Ground(),
    "units in any order": Ground(layered=False),
    "little lateral change": Ground(drift=0.03, al_oh_trend_nm=0),
    "strong lateral change": Ground(drift=0.3, al_oh_trend_nm=12),
    "3 or 4 holes": Ground(holes=(3, 4)),
    "40 holes, 8-14 units": Ground(holes=(40, 40), units=(8, 14), samples_per_unit=(5, 15)),
    "60 holes, odd beds and gradations": Ground(
        holes=(60, 60), samples_per_unit=(15, 45), odd_beds=0.02, gradation=0.2
    ),
    "half the holes wet": Ground(wet_holes=0.5),
    "8 and 25 nm instruments": Ground(
        probes=(replace(scorer.PROBE, fwhm_nm=8), Sensor(1350, 2490, 10, 25, 2, 0.2, 0.002))
    ),
}
ODD_BED = -1  # the truth of samples that belong to no unit, and are not scored
_ROCKS, _STRAYS = 6, 0.03


def drill_campaign(ground: Ground, rng: np.random.Generator) -> tuple[list[Hole], list[np.ndarray]]:
    """The holes, and the unit of each one's samples."""
    all_rocks, micas = library()
    rocks = np.vstack([rng.choice(micas), rng.choice(all_rocks, _ROCKS - 1, replace=False)])
    blends, count = [], rng.integers(*ground.units, endpoint=True)
    while len(blends) < count:
        blend = rng.dirichlet(np.full(_ROCKS, 0.6))
        blends += [blend] if all(np.abs(blend - other).sum() > 0.6 for other in blends) else []
    trends = rng.normal(0, ground.drift, (count, _ROCKS, 2))
    evenness, holes, truths = rng.uniform(30, 150), [], []
    near_al_oh = np.exp(-(((GRID_NM - 2205) / 70) ** 4))
    for number in range(rng.integers(*ground.holes, endpoint=True)):
        position, order = rng.uniform(-1, 1, 2), _order(count, ground.layered, rng)
        local = np.array(blends) * np.exp(trends @ position + rng.normal(0, ground.drift / 2, (count, _ROCKS)))
        truth = np.repeat(order, rng.integers(*ground.samples_per_unit, len(order), endpoint=True))
        steps = rng.normal(0, ground.gradation / np.sqrt(50), (len(truth), _ROCKS))
        means = local[truth] * np.exp(np.cumsum(steps, axis=0) - np.cumsum(steps, axis=0).mean(axis=0))
        for top in np.flatnonzero(rng.random(len(truth)) < ground.odd_beds):
            bed = slice(top, top + rng.integers(2, 5))
            means[bed], truth[bed] = rng.gamma(0.6, size=_ROCKS), ODD_BED
        amounts = rng.gamma(means / means.sum(axis=1, keepdims=True) * evenness + 0.05)
        stray = rng.random(len(truth)) < _STRAYS
        amounts[stray] = rng.gamma(0.6, size=(stray.sum(), _ROCKS))
        mica = np.interp(GRID_NM - ground.al_oh_trend_nm / 2 * position[0] * near_al_oh, GRID_NM, rocks[0])
        logs = amounts / amounts.sum(axis=1, keepdims=True) @ np.vstack([mica, rocks[1:]])
        spectra = np.exp(logs * rng.uniform(0.9, 1.1) * rng.uniform(0.85, 1.15, (len(truth), 1)))
        spectra = wet("pores", spectra, rng) if rng.random() < ground.wet_holes else spectra
        probe, tops_m = ground.probes[number % len(ground.probes)], np.arange(len(truth), dtype=float)
        measured = probe.measure(spectra, rng)
        holes.append(make_hole(np.c_[tops_m, tops_m + 1], probe.wavelength_nm, measured, name=f"H{number}"))
        truths.append(truth)
    return holes, truths


def _order(count: int, layered: bool, rng: np.random.Generator) -> np.ndarray:
    if not layered:
        return np.cumsum(rng.integers(1, count, rng.integers(3, 9))) % count
    kept = np.sort(rng.choice(count, max(2, rng.binomial(count, 0.8)), replace=False))
    return np.r_[kept, kept[-3:-1]] if rng.random() < 0.3 else kept
