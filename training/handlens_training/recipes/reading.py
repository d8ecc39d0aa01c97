"""A recipe from its TOML file, checked so that no mistake waits for the middle of a run."""

import tomllib
from dataclasses import make_dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from handlens.errors import InputError
from handlens.identification.candidates import plain_name
from handlens.inference.outputs import NO_MINERAL
from handlens.inference.preprocessing import Preprocessing
from handlens.spectra.resample import WIDEST_STEP_NM
from handlens.text import read_text
from handlens.validation import structure
from handlens_training.recipes.recipe import (
    MOST_MINERALS,
    FieldAugmentation,
    PaperAugmentation,
    Recipe,
    check_mineral_names,
)

FORMAT_VERSION = 1
SHIPPED_FOLDER = Path(__file__).parent
_ARCHITECTURES = ("mlp_s", "mlp_m", "mlp_l", "cnn1d", "cnn2d")
# Four convolutions, each followed by pooling by three, leave nothing of a smaller image.
_SMALLEST_IMAGE_SIDE = 161
_MOST_EXAMPLES = 20_000_000
_WIDEST_FWHM_NM = 100
_AUGMENTATIONS = {"dominant": PaperAugmentation, "assemblage": FieldAugmentation}


def load_recipe(name_or_path: str) -> Recipe:
    path = _shipped().get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise InputError(f"{name_or_path}: no such recipe; the shipped ones are {', '.join(_shipped())}")
    try:
        return recipe_from(_read_table(path))
    except KeyError as error:
        raise InputError(f'{path}: not a usable recipe: it needs {error}, or a line base = "field"') from error
    except (AttributeError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a usable recipe: {error}") from error


def recipe_from(table: dict[str, Any]) -> Recipe:
    """Build and check a recipe from a TOML file's table, or from what a bundle records."""
    if table["heads"] not in _AUGMENTATIONS:
        raise ValueError(f"heads must be {' or '.join(_AUGMENTATIONS)}")
    # The heads decide which kind of augmentation the table must hold.
    kind = make_dataclass("Recipe", [("augmentation", _AUGMENTATIONS[table["heads"]])], bases=(Recipe,), frozen=True)
    recipe = Recipe(**vars(structure(table | {"instrument": table.get("instrument") or None}, kind)))
    _check(recipe)
    return recipe


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED_FOLDER.glob("*.toml"))}


def _read_table(path: Path) -> dict[str, Any]:
    """Read a recipe's table, merged with that of its base: a recipe with a base holds only what differs."""
    table = tomllib.loads(read_text(path, encoding=None))
    if (version := table.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"format_version is {version!r}, and this release reads the number {FORMAT_VERSION}")
    table["minerals"] = {plain_name(name): weight for name, weight in table.get("minerals", {}).items()}
    if not isinstance(table.get("only", []), list):
        raise ValueError('only must be a list, such as ["talc", "calcite"]')
    if (base_name := table.pop("base", None)) is None:
        return table
    if (base_name := plain_name(base_name)) not in _shipped():
        raise ValueError(f"base must be one of {', '.join(_shipped())}")
    base = _read_table(_shipped()[base_name])
    changed = {key: base[key] | value for key, value in table.items() if isinstance(base.get(key), dict)}
    merged = base | table | changed
    only = [plain_name(name) for name in merged.pop("only", merged["minerals"])]
    if unknown := set(only) - set(merged["minerals"]):
        raise ValueError(f"{min(unknown)!r} is in only, but not in [minerals]")
    merged["minerals"] = {name: weight for name, weight in merged["minerals"].items() if name in only and weight != 0}
    dropped = set(base["minerals"]) - set(merged["minerals"])
    if assemblages := merged["augmentation"].get("assemblages"):
        merged["augmentation"]["assemblages"] = [[m for m in names if m not in dropped] for names in assemblages]
    if soil_minerals := merged["augmentation"].get("soil_minerals"):
        merged["augmentation"]["soil_minerals"] = {m: row for m, row in soil_minerals.items() if m not in dropped}
    return merged


def _check(recipe: Recipe) -> None:
    optimiser = recipe.optimiser
    if not 0 < len(recipe.name) <= 100:
        raise ValueError("name must be one line of 1 to 100 characters")
    if not (0 < optimiser.batch_size <= recipe.examples <= _MOST_EXAMPLES and optimiser.epochs):
        raise ValueError(f"epochs and batch_size must be above zero, and examples from one batch to {_MOST_EXAMPLES:,}")
    if optimiser.dropout >= 1 or not optimiser.learning_rate:
        raise ValueError("the optimiser needs a learning_rate above 0 and a dropout below 1")
    if optimiser.consistency and recipe.heads != "assemblage":
        raise ValueError("consistency needs the heads of the field recipe")
    if not all(recipe.minerals.values()):
        raise ValueError("each of [minerals] needs a weight above zero")
    if not 2 <= len(recipe.outputs.minerals) <= MOST_MINERALS:
        raise ValueError(f"[minerals] must name from 2 to {MOST_MINERALS}")
    check_mineral_names(recipe.minerals)
    _check_shape(recipe.architecture, recipe.preprocessing)
    if isinstance(recipe.augmentation, FieldAugmentation):
        _check_rocks(recipe.augmentation, set(recipe.minerals))
    if (profile := recipe.instrument) and not (
        profile.low_nm < profile.high_nm
        and 0.1 <= profile.step_nm <= WIDEST_STEP_NM
        and profile.fwhm_nm <= _WIDEST_FWHM_NM
        and profile.noise
        and all(level < 1 for level in profile.noise)
    ):
        raise ValueError(
            f"[instrument] needs a range, a step from 0.1 to {WIDEST_STEP_NM:g} nm, "
            f"a fwhm_nm of at most {_WIDEST_FWHM_NM} and a list of noise"
        )


def _check_shape(architecture: str, preprocessing: Preprocessing) -> None:
    if architecture not in _ARCHITECTURES:
        raise ValueError(f"architecture must be one of {', '.join(_ARCHITECTURES)}")
    side = min(preprocessing.image or (0,))
    if side < _SMALLEST_IMAGE_SIDE if architecture == "cnn2d" else side:
        raise ValueError(
            f'cnn2d, and no other, takes features such as "hull_quotient 432x288", from {_SMALLEST_IMAGE_SIDE} a side'
        )
    if preprocessing.low_nm < 1000 or preprocessing.high_nm > 2500:
        raise ValueError("the range must lie within 1000-2500 nm")


def _check_rocks(augmentation: FieldAugmentation, minerals: set[str]) -> None:
    if len(augmentation.parts) != 3 or abs(sum(augmentation.parts) - 1) > 1e-9:
        raise ValueError("parts must be three chances that add up to 1")
    if set(augmentation.no_mineral) != set(NO_MINERAL):
        raise ValueError(f"no_mineral must weigh {', '.join(NO_MINERAL)}, each with zero or more")
    if not 0 < augmentation.weakest <= 0.7:
        raise ValueError("weakest must be above zero, and at most 0.7")
    if not all(len(row) == 2 and 0 < row[0] <= 1 and row[1] for row in augmentation.soil_minerals.values()):
        raise ValueError("each of soil_minerals needs a chance and a strength, both above zero")
    if unknown := set(chain(*augmentation.assemblages, augmentation.soil_minerals)) - minerals:
        raise ValueError(f"{min(unknown)!r} is in an assemblage or in soil_minerals, but not in [minerals]")
