"""A made-up deposit, in which simulated nickel follows serpentine and iron follows nontronite. Gold follows nothing."""

from functools import cache
from pathlib import Path

import numpy as np

from handlens.simulation.band_table import synthesise

NM = np.arange(1000.0, 2451, 10)


@cache
def _ends(first_nm, last_nm, bands):
    axis_nm = np.linspace(first_nm, last_nm, bands)
    return np.array([synthesise(name, axis_nm) for name in ("serpentine", "nontronite", "kaolinite")])


def rocks(count, seed, axis_nm=NM, noise=5e-4):
    """Reflectance, and assays of Ni, Fe and Au."""
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet([2, 2, 2], count)
    reflectance = shares @ _ends(axis_nm[0], axis_nm[-1], axis_nm.size) * rng.uniform(0.7, 0.9, (count, 1))
    ni, fe = 0.3 + 2.5 * shares[:, 0] + rng.normal(0, 0.05, count), 8 + 40 * shares[:, 1] + rng.normal(0, 1, count)
    return reflectance + rng.normal(0, noise, reflectance.shape), np.c_[ni, fe, rng.uniform(1, 50, count)]


def write_spectra(path, reflectance, axis_nm=NM):
    header = ",".join(["wavelength_nm", *(f"S{row}" for row in range(len(reflectance)))])
    np.savetxt(path, np.c_[axis_nm, reflectance.T], "%.6g", ",", header=header, comments="")


def write_assays(path, assays):
    rows = (f"S{row},H{row % 3},{ni:.3f},{fe:.2f},{au:.0f}" for row, (ni, fe, au) in enumerate(assays))
    Path(path).write_text("\n".join(["Sample ID,Hole,Ni (%),Fe_pct,Au ppb", *rows]))
