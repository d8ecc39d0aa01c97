"""On real soils: how often grades are withheld, what levelling mends, and what suggested assays gain.

python -m benchmarks.grades_guards
"""

import csv

import numpy as np
from benchmarks.data_folder import require
from scipy.ndimage import gaussian_filter1d

import handlens
from handlens.grades.instruments import Source
from handlens.spectra.place import Place
from handlens_training.grades.assay_table import Assays, Label
from handlens_training.grades.calibrating import calibrate
from handlens_training.grades.gathering import gather
from handlens_training.grades.levelling import level
from handlens_training.grades.site_scans import SiteScan, SiteScans
from handlens_training.grades.suggesting import suggest


def load(name):
    with require(f"samples/{name}/labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    arrays = np.load(require(f"samples/{name}/spectra.npz"))
    return rows, arrays["wavelength_nm"].astype(float), arrays["reflectance"].astype(float)


def as_site(axis_nm, spectra, instrument="A"):
    scans = [SiteScan(Place(f"S{row}"), Source.of(instrument, axis_nm), False) for row in range(len(spectra))]
    return SiteScans(scans, [(axis_nm, spectra)], [])


def model_of(axis_nm, spectra, grades, groups=None):
    labels = [Label(f"S{row}", "", None, None, str(groups[row] if groups else row)) for row in range(len(spectra))]
    gathered = gather(as_site(axis_nm, spectra), Assays(labels, {"x": grades}, {"x": ""}, []), "group", (1000, 2450))
    return calibrate(gathered.samples, "trial")[0]


def estimates(model, axis_nm, spectra, instrument="A"):
    """The (n, 3) values and limits, with NaN where withheld."""
    found = (one.grades["x"] for one in handlens.identify(axis_nm, spectra, grades=model, instrument=instrument))
    return np.array([(one.value, one.low, one.high) if one else (np.nan,) * 3 for one in found])


def wet_soils():
    """These have no assays, so the grade is a stand-in that the spectra can predict: reflectance at 2200 nm."""
    for name in ("wet_asd", "wet_neospectra"):
        rows, axis_nm, spectra = load(name)
        states, specimens = (np.array([row[key] for row in rows]) for key in ("state", "specimen"))
        held = np.isin(specimens, np.unique(specimens)[::2])
        fit = ~held & (states == "dry")
        model = model_of(axis_nm, spectra[fit], spectra[fit, abs(axis_nm - 2200).argmin()], [*specimens[fit]])
        for state in np.unique(states):
            values = estimates(model, axis_nm, spectra[held & (states == state)])[:, 0]
            print(f"{name}, {state}: {np.isnan(values).sum()} of {values.size} withheld")


def another_instrument():
    rows, axis_nm, spectra = load("walloon_soils")
    carbon, rng = np.array([float(row["carbon"] or "nan") for row in rows]), np.random.default_rng(0)
    known = np.flatnonzero(np.isfinite(carbon))
    fit, shared, test = np.split(rng.permutation(known), [200, 208])
    model = model_of(axis_nm, spectra[fit], carbon[fit])

    blurred = gaussian_filter1d(spectra, 3, mode="nearest")
    other = np.array([np.interp(axis_nm + 3, axis_nm, one) for one in blurred]) ** 1.05
    other = rng.normal(other * (0.95 + 0.02 * np.sin(axis_nm / 150)), 1e-4)
    levelled = level(model, as_site(axis_nm, spectra[shared]), as_site(axis_nm, other[shared], "B"))[0]
    for title, found in (
        ("Own instrument", estimates(model, axis_nm, spectra[test])),
        ("A simulated other, levelled on 8", estimates(levelled, axis_nm, other[test], "B")),
    ):
        given = np.isfinite(found[:, 0])
        (value, low, high), assays = found[given].T, carbon[test][given]
        error, covered = np.sqrt(np.mean((value - assays) ** 2)), np.mean((low <= assays) & (assays <= high))
        print(f"{title}: given {given.mean():.2f}, error {error:.2f}, covered {covered:.2f}")


def suggestions(name, column):
    rows, axis_nm, spectra = load(name)
    grades, rng = np.array([float(row[column] or "nan") for row in rows]), np.random.default_rng(0)

    def absorbance_for(model, chosen):
        return as_site(axis_nm, spectra[chosen]).absorbance_on(model.grid_nm)

    def trial(fit, test):
        model = model_of(axis_nm, spectra[fit], grades[fit])
        values = model.predict(absorbance_for(model, test))["x"][0] if model.predictable else grades[fit].mean()
        return model, np.sqrt(np.mean((values - grades[test]) ** 2))

    errors = []
    for _ in range(6):
        first, pool, test = np.split(rng.permutation(np.flatnonzero(np.isfinite(grades))), [30, 280])
        model, before = trial(first, test)
        chosen = pool[suggest(model, absorbance_for(model, pool), [*map(str, pool)], 30)]
        errors.append([before, *(trial(np.r_[first, more], test)[1] for more in (pool[:30], chosen))])
    print(f"{column}: error with 30 assays, 30 more at random, 30 more as suggested:", np.mean(errors, axis=0).round(2))


def noise_for_assays():
    _, axis_nm, spectra = load("walloon_soils")
    rng = np.random.default_rng(0)
    shown = sum(
        bool(model_of(axis_nm, rng.permutation(spectra)[:30], rng.normal(9, 1, 30)).predictable) for _ in range(20)
    )
    print(f"Noise in place of 30 assays passed for predictable in {shown} of 20 trials")


if __name__ == "__main__":
    wet_soils()
    another_instrument()
    for name, column in [("walloon_soils", "carbon"), ("walloon_soils", "CEC"), ("profiles", "clay")]:
        suggestions(name, column)
    noise_for_assays()
