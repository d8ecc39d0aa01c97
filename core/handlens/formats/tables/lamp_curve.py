"""Counts or volts that are small enough to pass for reflectance, known by the lamp's curve that they all follow.

This holds for a table of any layout. A panel's reflectance is flat and a rock's has bands, but a white's signal is
one smooth hump, and lies above every sample's.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, groupby

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats.raw import Quantity, Raw, ratio
from handlens.formats.tables.column_roles import names_a_dark, names_a_white
from handlens.formats.units import to_nanometres, without_nulls

_HINT_OF_A_WHITE = re.compile(
    r"(?<![a-z])(?:white|spectralon|panel|ptfe|teflon|wr|blan[ck]o?|branco|bianco|wei(?:ß|ss)|r[eé]f|r[eé]f[eé]r[eê]n\w*|"
    r"background|i0|lamp)(?![a-z])"
)
_NUMBERED = re.compile(r"[\W_]*\d+\W*$")
_STEPS, _FEWEST_STEPS, _MOST_COMPARED = 32, 8, 200
# A lamp's signal varies by at least this factor, and dividing by it leaves at most this share of a sample's variation.
_LAMP_RANGE, _UNSHARED = 2.5, 0.7
_INFRARED_NM = 800
_FALL_OF_COUNTS = 3  # from a spectrum's peak to its end; clay's reflectance seldom falls as far
_RIPPLE = 0.05  # the most that a smooth curve's logarithm goes against its one rise and fall


def with_white_divided_out(blocks: Iterator[Raw], read_again: Callable[[], Iterator[Raw]] | None) -> Iterator[Raw]:
    """Divide a table's counts by the white that is among them, or refuse them if that is not beyond doubt.

    A long table that starts like counts is first searched to its end with `read_again`, so that none is answered.
    """
    for _, table in groupby(blocks, lambda raw: raw.grid):
        yield from _of_one_table(table, read_again)


def _of_one_table(blocks: Iterator[Raw], read_again: Callable[[], Iterator[Raw]] | None) -> Iterator[Raw]:
    first = next(blocks)
    if first.scale or first.quantity is not Quantity.REFLECTANCE:
        yield from chain([first], blocks)
    elif (row := _white_row(first, first.values[:0], named_only=False)) is not None:
        if not _is_named_white(first.ids[row]):
            later = (name for raw in blocks for name in raw.ids if _is_named_white(name))
            raise _like_counts(next(later, first.ids[row]))
        yield from _divided(first, row, blocks)
    else:
        if read_again and _fall_as_under_a_lamp(first) and (second := next(blocks, None)):
            blocks = chain([second], blocks)
            deque(with_white_divided_out(read_again(), None), maxlen=0)
        yield first
        for raw in blocks:
            earlier = first.values if np.array_equal(first.axis, raw.axis) else raw.values[:0]
            if (row := _white_row(raw, earlier, named_only=True)) is not None:
                raise _like_counts(raw.ids[row])
            yield raw


def _like_counts(white: str) -> InputError:
    # The brightest of some counts may be only a sample, and dividing by that would give wrong values.
    under = "under the white" if _HINT_OF_A_WHITE.search(white.lower()) else "under their brightest,"
    return InputError(
        f"the spectra look like counts {under} {white[:40]!r}, not reflectance; name the white reference "
        "with --white, or add --values reflectance if it is that after all"
    )


def _is_named_white(name: str) -> bool:
    return names_a_white(name) or names_a_white(_NUMBERED.sub("", name[:60]))


def _white_row(raw: Raw, earlier: Floats, *, named_only: bool) -> int | None:
    """Find a spectrum that may be a white's signal, beside the rest of its block and (n, bands) earlier ones."""
    hinted = []
    if _HINT_OF_A_WHITE.search("\n".join(raw.ids).lower()):
        hinted = [row for row, name in enumerate(raw.ids) if _HINT_OF_A_WHITE.search(name.lower())]
    if named_only and not hinted:
        return None
    brightness = np.nansum(without_nulls(raw.values), axis=1)
    for row in sorted(hinted, key=lambda row: -brightness[row])[:1]:
        curves = _Curves(raw, row, earlier)
        is_named = _is_named_white(raw.ids[row])
        if is_named and (curves.share_a_lamp or (curves.lie_under_a_hump and not curves.is_a_panel)):
            return row
        if curves.share_a_lamp and curves.lie_under:
            return row
    row = int(brightness.argmax())
    # Snow and diaspore are smooth humps too, but their repeated scans differ by no bands.
    return row if not named_only and (curves := _Curves(raw, row, earlier)).are_counts and curves.have_bands else None


