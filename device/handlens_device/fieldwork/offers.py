"""What a logger can do as things stand. The menu offers these, and the link refuses the rest."""

from handlens.link.logbook import Action
from handlens_device.fieldwork.progress import Progress


def why_not(action: Action, progress: Progress) -> str | None:
    """Why this cannot be done now, or None if it can."""
    hole = progress.hole
    in_hole = hole, "no hole is being logged: start one first"
    between_intervals = not (hole and hole.spots_done), "this interval has some of its spots: finish it first"
    needs: dict[Action, list[tuple[object, str]]] = {
        Action.RESCAN: [(progress.last_scan, "there is no scan to rescan")],
        Action.DUPLICATE: [(progress.last_primary, "there is no scan to duplicate")],
        Action.CANCEL: [(progress.detour, "no rescan, duplicate or standard is waiting")],
        Action.UNDO: [(progress.before, "there is no scan to undo")],
        Action.SKIP: [in_hole, between_intervals],
        Action.FINISH_INTERVAL: [in_hole, (hole and hole.spots_done, "this interval has no spot yet: scan or skip it")],
        Action.ODD_INTERVAL: [in_hole, between_intervals],
        Action.END_TRAY: [in_hole, between_intervals],
        Action.LENGTHEN_TRAY: [in_hole, (hole and hole.at_tray_end, "the handheld is not at the end of a tray")],
        Action.SHIFT: [in_hole, between_intervals],
    }
    return next((reason for holds, reason in needs.get(action, []) if not holds), None)


def offers(progress: Progress) -> list[Action]:
    return [action for action in Action if not why_not(action, progress)]
