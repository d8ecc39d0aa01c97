"""A session is recorded on a real port, and replayed with no instrument. So is each file in hw_tests/captures/."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from handlens.errors import InputError
from handlens_device.drivers import byte_log
from handlens_device.drivers.registry import BYTE_DRIVERS, open_spectrometer
from handlens_device.drivers.replay import ReplayMismatchError, replay
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.measuring.cycle import ScanCycle
from handlens_device.settings.measurement import CycleSettings
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_instrument, typical_optics

CAPTURES = sorted((Path(__file__).parents[1] / "captures").glob("*.jsonl"))
QUICK = CycleSettings(sample_averages=2, reference_averages=2, lamp_settle_s=0, warm_up_s=0)
# Written from the protocols, apart from the drivers: all that may be sent. Nothing here writes to flash.
HARMLESS = {
    "optosky": rb"\xaa\x55..[\x01\x03\x04\x0a\x13\x1e\x28\x35\x42\x43\x46\x55\x60].+",
    "nirone": rb"(!|h[0234]|St|E0|m|W\d+,[\d.]+|LI0|LI100|XM|Xm0,\d+)\r",
    "asd": rb"|V|RESTORE,1|INIT,0,\w+|OPT,7|IC,2,3,[01]|A,1,\d+",
    "neospectra": rb"[\x01\x03]\0\0\0.{188}",
}


def record(driver, path):
    """References, a scan, and a scan that an unplugged cable ends."""
    with simulated_instrument(driver, typical_optics(driver), np.random.default_rng(0)) as instrument:
        instrument.optics.place(targets.white_panel())
        with (
            open_spectrometer(driver, instrument.port, byte_log=path) as spectrometer,
            ScanCycle(spectrometer, QUICK, simulated=True) as cycle,
        ):
            cycle.take_references()
            measurement = cycle.measure()
            instrument.unplug()
            with pytest.raises(InstrumentError):
                cycle.measure()
    return measurement


def entries(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line]


@pytest.fixture(scope="module")
def optosky_log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "optosky.jsonl"
    record("optosky", path)
    return path


@pytest.mark.parametrize("source", [*BYTE_DRIVERS, *CAPTURES], ids=lambda source: Path(source).name)
def test_a_session_replays_and_never_touches_flash(source, tmp_path):
    path = source if source in CAPTURES else tmp_path / "log.jsonl"
    if source in BYTE_DRIVERS:
        record(source, path)
    log = entries(path)
    assert replay(path) == sum("outcome" in entry for entry in log) > 0
    harmless = re.compile(HARMLESS[log[0]["arguments"][0]], re.DOTALL)
    assert [entry for entry in log if "sent" in entry and not harmless.fullmatch(bytes.fromhex(entry["sent"]))] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"sent": "aa550005600166"', '"sent": "aa550005600065"', "in place of"), ("SIM0", "SIM1", "where the log has")],
)
def test_a_driver_that_sends_or_concludes_otherwise_fails(optosky_log, tmp_path, old, new, message):
    (tmp_path / "changed").write_text(optosky_log.read_text().replace(old, new))
    with pytest.raises(ReplayMismatchError, match=rf"line \d+: .*{message}"):
        replay(tmp_path / "changed")


def test_a_log_cut_by_a_power_loss_and_then_continued_replays(optosky_log, tmp_path):
    path = tmp_path / "cut"
    path.write_bytes(optosky_log.read_bytes()[:20_000])
    before = replay(path)
    record("optosky", path)
    assert replay(path) == before + replay(optosky_log)


def test_a_full_log_costs_no_scan(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(byte_log, "LARGEST_LOG_BYTES", 5000)
    assert np.nanmedian(record("optosky", tmp_path / "log").reflectance) > 0.9
    assert (tmp_path / "log").stat().st_size < 10_000
    assert caplog.text.count("has stopped") == 1


@pytest.mark.parametrize("text", ["", "field notes\n", '{"call": "close", "arguments": []}\n', "7\n"])
def test_what_is_no_log_is_refused(tmp_path, text):
    (tmp_path / "notes").write_text(text)
    with pytest.raises(InputError, match="byte log"):
        replay(tmp_path / "notes")


def test_a_log_that_cannot_be_written_is_an_error_at_once(tmp_path):
    with pytest.raises(InputError, match="cannot write the byte log"):
        record("asd", tmp_path / "absent" / "log")
