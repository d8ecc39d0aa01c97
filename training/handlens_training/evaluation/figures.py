"""The figures of an evaluation. Each specimen weighs the same, however many spectra it has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.arrays import Floats
from handlens.identification.minerals import FAMILIES, RARE_EARTHS, group_of, is_in, is_only_a_group
from handlens.inference.outputs import NO_MINERAL
from handlens_training.evaluation.measures import by_class, confusion, wilson_interval
from handlens_training.evaluation.scoring import CURRENT, NEW, Call, Evaluation, is_rock
from handlens_training.library import specimen_weights
from handlens_training.own.labelled import Labelled

# Even five right of five allows a true rate of 57%.
FEWEST_SPECIMENS = 5
NO_ANSWER = "no answer"
_CONFIDENCE_BANDS = (0, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1.01)
# A mark is None where the figure does not apply to the spectrum.
Marking = Callable[[Labelled, Call], bool | None]


def _has_species(spectrum: Labelled) -> bool:
    """Whether the label names a mineral: one such as "white mica" cannot judge a name."""
    return is_rock(spectrum) and not any(map(is_only_a_group, spectrum.labels))


def _group_right(spectrum: Labelled, call: Call) -> bool:
    """Whether the answer gives the label's group. An answer of "clay" does not give the group of a kaolinite."""
    return call.group is not None and any(
        call.group == group_of(label) or is_in(call.group, label) for label in spectrum.labels
    )


def _agrees(spectrum: Labelled, call: Call) -> bool:
    """Whether answer and label agree: by name where both have one, and otherwise by group or family."""
    if call.name and _has_species(spectrum):
        return call.name in spectrum.labels
    return _group_right(spectrum, call) or any(is_in(label, call.group or "") for label in spectrum.labels)


MARKINGS: dict[str, Marking] = {
    "Likeliest right": lambda s, call: call.likeliest in s.labels if _has_species(s) else None,
    "Group right": lambda s, call: _group_right(s, call) if is_rock(s) else None,
    "Named": lambda s, call: bool(call.name) if _has_species(s) else None,
    "Names right": lambda s, call: call.name in s.labels if _has_species(s) and call.name else None,
    "False mineral": lambda s, call: None if is_rock(s) else bool(call.group),
}


@dataclass(frozen=True)
class MineralFigures:
    label: str
    specimens: int
    spectra: int
    precision: float | None  # None where the label is never the answer
    recall: float
    f: float | None
    current_recall: float

    @property
    def recall_interval(self) -> tuple[float, float]:
        return wilson_interval(self.recall, self.specimens)


def headline(evaluation: Evaluation) -> dict[str, dict[str, float | None]]:
    return {
        method: {name: _mean(evaluation.spectra, calls[0], marking) for name, marking in MARKINGS.items()}
        for method, calls in evaluation.calls.items()
    }


def by_wavelength_error(evaluation: Evaluation) -> dict[str, list[float]]:
    """The scores at each wavelength error, or none where no label can judge a name."""
    marking = MARKINGS["Likeliest right"]
    return {
        method: [_mean(evaluation.spectra, calls, marking) or 0.0 for calls in by_error.values()]
        for method, by_error in evaluation.calls.items()
        if any(map(_has_species, evaluation.spectra))
    }


def confusion_of(evaluation: Evaluation, method: str = NEW) -> tuple[list[str], Floats]:
    """The confusion of the strongest label with what is shown first."""
    spectra = evaluation.spectra
    shown = [_shown(spectrum, call) for spectrum, call in zip(spectra, evaluation.calls[method][0], strict=True)]
    weights = specimen_weights([f"{spectrum.labels[0]}\n{spectrum.specimen}" for spectrum in spectra])
    return confusion([spectrum.labels[0] for spectrum in spectra], shown, weights)


