"""What to scan again, or more closely, while the tray is still out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.holes.contacts import Contact
from handlens.holes.finding.search import ContactSearch
from handlens.holes.finding.shapes import spectral_shapes
from handlens.holes.intervals import metres
from handlens.identification.answer import Answer

RESCAN_REASONS = {
    "no_spectrum": "no usable spectrum; scan again",
    "saturated": "saturated; take a new white and scan again",
    "too_dark": "too dark; press the probe flat or try a paler spot",
    "noisy": "noisy; hold the probe still and average more readings",
    "wet": "looks wet; dry it and scan again",
    "plant": "wood or plant matter in view; scan clean rock",
    "plastic": "plastic or paint in view; keep the window clear of the tray",
    "unlike_neighbours": "unlike both neighbours; scan again, and if it repeats it is a vein or thin bed",
}
# A contact known to within this is not worth another scan.
PINNED_M = 0.25
_NOISY_ALWAYS, _NOISY_NEVER, _NOISY_RATIO = 0.015, 0.004, 4.0
# In absorbance at 1930 nm above the drier samples of the same domain, and in standard deviations.
_LEAST_WETTING, _WETTING_SCATTERS, _DRY_QUANTILE = 0.3, 5.0, 0.2
_SHORT_STEP_PER_DEVIATION = 0.545


@dataclass(frozen=True)
class Advice:
    from_m: float
    to_m: float
    reason: str  # a key of RESCAN_REASONS, or "closer_sampling"
    text: str

    @property
    def is_fault(self) -> bool:
        """Whether it says to scan a depth again. Other advice only asks for closer samples at a contact."""
        return self.reason in RESCAN_REASONS


def quality_flags(search: ContactSearch, found: list[Answer] | None = None) -> dict[str, Bools]:
    """For each of RESCAN_REASONS, the intervals that have it. `found` adds what a model saw in each."""
    flags = {reason: np.zeros(len(search.hole), bool) for reason in RESCAN_REASONS}
    shapes = spectral_shapes(search.hole, search.range_nm, "reflectance")
    flags["no_spectrum"][:] = True
    flags["no_spectrum"][np.r_[search.rows, search.strays]] = False
    flags["unlike_neighbours"][search.strays] = True
    noisy_above = np.clip(_NOISY_RATIO * np.median(shapes.noise), _NOISY_NEVER, _NOISY_ALWAYS)
    flags["noisy"][shapes.rows] = shapes.noise > noisy_above
    edges = shapes.rows.searchsorted([0, *(contact.index for contact in search.contacts()), len(search.hole)])
    flags["wet"][shapes.rows] = _wetter_than_its_domain(shapes.water, edges) & ~flags["unlike_neighbours"][shapes.rows]
    for row, answer in enumerate(found or []):
        for reason in flags.keys() & {answer.status, *answer.flags}:
            flags[reason][row] = True
    return flags


def advise(search: ContactSearch, contacts: list[Contact], flags: dict[str, Bools]) -> list[Advice]:
    """List what to rescan or sample more closely, by depth. A run of intervals with one fault is one item."""
    hole, advice = search.hole, []
    for reason, flagged in flags.items():
        for first, end in np.flatnonzero(np.diff(flagged, prepend=False, append=False)).reshape(-1, 2):
            advice.append(Advice(float(hole.from_m[first]), float(hole.to_m[end - 1]), reason, RESCAN_REASONS[reason]))
    for contact in contacts:
        unsampled_m = hole.from_m[contact.index] - hole.to_m[contact.index - 1]
        # A gradual contact has no one depth to pin, unless the sampling skipped its middle.
        if (contact.uncertainty_m if contact.character == "sharp" else unsampled_m / 2) > PINNED_M:
            top_m = round(max(contact.depth_m - contact.uncertainty_m, float(hole.from_m[0])), 6)
            base_m = round(min(contact.depth_m + contact.uncertainty_m, float(hole.to_m[-1])), 6)
            text = f"scan more closely to pin the contact at {metres(contact.depth_m)} m"
            advice.append(Advice(top_m, base_m, "closer_sampling", text))
    return sorted(advice, key=lambda item: item.from_m)


def _wetter_than_its_domain(water: Floats, edges: Ints) -> Bools:
    """Which samples hold far more water than their domain's drier ones. Clays hold water of their own."""
    wet = np.zeros(len(water), bool)
    in_hole = _scatter(water)
    for top, base in pairwise(edges):
        if len(within := water[top:base]) > 2:
            margin = max(_LEAST_WETTING, _WETTING_SCATTERS * max(in_hole, _scatter(within)))
            wet[top:base] = within > np.quantile(within, _DRY_QUANTILE) + margin
    return wet


def _scatter(values: Floats) -> float:
    """A standard deviation from the shorter steps between neighbours, since wet samples make the long ones."""
    return float(np.quantile(np.abs(np.diff(values)), 0.3)) / _SHORT_STEP_PER_DEVIATION
