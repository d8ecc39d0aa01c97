"""The rows of the study's tables: what each trains, on which split, and with how much effort."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from handlens.arrays import Bools
from handlens.inference.preprocessing import Preprocessing
from handlens_training.library import Library
from handlens_training.recipes.reading import load_recipe
from handlens_training.recipes.recipe import PaperAugmentation, Recipe
from handlens_training.study.measurements import FOLDS, MEASUREMENTS, folds_by_measurement, turns

NETWORKS = ("MLP_S", "MLP_M", "MLP_L", "CNN1d", "CNN2d", "CNN2d_Hi")
AUGMENTATIONS = {1: PaperAugmentation(0.1, 10, 0.01), 2: PaperAugmentation(0.05, 5, 0.005)}
_IMAGES = {"CNN2d": " 432x288", "CNN2d_Hi": " 1773x229"}
_FIRST_NINE = (
    "alunite", "dickite", "dolomite", "gibbsite", "gypsum", "kaolinite", "montmorillonite", "muscovite", "natrolite",
)  # fmt: skip
# Of 20 measurements the paper trains on 15, and of 30 on 20.
_TRAINED_ON = {20: 15, 30: 20}


@dataclass(frozen=True)
class Effort:
    epochs: int
    batch_size: int
    copies: int = 50  # augmented spectra per measurement
    folds: int = FOLDS  # how many of the five are run


# The paper does not say how long it trains. These reach the epochs that its tables 7 and 8 report.
FULL = {
    "MLP_S": Effort(24, 128),
    "MLP_M": Effort(120, 128),
    "MLP_L": Effort(125, 128),
    "CNN1d": Effort(180, 128),
    "CNN2d": Effort(20, 32),
    "CNN2d_Hi": Effort(20, 32),
}
PRESETS = {
    "full": FULL,
    "cpu": {
        "MLP_S": FULL["MLP_S"],
        "MLP_M": Effort(8, 128, folds=1),
        "MLP_L": Effort(8, 128, folds=1),
        "CNN1d": Effort(2, 32, copies=10, folds=1),
        "CNN2d": Effort(3, 2, copies=1, folds=1),
        "CNN2d_Hi": Effort(1, 1, copies=1, folds=1),
    },
}


@dataclass(frozen=True)
class Row:
    network: str
    hull: bool
    augmentation: int
    split: str  # "measurement", "specimen" or "hold-out"
    minerals: int
    measurements: int = MEASUREMENTS

    @property
    def name(self) -> str:
        hull = "hull" if self.hull else "plain"
        return f"{self.network}-{hull}-type{self.augmentation}-{self.split}-{self.minerals}x{self.measurements}"

    def recipe(self, effort: Effort) -> Recipe:
        paper = load_recipe("paper")
        names = {9: _FIRST_NINE, 23: [name for name in paper.minerals if name != "vermiculite"], 24: paper.labels}
        # Without the hull quotient, table 2 has 1701 inputs and table 3 has 1601.
        range_nm = (1000, 2400) if self.hull else (800 if self.network.startswith("MLP") else 900, 2500)
        features = ("hull_quotient" if self.hull else "reflectance") + _IMAGES.get(self.network, "")
        return replace(
            paper,
            name=self.name,
            architecture=self.network.lower().removesuffix("_hi"),
            minerals=dict.fromkeys(names[self.minerals], 1),
            preprocessing=Preprocessing(features, *range_nm, 1, *range_nm),
            augmentation=AUGMENTATIONS[self.augmentation],
            optimiser=replace(paper.optimiser, epochs=effort.epochs, batch_size=effort.batch_size),
        )

    def splits(self, measurements: Library, effort: Effort, seed: int) -> list[tuple[Library, Library]]:
        """The measurements to train on and to test on, for each fold that is run."""
        rng, turn = np.random.default_rng(seed), turns(measurements)
        used = np.isin(measurements.labels, self.recipe(effort).labels) & (turn < self.measurements)
        tested: list[Bools] = [turn >= _TRAINED_ON[self.measurements]]
        if self.split != "hold-out":
            by_specimen = self.split == "specimen"
            fold_of = measurements.folds(FOLDS, rng) if by_specimen else folds_by_measurement(measurements, rng)
            tested = [fold_of == fold for fold in range(effort.folds)]
        return [(measurements[used & ~test], measurements[used & test]) for test in tested]


def rows_of(network: str) -> list[Row]:
    """The rows of the study's tables.

    The paper pairs the hull quotient with type 2 and 24 minerals, and plain reflectance with type 1 and 23.
    """
    rows = [Row(network, True, 2, split, 24) for split in ("measurement", "specimen")]
    if network != "CNN2d_Hi":
        rows += [Row(network, False, 1, split, 23) for split in ("measurement", "specimen")]
        rows += [Row(network, False, 1, "hold-out", 9, 20)]
    if network == "MLP_S":
        # The paper changes several things at once. These rows change one at a time.
        rows += [Row(network, hull, kind, "hold-out", 24) for hull, kind in product((False, True), AUGMENTATIONS)]
        rows += [Row(network, hull, kind, "hold-out", 24, 20) for hull, kind in ((False, 1), (True, 2))]
    return rows
