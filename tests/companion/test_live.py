"""Logging from Live, against the real firmware on the simulator and without its menu."""

from dataclasses import replace

import numpy as np
import pytest
from hw_tests.link.terminal import terminal_handheld

from handlens.link.logbook import Action
from handlens.link.pairing import pair
from handlens.store.search import Search
from handlens.store.skips import skipped_intervals

from .fieldwork import add_estimates
from .test_field_day import await_depth, pull_the_trigger, scan


def test_a_tray_is_logged_and_corrected_by_touches(tablet, store, tmp_path):
    def kept():
        return [str(entry.place) for entry in store.entries(Search(hole="DH9", showing="kept"))]

    with terminal_handheld(tmp_path / "handheld") as handheld:
        tablet.app.services.use(pair(handheld.address, handheld.code, "Tablet"))
        tablet.go("Live")
        tablet.tap("Take the white", "Scan the Mylar", "Log a hole")
        for name, text in (("Hole", "DH9"), ("Tray length, m", "4")):
            tablet.type(name, text)
        tablet.tap("Set")
        scan(tablet, "DH9 0-1 m")
        tablet.tap("Rescan", "Rescan", "Duplicate")
        scan(tablet, "DH9 0-1 m duplicate")
        tablet.tap("Standard")
        tablet.choose("STD")
        tablet.tap("Cancel", "Skip")
        pull_the_trigger(tablet, handheld, next_m=1)
        await_depth(tablet, 2)
        tablet.choose("Core lost")
        tablet.sees("The handheld has moved on to: Scan DH9 2-3 m")
        tablet.tap("Undo", "Undo it", "Skip")
        tablet.choose("Another reason…")
        tablet.type("Reason", "cavity")
        tablet.tap("Skip")
        scan(tablet, "DH9 2-3 m")

        tablet.tap("DH9")
        tablet.choose("Hand samples")
        scan(tablet, "S0001")
        tablet.tap("Back to DH9", "DH9")
        tablet.choose("RC1")
        tablet.sees("RC1 64-65 m")  # which another handheld took
        tablet.tap("RC1")
        tablet.choose("DH9")
        scan(tablet, "DH9 3-4 m")

        tablet.tap("No")
        tablet.choose("Shift from here")
        tablet.tap("More True depth, m", "Next")
        tablet.choose("3-4 m")
        tablet.sees("Scans from 3 m on go 1 m deeper")
        tablet.tap("Shift", "Go to the gap")
        scan(tablet, "DH9 3-4 m")
        tablet.tap("More")
        tablet.choose("Odd interval")
        tablet.keys("4,5")  # over the depth that it offers
        tablet.tap("Set")
        tablet.sees("The interval starts at 5 m")
        tablet.type("Ends at, m", "5,4")
        tablet.tap("Set")
        scan(tablet, "DH9 5-5.4 m")
        assert kept() == [f"DH9 {at}" for at in ("0-1 m", "0-1 m duplicate", "2-3 m", "4-5 m", "3-4 m", "5-5.4 m")]
        assert store.count() == 21 + 64 + 9  # with the rescanned scan, the undone one and the hand sample
        assert skipped_intervals(store, "DH9") == [(1000, 2000, "cavity")]

        from handlens_companion.screens.live.orders import give_order  # late, as it opens the window

        give_order(tablet.app.services, replace(tablet.app.services.link.status.state, logbook=None), Action.UNDO)
        tablet.sees("too old for that: use its own menu")

        link = tablet.app.services.link
        stopping = replace(link.status.state, prompt="", title="Switching off", text="Every scan is saved.")
        link.status = replace(link.status, state=stopping)
        tablet.app.live.link_changed()
        assert tablet.app.live.trigger.button.disabled
        assert "Switching off" in tablet.words()


def test_the_chosen_index_and_the_grades_are_followed_down_the_hole(open_tablet, store):
    def readings():
        return {widget.reading.title: widget.reading for widget in tablet.widgets() if hasattr(widget, "reading")}

    add_estimates(store, "RC1")
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Live")
        assert [(name, one.value) for name, one in readings().items()][1:] == [
            ("Est. Ni", "~7.10 %"),
            ("Est. Fe", "~6.5 %"),
            ("Est. Co", "No estimate"),
        ]
        assert readings()["Est. Ni"].trend == pytest.approx(np.linspace(6, 7.1, 12))
        tablet.sees("Trend over 52-64 m · Estimates, not assays")
        assert not tablet.layout_faults()
        tablet.tap(tablet.starting("2200W"))
        tablet.choose("2250W")
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Live")
        chlorite = [scan.answer.scalars.get("2250W", np.nan) for scan in store.hole("RC1")[-12:]]
        assert readings()["2250W position"].trend == pytest.approx(chlorite, nan_ok=True)
        assert readings()["2250W position"].value == f"{chlorite[-1]:.0f} nm"
