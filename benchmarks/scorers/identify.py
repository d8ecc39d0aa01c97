"""Score mineral identification on real spectra, beside three classical matchers.

Each specimen weighs the same, however many spectra it has. docs/data.md defines the figures.
"""

import argparse
import csv
import json
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.data_folder import require
from benchmarks.scorers.common import (
    FWHM_PER_SIGMA,
    Sensor,
    band_depths,
    print_table,
    run_json_lines,
    unit,
    usgs,
    write_spectra,
)
from scipy.ndimage import gaussian_filter1d

SENSORS = {
    "lab": Sensor(1000, 2500, 1),
    "calibrated": Sensor(1000, 2494, 6, fwhm_nm=12, shift_nm=1, gain=0.2, noise=0.002),
    "field": Sensor(1000, 2494, 6, fwhm_nm=12, shift_nm=10, gain=0.2, noise=0.002),
    "compact": Sensor(1350, 2490, 6, fwhm_nm=16, shift_nm=5, gain=0.2, noise=0.002),
    "narrow": Sensor(2000, 2450, 5, fwhm_nm=25, shift_nm=3, gain=0.2, noise=0.002),
}
PAPER_MINERALS = [
    "alunite",
    "anhydrite",
    "calcite",
    "chlorite",
    "dickite",
    "dolomite",
    "epidote",
    "gibbsite",
    "goethite",
    "gypsum",
    "halloysite",
    "hectorite",
    "illite",
    "jarosite",
    "kaolinite",
    "montmorillonite",
    "muscovite",
    "natrolite",
    "nontronite",
    "phlogopite",
    "pyrophyllite",
    "rhodochrosite",
    "talc",
    "vermiculite",
]
GROUPS = {
    "kaolin": "kaolinite dickite halloysite nacrite",
    "white mica": "muscovite illite paragonite phengite lepidolite glauconite",
    "smectite": "montmorillonite beidellite nontronite saponite hectorite",
    "dark mica": "biotite phlogopite vermiculite",
    "amphibole": "actinolite tremolite hornblende riebeckite",
    "carbonate": "calcite dolomite magnesite siderite ankerite rhodochrosite",
    "epidote": "epidote zoisite clinozoisite",
    "serpentine": "serpentine lizardite antigorite chrysotile",
    "palygorskite": "palygorskite sepiolite",
    "iron oxide": "goethite hematite",
    "zeolite": "natrolite",
}
GROUP_OF = {name: group for group, names in GROUPS.items() for name in names.split()}
UNGROUPED = ["prehnite", "topaz", "tourmaline", "opal", "brucite", "diaspore", "buddingtonite"]


def group_of(name: str) -> str:
    return GROUP_OF.get(name, name)


def shown_groups(result: dict) -> list[str]:
    if result["status"] != "identified":
        return []
    return [group_of(m["name"]) if m["name"] else m["group"] for m in result["minerals"]]


def marks(row: dict[str, str], result: dict) -> dict[str, float]:
    """The figures that one spectrum counts towards."""
    label, shown = row["label"], shown_groups(result)
    truth = {group_of(name) for name in label.split("+")}
    first_right = bool(shown) and shown[0] in truth
    if row["set"] == "species":
        name = result["minerals"][0]["name"] if shown else None
        top = max(PAPER_MINERALS, key=lambda m: result["scores"].get(m, 0))
        found = {"top1": top == label and top in result["scores"], "group": first_right, "named": bool(name)}
        found["extras"] = len(set(shown[1:]) - truth)
        return found | ({"named_right": name == label} if name else {})
    if row["set"] == "not_rock":
        return {"false_mineral": bool(shown)}
    if row["set"] == "rocks":
        # A thin iron stain has no band beyond 1000 nm, so it is neither owed nor held against.
        owed, given = truth - {"iron oxide"}, set(shown) - {"iron oxide"}
        return {"group": first_right, "f1": 2 * len(owed & given) / max(len(owed) + len(given), 1)}
    return {"group": first_right}


def score(rows: list[dict[str, str]], results: list[dict], sensor: str) -> dict[str, float]:
    spectra_of = Counter(row["specimen"] for row in rows)
    total: Counter[str] = Counter()
    weight: Counter[str] = Counter()
    for row, result in zip(rows, results, strict=False):
        for figure, mark in marks(row, result).items():
            key = f"{sensor}.{row['set']}.{figure}"
            total[key] += mark / spectra_of[row["specimen"]]
            weight[key] += 1 / spectra_of[row["specimen"]]
    weight.setdefault(f"{sensor}.species.named_right", 1)
    return {key: total[key] / weight[key] for key in sorted(weight)}


def hull_shape(spectra: np.ndarray, step_nm: float) -> np.ndarray:
    depths = band_depths(gaussian_filter1d(spectra, 3 / step_nm))
    return depths - depths.mean(1, keepdims=True)


def slope(spectra: np.ndarray, step_nm: float) -> np.ndarray:
    return gaussian_filter1d(np.log(spectra), 12 / FWHM_PER_SIGMA / step_nm, order=1)


MATCHERS = {"angle": lambda spectra, step_nm: spectra, "hull match": hull_shape, "slope match": slope}


def match(feature, names: np.ndarray, library: np.ndarray, sensor: Sensor, spectra: np.ndarray) -> list[dict]:
    """Nearest USGS spectrum, after convolving the library to the sensor."""
    ideal = Sensor(sensor.low_nm, sensor.high_nm, sensor.step_nm, sensor.fwhm_nm)
    references = ideal.measure(library, np.random.default_rng(0))
    likeness = unit(feature(spectra, sensor.step_nm)) @ unit(feature(references, sensor.step_nm)).T
    columns = {name: likeness[:, names == name].max(1) + 1 for name in sorted(set(names))}
    scores = [dict(zip(columns, values, strict=False)) for values in zip(*columns.values(), strict=False)]
    return [{"status": "identified", "minerals": [{"name": max(s, key=s.get)}], "scores": s} for s in scores]


def product(command: str, sensor: Sensor, spectra: np.ndarray) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spectra.csv")
        write_spectra(path, sensor.wavelength_nm, spectra)
        return run_json_lines(command, [path], len(spectra))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", help="for example 'handlens identify'; omit for the matchers alone")
    parser.add_argument("--sensors", nargs="+", choices=SENSORS, default=list(SENSORS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    with require("validation/labels.csv").open(encoding="utf-8") as labels:
        rows = list(csv.DictReader(labels))
    truth = np.load(require("validation") / "spectra.npz")["reflectance"].astype(float)
    catalogue, library = usgs("M")
    names = np.array([row["class"] or row["mineral"] for row in catalogue])
    known = np.isin(names, [*PAPER_MINERALS, *GROUP_OF, *UNGROUPED])
    methods = {name: partial(match, f, names[known], library[known]) for name, f in MATCHERS.items()}
    if args.command:
        methods["product"] = partial(product, args.command)

    table: dict[str, dict[str, float]] = {name: {} for name in methods}
    for sensor_name in args.sensors:
        sensor = SENSORS[sensor_name]
        repeats = 3 if sensor.noise else 1
        spectra = sensor.measure(np.tile(truth, (repeats, 1)), np.random.default_rng(args.seed))
        for name, method in methods.items():
            table[name] |= score(rows * repeats, method(sensor, spectra), sensor_name)
    print(json.dumps(table)) if args.json else print_table(table)


if __name__ == "__main__":
    main()
