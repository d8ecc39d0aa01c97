"""The one path from a spectrum to its answer."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.grades.instruments import instrument_name
from handlens.grades.model import Condition, GradeModel
from handlens.grades.treatments import by_measured_bands
from handlens.identification import additions, iron, quality, rare_earths, wording
from handlens.identification.alteration import Rule
from handlens.identification.answer import Answer, Answers
from handlens.identification.axis import Axis, axis_for
from handlens.identification.candidates import Candidates, choose_candidates, favouring, plain_name
from handlens.identification.decision import Judge, Verdict
from handlens.identification.minerals import RARE_EARTHS, WATER_ONLY, has_own_band
from handlens.identification.own_indices import OwnIndex
from handlens.identification.workings import Block, Setting, Workings
from handlens.inference.model import Model
from handlens.inference.outputs import UNNAMED_PREFIX
from handlens.spectra.collection import SOMEWHERE_IN_THE_SWIR, Details, Spectra, rows_per_block
from handlens.spectra.saturation import usable_reflectance

# The network's inputs for so many stay within the processor's cache.
_SPECTRA_PER_STEP = 256
# More would only wait for each other's Python, and for the network.
_THREADS = 2


@dataclass(frozen=True)
class Identifier:
    """A model with the user's choices. The commands, the library and the handheld all get their answers here."""

    model: Model
    preset: str | None = None
    minerals: Sequence[str] | None = None
    rules: Sequence[Rule] | None = None
    indices: Sequence[OwnIndex] = ()
    grades: GradeModel | None = None

    def __post_init__(self) -> None:
        self._candidates()  # a mistyped name fails now, and not at the first rock

    def answers(self, spectra: Spectra, wavelength_error_nm: float | None = None) -> Answers:
        """Answer each spectrum, heeding what its details say of saturation."""
        if spectra.wavelength_nm[-1] < 100:
            raise InputError(f"the wavelengths end at {spectra.wavelength_nm[-1]:g}; give them in nanometres")
        if wavelength_error_nm is not None and not 0 <= wavelength_error_nm < np.inf:
            raise InputError("the wavelength error must be a number of nanometres, zero or more")
        bundle, candidates = self.model.bundle, self._candidates()
        axis, preset = axis_for(spectra.wavelength_nm, bundle.preprocessing), self.preset and plain_name(self.preset)
        setting = Setting(tuple(bundle.outputs.minerals), wavelength_error_nm, self.rules, preset, self.indices)

        def answer(block: Spectra) -> list[Answer]:
            found = _answers(self.model, setting, candidates, axis, block)
            if self.grades:
                _add_estimates(self.grades, axis, block, found)
            return found

        step = rows_per_block(axis.wavelength_nm.size)
        blocks = [spectra[start : start + step] for start in range(0, len(spectra), step)]
        if len(blocks) < 2:
            return Answers(chain.from_iterable(map(answer, blocks)))
        # numpy and the network's runtime let another thread run meanwhile.
        with ThreadPoolExecutor(_THREADS) as threads:
            return Answers(chain.from_iterable(threads.map(answer, blocks)))

    def _candidates(self) -> Candidates | None:
        return choose_candidates(self.model.bundle.outputs, self.preset, self.minerals)


def _answers(
    model: Model, setting: Setting, candidates: Candidates | None, axis: Axis, spectra: Spectra
) -> list[Answer]:
    reflectance = usable_reflectance(spectra).astype(float, copy=False)
    cleaned, sunlit = axis.cleaner.clean(reflectance)
    saturated = quality.saturated_rows(reflectance)
    saturated |= {row for row, details in enumerate(spectra.details) if details.saturated and details.swir_saturated}

    def checked(row: int, verdict: Verdict) -> Verdict:
        """The verdict, unless the spectrum as it came shows why there can be none."""
        if row in saturated:
            verdict = _declined("saturated", verdict)
            verdict.notes += [wording.PERCENT_NOTE] if (reflectance[row] > 2).mean() > 0.5 else []
        elif verdict.scores is None and preprocessing.plan(axis.wavelength_nm[np.isfinite(reflectance[row])]):
            # The range was measured, but its values were zero or impossible.
            verdict = _declined("too_dark" if np.nanmax(reflectance[row]) < 0.05 else "noisy", verdict)
        elif sunlit[row]:
            verdict.flags.append("sunlit")
        verdict.notes += _notes_from(spectra.details[row])
        return verdict

    preprocessing, answers = model.bundle.preprocessing, {}
    for rows, measured in by_measured_bands(~np.isnan(cleaned)):
        part, alike = axis_for(axis.wavelength_nm[measured], preprocessing), cleaned[rows].compress(measured, axis=1)
        steps = (alike[start : start + _SPECTRA_PER_STEP] for start in range(0, len(rows), _SPECTRA_PER_STEP))
        verdicts = chain.from_iterable(_verdicts(model, setting, candidates, part, step) for step in steps)
        block = Block(setting, part.wavelength_nm, alike, [*map(checked, rows, verdicts)])
        for place, (row, said) in enumerate(zip(rows, block.verdicts, strict=True)):
            name, basis = spectra.ids[row] or None, Workings(block, place)
            answers[row] = Answer(
                said.status, said.minerals, said.flags, said.notes, said.advice, name, model.identity, basis
            )
    return [answers[row] for row in range(len(spectra))]


