"""Time per spectrum and peak memory of the commands on long files.

    python -m benchmarks.formats_streaming [--spectra 200000] [--only convert]

The spectra are simulated, with 150 bands. Each case runs at the given size and at a tenth of it.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from benchmarks.process_usage import usage_of

from handlens.simulation.band_table import synthesise

NM = np.arange(1300.0, 2500, 8)
COMMAND = str(Path(sys.executable).with_name("handlens"))
BLOCK = 1000
# A folder or a stacked table takes far more of the disk, and far longer to write.
FEWER_WHEN_BULKY = 10


def rocks():
    rng = np.random.default_rng(0)
    pure = np.array([synthesise(name, NM) for name in ("kaolinite", "muscovite", "chlorite", "calcite")])
    return 0.7 * rng.dirichlet([0.3] * 4, BLOCK) @ pure + rng.normal(0, 0.001, (BLOCK, NM.size))


def write_rows(folder, count, spectra):
    lines = [",".join(f"{value:.4f}" for value in row) for row in spectra]
    with (path := folder / "rows.csv").open("w") as file:
        file.write(f"id,{','.join(f'{nm:g}' for nm in NM)}\n")
        file.writelines(f"s{row},{lines[row % BLOCK]}\n" for row in range(count))
    return path


def write_stacked(folder, count, spectra):
    texts = ["".join(f"@,{nm:g},{value:.4f}\n" for nm, value in zip(NM, row, strict=True)) for row in spectra]
    with (path := folder / "stacked.csv").open("w") as file:
        file.write("sample,wavelength_nm,reflectance\n")
        file.writelines(texts[row % BLOCK].replace("@", f"s{row}") for row in range(count))
    return path


def write_binary(path, count, spectra):
    block = spectra.astype("<f4").tobytes()
    with path.open("wb") as file:
        file.writelines(block for _ in range(count // BLOCK))


def write_envi(folder, count, spectra):
    write_binary(folder / "library.sli", count, spectra)
    with (path := folder / "library.hdr").open("w") as file:
        file.write(f"ENVI\nsamples = {NM.size}\nlines = {count}\ndata type = 4\n")
        file.write(f"wavelength = {{{', '.join(map(str, NM))}}}\nspectra names = {{s0")
        file.writelines(f",\n s{row}" for row in range(1, count))
        file.write("}\n")
    return path


def write_tsg(folder, count, spectra):
    write_binary(folder / "hole.bip", count, spectra)
    os.truncate(folder / "hole.bip", 2 * count * NM.size * 4)
    with (path := folder / "hole.tsg").open("w") as file:
        file.write(f"[dimensions]\nsamples = {count}\nbands = {NM.size}\n[sample headers]\n")
        file.writelines(f"{row}:s{row}  T=1 D={row * 0.008:.3f} H=long\n" for row in range(count))
        file.write(f"[wavelength specs]\n{NM[0]} {NM[-1]} nm\n")
    return path


def write_folder(folder, count, spectra):
    texts = ["".join(f"{nm:g},{value:.4f}\n" for nm, value in zip(NM, row, strict=True)) for row in spectra]
    for row in range(count):
        (folder / f"s{row}.csv").write_text("wavelength_nm,reflectance\n" + texts[row % BLOCK])
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--spectra", type=int, default=200_000)
    parser.add_argument("--only", default="", help="part of a case's name, such as 'convert envi'")
    arguments = parser.parse_args()
    spectra = rocks()
    cases = [(("convert", "--to", "csv"), write, 1) for write in (write_rows, write_envi, write_tsg)]
    cases += [(("convert", "--to", "csv"), write, FEWER_WHEN_BULKY) for write in (write_stacked, write_folder)]
    cases += [(("identify", "--csv"), write_rows, 1), (("identify", "--json"), write_rows, FEWER_WHEN_BULKY)]
    for command, write, fewer in cases:
        if arguments.only not in (name := f"{command[0]} {write.__name__.removeprefix('write_')} {command[-1]}"):
            continue
        for count in (arguments.spectra // fewer // 10, arguments.spectra // fewer):
            with tempfile.TemporaryDirectory() as scratch:
                _, processor_s, megabytes = usage_of(COMMAND, *command, write(Path(scratch), count, spectra))
            print(
                f"{name:22}{count:10,} spectra {1e6 * processor_s / count:8.0f} µs each {megabytes:6.0f} MB", flush=True
            )


if __name__ == "__main__":
    main()
