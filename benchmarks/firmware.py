"""How the firmware's speed and memory depend on the size of its store: python -m benchmarks.firmware."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from hw_tests.rig import MYLAR, WHITE, open_rig
from luma.core.device import dummy
from soak.firmware import ROCKS
from soak.process import FirmwareProcess

from handlens.store.search import Search
from handlens_device.screen.lcd import LumaDisplay

_SCANS_PER_HOLE = 500


def fill(store, count):
    """Copy the store's one scan, with a reading and an answer each, into holes of 500."""
    copies = {
        "readings": ("id = (SELECT sample FROM scans WHERE sequence = 1)", {"id": "key"}),
        "scans": (
            "sequence = 1",
            {"id": "key", "sequence": "n", "sample": "key", "hole": f"'H' || (n / {_SCANS_PER_HOLE})"}
            | {"from_m": f"n % {_SCANS_PER_HOLE}", "to_m": f"n % {_SCANS_PER_HOLE} + 1"},
        ),
        "answers": ("rowid = 1", {"id": "key", "scan": "key"}),
    }
    execute = store.query
    with store.writing():
        execute(
            "CREATE TEMP TABLE copies AS WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers "
            f"WHERE n < {count}) SELECT n, lower(hex(randomblob(16))) AS key FROM numbers"
        )
        for table, (original, changes) in copies.items():
            columns = ", ".join(changes.get(row["name"], row["name"]) for row in execute(f"PRAGMA table_info({table})"))
            execute(f"INSERT INTO {table} SELECT {columns} FROM copies, (SELECT * FROM {table} WHERE {original})")
        execute("UPDATE store SET last_sequence = ?", [count])
    execute("PRAGMA wal_checkpoint(TRUNCATE)")


def reading_to_drawn_ms(rig):
    spectrometer, times_s = rig.handheld.probe.cycle.spectrometer, []
    measure, read_at_s = spectrometer.measure, []

    def measure_and_note(*arguments):
        reading = measure(*arguments)
        read_at_s.append(time.perf_counter())
        return reading

    spectrometer.measure = measure_and_note
    rig.handheld.displays.append(LumaDisplay(dummy(320, 240, mode="RGB")))
    rig.start_hole(tray="9900")
    for mineral in ROCKS * 14:
        rig.scan(mineral)
        times_s.append(time.perf_counter() - read_at_s[-1])
    return 1000 * np.percentile(times_s, [50, 95])


def start_s_and_memory_mb(rig):
    settings = rig.folder / "handlens.toml"
    settings.write_text(
        f"instrument = {{ port = '{rig.instrument.port}', simulated = true }}\nstorage.data_folder = '.'\nlink.port = 0"
    )
    started_s, firmware = time.perf_counter(), FirmwareProcess(settings, lambda line: None)
    firmware.await_prompt()
    figures = time.perf_counter() - started_s, firmware.memory_mb()
    firmware.kill()
    return figures


def seconds(work):
    started_s = time.perf_counter()
    work()
    return time.perf_counter() - started_s


def report(rig, count):
    rig.switch_on()
    rig.scan(WHITE, MYLAR, "kaolinite")
    store = rig.store
    fill(store, count)
    click.echo(f"{count:,} scans, {store.path.stat().st_size / count / 1000:.1f} kB each")
    click.echo(
        "  reading to stored and drawn answer: median {:.1f} ms, 95% {:.1f} ms".format(*reading_to_drawn_ms(rig))
    )
    click.echo(f"  one hole: {1000 * seconds(lambda: store.hole('H1')):.0f} ms")
    search_s = seconds(lambda: list(store.entries(Search(mineral="talc"))))
    click.echo(f"  search by mineral: {1e6 * search_s / count:.1f} µs a scan")
    rig.running.close()
    start_s, memory_mb = np.median([start_s_and_memory_mb(rig) for _ in range(5)], axis=0)
    click.echo(f"  start to first screen: {start_s:.2f} s, in {memory_mb:.0f} MB")


@click.command(help=__doc__)
@click.argument("counts", nargs=-1, type=click.IntRange(2))
def main(counts):
    for count in counts or (50_000, 500_000):
        with TemporaryDirectory(prefix="handlens-") as folder, open_rig(Path(folder)) as rig:
            report(rig, count)


if __name__ == "__main__":
    main()
