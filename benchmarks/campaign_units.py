"""Score shared units on simulated campaigns, beside k-means with BIC: `python -m benchmarks.campaign_units`."""

import argparse

import numpy as np
from benchmarks.campaign_holes import GROUNDS, ODD_BED, drill_campaign
from sklearn.metrics import adjusted_rand_score

import handlens
from handlens.holes.finding.clustering import cluster_hole
from handlens.holes.finding.search import MOST_SAMPLES_IN_A_MATRIX
from handlens.holes.grids import on_one_grid
from handlens.holes.hole import make_hole
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.holes.units import share_units


def scored(truth, labels):
    return adjusted_rand_score(truth[truth != ODD_BED], labels[truth != ODD_BED])


def k_means(holes, truth, signal):
    """The paper's comparison, on all the holes' samples together."""
    wavelength_nm, spectra, _ = on_one_grid([(hole.wavelength_nm, row) for hole in holes for row in hole.reflectance])
    step = -(-len(spectra) // MOST_SAMPLES_IN_A_MATRIX)
    together = make_hole(np.arange(len(spectra))[::step], wavelength_nm, spectra[::step])
    return scored(truth[::step], cluster_hole(together, signal=signal).labels)


def rand_index(logs, units, truth):
    """The adjusted Rand index by length, as every sample is a metre long."""
    codes = [unit.code if unit else "" for of_hole in units.of for unit in of_hole]
    return scored(truth, np.repeat(codes, [len(one.rows) for log in logs for one in log.domains]))


def score(ground, rng, peers):
    holes, truths = drill_campaign(ground, rng)
    logs, truth = [log_hole(scan_hole(hole), None, handlens.identify) for hole in holes], np.concatenate(truths)
    units, growing = share_units(logs), share_units(logs[:1])
    for count in range(2, len(logs) + 1):
        growing = share_units(logs[:count], known=growing.known)
    own = [
        rand_index(logs, units, truth),
        rand_index(logs, growing, truth),
        len(units.all) - len(set(truth) - {ODD_BED}),
    ]
    return own + [k_means(holes, truth, signal) if peers else np.nan for signal in ("reflectance", "hull")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--campaigns", type=int, default=10, help="of each ground")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    print("| Ground | Index | Worst | A hole at a time | Units too many | k-means | k-means on hull quotients |")
    for number, (name, ground) in enumerate(GROUNDS.items()):
        seeds = ([args.seed, number, campaign] for campaign in range(args.campaigns))
        rows = np.array([score(ground, np.random.default_rng(seed), not args.no_peers) for seed in seeds])
        whole, growing, extra, plain, hull = rows.mean(axis=0)
        cells = f"{whole:.3f} | {rows[:, 0].min():.3f} | {growing:.3f} | {extra:.1f} | {plain:.3f} | {hull:.3f}"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
