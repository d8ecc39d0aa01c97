"""What the installing scripts and pip choose on each of Raspberry Pi OS's forms."""

import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def on_a_system(script, architecture, machine, python):
    """Run shell lines where dpkg, uname and Python answer as given, and pip only says how it was called."""
    stand_ins = f"""
        dpkg() {{ echo {architecture}; }}; uname() {{ echo {machine}; }}; python3() {{ echo {python}; }}
        linux32() {{ printf 'linux32 '; "$@"; }}
        . scripts/pip_for_system.sh
    """
    return subprocess.run(["sh", "-euc", stand_ins + script], cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        (("arm64", "aarch64", "3.13"), ""),
        (("armhf", "aarch64", "3.11"), ""),
        (("armhf", "aarch64", "3.13"), "this is 3.13: use 64-bit"),
        (("armhf", "armv6l", "3.11"), "this Pi's processor"),
    ],
)
def test_a_system_without_a_runtime_is_told_so_at_once(system, reason):
    done = on_a_system("check_runtime_exists python3", *system)
    assert (done.returncode, bool(done.stderr)) == (bool(reason), bool(reason))
    assert reason in done.stderr


@pytest.mark.parametrize(("architecture", "call"), [("armhf", "linux32 install"), ("arm64", "install")])
def test_pip_is_told_of_a_32_bit_system_on_a_64_bit_kernel(tmp_path, architecture, call):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/pip").symlink_to("/bin/echo")
    last_call = on_a_system(f"pip_install {tmp_path} .", architecture, "aarch64", "3.11").stdout.splitlines()[-1]
    assert last_call.startswith(call)
    assert ("constraints.txt" in last_call) == (architecture == "arm64")


@pytest.mark.parametrize(
    ("machine", "kernel", "expected"),
    [
        ("aarch64", "6.12.25+rpt-rpi-2712", {"ai-edge-litert", "lgpio", "spidev"}),
        ("armv8l", "6.6.51+rpt-rpi-v8", {"tflite-runtime", "lgpio", "spidev"}),
        ("armv7l", "6.1.0-rpi7-rpi-v7", {"tflite-runtime", "lgpio", "spidev"}),
        ("x86_64", "6.1.0-37-amd64", {"ai-edge-litert"}),
    ],
)
def test_the_device_extra_has_one_runtime_and_the_pin_libraries(machine, kernel, expected):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = map(Requirement, project["dependencies"] + project["optional-dependencies"]["device"])
    system = {"platform_machine": machine, "platform_release": kernel}
    chosen = {each.name for each in requirements if each.marker and each.marker.evaluate(system)}
    assert chosen & {"ai-edge-litert", "tflite-runtime", "lgpio", "spidev"} == expected


@pytest.mark.parametrize("name", ["install.sh", "setup.sh"])
def test_the_script_is_valid_shell(name):
    assert subprocess.run(["sh", "-n", ROOT / "scripts" / name]).returncode == 0
