"""Feed every reader damaged files, and report any traceback, stray output, hang or runaway memory.

    python -m soak.readers [--minutes 3] [--seed 0] [--case N]

A case depends only on the seed and its number, so `--case` repeats one that failed. Instruments' real files are used
where the folder HANDLENS_DATA has them.
"""

import argparse
import faulthandler
import io
import itertools
import random
import resource
import shutil
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.data_folder import DATA
from tests.core.formats import test_envi, test_tsg
from tests.core.formats import test_holes_and_logs as holes
from tests.core.formats import test_table_contents as contents
from tests.core.formats import test_table_lookalikes as lookalikes
from tests.core.formats import test_table_spelling as spelling

import handlens
from handlens.formats.code_list import read_code_list
from handlens.formats.holes import read_holes
from handlens.formats.holes.assay_table import read_assay_table
from handlens.formats.holes.collars import read_collars, read_surveys
from handlens.formats.holes.geology_log import read_geology_log
from handlens.formats.index_table import EXAMPLE_TABLE

REAL_FILES = DATA / "formats"
SLOWEST_S, HUNG_S, MOST_MEMORY_MB, MOST_ADDRESS_SPACE_BYTES = 5, 30, 1000, 8 * 2**30
LARGEST_SEED_BYTES = 150_000
PIECES = [
    *(bytes([letter]) for letter in b",;\t \n\r\"'#-.=%{}[]~0S\0\xb5\xff"),
    *b"nan inf -inf 1e308 1e-320 -999 99999999999 1,000 0-1 ft depth hole nm white sd ##TITLE= ~A [standard]".split(),
    b"\xff\xff\xff\x7f",
    "\u0663\u00b2\u2212".encode(),
]
CAMPAIGN_TABLES = {
    read_collars: [
        "hole_id,easting,northing,rl,azimuth,dip,depth,grid\nA1,512340.5,7100200,412,90,-60,120,28350\nA2,5,7,4,,,,",
        "Collars\nhole;lat;lon;depth_ft;rl_ft\nA1;-23,5;116,2;300;1200\nA2;23°30'S;116,3;20;1200",
    ],
    read_surveys: ["hole,depth,azimuth,dip,priority\nA1,0,90,-60,1\nA1,30,91,-59,1\nA1,30,95,-50,2\nA2,0,,-90,1"],
    read_assay_table: ["hole,from,to,sample type,Cu_pct,Au ppm\nA1,0,1,,0.5,<0.01\nA1,,,STD,2,1\nA1,1,2,,>10,-0.01"],
    read_code_list: ["code,description,colour\nSAP,Saprolite,#82b366\nCLY,Clay,firebrick\nGRD,Granite,255 0 10"],
}
Reader = Callable[[Path], object]
OF_SPECTRA = (handlens.read, partial(handlens.read, details_needed=True, scale=10_000), read_holes)


class Seed(NamedTuple):
    kind: str
    files: dict[str, bytes]  # the first is the one that is read, and "" stands for their folder
    readers: tuple[Reader, ...] = OF_SPECTRA


def seeds() -> dict[str, list[Seed]]:
    """Gather sound files of every format, by kind."""
    tables = [*spelling.AS_SAVED.values(), *(text for text, _ in contents.SAME.values()), *lookalikes.SAME.values()]
    found = [Seed("table", {"t.csv": text.encode()}) for text in tables]
    for header in ("Puits,from,to", "Units,ft\nhole,top,base", "role,from,to"):
        found.append(Seed("hole", {"t.csv": holes.table(header, holes.halves("P1", "P2"), holes.TWO).encode()}))
    for file in sorted(lookalikes.CASES.iterdir()):
        kind = "log" if "log" in file.name.replace("logs", "") else "indices" if "indices" in file.name else ""
        readers = {"log": (read_geology_log,), "indices": (handlens.read_indices,)}.get(kind, OF_SPECTRA)
        found.append(Seed(f"{kind} {file.suffix}".strip(), {file.name: file.read_bytes()}, readers))
    spectrum = lookalikes.columns("", lookalikes.NM, lookalikes.A).encode()
    depths = b"Units,ft\nfile,Puits,from,to\na,P1,0,1\nb,P1,1,2\nc,P2,0,1\n"
    found += [
        Seed("depth list", {"": b"", "depths.csv": depths, **dict.fromkeys(["a.txt", "b.txt", "c.txt"], spectrum)}),
        Seed(".xlsx", {"t.xlsx": contents.BOOK}),
        Seed(".jdx", {"t.jdx": lookalikes.jcamp("1000E0JT%U\n1050E2%Wl\n1110D9").encode()}),
        Seed(".las", {"t.las": holes.las(enumerate([1, 1, 2, 2, 3])).encode()}, (read_geology_log, *OF_SPECTRA)),
        Seed("indices .csv", {"t.csv": EXAMPLE_TABLE.read_bytes()}, (handlens.read_indices,)),
        Seed("ENVI", {"t.hdr": test_envi.HEADER.encode(), "t.sli": test_envi.SPECTRA.astype("<f4").tobytes()}),
        Seed("TSG", {"t.tsg": test_tsg.HEADER.encode("cp1252"), "t.bip": 2 * test_tsg.SPECTRA.tobytes()}),
    ]
    for reader, texts in CAMPAIGN_TABLES.items():
        found += [Seed(f"campaign {reader.__name__}", {"t.csv": text.encode()}, (reader,)) for text in texts]
    for file in sorted(REAL_FILES.glob("*/*")):
        if file.stat().st_size < LARGEST_SEED_BYTES and file.parent.name not in ("envi", "tsg"):
            beside = {other.name: other.read_bytes() for other in sorted(file.parent.glob("*_Wavelengths_*"))}
            found.append(Seed(file.parent.name, {file.name: file.read_bytes()} | beside, OF_SPECTRA[:2]))
    kinds: dict[str, list[Seed]] = {}
    for seed in found:
        kinds.setdefault(seed.kind, []).append(seed)
    return kinds


