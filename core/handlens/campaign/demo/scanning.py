"""The simulated field work: two handhelds scan a hole a day each, and their stores are merged."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pyproj import Transformer

from handlens.arrays import Floats
from handlens.campaign.demo import site
from handlens.campaign.demo.handhelds import Handheld
from handlens.campaign.demo.rocks import STANDARDS, Rock
from handlens.holes.decisions import Decisions
from handlens.identification.identifier import Identifier
from handlens.inference.model import load_model
from handlens.spectra.place import Place, Position, Role
from handlens.store import hole_work
from handlens.store.backup import add_from
from handlens.store.scans import ScanStore

_FIRST_MORNING = datetime(2026, 3, 2, 11, tzinfo=UTC)
# By store origin: the resolution in nm, and the pixels.
_HANDHELDS = {"51a00008-0000-4000-8000-000000000000": (8, 512), "51b00025-0000-4000-8000-000000000000": (25, 256)}
_DUPLICATE_EVERY_M, _STANDARD_EVERY_M = 15, 20
_DAILY_DRIFT_NM = 0.25
# The coarse handheld is dropped here, which its next standard and wavelength check both show.
_DROPPED_AT, _DROP_NM = ("DH006", 82), 4.5
_WET = {("DH003", depth_m) for depth_m in range(52, 56)}
_GLINTING, _OFF_THE_ROCK, _CORE_BLOCK = ("DH002", 37), ("DH005", 44), ("DH004", 30)
_LOST_CORE = {("DH007", 23), ("DH007", 24)}
# The geologist has named one domain of each kind, and left the rest.
_NAMED = {"DH001": {"advanced argillic": "AA", "phyllic": "PHY"}, "DH004": {"propylitic": "PROP"}}


def write_store(path: Path, random: np.random.Generator) -> None:
    identifier, count = Identifier(load_model(None)), len(_HANDHELDS)
    with TemporaryDirectory(prefix="handlens-") as scratch, ScanStore(path) as merged:
        for number, (origin, (fwhm_nm, pixels)) in enumerate(_HANDHELDS.items()):
            with ScanStore(Path(scratch, origin)) as store, store.writing():
                store.become(origin, 0)
                handheld = Handheld(store, fwhm_nm, pixels, _FIRST_MORNING, random)
                holes = site.HOLES[number::count]
                for day, hole in enumerate(holes):
                    _start_day(handheld, day, random)
                    _scan_hole(handheld, hole, random)
                    _name_domains(store, hole)
                _start_day(handheld, len(holes), random)
                if number == 0:
                    _scan_surface(handheld, random)
                handheld.answer(identifier)
            add_from(merged, store.path)


def _start_day(handheld: Handheld, day: int, random: np.random.Generator) -> None:
    handheld.now = _FIRST_MORNING + timedelta(days=day)
    handheld.axis_error_nm += random.normal(0, _DAILY_DRIFT_NM)
    handheld.check_wavelengths()
    for name, rock in STANDARDS.items():
        handheld.scan(_seated(rock, random), Place(name, role=Role.STANDARD))


def _scan_hole(handheld: Handheld, hole: site.DrillHole, random: np.random.Generator) -> None:
    standards = cycle(STANDARDS.items())
    for top_m in range(hole.depth_m):
        at, base_m = (hole.name, top_m), top_m + 1
        place, middle = Place(None, hole.name, top_m, base_m), hole.point(top_m + 0.5)
        if at == _DROPPED_AT:
            handheld.axis_error_nm += _DROP_NM
        if at not in _LOST_CORE:
            handheld.scan(_as_scanned(at, site.rock(middle, random)), place)
        if top_m % _DUPLICATE_EVERY_M == _DUPLICATE_EVERY_M // 3:
            handheld.scan(site.rock(middle, random).reflectance(), replace(place, role=Role.DUPLICATE))
        if base_m % _STANDARD_EVERY_M == 0:
            name, rock = next(standards)
            handheld.scan(_seated(rock, random), Place(name, hole.name, base_m, base_m, Role.STANDARD))


def _seated(standard: Rock, random: np.random.Generator) -> Floats:
    """A standard's spectrum, whose bands vary a little in depth with how the probe sits."""
    return standard.reflectance() ** random.normal(1, 0.025)


def _as_scanned(at: tuple[str, int], rock: Rock) -> Floats:
    """The spectrum that reaches the probe, which is not the rock's where the scan went wrong."""
    if at == _CORE_BLOCK:
        return Rock({"dry grass": 1}).reflectance()
    return replace(rock, wet=at in _WET).reflectance() * {_GLINTING: 4, _OFF_THE_ROCK: 0.03}.get(at, 1)


def _name_domains(store: ScanStore, hole: site.DrillHole) -> None:
    decisions, names = Decisions(), _NAMED.get(hole.name, {})
    for top_m, base_m, zone in hole.runs(site.zone):
        decisions = decisions.name(top_m, base_m, names.get(zone, ""))
    with store.writing() as connection:
        items = hole_work.items_of(None, None, decisions.to_dict())
        hole_work.save(connection, hole_work.HoleKey(hole.name, simulated=True), items, set())


def _scan_surface(handheld: Handheld, random: np.random.Generator) -> None:
    to_degrees = Transformer.from_crs(site.GRID, "EPSG:4326")
    spots_m = [(east_m, north_m) for north_m in (-40, 40, 120) for east_m in range(-30, 260, 40)]
    for number, (east_m, north_m) in enumerate(spots_m + random.normal(0, 6, (len(spots_m), 2)), 1):
        outcrop = site.Point(east_m, north_m, site.ground_m(east_m, north_m))
        latitude_deg, longitude_deg = to_degrees.transform(site.ORIGIN_M[0] + east_m, site.ORIGIN_M[1] + north_m)
        position = Position(latitude_deg, longitude_deg, round(outcrop.elevation_m, 1), 4.0)
        handheld.scan(site.rock(outcrop, random).reflectance(), Place(f"SIM{number:03}"), position)
