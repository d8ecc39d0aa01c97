"""Carrying assays and logs from their own intervals to others."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from handlens.arrays import Bools, Floats, Ints

_LEAST_COVER = 0.5
_TOUCHING_M = 1e-6
_MOST_JOINED = 6


class Overlaps:
    """How far each source interval, in any order, overlaps each of some ascending target intervals."""

    def __init__(self, from_m: Floats, to_m: Floats, source_from_m: Floats, source_to_m: Floats) -> None:
        first = to_m.searchsorted(source_from_m + _TOUCHING_M)
        counts = (from_m.searchsorted(source_to_m - _TOUCHING_M) - first).clip(0)
        self._source: Ints = np.repeat(np.arange(len(counts)), counts)
        self._target: Ints = np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts)
        tops_m = np.maximum(from_m[self._target], source_from_m[self._source])
        self._shared_m = np.minimum(to_m[self._target], source_to_m[self._source]) - tops_m
        self._lengths_m = to_m - from_m
        self._source_from_m, self._source_to_m = source_from_m, source_to_m

    def mean(self, values: Floats) -> Floats:
        """Each target's mean by length, or NaN where less than half of it has a value."""
        known, count = self._without_composites(np.isfinite(values))[self._source], len(self._lengths_m)
        covered_m = np.bincount(self._target, self._shared_m * known, count)
        sums = np.bincount(self._target, self._shared_m * known * np.nan_to_num(values)[self._source], count)
        means: Floats = sums / np.where(covered_m >= _LEAST_COVER * self._lengths_m - _TOUCHING_M, covered_m, np.nan)
        return means

    def _without_composites(self, known: Bools) -> Bools:
        """Leave out a source that shorter ones fill, as a 4 m composite is once its metres are assayed one by one."""
        rows = np.flatnonzero(known)
        rows = rows[np.lexsort((-self._source_to_m[rows], self._source_from_m[rows]))]
        tops_m, bases_m, kept = self._source_from_m[rows], self._source_to_m[rows], known.copy()
        for at in np.flatnonzero(tops_m[1:] < bases_m[:-1] - _TOUCHING_M):
            later = slice(at + 1, tops_m.searchsorted(bases_m[at] - _TOUCHING_M))
            lengths_m, whole_m = bases_m[later] - tops_m[later], bases_m[at] - tops_m[at]
            within = (bases_m[later] <= bases_m[at] + _TOUCHING_M) & (lengths_m < whole_m - _TOUCHING_M)
            kept[rows[at]] = lengths_m[within].sum() < whole_m - _TOUCHING_M
        return kept

    def longest(self, texts: Sequence[str]) -> list[str]:
        """The text that covers most of each target."""
        return [max(lengths_m, key=lengths_m.__getitem__, default="") for lengths_m in self.lengths_by(texts)]

    def joined(self, texts: Sequence[str]) -> list[str]:
        """Each target's distinct texts, as one. Of many, such as a domain's sample numbers, the first and last."""
        distinct = map(list, self.lengths_by(texts))
        return [" | ".join(own if len(own) <= _MOST_JOINED else [own[0], "...", own[-1]]) for own in distinct]

    def lengths_by(self, texts: Sequence[str]) -> Iterator[Counter[str]]:
        """For each target, the length that has each text."""
        lengths_m = [Counter[str]() for _ in self._lengths_m]
        for source, target, shared_m in zip(
            *(a.tolist() for a in (self._source, self._target, self._shared_m)), strict=True
        ):
            if texts[source]:
                lengths_m[target][texts[source]] += shared_m
        return iter(lengths_m)
