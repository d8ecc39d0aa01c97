"""Spectra that share one wavelength axis, and the check that every entry point makes on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.spectra.place import NOWHERE, Place, Position

# What a stream holds at a time: enough to make the work per call negligible, in a few megabytes.
_SPECTRA_PER_BLOCK = 1024
_VALUES_PER_BLOCK = 500_000
# Follows the name of a simulated scan in files that have no other place for it.
SIMULATED_MARK = " [SIMULATED]"
# For `Details.set_aside`. Where several apply, the first is given.
SET_ASIDE = ("discarded", "rescanned", "duplicate", "standard")
# For `Details.saturated`, from an instrument that does not name the detector.
SOMEWHERE_IN_THE_SWIR = ("SWIR",)


class Details(NamedTuple):
    """What a file says about one spectrum, beside its name and values."""

    place: Place = NOWHERE  # its sample's name is in `Spectra.ids`
    position: Position | None = None
    taken_at: datetime | None = None  # without a zone where the file gives none
    instrument: str = ""
    serial_number: str = ""
    note: str = ""
    saturated: tuple[str, ...] = ()  # the detectors: VNIR, SWIR1 or SWIR2
    masked: bool = False  # marked as no rock, such as a core block
    simulated: bool = False
    warnings: tuple[str, ...] = ()
    overlapped_nm: tuple[float, ...] = ()  # bands that were kept although another detector has taken over there
    set_aside: str = ""  # why it does not count in a hole, if it does not: one of SET_ASIDE
    columns: tuple[tuple[str, str], ...] = ()  # the user's other columns, such as assays: heading and text

    @property
    def from_m(self) -> float | None:
        return self.place.from_m

    @property
    def swir_saturated(self) -> bool:
        return any(detector.startswith("SWIR") for detector in self.saturated)


NO_DETAILS = Details()


@dataclass(frozen=True, eq=False)
class Spectra:
    """Named spectra on one ascending wavelength axis.

    `reflectance` is (n, bands), as a fraction, with NaN where a value is missing. A name, a number, a slice, or a list
    or mask of them picks spectra, and always gives `Spectra`:

        spectra["chip 7"], spectra[0], spectra[10:20], [one.ids[0] for one in spectra]
    """

    ids: tuple[str, ...]
    wavelength_nm: Floats
    reflectance: Floats
    details: tuple[Details, ...] = ()  # one for each spectrum

    def __post_init__(self) -> None:
        if not self.details:
            object.__setattr__(self, "details", (NO_DETAILS,) * len(self.ids))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, wanted: str | int | slice | ArrayLike) -> "Spectra":
        if isinstance(wanted, slice):
            return Spectra(self.ids[wanted], self.wavelength_nm, self.reflectance[wanted], self.details[wanted])
        keys = np.atleast_1d(wanted)
        if keys.dtype.kind in "UO":
            rows = [row for name in keys.tolist() for row in self._rows_named(name)]
        else:
            rows = np.arange(len(self))[keys].tolist() if keys.size else []
        ids, details = tuple(self.ids[row] for row in rows), tuple(self.details[row] for row in rows)
        return Spectra(ids, self.wavelength_nm, self.reflectance[rows], details)

    def __iter__(self) -> Iterator["Spectra"]:
        return (self[row : row + 1] for row in range(len(self)))

    def __repr__(self) -> str:
        names = ", ".join(self.ids[:3]) + ", ..." * (len(self) > 3)
        first_nm, last_nm = self.wavelength_nm[[0, -1]]
        return f"<Spectra: {len(self):,} of {self.wavelength_nm.size} bands, {first_nm:g}-{last_nm:g} nm: {names}>"

    def _rows_named(self, name: str) -> list[int]:
        if not (rows := [row for row, known in enumerate(self.ids) if known == name]):
            raise KeyError(name)
        return rows


def rows_per_block(bands: int) -> int:
    return max(1, min(_SPECTRA_PER_BLOCK, _VALUES_PER_BLOCK // bands))


def joined(parts: list[Spectra]) -> Spectra:
    """Join spectra that have one axis."""
    if len(parts) == 1:
        return parts[0]
    return Spectra(
        tuple(name for part in parts for name in part.ids),
        parts[0].wavelength_nm,
        np.concatenate([part.reflectance for part in parts]),
        tuple(details for part in parts for details in part.details),
    )


def in_blocks(stream: Iterable[Spectra]) -> Iterator[Spectra]:
    """Regroup spectra in blocks of a few megabytes, in order. Only neighbours that share an axis are joined."""
    waiting: list[Spectra] = []
    count = 0
    for part in stream:
        axis_nm, step = part.wavelength_nm, rows_per_block(part.wavelength_nm.size)
        if waiting and (count + len(part) > step or not np.array_equal(waiting[0].wavelength_nm, axis_nm)):
            yield joined(waiting)
            waiting, count = [], 0
        if len(part) < step:
            waiting.append(part)
            count += len(part)
            continue
        yield from (part[start : start + step] for start in range(0, len(part), step))
    if waiting:
        yield joined(waiting)


def unnamed(wavelength_nm: ArrayLike, reflectance: ArrayLike, *, saturated: bool = False) -> Spectra:
    """Check (bands,) or (n, bands) values, and make them `Spectra` without names."""
    axis_nm, values = in_ascending_order(wavelength_nm, reflectance)
    rows, details = np.atleast_2d(values), Details(saturated=SOMEWHERE_IN_THE_SWIR if saturated else ())
    return Spectra(("",) * len(rows), axis_nm, rows, (details,) * len(rows))


def in_ascending_order(wavelength_nm: ArrayLike, reflectance: ArrayLike) -> tuple[Floats, Floats]:
    """Check (bands,) or (n, bands) values against their axis, sort by wavelength and average repeated bands."""
    try:
        axis_nm, values = np.asarray(wavelength_nm, float), np.asarray(reflectance, float)
        if (mask := getattr(reflectance, "mask", None)) is not None and not callable(mask):  # a masked array
            values = np.where(mask, np.nan, values)
    except (TypeError, ValueError) as error:
        raise InputError(f"wavelengths and reflectance must be arrays of numbers: {error}") from error
    if axis_nm.ndim != 1 or values.ndim not in (1, 2) or values.shape[-1] != axis_nm.size:
        raise InputError(f"reflectance of shape {values.shape} does not fit wavelengths of shape {axis_nm.shape}")
    if axis_nm.size == 0 or not np.isfinite(axis_nm).all():
        raise InputError("every band needs a wavelength")
    if (axis_nm[1:] > axis_nm[:-1]).all():
        return axis_nm, values
    if (axis_nm[1:] < axis_nm[:-1]).all():
        return axis_nm[::-1].copy(), values[..., ::-1].copy()
    order = np.argsort(axis_nm, kind="stable")
    unique_nm, starts, repeats = np.unique(axis_nm[order], return_index=True, return_counts=True)
    return unique_nm, np.add.reduceat(values[..., order], starts, axis=-1) / repeats
