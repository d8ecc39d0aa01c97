"""A simulated handheld with some hand samples taken and a hole half scanned, paired with an empty tablet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from handlens.link.client import Client
from handlens.link.keyring import Keyring
from handlens.link.pairing import pair
from handlens.link.practice import SimulatedHandheld, simulated_handheld

HOLE = "DH001"
_SAMPLES, _SCANNED_M, _TRAY_M = 14, 36, 12


@contextmanager
def demo_handheld(folder: Path, keyring: Keyring) -> Iterator[SimulatedHandheld]:
    with simulated_handheld(folder) as handheld:
        paired = pair(handheld.address, handheld.code, "Demo tablet")
        keyring.save(paired)
        with Client(paired) as client:
            client.give_time()
            client.take_references()
            client.check_wavelengths()
            for _ in range(_SAMPLES):
                client.scan()
            client.set_hole(HOLE, 0, interval_m=1, tray_m=_TRAY_M)
            for _ in range(_SCANNED_M):
                if client.scan().step == "depth":
                    client.confirm_depth()
        yield handheld
