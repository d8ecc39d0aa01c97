"""From what a file holds to reflectance against nanometres, or to a refusal that says what would settle it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.formats import units
from handlens.formats.options import AS_FOUND, ReadOptions
from handlens.formats.raw import Quantity, Raw, is_white, ratio, with_warning
from handlens.spectra.collection import Spectra, in_ascending_order

# A format's own scale is believed until the spectrum is this many times brighter than white.
_IMPOSSIBLE_REFLECTANCE = 20
_LIKELY_REFLECTANCE = (0.0002, 2)
_MOST_OFF_SCALE = 0.2
_OTHER_WAVELENGTHS = "the white reference has other wavelengths"
_REMEDIES = {
    Quantity.ABSORBANCE: "if it is log10(1/R), add --values absorbance",
    Quantity.SIGNAL: "name the white reference with --white, or add --values reflectance if it is that after all",
    Quantity.OTHER: "add --values reflectance if it is that after all",
}


def to_spectra(
    blocks: Iterable[Raw], options: ReadOptions = AS_FOUND, white: Callable[[], Raw] | None = None
) -> Iterator[Spectra]:
    """Turn a file's blocks into `Spectra`. Each table, or sheet of a workbook, has one unit."""
    for (part, _), table in groupby(blocks, lambda raw: (raw.part, raw.grid)):
        try:
            yield from _one_table(table, options, white)
        except InputError as error:
            if not part or str(error).startswith("sheet "):
                raise
            raise InputError(f"sheet {part!r}: {error}; --sheet reads one sheet alone") from error


def _one_table(blocks: Iterator[Raw], options: ReadOptions, white: Callable[[], Raw] | None) -> Iterator[Spectra]:
    first = next(blocks)
    stated = first.quantity is Quantity.LOG_RECIPROCAL or (first.quantity is Quantity.REFLECTANCE and first.scale)
    reference = _white_counts(first, white()) if white and not stated else None
    absorbance = first.quantity is Quantity.LOG_RECIPROCAL or (options.values == "absorbance" and not stated)
    if not (first.quantity is Quantity.REFLECTANCE or stated or options.values or white):
        raise InputError(f"{first.evidence}, not reflectance; {_REMEDIES[first.quantity]}")
    scale = _Scale(first, options, 1.0 if absorbance or reference is not None else first.scale)
    # Spectra without a value are held back for one block, so that a file of nothing else can be refused.
    held: list[Spectra] | None = []
    for raw in chain([first], blocks):
        if reference is not None and not np.array_equal(raw.axis, first.axis):
            raise InputError(_OTHER_WAVELENGTHS)
        axis_nm = _wavelengths(raw, options)
        for note in raw.notes:
            raw = raw._replace(details=tuple(with_warning(raw.details, len(raw.ids), [0], note)))
        values = units.without_nulls(raw.values, -units.BEYOND_ANY_VALUE if raw.scale else units.NULL_AT_OR_BELOW)
        if reference is not None:
            values = ratio(values, reference)
        elif absorbance:
            values = units.without_nulls(10 ** -values.clip(-35, 35))
        values, raw = scale.to_fraction(values, raw)
        if not (axis_nm[1:] > axis_nm[:-1]).all():  # otherwise single precision stays so, in half the memory
            axis_nm, values = in_ascending_order(axis_nm, values)
        spectra = Spectra(raw.ids, axis_nm, values, raw.details)
        if held == [] and not scale.has_seen_values:
            held.append(spectra)
            continue
        yield from held or ()
        yield spectra
        held = None
    if held:
        raise InputError("the file has wavelengths but no reflectance values")


def _wavelengths(raw: Raw, options: ReadOptions) -> Floats:
    """Convert a block's bands to nanometres, and refuse those that repeat throughout."""
    axis_nm = units.to_nanometres(raw.axis, raw.axis_kind or options.axis)
    if np.unique(axis_nm).size < 0.75 * axis_nm.size:
        raise InputError(
            "the wavelengths repeat, as if spectra were stacked; give each spectrum a column of its own, "
            "or a name of its own under the header sample,wavelength,reflectance"
        )
    return axis_nm


def _white_counts(target: Raw, white: Raw) -> Floats:
    if target.quantity in (Quantity.ABSORBANCE, Quantity.OTHER):
        raise InputError(f"{target.evidence}, which no white reference turns into reflectance")
    if not np.array_equal(white.axis, target.axis):
        raise InputError(_OTHER_WAVELENGTHS)
    if white.signal and target.signal and white.signal.settings != target.signal.settings:
        raise InputError("the white reference was taken with another instrument, exposure or gain")
    if white.scale and white.quantity is Quantity.REFLECTANCE and not white.signal:
        raise InputError("the white reference holds reflectance, where counts or radiance are needed")
    counts = units.without_nulls(white.signal.counts if white.signal else white.values[0])
    if not is_white(counts):
        raise InputError("the white reference holds no light")
    return counts


class _Scale:
    """The value that means 100% in one table, settled by its first spectra with any light in them."""

    def __init__(self, first: Raw, options: ReadOptions, stated: float | None) -> None:
        self.has_seen_values = False
        self._first, self._given, self._stated = first, options.scale, stated
        self._scale = None if stated else options.scale
        self._judged = False

    def to_fraction(self, values: Floats, raw: Raw) -> tuple[Floats, Raw]:
        self.has_seen_values = self.has_seen_values or not np.isnan(values).all()
        if self._scale is None or self._judged:
            levels = units.levels(values)
            if self._scale is None:
                self._settle(np.sort(levels[levels > 0]))
            if self._scale and self._judged and (odd := units.off_scale(levels, self._scale)).any():
                unit = "a fraction" if self._scale == 1 else "percent"
                warning = f"It was read as {unit}, like the rest of its file, but looks to be in another unit."
                raw = raw._replace(details=tuple(with_warning(raw.details, len(odd), np.flatnonzero(odd), warning)))
        return values / (self._scale or self._stated or self._given or 1), raw

    def _settle(self, levels: Floats) -> None:
        if not levels.size:
            return
        level = float(levels[levels.size // 2])
        darkest, brightest = _LIKELY_REFLECTANCE if self._first.scale_in_doubt else (0, _IMPOSSIBLE_REFLECTANCE)
        if self._stated and darkest < level / self._stated < brightest:
            self._scale = self._stated
        elif self._given:
            self._scale = self._given
        elif self._stated:
            raise InputError(
                f"a reflectance near {level / self._stated:.4g} is impossible: the white reference or the file's "
                "scale is wrong; --scale N gives the value that means 100%"
            )
        else:
            hint = self._first.evidence if self._first.quantity is Quantity.REFLECTANCE else ""
            self._scale, self._judged = units.judge_scale(level, self._first.marked_percent, hint), True
            if levels.size > 1 and units.off_scale(levels, self._scale).mean() > _MOST_OFF_SCALE:
                raise InputError(
                    f"some spectra are near {levels[0]:.3g} and others near {levels[-1]:.4g}, as if in different "
                    "units; bring them to one, or give the value that means 100% with --scale"
                )
