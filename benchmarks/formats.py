"""Each reader beside the existing library for its format, on one file and on 5,000.

    pip install pandas specdal pyASDReader pytsg==0.5.0
    python benchmarks/formats.py [--files 100]

Times are processor time, so that other work on the machine counts little. A library that is absent is left out.
"""

import argparse
import contextlib
import importlib
import io
import os
import shutil
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from data_folder import require

import handlens

# Large files are read fewer times, so that each case takes about as long.
MOST_BYTES = 1_800_000_000
USGS_WAVELENGTHS = "splib07a_Wavelengths_ASD_0.35-2.5_microns_2151_ch.txt"


def peer(module, call):
    try:
        library = importlib.import_module(module)
    except ImportError:
        return None
    return lambda path: call(library, path)


def read_splib07(path):
    return np.loadtxt(path.with_name(USGS_WAVELENGTHS), skiprows=1), np.loadtxt(path, skiprows=1)


def as_workbook(source, path):
    import openpyxl

    book = openpyxl.Workbook()
    for line in source.read_text().splitlines():
        name, *cells = line.split(",")
        book.active.append([name, *map(float, cells)])
    book.save(path)
    return path


def cases(scratch):
    formats, tsg = require("formats"), require("holes/SWMB007d/SWMB007d_chips_tsg.tsg")
    specdal = peer("specdal.reader", lambda library, path: library.read(str(path)))
    asd = peer("pyASDReader", lambda library, path: library.ASDFile(str(path)).reflectance)
    envi = peer("spectral.io.envi", lambda library, path: library.open(str(path)))
    ecostress = peer("spectral.database.ecostress", lambda library, path: library.read_ecostress_file(str(path)))
    pytsg = peer("pytsg.parse_tsg", lambda library, path: library.read_tsg_bip_pair(path, path.with_suffix(".bip"), ""))

    def pandas(**options):
        return peer("pandas", lambda library, path: library.read_csv(path, **options))

    def excel(engine):
        return peer("pandas", lambda library, path: library.read_excel(path, engine=engine))

    usgs = formats / "usgs_splib07"
    return {
        "ASD": ([formats / "asd/v7sample00003.asd"], {"specdal": specdal, "pyASDReader": asd}),
        ".sed": ([formats / "sed/example.sed"], {"specdal": specdal}),
        ".sig": ([formats / "sig/BNL13001_000.sig"], {"specdal": specdal}),
        "ENVI": ([formats / f"envi/library_berlin{suffix}" for suffix in (".hdr", ".sli")], {"spectral": envi}),
        "TSG": ([tsg, tsg.with_suffix(".bip")], {"pytsg": pytsg}),
        "ECOSTRESS": ([formats / "ecostress/b.spectrum.txt"], {"spectral": ecostress}),
        "splib07": ([*usgs.glob("*Kaolinite*"), usgs / USGS_WAVELENGTHS], {"numpy": read_splib07}),
        "splib06": ([formats / "usgs_splib06/kaolinite_cm9.11962.asc"], {"pandas": pandas(sep=r"\s+", skiprows=16)}),
        "NeoSpectra": ([formats / "neospectra/Measurement_Perc_4.Spectrum"], {"pandas": pandas(sep="\t")}),
        "NIRscan": ([next((formats / "nirscan").iterdir())], {"pandas": pandas(skiprows=19)}),
        "ASD text, 1": ([formats / "asd_text/ribb00003.asd.txt"], {"pandas": pandas(sep=";")}),
        "ASD text, 60": (
            [formats / "asd_text/provaascii.txt"],
            {"pandas": pandas(sep="\t"), "pandas, exact": pandas(sep="\t", float_precision="round_trip")},
        ),
        "CSV rows, 200": ([formats / "csv/CSV_test.csv"], {"pandas": pandas()}),
        "xlsx, 57": (
            [as_workbook(formats / "csv/library.csv", scratch / "library.xlsx")],
            {"pandas": excel("openpyxl"), "pandas, calamine": excel("calamine")},
        ),
    }


def copies(files, folder, count):
    """Links to one file, each of which is opened and parsed anew. USGS's records share their wavelengths."""
    folder.mkdir()
    for file in files:
        kept = Path(shutil.copy(file, folder))
        for number in range(count if file.stem == files[0].stem else 0):
            os.link(kept, folder / f"{number}{file.suffix}")
    return [folder / f"{number}{files[0].suffix}" for number in range(count)]


def milliseconds_each(reader, paths):
    start = time.process_time()
    for path in paths:
        reader(path)
    return 1000 * (time.process_time() - start) / len(paths)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--only", default="", help="part of a format's name")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{'ms per file':32}{'one: Handlens':>14}{'peer':>9}{'ratio':>7}", end="")
    print(f"{'files':>8}{'Handlens':>10}{'peer':>9}{'ratio':>7}")
    # pyASDReader writes a log where it is imported.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for number, (name, (files, peers)) in enumerate(cases(Path(scratch)).items()):
            if arguments.only not in name:
                continue
            size = sum(file.stat().st_size for file in files) * (50 if "xlsx" in name else 1)
            paths = copies(files, Path(scratch, str(number)), min(arguments.files, MOST_BYTES // size))
            options = {"scale": 10_000} if name == "ENVI" else {}
            for library, theirs in peers.items():
                if theirs:
                    compare(f"{name} / {library}", lambda path, o=options: handlens.read(path, **o), theirs, paths)


def compare(title, ours, theirs, paths):
    with contextlib.redirect_stdout(io.StringIO()):
        one = np.min([[milliseconds_each(reader, paths[:1]) for reader in (ours, theirs)] for _ in range(15)], axis=0)
        # In turns, so that both meet the same load.
        turns = [paths[start : start + 100] for start in range(0, len(paths), 100)]
        many = np.mean([[milliseconds_each(reader, turn) for reader in (ours, theirs)] for turn in turns], axis=0)
    print(
        f"{title:32}{one[0]:14.3f}{one[1]:9.3f}{one[1] / one[0]:7.1f}"
        f"{len(paths):8}{many[0]:10.3f}{many[1]:9.3f}{many[1] / many[0]:7.1f}",
        flush=True,
    )


if __name__ == "__main__":
    main()
