"""How quickly the tablet app answers a touch, with 50,000 simulated scans stored.

python -m benchmarks.app [--scans 50000]

Each time runs from the touch to the end of the frame that shows its result, in a 1366 x 1024 offscreen window. The
processor draws those frames itself, which a tablet leaves to its graphics chip. The store is kept in build/.
"""

import argparse
import os
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
from tests.companion import fieldwork
from tests.companion.tablet import UnitTestTouch, open_tablet

import handlens
from handlens.spectra.place import Place, Position
from handlens.store.scans import ScanStore

HOLE_SAMPLES, REPEATS = 200, 7


def build(path: Path, scans: int) -> None:
    """Fill a store with scans that each have counts of their own, and the answers of 64 rocks in turn."""
    rng = np.random.default_rng(0)
    rocks = [fieldwork.measurement(shares, rng) for samples, shares in fieldwork.UNITS for _ in range(samples)]
    answers = [handlens.identify(rock.wavelength_nm, rock.reflectance) for rock in rocks]
    with ScanStore(path) as store, store.writing():
        for number in range(scans - HOLE_SAMPLES):
            rock, (hole, depth_m) = rocks[number % len(rocks)], divmod(number, 500)
            sample = replace(rock.sample, counts=rock.sample.counts + rng.normal(0, 10, rock.sample.counts.size))
            spot = hole % 5 == 0
            scan = store.add_scan(
                replace(rock, sample=sample),
                datetime.now(UTC) - timedelta(minutes=2 * (scans - number)),
                time_source="GPS",
                place=Place(f"S{number:05}") if spot else Place(None, f"DD{hole:03}", depth_m, depth_m + 1),
                position=Position(*rng.normal((-24.5, -69.5), 0.01)) if spot else None,
            )
            store.add_answer(scan.id, answers[number % len(rocks)])
        fieldwork.add_hole(store, "RC200", range(HOLE_SAMPLES))


def timed(tablet, act) -> tuple[float, float]:
    """Wall and CPU time in ms, until no work is left and its result has been drawn."""
    app, start = tablet.app, np.array([time.perf_counter(), time.process_time()])
    act()
    while True:
        tablet.frames(1)
        if not (app.services.library.busy or app.services.analysis.busy):
            break
        time.sleep(0.001)
    tablet.finish_drawing()
    taken_ms = 1000 * (np.array([time.perf_counter(), time.process_time()]) - start)
    tablet.pause(0.1)
    return tuple(taken_ms)


def touch_at(x, y):
    def act():
        finger = UnitTestTouch(float(x), float(y))
        finger.touch_down()
        finger.touch_up()

    return act


def report(name: str, times: list[tuple[float, float]]) -> None:
    wall_ms, cpu_ms = np.array(times).T
    print(
        f"{name:46} median {np.median(wall_ms):6.0f} ms, worst {wall_ms.max():6.0f} ms, CPU {np.median(cpu_ms):6.0f} ms"
    )


def time_list(tablet) -> None:
    scans, times = tablet.app.scans, []
    for _ in range(REPEATS):
        tablet.go("Live")
        scans.list.show_rows(np.zeros(0, int), {})
        times.append(timed(tablet, touch_at(*tablet.tab("Scans").center)))
        assert scans.list.items
    report(f"Open the list of {scans.list.rows.size:,}", times)
    for name, rows in (("Scroll by a row", 1), ("Jump by 997 rows", 997)):
        places = (20 + rows * np.arange(40)) % scans.list.rows.size
        report(name, [timed(tablet, partial(scans.list.bring_into_view, int(place))) for place in places])
    for menu, title in (("Mineral", "White mica group"), ("Hole", "DD042"), ("Date", "Last 7 days")):
        opening, times = [], []
        for _ in range(REPEATS):
            scans.filters.clear()
            tablet.settle()
            opening.append(timed(tablet, touch_at(*scans.filters.menus[menu].center)))
            chooser = tablet.dialog
            chooser.list.bring_into_view(place := [option.title for option in chooser.shown].index(title))
            tablet.frames()
            times.append(timed(tablet, touch_at(*tablet.row_centre(chooser.list, place))))
        report(f"Open the {menu} menu", opening)
        report(f"Filter by {title}: {scans.list.rows.size:,}", times)
    tablet.tap("Clear filters")
    for words in ("kaol", "dd01 chlorite 55", "nothing"):
        times = []
        for _ in range(REPEATS):
            tablet.type("Search", words[:-1])
            times.append(timed(tablet, lambda: tablet.keys(words[-1])))  # noqa: B023
        report(f'Search for "{words}": {scans.list.rows.size:,}', times)
    tablet.tap("Clear filters")
    for view in ("Map", "List"):
        report(f"Switch to the {view}", [timed(tablet, touch_at(*tablet.button(view).center))])
    report("Open a scan", [timed(tablet, touch_at(*tablet.row_centre(scans.list, 3)))])


def time_hole(tablet) -> None:
    hole = tablet.app.hole
    report(f"Open a hole of {HOLE_SAMPLES} samples", [timed(tablet, touch_at(*tablet.tab("Hole").center))])
    assert len(hole.sheet.hole) == HOLE_SAMPLES
    for method in ("default method", "paper's method"):
        times, contacts = [], set()
        for detail in (0.0, 0.3, 0.1, 1.0, 0.2, 0.5) * 3:
            times.append(timed(tablet, touch_at(hole.slider.x_of(detail), hole.slider.center_y)))
            assert hole.chart.sheet.choices.detail == detail
            contacts.add(len(hole.sheet.log.contacts))
        report(f"Move the slider, {method}: {min(contacts)}-{max(contacts)} contacts", times)
        tablet.tap("More")
        tablet.choose("Paper's method" if method == "default method" else "Default method")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=50_000)
    scans = parser.parse_args().scans
    folder = Path("build") / f"app-benchmark-{scans}"
    folder.mkdir(parents=True, exist_ok=True)
    with ScanStore(folder / "scans.sqlite") as store:
        if not store.count():
            build(store.path, scans)
    with open_tablet(folder, "12in-landscape") as tablet:
        time_list(tablet)
        time_hole(tablet)
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
