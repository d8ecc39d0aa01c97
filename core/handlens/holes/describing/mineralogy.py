"""Minerals and indices for many spectra. The caller passes `handlens.identify` in, so this loads no model itself."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

from handlens.arrays import Floats
from handlens.grades.estimate import mean_estimates
from handlens.holes.hole import ROWS_PER_STEP
from handlens.identification.answer import Answer, Basis, names_of
from handlens.identification.findings import MOST_MINERALS, Mineral, Scalars
from handlens.identification.minerals import FAMILIES, GROUPS, RARE_EARTHS

Identify = Callable[[Floats, Floats], Sequence[Answer]]
# Two minerals that swap places near half and half have not changed. This is the least sum of the leaders' shares.
_CLEAR_LEADS = 1.2
# The share of a group's sightings that must give one name for a domain to bear it.
_AGREED_NAME = 2 / 3


def identify_all(identify: Identify, wavelength_nm: Floats, spectra: Floats, *, indices: bool) -> list[Answer]:
    """Identify spectra, keeping no copy of them in the answers. Indices take longer than names."""
    return [
        replace(answer, basis=Basis(answer.basis.indices, alteration=answer.alteration) if indices else Basis())
        for start in range(0, len(spectra), ROWS_PER_STEP)
        for answer in identify(wavelength_nm, spectra[start : start + ROWS_PER_STEP])
    ]


def consensus(found: Sequence[Answer]) -> Answer:
    """What at least half of several answers show.

    Confidence and share are means in which an answer without the mineral counts as zero. Indices are medians, and
    have no error. One that too few give is withheld, for the commonest reason.
    """
    if len(found) == 1:
        return found[0]
    sightings: dict[str, list[Mineral]] = defaultdict(list)
    readings: dict[str, list[float]] = defaultdict(list)
    for one in found:
        groups: set[str] = set()
        for mineral in one.minerals:
            if mineral.group in groups:  # a geologist may confirm two of a group, which is one sighting of it
                sightings[mineral.group][-1] = replace(mineral, name=None)
            else:
                sightings[mineral.group].append(mineral)
            groups.add(mineral.group)
        for index, value in one.scalars.items():
            readings[index].append(value)
    half = len(found) / 2
    minerals = [_agreed(seen, len(found)) for seen in sightings.values() if len(seen) >= half]
    minerals = _with_families(minerals, found)
    minerals.sort(key=lambda mineral: (-(mineral.share or 0), -mineral.confidence))
    # Rare earths have no share, and would be the first to go.
    kept = sorted(minerals, key=lambda mineral: mineral.group != RARE_EARTHS)[:MOST_MINERALS]
    minerals = [mineral for mineral in minerals if mineral in kept]
    flags = [flag for flag, count in Counter(flag for one in found for flag in one.flags).items() if count >= half]
    if not minerals:
        usual = Counter(one.status for one in found).most_common(1)[0][0]
        return Answer(
            "ambiguous" if usual == "identified" else usual,
            [],
            flags,
            estimates=mean_estimates([one.estimates for one in found]),
        )
    indices = {index: median(values) for index, values in readings.items() if len(values) >= half}
    classes = Counter(item for one in found for item in one.composition.items())
    composition = {key: words for (key, words), count in classes.items() if count > half}
    reasons = Counter(item for one in found for item in one.scalars_withheld.items())
    applies = Counter(key for one in found for key in (*one.scalars, *one.composition, *one.scalars_withheld))
    withheld = {key: "the samples' classes differ" for key, _ in classes}
    withheld |= {key: reason for (key, reason), _ in reversed(reasons.most_common())}
    wanted = {key for key, count in applies.items() if count >= half} - {*indices, *composition}
    withheld = {key: withheld[key] for key in applies if key in wanted and key in withheld}
    alteration, votes = Counter(one.alteration for one in found).most_common(1)[0]
    basis = Basis(Scalars(indices, {}, composition, withheld), alteration=alteration if votes > half else None)
    return Answer(
        "identified", minerals, flags, basis=basis, estimates=mean_estimates([one.estimates for one in found])
    )


def _with_families(minerals: list[Mineral], found: Sequence[Answer]) -> list[Mineral]:
    """Show a family, such as clay, where half of the answers have one of its groups and none of those is agreed."""
    shown = [mineral for mineral in minerals if mineral.group not in FAMILIES or mineral.group in GROUPS]
    for family, groups in FAMILIES.items():
        if not any(mineral.group in groups for mineral in shown):
            members = ([m for m in one.minerals if m.group in (family, *groups)] for one in found)
            if len(seen := [replace(own[0], name=None, group=family) for own in members if own]) >= len(found) / 2:
                shown.append(_agreed(seen, len(found)))
    return shown


def _agreed(seen: list[Mineral], answers: int) -> Mineral:
    name = Counter(mineral.name for mineral in seen).most_common(1)[0][0]
    alike = [mineral for mineral in seen if mineral.name == name]
    if name is None or len(alike) < max(_AGREED_NAME * len(seen), answers / 2):
        name, alike = None, seen
    shares = [mineral.share for mineral in seen if mineral.share is not None]
    confidence = sum(mineral.confidence for mineral in alike) / answers
    return Mineral(name, seen[0].group, confidence, sum(shares) / answers if shares else None)


def describe_change(above: Answer, below: Answer) -> str:
    """Say which minerals differ, going down: "kaolinite to white mica", "chlorite comes in" or "within muscovite"."""
    if not (above.minerals and below.minerals):
        return f"within {above.label} rock" if above.label == below.label else f"{above.label} to {below.label}"
    lost, gained = (
        [mineral for mineral in one.minerals if not any(_alike(mineral, other) for other in another.minerals)]
        for one, another in ((above, below), (below, above))
    )
    if lost and gained:
        return f"{names_of(lost)} to {names_of(gained)}"
    if lost or gained:
        ending = "s" if len(lost + gained) == 1 else ""
        return f"{names_of(gained)} come{ending} in" if gained else f"{names_of(lost)} drop{ending} out"
    leads = (above.minerals[0].share or 0) + (below.minerals[0].share or 0)
    if not _alike(above.minerals[0], below.minerals[0]) and leads >= _CLEAR_LEADS:
        return f"mainly {names_of(above.minerals[:1])} to mainly {names_of(below.minerals[:1])}"
    return f"within {above.label}"


def _alike(one: Mineral, other: Mineral) -> bool:
    """Whether two minerals may be the same. A group alone may be any of its members."""
    if any(not a.name and b.group in FAMILIES.get(a.group, ()) for a, b in ((one, other), (other, one))):
        return True
    return one.group == other.group and (one.name == other.name or not (one.name and other.name))
