"""Telling a spectrum from the deviation or envelope that stands beside it, by its label and by its size."""

import math
import re
from collections.abc import Sequence

from handlens.arrays import Floats

_DEVIATION = re.compile(
    r"(?<![^\W\d_])(?:s\.?d|s\.?e|sem|std|st(?:andar)?d?[\W_]*(?:dev|err)\w*|dev(?:iation)?|sig(?:ma)?|err(?:ors?)?|"
    r"unc(?:ert\w*)?|var(?:iance)?|cv|rsd|ci|mad|iqr|rmse?|noise|spread|precision|"
    r"(?:standard)?abweichung|stabw|fehler|[ée]cart(?:[\W_]?type)?|desv\w*|scarto|erreur|erro|incert\w*|dp|ско)(?![^\W\d_])|[±\u03c3]|\+/-",
    re.I,
)
_CLEAR_DEVIATION = re.compile(r"st(?:andar)?d?\W?_?(?:dev|err)|deviation|uncertainty|variance", re.I)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MEAN = re.compile(r"(?<![a-z])(?:mean|average|avg|median|mittel(?:wert)?|moyenne|m[eé]dia|promedio)(?![a-z])")
_BOUND = re.compile(
    r"(?:(?<![a-z])(?:min(?:imum)?|max(?:imum)?|(?:lower|upper)(?:95)?|(?:lo|hi)95|[pq]\d\d?)|[-+] ?\d? ?(?:sd|std))"
    r"(?![a-z\d])"
)
_DARK_SAMPLE = re.compile(r"dark|black|blank|zero", re.I)
_SURE_SHARE, _DEVIATION_SHARE, _FAINT_SHARE = 0.6, 1 / 5, 1 / 15
# Wet black rock still reflects 2%, and a level above 2 is in percent.
_DARKEST_ROCK, _DARKEST_PERCENT = 0.02, 2


def names_a_deviation(label: str) -> bool:
    """Whether a label has a word such as "sd" or "uncertainty", which a standard's or a sample's name may have too."""
    return _DEVIATION.search(_HUMP.sub(" ", label[:200])) is not None


def labelled_deviations(names: Sequence[str], levels: Floats) -> set[int]:
    """Find the series that are named like a deviation, and are smaller than the spectrum before them.

    "STD 4" and "SE wall" may be samples, so a short word in another name counts only if no rock is so dark.
    """
    worded = list(map(names_a_deviation, names))
    spectrum = next((place for place, word in enumerate(worded) if not word), None)
    if spectrum is None:
        return set()
    found = set()
    # Deviations may all follow the spectra, each under its spectrum's name.
    by_name = {rest: place for place, word in enumerate(worded) if not word and (rest := _rest(names[place]))}
    for place, word in enumerate(worded):
        if not word:
            spectrum = place
            continue
        name, level = names[place], levels[spectrum]
        if _CLEAR_DEVIATION.search(name) or _rest(name, _DEVIATION) == _rest(names[spectrum]):
            limit = _SURE_SHARE * level
        elif (own := by_name.get(_rest(name, _DEVIATION))) is not None:
            limit = _DEVIATION_SHARE * levels[own]
        else:
            limit = min(_DEVIATION_SHARE * level, math.inf if names_a_statistic(name) else _darkest_rock(level))
        if levels[place] < limit:
            found.add(place)
    return found


def unlabelled_deviations(names: Sequence[str], levels: Floats) -> set[int]:
    """Find the series that are darker than any rock, and stand or are named as if each belonged to a spectrum."""
    count = len(names)

    def is_faint(place: int, spectrum: int) -> bool:
        limit = min(_darkest_rock(levels[spectrum]), _FAINT_SHARE * levels[spectrum])
        return bool(0 <= levels[place] < limit) and not _DARK_SAMPLE.search(names[place])

    # Each follows its spectrum, or all follow the spectra.
    for places, offset in ((range(1, count, 2), 1), (range(count // 2, count), count // 2)):
        if count % 2 == 0 and all(is_faint(place, place - offset) for place in places):
            return set(places)
    # Beside a lone column that is headed only as a mean, a far smaller one is no second sample.
    if count == 2 and _MEAN.fullmatch(names[0].lower()) and 0 <= levels[1] < _DEVIATION_SHARE * levels[0]:
        return {1}
    named_after = (p for p in range(1, count) if names[p - 1] and names[p].startswith(f"{names[p - 1]} "))
    return {place for place in named_after if is_faint(place, place - 1)}


def envelopes(names: Sequence[str]) -> set[int]:
    """Find the series such as "pit min" and "pit max" that stand beside a "pit mean"."""
    bounds = {place: _rest(name, _BOUND) for place, name in enumerate(names) if _BOUND.search(name[:200].lower())}
    means = {_rest(name) for place, name in enumerate(names) if place not in bounds and _MEAN.search(name.lower())}
    return {place for place, rest in bounds.items() if rest in means or (means and not rest)}


def names_a_statistic(label: str) -> bool:
    """Whether a label is only a word such as "mean" or "sd"."""
    return not _rest(label, _DEVIATION)


def _darkest_rock(beside: float) -> float:
    """The level of the darkest rock, in the unit of a spectrum of this level."""
    return _DARKEST_ROCK * (100 if beside > _DARKEST_PERCENT else 1)


def _rest(name: str, word: re.Pattern[str] = _MEAN) -> str:
    """The letters and digits of a name, without this word or one for a mean."""
    return re.sub(r"[\W_]", "", _MEAN.sub("", word.sub("", name[:200].lower())))
