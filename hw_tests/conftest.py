from collections import deque
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory
from hw_tests.rig import ODD_UNITS, open_rig

from handlens_device.drivers.optosky_frames import Command
from handlens_device.drivers.registry import DRIVERS, connect, open_spectrometer, plugin_names
from handlens_device.simulators import targets
from handlens_device.simulators.asd import AsdSimulator
from handlens_device.simulators.bench import typical_optics
from handlens_device.simulators.faults import NO_FAULTS, FaultyWire
from handlens_device.simulators.neospectra import NeoSpectraSimulator
from handlens_device.simulators.nirone import NironeSimulator
from handlens_device.simulators.optics import OpticsSettings
from handlens_device.simulators.optosky import OptoskySimulator
from handlens_device.simulators.pseudo_terminal import PseudoTerminal

SIMULATORS = {
    "optosky": OptoskySimulator,
    "nirone": NironeSimulator,
    "asd": AsdSimulator,
    "neospectra": NeoSpectraSimulator,
}


def pytest_addoption(parser):
    group = parser.getgroup("handlens", "the contract suite on a real spectrometer, with its probe on the white panel")
    group.addoption("--port", help="its serial device, its network address or usb")
    group.addoption("--driver", choices=[*DRIVERS, *plugin_names()], help="its driver")
    group.addoption("--lamp-pin", type=int, help="the BCM pin that switches its lamp, if it cannot")
    group.addoption("--byte-log", type=Path, help="a file to record the traffic in")


def pytest_configure(config):
    # The options are absent when pytest was pointed at a folder above this one.
    if config.getoption("port", None) and not config.getoption("driver"):
        raise pytest.UsageError("--port needs --driver")


def pytest_generate_tests(metafunc):
    if "contract_driver" in metafunc.fixturenames:
        chosen = metafunc.config.getoption("driver", None)
        metafunc.parametrize("contract_driver", [chosen] if chosen else [*DRIVERS, *ODD_UNITS], scope="module")


def pytest_collection_modifyitems(config, items):
    """With a real instrument, a pass must mean that it passed, so the tests on simulators are left out."""
    if config.getoption("port", None):
        config.hook.pytest_deselected(items=[item for item in items if "contract_driver" not in item.fixturenames])
        items[:] = [item for item in items if "contract_driver" in item.fixturenames]


class DirectLink:
    """A transport straight to a simulator, with no clock: a reply that is not complete has timed out.

    Nothing is ever flushed, which is the worst case: what the driver did not wait for arrives after its next request.
    `tamper(request, reply)` rewrites replies, and `is_late(request)` holds one back until then.
    """

    name = "direct"

    def __init__(self, respond):
        self.requests = []
        self.tamper = lambda request, reply: reply
        self.is_late = lambda request: False
        self._respond = respond
        self._on_their_way = deque()

    def exchange(self, request, is_complete, timeout_s):
        if request:
            self.requests.append(request)
            self._on_their_way.append(self.tamper(request, self._respond(request)))
        held, received = int(bool(request) and self.is_late(request)), b""
        while len(self._on_their_way) > held and not is_complete(received):
            received += self._on_their_way.popleft()
        return received

    def close(self):
        pass


@pytest.fixture
def direct():
    """Connect a real driver to its simulator by a DirectLink, with the white panel under the probe."""

    def plug_in(driver, unit=None, options=None, seed=1, **optics):
        settings = replace(typical_optics(driver), **optics)
        simulator = SIMULATORS[driver](settings, np.random.default_rng(seed), **(unit or {}))
        simulator.optics.place(targets.white_panel())
        wire = FaultyWire(simulator, NO_FAULTS, np.random.default_rng(seed))
        link = DirectLink(wire.respond)
        spectrometer = connect(driver, link, {"timeout_s": 0.01} | (options or {}))
        return SimpleNamespace(driver=spectrometer, simulator=simulator, optics=simulator.optics, wire=wire, link=link)

    return plug_in


@pytest.fixture
def wire():
    """Connect the real driver to a simulator over a pseudo-terminal, with the white panel under the probe.

    Each function appended to `faults` rewrites one spectrum's bytes on their way to the driver.
    """
    with ExitStack() as stack:

        def plug_in(attributes=0, **settings):
            simulator = OptoskySimulator(OpticsSettings(**settings), np.random.default_rng(1), attributes=attributes)
            simulator.optics.place(targets.white_panel())
            faults = []

            def respond(received):
                reply = simulator.respond(received)
                return faults.pop(0)(reply) if faults and reply[4:5] == bytes([Command.MEASURE]) else reply

            terminal = stack.enter_context(PseudoTerminal(respond))
            driver = stack.enter_context(open_spectrometer("optosky", terminal.port, timeout_s=5))
            return SimpleNamespace(driver=driver, optics=simulator.optics, terminal=terminal, faults=faults)

        yield plug_in


@pytest.fixture
def off(tmp_path):
    with open_rig(tmp_path) as rig:
        yield rig


@pytest.fixture
def rig(off):
    """Ready to scan, with the wavelength check put off."""
    off.switch_on()
    off.get_ready()
    return off


@pytest.fixture
def pins():
    with closing(MockFactory()) as factory:
        yield factory
