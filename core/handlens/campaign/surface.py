"""Samples from the surface: a store's scans outside holes, and files of spectra with their positions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from handlens.campaign.logged_hole import Method
from handlens.campaign.measures import Measures, measures_of, write_levelled
from handlens.errors import HandlensError, InputError
from handlens.exports.cells import as_cell, as_text
from handlens.exports.holes import OWN_HEADING, TableRow, mineral_cells
from handlens.exports.own_columns import free_headings, own_cell
from handlens.formats.folders import sources
from handlens.formats.holes import is_store
from handlens.formats.holes.collars import grid_position
from handlens.formats.options import NoSpectraError, ReadOptions
from handlens.grades.instruments import instrument_name, taken_by
from handlens.spectra.collection import SOMEWHERE_IN_THE_SWIR, Details, Spectra, in_ascending_order, joined
from handlens.spectra.place import Position
from handlens.store.records import Scan
from handlens.store.repair import despite_damage
from handlens.store.scans import ScanStore
from handlens.store.search import Search

_SCANS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class SurfaceSample:
    name: str
    simulated: bool
    gps: Position | None
    in_grid: tuple[float, float, float] | None  # from its own columns of easting, northing and elevation
    row: TableRow


@dataclass(frozen=True, eq=False)
class Surface:
    samples: list[SurfaceSample]
    measures: Measures
    failures: Sequence[str] = ()


def read_surface(
    paths: Sequence[Path], others: Sequence[Path], method: Method, options: ReadOptions, notes: list[str]
) -> Surface:
    """Identify the surface samples of stores, files and folders, in which `others` are passed over.

    A file that cannot be used gets a line in `failures`, and the rest go on.
    """
    parts, failures, seen = list[Surface](), list[str](), set[str]()
    for path in {path.resolve(): path for path in paths}.values():
        try:
            if is_store(path):
                stored, ids = despite_damage(path, partial(_stored, method=method, seen=seen), notes.append)
                parts, seen = parts + stored, seen | ids
                continue
            for file, stream in sources(path, options, others):
                parts += _of_file(file, stream, method, failures)
        except HandlensError as error:
            failures.append(_naming(path, error))
    return Surface([sample for part in parts for sample in part.samples], _stacked(parts), failures)


def _of_file(file: Path, stream: Callable[[], Iterator[Spectra]], method: Method, failures: list[str]) -> list[Surface]:
    try:
        blocks = (block[[not one.set_aside for one in block.details]] for block in stream())
        return [_identified(block, [()] * len(block), method) for block in blocks if len(block)]
    except InputError as error:
        if not (isinstance(error, NoSpectraError) and error.expected):
            failures.append(_naming(file, error))
        return []


def _naming(path: Path, error: HandlensError) -> str:
    return str(error) if str(path) in str(error) else f"{path}: {error}"


def _stored(store: ScanStore, method: Method, seen: set[str]) -> tuple[list[Surface], set[str]]:
    """A store's samples and their ids, without those `seen`: a handheld's store and a tablet's hold the same scans."""
    parts, ids = list[Surface](), set[str]()
    for scans in _batches(scan for scan in store.scans(Search(hole="", counting=True)) if scan.id not in seen):
        parts.append(_identified(joined(list(map(_as_spectra, scans))), [scan.confirmed for scan in scans], method))
        ids.update(scan.id for scan in scans)
    return parts, ids


def _batches(scans: Iterator[Scan]) -> Iterator[list[Scan]]:
    for _, alike in groupby(scans, lambda scan: scan.measurement.wavelength_nm.tobytes()):
        while batch := list(islice(alike, _SCANS_AT_ONCE)):
            yield batch


def _as_spectra(scan: Scan) -> Spectra:
    axis_nm, reflectance = in_ascending_order(scan.measurement.wavelength_nm, scan.measurement.reflectance[None])
    saturated = SOMEWHERE_IN_THE_SWIR if scan.measurement.saturated else ()
    details = Details(position=scan.position, note=scan.note, saturated=saturated, simulated=scan.simulated)
    name = scan.place.sample or f"#{scan.sequence}"
    return taken_by(scan.instrument, Spectra((name,), axis_nm, reflectance, (details,)))


def _identified(spectra: Spectra, confirmed: Sequence[Sequence[str]], method: Method) -> Surface:
    answers = [one.confirmed_as(names) for one, names in zip(method.identify(spectra), confirmed, strict=True)]
    samples = []
    for name, details, found in zip(spectra.ids, spectra.details, answers, strict=True):
        own = dict(details.columns)
        headings = free_headings(own, lambda heading: OWN_HEADING.fullmatch(heading.strip()))
        row = {"simulated": as_cell(details.simulated), "flags": " ".join(found.flags), **mineral_cells(found)}
        row |= {as_text(headings[heading]): own_cell(text) for heading, text in own.items()}
        row |= {"note": as_text(details.note)} if details.note and "note" not in row else {}
        samples.append(SurfaceSample(name, details.simulated, details.position, grid_position(own), row))
    rows, instruments = [sample.row for sample in samples], list(map(instrument_name, spectra.details))
    raw = measures_of(answers)
    return Surface(
        samples, write_levelled(raw, method.quality, rows, instruments, spectra.wavelength_nm, spectra.reflectance)
    )


def _stacked(parts: list[Surface]) -> Measures:
    def stack(kind: str, missing: float) -> dict[str, np.ndarray]:
        columns = [(getattr(part.measures, kind), np.full(len(part.samples), missing)) for part in parts]
        names = dict.fromkeys(name for own, _ in columns for name in own)
        return {name: np.concatenate([own.get(name, blank) for own, blank in columns]) for name in names}

    return Measures(stack("indices", np.nan), stack("grades", np.nan), stack("shares", 0.0))
