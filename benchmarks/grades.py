"""Time a calibration of three elements on simulated samples, and what its estimates add to one answer.

python -m benchmarks.grades [SAMPLES]...
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from benchmarks.process_usage import usage_of

from handlens.api import load_identifier
from handlens.grades.file import read_grades
from handlens.simulation.band_table import synthesise
from handlens.spectra.collection import unnamed

AXIS_NM = np.arange(1000.0, 2451, 5)
MINERALS = ("serpentine", "nontronite", "kaolinite", "talc", "chlorite", "gibbsite", "calcite", "muscovite")


def write_site(folder, count):
    """Write intimate mixtures in holes of 50 samples with their assays, and return the spectra."""
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.ones(len(MINERALS)), count)
    spectra = np.exp(shares @ np.log([synthesise(name, AXIS_NM) for name in MINERALS]))
    spectra = rng.normal(spectra * rng.uniform(0.6, 1, (count, 1)), 0.001)
    header = ",".join(["wavelength_nm", *(f"S{row}" for row in range(count))])
    np.savetxt(folder / "spectra.csv", np.c_[AXIS_NM, spectra.T], "%.5f", ",", header=header, comments="")
    grades = shares[:, :3] * (3, 40, 20) * rng.lognormal(0, 0.05, (count, 3))
    rows = (f"S{row},H{row // 50},{ni:.3f},{fe:.2f},{al:.2f}" for row, (ni, fe, al) in enumerate(grades))
    (folder / "assays.csv").write_text("\n".join(["sample_id,hole_id,Ni,Fe,Al", *rows]))
    return spectra


def answer_ms(identifier, spectra):
    """The median time on the processor."""
    times_s = []
    for spectrum in spectra:
        start_s = time.process_time()
        identifier.answers(unnamed(AXIS_NM, spectrum))[0].to_dict()
        times_s.append(time.process_time() - start_s)
    return 1000 * np.median(times_s)


def main():
    for count in map(int, sys.argv[1:] or ["2000"]):
        with tempfile.TemporaryDirectory() as name:
            spectra, out = write_site(Path(name), count)[:200], Path(name, "site.grades")
            inputs = Path(name, "spectra.csv"), "--assays", Path(name, "assays.csv"), "--columns", "Ni,Fe,Al"
            wall_s, cpu_s, peak_mb = usage_of(
                Path(sys.executable).with_name("handlens-train"), "grades", *inputs, "--out", out
            )
            added_ms = answer_ms(load_identifier(grades=out), spectra) - answer_ms(load_identifier(), spectra)
            errors = (f"{one.error / one.error_of_mean:.3f}" for one in read_grades(out).elements)
            print("Error over that of the mean:", *errors)
            print(
                f"{count:,} samples: {wall_s:.0f} s, {cpu_s:.0f} s of CPU, {peak_mb:.0f} MB; "
                f"a file of {out.stat().st_size / 1e6:.1f} MB, which adds {added_ms:.1f} ms to an answer"
            )


if __name__ == "__main__":
    main()
