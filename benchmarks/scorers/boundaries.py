"""Score boundary detection on synthetic holes mixed from real USGS spectra.

A pick is right within 1.5 samples of a true contact: the next gap, or the middle of the sample beyond it.
docs/data.md describes the holes.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ruptures
from benchmarks.scorers.common import Sensor, band_depths, print_table, run_json_lines, unit, usgs
from scipy.cluster.vq import kmeans2
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from scipy.spatial.distance import pdist, squareform

PROBE = Sensor(1000, 2452, 6, fwhm_nm=12, shift_nm=2, gain=0.2, noise=0.002)


@dataclass
class Hole:
    edges_m: np.ndarray
    spectra: np.ndarray
    contacts: np.ndarray  # index of the first sample below each contact


def drill(palette: np.ndarray, rng: np.random.Generator) -> Hole:
    units = 1 if rng.random() < 0.15 else rng.integers(3, 9)
    lengths = rng.integers(20, 60, 1) if units == 1 else rng.integers(4, 16, units)
    rocks = np.log(palette[rng.choice(len(palette), 5, replace=False)])
    evenness = rng.uniform(30, 150)
    blends = [rng.dirichlet(np.full(5, 0.6))]
    while len(blends) < units:
        blend = rng.dirichlet(np.full(5, 0.6))
        if np.abs(blend - blends[-1]).sum() / 2 > 0.3:
            blends.append(blend)
    shares = np.vstack([rng.dirichlet(b * evenness + 0.05, n) for b, n in zip(blends, lengths, strict=False)])
    stray = rng.random(len(shares)) < 0.03
    shares[stray] = rng.dirichlet(np.full(5, 0.6), stray.sum())
    spectra = np.exp(shares @ rocks * rng.uniform(0.85, 1.15, (len(shares), 1)))
    steps_m = rng.choice([1, 1, 1, 0.5, 0.3], len(spectra))
    return Hole(np.r_[0, np.cumsum(steps_m)], PROBE.measure(spectra, rng), np.cumsum(lengths)[:-1])


def paper_wqs(hole: Hole) -> np.ndarray:
    """The published settings, with the three thresholds averaged and a tuned peak prominence."""
    padded = np.pad(hole.spectra, ((4, 4), (0, 0)), "edge")
    centred = padded / padded.sum(0) - 1 / len(padded)
    distance = squareform(pdist(centred @ centred.T))
    offset = np.arange(len(padded)) - np.arange(len(padded))[:, None]
    weight = 0.5 * (1 - np.tanh((abs(offset) - 10) / 2))
    above, below = weight * (offset < 0), weight * (offset > 0)
    profiles = []
    for alpha in (0.01, 0.02, 0.03):
        recurs = distance <= alpha * (distance.mean() + 3 * distance.std(ddof=1))
        within = ((above @ recurs) * above + (below @ recurs) * below).sum(1)
        profiles.append(within / (within + 2 * ((above @ recurs) * below).sum(1)))
    return find_peaks(np.mean(profiles, 0)[4:-4], prominence=0.02)[0] + 0.5


def k_means(hole: Hole) -> np.ndarray:
    return np.flatnonzero(np.diff(kmeans2(hole.spectra, 8, minit="++", seed=0)[1])) + 1


def kernel_pelt(hole: Hole) -> np.ndarray:
    """ruptures on normalised band depths, with a tuned penalty."""
    shape = unit(band_depths(gaussian_filter1d(hole.spectra, 1)))
    return np.array(ruptures.KernelCPD("rbf", min_size=2).fit(shape).predict(pen=1.5)[:-1])


def product(command: str, holes: list[Hole]) -> list[np.ndarray]:
    header = ",".join(["from_m", "to_m", *(f"{w:g}" for w in PROBE.wavelength_nm)])
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"hole{i}.csv") for i in range(len(holes))]
        for path, hole in zip(paths, holes, strict=False):
            table = np.column_stack([hole.edges_m[:-1], hole.edges_m[1:], hole.spectra])
            np.savetxt(path, table, "%.6g", ",", header=header, comments="")
        results = run_json_lines(command, paths, len(holes))
    return [
        np.interp([b["depth_m"] for b in result["boundaries"]], hole.edges_m, np.arange(len(hole.edges_m)))
        for hole, result in zip(holes, results, strict=False)
    ]


def score(holes: list[Hole], picks: list[np.ndarray]) -> dict[str, float]:
    hits = 0
    for hole, picked in zip(holes, picks, strict=False):
        unused = list(picked)
        for contact in hole.contacts:
            if near := [p for p in unused if abs(p - contact) <= 1.51]:
                unused.remove(min(near, key=lambda p: abs(p - contact)))
                hits += 1
    made, owed = sum(map(len, picks)), sum(len(hole.contacts) for hole in holes)
    uniform = [len(picked) > 0 for hole, picked in zip(holes, picks, strict=False) if not len(hole.contacts)]
    return {
        "f1": 2 * hits / (made + owed),
        "precision": hits / max(made, 1),
        "recall": hits / owed,
        "uniform_holes_split": float(np.mean(uniform)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", help="for example 'handlens boundaries'; omit for the peers alone")
    parser.add_argument("--holes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()

    palette = np.vstack(
        [
            spectra[[bool(row["class"]) or row["kind"] == "mixture_or_rock" for row in rows]]
            for rows, spectra in (usgs("M"), usgs("S"))
        ]
    )
    palette = np.clip(palette[palette.mean(1) > 0.15], 0.02, 1)
    rng = np.random.default_rng(args.seed)
    holes = [drill(palette, rng) for _ in range(args.holes)]
    peers = {"k-means": k_means, "paper WQS": paper_wqs, "ruptures": kernel_pelt}
    table = {name: score(holes, [peer(hole) for hole in holes]) for name, peer in peers.items()}
    if args.command:
        table["product"] = score(holes, product(args.command, holes))
    print(json.dumps(table)) if args.json else print_table(table)


if __name__ == "__main__":
    main()
