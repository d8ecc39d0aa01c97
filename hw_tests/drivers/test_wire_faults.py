"""Every driver when things go wrong: seeded faults on a direct link, then real ports that vanish."""

import re
import socket
from collections import Counter
from contextlib import closing, suppress

import numpy as np
import pytest

from handlens.errors import InputError
from handlens_device.drivers.optosky_frames import BUSY, Command, encode
from handlens_device.drivers.registry import BYTE_DRIVERS, open_spectrometer
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_instrument, typical_optics
from handlens_device.simulators.faults import NO_FAULTS, Faults
from handlens_device.simulators.loopback_server import LoopbackServer
from handlens_device.simulators.pseudo_terminal import PseudoTerminal

DAMAGE = {
    "flipped bit": lambda reply: reply[:500] + bytes([reply[500] ^ 0x40]) + reply[501:],
    "dropped byte": lambda reply: reply[:500] + reply[501:],
    "extra byte": lambda reply: reply[:500] + b"\x99" + reply[500:],
    "damaged length": lambda reply: reply[:2] + b"\x7f" + reply[3:],
    "noise first": lambda reply: b"\xaa\x55\xff\xff\x00\xaa" + reply,
    "foreign frame": lambda reply: encode(Command.MEASURE, BUSY),
    "silence": lambda reply: b"",
}
# Over TCP nothing but TCP's own checksum guards a value's low bits.
UNDETECTABLE = {("asd", "flipped bit"), ("neospectra", "flipped bit")}


def scan(spectrometer):
    return spectrometer.measure(spectrometer.exposure_limits_ms and 10)


def numbered(link):
    """Make each scan flat, at a level that tells when it was taken, so that any damage or mix-up shows."""
    link.level = 0
    link.optics.mean_dark_counts = lambda exposure_ms: 0
    link.optics.expose = lambda exposure_ms, averages: np.full(link.optics.true_nm.size, float(link.level))

    def scan_at(level):
        link.level = level
        return scan(link.driver).counts

    return scan_at


@pytest.mark.parametrize(
    ("driver", "damage"),
    [(each, damage) for each in BYTE_DRIVERS for damage in DAMAGE if (each, damage) not in UNDETECTABLE],
)
def test_one_damaged_spectrum_does_not_reach_the_counts(direct, driver, damage):
    link = direct(driver)
    scan_at = numbered(link)
    clean, waiting = scan_at(12345), [DAMAGE[damage]]
    link.link.tamper = lambda request, reply: waiting.pop()(reply) if waiting and len(reply) > 600 else reply
    np.testing.assert_array_equal(scan_at(12345), clean)
    assert not waiting


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_under_a_hail_of_faults_a_scan_is_right_or_is_an_error(direct, driver):
    link, rng, outcomes = direct(driver), np.random.default_rng(2), Counter()
    scan_at = numbered(link)
    clean = {level: scan_at(level) for level in range(1000, 1007)}
    chance = 0.04 if driver == "nirone" else 0.15  # it takes many more replies for each scan
    corrupt_chance = 0 if (driver, "flipped bit") in UNDETECTABLE else chance
    link.wire.faults = Faults(drop_chance=chance, corrupt_chance=corrupt_chance, busy_chance=0.02)
    link.link.is_late = lambda request: rng.random() < chance
    for level in list(clean) * 40:
        try:
            np.testing.assert_array_equal(scan_at(level), clean[level])
            outcomes["right"] += 1
        except InstrumentError:
            outcomes["error"] += 1
    assert outcomes["right"] > 180
    assert min(outcomes["error"], link.wire.injected["drop"], link.wire.injected["busy"]) > 0


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_a_late_spectrum_of_the_last_rock_is_discarded(direct, driver):
    link = direct(driver)
    scan_at = numbered(link)
    clean = scan_at(2000)
    link.link.tamper = lambda request, reply: setattr(link, "is_spectrum", len(reply) > 600) or reply
    link.link.is_late = lambda request: link.is_spectrum
    with pytest.raises(InstrumentError):
        scan_at(1000)
    link.link.is_late = lambda request: False
    np.testing.assert_array_equal(scan_at(2000), clean)


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_a_busy_spell_is_waited_out_and_a_long_one_is_an_error(direct, driver):
    link = direct(driver)
    answers = [False, False, True, *[False] * 3, True]
    link.simulator.may_sweep = lambda: answers.pop(0)
    scan(link.driver)
    with pytest.raises(InstrumentError, match=r"busy|refuses|no reply"):
        scan(link.driver)
    scan(link.driver)
    assert not answers


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_asking_the_temperature_finds_a_silent_link(direct, driver):
    link = direct(driver)
    link.link.tamper = lambda request, reply: b""
    with pytest.raises(InstrumentError, match="no reply"):
        link.driver.read_temperature_c()


