"""The commands and Python examples of the README and the manual, run as written, in the order of each page."""

import re
import shlex
import shutil
import sys
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from tests.manual import ROOT, commands, enter, in_a_shell

import handlens
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.link.practice import simulated_handheld
from handlens.simulation.band_table import synthesise
from handlens.spectra.place import Place
from handlens.store.scans import ScanStore
from handlens_device.simulators.bench import simulated_instrument, typical_optics

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*.md"))]
AXIS_NM = np.arange(1000.0, 2500, 6)
ROCKS = np.random.default_rng(0).normal([synthesise(name, AXIS_NM) for name in ["kaolinite"] * 9 + ["talc"] * 9], 0.002)
DEPTH_M = np.arange(len(ROCKS)) + 0.5
# Their commands train. Each has a test that takes its command lines from the page, and shortens the run.
TRAINING_PAGES = {"grades", "training", "training-reference", "study", "field", "paper"}
# The tests keep to loopback, and to ports that are free.
ADDED = {
    "handlens pair": " --interface 127.0.0.1",
    "handlens run --terminal --simulate": " --listen 127.0.0.1:0",
    "handlens-app": " --interface 127.0.0.1",
}
# The installed command, with its window closed once it has been drawn.
BRIEF_APP = """
from importlib.metadata import entry_points
from handlens_companion.window import prepare_kivy

prepare_kivy()
from kivy.app import App
from kivy.clock import Clock

def close(_):
    print("drawn")
    App.get_running_app().stop()

Clock.schedule_once(lambda _: Clock.schedule_once(close))  # in the second frame
entry_points(group="console_scripts")["handlens-app"].load()()
"""


def examples(page):
    """Not the one that opens a real instrument."""
    return [code for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S) if "/dev/" not in code]


@pytest.fixture(scope="module")
def geologists_files(tmp_path_factory, shared_data):
    folder = tmp_path_factory.mktemp("files")
    table = {"delimiter": ",", "comments": ""}
    np.savetxt(folder / "chips.csv", np.c_[AXIS_NM, ROCKS[[0, -1]].T], header="wavelength_nm,a,b", **table)
    for name in ("hole", "RC1"):
        np.savetxt(
            folder / f"{name}.csv", np.c_[DEPTH_M, ROCKS], header=",".join(["depth_m", *map(str, AXIS_NM)]), **table
        )
        for suffix in (".tsg", ".bip"):
            shutil.copy(shared_data / f"holes/SWMB007d/SWMB007d_chips_tsg{suffix}", folder / f"{name}_tsg{suffix}")
    (folder / "my_log.csv").write_text("from_m,to_m,lithology\n0,20,clay\n20,40,granite\n")
    (folder / "collars.csv").write_text("hole_id,easting,northing,elevation\nRC1,449400,7290400,2900\n")
    (folder / "surveys.csv").write_text("hole_id,depth,azimuth,dip\nRC1,0,90,-60\n")
    (folder / "assays.csv").write_text("hole_id,from,to,Cu_pct\nRC1,0,9,0.4\n")
    (folder / "codes.csv").write_text("code,description,colour\nPHY,Phyllic,gold\n")
    for name in ("chips", "asd_folder"):
        (folder / name).mkdir()
        for path in shared_data.glob("formats/asd/ribb*.asd"):
            shutil.copy(path, folder / name)
    header = ",".join(["latitude", "longitude", *map(str, AXIS_NM)])
    np.savetxt(folder / "chips" / "located.csv", [[-24.5, -69.5, *ROCKS[0]]], header=header, **table)
    shutil.copy(shared_data / "formats/asd/soil.asd", folder / "chip.asd")
    for name in ("new", "deposit"):
        shutil.copy(ROOT / "models/paper.bundle", folder / f"{name}.bundle")

    def reading(counts):
        return Reading(np.broadcast_to(counts, AXIS_NM.shape), np.zeros(AXIS_NM.size, bool), 1.0, 1, None)

    instrument, references = Instrument("optosky", "A", "1", AXIS_NM, None), References(reading(0.0), reading(1e4))
    places = [Place("S0042"), *(Place(hole="RC1", from_m=top, to_m=top + 1) for top in range(len(ROCKS)))]
    with ScanStore(folder / "scans.sqlite") as store, store.writing():
        for place, rock in zip(places, [ROCKS[0], *ROCKS], strict=True):
            measurement = Measurement(instrument, reading(1e4 * rock), references, None, simulated=True)
            store.add_scan(measurement, datetime(2026, 6, 2, tzinfo=UTC), place=place)
    return folder


def edit_settings(path, port):
    """As a user would, for a simulated instrument in place of the real one."""
    text = path.read_text("utf-8")
    edits = {
        'port = "/dev/serial0"': f'port = "{port}"',
        "simulated = false": "simulated = true",
        'data_folder = "/var/lib/handlens"': 'data_folder = "."',
        "# address = ": 'address = "127.0.0.1"  # ',
        "port = 8347": "port = 0",
    }
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, "utf-8")


@pytest.mark.parametrize("path", [path for path in PAGES if path.stem not in TRAINING_PAGES], ids=lambda p: p.stem)
def test_a_page_works_as_written(path, geologists_files, tmp_path, monkeypatch):
    enter(shutil.copytree(geologists_files, tmp_path / "work"), monkeypatch)
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    with ExitStack() as stack:
        for command in commands(path):
            line = command + ADDED.get(command, "")
            if command == "handlens pair":
                handheld = stack.enter_context(simulated_handheld(tmp_path / "handheld"))
                in_a_shell(line, handheld.code)
            elif command.startswith("handlens-app"):
                assert "drawn" in in_a_shell(
                    line.replace("handlens-app", shlex.join([sys.executable, "-c", BRIEF_APP]))
                )
            else:
                in_a_shell(line, typed="q")
            if command.startswith("handlens settings >"):
                instrument = simulated_instrument("optosky", typical_optics("optosky"), np.random.default_rng(0))
                edit_settings(Path(command.split()[-1]), stack.enter_context(instrument).port)
    for code in examples(path):
        exec(code, {"handlens": handlens, "depth_m": DEPTH_M, "wavelength_nm": AXIS_NM, "reflectance": ROCKS})


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_every_link_leads_to_a_page_and_heading(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        page = path.parent / (target or path.name)
        assert page.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_source_file_that_a_page_names_exists():
    folders = (
        "benchmarks",
        "companion_app",
        "core",
        "device",
        "hw_tests",
        "screenshots",
        "scripts",
        "soak",
        "tests",
        "training",
    )
    files = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {name for page in PAGES for name in re.findall(r"`([\w/]+\.py)`", page.read_text("utf-8"))}
    assert {name for name in named if not any(file.endswith(f"/{name}") for file in files)} == set()
