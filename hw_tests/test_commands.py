"""handlens run, doctor and scans, as a user calls them."""

import json
import os
import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from hw_tests.rig import MYLAR, WHITE, open_rig
from hypothesis import given
from hypothesis import strategies as st

from handlens.cli.main import main
from handlens.store.scans import ScanStore
from handlens_device.controls.keyboard import parse_keys
from handlens_device.controls.keys import Key
from handlens_device.firmware import sole_use
from handlens_device.system.watchdog import POWER_OFF_STATUS

COMMAND = [sys.executable, "-m", "handlens.cli"]
LOOPBACK = "link = { address = '127.0.0.1', port = 0 }"


def handlens(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


def write_settings(rig, more=""):
    path = rig.folder / "handlens.toml"
    path.write_text(f"instrument.port = '{rig.instrument.port}'\nstorage.data_folder = '.'\n{LOOPBACK}\n{more}")
    return path


def read_to(process, text):
    assert any(text in line for line in process.stdout), f"the firmware ended before showing {text!r}"


def test_a_rehearsal_on_a_terminal_writes_only_in_its_data_folder_and_reports_to_systemd(tmp_path):
    keyboard, terminal = os.openpty()
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        name = f"handlens-test-{os.getpid()}"
        systemd.bind(f"\0{name}")
        with subprocess.Popen(
            [*COMMAND, "run", "--terminal", "--simulate", "--listen=127.0.0.1:0", "--data", tmp_path / "data"],
            stdin=terminal,
            stdout=subprocess.PIPE,
            text=True,
            cwd=elsewhere,
            env=os.environ | {"HOME": str(elsewhere), "TMPDIR": str(elsewhere), "NOTIFY_SOCKET": f"@{name}"},
        ) as process:
            script = {
                "white panel": " ",
                "> Scan Mylar": "\n",
                "> Scan S0001": " ",
                "kaolinite": "d",
                "Menu 1/": "\x1b[A",
            }
            for shown, typed in (script | {"Shut down": " ", "Shut down?": "d"}).items():
                read_to(process, shown)
                os.write(keyboard, typed.encode())
            read_to(process, "Shutting down")
        # A slow start asks for more time first.
        while (message := systemd.recv(99)) != b"READY=1":
            assert b"EXTEND_TIMEOUT_USEC" in message
        assert systemd.recv(99).split()[0] == b"WATCHDOG=1"
    os.close(keyboard)
    os.close(terminal)
    assert (process.returncode, list(elsewhere.iterdir())) == (POWER_OFF_STATUS, [])
    with ScanStore(tmp_path / "data" / "scans.sqlite") as store:
        assert [entry.simulated for entry in store.entries()] == [True]


def test_stopping_the_service_puts_the_lamp_out(off):
    command = [*COMMAND, "run", "--terminal", "--settings", write_settings(off)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        read_to(process, "Lamp warming up")
        assert off.instrument.optics.lamp_on
        process.send_signal(signal.SIGTERM)
        read_to(process, "Stopped")
        assert (process.wait(), off.instrument.optics.lamp_on) == (0, False)


@given(st.lists(st.sampled_from([b" ", b"d", b"x", b"\x1b[D", b"\x1b[1;5d", b"\xff"])))
def test_other_keys_and_escape_codes_press_nothing(strokes):
    known = {b" ": Key.TRIGGER, b"d": Key.RIGHT, b"\x1b[D": Key.LEFT}
    assert parse_keys(b"".join(strokes)) == [known[stroke] for stroke in strokes if stroke in known]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("gps.prot = 'x'", "did you mean port"),
        ("identification.minerals = ['kaolinit']", "did you mean kaolinite"),
        ("identification.model = 'absent.bundle'", "no such bundle"),
        ("", "already running"),
    ],
)
def test_run_and_doctor_name_what_is_wrong(off, more, cause):
    with sole_use(off.folder):
        for command in ("run", "doctor"):
            result = handlens(command, "--terminal", "--settings", write_settings(off, more))
            assert (result.exit_code, cause in result.output) == (1, True)
            assert result.stderr.count("\n") <= 1


