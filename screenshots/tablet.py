"""Write every screen of the tablet, in both orientations and two sizes, by working the real app.

python -m screenshots.tablet build/screenshots [START_OF_NAME]
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.companion.fieldwork import add_estimates, add_hole, add_traverse
from tests.companion.tablet import SIZES, open_tablet

from handlens.holes.collar import Collar
from handlens.link.practice import simulated_handheld
from handlens.store.hole_work import HoleKey
from handlens.store.holes import set_header
from handlens.store.scans import ScanStore


def tour(tablet, handheld, folder):
    """Yield the name of each screen as it is reached."""
    app = tablet.app
    tablet.until(lambda: not app.services.network.busy)
    yield "connect-empty"
    for tab in ("Live", "Scans", "Hole", "Export"):
        tablet.go(tab)
        yield f"{tab.lower()}-empty"
    tablet.go("Open")
    yield "open"
    tablet.tap("Cancel")
    with ScanStore(folder / "scans.sqlite") as store:
        add_traverse(store, 70)
        ids = add_hole(store, "RC014", range(64), noisy=(27,), hours_ago=24)
        set_header(store, HoleKey("RC014", True), Collar(449_620, 7_290_150, 2400, 250, -60, "EPSG:32719"), "")
        store.edit(
            ids[-2], tags=["fresh", "vein"], note="Pyrite on the fracture faces", confirmed=["chlorite", "calcite"]
        )

    tablet.go("Connect")
    tablet.tap("Enter the code")
    tablet.type("Code", handheld.code)
    tablet.type("Address", handheld.address)
    yield "connect-pairing"
    tablet.tap("Pair", "Start scanning")
    tablet.button("Take the white")
    yield "live-white"
    tablet.tap("Take the white")
    tablet.button("Scan the Mylar")
    yield "live-wavelengths"
    tablet.tap("Scan the Mylar", "Log a hole")
    tablet.type("Hole", "DH001")
    tablet.type("Next depth, m", "12")
    yield "live-depth"
    tablet.tap("Set")
    for depth_m in range(12, 17):
        tablet.tap_on(tablet.until(lambda: not app.live.trigger.button.disabled and app.live.trigger.button))
        tablet.until(lambda depth_m=depth_m: app.live.scan.place.from_m == depth_m and app.live.scan.answers)
        if depth_m == 14:
            app.services.messages.hide()
            yield "live"
    tablet.sees("Does it end at")
    yield "live-tray-end"
    yield from correct_a_tray(tablet, folder)
    tablet.go("Connect")
    yield "connect"

    tablet.go("Scans")
    yield "scans"
    tablet.tap("Mineral")
    yield "scans-filter"
    tablet.choose("Any mineral")
    tablet.tap_on(app.scans.filters.menus["Hole"])
    tablet.choose("Hand samples")
    tablet.tap("Map")
    yield "scans-map"
    tablet.tap("Colour by mineral")
    tablet.choose("2200W")
    yield "scans-map-index"
    tablet.tap("List", "Clear filters")
    tablet.type("Search", "rc014 15")
    tablet.tap_row(app.scans.list, 0)
    yield "scan"
    tablet.tap("2000-2500", "Compare")
    yield "scan-compare"
    tablet.choose(tablet.dialog.shown[1].title)
    tablet.touch((app.scan.plot.chart.wavelengths.pixel(2206), app.scan.plot.chart.center_y))
    tablet.tap("Confirm", "weathered")
    yield "scan-zoomed"
    tablet.tap("Correct")
    yield "scan-correct"
    tablet.tap("Cancel", "Edit")
    yield "scan-edit"
    tablet.tap("Cancel", "Find scans like this one")
    app.services.messages.hide()
    yield "scans-alike"

    tablet.go("Hole")
    tablet.tap("DH001")
    tablet.choose("RC014")
    for place, name in ((0, "Saprolite"), (4, "Lithocap")):
        tablet.tap_row(app.hole.list, place)
        tablet.tap("Name")
        tablet.type("Domain name", name)
        if place:
            yield "hole-name"
        tablet.tap("Save")
    app.hole.list.bring_into_view(0)
    yield "hole"
    tablet.touch((app.hole.chart.center_x, app.hole.chart.depths.pixel(44)))
    yield "hole-contact"
    tablet.tap("Move", "Zoom in")
    yield "hole-move"
    tablet.tap("Cancel", "Zoom out", tablet.starting("Rescan ("))
    tablet.tap_row(app.hole.list, 0)
    yield "hole-rescan"
    for button in ("Tracks", "Collar", "Attach", "PDF"):
        tablet.tap(button)
        yield f"hole-{button.lower()}"
        tablet.tap("Cancel")
    for title, name in (("Recurrence plot", "recurrence"), ("Paper's method", "paper-recurrence")):
        tablet.tap("More")
        tablet.choose(title)
        yield f"hole-{name}"
    tablet.tap("Back to the log")
    yield "hole-paper"
    tablet.tap("More")
    tablet.choose("Default method")

    app.export_hole("RC014")
    tablet.tap("Results table", "Domain table", "Strip log")
    yield "export"
    handheld.stop()
    app.services.messages.hide()
    tablet.go("Live")
    tablet.sees("Out of reach")
    yield "live-offline"
    tablet.go("Connect")
    yield "connect-offline"


def correct_a_tray(tablet, folder):
    app = tablet.app
    tablet.tap("No")
    yield "live-tray-wrong"
    tablet.choose("Shift from here")
    tablet.tap("More True depth, m")
    yield "live-shift-depth"
    tablet.tap("Next")
    yield "live-shift-from"
    tablet.choose("15-16 m")
    yield "live-shift-confirm"
    tablet.tap("Shift", "Go to the gap")
    yield "live-out-of-turn"
    tablet.tap("Scan", "Skip")
    yield "live-skip"
    tablet.choose("Core lost")
    tablet.tap("Scan")
    tablet.until(lambda: app.live.scan.place.from_m == 19 and app.live.scan.answers)
    with ScanStore(folder / "scans.sqlite") as store:
        add_estimates(store, "DH001")
    app.live.refresh()
    app.services.messages.hide()
    yield "live-grades"
    tablet.tap("More")
    yield "live-more"
    tablet.tap("Cancel", "DH001")
    yield "live-holes"
    tablet.choose("Hand samples")
    tablet.tap("Scan")
    yield "live-hand-samples"
    tablet.tap("Back to DH001")


def main(out, only=""):
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "tablet"
        with simulated_handheld(Path(scratch) / "handheld") as handheld, open_tablet(folder) as tablet:
            for name in tour(tablet, handheld, folder):
                for size in reversed(SIZES) if name.startswith(only) else ():
                    tablet.turn(size)
                    if faults := tablet.layout_faults():
                        print(f"{name}, {size}: {'; '.join(faults)}")
                    tablet.picture().save(out / f"tablet-{name}-{size}.png", compress_level=3)
        shutil.copy(next((folder / "exports").glob("*.png")), out / "tablet-exported-strip-log.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
