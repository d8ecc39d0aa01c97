"""A bundle, the current model and the classical methods, on the same specimens. None has learned from them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from handlens import identify
from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.identification.cleaning import Cleaner
from handlens.identification.minerals import group_of
from handlens.inference.model import Model
from handlens.inference.outputs import NO_MINERAL, UNNAMED_PREFIX
from handlens.inference.preprocessing import Preprocessing
from handlens_training.evaluation.baselines import BASELINES, Baseline
from handlens_training.evaluation.measures import WAVELENGTH_ERRORS_NM
from handlens_training.library import GRID_NM, Library, load_usgs
from handlens_training.own.false_alarms import FalseAlarms, measure_false_alarms
from handlens_training.own.labelled import Labelled, in_terms_of
from handlens_training.own.rocks import marks, specimens_in
from handlens_training.own.screening import fault_in
from handlens_training.own.training_set import as_library
from handlens_training.recipes.reading import load_recipe
from handlens_training.recipes.recipe import MOST_MINERALS

NEW, CURRENT = "This model", "Current model"
_MATCHED_RANGE = Preprocessing("reflectance", 1000, 2490, 2, 2050, 2385)


@dataclass(frozen=True)
class Call:
    """What a method says of one spectrum. All is None where it says nothing."""

    likeliest: str | None = None  # even where the answer is withheld
    name: str | None = None
    group: str | None = None
    confidence: float | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    model: Model
    current: Model
    spectra: list[Labelled]
    left_out: list[Labelled]  # of specimens that a model has learned from
    calls: dict[str, dict[int, list[Call]]]  # by method and added wavelength error, one for each of `spectra`
    false_alarms: list[FalseAlarms]  # of the model's own minerals


def evaluate(model: Model, current: Model, spectra: Sequence[Labelled], zip_path: Path) -> Evaluation:
    minerals = [name for name in model.bundle.outputs.minerals if not name.startswith(UNNAMED_PREFIX)]
    spectra = in_terms_of(minerals, spectra)
    if len({spectrum.labels[0] for spectrum in spectra}) > MOST_MINERALS:
        raise InputError(f"the labels name more than the limit of {MOST_MINERALS} minerals; are they the specimens?")
    usgs = load_usgs(zip_path, [*minerals, *load_recipe("field").labels])
    learned = _specimens_learned(model, spectra)
    seen = learned | _specimens_learned(current, spectra) | specimens_in(usgs, spectra)
    unseen = [spectrum for spectrum in spectra if spectrum.specimen not in seen]
    if not unseen:
        raise InputError(
            "a model has learned from every one of these specimens, so a score would flatter it: "
            "label more specimens, or fit with a larger --hold-out"
        )
    # The classical methods get what the model had.
    pure = [s for s in spectra if s.specimen in learned and len(s.labels) == 1 and s.labels[0] in minerals]
    taught = [spectrum for spectrum in pure if not fault_in(spectrum, model.bundle.preprocessing)]
    references = usgs[np.isin(usgs.labels, minerals)] + as_library(taught)
    methods: dict[str, Callable[[Floats, Floats, float | None], list[Call]]] = {
        NEW: partial(_model_calls, model),
        CURRENT: partial(_model_calls, current),
    }
    methods |= {name: _Matching(make, references).calls for name, make in BASELINES.items() if len(references)}
    calls = {name: {error: [Call()] * len(unseen) for error in WAVELENGTH_ERRORS_NM} for name in methods}
    for rows in tqdm(_alike(unseen), "Scoring", leave=False, disable=None):
        for error_nm in WAVELENGTH_ERRORS_NM:
            moved = [_with_error(unseen[row], error_nm if row % 2 else -error_nm) for row in rows]
            reflectance = np.array([spectrum.reflectance for spectrum in moved])
            for name, method in methods.items():
                found = method(moved[0].wavelength_nm, reflectance, moved[0].wavelength_error_nm)
                for row, call in zip(rows, found, strict=True):
                    calls[name][error_nm][row] = call
    left_out = [spectrum for spectrum in spectra if spectrum.specimen in seen]
    return Evaluation(model, current, unseen, left_out, calls, measure_false_alarms(model, zip_path))


def is_rock(spectrum: Labelled) -> bool:
    return spectrum.labels[0] not in NO_MINERAL


def _specimens_learned(model: Model, spectra: Sequence[Labelled]) -> set[str]:
    known = set(model.bundle.training.get("own", {}).get("marks", ()))
    return {spectrum.specimen for spectrum in spectra if known and not known.isdisjoint(marks(spectrum))}


def _alike(spectra: list[Labelled]) -> list[list[int]]:
    """Rows that have the same bands, and so can be scored in one call."""
    rows = defaultdict(list)
    for row, s in enumerate(spectra):
        rows[s.wavelength_nm.tobytes(), np.isnan(s.reflectance).tobytes(), s.wavelength_error_nm].append(row)
    return list(rows.values())


def _with_error(spectrum: Labelled, error_nm: float) -> Labelled:
    """The spectrum with a further wavelength error.

    As read on the same axis by an instrument that is off by this much more, and is not known to be calibrated.
    """
    measured = np.isfinite(spectrum.reflectance)
    if not error_nm or not measured.any():
        return spectrum
    axis_nm = spectrum.wavelength_nm
    moved = np.interp(axis_nm + error_nm, axis_nm[measured], spectrum.reflectance[measured])
    return replace(spectrum, reflectance=np.where(measured, moved, np.nan), wavelength_error_nm=None)


def _model_calls(model: Model, wavelength_nm: Floats, reflectance: Floats, error_nm: float | None) -> list[Call]:
    calls = []
    for answer in identify(wavelength_nm, reflectance, model=model, wavelength_error_nm=error_nm):
        shown = [(first.name, first.group, first.confidence) for first in answer.minerals[:1]]
        calls.append(Call(next(iter(answer.scores), None), *(shown[0] if shown else ())))
    return calls


class _Matching:
    """A classical method, set up anew for each range that the spectra cover."""

    def __init__(self, make: Callable[..., Baseline], references: Library) -> None:
        self._make, self._references = make, references
        self._for_range = lru_cache(8)(self._set_up)

    def calls(self, wavelength_nm: Floats, reflectance: Floats, _error_nm: float | None) -> list[Call]:
        return [self._call(wavelength_nm, spectrum) for spectrum in Cleaner(wavelength_nm).clean(reflectance)[0]]

    def _call(self, wavelength_nm: Floats, spectrum: Floats) -> Call:
        measured = np.isfinite(spectrum)
        if (plan := _MATCHED_RANGE.plan(wavelength_nm[measured])) is None:
            return Call()
        name = str(self._for_range(plan.measured_nm.tobytes()).name(plan.resample(spectrum[None, measured]))[0])
        return Call(name, name, group_of(name))

    def _set_up(self, grid: bytes) -> Baseline:
        grid_nm, references = np.frombuffer(grid), self._references
        return self._make(grid_nm, references.reflectance[:, np.searchsorted(GRID_NM, grid_nm)], references.labels)
