"""F1 of the default scan beside tuned ruptures, on simulated holes of many characters.

python -m benchmarks.boundaries_accuracy [--holes 200] [--seed 7] [--uniform 400]
"""

import argparse

import numpy as np
from benchmarks.boundaries_holes import CHARACTERS, Character, drill, scorer

import handlens


def contacts_in(hole: scorer.Hole, character: Character) -> list:
    intervals_m = np.column_stack([hole.edges_m[:-1], hole.edges_m[1:]])
    return handlens.find_boundaries(intervals_m, character.probe.wavelength_nm, hole.spectra)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--holes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--uniform", type=int, metavar="HOLES", help="Only count splits, in this many uniform holes.")
    options = parser.parse_args()
    if options.uniform:
        for name in ("correlated neighbours", "patchy rock", "10% strays"):
            rng = np.random.default_rng(options.seed)
            holes = (drill(CHARACTERS[name], rng, uniform_share=1) for _ in range(options.uniform))
            print(f"{name}: {np.mean([bool(contacts_in(hole, CHARACTERS[name])) for hole in holes]):.1%} split")
        return
    print("| Holes | F1 | F1, ruptures | Uniform split | Uniform split, ruptures | Called gradual |")
    print("|---|---|---|---|---|---|")
    for name, character in CHARACTERS.items():
        rng = np.random.default_rng(options.seed)
        holes = [drill(character, rng) for _ in range(options.holes)]
        found = [contacts_in(hole, character) for hole in holes]
        ours = scorer.score(holes, [[contact.index for contact in contacts] for contacts in found])
        peer = scorer.score(holes, [scorer.kernel_pelt(hole) for hole in holes])
        gradual = np.mean([contact.character == "gradual" for contacts in found for contact in contacts])
        print(
            f"| {name} | {ours['f1']:.3f} | {peer['f1']:.3f} | {ours['uniform_holes_split']:.0%} "
            f"| {peer['uniform_holes_split']:.0%} | {gradual:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
