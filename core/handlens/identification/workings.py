"""Measuring an answer's indices, evidence and alteration from its spectrum, each when it is first read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from handlens.arrays import Floats
from handlens.identification.alteration import Rule, suggest
from handlens.identification.answer import Basis
from handlens.identification.decision import Verdict
from handlens.identification.evidence import measure_evidence
from handlens.identification.findings import Alteration, Band, Mineral, Scalars
from handlens.identification.minerals import group_of, is_in
from handlens.identification.own_indices import OwnIndex, measure_own
from handlens.identification.readings import Spectrum
from handlens.identification.scalars import Found, measure_scalars
from handlens.inference.outputs import UNNAMED_PREFIX
from handlens.spectra.noise import Noise, estimate_noise

# Two laboratory instruments differ by about this on one sample.
_BEST_CALIBRATION_NM = 1.0
_RUNNERS_UP, _WEAKEST_RUNNER_UP = 3, 0.02
_UNUSABLE = ("too_dark", "noisy", "saturated")


@dataclass(frozen=True, eq=False)
class Setting:
    """What the answers of one call have in common."""

    classes: Sequence[str]
    wavelength_nm: Floats
    wavelength_error_nm: float | None
    rules: Sequence[Rule] | None
    preset: str | None = None
    indices: Sequence[OwnIndex] = ()


class Workings(Basis):
    """The basis of a fresh answer. Indices take thirty times as long as names, so nothing is measured unasked."""

    def __init__(self, setting: Setting, verdict: Verdict, reflectance: Floats) -> None:
        self._setting, self._verdict, self._reflectance = setting, verdict, reflectance

    @cached_property
    def scores(self) -> dict[str, float]:
        if self._verdict.scores is None:
            return {}
        ranked = sorted(zip(self._verdict.scores.tolist(), self._setting.classes, strict=True), reverse=True)
        return {name: score for score, name in ranked if not name.startswith(UNNAMED_PREFIX)}

    @cached_property
    def runners_up(self) -> dict[str, float]:
        named = {mineral.name for mineral in self._verdict.minerals}
        # The network's guess between the iron oxides rests on nothing that tells them apart.
        others = (item for item in self.scores.items() if item[0] not in named and group_of(item[0]) != "iron oxide")
        return {name: score for name, score in islice(others, _RUNNERS_UP) if score >= _WEAKEST_RUNNER_UP}

    @cached_property
    def evidence(self) -> list[Band]:
        references = map(self.reference_mineral, self._verdict.minerals)
        return [band for name in references for band in measure_evidence(name, *self.spectrum, self._noise.total)]

    @cached_property
    def alteration(self) -> Alteration | None:
        return suggest(self._verdict.minerals, self._setting.rules, self._setting.preset, self._verdict.hidden)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        measured = np.isfinite(self._reflectance)
        return self._setting.wavelength_nm[measured], self._reflectance[measured].clip(1e-3)

    def reference_mineral(self, mineral: Mineral) -> str:
        if not mineral.name and self._verdict.scores is not None and self._found(mineral).member == "sulfate":
            return "bloedite"  # typical of those that the model cannot name
        return super().reference_mineral(mineral)

    def _found(self, mineral: Mineral) -> Found:
        """The mineral with its likeliest member, which for a group alone may have no name in the model."""
        assert self._verdict.scores is not None
        scores, classes = self._verdict.scores, tuple(self._setting.classes)
        members = ((scores[place], classes[place]) for place in _places_in(mineral.group, classes))
        member = mineral.name or max(members, default=(0, mineral.group))[1]
        return Found(member.removeprefix(UNNAMED_PREFIX), mineral.group, mineral.share, bool(mineral.name))

    @cached_property
    def _noise(self) -> Noise:
        return estimate_noise(*self.spectrum)

    @cached_property
    def indices(self) -> Scalars:
        found, own = [self._found(mineral) for mineral in self._verdict.minerals], self._setting.indices
        error_nm = max(self._setting.wavelength_error_nm or 0, _BEST_CALIBRATION_NM)
        scalars, hidden = Scalars(), [self._found(mineral) for mineral in self._verdict.hidden]
        if found:
            scalars = measure_scalars(
                found, Spectrum(*self.spectrum, self._noise, error_nm), self._verdict.flags, hidden
            )
        if self._verdict.status in _UNUSABLE:
            scalars.withhold(
                f"the scan is {self._verdict.status.replace('_', ' ')}", *(key for one in own for key in one.keys)
            )
        elif own:
            measure_own(scalars, own, *self.spectrum, error_nm, found, "wet" in self._verdict.flags)
        return scalars


@lru_cache(maxsize=256)  # the answers of a file ask for the same few groups
def _places_in(group: str, classes: tuple[str, ...]) -> list[int]:
    """Which of a model's classes belong to this group or family."""
    return [place for place, name in enumerate(classes) if is_in(name.removeprefix(UNNAMED_PREFIX), group)]
