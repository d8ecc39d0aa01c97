import sys

import numpy as np
import pytest

from handlens.errors import InputError
from handlens_device.doctor import Doctor
from handlens_device.drivers.registry import open_spectrometer
from handlens_device.firmware import open_instrument
from handlens_device.settings.reading import parse_settings
from handlens_device.simulators.bench import simulated_instrument, typical_optics

ACME = """
from dataclasses import dataclass

from handlens_device.drivers.optosky import OptoskyATP
from handlens_device.drivers.registry import Driver
from handlens_device.drivers.serial_transport import SerialTransport

@dataclass
class Options:
    gain: int = 1

class Acme(OptoskyATP):
    def __init__(self, transport, gain=1, **options):
        super().__init__(transport, **options)
        self.gain = gain

DRIVER = Driver(SerialTransport, Acme, Options)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay out a distribution as pip would, which offers one driver."""
    packages = []

    def install(package, driver, source=ACME):
        (record := tmp_path / package / f"{package}-1.0.dist-info").mkdir(parents=True)
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (record / "entry_points.txt").write_text(f"[handlens.drivers]\n{driver} = {package}:DRIVER\n")
        (record.parent / f"{package}.py").write_text(source)
        monkeypatch.syspath_prepend(record.parent)
        packages.append(package)

    yield install
    for package in packages:
        sys.modules.pop(package, None)


@pytest.fixture
def port():
    with simulated_instrument("optosky", typical_optics("optosky"), np.random.default_rng(0)) as instrument:
        yield instrument.port


def test_a_plug_in_opens_from_python_and_from_the_settings(install, port):
    install("acme_driver", "acme")
    with open_spectrometer("acme", port, gain=2) as spectrometer:
        assert spectrometer.gain == 2
    text = f"[instrument]\ndriver = 'acme'\nport = '{port}'\ntimeout_s = 2\n[plugin]\n"
    with open_instrument(parse_settings(text + "gain = 3")) as spectrometer:
        assert (spectrometer.gain, spectrometer.measure(10).averages) == (3, 1)
    for line, message in {"gian = 3": "has no key 'gian'; did you mean gain", "gain = 'x'": "gain must be"}.items():
        with pytest.raises(InputError, match=rf"^\[plugin\] {message}"):
            parse_settings(text + line)
    with pytest.raises(InputError, match=r"choose from optosky.*, acme"):
        open_spectrometer("acne", port)
    with pytest.raises(InputError, match="no simulator"):
        typical_optics("acme")


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        (["import absent_sdk"], "absent_sdk"),
        (["raise SystemExit('no licence')"], "no licence"),
        (["DRIVER = 3"], "must be a Driver"),
        ([ACME, ACME], "maker0 and maker1 is offered more than once"),
    ],
    ids=["import", "exit", "kind", "twice"],
)
def test_a_broken_plug_in_is_named_and_stops_no_other_driver(install, port, sources, cause):
    for number, source in enumerate(sources):
        install(f"maker{number}", "acme", source)
    with pytest.raises(InputError, match=cause) as refusal:
        parse_settings("[instrument]\ndriver = 'acme'")
    assert "'acme' from maker0" in str(refusal.value)
    open_instrument(parse_settings(f"[instrument]\nport = '{port}'")).close()


def test_a_built_in_driver_keeps_its_name_and_the_doctor_says_so(install, port, tmp_path):
    install("usurper", "optosky")
    settings = parse_settings(f"[instrument]\nport = '{port}'\n[storage]\ndata_folder = '{tmp_path}'")
    with open_instrument(settings) as spectrometer:
        assert not hasattr(spectrometer, "gain")
    note = next(finding for finding in Doctor(settings, None).findings() if finding.part == "plug-in")
    assert "from usurper is not used, since a built-in driver has that name" in note.text
