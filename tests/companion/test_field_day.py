"""The app against a real `handlens run` on the simulator, by touches alone."""

import csv
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

from hw_tests.link.terminal import terminal_handheld
from PIL import Image

from handlens.link.client import Client
from handlens.link.keyring import Keyring
from handlens.link.pairing import pair
from handlens.spectra.place import Place
from handlens.store.records import Standing
from handlens.store.scans import ScanStore
from handlens.store.search import Search


def pair_by_discovery(tablet, handheld):
    port = handheld.address.rpartition(":")[2]

    def tile():
        if not tablet.app.services.network.busy and not (
            found := [w for w in tablet.widgets() if port in getattr(w, "detail", "")]
        ):
            tablet.tap("Search")
        elif not tablet.app.services.network.busy:
            return found[0]
        return None

    tablet.tap_on(tablet.until(tile))
    tablet.type("Code", "0000 0000")
    tablet.tap("Pair")
    tablet.sees("has 20 letters and digits, and this has 8")
    tablet.type("Code", "0" * 20)
    tablet.tap("Pair")
    tablet.sees("That code is not for the handheld")
    tablet.type("Code", handheld.code.lower().replace(" ", ""))
    assert tablet.field("Code").value == handheld.code
    tablet.tap("Pair", "Start scanning")


def scan(tablet, place):
    tablet.until(lambda: place in tablet.words(tablet.app.live.trigger))
    tablet.tap("Scan")
    tablet.until(lambda: (shown := tablet.app.live.scan) and str(shown.place) == place and shown.answers)


def await_depth(tablet, next_m):
    tablet.until(
        lambda: (state := tablet.app.services.link.status.live) and state.hole.next_m == next_m and not state.busy
    )


def pull_the_trigger(tablet, handheld, next_m):
    await_depth(tablet, next_m)
    handheld.type(" ")


