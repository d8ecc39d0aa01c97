"""Score grades estimated from spectra against real assays, beside PLS and Cubist.

Needs scikit-learn and cubist. Four folds, split by specimen. docs/data.md defines the figures.
"""

import argparse
import csv
import json
import shlex
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from benchmarks.data_folder import require
from benchmarks.scorers.common import print_table, run_json_lines, samples, write_spectra
from cubist import Cubist
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GroupKFold

warnings.filterwarnings("ignore", "X does not have valid feature names")  # from inside cubist
GRADES = {
    "ore_minerals": ["sericite", "chlorite", "biotite"],
    "ore_elements": ["Ca", "Fe", "Cu"],
    "mixtures": ["hexahydrite", "basalt"],
    "walloon_soils": ["carbon", "CEC"],
    "profiles": ["CaCO3", "clay"],
    "australian_soils": ["clay", "carbon"],
    "brazilian_soils": ["Al", "Fe"],
    "ore_metallurgy": ["work_index", "lime"],
}


def treatments(spectra: np.ndarray) -> list[np.ndarray]:
    absorbance = -np.log(spectra.clip(0.005))
    scaled = (absorbance - absorbance.mean(1, keepdims=True)) / absorbance.std(1, keepdims=True)
    return [absorbance, scaled, *(1000 * savgol_filter(x, 7, 2, deriv=1) for x in (absorbance, scaled))]


def pls(spectra: np.ndarray, grade: np.ndarray, specimens: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """The treatment and the number of components are chosen by cross-validation."""
    most, tried = min(25, len(grade) // 3), []
    for x in treatments(spectra):
        errors = np.zeros(most)
        for fit, test in GroupKFold(4).split(x, groups=specimens):
            model = PLSRegression(most, scale=False).fit(x[fit], grade[fit])
            by_components = np.cumsum(model.transform(x[test]) * model.y_loadings_[0], 1) + grade[fit].mean()
            errors += ((by_components - grade[test, None]) ** 2).sum(0)
        tried.append(errors)
    best, components = np.unravel_index(np.argmin(tried), (len(tried), most))
    model = PLSRegression(components + 1, scale=False).fit(treatments(spectra)[best], grade)
    return model.predict(treatments(unknown)[best]).ravel()


def cubist(spectra: np.ndarray, grade: np.ndarray, specimens: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    model = Cubist(n_committees=10, neighbors=5, random_state=0).fit(treatments(spectra)[2][:, ::2], grade)
    return model.predict(treatments(unknown)[2][:, ::2])


def product(
    args, rows: list[dict], names: list[str], nm: np.ndarray, spectra: np.ndarray, unknown: np.ndarray
) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        known, assays, model, new = (
            Path(folder, name) for name in ("known.csv", "assays.csv", "site.grades", "new.csv")
        )
        write_spectra(known, nm, spectra)
        write_spectra(new, nm, unknown)
        with assays.open("w", newline="") as table:
            lines = [[f"s{i}", row["specimen"], *(row[name] for name in names)] for i, row in enumerate(rows)]
            csv.writer(table).writerows([["sample_id", "specimen", *names], *lines])
        fit = [known, "--assays", assays, "--columns", ",".join(names), "--group", "specimen", "--out", model]
        subprocess.run([*shlex.split(args.fit), *fit], stdout=subprocess.DEVNULL, check=True)
        return [result["grades"] for result in run_json_lines(f"{args.command} --grades {model}", [new], len(unknown))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", help="for example 'handlens-train grades'; omit for the peers alone")
    parser.add_argument("--command", default="handlens identify")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    table: dict[str, dict[str, float]] = {name: {} for name in ["PLS", "Cubist", *["product"] * bool(args.fit)]}
    covered, trusted = [], []
    for name, columns in GRADES.items():
        if not (require("samples") / name).exists():
            continue
        rows, nm, spectra = samples(require("samples") / name)
        bands = np.flatnonzero((nm >= 1000) & (nm <= 2450))[:: max(1, round(5 / np.median(np.diff(nm))))]
        nm, spectra, specimens = nm[bands], spectra[:, bands], np.array([row["specimen"] for row in rows])
        truth = {column: np.array([float(row[column] or "nan") for row in rows]) for column in columns}
        guesses = {(method, column): np.zeros(len(rows)) for method in table for column in columns}
        for fit, test in GroupKFold(4).split(spectra, groups=specimens):
            answers = args.fit and product(args, [rows[i] for i in fit], columns, nm, spectra[fit], spectra[test])
            for column, grade in truth.items():
                use = fit[np.isfinite(grade[fit])]
                for method, peer in (("PLS", pls), ("Cubist", cubist)):
                    guesses[method, column][test] = peer(spectra[use], grade[use], specimens[use], spectra[test])
                for row, answer in zip(test, answers or [], strict=False):
                    # A withheld grade scores as the mean of the assays.
                    found = answer.get(column)
                    guesses["product", column][row] = found["value"] if found else grade[use].mean()
                    if np.isfinite(grade[row]):
                        trusted.append(bool(found))
                        covered += [found["low"] <= grade[row] <= found["high"]] if found else []
        for (method, column), guess in guesses.items():
            error = np.sqrt(np.nanmean((guess - truth[column]) ** 2))
            table[method][f"{name}.{column}"] = float(error / np.nanstd(truth[column]))
    for figures in table.values():
        figures["geometric_mean"] = float(np.exp(np.mean(np.log(list(figures.values())))))
    if args.fit:
        table["product"] |= {"given": float(np.mean(trusted)), "covered": float(np.mean(covered))}
    if args.json:
        print(json.dumps(table))
    else:
        print_table(table)
        print(*(f"{name} {table['product'][name]:.3f}" for name in ("given", "covered") if args.fit))


if __name__ == "__main__":
    main()
