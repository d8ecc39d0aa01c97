"""Write the validation set as a user would bring it: a table of spectra and a table of labels.

python scripts/export_validation.py "$HANDLENS_DATA/validation" FOLDER
"""

import csv
import sys
from pathlib import Path

import numpy as np

_GRID_NM = np.arange(950, 2501)
_NOT_ROCK = {"vegetation": "plant", "man-made": "not in library"}


def export(source: Path, folder: Path) -> None:
    """`species.csv` labels the pure minerals alone, and `all.csv` the rocks, core and other things too."""
    with (source / "labels.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    folder.mkdir(parents=True, exist_ok=True)
    values = np.column_stack([_GRID_NM, np.load(source / "spectra.npz")["reflectance"].T])
    header = ",".join(["wavelength_nm", *(f"s{place}" for place in range(len(rows)))])
    np.savetxt(folder / "spectra.csv", values, "%.6g", ",", header=header, comments="")
    for name in ("species", "all"):
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["file", "spectrum", "mineral", "specimen"])
            for place, row in enumerate(rows):
                if name in ("all", row["set"]):
                    writer.writerow(
                        ["spectra.csv", f"s{place}", _NOT_ROCK.get(row["label"], row["label"]), row["specimen"]]
                    )


if __name__ == "__main__":
    export(*map(Path, sys.argv[1:]))
