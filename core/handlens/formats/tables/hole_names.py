"""Finding the column that parts a table's rows into holes, where no heading says which it is.

Depths that come round again are either repeated scans or another hole. A column whose values part the rows into sets
that each run down the same depths tells which, whatever it is called.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from handlens.arrays import Bools, Floats, Ints
from handlens.errors import InputError
from handlens.formats.tables.depth_units import plain_label
from handlens.formats.tables.own_columns import as_columns
from handlens.spectra.collection import Details

# What differs between scans of one hole, or along it.
_REPEATS = "rep|repeat|replicate|rescan|dup|duplicate|pass|spot|reading|measurement|trial"
_OF_ONE_HOLE = re.compile(
    rf"(?:scan|sample)?(?:{_REPEATS}|run|scan|tray|zone|unit|domain|section|"
    r"box|batch|session|day|date|time|takenat|operator|instrument|qa|qc|qaqc|type|status|standing|role|notes?|"
    r"comments?|lith\w*|rock\w*)(?:id|no|nr|number|type)?"
)
# What a geologist logs in stretches down one hole, often in codes such as W2 or HQ3.
_OF_STRETCHES = re.compile(
    r"(?:core|chip|lab|main|soil|scan|munsell)?(?:tray|box|size|diameter|job|dispatch|date|colou?r|horizon|layer|"
    r"(?:weath|alt|ox|geol|strat|min|reg)(?:ering|eration|idation|ogy|igraphy|erali[sz]ation|olith)?|"
    r"redox|formation|member|facies|seam)(?:id|no|nr|number|type|code|name|class|grade|zone|unit|scanned|logged|\d)?"
)
_OF_SAMPLES = re.compile("sample|assay|composite")
_A_REPEAT = re.compile(r"(?:rep|repeat|replicate|rescan|dup|duplicate|pass|run|scan|day|wet|dry)[\W_]*\d{0,2}", re.I)
_LIKE_A_HOLE = re.compile(r"(?=.*[^\W\d_])(?=.*\d)[\w\-/. #]{2,30}")
_LAST_NUMBER = re.compile(r"[-_ /]\d+(?:\.\d+)?m?(?:\.[a-z]{3})?$")
# Depths are written to the centimetre, so neighbours may overlap by that much.
_ROUNDING_M = 0.0101
# More holes than this do not by chance each start where the last one ends.
_MOST_ABUTTING = 5
# Two scans are of other rock if their shapes differ by several times as much as neighbours do, and by over 1%.
_UNLIKE, _LEAST_UNLIKE, _BANDS_COMPARED = 4, 0.01, 100


class HoleNames(NamedTuple):
    names: list[str]  # one for each row
    heading: str

    @property
    def note(self) -> str:
        return f"The holes were told apart by the column {self.heading[:40]!r}."


class _Parting(NamedTuple):
    in_runs: bool  # each set's rows are together
    clashes: int  # between sets
    coarseness: int
    in_words: bool
    smallest: int  # the intervals in the smallest set
    heading: str
    names: list[str]


def infer_holes(pairs_m: Floats, columns: Mapping[str, Sequence[str]], fewest_intervals: int = 4) -> HoleNames | None:
    """Name each row's hole, given its (n, 2) depths and other columns, or return None if the rows are of one hole.

    A set of fewer than `fewest_intervals` is a hole only if it is named like one. What could be either is refused.
    """
    if len(pairs_m) < 2:
        return None
    candidates = list(_candidates(columns))
    goes_back = (np.diff(pairs_m[:, 0]) <= 0).any()
    partings = [_parting(pairs_m, heading, names) for heading, names in candidates if goes_back]
    if not (best := max(filter(None, partings), key=lambda parting: parting[:4], default=None)):
        _refuse_separate_runs(pairs_m, candidates, max(2, fewest_intervals))
        return None
    if not (_are_holes(best.names) or (best.in_runs and best.clashes and best.smallest >= fewest_intervals)):
        first, second, *_ = dict.fromkeys(best.names)
        raise InputError(
            f"the rows with {first[:20]!r} and {second[:20]!r} under {best.heading[:40]!r} cover the same depths; "
            "head that column hole_id if they are holes, or repeat if they are scans of one hole"
        )
    return HoleNames(best.names, best.heading)


def holes_of(samples: Sequence[Details], spectra: Floats | None = None) -> list[str | None]:
    """Name each sample's hole as `infer_holes` does, leaving out those that do not count. Empty if there is one.

    With the samples' (n, bands) spectra, two holes that no column parts are refused.
    """
    rows = [row for row, one in enumerate(samples) if one.from_m is not None and not one.set_aside]
    pairs_m = np.array([(samples[row].place.from_m, samples[row].place.to_m) for row in rows], float).reshape(-1, 2)
    columns = as_columns([samples[row].columns for row in rows])
    if not (found := infer_holes(pairs_m, columns)):
        if spectra is not None:
            refuse_unlike_passes(pairs_m, spectra[rows], columns)
        return []
    # A sample that is set aside belongs with the one above it.
    named = dict(zip(rows, found.names, strict=True))
    return [name or None for name in filled_down(named.get(row, "") for row in range(len(samples)))]


def filled_down(cells: Iterable[str]) -> list[str]:
    """Give each empty cell the text above it. Merged cells leave a name only on its first row."""
    above = ""
    return [above := cell or above for cell in cells]


def compared_bands(reflectance: Floats) -> Floats:
    """As few of the bands of (n, bands) spectra as show whether two are of one rock."""
    return reflectance[:, :: max(1, reflectance.shape[1] // _BANDS_COMPARED)]


def refuse_unlike_passes(
    pairs_m: Floats, reflectance: Floats, columns: Mapping[str, Sequence[str]], hole: str = ""
) -> None:
    """Refuse (n, bands) spectra that run down the same depths twice and find other rock there, as two holes would.

    Rows that already have a hole's name are refused only if another column parts them, as a prospect's name may.
    """
    if any(re.fullmatch(f"(?:{_REPEATS})(?:id|no|nr|number)?", plain_label(heading)) for heading in columns):
        return
    if not (unlike := _count_unlike_passes(pairs_m, reflectance)):
        return
    if not hole:
        raise InputError(
            f"the rows run down the same depths again, and find other rock at {unlike} of them, as if of another "
            "hole; add a column hole_id, or a column repeat if they are scans of one hole"
        )
    for heading, names in _candidates(columns):
        if _parting(pairs_m, heading, names):
            raise InputError(
                f"the rows of {hole[:40]!r} find other rock at the same depths where {heading[:40]!r} changes; give "
                "each hole a name of its own under hole_id, or add a column repeat if they are scans of one hole"
            )


def _count_unlike_passes(pairs_m: Floats, reflectance: Floats) -> int:
    """Count the depths at which a later pass finds other rock, or return 0 if they are few."""
    order = np.lexsort((pairs_m[:, 1], pairs_m[:, 0]))
    again = (np.diff(pairs_m[order], axis=0) == 0).all(axis=1)
    later_pass = again & (np.diff(order) > 1)
    # Bad scans are repeated too, but here and there.
    if later_pass.sum() < max(4, len(order) / 4) or again.all():
        return 0
    shapes = np.nan_to_num(compared_bands(reflectance).astype(float), posinf=0, neginf=0).clip(0, 1e9)
    shapes /= shapes.mean(axis=1, keepdims=True).clip(1e-9)
    steps = np.abs(np.diff(shapes[order], axis=0)).mean(axis=1)
    usual = np.median(np.abs(np.diff(shapes, axis=0)).mean(axis=1))
    unlike = int((later_pass & (steps > max(_UNLIKE * usual, _LEAST_UNLIKE))).sum())
    return unlike if unlike > max(2, later_pass.sum() / 10) else 0


def _candidates(columns: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, list[str]]]:
    """Yield each column that could name holes, and the starts of names such as P1_001."""
    for heading, cells in columns.items():
        if not cells[0] or _OF_ONE_HOLE.fullmatch(plain_label(heading)):
            continue
        names = filled_down(cells)
        starts = [_LAST_NUMBER.sub("", name[:100]) for name in names]
        for values in (names, *([starts] if starts != names and _are_holes(starts) else [])):
            if not any(map(_A_REPEAT.fullmatch, set(values))):
                yield heading, values


def _refuse_separate_runs(pairs_m: Floats, candidates: list[tuple[str, list[str]]], long_run: int) -> None:
    """Refuse a column that gives each stretch of depths its own value, if those may be holes as well as zones.

    They may be if the depths break off at every change, or if a few long stretches are named like holes.
    """
    candidates = [
        (heading, cells) for heading, cells in candidates if not _OF_STRETCHES.fullmatch(plain_label(heading))
    ]
    orders = {order.tobytes(): order for order in (np.arange(len(pairs_m)), np.argsort(pairs_m[:, 0], kind="stable"))}
    for order in orders.values():
        breaks = _breaks(pairs_m[order])
        for heading, cells in candidates:
            if not 1 < (count := len(set(cells))) <= (len(cells) + 1) / 2:
                continue
            names = np.array(cells, object)[order]
            if (changes := np.flatnonzero(names[1:] != names[:-1])).size != count - 1:
                continue
            first, second = names[0][:20], names[changes[0] + 1][:20]
            like_holes = _are_holes(cells)
            few_long_runs = count <= _MOST_ABUTTING and len(np.unique(pairs_m[:, 0])) >= long_run * count
            if breaks[changes].all() and breaks.mean() <= 0.5:
                doubt = f"the depths break off where {heading[:40]!r} changes from {first!r} to {second!r}"
            elif like_holes and few_long_runs and not _OF_SAMPLES.match(plain_label(heading)):
                doubt = f"{first!r} and {second!r} under {heading[:40]!r} are named like holes"
            else:
                continue
            raise InputError(f"{doubt}; head that column hole_id if they are holes, or zone if they are parts of one")


def _breaks(pairs_m: Floats) -> Bools:
    """Where the depths go back, or leave a wider gap than most rows do."""
    steps_m, gaps_m = np.diff(pairs_m[:, 0]), pairs_m[1:, 0] - pairs_m[:-1, 1]
    usual_m = np.median(gaps_m[steps_m > 0].clip(0)) if (steps_m > 0).any() else 0
    breaks: Bools = (steps_m < 0) | (gaps_m > 1.9 * usual_m + _ROUNDING_M)
    return breaks


def _are_holes(names: list[str]) -> bool:
    return all(map(_LIKE_A_HOLE.fullmatch, set(names)))


def _parting(pairs_m: Floats, heading: str, names: list[str]) -> _Parting | None:
    """Describe how a column parts the rows, or return None if its sets are not like holes."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    sets = np.array([numbers[name] for name in names])
    distinct = np.unique(np.column_stack([sets, pairs_m]), axis=0)
    of_set, intervals_m = distinct[:, 0].astype(int), distinct[:, 1:]
    sizes = np.bincount(of_set)
    # A sample's number gives each interval a set of its own, as does a log with one unit for each hole.
    one_unit_each = np.ptp(pairs_m[:, 0]) == 0 and _are_holes(names)
    if len(numbers) < 2 or (len(distinct) < 1.5 * len(numbers) - 1 and not one_unit_each):
        return None
    clashes = _clashes(intervals_m, of_set * 0) - _clashes(intervals_m, of_set)
    in_runs = bool(np.count_nonzero(np.diff(sets)) == len(numbers) - 1)
    if not (in_runs or _unbroken(intervals_m, of_set)):
        return None
    mostly_clash = clashes > 0 and clashes >= (len(distinct) - sizes.max()) / 2
    # Single depths of two holes need not coincide, but they start again from the top.
    restarts = in_runs and _clashes(_extents(intervals_m, of_set), np.zeros(len(numbers), int)) > 0
    if not (mostly_clash or (restarts and (clashes > 1 or (pairs_m[:, 0] == pairs_m[:, 1]).all()))):
        return None
    in_words = any(letter.isalpha() for letter in names[0])
    return _Parting(in_runs, clashes, -len(numbers), in_words, int(sizes.min()), heading, names)


