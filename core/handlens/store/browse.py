"""Browsing a large store: which scans meet a search, what there is to search by, and where they were taken.

Scans are referred to by their row numbers, which hold only in this file. Minerals that the geologist confirmed take
the place of the model's. Days are those of this computer's time zone.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.identification.answer import keeps_indices
from handlens.identification.findings import MOST_MINERALS, OWN_PREFIX
from handlens.identification.minerals import group_of
from handlens.store.rows import LAST_ANSWER
from handlens.store.scans import ScanStore
from handlens.store.search import COUNTS, Search

# Since 1970, the quarters of an hour whose day Windows can give. A file may hold any date.
_QUARTERS = 96, 35_000_000


@dataclass(frozen=True, eq=False)
class Spots:
    """The scans that have a position, by row. `values` is NaN where a scan lacks the index."""

    rows: Ints
    latitude_deg: Floats
    longitude_deg: Floats
    groups: list[str | None]  # of each one's strongest mineral
    values: Floats
    simulated: int  # how many
    names: list[str]  # of each one's hole, or else its sample

    def at(self, places: Ints) -> "Spots":
        """Those at these places. `simulated` stays the count among all."""
        groups, names = [self.groups[one] for one in places.tolist()], [self.names[one] for one in places.tolist()]
        arrays = self.rows[places], self.latitude_deg[places], self.longitude_deg[places]
        return Spots(*arrays, groups, self.values[places], self.simulated, names)


def find(store: ScanStore, search: Search) -> Ints:
    """The rows that a search finds: a hole's by depth, and others newest first by each handheld's own numbering."""
    condition, values = search.to_sql()
    if search.hole:
        return _rows(store, f"{condition} ORDER BY from_m, origin, sequence", values)
    # The order comes from the index alone, and the matches from one pass over the table. Together they are slower.
    [(last_row,)] = store.query("SELECT max(rowid) FROM scans")
    in_order = _newest_first(store, last_row)
    return in_order[np.isin(in_order, _rows(store, condition, values))]


def ids_of(store: ScanStore, rows: Sequence[int] | Ints) -> list[str]:
    statement = (
        "SELECT scans.id FROM json_each(?) AS wanted JOIN scans ON scans.rowid = wanted.value ORDER BY wanted.key"
    )
    return [scan_id for (scan_id,) in store.query(statement, [json.dumps(np.asarray(rows).tolist())])]


def last_arrived(store: ScanStore, most: int) -> Ints:
    return _rows(store, "1 ORDER BY rowid DESC LIMIT :most", {"most": most})


def find_around(store: ScanStore, scan_id: str) -> tuple[Ints, int]:
    """The scans of the same hole, or the hand samples, and this scan's place among them."""
    [(row, hole, standing)] = store.query("SELECT rowid, shown_hole, standing FROM scans WHERE id = ?", [scan_id])
    rows = find(store, Search(hole=hole or "", showing="kept" if standing == "kept" else "all"))
    return rows, int((rows == row).argmax())


def mineral_counts(store: ScanStore) -> Counter[str]:
    """How many kept scans show each mineral and each group."""
    counts: Counter[str] = Counter()
    paths = ", ".join(f"'$[{place}].{part}'" for place in range(MOST_MINERALS) for part in ("name", "group"))
    shown = f"iif(confirmed = '[]', json_extract(minerals, {paths}), confirmed)"
    for names, count in store.query(f"SELECT {shown}, count(*) FROM scans WHERE standing = 'kept' GROUP BY 1"):
        counts.update({label: count for name in json.loads(names) if name for label in (name, group_of(name))})
    return counts


def count_simulated(store: ScanStore) -> int:
    return int(store.query("SELECT count(*) FROM scans WHERE simulated")[0][0])


def hole_extents(store: ScanStore) -> list[tuple[str, int, float, float]]:
    """The name, size, top and base of each hole, as `ScanStore.hole` gives it. The one scanned last is first."""
    rows = store.query(
        "SELECT shown_hole, count(*), min(from_m), max(to_m) FROM scans "
        f"WHERE shown_hole NOT NULL AND {COUNTS} GROUP BY 1 ORDER BY max(rowid) DESC"
    )
    return [tuple(row) for row in rows]


def last_hole(store: ScanStore) -> str | None:
    """The name of the hole that was scanned last."""
    rows = store.query(
        f"SELECT shown_hole FROM scans NOT INDEXED WHERE hole IS NOT NULL AND {COUNTS} ORDER BY rowid DESC LIMIT 1"
    )
    return rows[0][0] if rows else None


