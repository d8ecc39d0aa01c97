"""The menu, and the dialogues that it leads to. Each changes the logbook only at its end."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from handlens.store.answering import identify_scan
from handlens.store.records import Entry
from handlens.store.summary import stored_minerals
from handlens_device.controls.depth_entry import choose_depth_mm
from handlens_device.controls.dialogues import (
    CancelledError,
    Dialogue,
    choose,
    confirm,
    enter_depth_mm,
    enter_name,
    enter_number,
    read_pages,
)
from handlens_device.controls.keys import Key
from handlens_device.controls.model_menu import (
    choose_preset,
    install_from_stick,
    model_notice,
    roll_back,
    roll_back_grades,
)
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.fieldwork.progress import Detour, Hole, metres, to_mm
from handlens_device.fieldwork.skips import REASONS
from handlens_device.fieldwork.steps import Step
from handlens_device.installed_models import InstalledModels
from handlens_device.measuring.probe import Probe
from handlens_device.screen.layout import pages
from handlens_device.screen.view import Notice
from handlens_device.screen.wording import details
from handlens_device.settings.sections import Logging

# What to show, what the next press is to do, the request to shut down, or nothing.
Outcome = Notice | Step | Key | None
Item = Callable[[], Dialogue[Outcome] | Outcome]

_Entry = TypeVar("_Entry")
_MOST_INTERVALS_OFFERED = 200
_ODD_INTERVAL_STEP_MM = 100
_enter_length_mm = partial(enter_depth_mm, whole_digits=2, least_mm=10)


class Menus:
    def __init__(
        self,
        logbook: Logbook,
        probe: Probe,
        models: InstalledModels,
        settings: Logging,
        link_items: dict[str, Item],
        backup_items: dict[str, Item],
    ) -> None:
        self._logbook, self._probe, self._models, self._settings = logbook, probe, models, settings
        self._link_items, self._backup_items = link_items, backup_items

    def main(self) -> Dialogue[Outcome]:
        """Show the main menu, with only what can be done now. Backing out of a group returns to it.

        The first item loses nothing, in case it is chosen blindly, and nor does the first of its group.
        """
        progress = self._logbook.progress
        in_hole, mid_interval = progress.hole is not None, progress.hole is not None and progress.hole.spots_done > 0
        entries: dict[str, Item | dict[str, Item]] = _offered(
            ("Details of the last scan", self._details, progress.last_scan),
            ("White and checks", self._check_items(), True),
            ("Lamp or probe changed", self._forget_whites, self._probe.will_compare_white()),
            ("Finish this interval", self._finish_interval, mid_interval),
            ("Skip this interval", self._skip, in_hole and not mid_interval),
            ("Undo the last scan", self._undo, progress.before),
            ("Depth and tray", self._depth_items(mid_interval), in_hole),
            ("Holes and samples", self._hole_items(), True),
            ("Link and models", self._link_and_model_items(), True),
            ("Backup", self._backup_items, True),
            ("Shut down", self._shut_down, True),
        )
        labels, selected = list(entries), 0
        while True:
            selected = yield from choose("Menu", labels, selected)
            if not isinstance(entry := entries[labels[selected]], dict):
                return (yield from _run(entry))
            try:
                item = yield from _choose_item(labels[selected], entry)
            except CancelledError:
                continue
            return (yield from _run(item))

    def depth_is_wrong(self) -> Dialogue[Outcome]:
        """Offer ways to correct the depth, after a No at the end of a tray."""
        items: dict[str, Item] = {"Shift from here": self._shift, "The tray goes on": self._logbook.lengthen_tray}
        if self._logbook.progress.last_scan:
            items["Rescan the last"] = self._logbook.plan_rescan
        item = yield from _choose_item(f"Not at {metres(self._logbook.hole.next_mm)}", items | {"Menu": self.main})
        return (yield from _run(item))

    def _check_items(self) -> dict[str, Item]:
        return _offered(
            ("New white", lambda: Step.REFERENCES, True),
            ("Check wavelengths", lambda: Step.WAVELENGTHS, True),
            ("Duplicate", self._logbook.plan_duplicate, self._logbook.progress.last_primary),
            ("Standard", self._standard, True),
        )

    def _depth_items(self, mid_interval: bool) -> dict[str, Item]:
        return _offered(
            ("Go to a depth", self._go_to_depth, True),
            ("Odd interval", self._odd_interval, not mid_interval),
            ("End of tray", self._logbook.end_tray, not mid_interval),
            ("Shift from here", self._shift, not mid_interval),
            ("Interval, spots and tray", self._adjust_hole, not mid_interval),
        )

    def _hole_items(self) -> dict[str, Item]:
        progress = self._logbook.progress
        return _offered(
            ("New hole", self._new_hole, True),
            ("Go on with a hole", self._resume_hole, progress.latest_hole),
            ("Spot samples" if progress.hole else "Sample number", self._spot_samples, True),
            ("Kind of deposit", partial(choose_preset, self._models), True),
        )

    def _link_and_model_items(self) -> dict[str, Item]:
        models = self._models
        return self._link_items | _offered(
            ("Model in use", partial(model_notice, models), True),
            ("Install a model from USB", partial(install_from_stick, models, self._probe), True),
            ("Go back a model", partial(roll_back, models), models.earlier),
            ("Go back a grade file", partial(roll_back_grades, models), models.grades_identity),
        )

    def _details(self) -> Dialogue[Outcome]:
        if scan := self._logbook.last_scan():
            lines = details(identify_scan(self._models.identifier, scan, self._logbook.spots_with(scan)))
            yield from read_pages("Details", pages("\n".join([f"Scan {scan.sequence}, {scan.place}", *lines])))
        return None

    def _finish_interval(self) -> Outcome:
        hole = self._logbook.hole
        self._logbook.steer(hole.after_interval())
        return Notice("Interval finished", str(hole.place))

    def _skip(self) -> Dialogue[Outcome]:
        place = self._logbook.hole.place
        reason = REASONS[(yield from choose(f"Why skip {place.depths}?", [each.capitalize() for each in REASONS]))]
        self._logbook.skip(reason)
        return Notice("Interval skipped", f"{place}: {reason}.")

    def _odd_interval(self) -> Dialogue[Outcome]:
        hole = self._logbook.hole
        end_mm = yield from choose_depth_mm(
            f"From {metres(hole.next_mm)} to", hole.end_mm, _ODD_INTERVAL_STEP_MM, least_mm=hole.next_mm + 10
        )
        self._logbook.steer(replace(hole, odd_interval_mm=end_mm - hole.next_mm))
        return Notice("Odd interval", f"{self._logbook.hole.place}, then {metres(hole.interval_mm)} intervals again.")

    def _standard(self) -> Dialogue[Outcome]:
        names = self._settings.standards
        self._logbook.plan_standard(names[(yield from choose("Which standard?", names))] if names[1:] else names[0])
        return None

    def _undo(self) -> Dialogue[Outcome]:
        scan = self._logbook.last_scan()
        if scan is None or not (
            yield from confirm("Undo the last scan?", f"The scan of {scan.place} will no longer count.")
        ):
            return None
        self._logbook.undo()
        return Notice("Scan undone", f"Scan {scan.sequence} stays in the store, marked as discarded.")

    def _shift(self) -> Dialogue[Outcome]:
        hole = self._logbook.hole
        true_mm = yield from choose_depth_mm(f"True depth at {metres(hole.next_mm)}", hole.next_mm, hole.interval_mm)
        by_mm = true_mm - hole.next_mm
        if by_mm == 0:
            self._logbook.confirm_depth()
            return Notice("Depth confirmed", metres(true_mm))
        intervals = self._logbook.recent_intervals(_MOST_INTERVALS_OFFERED)
        chosen = yield from choose("First wrong scan", ["None: only what follows", *map(_interval_label, intervals)])
        from_mm = to_mm(intervals[chosen - 1].place.from_m or 0) if chosen else hole.next_mm
        if chosen:
            plan = f"Scans from {metres(from_mm)} on go {metres(abs(by_mm))} {'deeper' if by_mm > 0 else 'shallower'}."
            plan += f" The next starts at {metres(true_mm)}."
            if replaced := len(self._logbook.replaced_by_shift(from_mm, by_mm)):
                plan += f" They replace {replaced} other scan{'s' if replaced > 1 else ''}."
            if not (yield from confirm("Shift these scans?", plan)):
                return None
        moved = self._logbook.shift(from_mm, by_mm)
        gap = hole.between(from_mm, from_mm + by_mm)
        is_gap = 0 < by_mm <= hole.interval_mm and not self._logbook.counting_at(gap)
        if is_gap and (yield from confirm("Scan the gap now?", f"{gap} has no scan.")):
            self._logbook.plan(Detour(gap))
        return Notice("Depth corrected", f"Scans moved: {moved}. The hole goes on from {metres(true_mm)}.")

    def _go_to_depth(self) -> Dialogue[Outcome]:
        hole = self._logbook.hole
        depth_mm = yield from choose_depth_mm(f"Go from {metres(hole.next_mm)} to", hole.next_mm, hole.interval_mm)
        self._logbook.steer(hole.moved_to(depth_mm))
        return self._hole_notice()

    def _adjust_hole(self) -> Dialogue[Outcome]:
        old = self._logbook.hole
        new = yield from _edit_hole(old, "Save", starting=False)
        self._logbook.steer(replace(new, tray_end_mm=old.tray_end_mm + new.tray_mm - old.tray_mm))
        return self._hole_notice()

    def _new_hole(self) -> Dialogue[Outcome]:
        latest, taken = self._logbook.progress.latest_hole, self._logbook.store.hole_names()
        name = latest.name if latest else "DH000"
        while (name := following_name(name)) in taken:
            pass
        return (yield from self._start_hole(name, 0))

    def _resume_hole(self) -> Dialogue[Outcome]:
        store, latest = self._logbook.store, self._logbook.progress.latest_hole
        names = list(dict.fromkeys([*([latest.name] if latest else []), *reversed(store.hole_names())]))
        name = names[(yield from choose("Which hole?", names))]
        start_mm = latest.next_mm if latest and name == latest.name else to_mm(store.hole_bottom_m(name) or 0)
        return (yield from self._start_hole(name, start_mm))

    def _start_hole(self, name: str, start_mm: int) -> Dialogue[Outcome]:
        hole = self._logbook.like_latest_hole(name, start_mm, self._settings)
        while True:
            hole = yield from _edit_hole(hole, "Start logging", starting=True)
            bottom_mm = to_mm(self._logbook.store.hole_bottom_m(hole.name) or 0)
            overlap = f"{hole.name} is logged to {metres(bottom_mm)}. New scans will replace those at their depths."
            if hole.next_mm >= bottom_mm or (yield from confirm("Log it again?", overlap)):
                self._logbook.start_hole(hole)
                return self._hole_notice()

    def _spot_samples(self) -> Dialogue[Outcome]:
        number = yield from enter_number("Next sample number", self._logbook.progress.next_sample, 6, least=1)
        self._logbook.start_spots(number)
        return Notice("Spot samples", "Each press takes the next number.")

    def _forget_whites(self) -> Dialogue[Outcome]:
        if not (yield from confirm("Forget the whites?", "The next one is enrolled. Be sure to use the panel.")):
            return None
        self._probe.forget_whites()
        return Notice("Whites forgotten", "Put the probe on the clean white panel.")

    def _shut_down(self) -> Dialogue[Outcome]:
        return Key.POWER if (yield from confirm("Shut down?", "Every scan is saved.")) else None

    def _hole_notice(self) -> Notice:
        hole = self._logbook.hole
        return Notice(f"Hole {hole.name}", "\n".join([f"From: {metres(hole.next_mm)}", *_habits(hole)]))


def following_name(name: str) -> str:
    """The next name in a series: DH009 gives DH010, and RC7-A gives RC8-A."""
    if last_number := re.search(r"([0-9]+)[^0-9]*$", name):
        digits = last_number[1]
        return f"{name[: last_number.start(1)]}{int(digits) + 1:0{len(digits)}}{name[last_number.end(1) :]}"
    return f"{name}2"


def _offered(*entries: tuple[str, _Entry, object]) -> dict[str, _Entry]:
    """The entries by label, without those whose condition is false."""
    return {label: entry for label, entry, condition in entries if condition}


def _choose_item(title: str, items: dict[str, Item]) -> Dialogue[Item]:
    return list(items.values())[(yield from choose(title, list(items)))]


def _run(item: Item) -> Dialogue[Outcome]:
    outcome = item()
    return outcome if isinstance(outcome, Outcome) else (yield from outcome)


def _edit_hole(hole: Hole, finish: str, *, starting: bool) -> Dialogue[Hole]:
    """Show the form for a hole. Backing out of one of its fields returns to the form."""
    while True:
        options = [
            finish,
            *([f"Name: {hole.name}", f"Start: {metres(hole.next_mm)}"] if starting else []),
            *_habits(hole),
        ]
        field = options[(yield from choose(f"Hole {hole.name}", options))].partition(":")[0]
        try:
            if field == finish:
                return hole
            if field == "Name":
                hole = replace(hole, name=(yield from enter_name("Hole name", hole.name)))
            elif field == "Start":
                hole = replace(
                    hole, next_mm=(yield from choose_depth_mm("Start depth", hole.next_mm, hole.interval_mm))
                )
            elif field == "Interval":
                hole = replace(hole, interval_mm=(yield from _enter_length_mm("Interval", hole.interval_mm)))
            elif field == "Tray":
                hole = replace(hole, tray_mm=(yield from _enter_length_mm("Tray", hole.tray_mm)))
            else:
                hole = replace(hole, spots=(yield from enter_number("Spots", hole.spots, 1, least=1)))
        except CancelledError:
            continue


def _habits(hole: Hole) -> list[str]:
    return [f"Interval: {metres(hole.interval_mm)}", f"Spots: {hole.spots}", f"Tray: {metres(hole.tray_mm)}"]


def _interval_label(entry: Entry) -> str:
    return f"{entry.place.depths}  {stored_minerals(entry).partition(',')[0]}"
