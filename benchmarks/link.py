"""The link's speed between real processes on loopback: python -m benchmarks.link."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from benchmarks.firmware import seconds
from hw_tests.link.field_camp import fill, open_camp

from handlens.link.keyring import Keyring
from handlens.link.sync import sync
from handlens.store.scans import ScanStore

MODELS = Path(__file__).parents[1] / "models"
_PRESSES = 40
_SYNC_FOR_EVER = """
import sys, tempfile, pathlib
from handlens.link import client, keyring, sync
from handlens.store.scans import ScanStore
[paired] = keyring.Keyring(pathlib.Path(sys.argv[1])).handhelds()
while True:
    with tempfile.TemporaryDirectory(dir=sys.argv[2]) as folder, ScanStore(f"{folder}/scans.sqlite") as store:
        sync.sync(client.Client(paired), store, lambda *_: print(flush=True))
"""


def press(camp):
    camp.handheld.type(" ")
    camp.handheld.await_line(r"^Scan \d+")


def press_ms(camp):
    """From the key to the answer on the handheld's screen, the simulated measurement included."""
    times_s = []
    for _ in range(_PRESSES):
        time.sleep(0.05)
        times_s.append(seconds(lambda: press(camp)))
    return spread_ms(times_s)


def press_to_client_ms(camp, store):
    """From the key to the scan and its answer on the client's disk."""

    def press_and_fetch(state):
        last_scan = state.last_scan
        camp.handheld.type(" ")
        while state.busy or state.last_scan == last_scan:
            state = camp.client.state(state)
        assert sync(camp.client, store).scans or store.entry(state.last_scan)

    times_s = []
    for _ in range(_PRESSES):
        state = camp.client.state()
        times_s.append(seconds(lambda: press_and_fetch(state)))  # noqa: B023
        camp.handheld.await_line(r"^Scan \d+")
    return spread_ms(times_s)


def spread_ms(times_s):
    return "median {:.1f} ms, 95% {:.1f} ms".format(*1000 * np.percentile(times_s, [50, 95]))


def report(folder, count):
    fill(folder / "handheld", count)
    with open_camp(folder / "handheld") as camp, ScanStore(folder / "library.sqlite") as store:
        camp.get_ready()
        keyring = Keyring(folder / "handlens" / "paired")
        keyring.save(camp.client.paired)

        def command():
            arguments = [sys.executable, "-m", "handlens.cli", "sync", "--store", folder / "command.sqlite"]
            subprocess.run(
                arguments, env=os.environ | {"XDG_CONFIG_HOME": str(folder)}, check=True, capture_output=True
            )

        click.echo(f"{count:,} simulated scans of 512 pixels")
        click.echo(
            f"  first sync: library {seconds(lambda: sync(camp.client, store)):.2f} s, command {seconds(command):.2f} s"
        )
        click.echo(
            f"  nothing new, library: {spread_ms([seconds(lambda: sync(camp.client, store)) for _ in range(50)])}"
        )
        click.echo(f"  nothing new, command: {spread_ms([seconds(command) for _ in range(10)])}")
        click.echo(f"  press to client's disk: {press_to_client_ms(camp, store)}")
        click.echo(f"  press to answer: {press_ms(camp)}")
        arguments = [sys.executable, "-c", _SYNC_FOR_EVER, keyring.folder, folder]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE) as syncing:
            syncing.stdout.readline()
            click.echo(f"  press to answer during a sync: {press_ms(camp)}")
            syncing.kill()
        with (MODELS / "paper.bundle").open("rb") as file:
            push_s = seconds(lambda: camp.client.push_model(file, os.fstat(file.fileno()).st_size))
        click.echo(f"  push a model: {1000 * push_s:.0f} ms")
        status = Path(f"/proc/{camp.handheld.process.pid}/status").read_text()
        peak_mb = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
        click.echo(f"  the handheld's peak memory, its simulator included: {peak_mb:.0f} MB")


@click.command(help=__doc__)
@click.argument("counts", nargs=-1, type=click.IntRange(1))
def main(counts):
    for count in counts or (10_000,):
        with TemporaryDirectory(prefix="handlens-") as folder:
            report(Path(folder), count)


if __name__ == "__main__":
    main()
