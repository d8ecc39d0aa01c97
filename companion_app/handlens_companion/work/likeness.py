"""Which scans are like another: the correlation of their band depths, away from the water band near 1900 nm.

Each scan's depths are worked out once, into a file beside the store. That file may be deleted at any time.
"""

import sqlite3
from contextlib import closing

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.store.records import Scan
from handlens.store.scans import ScanStore
from handlens_companion.work.curves import HYDROXYL_NM, band_depths, measured

MOST_ALIKE, LEAST_LIKENESS = 100, 0.8
_CACHE_NAME = "likeness-1.sqlite"  # the number is the format's version
_WINDOWS_NM = (np.arange(1350.0, 1821.0, 8.0), HYDROXYL_NM)
_BANDS = sum(map(len, _WINDOWS_NM))
_SCANS_PER_STEP = 200
_SHALLOWEST_BAND = 0.01


def index_some(store: ScanStore) -> int:
    """Take in a few more scans, and return how many are left."""
    with closing(_open_cache(store)) as cache, cache:
        [(done,)] = cache.execute("SELECT coalesce(max(row), 0) FROM depths")
        waiting = store.query("SELECT rowid, id FROM scans WHERE rowid > ? ORDER BY 1 LIMIT ?", [done, _SCANS_PER_STEP])
        rows = [(row, scan_id, _depths(store.scan(scan_id)).astype("<f2").tobytes()) for row, scan_id in waiting]
        cache.executemany("INSERT OR REPLACE INTO depths VALUES (?, ?, ?)", rows)
    return int(store.query("SELECT count(*) FROM scans WHERE rowid > ?", [rows[-1][0] if rows else done])[0][0])


def alike(store: ScanStore, scan_id: str, among: Ints) -> tuple[Ints, Floats]:
    """The rows of the other scans that are most like this one, best first, and their likeness."""
    wanted = _depths(store.scan(scan_id))
    if not (wanted > _SHALLOWEST_BAND).any():
        raise InputError("this scan is saturated or has no band, so there is nothing to compare")
    while index_some(store):
        pass
    with closing(_open_cache(store)) as cache:
        found = cache.execute("SELECT row, depths FROM depths WHERE scan != ?", [scan_id]).fetchall()
    rows = np.array([row for row, _ in found], int)
    depths = np.frombuffer(b"".join(blob for _, blob in found), "<f2").reshape(-1, _BANDS).astype(np.float32)
    likeness = np.where(np.isin(rows, among), _correlation(depths, wanted), 0)
    best = np.argsort(-likeness, kind="stable")[:MOST_ALIKE]
    best = best[likeness[best] >= LEAST_LIKENESS]
    return rows[best], likeness[best]


def _correlation(depths: Floats, wanted: Floats) -> Floats:
    """Correlate each row with `wanted` over the bands that both have. It is 0 if those are under half of `wanted`."""
    known = np.isfinite(wanted)
    depths, wanted = depths[:, known], wanted[known]
    shared, depths = np.isfinite(depths), np.nan_to_num(depths)
    count = shared.sum(axis=1).clip(1)
    mean, wanted_mean = depths.sum(axis=1) / count, shared @ wanted / count
    covariance = depths @ wanted / count - mean * wanted_mean
    variances = ((depths**2).sum(axis=1) / count - mean**2) * (shared @ wanted**2 / count - wanted_mean**2)
    return np.where(count >= wanted.size / 2, covariance / np.sqrt(variances.clip(1e-18)), 0).clip(-1, 1)


def _depths(scan: Scan) -> Floats:
    if scan.measurement.saturated:
        return np.full(_BANDS, np.nan)
    spectrum = measured(scan)
    return np.concatenate([band_depths(*spectrum, grid_nm) for grid_nm in _WINDOWS_NM])


def _open_cache(store: ScanStore) -> sqlite3.Connection:
    cache = sqlite3.connect(store.path.with_name(_CACHE_NAME))
    with cache:
        cache.execute("CREATE TABLE IF NOT EXISTS depths (row INTEGER PRIMARY KEY, scan TEXT, depths BLOB)")
        last = cache.execute("SELECT row, scan FROM depths ORDER BY row DESC LIMIT 1").fetchone()
        if last and not store.query("SELECT 1 FROM scans WHERE rowid = ? AND id = ?", last):
            cache.execute("DELETE FROM depths")  # the store was replaced, and its rows are others
    return cache