class _Curves:
    """How the other spectra of a block stand to one that may be their white, in a few broad steps of wavelength."""

    def __init__(self, raw: Raw, row: int, earlier: Floats) -> None:
        self.share_a_lamp = self.lie_under = self.lie_under_a_hump = False
        self.is_a_panel = self.are_counts = self.have_bands = False
        lit = [at for at, name in enumerate(raw.ids[:_MOST_COMPARED]) if at != row and not names_a_dark(name)]
        values = without_nulls(np.vstack([raw.values[[row, *lit]], earlier[:_MOST_COMPARED]]))
        axis_nm = _rough_nanometres(raw)
        order = np.argsort(axis_nm)
        order = order[values[0, order] > 0]
        values = values[:, order]
        if values.shape[1] < _FEWEST_STEPS:
            return
        starts = np.linspace(0, values.shape[1], min(_STEPS, values.shape[1]), endpoint=False).astype(int)
        sums = np.add.reduceat(np.nan_to_num(values), starts, axis=1)
        counts = np.add.reduceat(np.isfinite(values), starts, axis=1, dtype=int)
        steps = (sums / counts.clip(1))[(sums > 0).all(axis=1)]
        if len(steps) < 2:
            return
        logs = np.log(steps)
        white, ratios = logs[0], logs[1:] - logs[0]
        spread, left = (np.ptp(np.quantile(one, [0.05, 0.95], axis=1), axis=0) for one in (logs, ratios))
        # Soils share a steep rise through the visible, but a lamp goes on changing beyond it.
        infrared = white[axis_nm[order[starts]] > _INFRARED_NM]
        varies = spread[0] > np.log(_LAMP_RANGE) and (
            infrared.size < _FEWEST_STEPS or np.ptp(infrared) > np.log(_LAMP_RANGE)
        )
        self.share_a_lamp = bool(varies and np.median(left / spread[1:].clip(1e-9)) < _UNSHARED)
        self.lie_under = bool(np.mean(ratios < 0.05) > 0.98)
        self.lie_under_a_hump = self.lie_under and bool(_ripples(logs[:1])[0] < _RIPPLE)
        self.have_bands = bool(np.median(_ripples(ratios)) > _RIPPLE)
        level = float(np.median(steps[0]))
        self.is_a_panel = bool(spread[0] < 0.15) and (level < 1.2 or 80 < level < 120)
        # Soils and iron oxides rise as much, but do not fall again.
        falls = bool(white.max() - white[-1] > np.log(_LAMP_RANGE))
        self.are_counts = self.share_a_lamp and self.lie_under_a_hump and falls


def _rough_nanometres(raw: Raw) -> Floats:
    try:
        return to_nanometres(raw.axis, raw.axis_kind or "wavelength")
    except InputError:  # which is raised again when the bands are read
        return raw.axis


def _fall_as_under_a_lamp(raw: Raw) -> bool:
    """Whether most spectra end far below their peak, as counts do and few rocks do."""
    values = np.nan_to_num(without_nulls(raw.values[:_MOST_COMPARED]))[:, np.argsort(_rough_nanometres(raw))]
    ends = values[:, -max(1, values.shape[1] // _STEPS) :].mean(axis=1)
    return bool(np.mean(values.max(axis=1) > _FALL_OF_COUNTS * ends) > 0.5)


def _ripples(curves: Floats) -> Floats:
    """How far each of (n, steps) curves goes against one rise and one fall."""
    up_and_down = 2 * curves.max(axis=1) - curves[:, 0] - curves[:, -1]
    ripples: Floats = (np.abs(np.diff(curves)).sum(axis=1) - up_and_down) / 2
    return ripples


def _divided(first: Raw, row: int, rest: Iterator[Raw]) -> Iterator[Raw]:
    """Yield each block as a ratio to the table's one white, after taking off its dark."""
    name, darks = first.ids[row], [at for at, one in enumerate(first.ids) if names_a_dark(one)]
    if not _Curves(first, row, first.values[:0]).are_counts or darks[1:]:
        raise _like_counts(name)
    dark = without_nulls(first.values[darks[0]]) if darks else 0
    white = without_nulls(first.values[row]) - dark

    def as_ratio(raw: Raw, references: list[int]) -> Raw:
        kept = [at for at in range(len(raw.ids)) if at not in references]
        # Nothing says which of several whites belongs to a sample.
        if not np.array_equal(raw.axis, first.axis) or any(
            _is_named_white(raw.ids[at]) or names_a_dark(raw.ids[at]) for at in kept
        ):
            raise _like_counts(name)
        return raw._replace(
            ids=tuple(raw.ids[at] for at in kept),
            details=raw.details and tuple(raw.details[at] for at in kept),
            values=ratio(without_nulls(raw.values[kept]) - dark, white),
            scale=1.0,
        )

    yield as_ratio(first, [row, *darks])
    yield from (as_ratio(raw, []) for raw in rest)
