"""The `handlens-app` command. It uses argparse, as the app may import only what python-for-android can build."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from handlens.errors import HandlensError
from handlens_companion.folders import Folders, usual_folders
from handlens_companion.window import prepare_kivy


def main(arguments: Sequence[str] | None = None) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads: its threads would hold up the drawing
    usual = usual_folders()
    parser = argparse.ArgumentParser("handlens-app", description="Review scans and log holes on a tablet.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="files, folders or TSG data sets to open")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--demo", action="store_true", help="use a simulated handheld, and keep no scan")
    where.add_argument("--data", type=Path, default=usual.data, metavar="FOLDER", help="for scans (%(default)s)")
    parser.add_argument(
        "--exports", type=Path, default=usual.exports, metavar="FOLDER", help="for exported files (%(default)s)"
    )
    parser.add_argument("--interface", metavar="ADDRESS", help="search for handhelds on this address's network alone")
    parser.add_argument("--scale", type=float, metavar="TIMES", help="the size of text and controls, from 0.5 to 4")
    options = parser.parse_args(arguments)
    if options.scale is not None:
        if not 0.5 <= options.scale <= 4:
            parser.error("--scale must be from 0.5 to 4")
        os.environ["KIVY_METRICS_DENSITY"] = str(options.scale)
    if not find_spec("kivy"):
        sys.exit('handlens-app needs Kivy: run pip install ".[app]" in the checkout')
    # So that the demo's handheld is stopped too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            folders, interface = Folders(options.data, options.exports), options.interface
            if options.demo:
                folders, interface = _start_demo(stack, options.exports), "127.0.0.1"
            run(folders, interface, [file.absolute() for file in options.files])
    except (HandlensError, OSError) as error:
        sys.exit(f"handlens-app: {error}")
    except KeyboardInterrupt:
        pass


def run(folders: Folders, interface: str | None = None, files: Sequence[Path] = ()) -> None:
    prepare_kivy()
    from handlens.store.errors import DamagedError
    from handlens.store.scans import ScanStore
    from handlens_companion.app import HandlensApp

    folders.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(DamagedError):  # the app repairs that, and says so
        ScanStore(folders.store).close()
    HandlensApp(folders, interface, files).run()


def _start_demo(stack: ExitStack, exports: Path) -> Folders:
    from handlens.link.keyring import Keyring
    from handlens_companion.work.demo import demo_handheld

    print("Starting a simulated handheld, and scanning half a hole with it...", flush=True)
    scratch = Path(stack.enter_context(TemporaryDirectory(prefix="handlens-", ignore_cleanup_errors=True)))
    folders = Folders(scratch / "tablet", exports)
    stack.enter_context(demo_handheld(scratch / "handheld", Keyring(folders.keyring)))
    return folders
