"""How the firmware's speed and memory depend on the size of its store: python -m benchmarks.firmware."""

import time
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from hw_tests.rig import MYLAR, WHITE, open_rig
from luma.core.device import dummy
from soak.firmware import ROCKS
from soak.process import FirmwareProcess

from handlens.store.exchange import add_records
from handlens.store.search import Search
from handlens_device.screen.lcd import LumaDisplay

_SCANS_PER_HOLE = 500


def fill(store, count):
    """Copy the store's one scan, with a reading and an answer each, into holes of 500."""
    with store.reading() as connection:
        [row], [answer] = (connection.execute(f"SELECT * FROM {table}").fetchall() for table in ("scans", "answers"))
        reading = connection.execute("SELECT * FROM readings WHERE id = ?", [row["sample"]]).fetchone()
    for first in range(2, count + 1, _SCANS_PER_HOLE):
        tables = {"readings": [], "scans": [], "answers": []}
        for depth_m, sequence in enumerate(range(first, min(first + _SCANS_PER_HOLE, count + 1))):
            key, hole = uuid.uuid4().hex, f"H{first // _SCANS_PER_HOLE}"
            place = {"hole": hole, "from_m": depth_m, "to_m": depth_m + 1}
            tables["readings"].append(dict(reading) | {"id": key})
            tables["scans"].append(dict(row) | place | {"id": key, "sequence": sequence, "sample": key})
            tables["answers"].append(dict(answer) | {"id": key, "scan": key})
        with store.writing() as connection:
            add_records(connection, tables)
    store.empty_log()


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
    for count in counts or (50_000,):
        with TemporaryDirectory(prefix="handlens-") as folder, open_rig(Path(folder)) as rig:
            report(rig, count)


if __name__ == "__main__":
    main()
