"""USB sticks, under the udev rule and the service's sandbox."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from boot_test.disk import HERE, copy_from_stick, make_stick

_MOUNTED = "grep -q /run/media/system/FIELD /proc/mounts"


def _plug_in(bench):
    bench.machine.plug_in_stick(bench.folder / "stick.img")
    bench.await_success(_MOUNTED)


def _pull_out(bench):
    bench.machine.pull_out_stick()
    bench.await_success(f"! {_MOUNTED}")


def _back_up(bench, number):
    """Back up, pull the stick as soon as the screen allows, and check the copy."""
    bench.geologist.find_in_menu("^Back up")
    assert any(line.startswith("Backed up") for line in bench.geologist.lines), bench.geologist.lines
    _pull_out(bench)
    with TemporaryDirectory() as folder:
        copy_from_stick(bench.folder / "stick.img", f"scans-*-{number}.sqlite", folder)
        [backup] = Path(folder).iterdir()
        return bench.audit_file(backup)


def take_a_model_from_a_stick(bench):
    geologist = bench.geologist
    make_stick(
        bench.folder / "stick.img", shutil.copy(HERE.parent / "models/paper.bundle", bench.folder / "new.bundle")
    )
    _plug_in(bench)
    geologist.find_in_menu("^Install a model")
    geologist.choose("new.bundle")
    assert "paper" in " ".join(geologist.lines), geologist.lines
    geologist.scan()
    geologist.find_in_menu("^Go back a model")
    geologist.say_yes()
    assert "field" in " ".join(geologist.lines), geologist.lines


def back_up_to_a_stick(bench):
    """Once with a stick that came after the service started, and once with one that was there before."""
    _back_up(bench, 1)
    bench.run("systemctl stop handlens")
    _plug_in(bench)
    bench.start_service()
    bench.geologist.scan()
    return f"{_back_up(bench, 2)} scans"
