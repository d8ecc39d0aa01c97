"""A season on bad cards: python -m soak.damage.

Two simulated handhelds scan, and two clients sync with both and edit. Now and then a page of one of the four stores is
zeroed or filled with noise, or a bit of it is flipped. A record may be lost only if every copy of it was hit.
"""

import hashlib
import sqlite3
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from hw_tests.link.field_camp import sync_with
from hw_tests.rig import open_rig

from handlens.store.repair import check, damage_in, repair
from handlens.store.scans import ScanStore
from handlens.store.schema import PART_TABLES, PARTS, RECORD_TABLES

_PAGE_BYTES = 4096
_HOLDING = (*PART_TABLES, *RECORD_TABLES, "waiting", *(f"spare_{table}" for table in PART_TABLES))


def pages_of_rows(path):
    """The pages that each copy of a row lies on, by its id. They come from SQLite's own account of the file."""
    copies = defaultdict(list)
    with closing(sqlite3.connect(path)) as connection:
        for table in _HOLDING:
            ids = iter([row_id for (row_id,) in connection.execute(f"SELECT id FROM {table} ORDER BY rowid")])
            on_leaf = []
            stat = "SELECT path, pageno, pagetype, ncell FROM dbstat WHERE name = ? ORDER BY path"
            for place, page, kind, cells in connection.execute(stat, [table]).fetchall():
                if kind == "leaf":
                    on_leaf = [{page} for _ in range(cells)]
                    for pages in on_leaf:
                        copies[next(ids)].append(pages)
                elif kind == "overflow":
                    on_leaf[int(place.rpartition("/")[2].partition("+")[0], 16)].add(page)
    return copies


def hit(path, rng):
    """Damage one page of a closed store, and return its number and what was done."""
    data = bytearray(path.read_bytes())
    page, kind = int(rng.integers(len(data) // _PAGE_BYTES)), rng.choice(["zeroed", "noise", "bit"])
    start = page * _PAGE_BYTES
    if kind == "bit":
        data[start + rng.integers(_PAGE_BYTES)] ^= 1 << int(rng.integers(8))
    else:
        data[start : start + _PAGE_BYTES] = rng.bytes(_PAGE_BYTES) if kind == "noise" else bytes(_PAGE_BYTES)
    path.write_bytes(data)
    return page + 1, str(kind)


class Season:
    def __init__(self, stack, folder, rng):
        self.rng, self.happened = rng, Counter()
        self.clients = [folder / f"{name}.sqlite" for name in ("tablet", "workstation")]
        self.rigs = []
        for name in ("north", "south"):
            (folder / name).mkdir()
            self.rigs.append(stack.enter_context(open_rig(folder / name)))
            self.switch_on(self.rigs[-1])
        for path in self.clients:
            ScanStore(path).close()
        self.paths = [*(rig.store.path for rig in self.rigs), *self.clients]
        self.needs = {}  # for every record ever made, the rows without which it is not whole
        self.spectra = {}
        self.every_copy_hit = set()

    def switch_on(self, rig):
        rig.switch_on()
        rig.get_ready()

    def scan(self, rig):
        before = rig.store.last_sequence()
        rig.scan(str(self.rng.choice(["talc", "kaolinite", "calcite"])))
        scan = rig.view.body.scan
        assert scan.sequence > before, "a number was given out again"
        self.spectra[scan.id] = hashlib.sha256(scan.measurement.reflectance.tobytes()).digest()
        self.note_records(rig.store)

    def edit(self, path):
        with ScanStore(path) as store:
            if entries := list(store.entries()):
                store.edit(entries[self.rng.integers(len(entries))].id, note=f"note {self.rng.integers(10**6)}")
                self.note_records(store)

    def sync(self, rig, path):
        self.happened["scans given back to a handheld"] += sync_with(rig, path).scans_returned

    def note_records(self, store):
        for row in store.query("SELECT * FROM scans"):
            self.needs.setdefault(row["id"], {row["id"], *(row[column] for column in PARTS)} - {None})
        for row in store.query("SELECT id, scan FROM answers UNION ALL SELECT id, scan FROM edits"):
            self.needs.setdefault(row["id"], {row["id"]} | self.needs[row["scan"]])

    def damage(self, path):
        rig = next((rig for rig in self.rigs if rig.store.path == path), None)
        if rig:
            rig.running.close()
        elsewhere = {row_id for other in self.paths if other != path for row_id in pages_of_rows(other)}
        copies = pages_of_rows(path)
        page, kind = hit(path, self.rng)
        self.happened[f"pages: {kind}"] += 1
        self.every_copy_hit |= {row for row, on in copies.items() if all(page in pages for pages in on)} - elsewhere
        if rig:
            rig.switch_on()
            self.happened["repairs"] += rig.view.body.title == "Store repaired"
            rig.get_ready()
        elif damage_in(path):
            self.happened["repairs"] += bool(repair(path))

    def failures(self):
        owed = {record for record, needs in self.needs.items() if needs.isdisjoint(self.every_copy_hit)}
        self.happened.update({"records": len(self.needs), "records with every copy hit": len(self.needs) - len(owed)})
        found, held, labels = [], [], []
        for path in self.paths:
            with ScanStore(path) as store:
                check(store)
                held.append({record for (record,) in store.query("SELECT record FROM changes")})
                scans = list(store.scans())
            labels.append({scan.id: (scan.place, scan.note) for scan in scans})
            digests = {scan.id: hashlib.sha256(scan.measurement.reflectance.tobytes()).digest() for scan in scans}
            found += [f"{path}: scan {one} has changed" for one in digests if digests[one] != self.spectra[one]]
            names = Counter((scan.origin, scan.place.sample) for scan in scans)
            found += [f"{path}: {name} was given twice" for (_, name), times in names.items() if times > 1]
        self.happened["records lost"] = len(self.needs.keys() - held[2])
        for name, records in (
            ("the handhelds", held[0] | held[1]),
            ("the tablet", held[2]),
            ("the workstation", held[3]),
        ):
            found += [f"{name}: record {record} is lost, though a copy was never hit" for record in owed - records]
        if not labels[0] | labels[1] == labels[2] == labels[3]:
            found.append("the stores disagree on labels")
        return found


def soak(steps, seed, folder, hit_chance=0.15):
    """Return what happened, as counts by name, and what went wrong."""
    rng = np.random.default_rng(seed)
    with ExitStack() as stack:
        season = Season(stack, folder, rng)
        for _ in range(steps):
            rig, client, luck = season.rigs[rng.integers(2)], season.clients[rng.integers(2)], rng.random()
            if luck < hit_chance:
                season.damage(season.paths[rng.integers(4)])
            elif luck < hit_chance + 0.2:
                season.sync(rig, client)
            elif luck < hit_chance + 0.35:
                season.edit(client)
            else:
                season.scan(rig)
        for client in season.clients * 3:
            for rig in season.rigs:
                season.sync(rig, client)
        failures = season.failures()
        return season.happened, failures


@click.command(help=__doc__)
@click.option("--steps", default=1500)
@click.option("--seed", default=0)
def main(steps, seed):
    with TemporaryDirectory(prefix="handlens-soak-") as folder:
        happened, failures = soak(steps, seed, Path(folder))
    for name, count in sorted(happened.items()):
        click.echo(f"{count:>8}  {name}")
    click.echo("\n".join(failures) or "Passed.")
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
