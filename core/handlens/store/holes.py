"""A stored hole as the tablet, the commands and the exports all take it: with its geologist's work and its answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from handlens.errors import InputError
from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.holes.describing.mineralogy import consensus
from handlens.holes.hole import Hole
from handlens.holes.stored import hole_from_scans
from handlens.identification.answer import Answer
from handlens.spectra.place import Position
from handlens.store import hole_work
from handlens.store.hole_work import HoleKey
from handlens.store.imported import own_columns
from handlens.store.records import Scan
from handlens.store.scans import ScanStore
from handlens.store.search import COUNTS


def stored_hole(store: ScanStore, name: str) -> Hole:
    """A hole's scans that count, with its contacts, domain names, confirmed minerals, detail, collar and logger."""
    scans = store.hole(name)
    key = HoleKey(name, any(scan.simulated for scan in scans))
    detail, _, decisions = saved_work(store, key)
    with store.reading() as connection:
        collar, logger = hole_work.recall_header(connection, key)
    columns, estimates = own_columns(store, scans), [scan.model_answer.estimates for scan in scans]
    return hole_from_scans(
        name,
        scans,
        decisions=decisions,
        detail=detail,
        collar=collar,
        logger=logger,
        columns=columns,
        estimates=estimates,
    )


def key_of(store: ScanStore, name: str) -> HoleKey:
    """The key to the work on the hole that is shown under this name."""
    if not (rows := store.query(f"SELECT simulated FROM scans WHERE shown_hole = ? AND {COUNTS} LIMIT 1", [name])):
        raise InputError(f"there is no hole {name}")
    return HoleKey(name, bool(rows[0][0]))


def scan_positions(store: ScanStore, name: str) -> list[Position]:
    """Where a hole's scans were taken, for those that had a fix."""
    rows = store.query(
        "SELECT latitude_deg, longitude_deg, altitude_m, accuracy_m FROM scans "
        f"WHERE shown_hole = ? AND latitude_deg NOT NULL AND {COUNTS}",
        [name],
    )
    return [Position(*row) for row in rows]


def stored_collars(store: ScanStore) -> dict[str, Collar]:
    """The collar of every hole that has one, by the hole's name. No spectrum is read."""
    is_shown = f"SELECT 1 FROM scans WHERE shown_hole = ? AND simulated = ? AND {COUNTS} LIMIT 1"
    with store.reading() as connection:
        holes = [hole for hole in hole_work.holes_with_collars(connection) if store.query(is_shown, hole)]
        return {hole.name: collar for hole in holes if (collar := hole_work.recall_header(connection, hole)[0])}


def set_header(store: ScanStore, hole: HoleKey, collar: Collar | None, logger: str) -> None:
    """Record a hole's collar and logger, in place of any that it has."""
    with store.writing() as connection:
        seen = hole_work.header_items(*hole_work.recall_header(connection, hole))
        hole_work.save(connection, hole, hole_work.header_items(collar, logger), seen)


def saved_work(store: ScanStore, hole: HoleKey) -> tuple[float | None, dict[str, Any] | None, Decisions]:
    """The level of detail, the settings of the paper's method, and the decisions that were saved for a hole."""
    with store.reading() as connection:
        detail, paper, decisions = hole_work.recall(connection, hole)
    return detail, paper, Decisions.from_dict({"format": 1} | decisions)


def stored_intervals(hole: Hole, scans: Sequence[Scan]) -> list[Answer]:
    """An answer for each interval of the hole that `hole_from_scans` made of these scans."""
    at_depths: dict[tuple[float, float], list[Scan]] = defaultdict(list)
    for scan in scans:
        at_depths[scan.place.from_m or 0.0, scan.place.to_m or 0.0].append(scan)
    from scipy.spatial import KDTree  # slow to import, and the commands do not need it

    spots = list(at_depths.values())
    # The hole's depths may have been rounded, trimmed or widened from points.
    nearest = np.atleast_1d(KDTree(list(at_depths)).query(np.column_stack([hole.from_m, hole.to_m]))[1])
    return [_of_spots(spots[place]) for place in nearest]


def _of_spots(spots: list[Scan]) -> Answer:
    """One interval's answer. That for the mean of its spots holds only while it is of just these spots."""
    if confirmed := [spot.answer for spot in spots if spot.confirmed]:
        return consensus(confirmed)
    ids = {spot.id for spot in spots if not spot.measurement.saturated}
    for spot in spots:
        if spot.answers and ids and set(spot.answers[-1].mean_of) == ids:
            return spot.answer
    return consensus([spot.own_answer for spot in spots])