def test_faults_repeat_with_their_seed_and_the_temperature_swings(direct):
    def history(seed):
        link = direct("optosky", seed=seed)
        link.wire.faults = Faults(0.1, 0.1, 0.1, delay_s=0, drift_c_per_sweep=1, drift_reach_c=3)
        temperatures_c = []
        for _ in range(15):
            with suppress(InstrumentError):
                scan(link.driver)
            temperatures_c.append(link.optics.temperature_c)
        assert 22 <= min(temperatures_c) < 25 < max(temperatures_c) <= 28
        return link.link.requests, link.wire.injected

    assert history(1) == history(1) != history(2)


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
def test_unplugging_is_an_error_and_the_same_port_works_again(driver):
    with simulated_instrument(driver, typical_optics(driver), np.random.default_rng(0)) as instrument:
        instrument.optics.place(targets.white_panel())
        with open_spectrometer(driver, instrument.port) as spectrometer:
            spectrometer.set_lamp(True)
            before = scan(spectrometer).counts
            instrument.unplug()
            with pytest.raises(InstrumentError, match=r"lost the spectrometer on .*(cable|closed the connection)"):
                scan(spectrometer)
        with pytest.raises(InstrumentError, match=r"no such port|lost the spectrometer|cannot reach"):
            open_spectrometer(driver, instrument.port)
        instrument.plug_in()
        assert instrument.optics.lamp_on == (driver == "asd")
        with open_spectrometer(driver, instrument.port) as spectrometer:
            spectrometer.set_lamp(True)
            assert scan(spectrometer).counts.mean() == pytest.approx(before.mean(), rel=0.01)


def test_a_delay_on_a_real_port_outlasts_the_timeout_and_the_next_driver_is_not_confused():
    with simulated_instrument("optosky", typical_optics("optosky"), np.random.default_rng(0)) as instrument:
        instrument.wire.faults = Faults(delay_chance=1, delay_s=0.3)
        # Whether it gives up depends on the machine's load. Either way, late replies are left on the line.
        with suppress(InstrumentError):
            open_spectrometer("optosky", instrument.port, timeout_s=0.01).close()
        instrument.wire.faults = NO_FAULTS
        with open_spectrometer("optosky", instrument.port, timeout_s=10) as spectrometer:
            assert (spectrometer.instrument.serial_number, scan(spectrometer).counts.size) == ("SIM00001", 512)


@pytest.mark.parametrize(("driver", "message"), [("nirone", "lost its wavelength list"), ("asd", "has restarted")])
def test_a_restart_that_the_link_survives_is_noticed(direct, driver, message):
    link = direct(driver)
    link.simulator.restart()
    with pytest.raises(InstrumentError, match=message):
        scan(link.driver)


def test_a_port_in_use(wire):
    link = wire()
    with pytest.raises(InstrumentError, match="another program"):
        open_spectrometer("optosky", link.terminal.port)
    link.driver.close()
    with open_spectrometer("optosky", link.terminal.port) as again:
        assert again.instrument.serial_number == "SIM00001"


@pytest.mark.parametrize("driver", BYTE_DRIVERS)
@pytest.mark.parametrize("reply", [b"", b"$GPGGA,,,,,,0*66\r\n"], ids=["dead", "foreign"])
def test_a_dead_or_foreign_port_is_named_and_released(driver, reply):
    ports = {"asd": 1, "neospectra": 2}.get(driver)
    end = LoopbackServer(lambda received: reply, ports=ports) if ports else PseudoTerminal(lambda received: reply)
    with closing(end):
        for _ in range(2):
            with pytest.raises(InstrumentError, match=r"no reply|bad reply|lost the") as caught:
                open_spectrometer(driver, end.port, timeout_s=0.02)
    assert end.port in str(caught.value)
    assert re.search(r"Sent .+, and got " + (r'"\$GPGGA' if reply else "nothing at all"), str(caught.value))
    assert "cable" not in str(caught.value)


def test_a_unit_that_answers_only_some_commands_is_not_said_to_be_off():
    with (
        PseudoTerminal(lambda received: encode(Command.MODEL, b"ATP") * (received == encode(Command.MODEL))) as end,
        pytest.raises(InstrumentError, match=r"serial number command. Sent AA 55 00 04 04 08, and got nothing. Before"),
    ):
        open_spectrometer("optosky", end.port, timeout_s=0.3)


def test_a_refused_port_is_told_from_an_absent_instrument():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(InstrumentError, match="answers, but refuses this port"):
            open_spectrometer("asd", f"127.0.0.1:{unheard.getsockname()[1]}")


def test_paths_that_are_not_ports(tmp_path):
    with pytest.raises(InstrumentError, match="no such port"):
        open_spectrometer("optosky", str(tmp_path / "ttyUSB0"))
    (tmp_path / "notes").touch()
    with pytest.raises(InstrumentError, match="not behave as a serial port"):
        open_spectrometer("nirone", str(tmp_path / "notes"))


@pytest.mark.parametrize("address", ["", "/dev/ttyUSB0", "127.0.0.1:0", "127.0.0.1:99999", "127.0.0.1:1,2", ":8080"])
def test_what_is_no_address_is_never_dialled(address):
    with pytest.raises(InputError, match="write HOST or HOST:8080"):
        open_spectrometer("asd", address)
