"""What to scan again, or more closely, while the tray is still out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.holes.contacts import PLACED, Contact
from handlens.holes.finding.not_rock import NOISY_ALWAYS, NOISY_RATIO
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
    "no_rock": "no bands, unlike the rock around; scan again, and if it repeats it is quartz or the like",
    "unlike_neighbours": "unlike the rock above and below; scan again, and if it repeats it is a vein or thin bed",
}
SKIPPED, CLOSER_SAMPLING = "skipped", "closer_sampling"
_AT_AN_END = "unlike the rock {} it; scan again, and if it repeats it is a unit of its own"
# Nobody rescans a block or a crack in core that a machine has scanned, with at least this many samples.
_SHORTEST_RESCAN_M, _FEWEST_DENSE = 0.15, 100
# A contact known to within this is not worth another scan.
PINNED_M = 0.25
_NOISY_NEVER = 0.004
# In absorbance at 1930 nm above the drier samples of the same domain, and in standard deviations.
_LEAST_WETTING, _WETTING_SCATTERS, _DRY_QUANTILE = 0.3, 5.0, 0.2
_SHORT_STEP_PER_DEVIATION = 0.545


@dataclass(frozen=True)
class Advice:
    from_m: float
    to_m: float
    reason: str  # a key of RESCAN_REASONS, SKIPPED or CLOSER_SAMPLING
    text: str

    @property
    def is_fault(self) -> bool:
        """Whether it says to scan a depth again. Other advice only asks for closer samples at a contact."""
        return self.reason != CLOSER_SAMPLING


def quality_flags(search: ContactSearch, found: list[Answer] | None = None) -> dict[str, Bools]:
    """For each of RESCAN_REASONS, the intervals that have it. `found` adds what a model saw in each."""
    flags = {reason: np.zeros(len(search.hole), bool) for reason in RESCAN_REASONS}
    condition = search.condition or spectral_shapes(search.hole, search.range_nm).condition
    flags["no_spectrum"][:] = True
    flags["no_spectrum"][np.concatenate([search.rows, *search.not_rock.values()])] = False
    flags["unlike_neighbours"][search.strays] = True
    noisy_above = np.clip(NOISY_RATIO * np.median(condition.noise), _NOISY_NEVER, NOISY_ALWAYS)
    flags["noisy"][condition.rows] = condition.noise > noisy_above
    edges = condition.rows.searchsorted([0, *(contact.index for contact in search.contacts()), len(search.hole)])
    flags["wet"][condition.rows] = _wetter_than_its_domain(condition.water, edges) & np.isin(
        condition.rows, np.setdiff1d(search.rows, search.strays)
    )
    for reason, rows in search.not_rock.items():
        flags[reason][rows] = True
    for row, answer in enumerate(found or []):
        for reason in flags.keys() & {answer.status, *answer.flags}:
            flags[reason][row] = True
    return flags


def advise(search: ContactSearch, contacts: list[Contact], flags: dict[str, Bools]) -> list[Advice]:
    """List what to rescan or sample more closely, by depth. A run of intervals with one fault is one item."""
    hole = search.hole
    skipped_m = [gap_m for gap_m in hole.skipped_m().tolist() if gap_m[1] - gap_m[0] >= _SHORTEST_RESCAN_M]
    advice = [Advice(from_m, to_m, SKIPPED, "skipped; scan it if there is a sample") for from_m, to_m in skipped_m]
    room_m = np.r_[hole.from_m[0], hole.to_m], np.r_[hole.from_m, hole.to_m[-1]]
    for reason, flagged in flags.items():
        for first, end in runs_of(flagged):
            text = RESCAN_REASONS[reason]
            if reason == "unlike_neighbours" and (first <= search.rows[0] or end > search.rows[-1]):
                text = _AT_AN_END.format("below" if first <= search.rows[0] else "above")
            if room_m[1][end] - room_m[0][first] >= _SHORTEST_RESCAN_M or len(search.rows) < _FEWEST_DENSE:
                advice.append(Advice(float(hole.from_m[first]), float(hole.to_m[end - 1]), reason, text))
    for contact in contacts:
        unsampled_m = hole.from_m[contact.index] - hole.to_m[contact.index - 1]
        # A gradual contact has no one depth to pin, unless the sampling skipped its middle.
        unsure_m = contact.uncertainty_m if contact.character == "sharp" else unsampled_m / 2
        # Where the samples are already close, it is the rock that leaves the depth unsure.
        apart_m = hole.middle_m[contact.index] - hole.middle_m[contact.index - 1]
        if contact.character != PLACED and unsure_m > PINNED_M and apart_m > _SHORTEST_RESCAN_M:
            top_m = round(max(contact.depth_m - contact.uncertainty_m, float(hole.from_m[0])), 6)
            base_m = round(min(contact.depth_m + contact.uncertainty_m, float(hole.to_m[-1])), 6)
            text = f"scan more closely to pin the contact at {metres(contact.depth_m, 2)} m"
            advice.append(Advice(top_m, base_m, CLOSER_SAMPLING, text))
    return sorted(advice, key=lambda item: item.from_m)


def runs_of(flagged: Bools) -> Ints:
    """The (n, 2) first row and end of each run of true values."""
    return np.flatnonzero(np.diff(flagged, prepend=False, append=False)).reshape(-1, 2)


def _wetter_than_its_domain(water: Floats, edges: Ints) -> Bools:
    """Which samples hold far more water than their domain's drier ones. Clays hold water of their own."""
    wet = np.zeros(len(water), bool)
    in_hole = _scatter(water)
    for top, base in pairwise(edges):
        if len(within := water[top:base]) > 2:
            margin = max(_LEAST_WETTING, _WETTING_SCATTERS * max(in_hole, _scatter(within)))
            wet[top:base] = within > np.sort(within)[int(_DRY_QUANTILE * len(within))] + margin
    return wet


def _scatter(values: Floats) -> float:
    """A standard deviation from the shorter steps between neighbours, since wet samples make the long ones."""
    return float(np.sort(np.abs(np.diff(values)))[int(0.3 * (len(values) - 1))]) / _SHORT_STEP_PER_DEVIATION