def _add_estimates(grades: GradeModel, axis: Axis, spectra: Spectra, answers: list[Answer]) -> None:
    """A rock needs no named mineral to have a grade: the calibration judges for itself what it knows."""
    conditions = [
        Condition(instrument_name(details), answer.status == "saturated", "wet" in answer.flags)
        for details, answer in zip(spectra.details, answers, strict=True)
    ]
    cleaned, _ = axis.cleaner.clean(usable_reflectance(spectra).astype(float, copy=False))
    for answer, estimates in zip(answers, grades.estimate(axis.wavelength_nm, cleaned, conditions), strict=True):
        answer.estimates = estimates


def _notes_from(details: Details) -> list[str]:
    notes = list(details.warnings)
    if details.saturated and details.saturated != SOMEWHERE_IN_THE_SWIR:
        notes.append(f"The file reports saturation in {', '.join(details.saturated)}, which was not used.")
    return notes + ["The data set's final mask excludes this sample."] * details.masked


def _verdicts(
    model: Model, setting: Setting, candidates: Candidates | None, axis: Axis, spectra: Floats
) -> Iterator[Verdict]:
    """Decide on spectra that have all the bands of this axis."""
    preprocessing, outputs = model.bundle.preprocessing, model.bundle.outputs
    wavelength_nm, plan = axis.wavelength_nm, axis.plan
    if plan is None:
        covered = f"{wavelength_nm[0]:.0f}-{wavelength_nm[-1]:.0f} nm" if wavelength_nm.size else "nothing"
        advice = wording.range_advice(covered, preprocessing.needed_low_nm, preprocessing.needed_high_nm)
        yield from (Verdict("range_too_short", advice=advice) for _ in spectra)
        return
    resampled = plan.resample(spectra)
    chances = outputs.chances(model.network.logits(plan.inputs(resampled, setting.wavelength_error_nm)))
    if candidates is not None:
        chances = favouring(chances, outputs, candidates.mask)
    mask_bytes = None if candidates is None else candidates.mask.tobytes()
    judge, unseen = _judge_for(model, float(plan.measured_nm[0]), mask_bytes)
    # The paper's model gives one name and nothing else.
    takes_additions, rare_earths_listed = outputs.heads == "assemblage", candidates is None or candidates.rare_earths
    ferric_band = axis.ferric_band if takes_additions and judge.may_show(iron.GROUP) else None
    irons = ferric_band.measure(spectra) if ferric_band else []
    has_rare_earths = rare_earths.found_in(wavelength_nm, spectra) & takes_additions
    if takes_additions and rare_earths_listed and not rare_earths.can_show(wavelength_nm):
        unseen = [*unseen, RARE_EARTHS]
    found = zip(judge.verdicts(chances), *quality.faults(plan.measured_nm, resampled), strict=True)
    scores = outputs.scores(chances)
    for row, (verdict, forbidding, explaining) in enumerate(found):
        verdict.scores = scores[row]
        if irons and not forbidding:
            likeliest = outputs.minerals[scores[row].argmax()].removeprefix(UNNAMED_PREFIX)
            additions.add_iron_oxide(verdict, irons[row], likeliest, judge.may_name)
        if has_rare_earths[row] and not forbidding:
            additions.add_rare_earths(verdict, listed=rare_earths_listed)
        fault = forbidding or (explaining if verdict.status in ("featureless", "ambiguous") else None)
        verdict = _declined(fault, verdict) if fault else _worded(verdict)
        if unseen and (candidates is not None or verdict.status == "featureless"):
            verdict.notes.append(wording.no_band_note(unseen))
        yield verdict


@lru_cache(maxsize=16)
def _judge_for(model: Model, first_nm: float, candidate_bytes: bytes | None) -> tuple[Judge, list[str]]:
    outputs = model.bundle.outputs
    candidates = None if candidate_bytes is None else np.frombuffer(candidate_bytes, bool)
    wanted = outputs.minerals if candidates is None else np.array(outputs.minerals)[candidates].tolist()
    unseen = (name for name in wanted if not (has_own_band(name, first_nm) or name.startswith(UNNAMED_PREFIX)))
    return Judge(outputs, first_nm, candidates), [
        *dict.fromkeys("most zeolites" if n in WATER_ONLY else n for n in unseen)
    ]


def _worded(verdict: Verdict) -> Verdict:
    group = verdict.off_list_group
    verdict.advice = wording.off_list_advice(group) if group else wording.ADVICE.get(verdict.status, "")
    verdict.notes[:0] = [note for one in verdict.minerals if (note := wording.NOTES.get(one.name or one.group))]
    return verdict


def _declined(status: str, verdict: Verdict) -> Verdict:
    return Verdict(status, advice=wording.ADVICE[status], scores=verdict.scores)
