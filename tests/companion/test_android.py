"""What can be checked without building an APK: the app runs on nothing but what buildozer.spec asks for."""

import configparser
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# These have a recipe in python-for-android, or are pure Python.
BUILDABLE = {"python3", "sqlite3", "openssl", "pyjnius", "kivy", "filetype", "numpy", "scipy", "urllib3"}
BUILDABLE |= {"chardet", "cattrs", "attrs", "typing_extensions", "utm", "pillow", "matplotlib"}
LIMITED_RUN = """
import os, pkgutil, sys, importlib
from pathlib import Path

allowed = {*sys.argv[2:], "attr", "PIL", *sys.stdlib_module_names}

class Limit:
    def find_spec(self, name, path, target=None):
        is_compiled_part = name.endswith("__mypyc")  # of chardet's desktop wheel, which Android's pure one lacks
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfigdata") and not is_compiled_part:
            raise ModuleNotFoundError(f"{name} is not in buildozer.spec", name=name)

sys.meta_path.insert(0, Limit())
os.environ["SDL_VIDEODRIVER"] = "offscreen"
from handlens_companion.window import prepare_kivy
prepare_kivy()
import handlens_companion
assert Path(handlens_companion.__file__).resolve().is_relative_to(Path.cwd())
for module in pkgutil.walk_packages(handlens_companion.__path__, "handlens_companion."):
    importlib.import_module(module.name)

from handlens.holes.finding.paper import PaperSettings
from handlens.store.search import KEPT
from handlens.store.hole_work import HoleKey
from handlens.store.scans import ScanStore
from handlens_companion.work.choices import Choices
from handlens_companion.charts.picture import strip_log_picture
from handlens_companion.work import exports, holes

from handlens.formats.options import AS_FOUND
from handlens_companion.work.opening import Opening

folder = Path(sys.argv[1])
with ScanStore(folder / "scans.sqlite") as store:
    for kind in ("results", "spectra", "envi", "geojson", "jsonl"):
        exports.write_scans(store, KEPT, folder / "out", kind)
    for paper in (None, PaperSettings()):
        sheet = holes.HoleDesk().sheet(store, "RC1", {HoleKey("RC1", True): Choices(paper=paper)})
        assert sheet.choices.paper == paper
        exports.write_domains(sheet, folder / "out")
    strip_log_picture(sheet).save(folder / "out" / "log.png")
    opened = Opening([*(folder / "out").glob("*spectra.csv")], AS_FOUND).run(store)
    assert opened.added and not opened.identified and not opened.problems, opened
"""


def test_the_staged_app_needs_only_the_requirements_of_the_apk(store, tmp_path):
    spec = configparser.ConfigParser(interpolation=None)
    spec.read(ROOT / "companion_app" / "buildozer.spec")
    required = {name.strip() for name in spec["app"]["requirements"].split(",")}
    assert required <= BUILDABLE

    source = tmp_path / "source"
    subprocess.run([sys.executable, ROOT / "companion_app" / "stage_android.py", source], check=True)
    packed = {f".{extension}" for extension in spec["app"]["source.include_exts"].split(",")}
    assert {path.suffix for path in source.rglob("*.*")} <= packed
    staged = [path.name for path in source.iterdir() if path.is_dir()]
    subprocess.run([sys.executable, "-c", LIMITED_RUN, tmp_path, *required, *staged], check=True, cwd=source)
    assert len(list((tmp_path / "out").iterdir())) == 9
