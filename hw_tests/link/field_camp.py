"""A handheld's store filled beforehand, and a network that fails on cue."""

import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from hw_tests.link.terminal import terminal_handheld

import handlens
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.link.client import Client
from handlens.link.keyring import Paired
from handlens.link.pairing import pair
from handlens.link.protocol import LOOPBACK, join_address, split_address
from handlens.link.sync import sync
from handlens.simulation.band_table import synthesise
from handlens.spectra.place import Place
from handlens.store.repair import check
from handlens.store.scans import ScanStore
from handlens_device.link.access import Access
from handlens_device.link.identity import load_identity
from handlens_device.link.remote import Remote
from handlens_device.link.server import serving

AXIS_NM = np.linspace(900, 2500, 512)


def fill(data_folder, count):
    """Simulated scans of 512 pixels, each with a whole answer."""
    rng, rock = np.random.default_rng(count), synthesise("kaolinite", AXIS_NM)
    answer = handlens.identify(AXIS_NM, rock)
    now = datetime.now(UTC)

    def reading(counts):
        return Reading(counts, np.zeros(AXIS_NM.size, bool), 17.0, 10, -10.0)

    instrument = Instrument("optosky", "ATP8000", "FILL", AXIS_NM, 60_000.0)
    references = References(reading(np.full(AXIS_NM.size, 1000.0)), reading(np.full(AXIS_NM.size, 41_000.0)))
    data_folder.mkdir(parents=True, exist_ok=True)
    with ScanStore(data_folder / "scans.sqlite") as store, store.writing():
        for number in range(count):
            sample = reading(rng.normal(1000 + 40_000 * rock, 20))
            measurement = Measurement(instrument, sample, references, None, simulated=True)
            scan = store.add_scan(measurement, now, place=Place(hole="OLD", from_m=number, to_m=number + 1))
            store.add_answer(scan.id, answer)


def contents(path):
    """Everything that a sync must carry."""
    with ScanStore(path) as store:
        check(store)
        tables = ("scans", "answers", "edits", "readings", "wavelength_checks")
        return {table: [tuple(row) for row in store.query(f"SELECT * FROM {table} ORDER BY id")] for table in tables}


class Camp:
    """One handheld process with a paired client. `restart` keeps its data folder, and gives it another port."""

    def __init__(self, data_folder, settings=None):
        self.data_folder, self.store_path, self._settings = data_folder, data_folder / "scans.sqlite", settings
        self.running = ExitStack()
        self.handheld = self.running.enter_context(terminal_handheld(data_folder, settings=settings))
        self.client = self.running.enter_context(Client(pair(self.handheld.address, self.handheld.code, "Tests")))
        self.handheld.await_line("^Paired")

    def restart(self):
        self.running.close()
        self.handheld = self.running.enter_context(terminal_handheld(self.data_folder, settings=self._settings))
        self.handheld.type("b")
        self.handheld.await_line("^> Scan")
        self.client = self.running.enter_context(Client(replace(self.client.paired, address=self.handheld.address)))

    def get_ready(self):
        if self.client.take_references().step == "wavelengths":
            self.client.check_wavelengths()


@contextmanager
def open_camp(data_folder, settings=None):
    camp = Camp(data_folder, settings)
    with camp.running:
        yield camp


@contextmanager
def link_to(rig, secrets, port=0):
    """Serve a rig, by its clock, which stands still. Give the pairing of a new client."""
    identity, access = load_identity(secrets), Access(secrets)
    token = access.pair(access.open_pairing(identity.fingerprint).secret, "Tablet")
    rig.handheld.displays.append(remote := Remote(rig.handheld, identity.name, lambda: rig.now_s))
    rig.handheld.refresh()
    with (
        socket.create_server((LOOPBACK, port)) as listener,
        serving(listener, identity, access, remote),
    ):
        yield Paired(identity.name, join_address(*listener.getsockname()), identity.fingerprint, token)


def sync_with(rig, store_path):
    """Sync a store with a rig, whose thread this is and which must do its part meanwhile."""

    def as_client(paired):
        with Client(paired) as client, ScanStore(store_path) as store:
            return sync(client, store)

    with link_to(rig, rig.folder / "secrets") as paired, ThreadPoolExecutor(1) as thread:
        synced = thread.submit(as_client, paired)
        while not synced.done():
            rig.handheld.serve(0.005)
    rig.handheld.displays.pop()
    return synced.result()


class FailingNetwork:
    """A relay to `address` that goes down for good once it has carried `limit_bytes`, just after calling `then`."""

    def __init__(self, address, limit_bytes=float("inf"), then=lambda: None):
        self.carried_bytes, self.has_failed = 0, False
        self._target, self._limit_bytes, self._then = split_address(address), limit_bytes, then
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._relay, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._thread.join()

    def _relay(self):
        other_end = {}
        with self._listener, ExitStack() as ends:
            while not self._closing.is_set():
                for end in select.select([self._listener, *other_end], [], [], 0.02)[0]:
                    if end is self._listener:
                        near = ends.enter_context(end.accept()[0])
                        far = ends.enter_context(socket.create_connection(self._target))
                        other_end |= {near: far, far: near}
                    elif end in other_end and not self._carry(end, other_end[end]):
                        for closed in (end, other_end.pop(end)):
                            other_end.pop(closed, None)
                            closed.close()
                    if self.carried_bytes >= self._limit_bytes:
                        self.has_failed = True
                        self._then()
                        return

    def _carry(self, source, sink):
        with suppress(OSError):
            data = source.recv(int(min(65536, max(1, self._limit_bytes - self.carried_bytes))))
            sink.sendall(data)
            self.carried_bytes += len(data)
            return bool(data)
        return False
