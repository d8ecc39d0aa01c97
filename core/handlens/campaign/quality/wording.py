"""The findings of quality control in sentences."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from handlens.campaign.quality.duplicates import FEW_PAIRS, Agreement, agreement
from handlens.campaign.quality.findings import Findings
from handlens.campaign.quality.levelling import INDICES, Levelling, Trial
from handlens.campaign.quality.standards import Outcome
from handlens.identification.report import title_and_part


def summary(findings: Findings) -> list[str]:
    lines = [duplicates_line(findings), drift_line(findings)]
    levelled = [one for one in findings.levellings if one.indices]
    refused = [one.instrument for one in findings.levellings if not one.indices]
    parts = [f"{_listed([one.instrument for one in levelled])} levelled to {levelled[0].reference}"] if levelled else []
    parts += [f"{_listed(refused)} not levelled to {findings.levellings[0].reference}"] if refused else []
    return [*lines, f"Instruments: {'; '.join(parts)}."] if parts else lines


def duplicates_line(findings: Findings) -> str:
    if not findings.pairs:
        return "There are no duplicates, so precision is unknown."
    counts = Counter(map(agreement, findings.pairs))
    named = counts.total() - counts[Agreement.UNNAMED] - counts[Agreement.UNUSABLE]
    line = f"No mineral was named in {_counted(counts.total(), 'duplicate')} and their originals"
    if named:
        same = counts[Agreement.SAME] + counts[Agreement.SAME_GROUPS]
        line = f"Duplicates gave their originals' mineral groups in {same:,} of {_counted(named, 'pair')} with a name"
    mica = [one for one in findings.precisions if one.name == "2200W" and one.pairs >= FEW_PAIRS]
    if mica:
        line += f", and 2200W repeats to {max(one.deviation for one in mica):.1f} nm (one standard deviation)"
    return line + "."


def drift_line(findings: Findings) -> str:
    parts = []
    for noun, controls in (("standard", findings.standards), ("wavelength check", findings.drifts)):
        outcomes = Counter(one.outcome for one in controls)
        if judged := outcomes[Outcome.PASSED] + outcomes[Outcome.FAILED]:
            parts.append(f"{outcomes[Outcome.FAILED]:,} of {_counted(judged, noun)}")
    line = (
        f"{' and '.join(parts)} failed." if parts else "Drift is unknown: no standard or wavelength check was repeated."
    )
    doubted = sum(doubt.scans for doubt in findings.doubts)
    return line + (f" {_counted(doubted, 'scan')} {'is' if doubted == 1 else 'are'} in doubt." if doubted else "")


def levelling_notes(findings: Findings) -> Iterator[str]:
    for one in findings.levellings:
        if one.refusal:
            yield f"{one.instrument} is not levelled to {one.reference}: {one.refusal}."
            continue
        through = _counted(len(one.standards), "shared standard")
        yield (
            f"{one.instrument} is levelled to {one.reference} through {through}, in {_listed(one.indices)}. "
            "Its other indices are as measured."
        )
        yield from (_refused(one, trial) for trial in one.trials if trial.after > INDICES[trial.name].tolerance)


def title(name: str) -> str:
    """An index in words, with the name that tables give it: "Al-OH position (2200W)"."""
    return f"{' '.join(filter(None, title_and_part(name)))} ({name})"


def difference(name: str, value: float) -> str:
    """A difference in an index that is levelled, with its unit."""
    if math.isnan(value):
        return "cannot be tested"
    return f"{value:.1%}" if INDICES[name].is_relative else amount(name, value)


def amount(name: str, value: float) -> str:
    """A value of an index, or a difference in it."""
    return f"{value:.{1 if value > 100 else 2}f}\N{NO-BREAK SPACE}nm" if name.endswith("W") else f"{value:.3f}"


def _refused(levelling: Levelling, trial: Trial) -> str:
    left, limit = (difference(trial.name, value) for value in (trial.after, INDICES[trial.name].tolerance))
    return (
        f"{trial.name} of {levelling.instrument} is not levelled: the standards would still differ by {left}, "
        f"{trial.worst} the most, and the limit is {limit}."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
