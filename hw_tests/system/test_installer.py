"""The installer, against a folder that looks like a Pi's card."""

import shutil
import stat
import subprocess

import pytest
from click.testing import CliRunner

from handlens.cli.main import main
from handlens_device.doctor import Doctor
from handlens_device.settings.sections import Settings
from handlens_device.system import access_point

CONFIG = "dtparam=audio=on\n[cm4]\notg_mode=1\n"
KERNEL_LINE = "console=serial0,115200 console=tty1 root=PARTUUID=1234-02 rootwait\n"


@pytest.fixture
def card(tmp_path):
    files = {
        "boot/firmware/config.txt": CONFIG,
        "boot/firmware/cmdline.txt": KERNEL_LINE,
        "opt/handlens/bin/handlens": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def install(card, *options):
    return CliRunner().invoke(main, ["install", "--root", str(card), *options])


def contents(card):
    return {path: path.read_bytes() for path in card.rglob("*") if not path.is_symlink() and path.is_file()}


def test_a_plain_install(card):
    assert install(card, "--spectrometer-usb", "0403:6001").exit_code == 0
    service = (card / "etc/systemd/system/handlens.service").read_text().splitlines()
    assert {
        "User=handlens",
        "Type=notify",
        "ProtectSystem=strict",
        "ReadWritePaths=/var/lib/handlens",
        "ReadWritePaths=-/run/media/system",
    } <= set(service)
    assert (card / "etc/systemd/system/multi-user.target.wants/handlens.service").is_symlink()
    assert 'ATTRS{idProduct}=="6001", SYMLINK+="handlens-spectrometer"' in next(card.rglob("*.rules")).read_text()
    assert (card / "boot/firmware/cmdline.txt").read_text() == "console=tty1 root=PARTUUID=1234-02 rootwait\n"
    config = (card / "boot/firmware/config.txt").read_text()
    assert config.startswith(CONFIG)
    assert "[all]\ndtparam=spi=on" in config
    assert not list(card.rglob("*.nmconnection"))


@pytest.mark.parametrize(("options", "own_clock_is_off"), [([], False), (["--clock-module"], True)])
def test_a_pi_5_gets_serial0_on_its_pins_and_the_module_as_its_first_clock(card, options, own_clock_is_off):
    install(card, *options)
    for_pi_5, _, for_all = (card / "boot/firmware/config.txt").read_text().partition("[pi5]")[2].partition("[all]")
    assert "dtparam=uart0_console=on" in for_pi_5
    assert ("dtparam=rtc=off" in for_pi_5, "i2c-rtc" in for_all) == (own_clock_is_off, own_clock_is_off)


def test_the_doctor_accepts_the_service_that_is_installed(card):
    install(card)
    assert Doctor(Settings(), None, root=card)._service() == ("ok", "installed")


def test_installing_again_keeps_settings_passphrase_and_backups(card):
    options = ("--access-point", "cl", "--clock-module")
    first = install(card, *options)
    (card / "etc/handlens/handlens.toml").write_text("[logging]\nspots = 3\n")
    before = contents(card)
    assert install(card, *options).output.splitlines()[-1] == first.output.splitlines()[-1]
    assert contents(card) == before
    assert (card / "boot/firmware/cmdline.before-handlens").read_text() == KERNEL_LINE
    assert "regdom=CL" in (card / "boot/firmware/cmdline.txt").read_text()


def test_the_passphrase_is_the_handhelds_own_and_readable_by_its_owner_alone(card):
    told = install(card, "--access-point", "AU").output
    profile = next(card.rglob("*.nmconnection"))
    name, passphrase = access_point.credentials(profile.read_text())
    assert stat.S_IMODE(profile.stat().st_mode) == 0o600
    assert f"{name} and its passphrase is {passphrase}" in told
    assert passphrase != access_point.credentials(access_point.new_profile())[1]
    assert [path for path, data in contents(card).items() if passphrase.encode() in data] == [profile]


@pytest.mark.parametrize(
    ("options", "data_folder", "cause"),
    [
        (["--access-point", "Chile"], None, "two letters"),
        (["--gps-usb", '1546", RUN+="x'], None, "not a USB id"),
        (["--program", "/opt/my handlens"], None, "plain, full path"),
        (["--program", "/opt/absent"], None, "is missing"),
        ([], "/var", "with handlens in its name"),
        ([], "/home/pi/handlens", "outside /home"),
        ([], "/srv/handlens/../..", "plain, full path"),
    ],
)
def test_a_bad_option_gets_one_line_and_changes_nothing(card, options, data_folder, cause):
    if data_folder:
        (card / "etc/handlens").mkdir(parents=True)
        (card / "etc/handlens/handlens.toml").write_text(f"[storage]\ndata_folder = '{data_folder}'")
    before, result = contents(card), install(card, *options)
    assert (result.exit_code, result.stderr.count("\n"), contents(card)) == (1, 1, before)
    assert cause in result.stderr


def test_another_system_is_left_alone(tmp_path):
    assert "not Raspberry Pi OS" in install(tmp_path).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("status", "asked"), [("80", "--no-block poweroff\n"), ("0", ""), ("1", ""), ("KILL", "")])
def test_only_the_firmwares_request_turns_the_computer_off(card, status, asked):
    install(card)
    line = next(card.rglob("system/handlens.service")).read_text().partition("ExecStopPost=+")[2].splitlines()[0]
    harmless = line.replace("$$", "$").replace("systemctl", "echo")
    done = subprocess.run(harmless, shell=True, env={"EXIT_STATUS": status, "PATH": ""}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, asked)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_service(card):
    install(card)
    (card / "bin").mkdir()
    for program in ("opt/handlens/bin/handlens", "bin/sh"):
        (card / program).touch()
        (card / program).chmod(0o755)
    (card / "etc/systemd/system/sysinit.target").write_text("[Unit]\n")
    verdict = subprocess.run(["systemd-analyze", f"--root={card}", "verify", "handlens.service"], capture_output=True)
    assert (verdict.returncode, verdict.stdout + verdict.stderr) == (0, b"")
