"""Small stores of simulated scans, and ways to join and to damage them."""

import json
from datetime import UTC, datetime

import numpy as np
from click.testing import CliRunner

from handlens import Answer, Mineral
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.cli.main import main
from handlens.simulation.band_table import synthesise
from handlens.spectra.place import Place
from handlens.store.exchange import Cursor, changes_after, merge_page

NM = np.linspace(1300, 2500, 300)
NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def add(store, mineral, place, serial="A1", taken_at=NOON):
    rng = np.random.default_rng([store.last_sequence(), *store.origin.encode()])
    dark, white, sample = (
        Reading(counts, np.zeros(NM.size, bool), 10, 1, None)
        for counts in (0 * NM, 0 * NM + 1000, rng.normal(1000 * synthesise(mineral, NM), 1))
    )
    measurement = Measurement(
        Instrument("optosky", "ATP", serial, NM, None), sample, References(dark, white), None, False
    )
    scan = store.add_scan(measurement, taken_at, time_source="gps", place=place)
    store.add_answer(scan.id, Answer("identified", [Mineral(mineral, mineral, 0.9, 1.0)], model="test"))
    return scan.id


def log(store, minerals, hole="DH001", serial="A1"):
    with store.writing():
        return [add(store, name, Place(None, hole, row, row + 1), serial) for row, name in enumerate(minerals)]


def carry(source, sink):
    page = {"cursor": Cursor(), "remaining": 1}
    while page["remaining"]:
        page = json.loads(json.dumps(changes_after(source, Cursor(*page["cursor"]))))
        merge_page(sink, page["tables"])
        merge_page(sink, page["waiting"])


def spectra_in(store):
    return {scan.id: scan.measurement.reflectance.tobytes() for scan in store.scans()}


def flip_within(path, content):
    """Flip a bit wherever the file holds these bytes. SQLite may have left a stale copy beside the real one."""
    data = path.read_bytes()
    assert content in data
    path.write_bytes(data.replace(content, bytes([content[0] ^ 1]) + content[1:]))


def zero_page(path, number):
    with path.open("r+b") as file:
        file.seek(4096 * (number - 1))
        file.write(bytes(4096))


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
