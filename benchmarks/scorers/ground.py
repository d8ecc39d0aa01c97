"""Score identification on real scans of real ground: wet, weak, mixed, and from an inexpensive sensor.

Nothing here is simulated. docs/data.md defines the figures.
"""

import argparse
import itertools
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from benchmarks.data_folder import require
from benchmarks.scorers.common import print_table, run_json_lines, samples, write_spectra
from benchmarks.scorers.identify import shown_groups

# Minerals of hot water, which would send a drill rig to a farm.
HYDROTHERMAL = {"alunite", "pyrophyllite", "epidote", "topaz", "tourmaline", "buddingtonite", "prehnite", "zunyite"}
# Answers too vague to be wrong about a smectite, and what its basalt and sulfate may be called.
FITS_MIXTURES = {"smectite", "clay", "pyroxene", "olivine", "iron oxide", "sulfate", "hexahydrite", "epsomite"}


def groups(result: dict) -> list[str]:
    return [group for group in shown_groups(result) if group != "iron oxide"]


def is_specific(result: dict) -> bool:
    return bool(set(groups(result)) - {"clay"})


def by_specimen(rows: list[dict], state: str | None = None) -> dict[str, list[dict]]:
    found = defaultdict(list)
    for row in rows:
        if state in (None, row.get("state")):
            found[row["specimen"]].append(row["result"])
    return found


def calls_plant(result: dict) -> bool:
    return result["status"] == "plant" or "plant" in result.get("flags", [])


def repeats(rows: list[dict]) -> dict[str, list]:
    pairs = [pair for results in by_specimen(rows).values() for pair in itertools.combinations(results, 2)]

    def names(result):
        return {m["name"] or m["group"] for m in result["minerals"]}

    return {
        "specific": [is_specific(row["result"]) for row in rows],
        "same_groups": [set(groups(a)) == set(groups(b)) for a, b in pairs],
        "same_names": [names(a) == names(b) for a, b in pairs],
    }


def wet(rows: list[dict]) -> dict[str, list]:
    dry, wetted = by_specimen(rows, "dry"), by_specimen(rows, "wet")
    # Each wet scan beside the dry scans of the same soil, where those hold no plant matter.
    pairs = [
        (r, dry[s]) for s, results in wetted.items() for r in results if dry[s] and not any(map(calls_plant, dry[s]))
    ]

    def seen(results):
        return {group for result in results for group in groups(result)}

    return {
        "dry_answered": [bool(groups(result)) for results in dry.values() for result in results],
        "dry_flagged": ["wet" in result.get("flags", []) for results in dry.values() for result in results],
        "flagged": ["wet" in result.get("flags", []) for results in wetted.values() for result in results],
        "called_plant": [calls_plant(result) for result, _ in pairs],
        "keeps_mineral": [bool(seen([result]) & seen(before)) for result, before in pairs if seen(before)],
        "new_mineral": [bool(seen([result]) - seen(before) - {"clay"}) for result, before in pairs],
    }


def soils(rows: list[dict]) -> dict[str, list]:
    results = [row["result"] for row in rows]
    return {
        "answered": [bool(groups(result)) for result in results],
        "specific": [is_specific(result) for result in results],
        "hydrothermal": [bool(HYDROTHERMAL & set(groups(result))) for result in results],
        "alteration": [bool(result.get("alteration")) for result in results],
        "called_plastic": [result["status"] == "plastic" for result in results],
    }


def profiles(rows: list[dict]) -> dict[str, list]:
    assayed = [(float(row["CaCO3"]), "carbonate" in groups(row["result"])) for row in rows if row["CaCO3"]]
    return soils(rows) | {
        "carbonate_found": [shown for percent, shown in assayed if percent >= 20],
        "carbonate_false": [shown for percent, shown in assayed if percent < 2],
    }


def mixtures(rows: list[dict]) -> dict[str, list]:
    def clay(row):
        return sum(float(row[name]) for name in ("nontronite_1", "nontronite_2", "mg_smectite"))

    return {
        "smectite_found": ["smectite" in groups(row["result"]) for row in rows if clay(row) >= 20],
        "false_group": [bool(set(groups(row["result"])) - FITS_MIXTURES) for row in rows],
    }


SETS = {
    "repeats": repeats, "wet_asd": wet, "wet_neospectra": wet, "profiles": profiles, "mixtures": mixtures,
    "walloon_soils": soils, "australian_soils": soils, "brazilian_soils": soils,
}  # fmt: skip


def score(command: str, data: Path) -> dict[str, float]:
    figures = {}
    for name, marks in SETS.items():
        if not (data / name).exists():
            continue
        rows, wavelength_nm, spectra = samples(data / name)
        with tempfile.TemporaryDirectory() as folder:
            write_spectra(path := Path(folder, "spectra.csv"), wavelength_nm, spectra)
            results = run_json_lines(command, [path], len(rows))
        marked = marks([row | {"result": result} for row, result in zip(rows, results, strict=False)])
        figures |= {f"{name}.{figure}": float(np.mean(values or [0])) for figure, values in marked.items()}
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", required=True, help="for example 'handlens identify'")
    parser.add_argument("--peer", help="for example 'python -m benchmarks.scorers.tetracorder'")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    commands = {"peer": args.peer, "product": args.command}
    table = {name: score(command, require("samples")) for name, command in commands.items() if command}
    print(json.dumps(table)) if args.json else print_table(table)


if __name__ == "__main__":
    main()
