"""Gather what goes into the APK in one folder: python companion_app/stage_android.py [build/android/source]"""

import shutil
import sys
from importlib import import_module
from pathlib import Path

from PIL import Image

from handlens_companion.widgets import icons, theme

# python-for-android's recipe for zeroconf is many years old. The release that is installed also runs as pure Python.
_PACKAGES = ("handlens", "handlens_companion", "handlens_models", "zeroconf", "ifaddr")
_SUFFIXES = (".py", ".csv", ".sql", ".toml", ".ttf", ".png", ".md")


def stage(out: Path) -> None:
    for package in _PACKAGES:
        home = Path(import_module(package).__path__[0])
        shutil.rmtree(out / package, ignore_errors=True)
        for path in home.rglob("*"):
            if path.suffix in _SUFFIXES:
                copy = out / package / path.relative_to(home)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
    shutil.copy(Path(__file__).with_name("android_main.py"), out / "main.py")
    icon = Image.new("RGB", (512, 512), theme.NAVY)
    icon.paste(theme.AMBER, (96, 96), Image.open(icons.LOGO))
    icon.save(out / "icon.png")


if __name__ == "__main__":
    stage(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "build" / "android" / "source")
