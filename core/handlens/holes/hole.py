"""A hole in the form that every method takes: one spectrum per interval, in order of depth, without overlaps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.grades.estimate import Estimates, mean_estimates
from handlens.holes import intervals
from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.holes.rescans import merge_rescans
from handlens.spectra.collection import in_ascending_order

ROWS_PER_STEP = 2048
# Beyond this many values a copy is kept in single precision, so that it fits in memory beside the original.
_LARGE_HOLE_VALUES = 20_000_000


@dataclass(frozen=True, eq=False)
class Hole(intervals.Intervals):
    """A hole's spectra by interval.

    `reflectance` is (n, bands), with NaN where missing. `scans` counts the spectra averaged in each interval.
    """

    name: str
    wavelength_nm: Floats
    reflectance: Floats
    scans: Ints
    notes: tuple[str, ...] = ()  # what was done to the input, for its user to read
    simulated: bool = False
    columns: dict[str, list[str]] = field(default_factory=dict)  # the input's other columns: a text per interval
    decisions: Decisions = field(default_factory=Decisions)
    detail: float | None = None  # the level at which the geologist last logged it
    confirmed: dict[int, list[Sequence[str]]] = field(default_factory=dict)  # by interval: each scan's minerals
    instrument: str = ""  # its model and serial number, or those of several joined by "and"
    instruments: list[str] = field(default_factory=list)  # likewise for each interval; empty if none is named
    estimates: list[Estimates] = field(default_factory=list)  # the grades stored with each interval's scans, if any
    collar: Collar | None = None
    logger: str = ""  # the geologist who logged it


def make_hole(
    depth_m: ArrayLike,
    wavelength_nm: ArrayLike,
    reflectance: ArrayLike,
    *,
    name: str = "hole",
    notes: tuple[str, ...] = (),
    simulated: bool = False,
    columns: Mapping[str, Sequence[str]] | None = None,
    confirmed: Sequence[Sequence[str]] = (),
    instruments: Sequence[str] = (),
    estimates: Sequence[Estimates] = (),
) -> Hole:
    """Check and sort (n, bands) spectra, taken at (n,) depths or over (n, 2) intervals in any order.

    `columns` gives a text for each spectrum under each heading, such as its sample number or assay.
    `confirmed` gives for each spectrum the minerals, if any, that a geologist confirmed in it, `instruments`
    the one that took it, and `estimates` its stored grades.
    """
    spectra = _as_rows(reflectance)
    pairs_m = intervals.checked_depths(depth_m, len(spectra))
    axis_nm, _ = in_ascending_order(wavelength_nm, spectra[0])
    if axis_nm[-1] < 100:
        raise InputError(f"the wavelengths end at {axis_nm[-1]:g}; give them in nanometres")
    order = np.lexsort((pairs_m[:, 1], pairs_m[:, 0]))
    pairs_m = pairs_m[order]
    starts = np.flatnonzero(np.diff(pairs_m, axis=0, prepend=-1).any(axis=1))
    scans, intervals_m = np.diff(starts, append=len(order)), pairs_m[starts]
    if (intervals_m[:, 0] == intervals_m[:, 1]).all():
        intervals_m = intervals.around_points(intervals_m[:, 0])
    elif (empty := intervals_m[:, 0] == intervals_m[:, 1]).any():
        raise InputError(f"the interval {intervals.span(*intervals_m[empty][0])} has no length; correct or remove it")
    if (coarse := intervals.superseded(intervals_m)).any():
        first = intervals.span(*intervals_m[coarse][0])
        notes += (f"{coarse.sum()} interval(s), the first at {first}, gave way to the shorter ones that cover them.",)
        order, scans, intervals_m = order[np.repeat(~coarse, scans)], scans[~coarse], intervals_m[~coarse]
    from_m, to_m = intervals.without_overlaps(intervals_m).T
    graded = any(one.grades for one in estimates)
    runs = np.split(order, np.cumsum(scans)[:-1]) if columns or any(confirmed) or any(instruments) or graded else []
    for heading, cells in (columns or {}).items():
        if len(cells) != len(spectra):
            raise InputError(f"the column {heading!r} has {len(cells)} texts for {len(spectra)} spectra")
    texts = {heading: joined_texts(cells, runs) for heading, cells in (columns or {}).items()}
    named = ([confirmed[row] for row in run if confirmed[row]] for run in runs) if any(confirmed) else ()
    sure = {place: names for place, names in enumerate(named) if names}
    if not (np.array_equal(order, np.arange(len(spectra))) and np.array_equal(axis_nm, np.asarray(wavelength_nm))):
        spectra = _reordered(wavelength_nm, spectra, order, axis_nm.size)
    if (repeated := int((scans > 1).sum())) > 0:
        spectra, scans = merge_rescans(spectra, scans)
        without = f", without {unfit} that fit badly" if (unfit := len(order) - scans.sum()) else ""
        notes += (f"{repeated} interval(s) had several scans: averaged{without}.",)
    hole = Hole(from_m, to_m, name, axis_nm, spectra, scans, notes, simulated, texts, confirmed=sure)
    by_interval = [_listed(instruments[row] for row in run.tolist()) for run in runs] if any(instruments) else []
    means = [mean_estimates([estimates[row] for row in run]) for run in runs] if graded else []
    return replace(hole, instrument=_listed(instruments), instruments=by_interval, estimates=means)


def _listed(instruments: Iterable[str]) -> str:
    return " and ".join(sorted(set(instruments) - {""}))


def joined_texts(cells: Sequence[str], runs: Sequence[Ints]) -> list[str]:
    """The distinct texts of each run of rows, as one text."""
    return [" | ".join(dict.fromkeys(cells[row] for row in run.tolist() if cells[row])) for run in runs]


def _as_rows(reflectance: ArrayLike) -> Floats:
    try:
        single = isinstance(reflectance, np.ndarray) and reflectance.dtype == np.float32
        spectra: Floats = np.asarray(reflectance, np.float32 if single else float)
    except (TypeError, ValueError) as error:
        raise InputError("reflectance must be numbers, with every spectrum on one wavelength grid") from error
    if spectra.ndim != 2 or not spectra.size:
        raise InputError(f"reflectance of shape {spectra.shape} is not a hole; give one row per sample")
    return np.where(reflectance.mask, np.nan, spectra) if isinstance(reflectance, np.ma.MaskedArray) else spectra


def _reordered(wavelength_nm: ArrayLike, spectra: Floats, order: Ints, bands: int) -> Floats:
    copy = np.empty((len(order), bands), np.float32 if spectra.size > _LARGE_HOLE_VALUES else spectra.dtype)
    for start in range(0, len(order), ROWS_PER_STEP):
        rows = slice(start, start + ROWS_PER_STEP)
        copy[rows] = in_ascending_order(wavelength_nm, spectra[order[rows]])[1]
    return copy
