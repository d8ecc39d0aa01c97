"""Estimated grades on a scan's screen."""

from dataclasses import replace

from handlens.grades import estimate
from handlens.grades.estimate import Estimates, Grade


def test_a_scan_shows_its_estimates_as_such_and_not_what_can_never_be_predicted(open_tablet, store):
    grades = {"Ni": Grade(1.4217, 1.1, 1.79, "%"), "Fe": Grade(31.2, 26.9, 35.5, "%"), "Co": None, "Au": None}
    estimates = Estimates(grades, {"Co": estimate.BEYOND_THE_ASSAYS, "Au": estimate.UNPREDICTABLE}, "site@0123")
    scan = store.hole("RC1")[-1]
    store.add_answer(scan.id, replace(scan.answer, estimates=estimates))
    with open_tablet(store.path.parent) as tablet:
        tablet.go("Scans")
        tablet.tap_row(tablet.app.scans.list, 0)
        words = tablet.words()
        assert "estimates, not assays" in words.lower()
        assert "~1.42 % (1.10 to 1.79)" in words
        assert "No estimate of Co: beyond the assayed range" in words
        assert "Au" not in words
        tablet.go("Hole")
        assert "Est. Ni" in tablet.app.hole.sheet.shown
        tablet.tap("Tracks")
        assert [one.title for one in tablet.dialog.shown if one.title.startswith("Est.")] == ["Est. Ni", "Est. Fe"]
