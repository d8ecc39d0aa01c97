"""Time `handlens campaign` on simulated holes of 300 samples and 243 bands: `python -m benchmarks.campaign_speed`."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from benchmarks.campaign_holes import Ground, drill_campaign

_GROUND = Ground(holes=(200, 200), units=(8, 8), samples_per_unit=(20, 60), layered=True)
_SAMPLES, _PER_LINE = 300, 20


def write_campaign(folder, count):
    """Write a file for each hole, and their collars, surveys and assays. Past 200 holes, the spectra repeat."""
    rng = np.random.default_rng(0)
    holes, _ = drill_campaign(_GROUND, rng)
    tables = {"collars": ["hole_id,easting,northing,rl"], "surveys": ["hole_id,depth,azimuth,dip"]}
    tables["assays"] = ["hole_id,from,to,Cu_pct,Au_ppm"]
    for number in range(count):
        hole, name = holes[number % len(holes)], f"DH{number:04}"
        if number < len(holes):
            rows = np.c_[:_SAMPLES, 1 : _SAMPLES + 1, hole.reflectance[np.arange(_SAMPLES) * len(hole) // _SAMPLES]]
            rows[:, 2:] += rng.normal(0, 0.002, rows[:, 2:].shape)
            header = ",".join(["from_m", "to_m", *(f"{nm:g}" for nm in hole.wavelength_nm)])
            np.savetxt(folder / f"{name}.csv", rows, "%.5g", ",", header=header, comments="")
        else:
            (folder / f"{name}.csv").hardlink_to(folder / f"DH{number % len(holes):04}.csv")
        tables["collars"].append(f"{name},{500_000 + number % _PER_LINE * 80},{7e6 + number // _PER_LINE * 200},400")
        tables["surveys"] += [f"{name},{at},{90 + at / 50},{-60 + at / 60:.1f}" for at in range(0, _SAMPLES + 1, 30)]
        tables["assays"] += [f"{name},{at},{at + 2},{rng.gamma(1):.2f},{rng.gamma(1):.2f}" for at in range(0, 300, 2)]
    for kind, lines in tables.items():
        (folder / f"{kind}.txt").write_text("\n".join(lines) + "\n")
    return [*sorted(folder.glob("*.csv")), *(f"--{kind}={folder / kind}.txt" for kind in tables)]


def measure(command):
    """The command's seconds, and the peak of its processes' resident memory together, in MB."""
    started, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak_bytes = max(peak_bytes, sum(one.memory_info().rss for one in [process, *process.children()]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, peak_bytes / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("holes", type=int, nargs="*", default=[200])
    parser.add_argument("--keep", type=Path, help="a folder to work in, which is left")
    args = parser.parse_args()
    for count in args.holes:
        with tempfile.TemporaryDirectory() as temporary:
            (folder := (args.keep or Path(temporary)) / str(count)).mkdir(parents=True)
            arguments = write_campaign(folder, count)
            seconds, peak_mb = measure(
                [sys.executable, "-m", "handlens.cli", "campaign", *arguments, "--out", folder / "out"]
            )
            report_mb = (folder / "out" / "report.html").stat().st_size / 1e6
            print(f"{count:,} holes: {seconds:.0f} s, {peak_mb:.0f} MB, and a report of {report_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
