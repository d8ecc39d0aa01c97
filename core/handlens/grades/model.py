"""A site's calibration, which estimates grades from spectra or says why it will not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handlens.arrays import Floats
from handlens.grades import estimate
from handlens.grades.estimate import Estimates, Grade, rounded
from handlens.grades.instruments import Levelling, Source
from handlens.grades.regression import Element, Predictor, Regression
from handlens.grades.treatments import Space, absorbance_on, water_depth

# How far past the assays an estimate may lie, as a share of their range. One scan varies more than a long interval.
_FURTHEST_EXTRAPOLATION = 0.5


@dataclass(frozen=True)
class Condition:
    """What is known of a spectrum besides its values."""

    instrument: str = ""
    saturated: bool = False
    looks_wet: bool = False  # to the mineral model


@dataclass(frozen=True)
class WaterLimits:
    """The `water_depth` beyond which a rock is wetter than the calibration's: any rock, and one that looks wet."""

    any_rock: float
    looking_wet: float


@dataclass(frozen=True, eq=False)
class GradeModel:
    """What a grade file holds. `sources` are the instruments that took the calibration's spectra."""

    name: str
    grid_nm: Floats
    spaces: dict[str, Space]  # by treatment
    elements: tuple[Element, ...]
    water: WaterLimits
    sources: tuple[Source, ...]
    levellings: tuple[Levelling, ...] = ()
    simulated: bool = False
    checksum: str = ""  # as read from the file

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.checksum[:12]}" + " (simulated)" * self.simulated

    @property
    def predictable(self) -> list[Element]:
        return [element for element in self.elements if element.regressions]

    def estimate(self, wavelength_nm: Floats, reflectance: Floats, conditions: Sequence[Condition]) -> list[Estimates]:
        """Estimate the grades of (n, bands) spectra on an ascending axis, with NaN where a band cannot be trusted."""
        absorbance = absorbance_on(self.grid_nm, wavelength_nm, reflectance)
        rows_of: dict[str, list[int]] = {}
        for row, condition in enumerate(conditions):
            rows_of.setdefault(condition.instrument, []).append(row)
        found: dict[int, Estimates] = {}
        for name, rows in rows_of.items():
            of_rows = self._of_one_source(
                Source.of(name, wavelength_nm), absorbance[rows], [conditions[r] for r in rows]
            )
            found |= zip(rows, of_rows, strict=True)
        return [found[row] for row in range(len(conditions))]

    def predict(self, absorbance: Floats) -> dict[str, tuple[Floats, Floats]]:
        """By element, the estimates for (n, grid) absorbance and their margins, with nothing withheld."""
        return self._predict({name: space.project(absorbance) for name, space in self.spaces.items()})

    @cached_property
    def _predictors(self) -> dict[Regression, Predictor]:
        regressions = (one for element in self.elements for one in element.regressions)
        return {one: one.predictor(self.spaces[one.treatment].anchors) for one in regressions}

    def _predict(self, projected: dict[str, tuple[Floats, Floats]]) -> dict[str, tuple[Floats, Floats]]:
        scores = {treatment: scores for treatment, (scores, _) in projected.items()}
        return {element.name: element.predict(self._predictors, scores) for element in self.predictable}

    def _of_one_source(self, source: Source, absorbance: Floats, conditions: list[Condition]) -> list[Estimates]:
        is_own = any(own.took(source) for own in self.sources)
        levelling = None if is_own else next((one for one in self.levellings if one.source.took(source)), None)
        faults = {
            estimate.SATURATED: np.array([condition.saturated for condition in conditions]),
            estimate.BANDS_MISSING: np.isnan(absorbance).any(axis=1),
            estimate.OTHER_INSTRUMENT: np.full(len(conditions), not (is_own or levelling)),
        }
        predicted = {}
        if is_own or levelling:
            absorbance = np.nan_to_num(absorbance)
            if levelling:
                absorbance = levelling.apply(self.grid_nm, absorbance)
            projected = {name: space.project(absorbance) for name, space in self.spaces.items()}
            limits = [self.water.looking_wet if one.looks_wet else self.water.any_rock for one in conditions]
            faults[estimate.WET] = water_depth(self.grid_nm, absorbance) > limits
            beyond = [space.is_beyond_reach(*projected[name]) for name, space in self.spaces.items()]
            faults[estimate.UNLIKE] = np.any(beyond, axis=0)
            predicted = self._predict(projected)
        found = []
        for row in range(len(conditions)):
            fault = next((reason for reason, holds in faults.items() if holds[row]), None)
            outcomes: dict[str, Grade | str] = {element.name: estimate.UNPREDICTABLE for element in self.elements}
            for element in self.predictable:
                outcomes[element.name] = fault or _grade(element, predicted[element.name], row, levelling)
            grades = {name: None if isinstance(one, str) else one for name, one in outcomes.items()}
            withheld = {name: one for name, one in outcomes.items() if isinstance(one, str)}
            found.append(Estimates(grades, withheld, self.identity))
        return found


def _grade(element: Element, predicted: tuple[Floats, Floats], row: int, levelling: Levelling | None) -> Grade | str:
    """The grade to give for one row of the estimates and their margins, or the reason to give none."""
    value, margin = (column[row] for column in predicted)
    if levelling:
        if element.name not in levelling.margins:
            return estimate.POORLY_LEVELLED
        margin = math.hypot(margin, levelling.margins[element.name])
    slack = _FURTHEST_EXTRAPOLATION * (element.highest - element.lowest)
    if not element.lowest - slack <= value <= element.highest + slack:
        return estimate.BEYOND_THE_ASSAYS
    least = 0 if element.lowest >= 0 else -math.inf
    most = 100 if element.unit == "%" and element.highest <= 100 else math.inf
    value, low, high = (rounded(min(max(one, least), most)) for one in (value, value - margin, value + margin))
    return Grade(value, low, high, element.unit)
