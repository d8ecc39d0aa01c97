"""Which of a user's spectra a model can safely learn from."""

import difflib
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from handlens import identify, load_model
from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.identification.candidates import plain_name
from handlens.identification.cleaning import Cleaner
from handlens.identification.minerals import is_only_a_group
from handlens.identification.quality import faults, saturated_rows
from handlens.inference.outputs import NO_MINERAL
from handlens.inference.preprocessing import Preprocessing
from handlens.spectra.hull import hull_quotient
from handlens.spectra.resample import WIDEST_STEP_NM, blur
from handlens_training.library import GRID_NM, on_grid
from handlens_training.own.labelled import Labelled, in_terms_of
from handlens_training.recipes.recipe import Recipe

_NO_BAND = "it shows no band that tells it from barren rock"
# Any rock may hold water, so its two bands tell nothing.
_DRY = (abs(GRID_NM - 1445) > 115) & (abs(GRID_NM - 1930) > 150) & (GRID_NM < 2440)
_LEAST_DEPTH = 0.02


def screen(spectra: Sequence[Labelled], recipe: Recipe, skipped: Collection[str]) -> tuple[list[Labelled], list[str]]:
    """Return the spectra that a model can learn from, under the recipe's names, and notes on the rest."""
    usable, notes, reasons, bandless = [], [], Counter[str](), Counter[str]()
    unknown: dict[str, str] = {}
    for given, spectrum in zip(spectra, in_terms_of(recipe.minerals, spectra), strict=True):
        label = spectrum.labels[0]
        if len(spectrum.labels) > 1:
            reasons["of mixtures, which only evaluate uses"] += 1
        elif unwanted := [name for name in map(plain_name, (*given.labels, label)) if name in skipped]:
            reasons[f"labelled {unwanted[0]}"] += 1
        elif label not in recipe.labels and (is_only_a_group(label) or label in NO_MINERAL):
            reasons[f"labelled {label}"] += 1
        elif label not in recipe.labels:
            unknown.setdefault(label, spectrum.title)
        elif fault := fault_in(spectrum, recipe.preprocessing):
            notes.append(f"Left out {spectrum.title}: {fault}")
        elif label not in NO_MINERAL and _looks_barren(spectrum):
            bandless[label] += 1
            notes.append(f"Left out {spectrum.title}: {_NO_BAND}")
        else:
            usable.append(spectrum)
    if unknown:
        raise InputError(_about_unknown(unknown, recipe))
    # The few that remain would show only their hosts, and a new mineral has no other spectra to outweigh them.
    banded = Counter(spectrum.labels[0] for spectrum in usable)
    if blank := (bandless - banded).keys() - set(load_model().bundle.outputs.minerals):
        raise InputError(
            f"{min(blank)} cannot be taught: in most of your spectra {_NO_BAND}; --skip it, and do not add it"
        )
    if spectra and not usable:
        raise InputError(f"none of your spectra can be trained on: {(notes or [f'they are {min(reasons)}'])[0]}")
    return usable, notes + [f"Left out {count} spectra {reason}" for reason, count in reasons.items()]


def _about_unknown(titles: dict[str, str], recipe: Recipe) -> str:
    """The message for labels that the recipe lacks, from the first spectrum's title for each.

    Naming them together saves a run for each.
    """
    label, *others = titles
    nearest = difflib.get_close_matches(label, recipe.labels, 1, 0.8)
    hint = f"did you mean {nearest[0]}? If not, " if nearest else ""
    hint += "teach it with --add, or drop it with --skip"
    also = f". Nor has it {textwrap.shorten(', '.join(others), 200, placeholder=' ...')}" if others else ""
    return f"{titles[label]}: the recipe has no mineral {label!r}; {hint}{also}"


def _looks_barren(spectrum: Labelled) -> bool:
    status = identify(spectrum.wavelength_nm, spectrum.reflectance).status
    if status in ("identified", "featureless"):
        return bool(status == "featureless")
    curve = blur(GRID_NM, on_grid(*measured(spectrum)), 25)
    return bool(hull_quotient(GRID_NM[_DRY], curve[_DRY]).min() > 1 - _LEAST_DEPTH)


def measured(spectrum: Labelled) -> tuple[Floats, Floats]:
    """A spectrum as identification sees it: without detector steps, impossible values and sunlight's noise."""
    cleaned = Cleaner(spectrum.wavelength_nm).clean(spectrum.reflectance[None])[0][0]
    kept = np.isfinite(cleaned) & (spectrum.wavelength_nm > GRID_NM[0] - WIDEST_STEP_NM)
    kept &= spectrum.wavelength_nm < GRID_NM[-1] + WIDEST_STEP_NM
    return spectrum.wavelength_nm[kept], cleaned[kept]


def fault_in(spectrum: Labelled, shape: Preprocessing) -> str | None:
    """Why nothing can be learned from a spectrum, or None."""
    wavelength_nm, reflectance = measured(spectrum)
    if saturated_rows(spectrum.reflectance[None]):
        return "it is saturated, or in percent"
    if (plan := shape.plan(wavelength_nm)) is None:
        return f"it does not cover {shape.needed_low_nm:g}-{shape.needed_high_nm:g} nm"
    if np.diff(plan.measured_nm).max() > WIDEST_STEP_NM:
        return "it has a gap, or sunlight's noise"
    (fault,), _ = faults(plan.measured_nm, plan.resample(reflectance[None]))
    return fault and f"it is {fault.replace('_', ' ')}"
