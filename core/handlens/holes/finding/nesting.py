"""Contacts of every scale in one list, where a finer scale only adds to those of the coarser ones."""

from bisect import bisect

import numpy as np

from handlens.arrays import Bools
from handlens.holes.contacts import Contact
from handlens.holes.finding.metric import principal_components
from handlens.holes.finding.ramps import Ramp
from handlens.holes.finding.ranking import strengths
from handlens.holes.finding.scales import Samples, search_at
from handlens.holes.finding.search import SURE_STRENGTH, in_metres
from handlens.holes.finding.shapes import Shapes
from handlens.holes.finding.thickness import thick_enough
from handlens.holes.hole import Hole

# A unit is found for certain once it is this many cells thick.
_CELLS_PER_UNIT = 4


class Nest:
    """The contacts among a hole's samples of rock: those at the scale of a log, and on request the finer ones."""

    def __init__(self, hole: Hole, shapes: Shapes, least_m: float | None) -> None:
        components = principal_components(shapes)
        points, self._change = components.points, components.scores / components.relief
        self._hole, self._rows, self._least_m = hole, shapes.rows, least_m
        self._samples = Samples(shapes, hole.middle_m[shapes.rows], components)
        self._lengths_m = np.gradient(self._samples.depth_m).clip(max=3 * np.ptp(self._samples.depth_m) / len(points))
        self._sizes_m = self._samples.cell_sizes_m()
        self.coarsest = search_at(self._samples, self._sizes_m[0], pairs_are_units=least_m is not None)
        self._free: Bools = np.ones(len(points) + 1, bool)
        sure = self._clear_of_others(self.coarsest.contacts)
        if least_m is not None:
            sure = self._down_to(least_m, sure)
        ranked = strengths(self._change, self._lengths_m, [ramp.gap for ramp in sure])
        self._sure = in_metres(hole, shapes.rows, sure, ranked)
        self.candidates = sorted(self._sure + self._faint(), key=lambda contact: contact.index)

    def finer(self) -> list[Contact]:
        """The contacts of thinner beds and veins, each scale with lower strengths than the one before."""
        if self._least_m is not None:
            return []
        levels = (
            search_at(self._samples, size_m, pairs_are_units=True) for size_m in self._sizes_m[1:] or self._sizes_m
        )
        found = []
        for depth, level in enumerate(levels):
            ramps = self._clear_of_others(level.contacts)
            ranked = strengths(self._change, self._lengths_m, [ramp.gap for ramp in ramps])
            found += in_metres(self._hole, self._rows, ramps, [SURE_STRENGTH * one * 0.7**depth for one in ranked])
        return found

    def _down_to(self, least_m: float, sure: list[Ramp]) -> list[Ramp]:
        """Add the scales that show units this thin, then merge away the domains that are thinner."""
        for coarser_m, size_m in zip(self._sizes_m, self._sizes_m[1:], strict=False):
            if _CELLS_PER_UNIT * coarser_m > least_m:
                sure = sure + self._clear_of_others(search_at(self._samples, size_m, pairs_are_units=True).contacts)
        sure = sorted(sure, key=lambda ramp: ramp.gap)
        placed = in_metres(self._hole, self._rows, sure, [0] * len(sure))
        edges_m = np.array([self._hole.from_m[0], *(contact.depth_m for contact in placed), self._hole.to_m[-1]])
        kept = thick_enough(self._change, np.array([ramp.gap for ramp in sure], int), edges_m, least_m)
        return [ramp for ramp, stays in zip(sure, kept, strict=True) if stays]

    def _faint(self) -> list[Contact]:
        """The peaks that fell short at the scale of a log, as far as they leave no domain too thin."""
        shares = self.coarsest.faint
        ramps = self._clear_of_others(list(shares))
        faint = in_metres(self._hole, self._rows, ramps, [SURE_STRENGTH * shares[ramp] for ramp in ramps])
        if self._least_m is None:
            return faint
        edges_m, kept = [self._hole.from_m[0], *(contact.depth_m for contact in self._sure), self._hole.to_m[-1]], []
        for contact in sorted(faint, key=lambda contact: -contact.strength):
            place = bisect(edges_m, contact.depth_m)
            if min(contact.depth_m - edges_m[place - 1], edges_m[place] - contact.depth_m) >= self._least_m:
                edges_m.insert(place, contact.depth_m)
                kept.append(contact)
        return kept

    def _clear_of_others(self, ramps: list[Ramp]) -> list[Ramp]:
        """Those of the ramps that are not an earlier contact seen again. They then take up their own places."""
        clear = [ramp for ramp in ramps if self._free[ramp.gap]]
        for ramp in clear:
            self._free[min(ramp.start, ramp.earliest) - 1 : max(ramp.end, ramp.latest) + 2] = False
        return clear
