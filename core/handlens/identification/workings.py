"""Measuring answers' indices, evidence and alteration from their spectra, each when it is first read."""

from collections import defaultdict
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
from handlens.identification.scalars.found import Found, Rock
from handlens.identification.scalars.measuring import measure_scalars
from handlens.identification.scalars.readings import Scans
from handlens.inference.outputs import UNNAMED_PREFIX
from handlens.spectra.noise import estimate_noise

# Two laboratory instruments differ by about this on one sample.
_BEST_CALIBRATION_NM = 1.0
_RUNNERS_UP, _WEAKEST_RUNNER_UP = 3, 0.02
_UNUSABLE = ("too_dark", "noisy", "saturated")


@dataclass(frozen=True, eq=False)
class Setting:
    """What the answers of one call have in common."""

    classes: tuple[str, ...]
    wavelength_error_nm: float | None
    rules: Sequence[Rule] | None
    preset: str | None = None
    indices: Sequence[OwnIndex] = ()


class Workings(Basis):
    """The basis of a fresh answer, which is one row of its `Block`."""

    def __init__(self, block: "Block", row: int) -> None:
        self._block, self._row = block, row

    @property
    def _verdict(self) -> Verdict:
        return self._block.verdicts[self._row]

    @property
    def _setting(self) -> Setting:
        return self._block.setting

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

    @property
    def indices(self) -> Scalars:
        return self._block.indices[self._row]

    @property
    def evidence(self) -> list[Band]:
        return self._block.evidence[self._row]

    @cached_property
    def alteration(self) -> Alteration | None:
        verdict, setting = self._verdict, self._setting
        return suggest(verdict.minerals, setting.rules, setting.preset, verdict.hidden)

    @property
    def spectrum(self) -> tuple[Floats, Floats]:
        return self._block.wavelength_nm.copy(), self._block.reflectance[self._row].copy()

    def reference_mineral(self, mineral: Mineral) -> str:
        return _reference(mineral, self._verdict, self._setting.classes)


class Block:
    """Spectra that have the same bands, with their verdicts. Indices and evidence are measured for all at once.

    They take longer than names, so neither is measured until one of the answers is asked for it.
    """

    def __init__(self, setting: Setting, wavelength_nm: Floats, spectra: Floats, verdicts: Sequence[Verdict]) -> None:
        self.setting, self.wavelength_nm, self.verdicts = setting, wavelength_nm, verdicts
        self.reflectance = spectra.clip(1e-3)

    @cached_property
    def indices(self) -> list[Scalars]:
        rocks = [self._rock(verdict) for verdict in self.verdicts]
        shown = [rock for rock in rocks if rock.minerals]
        measured = iter(measure_scalars(shown, self._scans) if shown else ())
        scalars = [next(measured) if rock.minerals else Scalars() for rock in rocks]
        if self.setting.indices:
            self._add_own_indices(scalars, rocks)
        return scalars

    @cached_property
    def evidence(self) -> list[list[Band]]:
        classes = self.setting.classes
        references = [[_reference(one, verdict, classes) for one in verdict.minerals] for verdict in self.verdicts]
        places_of: dict[str, list[int]] = defaultdict(list)
        for place, row in enumerate(self._identified):
            for name in references[row]:
                places_of[name].append(place)
        found: dict[tuple[int, str], list[Band]] = {}
        for name, places in places_of.items():
            scans = self._scans[np.array(places)]
            measured = measure_evidence(name, self.wavelength_nm, scans.reflectance, scans.noise.total)
            found |= {(self._identified[place], name): bands for place, bands in zip(places, measured, strict=True)}
        return [[band for name in names for band in found[row, name]] for row, names in enumerate(references)]

    @cached_property
    def _identified(self) -> list[int]:
        return [row for row, verdict in enumerate(self.verdicts) if verdict.minerals]

    @cached_property
    def _scans(self) -> Scans:
        """The rows that are `_identified`."""
        spectra = self.reflectance[self._identified]
        return Scans(self.wavelength_nm, spectra, estimate_noise(self.wavelength_nm, spectra), self._error_nm)

    @property
    def _error_nm(self) -> float:
        return max(self.setting.wavelength_error_nm or 0, _BEST_CALIBRATION_NM)

    def _add_own_indices(self, scalars: list[Scalars], rocks: list[Rock]) -> None:
        own, rows = self.setting.indices, []
        for row, verdict in enumerate(self.verdicts):
            if verdict.status in _UNUSABLE:
                reason = f"the scan is {verdict.status.replace('_', ' ')}"
                scalars[row].withhold(reason, *(key for index in own for key in index.keys))
            else:
                rows.append(row)
        usable = [scalars[row] for row in rows], [rocks[row] for row in rows]
        measure_own(*usable, own, self.wavelength_nm, self.reflectance[rows], self._error_nm)

    def _rock(self, verdict: Verdict) -> Rock:
        classes = self.setting.classes
        shown = [_found(mineral, verdict, classes) for mineral in verdict.minerals]
        return Rock(shown, verdict.flags, [_found(mineral, verdict, classes) for mineral in verdict.hidden])


def _found(mineral: Mineral, verdict: Verdict, classes: tuple[str, ...]) -> Found:
    """The mineral with its likeliest member, which for a group alone may have no name in the model."""
    member = mineral.name or _likeliest(verdict, classes, _places_in(mineral.group, classes)) or mineral.group
    return Found(member.removeprefix(UNNAMED_PREFIX), mineral.group, mineral.share, bool(mineral.name))


def _reference(mineral: Mineral, verdict: Verdict, classes: tuple[str, ...]) -> str:
    """The mineral to compare with: the one named or, for a group alone, its likeliest member that has a name."""
    if mineral.name:
        return mineral.name
    if _found(mineral, verdict, classes).member == "sulfate":
        return "bloedite"  # typical of those that the model cannot name
    places = [place for place in _places_in(mineral.group, classes) if not classes[place].startswith(UNNAMED_PREFIX)]
    return _likeliest(verdict, classes, places) or mineral.group


def _likeliest(verdict: Verdict, classes: tuple[str, ...], places: list[int]) -> str | None:
    if verdict.scores is None or not places:
        return None
    return max(zip(verdict.scores[places].tolist(), [classes[place] for place in places], strict=True))[1]


@lru_cache(maxsize=256)  # the answers of a file ask for the same few groups
def _places_in(group: str, classes: tuple[str, ...]) -> list[int]:
    """Which of a model's classes belong to this group or family."""
    return [place for place, name in enumerate(classes) if is_in(name.removeprefix(UNNAMED_PREFIX), group)]
