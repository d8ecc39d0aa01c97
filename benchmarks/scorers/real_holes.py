"""Score boundary detection on holes that are assembled, but whose scatter within a unit is real.

docs/data.md describes the two kinds of hole.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import ruptures
from benchmarks.data_folder import require
from benchmarks.scorers.boundaries import Hole
from benchmarks.scorers.common import GRID_NM, band_depths, print_table, run_json_lines, samples, unit, usgs
from scipy.ndimage import gaussian_filter1d, median_filter

CORE_NM = np.arange(380.0, 2501, 4)
KEPT = (CORE_NM >= 1000) & (CORE_NM <= 2452) & (CORE_NM % 8 == 0)
CORE_STEP_M = 0.008


def chip_holes(data: Path, count: int, rng: np.random.Generator) -> tuple[np.ndarray, list[Hole]]:
    rows, wavelength_nm, spectra = samples(data / "repeats")
    specimens = np.array([row["specimen"] for row in rows])
    holes = []
    for _ in range(count):
        units = [
            rng.permutation(spectra[specimens == s])
            for s in rng.choice(np.unique(specimens), rng.integers(4, 10), False)
        ]
        lengths = np.cumsum([len(scans) for scans in units])
        holes.append(Hole(np.arange(lengths[-1] + 1.0), np.vstack(units), lengths[:-1]))
    return wavelength_nm, holes


def core_holes(count: int, rng: np.random.Generator) -> tuple[np.ndarray, list[Hole]]:
    tray = np.fromfile(require("holes/PE257D/PE257D_0001_tsg.bip"), "<f4").reshape(2, -1, CORE_NM.size)[0]
    tray, wavelength_nm = np.log(tray[:, KEPT].clip(0.01).astype(float)), CORE_NM[KEPT]
    near = (wavelength_nm > 2120) & (wavelength_nm < 2260)
    is_rock = band_depths(np.exp(tray[:, near])).max(1) > 0.03  # the rest is wooden blocks and the tray's ends
    texture = np.zeros_like(tray)
    texture[is_rock] = tray[is_rock] - median_filter(tray[is_rock], (63, 1), mode="reflect")
    rows, rocks = usgs("S")
    rocks = rocks[[row["kind"] == "mixture_or_rock" for row in rows]]
    rocks = np.log(np.array([np.interp(wavelength_nm, GRID_NM, r) for r in rocks[rocks.mean(1) > 0.15]]).clip(0.02, 1))
    holes = []
    for _ in range(count):
        lengths = rng.integers(125, 600, rng.integers(3, 7)) if rng.random() > 0.25 else rng.integers(600, 1500, 1)
        palette = rocks[rng.choice(len(rocks), 5, replace=False)]
        blends = [rng.dirichlet(np.full(5, 0.6))]
        while len(blends) < len(lengths):
            if np.abs((blend := rng.dirichlet(np.full(5, 0.6))) - blends[-1]).sum() / 2 > 0.3:
                blends.append(blend)
        # Down the tray and back up it, so that no seam makes a contact.
        walk = (rng.integers(2 * len(tray)) + np.arange(lengths.sum())) % (2 * len(tray))
        at = np.minimum(walk, 2 * len(tray) - 1 - walk)
        rock = np.repeat(blends @ palette, lengths, 0) * rng.uniform(0.6, 1) - 0.3 + texture[at]
        spectra = np.exp(np.where(is_rock[at, None], rock, tray[at]))
        holes.append(Hole(np.arange(len(at) + 1) * CORE_STEP_M, spectra, np.cumsum(lengths)[:-1]))
    return wavelength_nm, holes


def kernel_pelt(hole: Hole, samples_per_bin: int, penalty: float) -> np.ndarray:
    """ruptures on normalised band depths, after taking the median of each bin. The penalties are tuned."""
    bins = len(hole.spectra) // samples_per_bin
    spectra = np.median(hole.spectra[: bins * samples_per_bin].reshape(bins, samples_per_bin, -1), axis=1)
    shape = unit(band_depths(gaussian_filter1d(spectra, 1)))
    return samples_per_bin * np.array(ruptures.KernelCPD("rbf", min_size=2).fit(shape).predict(pen=penalty)[:-1])


def product(command: str, wavelength_nm: np.ndarray, holes: list[Hole]) -> list[np.ndarray]:
    header = ",".join(["from_m", "to_m", *(f"{w:g}" for w in wavelength_nm)])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"hole{i}.csv") for i in range(len(holes))]
        for path, hole in zip(paths, holes, strict=False):
            np.savetxt(
                path,
                np.column_stack([hole.edges_m[:-1], hole.edges_m[1:], hole.spectra]),
                "%.6g",
                ",",
                header=header,
                comments="",
            )
        results = run_json_lines(command, paths, len(holes))
    return [
        np.array([b["depth_m"] for b in result["boundaries"]]) / hole.edges_m[1]
        for hole, result in zip(holes, results, strict=False)
    ]


def score(kind: str, holes: list[Hole], picks: list[np.ndarray], within: float) -> dict[str, float]:
    hits = sum(
        bool((np.abs(picked - contact) <= within).any())
        for hole, picked in zip(holes, picks, strict=False)
        for contact in hole.contacts
    )
    made, owed = sum(map(len, picks)), sum(len(hole.contacts) for hole in holes)
    figures = {
        f"{kind}.f1": 2 * hits / (made + owed),
        f"{kind}.precision": hits / max(made, 1),
        f"{kind}.recall": hits / owed,
    }
    uniform = [len(picked) > 0 for hole, picked in zip(holes, picks, strict=False) if not len(hole.contacts)]
    return figures | ({f"{kind}.uniform_holes_split": float(np.mean(uniform))} if uniform else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", help="for example 'handlens boundaries'; omit for the peer alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    table: dict[str, dict[str, float]] = {"ruptures": {}} | ({"product": {}} if args.command else {})
    for kind, (wavelength_nm, holes), within, peer in (
        ("chips", chip_holes(require("samples"), 200, rng), 0.51, (1, 0.5)),
        ("core", core_holes(80, rng), 0.2 / CORE_STEP_M, (25, 1.5)),
    ):
        table["ruptures"] |= score(kind, holes, [kernel_pelt(hole, *peer) for hole in holes], within)
        if args.command:
            table["product"] |= score(kind, holes, product(args.command, wavelength_nm, holes), within)
    print(json.dumps(table)) if args.json else print_table(table)


if __name__ == "__main__":
    main()
