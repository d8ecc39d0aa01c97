"""USGS and a user's spectra as one library, with the recipe fitted to what they and the instrument cover."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from handlens.errors import InputError
from handlens.identification.minerals import GROUPS, has_own_band
from handlens.inference.outputs import UNNAMED_PREFIX
from handlens.spectra.resample import blur
from handlens_training.examples.endmembers import BROAD_MINERALS
from handlens_training.examples.sensors import END_SLACK_NM, added_blur_nm
from handlens_training.library import GRID_NM, Library, library_of, load_usgs, on_grid
from handlens_training.own import own_bands
from handlens_training.own.false_alarms import new_minerals
from handlens_training.own.labelled import Labelled
from handlens_training.own.ordinary_ground import load_ingredients
from handlens_training.own.ranges import settle_range
from handlens_training.own.rocks import marks
from handlens_training.own.screening import measured, screen
from handlens_training.recipes.reading import load_recipe
from handlens_training.recipes.recipe import Recipe


@dataclass(frozen=True, eq=False)
class TrainingSet:
    recipe: Recipe
    library: Library
    own: list[Labelled]  # those that are in the library
    notes: list[str]  # for the user: what was used, and what was not

    @property
    def record(self) -> dict[str, Any]:
        """What a bundle keeps of the user's spectra."""
        return {
            "spectra": len(self.own),
            "specimens": len({spectrum.specimen for spectrum in self.own}),
            "simulated": sum(spectrum.simulated for spectrum in self.own),
            "labels": sorted({spectrum.labels[0] for spectrum in self.own}),
            "marks": sorted({mark for spectrum in self.own for mark in marks(spectrum)}),
        }


def gather(
    zip_path: Path,
    recipe: Recipe,
    spectra: Sequence[Labelled],
    skipped: Collection[str],
    hold_out: float,
    seed: int,
    *,
    narrow: bool = False,
) -> TrainingSet:
    """Screen the user's spectra, and join those that are not held out to USGS's.

    `hold_out` is the share of each mineral's own specimens that is kept back for `evaluate`. `narrow` cuts the
    model's range to what every spectrum covers, in place of leaving the short ones out.
    """
    recipe, new = _for_its_instrument(recipe), new_minerals(recipe.minerals)
    usable, notes = screen(spectra, recipe, skipped)
    recipe, usable, range_notes = settle_range(usable, recipe, new, narrow=narrow)
    usgs, usable, band_notes = _with_own_bands(zip_path, recipe, _usgs_for(recipe, zip_path), usable)
    notes += range_notes + band_notes
    held = _held_out(usable, hold_out, np.random.default_rng(seed))
    own = [spectrum for spectrum in usable if spectrum.specimen not in held]
    for label in sorted({spectrum.labels[0] for spectrum in usable}):
        used, every = ({s.specimen for s in group if s.labels == (label,)} for group in (own, usable))
        notes.append(f"{label}: {len(used)} of your specimens to learn from, {len(every - used)} held out")
    library = usgs + as_library(own)
    # Adding nacrite leaves no record for "other kaolin".
    kept = {m: weight for m, weight in recipe.minerals.items() if m in library.labels or not _is_rest_of_group(m)}
    recipe = replace(recipe, minerals=kept)
    if missing := set(recipe.labels) - set(library.labels):
        raise InputError(f"neither {zip_path} nor your labels give a usable spectrum of {', '.join(sorted(missing))}")
    return TrainingSet(recipe, library, own, notes)


def as_library(spectra: Sequence[Labelled]) -> Library:
    rows = []
    for spectrum in spectra:
        curve = on_grid(*measured(spectrum))
        # Training blurs every record as an instrument would. This one has been through that already.
        sharpened = curve**2 / blur(GRID_NM, curve, added_blur_nm(spectrum.fwhm_nm))
        rows.append((spectrum.title, spectrum.labels[0], f"own {spectrum.specimen}", sharpened))
    return library_of(rows)


def _with_own_bands(
    zip_path: Path, recipe: Recipe, usgs: Library, spectra: list[Labelled]
) -> tuple[Library, list[Labelled], list[str]]:
    """USGS's records and the user's spectra, less those of a new mineral that show only ordinary ground, and notes."""
    minerals = list(filter(own_bands.must_have_own_bands, new_minerals(recipe.minerals)))
    # The paper's network names every spectrum, barren or not.
    if not minerals or recipe.heads != "assemblage":
        return usgs, spectra, []
    records = np.flatnonzero(np.isin(usgs.labels, minerals))
    suspects = [spectrum for spectrum in spectra if spectrum.labels[0] in minerals]
    both = usgs[records] + as_library(suspects)
    ingredients = load_ingredients(zip_path, load_recipe("field").minerals)
    ordinary = own_bands.is_ordinary(both, ingredients, recipe.preprocessing)
    own_bands.refuse_if_mostly_ordinary(both, ordinary)
    unfit = set(compress(suspects, ordinary[records.size :]))
    return (
        usgs[np.delete(np.arange(len(usgs)), records[ordinary[: records.size]])],
        [spectrum for spectrum in spectra if spectrum not in unfit],
        [f"Left out {title}: {own_bands.REASON}" for title in both.titles[ordinary]],
    )


def _usgs_for(recipe: Recipe, zip_path: Path) -> Library:
    """USGS's records for a recipe.

    A mineral that the recipe drops is taught as one to decline, or it would get its nearest neighbour's name.
    """
    dropped = set(load_recipe("field").minerals if recipe.heads == "assemblage" else ()) - set(recipe.minerals)
    declined = [name for name in dropped if name not in BROAD_MINERALS and has_own_band(name, GRID_NM[0])]
    library = load_usgs(zip_path, [*recipe.labels, *declined])
    return replace(library, labels=np.where(np.isin(library.labels, declined), "not_in_library", library.labels))


def _is_rest_of_group(mineral: str) -> bool:
    return mineral.startswith(UNNAMED_PREFIX) and mineral.removeprefix(UNNAMED_PREFIX) in GROUPS


def _for_its_instrument(recipe: Recipe) -> Recipe:
    """Narrow a recipe to its instrument's range.

    Such a model has seen no other range, and so declines a scan that covers less.
    """
    if (profile := recipe.instrument) is None:
        return recipe
    if recipe.heads != "assemblage":
        raise InputError("only a recipe based on field can be fitted to an instrument")
    recipe = recipe.within(profile.low_nm, profile.high_nm)
    shape = recipe.preprocessing
    low_nm = min(max(shape.low_nm, profile.low_nm + END_SLACK_NM), shape.needed_low_nm)
    high_nm = max(min(shape.high_nm, profile.high_nm - END_SLACK_NM), shape.needed_high_nm)
    return replace(recipe, preprocessing=replace(shape, needed_low_nm=low_nm, needed_high_nm=high_nm))


def _held_out(spectra: list[Labelled], share: float, rng: np.random.Generator) -> set[str]:
    """The specimens that are kept back. The count is rounded down, so that every mineral keeps some."""
    specimens: dict[str, set[str]] = defaultdict(set)
    for spectrum in spectra:
        specimens[spectrum.labels[0]].add(spectrum.specimen)
    held: set[str] = set()
    for _, names in sorted(specimens.items()):
        for name in rng.permutation(sorted(names)).tolist():
            # A rock may have scans of two minerals.
            if all(len(of & held) < int(share * len(of)) for of in specimens.values() if name in of):
                held.add(name)
    return held
