"""The main journey as a user makes it: in a real window under a window manager, by pointer and keys."""

import csv
import re
import shutil

import pytest

from .desktop import PROGRAMS, SCREEN, open_desktop, until


@pytest.fixture(autouse=True)
def _programs(pytestconfig):
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        stop = pytest.fail if pytestconfig.getoption("--require-data") else pytest.skip
        stop(f"this needs {', '.join(missing)}, which scripts/setup.sh installs on Debian")


def test_a_real_hole_goes_from_its_file_to_a_named_log(shared_data, tmp_path, capfd):
    exports = tmp_path / "Documents" / "Handlens"
    with open_desktop(tmp_path, "--demo") as desktop:
        desktop.find("words", "DH001 35-36 m")
        assert f"Geometry: {SCREEN[0]}x" in desktop.xdotool("getactivewindow", "getwindowgeometry")
        desktop.click("button", "Scan$|Scan 36")
        desktop.find("words", "DH001 36-37 m")

        desktop.click("button", "Open$")
        desktop.find("typing", "Name or path")
        desktop.xdotool("key", "Escape")
        desktop.click("button", "Open$")
        desktop.type("Name or path", str(shared_data / "holes" / "SWMB007d"))
        desktop.click("row", r"SWMB007d_chips_tsg\.tsg")
        desktop.click("button", "Open 1 file")

        desktop.find("button", "SWMB007d")
        desktop.click("row", r".*\b0-\d+ m")
        desktop.click("button", "Name$")
        desktop.type("Domain name", "Mottled zone")
        desktop.find("words", r"0-\d+ m named Mottled zone")

        desktop.click("button", "Export$")
        desktop.click("button", "Domain table")
        desktop.find("words", "Saved as SWMB007d")
        desktop.xdotool("key", "alt+F4")
        until(lambda: desktop.app.poll() is not None, lambda: "the window did not close")
        assert desktop.app.returncode == 0

    # Kivy says the second of these if it draws before its window is ready, which on a busy machine is a crash.
    assert not re.search("Traceback|No event listeners", capfd.readouterr().err)
    [table] = exports.glob("SWMB007d*.csv")
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [row["name"] for row in rows[:2]] == ["Mottled zone", ""]
    assert {row["hole_id"] for row in rows} == {"SWMB007d"}
    assert (float(rows[0]["from_m"]), float(rows[-1]["to_m"])) == (0, 72)
    assert "kaolin" in rows[0]["assemblage"]
