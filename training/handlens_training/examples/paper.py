"""The paper's augmentation: a change of brightness, a wavelength shift and noise in each channel."""

import numpy as np

from handlens.arrays import Floats
from handlens.inference.preprocessing import Preprocessing
from handlens.spectra.resample import interpolate_rows
from handlens_training.library import GRID_NM, Library
from handlens_training.recipes.recipe import PaperAugmentation, Recipe


def draw(library: Library, recipe: Recipe, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return features and one-hot targets."""
    assert isinstance(recipe.augmentation, PaperAugmentation)
    weights = library.weights() * [recipe.minerals[label] for label in library.labels]
    rows = rng.choice(len(library), count, p=weights / weights.sum())
    spectra = augment(GRID_NM, library.reflectance[rows], recipe.preprocessing.grid_nm, recipe.augmentation, rng)
    return features_of(spectra, recipe.preprocessing), one_hot(library[rows], recipe)


def augment(
    grid_nm: Floats, reflectance: Floats, at_nm: Floats, limits: PaperAugmentation, rng: np.random.Generator
) -> Floats:
    """Turn (n, grid_nm) reflectance into (n, at_nm)."""
    column = len(reflectance), 1
    spectra = interpolate_rows(grid_nm, reflectance, at_nm + rng.uniform(-limits.shift_nm, limits.shift_nm, column))
    spectra *= rng.uniform(1 - limits.gain, 1 + limits.gain, column)
    spectra *= 1 + rng.uniform(0, limits.noise, column) * rng.standard_normal(spectra.shape)
    return spectra


def features_of(spectra: Floats, preprocessing: Preprocessing) -> Floats:
    """The features of reflectance that is on the model's own grid."""
    plan = preprocessing.plan(preprocessing.grid_nm)
    assert plan is not None
    return plan.features(plan.resample(spectra))


def one_hot(library: Library, recipe: Recipe) -> Floats:
    targets: Floats = (library.labels[:, None] == np.array(recipe.labels)).astype(np.float32)
    return targets