def day_counts(store: ScanStore) -> list[tuple[date | None, int]]:
    """How many kept scans each day has, newest first. None, last, stands for those whose time no clock vouched for."""
    # SQLite is slow to find a local day, so that is done once for each quarter of an hour. No zone parts one.
    [(quarters, trusted)] = store.query(
        "SELECT json_group_array(strftime('%s', taken_at) / 900), json_group_array(time_source NOT NULL) "
        "FROM scans WHERE standing = 'kept'"
    )
    is_trusted = np.array(json.loads(trusted), bool)
    distinct, places = np.unique(np.array(json.loads(quarters), int).clip(*_QUARTERS), return_inverse=True)
    days = np.array([date.fromtimestamp(900 * quarter).toordinal() for quarter in distinct.tolist()], int)[places]
    dated = [(date.fromordinal(day), int((days == day).sum())) for day in np.unique(days[is_trusted])[::-1].tolist()]
    return [*dated, *([] if is_trusted.all() else [(None, int((~is_trusted).sum()))])]


def scans_edited_here(store: ScanStore, after_change: int) -> int:
    statement = "SELECT count(DISTINCT scan) FROM changes JOIN edits ON id = record WHERE kind = 'edits' AND number > ?"
    return int(store.query(f"{statement} AND origin = ?", [after_change, store.origin])[0][0])


def spots(store: ScanStore, rows: Ints, index: str | None = None) -> Spots:
    value = f"json_extract((SELECT answer {LAST_ANSWER}), :path)" if index else "NULL"
    found = store.query(
        f"SELECT scans.rowid, latitude_deg, longitude_deg, {value}, "
        "coalesce(json_extract(confirmed, '$[0]'), json_extract(minerals, '$[0].group')), simulated, "
        "iif(confirmed = '[]', NULL, json_array(json(minerals), json(confirmed))), "
        "coalesce(shown_hole, sample_name, '') "
        "FROM json_each(:rows) AS wanted JOIN scans ON scans.rowid = wanted.value WHERE latitude_deg IS NOT NULL",
        {"rows": json.dumps(np.sort(rows).tolist()), "path": f'$.scalars."{index}"'},
    )
    *numbers, strongest, simulated, corrections, names = zip(*found, strict=True) if found else [()] * 8
    row, latitude_deg, longitude_deg, values = (np.array(column, float) for column in numbers)
    for place, correction in enumerate(corrections if index else ()):
        if correction:
            said, confirmed = json.loads(correction)
            values[place] = values[place] if keeps_indices((m["group"] for m in said), confirmed) else np.nan
    group_by_name = {name: name and group_of(name) for name in set(strongest)}
    groups = [group_by_name[name] for name in strongest]
    return Spots(row.astype(int), latitude_deg, longitude_deg, groups, values, sum(simulated), list(names))


def own_index_keys(store: ScanStore) -> list[str]:
    """The keys of the users' own indices that any stored answer gives."""
    rows = store.query(
        "SELECT DISTINCT key FROM answers, json_each(answer, '$.scalars') "
        "WHERE instr(answer, '\"' || :prefix) AND instr(key, :prefix) = 1 ORDER BY key",
        {"prefix": OWN_PREFIX},
    )
    return [key for (key,) in rows]


def estimated_elements(store: ScanStore) -> list[str]:
    """The elements of every grade file that has answered a stored scan."""
    rows = store.query(
        "SELECT DISTINCT key FROM answers, json_each(answer, '$.grades') WHERE instr(answer, '\"grade_model\"')"
    )
    return [key for (key,) in rows]


@lru_cache(maxsize=2)
def _newest_first(store: ScanStore, last_row: int | None) -> Ints:
    """Every row in the order of a list. Only a new scan, and so a new `last_row`, changes it."""
    origins = [origin for (origin,) in store.query("SELECT origin FROM scans GROUP BY 1 ORDER BY max(rowid) DESC")]
    of_each = [_rows(store, "origin = :origin ORDER BY sequence DESC", {"origin": origin}) for origin in origins]
    return np.concatenate([np.zeros(0, int), *of_each])


def _rows(store: ScanStore, condition: str, values: dict[str, Any]) -> Ints:
    # As one value, because making a Python object of each row would take longer than the search.
    [(rows,)] = store.query(f"SELECT json_group_array(n) FROM (SELECT rowid AS n FROM scans WHERE {condition})", values)
    return np.array(json.loads(rows), int)
