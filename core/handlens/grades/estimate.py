"""An estimated grade, the reasons for withholding one, and both in words. It loads no numerical library."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, mode
from typing import Any, Self

HEADING = "Estimates, not assays"
# Each reason starts with its cause, which is all that the handheld's screen has room for.
UNPREDICTABLE = "the spectra cannot predict it"
UNLIKE = "unlike the calibration; assay this rock"
WET = "wetter than the calibration; dry the rock and scan again"
OTHER_INSTRUMENT = "another instrument; level it with handlens-train level"
POORLY_LEVELLED = "another instrument; even levelled, it is too unlike the calibration's"
BANDS_MISSING = "bands are missing; the calibration uses some that this scan lacks"
SATURATED = "saturated; take a new white and scan again"
BEYOND_THE_ASSAYS = "beyond the assayed range; assay this rock"
# Leaving out the richest or poorest rock would bias a mean, so little of it may be missing.
_MOST_SHARE_BEYOND_THE_ASSAYS = 0.1


@dataclass(frozen=True)
class Grade:
    """An estimate in the assays' unit. Nine assays in ten are expected between `low` and `high`."""

    value: float
    low: float
    high: float
    unit: str = ""

    def figures(self) -> tuple[str, str, str]:
        """The value, low and high as text, with no more decimals than the interval's width bears."""
        decimals = max(0, 1 - math.floor(math.log10(max(self.high - self.low, 1e-6))))
        return f"{self.value:.{decimals}f}", f"{self.low:.{decimals}f}", f"{self.high:.{decimals}f}"

    def __str__(self) -> str:
        value, low, high = self.figures()
        return f"~{value} {self.unit}".rstrip() + f" ({low} to {high})"


@dataclass(frozen=True)
class Estimates:
    """One spectrum's grades by element, and the identity of the grade file that gave them.

    A grade that is withheld is None, and has its reason in `withheld`.
    """

    grades: dict[str, Grade | None] = field(default_factory=dict)
    withheld: dict[str, str] = field(default_factory=dict)
    model: str = ""

    @property
    def given(self) -> dict[str, Grade]:
        return {name: grade for name, grade in self.grades.items() if grade}

    def describe_withheld(self) -> list[str]:
        """One phrase for each reason, such as "Ni, Fe: wet rock". What can never be estimated is not mentioned."""
        names_of: dict[str, list[str]] = {}
        for name, reason in self.withheld.items():
            names_of.setdefault(reason, []).append(name)
        return [f"{', '.join(names)}: {reason}" for reason, names in names_of.items() if reason != UNPREDICTABLE]

    def to_dict(self) -> dict[str, Any]:
        """The keys that an answer's JSON gains, which are none without a grade file."""
        grades = {name: grade and vars(grade).copy() for name, grade in self.grades.items()}
        return {"grades": grades, "grades_withheld": self.withheld, "grade_model": self.model} if grades else {}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        grades = {name: grade and Grade(**grade) for name, grade in saved.get("grades", {}).items()}
        return cls(grades, saved.get("grades_withheld", {}), saved.get("grade_model", ""))

    def to_row(self) -> dict[str, Any]:
        """The cells of a table's row, under the headings that `grade_columns` gives."""
        cells = [
            cell
            for grade in self.grades.values()
            for cell in ((grade.value, grade.low, grade.high, grade.unit) if grade else (None,) * 4)
        ]
        reasons = "; ".join(f"{name}: {reason}" for name, reason in self.withheld.items())
        return dict(zip(grade_columns([*self.grades]), [*cells, reasons, self.model], strict=True)) if cells else {}


NO_ESTIMATES = Estimates()


def grade_columns(elements: Sequence[str]) -> list[str]:
    """The headings of these elements' estimates, which cannot be mistaken for those of their assays."""
    columns = [f"estimated_{name}{part}" for name in elements for part in ("", "_low", "_high", "_unit")]
    return [*columns, "grades_withheld", "grade_model"] if columns else []


def mean_estimates(found: Sequence[Estimates], lengths_m: Sequence[float] | None = None) -> Estimates:
    """The mean grades of several spectra, by length if that is given, where at least half of them have one.

    Neighbours share their errors, so the limits are averaged too, and do not narrow. Grade files may differ in their
    units: only the commonest one counts.
    """
    if not (models := [one.model for one in found if one.grades]):
        return NO_ESTIMATES
    model, weights = mode(models), lengths_m or [1.0] * len(found)
    counted = [(one, weight) for one, weight in zip(found, weights, strict=True) if one.model == model]
    grades: dict[str, Grade | None] = dict.fromkeys(counted[0][0].grades)
    withheld = {}
    for name in grades:
        given = [(grade, weight) for one, weight in counted if (grade := one.grades.get(name))]
        shares = [weight for _, weight in given]
        beyond = sum(weight for one, weight in counted if one.withheld.get(name) == BEYOND_THE_ASSAYS)
        if beyond > _MOST_SHARE_BEYOND_THE_ASSAYS * sum(weights):
            withheld[name] = BEYOND_THE_ASSAYS
        elif given and sum(shares) >= sum(weights) / 2:
            means = (fmean([getattr(grade, part) for grade, _ in given], shares) for part in ("value", "low", "high"))
            value, low, high = map(rounded, means)
            grades[name] = Grade(value, low, high, given[0][0].unit)
        else:
            reasons = [one.withheld[name] for one, _ in counted if name in one.withheld]
            withheld[name] = mode(reasons or ["too few of the scans have an estimate"])
    return Estimates(grades, withheld, model)


def rounded(value: float) -> float:
    return float(f"{value:.5g}")
