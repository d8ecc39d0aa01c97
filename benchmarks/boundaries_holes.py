"""Simulated holes of many characters, blended from USGS spectra. The boundary scorer's own are one kind of these."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from benchmarks.scorers import boundaries as scorer
from benchmarks.scorers.common import GRID_NM, Sensor, usgs
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

from handlens.simulation.water import wetted


@dataclass(frozen=True)
class Character:
    units: tuple[int, int] = (3, 8)
    samples_per_unit: tuple[int, int] = (4, 15)
    evenness: tuple[float, float] = (30, 150)  # higher means less change from sample to sample within a unit
    rocks: int = 5
    strays: float = 0.03
    blend_samples: int = 1  # the width of a contact
    memory: float = 0.0  # the correlation between neighbours' departures from their unit
    water: str = ""
    al_oh_shift_nm: tuple[float, float] | None = None
    probe: Sensor = scorer.PROBE


CHARACTERS = {
    "like the scorer's": Character(),
    "thin units, 2-5 samples": Character(units=(6, 14), samples_per_unit=(2, 5)),
    "thick units, 20-60": Character(samples_per_unit=(20, 60)),
    "units of 3-60": Character(samples_per_unit=(3, 60)),
    "40 units of 12 rocks": Character(units=(40, 40), rocks=12),
    "contacts 4 samples wide": Character(samples_per_unit=(8, 20), blend_samples=4),
    "contacts 9 samples wide": Character(samples_per_unit=(15, 35), blend_samples=9),
    "even rock": Character(evenness=(300, 3000)),
    "patchy rock": Character(evenness=(10, 30)),
    "correlated neighbours": Character(samples_per_unit=(8, 25), memory=0.5),
    "10% strays": Character(strays=0.1),
    "noise 0.01": Character(probe=replace(scorer.PROBE, noise=0.01)),
    "noise 0.03": Character(probe=replace(scorer.PROBE, noise=0.03)),
    "1350-2490 nm by 16": Character(probe=Sensor(1350, 2490, 16, 16, 3, 0.2, 0.002)),
    "2000-2450 nm by 5": Character(probe=Sensor(2000, 2450, 5, 25, 2, 0.2, 0.002)),
    "950-2500 nm by 1": Character(probe=Sensor(950, 2500, 1, 8, 0.5, 0.2, 0.002)),
    "water table, film": Character(water="film"),
    "water table, pores": Character(water="pores"),
    "water table, two bands": Character(water="bands"),
    "Al-OH shift of 4-10 nm": Character(al_oh_shift_nm=(4, 10)),
}


@cache
def library() -> tuple[np.ndarray, np.ndarray]:
    """Log spectra of the scorer's rocks, and of the white micas among them."""
    rocks, micas = [], []
    for rows, spectra in (usgs("M"), usgs("S")):
        for row, spectrum in zip(rows, spectra, strict=True):
            if (row["class"] or row["kind"] == "mixture_or_rock") and spectrum.mean() > 0.15:
                rocks.append(np.log(spectrum.clip(0.02, 1)))
                micas += [rocks[-1]] if row["class"] in ("muscovite", "illite") else []
    return np.array(rocks), np.array(micas)


def drill(character: Character, rng: np.random.Generator, uniform_share: float = 0.15) -> scorer.Hole:
    if rng.random() < uniform_share:
        lengths = rng.integers(20, max(60, 3 * character.samples_per_unit[1]), 1)
    else:
        units = rng.integers(*character.units, endpoint=True)
        lengths = rng.integers(*character.samples_per_unit, units, endpoint=True)
    log_spectra = (_shifting_mica if character.al_oh_shift_nm else _blends)(character, lengths, rng)
    spectra = np.exp(log_spectra * rng.uniform(0.85, 1.15, (len(log_spectra), 1)))
    if character.water:
        table = rng.integers(4, len(spectra) - 3)
        spectra[table:] = wet(character.water, spectra[table:], rng)
    edges_m = np.r_[0, np.cumsum(rng.choice([1, 1, 1, 0.5, 0.3], len(spectra)))]
    return scorer.Hole(edges_m, character.probe.measure(spectra, rng), np.cumsum(lengths)[:-1])


def _blends(character: Character, lengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    rocks = rng.choice(library()[0], character.rocks, replace=False)
    prior = np.full(character.rocks, 3 / character.rocks)
    units = [rng.dirichlet(prior)]
    while len(units) < len(lengths):
        if np.abs((unit := rng.dirichlet(prior)) - units[-1]).sum() > 0.6:
            units.append(unit)
    means = np.repeat(units, lengths, axis=0)
    if (width := character.blend_samples) > 1:
        # An even width leaves the ramp half a sample off the contact, which the score's tolerance covers.
        means = uniform_filter1d(means, width, axis=0, mode="nearest").clip(0)
    amounts = rng.gamma(means * rng.uniform(*character.evenness) + 0.05)
    departures = amounts / amounts.sum(axis=1, keepdims=True) - means
    shares = means + lfilter([np.sqrt(1 - character.memory**2)], [1, -character.memory], departures, axis=0)
    stray = rng.random(len(shares)) < character.strays
    shares[stray] = rng.dirichlet(prior, stray.sum())
    return shares @ rocks


def _shifting_mica(character: Character, lengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One blend from top to bottom, in which only the mica's Al-OH band moves."""
    rocks, micas = library()
    mica, others = rng.choice(micas), rng.choice(rocks, 2)
    steps_nm = rng.uniform(*character.al_oh_shift_nm, len(lengths)) * (-1) ** np.arange(len(lengths))
    shifts_nm = np.repeat(np.cumsum(steps_nm) - steps_nm[0] / 2, lengths) + rng.normal(0, 0.5, lengths.sum())
    near_al_oh = np.exp(-(((GRID_NM - 2205) / 70) ** 4))
    shifted = np.array([np.interp(GRID_NM - shift_nm * near_al_oh, GRID_NM, mica) for shift_nm in shifts_nm])
    shares = rng.dirichlet(np.array([0.7, 0.15, 0.15]) * rng.uniform(*character.evenness), lengths.sum())
    return shares[:, :1] * shifted + shares[:, 1:] @ others


def wet(kind: str, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three accounts of wet rock, so that the method is not judged only by the one that it assumes."""
    wetness = rng.uniform(0.3, 1.5) * rng.uniform(0.8, 1.2, (len(spectra), 1))
    if kind == "film":
        return 0.8 * wetted(GRID_NM, spectra, wetness, rng.uniform(0.6, 1))
    if kind == "pores":
        # Light trapped by the water's surface meets the grains again, which darkens dark rock most.
        once = wetted(GRID_NM, spectra.clip(max=1), wetness / 2, 1.0)
        return 0.6 * once / (1 - 0.4 * once)
    bands = [(rng.uniform(1430, 1460), rng.uniform(35, 60), 0.45), (rng.uniform(1915, 1945), rng.uniform(40, 70), 1)]
    absorbance = sum(depth * np.exp(-0.5 * ((GRID_NM - centre) / width) ** 2) for centre, width, depth in bands)
    return 0.7 * spectra * (1 - 0.4 * wetness * absorbance)