def test_the_doctor_finds_a_missing_gps_a_pulled_cable_and_a_damaged_store(rig):
    rig.scan("talc", "talc")
    rig.running.close()
    rig.instrument.unplug()
    with (rig.folder / "scans.sqlite").open("r+b") as store:
        store.seek(-4096, os.SEEK_END)
        store.write(b"\xff" * 4096)
    result = handlens("doctor", "--terminal", "--settings", write_settings(rig, f"gps.port = '{rig.folder}/gps'"))
    to_fix = {line.split()[1] for line in result.output.splitlines() if line.startswith("FIX")}
    assert (result.exit_code, to_fix >= {"store", "spectrometer", "GPS"}) == (1, True)


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    with open_rig(tmp_path_factory.mktemp("day")) as rig:
        rig.switch_on()
        rig.scan(WHITE, MYLAR, "kaolinite")
        rig.clock.set(datetime(2026, 6, 1, 12, tzinfo=UTC), "gps")
        rig.start_hole(spots="2")
        rig.scan("talc", "talc", "calcite")
        rig.press(Key.LEFT)
        rig.scan("gypsum")
    return rig.folder


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("", [1, 2, 3, 4, 5]),
        ("--mineral Kaolin", [1]),
        ("--hole DH001 --from-m 1", [4, 5]),
        ("--hole DH001 --counting --to-m 1.5", [2, 3, 5]),
        ("--hole dh001 --status Identified --to-m 1", [2, 3]),
        ("--sample s000", [1]),
        ("--number 3 --status identified", [3]),
        ("--hole DH001 --since 2026-06-01 --until 2026-06-01", [2, 3, 4, 5]),
        ("--hole DH001 --until 2026-05-31", []),
        ("--sample %", []),
        ("--hole 'OR''='", []),
    ],
)
def test_searching(day, options, numbers):
    result = handlens("scans", "list", "--store", day, "--json", *options.split())
    assert (result.exit_code, [json.loads(line)["sequence"] for line in result.stdout.splitlines()]) == (0, numbers)


def test_the_list_marks_what_a_reader_must_know(day):
    lines = handlens("scans", "list", "--store", day).stdout.splitlines()
    assert all("[SIMULATED]" in line for line in lines)
    assert ["Z?" in line for line in lines] == [True, False, False, False, False]
    assert ("[mean of 2]" in lines[2], "[rescanned]" in lines[3]) == (True, True)
    assert "mylar at 25 °C" in handlens("scans", "checks", "--store", day).stdout
    check = json.loads(handlens("scans", "checks", "--store", day, "--json").stdout)
    assert check["calibration"]["offset_nm"] == pytest.approx(-4, abs=0.5)


def test_identifying_again_keeps_the_earlier_answers_and_the_means(day, tmp_path):
    copy = tmp_path / "copy.sqlite"
    copy.write_bytes((day / "scans.sqlite").read_bytes())
    assert "5 identified" in handlens("scans", "reidentify", "--store", copy, "--model", "paper").stdout
    assert "5 already done" in handlens("scans", "reidentify", "--store", copy, "--model", "paper").stdout
    with ScanStore(copy) as store:
        answers = [(answer.model.partition("@")[0], len(answer.mean_of)) for answer in list(store.entries())[2].answers]
    assert answers == [("field", 0), ("field", 2), ("paper", 0), ("paper", 2)]


def test_a_search_that_is_not_text_fails_in_one_line(day):
    result = handlens("scans", "list", "--store", day, "--sample", "\udcff")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)


def test_a_terminal_with_no_input_fails_in_one_line():
    command = ["sh", "-c", '"$@" <&-', "sh", *COMMAND, "run", "--terminal", "--simulate"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)


def test_a_mistyped_store_is_not_created(tmp_path):
    result = handlens("scans", "list", "--store", tmp_path / "scnas.sqlite")
    assert (result.exit_code, "no scan store" in result.stderr, list(tmp_path.iterdir())) == (1, True, [])
