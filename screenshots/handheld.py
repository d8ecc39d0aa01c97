"""Write every screen of the handheld to a folder: make screenshots."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hw_tests.screen.every_screen import every_screen

from handlens_device.screen.layout import render


def main(out):
    out.mkdir(parents=True, exist_ok=True)
    for old in out.glob("[0-9][0-9]-*.png"):
        old.unlink()
    with TemporaryDirectory() as folder:
        for number, (name, view) in enumerate(every_screen(Path(folder)), 1):
            render(view).save(out / f"{number:02}-{name}.png")
    print(f"{number} screens are in {out}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