def _unbroken(intervals_m: Floats, of_set: Ints) -> bool:
    """Whether each set runs down its depths with few gaps, as a hole does and a class of grade does not."""
    within = np.diff(of_set) == 0
    steps_m, gaps_m = np.diff(intervals_m[:, 0])[within], (intervals_m[1:, 0] - intervals_m[:-1, 1])[within]
    return bool(steps_m.size and np.mean((gaps_m < _ROUNDING_M) | (steps_m < 1.5 * np.quantile(steps_m, 0.25))) >= 0.8)


def _extents(intervals_m: Floats, of_set: Ints) -> Floats:
    starts = np.flatnonzero(np.diff(of_set, prepend=-1))
    return np.column_stack([intervals_m[starts, 0], np.maximum.reduceat(intervals_m[:, 1], starts)])


def _clashes(intervals_m: Floats, of_set: Ints) -> int:
    """Count the intervals that overlap or repeat the one before them in their set."""
    order = np.lexsort((intervals_m[:, 1], intervals_m[:, 0], of_set))
    from_m, to_m = intervals_m[order].T
    clash = (from_m[1:] == from_m[:-1]) | (from_m[1:] < to_m[:-1] - _ROUNDING_M)
    return int(np.count_nonzero(clash & (np.diff(of_set[order]) == 0)))
