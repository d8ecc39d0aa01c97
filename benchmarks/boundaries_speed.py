"""Time and memory of the scan and the command, on simulated holes of 514 bands.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.boundaries_speed [--longest 100000]

Memory is the peak of a process of its own, spectra included. It is read on Linux only.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from benchmarks.process_usage import usage_of

from handlens.simulation.band_table import synthesise

WAVELENGTH_NM = np.linspace(448, 2500, 514)
MINERALS = ("kaolinite", "muscovite", "chlorite", "calcite", "goethite")
# The library's side of the memory test. The spectra arrive in double precision, which is 411 MB at 100,000.
SCAN = (
    "import sys, numpy as np, handlens; spectra = np.load(sys.argv[1]); "
    "handlens.find_boundaries(np.arange(len(spectra)) + 0.5, np.linspace(448, 2500, 514), spectra)"
)


def simulate(samples: int, wavelength_nm: np.ndarray) -> np.ndarray:
    """Units of 4-15 samples."""
    rng = np.random.default_rng(samples)
    blends = np.repeat(rng.dirichlet(np.full(5, 0.6), samples), rng.integers(4, 16, samples), axis=0)[:samples]
    amounts = rng.gamma(blends * 80 + 0.05)
    spectra = amounts / amounts.sum(axis=1, keepdims=True) @ np.log([synthesise(m, wavelength_nm) for m in MINERALS])
    for spectrum in np.exp(spectra, out=spectra):
        spectrum += rng.normal(0, 0.002, spectrum.size)
    return spectra


def report_process(title: str, *command: object) -> None:
    print("  {}: {:.1f} s, CPU {:.1f} s, {:.0f} MB".format(title, *usage_of(*command)))


def report_processes(spectra: np.ndarray, folder: Path) -> None:
    np.save(folder / "hole.npy", spectra)
    report_process("library in a new process", sys.executable, "-c", SCAN, folder / "hole.npy")
    with (folder / "hole.csv").open("w") as file:
        print("depth_m", *(f"{nm:g}" for nm in WAVELENGTH_NM), sep=",", file=file)
        for row, spectrum in enumerate(spectra):
            print(row + 0.5, *spectrum.round(5).tolist(), sep=",", file=file)
    command = (Path(sys.executable).with_name("handlens"), "boundaries", folder / "hole.csv", "--json")
    report_process("command, --no-minerals", *command, "--no-minerals")
    report_process("command", *command)
    if len(spectra) <= 1000:
        report_process("command, --plot", *command, "--plot", folder / "hole.png", "--overwrite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--longest", type=int, default=100_000)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for samples in (count for count in (1000, 10_000, 100_000) if count <= options.longest):
        print(f"{samples:,} samples")
        with tempfile.TemporaryDirectory() as folder:
            report_processes(simulate(samples, WAVELENGTH_NM), Path(folder))


if __name__ == "__main__":
    main()