def damaged(data: bytes, rng: random.Random) -> bytes:
    """Change a file in a few places, most often near its top, where a header is."""
    if data.startswith(b"PK") and rng.random() < 0.8:
        return _with_a_damaged_member(data, rng)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at = rng.randint(0, min(len(data), rng.choice([60, 600, 10**9])))
        end, piece = at + rng.choice([0, 1, 1, 2, 5, 40]), rng.choice(PIECES)
        lines = data.splitlines(keepends=True) or [b""]
        line = min(len(lines) - 1, int(rng.expovariate(0.2)))
        match rng.randrange(12):
            case 0:
                data = data[:at]
            case 1:
                data = data[:at] + piece * rng.choice([30, 3000, 30_000]) + data[end:]
            case 2:
                data = b"".join([*lines[:line], *lines[line + 1 :]])
            case 3:
                data = b"".join([*lines[:line], rng.choice(lines), *lines[line:]])
            case 4 | 5 | 6:  # in place, so that a binary file keeps its layout
                piece = rng.choice([piece, rng.randbytes(rng.choice([1, 4]))])
                data = data[:at] + piece + data[at + len(piece) :]
            case _:
                data = data[:at] + piece + data[end:]
    return data


def _with_a_damaged_member(data: bytes, rng: random.Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as sound, zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        chosen = rng.choice([name for name in sound.namelist() if name.startswith("xl/")])
        for name in sound.namelist():
            archive.writestr(name, damaged(sound.read(name), rng) if name == chosen else sound.read(name))
    return result.getvalue()


def fault_in(seed: Seed, rng: random.Random, folder: Path, outcomes: Counter[str]) -> str | None:
    """Run one case, and describe what went wrong in it, if anything."""
    names = [name for name in seed.files if name]
    chosen = names[0] if rng.random() < 0.8 else rng.choice(names)
    for name in names:
        (folder / name).write_bytes(damaged(seed.files[name], rng) if name == chosen else seed.files[name])
    for reader in seed.readers:
        start_s, memory_mb = time.process_time(), _peak_memory_mb()
        try:
            with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
                reader(folder / next(iter(seed.files)))
            outcomes["read"] += 1
        except handlens.InputError:
            outcomes["refused"] += 1
        except KeyboardInterrupt:
            raise
        except BaseException:  # as is a panic in a Rust library
            return traceback.format_exc(limit=-3)[-1500:]
        if output.getvalue():
            return f"printed {output.getvalue()!r:.200}"
        if (taken_s := time.process_time() - start_s) > SLOWEST_S:
            return f"took {taken_s:.0f} s"
        if _peak_memory_mb() > max(memory_mb, MOST_MEMORY_MB):
            return f"took {_peak_memory_mb():.0f} MB"
    return None


def _peak_memory_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int, help="run this case alone, and keep its files")
    parser.add_argument("--only", default="", help="part of a kind's name, such as .xls")
    arguments = parser.parse_args()
    kinds = [group for kind, group in seeds().items() if arguments.only in kind]
    resource.setrlimit(resource.RLIMIT_AS, (MOST_ADDRESS_SPACE_BYTES,) * 2)
    warnings.simplefilter("error", RuntimeWarning)
    faulthandler.enable()
    outcomes, end_s = Counter[str](), time.monotonic() + 60 * arguments.minutes
    for case in itertools.count() if arguments.case is None else [arguments.case]:
        if time.monotonic() > end_s:
            break
        rng = random.Random(f"{arguments.seed} {case}")
        seed = rng.choice(rng.choice(kinds))
        # A hang or a crash ends the run, and leaves the case's folder behind.
        faulthandler.dump_traceback_later(HUNG_S, exit=True)
        folder = Path(tempfile.mkdtemp(prefix=f"readers-case-{case}-"))
        outcomes["cases"] += 1
        if fault := fault_in(seed, rng, folder, outcomes):
            outcomes["faults"] += 1
            print(f"Case {case}, {seed.kind}, kept in {folder}: {fault}", flush=True)
        elif arguments.case is None:
            shutil.rmtree(folder)
    faulthandler.cancel_dump_traceback_later()
    counts = ", ".join(f"{outcomes[name]:,} {name}" for name in ("cases", "read", "refused", "faults"))
    print(f"{len(kinds)} kinds of file, {counts}. Peak memory {_peak_memory_mb():.0f} MB.")
    sys.exit(bool(outcomes["faults"]))


if __name__ == "__main__":
    main()