def test_a_day_with_a_handheld(open_tablet, tmp_path):
    with open_tablet(tmp_path / "tablet") as tablet:
        app = tablet.app
        with terminal_handheld(tmp_path / "handheld") as handheld:
            pair_by_discovery(tablet, handheld)
            tablet.tap("Take the white", "Scan the Mylar")
            scan(tablet, "S0001")
            assert "Kaolinite" in tablet.words()
            assert "Simulated" in tablet.words()
            assert app.live.scan.time_source is not None

            tablet.tap("More")
            tablet.choose("New white")
            tablet.sees("Press the probe flat on the panel")
            tablet.tap("Take the white", "Log a hole")
            for name, text in (("Hole", "DH7"), ("Next depth, m", "four"), ("Tray length, m", "6")):
                tablet.type(name, text)
            tablet.tap("Set")
            tablet.sees('"Next depth, m" needs a number')
            tablet.type("Next depth, m", "4,0")
            tablet.tap("Set")
            for depth_m in range(4, 10):
                scan(tablet, f"DH7 {depth_m}-{depth_m + 1} m")
            tablet.sees("Does it end at 10 m?")
            assert app.live.trigger.button.disabled
            tablet.tap("Yes")
            tablet.button("Scan")

            # The handheld's own trigger, with the strip log in view.
            tablet.go("Hole")
            for samples in range(7, 12):
                pull_the_trigger(tablet, handheld, next_m=samples + 3)
                tablet.until(lambda samples=samples: len(app.hole.sheet.hole) == samples)
            tablet.until(lambda: [contact.depth_m for contact in app.hole.sheet.log.contacts] == [9])

            tablet.go("Connect")
            for words in ("field@", "Dark and white taken", "on mylar", "Last sync: Today"):
                tablet.sees(words)
        tablet.sees("Offline")

        tablet.go("Scans")
        tablet.type("Search", "s0001")
        tablet.tap_row(app.scans.list, 0)
        tablet.tap("vein", "Confirm", "Edit")
        tablet.type("Sample name", "Ridge 1")
        tablet.type("Note", "Clay in a [b]fracture[/b]")
        tablet.tap("Save")
        tablet.sees("Clay in a [b]fracture[/b]")

        tablet.go("Hole")
        tablet.tap_row(app.hole.list, 0)
        tablet.tap("Name", "Saprolite", "Export", "Domain table", "Strip log", "Results table")
        tablet.sees("Saved 12 scans")
        [table], [picture], [results] = (
            app.services.export_folder.glob(f"*{end}") for end in ("domains.csv", ".png", "results.csv")
        )
        rows = list(csv.DictReader(table.read_text().splitlines()))
        assert [(r["from_m"], r["to_m"], r["name"], r["top_decision"]) for r in rows] == [
            ("4", "9", "Saprolite", ""),
            ("9", "15", "", "accepted"),
        ]
        assert (rows[0]["group_1"], rows[1]["group_1"], rows[0]["simulated"]) == ("kaolin", "white mica", "yes")
        assert "Ridge 1" in results.read_text()
        with Image.open(picture) as image:
            kaolin, white_mica = (0x56, 0xB4, 0xE9), (0xF0, 0xE4, 0x42)
            column = [image.getpixel((image.width // 8, y))[:3] for y in range(image.height)]
        assert column.index(kaolin) < column.index(white_mica)

        tablet.go("Connect")
        tablet.sees("Edits to 3 scans wait to be sent")  # the note, the contact and the name
        # It comes back on another port, as it might on another network.
        with terminal_handheld(tmp_path / "handheld", pairing=False):
            tablet.until(lambda: app.services.link.status.live and not app.services.link.status.unsent)
            with ScanStore(tmp_path / "handheld" / "scans.sqlite") as store:
                [entry] = store.entries(Search(sequence=1))
                assert (entry.place, entry.tags, entry.confirmed) == (Place("Ridge 1"), ("vein",), ("kaolinite",))
                assert (entry.note, entry.standing) == ("Clay in a [b]fracture[/b]", Standing.KEPT)

            tablet.go("Live")
            tablet.tap("Take the white")
            tablet.tap("Set depth", "Less Next depth, m", "Less Next depth, m", "Set")
            tablet.sees("Replacing its scan")
            tablet.tap("Go on from 15 m")
            tablet.sees("DH7 15-16 m")

            [paired] = Keyring(tmp_path / "tablet" / "paired").handhelds()
            with Client(paired) as client:
                client.unpair()
            tablet.sees("Pair again")
            tablet.go("Connect")
            tablet.pause(0.2)  # for the message about the white to move off the button
            tablet.tap("Forget", "Forget")
            tablet.sees("Not paired")
            tablet.sees("12 scans, 1 hole")
            assert not Keyring(tmp_path / "tablet" / "paired").handhelds()


def test_the_handheld_is_never_sent_to_a_depth_that_was_not_meant(tablet, tmp_path):
    app = tablet.app
    with terminal_handheld(tmp_path / "handheld") as handheld:
        app.services.use(pair(handheld.address, handheld.code, "Tablet"))
        tablet.go("Live")
        tablet.tap("Take the white", "Scan the Mylar", "Log a hole")
        for name, text in (("Next depth, m", "120"), ("Hole", "DH8"), ("Interval, m", "0,5")):
            tablet.type(name, text)
        tablet.tap("Set")
        scan(tablet, "DH8 120-120.5 m")

        tablet.tap("Set depth")
        tablet.type("Tray length, m", "3")
        pull_the_trigger(tablet, handheld, next_m=120.5)
        await_depth(tablet, 121)
        tablet.tap("Set")
        tablet.sees("has moved on to DH8 121 m")
        tablet.tap("Set")
        scan(tablet, "DH8 121-121.5 m")

        from handlens_companion.screens.live.holes import ask_to_rescan  # late, as it opens the window

        ask_to_rescan(app.services, app, "RC1", 36, 1)
        tablet.settle()
        tablet.tap("Go there")
        scan(tablet, "RC1 36-37 m")
        scan(tablet, "DH8 121.5-122 m")
        assert "Go on" not in tablet.words()


def test_the_demo_syncs_half_a_hole_and_leaves_nothing_behind(tmp_path):
    def hole_scans():
        for path in tmp_path.glob("handlens-*/tablet/scans.sqlite"):
            with (
                suppress(sqlite3.OperationalError),
                closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as store,
            ):
                return store.execute("SELECT count(*) FROM scans WHERE hole = 'DH001' AND simulated").fetchone()[0]
        return 0

    command = [sys.executable, "-c", "from handlens_companion.cli import main; main()", "--demo"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "SDL_VIDEODRIVER": "offscreen", "HOME": str(tmp_path / "home")}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as demo:
        deadline = time.monotonic() + 240
        while (scans := hole_scans()) < 36 and demo.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        demo.send_signal(signal.SIGTERM)
        output = demo.communicate(timeout=120)[0]
    assert (scans, demo.returncode) == (36, 0), output
    assert "Traceback" not in output
    assert not list(tmp_path.glob("handlens-*"))
