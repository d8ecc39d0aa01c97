"""Time and memory of the scan and the command, beside ruptures, on simulated holes of 514 bands.

OPENBLAS_NUM_THREADS=1 python benchmarks/boundaries_speed.py [--longest 100000]

Memory is the peak of a process of its own, spectra included. It is read on Linux only.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import ruptures
from process_usage import usage_of

import handlens
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import make_hole
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.simulation.band_table import synthesise

WAVELENGTH_NM = np.linspace(448, 2500, 514)
MINERALS = ("kaolinite", "muscovite", "chlorite", "calcite", "goethite")
# The library's side of the memory test. The spectra arrive in double precision, which is 411 MB at 100,000.
SCAN = (
    "import sys, numpy as np, handlens; spectra = np.load(sys.argv[1]); "
    "handlens.find_boundaries(np.arange(len(spectra)) + 0.5, np.linspace(448, 2500, 514), spectra)"
)


def simulate(samples: int) -> np.ndarray:
    """Units of 4-15 samples."""
    rng = np.random.default_rng(samples)
    blends = np.repeat(rng.dirichlet(np.full(5, 0.6), samples), rng.integers(4, 16, samples), axis=0)[:samples]
    amounts = rng.gamma(blends * 80 + 0.05)
    spectra = amounts / amounts.sum(axis=1, keepdims=True) @ np.log([synthesise(m, WAVELENGTH_NM) for m in MINERALS])
    for spectrum in np.exp(spectra, out=spectra):
        spectrum += rng.normal(0, 0.002, spectrum.size)
    return spectra


def milliseconds(work: Callable[[], object], repeats: int) -> np.ndarray:
    """The median wall and CPU time."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return 1000 * np.median(times, axis=0)


def kernel_cpd(spectra: np.ndarray) -> list[int]:
    return ruptures.KernelCPD("rbf", min_size=2).fit(spectra).predict(pen=1.5)


def redraw(search: ContactSearch) -> object:
    return log_hole(search, 0.7)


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
    parser.add_argument("--library-only", action="store_true")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for samples, repeats in ((49, 200), (200, 30), (1000, 15), (10_000, 3), (100_000, 1)):
        if samples > options.longest:
            break
        spectra, depth_m = simulate(samples), np.arange(samples) + 0.5
        wall, cpu = milliseconds(partial(handlens.find_boundaries, depth_m, WAVELENGTH_NM, spectra), repeats)
        print(f"{samples:,} samples\n  find_boundaries: {wall:.1f} ms, CPU {cpu:.1f} ms")
        if samples <= 10_000:
            peer = milliseconds(partial(kernel_cpd, spectra), repeats if samples < 10_000 else 1)
            print(
                f"  ruptures: {peer[0]:.1f} ms, CPU {peer[1]:.1f} ms: {peer[0] / wall:.1f}x, CPU {peer[1] / cpu:.1f}x"
            )
        if samples <= 1000:
            paper = partial(handlens.find_boundaries, depth_m, WAVELENGTH_NM, spectra, method="paper")
            print("  the paper's method: {:.1f} ms, CPU {:.1f} ms".format(*milliseconds(paper, 3)))
            again = partial(redraw, scan_hole(make_hole(depth_m, WAVELENGTH_NM, spectra)))
            print("  log_hole at a new detail, no model: {:.1f} ms, CPU {:.1f} ms".format(*milliseconds(again, 5)))
        if not options.library_only and samples != 200:
            with tempfile.TemporaryDirectory() as folder:
                report_processes(spectra, Path(folder))


if __name__ == "__main__":
    main()