def by_mineral(evaluation: Evaluation) -> list[MineralFigures]:
    (classes, matrix), (current_classes, current_matrix) = (confusion_of(evaluation, m) for m in (NEW, CURRENT))
    current_recall = dict(zip(current_classes, by_class(current_matrix)[1].tolist(), strict=True))
    rows = []
    for label, precision, recall, f in zip(classes, *(column.tolist() for column in by_class(matrix)), strict=True):
        if own := [spectrum.specimen for spectrum in evaluation.spectra if spectrum.labels[0] == label]:
            # Any decline is right for what is not a mineral, so nothing else is ever taken for it.
            answered = label not in NO_MINERAL and matrix[:, classes.index(label)].any()
            row = MineralFigures(label, len(set(own)), len(own), precision, recall, f, current_recall[label])
            rows.append(row if answered else replace(row, precision=None, f=None))
    return rows


def misses(evaluation: Evaluation) -> list[tuple[Labelled, Call]]:
    """The answers that contradict their label, the surest first. A decline contradicts nothing."""
    pairs = zip(evaluation.spectra, evaluation.calls[NEW][0], strict=True)
    wrong = [(spectrum, call) for spectrum, call in pairs if call.group and not _agrees(spectrum, call)]
    return sorted(wrong, key=lambda pair: -(pair[1].confidence or 0))


def calibration(evaluation: Evaluation, method: str) -> list[tuple[float, float, int]]:
    """For each band of confidence that was shown: the mean claim, the share right, and how many specimens."""
    rows = []
    for low, high in _CONFIDENCE_BANDS:
        pairs = [
            (spectrum, call)
            for spectrum, call in zip(evaluation.spectra, evaluation.calls[method][0], strict=True)
            if call.confidence is not None and low <= call.confidence < high
        ]
        if pairs:
            specimens = [spectrum.specimen for spectrum, _ in pairs]
            marks = [(call.confidence or 0, _agrees(spectrum, call)) for spectrum, call in pairs]
            claimed, right = np.average(marks, 0, specimen_weights(specimens)).tolist()
            rows.append((claimed, right, len(set(specimens))))
    return rows


def warnings(evaluation: Evaluation) -> list[str]:
    rows, outputs = by_mineral(evaluation), evaluation.model.bundle.outputs
    found = [
        f"Do not use this model, whatever it scores on your specimens: {one}."
        for one in evaluation.false_alarms
        if one.fails
    ]
    if few := [f"{row.label} ({row.specimens})" for row in rows if row.specimens < FEWEST_SPECIMENS]:
        found.append(f"Too few specimens for a figure to mean anything, under {FEWEST_SPECIMENS}: {', '.join(few)}.")
    if untested := sorted({spectrum.labels[0] for spectrum in evaluation.left_out} - {row.label for row in rows}):
        found.append(f"Not tested, since every specimen was learned from: {', '.join(untested)}.")
    known = {*outputs.minerals, *outputs.kinds, *FAMILIES, RARE_EARTHS}
    if unknown := [row.label for row in rows if row.label not in known]:
        found.append(f"The model does not know {', '.join(unknown)}, and so can never name it.")
    if unscored := sum(call.likeliest is None for call in evaluation.calls[NEW][0]):
        found.append(f"{unscored} spectra do not cover the range that the model needs, and count as unanswered.")
    if simulated := sum(spectrum.simulated for spectrum in evaluation.spectra):
        found.append(f"{simulated} of the {len(evaluation.spectra)} spectra scored are simulated.")
    if simulated := evaluation.model.bundle.training.get("own", {}).get("simulated"):
        found.append(f"The model learned from {simulated} simulated scans.")
    return found


def _shown(spectrum: Labelled, call: Call) -> str:
    """Declining is the right answer to what is not a mineral, and a group's member is right for the group."""
    if call.group is None:
        return NO_ANSWER if is_rock(spectrum) else spectrum.labels[0]
    if not _has_species(spectrum) and call.group == spectrum.labels[0]:
        return call.group
    return call.name or f"{call.group} (group)"


def _mean(spectra: Sequence[Labelled], calls: Sequence[Call], marking: Marking) -> float | None:
    marks = [marking(spectrum, call) for spectrum, call in zip(spectra, calls, strict=True)]
    weights = specimen_weights([spectrum.specimen for spectrum in spectra]) * [mark is not None for mark in marks]
    return float(weights @ np.array(marks, bool) / weights.sum()) if weights.any() else None
