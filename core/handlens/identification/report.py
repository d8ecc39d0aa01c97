"""An answer in the words that a geologist reads."""

import math
from collections.abc import Mapping

from handlens.grades.estimate import HEADING, Estimates
from handlens.identification.answer import Answer
from handlens.identification.findings import OWN_PREFIX, Band, Mineral

_BAND_NAMES = {
    "1480": "Alunite OH",
    "1550": "Epidote OH",
    "1760": "Sulfate",
    "1900": "Water",
    "2200": "Al-OH",
    "2250": "Fe-OH",
    "2290": "Fe-smectite",
    "2320": "Mg-OH",
    "2350": "Mg-OH",
    "2390": "Second Mg-OH",
    "carbonate": "Carbonate",
    "ferric": "Ferric iron",
    "gibbsite": "Gibbsite OH",
}
_INDEX_NAMES = {
    "ISM": "Illite maturity",
    "Kx": "Kaolinite crystallinity",
    "kaolin_composition": "Kaolin composition",
    "white_mica_class": "White mica class",
    "chlorite_class": "Chlorite class",
}


def describe(answer: Answer) -> list[str]:
    """The minerals or the decline first, then whatever qualifies them."""
    lines = []
    for mineral in answer.minerals:
        lines.append(describe_mineral(mineral, with_share=len(answer.minerals) > 1))
        if bands := [band for band in answer.evidence if band.mineral == answer.basis.reference_mineral(mineral)]:
            lines.append(f"  bands, nm (depth): {', '.join(map(_describe_band, bands))}")
    if not answer.minerals:
        lines.append(f"No answer: {answer.status.replace('_', ' ')}. {answer.advice}")
    lines += [f"Warning: {warning}" for warning in answer.warnings]
    lines += describe_grades(answer.estimates)
    lines += map(" ".join, describe_scalars(answer.scalars, answer.scalar_errors, answer.composition))
    lines += [f"Withheld: {phrase}" for phrase in describe_withheld(answer.scalars_withheld)]
    if alteration := answer.alteration:
        lines.append(
            f"Suggests {alteration.suggestion} alteration" + (f" ({alteration.caveat})" if alteration.caveat else "")
        )
    if answer.runners_up and answer.status in ("identified", "ambiguous"):
        lines.append("Runners-up: " + ", ".join(f"{name} {score:.0%}" for name, score in answer.runners_up.items()))
    return lines + [f"Note: {note}" for note in answer.notes]


def describe_mineral(mineral: Mineral, *, with_share: bool) -> str:
    label = mineral.name or f"{mineral.group} (group only)"
    if mineral.name and mineral.group != mineral.name:
        label += f" ({mineral.group})"
    share = f", spectral share {mineral.share:.0%}" if with_share and mineral.share is not None else ""
    return f"{label}, confidence {mineral.confidence:.0%}{share}"


def describe_grades(estimates: Estimates) -> list[str]:
    """The estimated grades with their intervals, and then the reasons for any that are withheld."""
    lines = [f"  {name} {grade}" for name, grade in estimates.given.items()]
    heading = [f"{HEADING} (90% intervals):"] if lines else []
    return heading + lines + [f"No estimate of {phrase}" for phrase in estimates.describe_withheld()]


def describe_scalars(
    values: Mapping[str, float], errors: Mapping[str, float], composition: Mapping[str, str] | None = None
) -> list[tuple[str, str]]:
    """Each index's title, and its value with its error. A band's position and depth share a line."""

    def measured(name: str) -> str:
        decimals = min(3, max(0, 1 - math.floor(math.log10(max(errors[name], 1e-3)))))
        value = f"{values[name]:.{decimals}f} ± {max(errors[name], 1e-3):.{decimals}f}"
        return {"position": f"{value} nm", "depth": f"depth {value}"}.get(title_and_part(name)[1], value)

    lines: dict[str, tuple[str, list[str]]] = {}
    for name in values:
        title, part = title_and_part(name)
        lines.setdefault(name[:-1] if part else name, (title, []))[1].append(measured(name))
    classes = [(title_and_part(name)[0], words) for name, words in (composition or {}).items()]
    return [(title, ", ".join(parts)) for title, parts in lines.values()] + classes


def describe_withheld(reasons: Mapping[str, str]) -> list[str]:
    """One phrase for each reason, such as "Al-OH, Illite maturity: kaolin and white mica share the band"."""
    titles: dict[str, dict[str, None]] = {}
    for name, reason in reasons.items():
        title, part = title_and_part(name)
        is_whole = not part or reasons.get(name[:-1] + "W") == reasons.get(name[:-1] + "D")
        titles.setdefault(reason, {})[title if is_whole else f"{title} {part}"] = None
    return [f"{', '.join(listed)}: {reason}" for reason, listed in titles.items()]


def title_and_part(name: str) -> tuple[str, str]:
    """The part is "position" or "depth" for a band, and otherwise empty."""
    part = {"W": "position", "D": "depth"}.get(name[-1], "")
    if name.startswith(OWN_PREFIX):
        return f"{name.removeprefix(OWN_PREFIX).rpartition('_')[0]} (own)", part
    return _BAND_NAMES.get(name[:-1], name[:-1]) if part else _INDEX_NAMES.get(name, name), part


def _describe_band(band: Band) -> str:
    if band.position_nm is None:
        return f"{band.reference_nm:.0f} not seen"
    return f"{band.position_nm:.0f} ({band.depth:.2f})"
