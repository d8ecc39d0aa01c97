"""What each format's reader gives: spectra as the file holds them, with what it says about their meaning."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from handlens.arrays import Floats
from handlens.spectra.collection import NO_DETAILS, Details


class Quantity(Enum):
    REFLECTANCE = auto()
    LOG_RECIPROCAL = auto()  # absorbance that is known to be log10(1/R)
    ABSORBANCE = auto()  # programs differ in what they mean by it
    SIGNAL = auto()  # counts or radiance
    OTHER = auto()  # transmittance, emissivity


class Signal(NamedTuple):
    """An instrument's own counts, (bands,), which compare only with those taken at the same `settings`."""

    counts: Floats
    settings: tuple[object, ...]


class Raw(NamedTuple):
    """A block of spectra as their file holds them. `values` is (n, bands)."""

    ids: tuple[str, ...]
    axis: Floats
    values: Floats
    details: tuple[Details, ...] = ()
    axis_kind: str | None = "wavelength"  # or "wavenumber" or "angstrom", or None where the file does not say
    scale: float | None = None  # the value that means 100%, where the format or a header field fixes it
    marked_percent: bool = False  # by a label, which people often get wrong
    quantity: Quantity = Quantity.REFLECTANCE
    evidence: str = ""  # what shows the quantity, or hints at the scale, in the words of a refusal
    signal: Signal | None = None
    part: str = ""  # the sheet of a workbook
    grid: int = 0  # counts a table's different columns of wavelengths, each of which has its own unit
    scale_in_doubt: bool = False  # programs write the field whatever the values are
    notes: tuple[str, ...] = ()  # about the whole table, which become warnings on this block's first spectrum


def with_warning(details: Sequence[Details] | None, count: int, rows: Iterable[int], warning: str) -> list[Details]:
    """Add a warning to these rows of `count` spectra, which may have no details yet."""
    warned = list(details or (NO_DETAILS,) * count)
    for row in rows:
        warned[row] = warned[row]._replace(warnings=(*warned[row].warnings, warning))
    return warned


def is_white(counts: Floats) -> bool:
    """Whether these counts can be a white reference. Programs fill it with zeros or ones until one is taken."""
    lit = counts[counts > 0]
    return lit.size > counts.size / 2 and bool(lit.min() < lit.max() or lit[0] != 1)


def ratio(counts: Floats, white: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.where(white != 0, counts / white, np.nan)
