"""Time identification through the library and the command, beside Spectral Python in the same run.

The peer removes the hull and takes spectral angles against 192 references. The spectra are synthetic.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the handheld has other work for its cores

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import spectral
from spectral.algorithms.continuum import remove_continuum

import handlens
from handlens.simulation.band_table import materials, synthesise

GRIDS_NM = {
    "250 bands": np.arange(1000.0, 2495, 6),
    "512 bands": np.linspace(900, 2497, 512),
    "2151 bands": np.arange(350.0, 2501),
}


def rocks(wavelength_nm, count):
    rng = np.random.default_rng(0)
    logs = np.log([synthesise(name, wavelength_nm) for name in materials()])
    mixed = np.exp(
        np.einsum("np,npb->nb", rng.dirichlet([1, 0.4], count), logs[rng.integers(len(logs), size=(count, 2))])
    )
    return (mixed + rng.normal(0, 0.001, mixed.shape)).clip(0.001)


def best_seconds(*jobs, rounds=5):
    """The jobs take turns, so that a busy moment costs them alike."""
    times = np.empty((rounds, len(jobs)))
    for turn, place in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[place]()
        times[turn, place] = time.perf_counter() - start
    return times.min(axis=0)


def spectral_python(wavelength_nm):
    """The peer, as a function of (n, bands) spectra."""
    references = remove_continuum(rocks(wavelength_nm, 192), wavelength_nm)
    return lambda spectra: spectral.spectral_angles(remove_continuum(spectra, wavelength_nm)[None], references).argmin(
        2
    )


def time_library(name, wavelength_nm):
    peer = spectral_python(wavelength_nm)
    few, many = rocks(wavelength_nm, 100), rocks(wavelength_nm, 10_000)
    singly = best_seconds(
        lambda: [handlens.identify(wavelength_nm, spectrum) for spectrum in few],
        lambda: [handlens.identify(wavelength_nm, spectrum).to_dict() for spectrum in few],
        rounds=3,
    )
    batched = best_seconds(
        lambda: handlens.identify(wavelength_nm, many),
        lambda: peer(many),
        lambda: [answer.to_row() for answer in handlens.identify(wavelength_nm, many)],
        rounds=2,
    )
    print(
        f"{name:12}",
        *(f"{1e6 * seconds:14.0f}" for seconds in (*singly / len(few), *batched / len(many))),
    )


def time_command():
    wavelength_nm = GRIDS_NM["2151 bands"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "one.csv")
        np.savetxt(
            path, np.c_[wavelength_nm, rocks(wavelength_nm, 1).T], "%.6g", ",", header="wavelength_nm,s", comments=""
        )
        commands = (
            [Path(sys.executable).with_name("handlens"), "identify", path],
            [sys.executable, "-c", "import numpy, scipy.optimize, ai_edge_litert.interpreter"],
        )
        ours, imports = best_seconds(
            *(lambda c=c: subprocess.run(c, check=True, capture_output=True) for c in commands)
        )
    print(f"handlens identify on one file: {ours:.2f} s; importing its libraries alone: {imports:.2f} s")


if __name__ == "__main__":
    print(
        f"{'µs/spectrum':12}",
        *(f"{title:>14}" for title in ("one", "one, whole", "10,000", "peer, 10,000", "10,000 rows")),
    )
    for grid in GRIDS_NM.items():
        time_library(*grid)
    time_command()
