"""Handlens beside three other programs, on simulated spectra of 250 bands: python -m benchmarks.targets.

Times are by the clock, so run it on an idle computer. It takes about two minutes.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, and for the peers too

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import ruptures
from benchmarks.boundaries_speed import simulate
from benchmarks.identify import GRIDS_NM, best_seconds, rocks, spectral_python
from benchmarks.process_usage import usage_of

import handlens

NM = GRIDS_NM["250 bands"]
TARGET = 3


def report(work, peer, ours_s, peer_s):
    verdict = "met" if peer_s >= TARGET * ours_s else "MISSED"
    click.echo(f"{work}: {ours_s:.3g} s; {peer}: {peer_s:.3g} s; {peer_s / ours_s:.2f}x, {TARGET}x {verdict}")


def hole():
    spectra, depth_m = simulate(1000, NM), np.arange(1000) + 0.5
    seconds = best_seconds(
        lambda: handlens.find_boundaries(depth_m, NM, spectra),
        lambda: ruptures.KernelCPD("rbf", min_size=2).fit(spectra).predict(pen=1.5),
        rounds=20,
    )
    report("Contacts in 1,000 samples", "ruptures", *seconds)


def minerals():
    spectra, peer = rocks(NM, 10_000), spectral_python(NM)
    seconds = best_seconds(lambda: handlens.identify(NM, spectra), lambda: peer(spectra))
    report("Minerals of 10,000 spectra", "Spectral Python", *seconds)


def whole_rows(count):
    """The command, from its start to the written file, and Tetracorder's 2 µm group on the spectra in memory."""
    from tetracorderp import GroupEvaluator

    spectra = rocks(NM, count).round(5)
    with TemporaryDirectory() as folder:
        rows, results = Path(folder, "rows.csv"), Path(folder, "results.csv")
        header, cells = ",".join(["id", *(f"{nm:g}" for nm in NM)]), "s%d" + ",%.5f" * NM.size
        np.savetxt(rows, np.column_stack([np.arange(count), spectra]), cells, header=header, comments="")
        ours = usage_of(Path(sys.executable).with_name("handlens"), "identify", rows, "--out", results)
        with results.open(encoding="utf-8") as file:
            assert sum(1 for _ in file) == count + 1
    start_s, processor_start_s, others = time.perf_counter(), time.process_time(), set(range(1, 39)) - {2}
    run = GroupEvaluator(spectra, NM / 1000, 0.012, temperature=(273, 330), pressure=(0.5, 1.5), disabled_groups=others)
    assert len(run.group_winners[2]["winner"]) == count
    report(f"Whole rows of {count:,} spectra", "tetracorderp", ours.clock_s, time.perf_counter() - start_s)
    click.echo(
        f"  on the processors: {ours.processor_s:.1f} s against {time.process_time() - processor_start_s:.1f} s; "
        f"Handlens's largest process: {ours.peak_mb:.0f} MB"
    )


@click.command(help=__doc__)
@click.option("--spectra", type=click.IntRange(1), default=100_000, help="How many the file holds.")
def main(spectra):
    click.echo(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    minerals()
    hole()
    whole_rows(spectra)


if __name__ == "__main__":
    main()
