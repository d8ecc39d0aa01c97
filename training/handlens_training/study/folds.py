"""Training one fold of one row."""

from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.spectra.resample import interpolate_rows
from handlens_training.examples.paper import augment, features_of, one_hot
from handlens_training.library import Library
from handlens_training.networks.history import fingerprint
from handlens_training.networks.learner import Examples, Learner
from handlens_training.recipes.recipe import PaperAugmentation, Recipe
from handlens_training.study.measurements import STUDY_NM


def train_fold(recipe: Recipe, train: Library, test: Library, copies: int, seed: int, folder: Path) -> Learner:
    """Train one fold's network.

    The test measurements only draw the learning curve: every fold is scored after its last epoch.
    """
    settings = recipe.architecture, recipe.preprocessing, recipe.augmentation, recipe.optimiser, copies, seed
    learner = Learner(recipe, seed)
    learner.learn(
        lambda: augmented(train, recipe, copies, np.random.default_rng([seed, 0])),
        (features_of(shifted(test, recipe.preprocessing.grid_nm, 0), recipe.preprocessing), one_hot(test, recipe)),
        folder / f"{recipe.name}-{fingerprint(train, *settings)}.npz",
        recipe.name,
    )
    return learner


def augmented(measurements: Library, recipe: Recipe, copies: int, rng: np.random.Generator) -> Examples:
    assert isinstance(recipe.augmentation, PaperAugmentation)
    shape, limits = recipe.preprocessing, recipe.augmentation
    spectra = (augment(STUDY_NM, measurements.reflectance, shape.grid_nm, limits, rng) for _ in range(copies))
    return np.vstack([features_of(copy, shape) for copy in spectra]), np.tile(
        one_hot(measurements, recipe), (copies, 1)
    )


def shifted(measurements: Library, at_nm: Floats, error_nm: float) -> Floats:
    """Spectra with a wavelength error.

    As read by an instrument that is off by this much: too long for one measurement, too short for the next.
    """
    signs = np.resize([1, -1], (len(measurements), 1))
    return interpolate_rows(STUDY_NM, measurements.reflectance, at_nm + signs * error_nm)
