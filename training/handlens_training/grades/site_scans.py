"""The spectra to calibrate on, from files, folders and scan stores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.known_whites import DOUBTFUL_WHITE
from handlens.errors import InputError
from handlens.formats.folders import sources
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.formats.tables.hole_names import holes_of
from handlens.formats.tables.opening import head_of
from handlens.grades.file import MOST_BANDS
from handlens.grades.instruments import Source, instrument_name
from handlens.grades.treatments import absorbance_on
from handlens.identification.cleaning import Cleaner
from handlens.identification.quality import saturated_rows
from handlens.spectra.collection import SOMEWHERE_IN_THE_SWIR, Details, Spectra, in_ascending_order, in_blocks
from handlens.spectra.place import Place, Role
from handlens.spectra.saturation import usable_reflectance
from handlens.store.records import Standing
from handlens_training.own.confirmed_scans import ASK_FOR_SIMULATED, open_store

MOST_SCANS = 200_000
# Beyond these, field spectrometers give mostly noise.
USUAL_RANGE_NM = (400.0, 2450.0)
_FINEST_STEP_NM, _FINE_GRID_STEP_NM = 3.9, 5.0
_FEWEST_BANDS = 20
_SHARE_THAT_HAS_A_BAND = 0.95


@dataclass(frozen=True)
class SiteScan:
    """A spectrum's labels. Its place has both its name and any hole and depths."""

    place: Place
    source: Source
    simulated: bool

    def __str__(self) -> str:
        return str(self.place if self.place.from_m is not None else replace(self.place, hole=None))


@dataclass(frozen=True, eq=False)
class SiteScans:
    """Usable scans, and their cleaned reflectance in blocks that each have one axis."""

    scans: list[SiteScan]
    blocks: list[tuple[Floats, Floats]]
    notes: list[str]

    def absorbance_on(self, grid_nm: Floats) -> Floats:
        return np.concatenate([absorbance_on(grid_nm, *block) for block in self.blocks])

    def grid_for(self, rows: Sequence[int], range_nm: tuple[float, float]) -> Floats:
        """The bands that nearly all these scans have: their commonest axis, or steps of 5 nm if that is finer."""
        block_of = np.repeat(np.arange(len(self.blocks)), [len(reflectance) for _, reflectance in self.blocks])
        axes = Counter(self.blocks[block][0].tobytes() for block in block_of[rows])
        grid_nm: Floats = np.frombuffer(axes.most_common(1)[0][0])
        if grid_nm.size > MOST_BANDS or (grid_nm.size > 1 and np.median(np.diff(grid_nm)) < _FINEST_STEP_NM):
            grid_nm = np.arange(np.ceil(grid_nm[0]), grid_nm[-1], _FINE_GRID_STEP_NM)
        grid_nm = grid_nm[(grid_nm >= range_nm[0]) & (grid_nm <= range_nm[1])][:MOST_BANDS]
        if grid_nm.size >= _FEWEST_BANDS:
            grid_nm = grid_nm[np.isfinite(self.absorbance_on(grid_nm)[rows]).mean(axis=0) >= _SHARE_THAT_HAS_A_BAND]
        if grid_nm.size < _FEWEST_BANDS:
            raise InputError(f"the spectra share under {_FEWEST_BANDS} bands in {range_nm[0]:g}-{range_nm[1]:g} nm")
        return grid_nm


def read_site_scans(
    paths: Iterable[Path], options: ReadOptions, include_simulated: bool, passed_over: Sequence[Path] = ()
) -> SiteScans:
    """Read every spectrum that counts. `passed_over` names files, such as the assays, that may lie among them."""
    scans, blocks, left_out = list[SiteScan](), list[tuple[Floats, Floats]](), Counter[str]()
    for path in paths:
        holes, details_of_path = {}, list[Details]()
        first = len(scans)
        for spectra in in_blocks(_stored(path) if _is_store(path) else _of_files(path, options, passed_over)):
            reflectance = usable_reflectance(spectra).astype(float)
            clipped, kept = saturated_rows(reflectance), []
            for row, (name, details) in enumerate(zip(spectra.ids, spectra.details, strict=True)):
                if reason := _why_left_out(details, row in clipped, include_simulated):
                    left_out[reason] += 1
                    continue
                source = Source.of(instrument_name(details), spectra.wavelength_nm)
                scans.append(SiteScan(replace(details.place, sample=name or None), source, details.simulated))
                details_of_path.append(details)
                kept.append(row)
            if kept:
                cleaned = Cleaner(spectra.wavelength_nm).clean(reflectance[kept])[0]
                blocks.append((spectra.wavelength_nm.astype(float), cleaned.astype(np.float32)))
            if len(scans) > MOST_SCANS:
                raise InputError(f"there are more spectra than the limit of {MOST_SCANS:,}")
        if not any(details.place.hole for details in details_of_path):
            holes = dict(enumerate(holes_of(details_of_path), first))
        for row, scan in enumerate(scans[first:], first):
            if scan.place.from_m is not None and not scan.place.hole:
                scans[row] = replace(scan, place=replace(scan.place, hole=holes.get(row) or path.stem))
    notes = [f"Left out {count:,} spectra: {reason}." for reason, count in left_out.items()]
    if not scans:
        raise InputError(" ".join(["there is no spectrum to use.", *notes]))
    return SiteScans(scans, blocks, notes)


def _why_left_out(details: Details, clipped: bool, include_simulated: bool) -> str | None:
    reasons = {
        f"simulated; {ASK_FOR_SIMULATED}": details.simulated and not include_simulated,
        f"tagged {DOUBTFUL_WHITE}": details.set_aside == DOUBTFUL_WHITE,
        "saturated": details.swir_saturated or clipped,
        "discarded, rescanned, masked or of a standard": details.masked or details.set_aside not in ("", "duplicate"),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _is_store(path: Path) -> bool:
    return path.is_file() and head_of(path).startswith(b"SQLite format 3")


def _of_files(path: Path, options: ReadOptions, passed_over: Sequence[Path]) -> Iterator[Spectra]:
    for _, stream in sources(path, options, passed_over):
        try:
            yield from stream()
        except NoSpectraError as error:
            if not error.expected:
                raise


def _stored(path: Path) -> Iterator[Spectra]:
    with open_store(path) as store:
        for scan in store.scans():
            measurement, counts = scan.measurement, scan.standing is Standing.KEPT
            doubt = DOUBTFUL_WHITE if DOUBTFUL_WHITE in scan.tags else ""
            details = Details(
                scan.place,
                instrument=scan.instrument,
                saturated=SOMEWHERE_IN_THE_SWIR if measurement.saturated else (),
                simulated=scan.simulated,
                set_aside="standard" if scan.place.role is Role.STANDARD else doubt if counts else scan.standing,
            )
            axis_nm, reflectance = in_ascending_order(measurement.wavelength_nm, measurement.reflectance[None])
            yield Spectra((scan.place.sample or "",), axis_nm, reflectance, (details,))
