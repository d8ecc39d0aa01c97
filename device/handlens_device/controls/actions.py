"""What a logger does besides scanning, from the menu or over the link. Each function gives what to show."""

from dataclasses import dataclass, replace

from handlens.errors import InputError
from handlens.spectra.place import Place
from handlens.store.records import Entry
from handlens.store.summary import stored_minerals
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.fieldwork.progress import Hole, metres
from handlens_device.screen.view import Notice

MOST_INTERVALS_OFFERED = 200
SHORTEST_INTERVAL_MM, _LONGEST_INTERVAL_MM = 10, 99_990


def skip(logbook: Logbook, reason: str) -> Notice:
    place = logbook.hole.place
    logbook.skip(reason)
    return Notice("Interval skipped", f"{place}: {reason}.")


def finish_interval(logbook: Logbook) -> Notice:
    hole = logbook.hole
    logbook.steer(hole.after_interval())
    return Notice("Interval finished", str(hole.place))


def end_interval_at(logbook: Logbook, end_mm: int) -> Notice:
    hole = logbook.hole
    if not SHORTEST_INTERVAL_MM <= end_mm - hole.next_mm <= _LONGEST_INTERVAL_MM:
        lengths = f"{metres(SHORTEST_INTERVAL_MM)} to {metres(_LONGEST_INTERVAL_MM)}"
        raise InputError(f"the interval starts at {metres(hole.next_mm)}, and must end {lengths} below that")
    logbook.steer(replace(hole, odd_interval_mm=end_mm - hole.next_mm))
    return Notice("Odd interval", f"{logbook.hole.place}, then {metres(hole.interval_mm)} intervals again.")


def undo(logbook: Logbook) -> Notice:
    scan = logbook.undo()
    return Notice("Scan undone", f"Scan {scan.sequence} stays in the store, marked as discarded.")


def resume(logbook: Logbook, hole: Hole) -> Notice:
    logbook.go_back_to(hole)
    return hole_notice(hole)


def take_hand_samples(logbook: Logbook, next_sample: int) -> Notice:
    logbook.start_hand_samples(next_sample)
    hole = logbook.progress.parked_hole
    way_back = f" {hole.name} waits at {metres(hole.next_mm)}." if hole else ""
    return Notice("Hand samples", f"Each press takes the next number.{way_back}")


def hole_notice(hole: Hole) -> Notice:
    return Notice(f"Hole {hole.name}", "\n".join([f"From: {metres(hole.next_mm)}", *habits(hole)]))


def habits(hole: Hole) -> list[str]:
    return [f"Interval: {metres(hole.interval_mm)}", f"Spots: {hole.spots}", f"Tray: {metres(hole.tray_mm)}"]


def strongest_mineral(entry: Entry) -> str:
    return stored_minerals(entry).partition(",")[0]


@dataclass(frozen=True)
class Shift:
    """A correction of the next depth to `true_mm`, which takes the scans from `from_mm` on with it.

    `gap` is the interval that a missed press leaves without a scan.
    """

    true_mm: int
    from_mm: int
    by_mm: int
    text: str
    gap: Place | None


def plan_shift(logbook: Logbook, true_mm: int, from_mm: int | None) -> Shift:
    """Work out a shift, and change nothing. `from_mm` is the top of the first wrong scan, or None to move no scan."""
    hole = logbook.hole
    by_mm, text = true_mm - hole.next_mm, f"The next starts at {metres(true_mm)}."
    if from_mm is None or not by_mm:
        from_mm, text = hole.next_mm, f"No scan moves. {text}"
    else:
        logbook.require_shiftable(from_mm, by_mm)
        way = "deeper" if by_mm > 0 else "shallower"
        text = f"Scans from {metres(from_mm)} on go {metres(abs(by_mm))} {way}. {text}"
        if replaced := len(logbook.replaced_by_shift(from_mm, by_mm)):
            text += f" They replace {replaced} other scan{'s' if replaced > 1 else ''}."
    gap = hole.between(from_mm, from_mm + by_mm)
    is_gap = 0 < by_mm <= hole.interval_mm and logbook.is_clear_after_shift(gap, from_mm, by_mm)
    return Shift(true_mm, from_mm, by_mm, text, gap if is_gap else None)


def shift(logbook: Logbook, plan: Shift) -> Notice:
    if not plan.by_mm:
        logbook.confirm_depth()
        return Notice("Depth confirmed", metres(plan.true_mm))
    moved = logbook.shift(plan.from_mm, plan.by_mm)
    return Notice("Depth corrected", f"Scans moved: {moved}. The hole goes on from {metres(plan.true_mm)}.")
