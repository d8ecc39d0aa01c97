"""Telling a spectrum from the deviation or envelope that stands beside it, by its label and by its size."""

import re
from collections.abc import Sequence

from handlens.arrays import Floats

_DEVIATION = re.compile(
    r"(?<![^\W\d_])(?:s\.?d|s\.?e|sem|std|st(?:andar)?d?[\W_]*(?:dev|err)\w*|dev(?:iation)?|sig(?:ma)?|err(?:ors?)?|"
    r"unc(?:ert\w*)?|var(?:iance)?|cv|rsd|ci|mad|iqr|rmse?|noise|spread)(?![^\W\d_])|[±\u03c3]|\+/-",
    re.I,
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MEAN = re.compile(r"(?<![a-z])(?:mean|average|avg|median)(?![a-z])")
_BOUND = re.compile(r"(?<![a-z])(?:min(?:imum)?|max(?:imum)?|lower|upper|[pq]\d\d?|[-+] ?\d? ?(?:sd|std))(?![a-z\d])")
_DARK_SAMPLE = re.compile(r"dark|black|blank|zero", re.I)
_DEVIATION_SHARE, _FAINT_SHARE = 1 / 5, 1 / 15
# Wet black rock still reflects 2%, and a level above 2 is in percent.
_DARKEST_ROCK, _DARKEST_PERCENT = 0.02, 2


def names_a_deviation(label: str) -> bool:
    """Whether a label has a word such as "sd" or "uncertainty", which a standard's or a sample's name may have too."""
    return _DEVIATION.search(_HUMP.sub(" ", label[:200])) is not None


def labelled_deviations(names: Sequence[str], levels: Floats) -> set[int]:
    """Find the series that are named like a deviation, and are far smaller than the spectrum before them."""
    worded = list(map(names_a_deviation, names))
    level = next((level for level, word in zip(levels, worded, strict=True) if not word), 0.0)
    found = set()
    for place, word in enumerate(worded):
        if not word:
            level = levels[place]
        elif levels[place] < _DEVIATION_SHARE * level:
            found.add(place)
    return found


def unlabelled_deviations(names: Sequence[str], levels: Floats) -> set[int]:
    """Find the second series of each pair, if in every pair it is darker than any rock and far below the first."""
    if len(names) % 2 or any(map(_DARK_SAMPLE.search, names[1::2])):
        return set()
    means, beside = levels[::2], levels[1::2]
    darkest = _DARKEST_ROCK * (100 if means.max(initial=0) > _DARKEST_PERCENT else 1)
    faint = (beside >= 0) & (beside < darkest) & (beside < _FAINT_SHARE * means)
    return set(range(1, len(names), 2)) if faint.all() else set()


def envelopes(names: Sequence[str]) -> set[int]:
    """Find the series such as "pit min" and "pit max" that stand beside a "pit mean"."""

    def rest(pattern: re.Pattern[str], name: str) -> str | None:
        others, count = pattern.subn("", name[:200].lower())
        return re.sub(r"[\W_]", "", _MEAN.sub("", others)) if count else None

    bounds = [rest(_BOUND, name) for name in names]
    means = {rest(_MEAN, name) for name, bound in zip(names, bounds, strict=True) if bound is None} - {None}
    return {place for place, bound in enumerate(bounds) if means and bound in (*means, "")}
