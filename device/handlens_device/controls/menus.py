"""The menu, and the dialogues that it leads to. Each changes the logbook only at its end."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from handlens.link.logbook import Action
from handlens.store.answering import identify_scan
from handlens_device.controls import actions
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
from handlens_device.fieldwork.offers import why_not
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
_ODD_INTERVAL_STEP_MM = 100
_enter_length_mm = partial(enter_depth_mm, whole_digits=2, least_mm=actions.SHORTEST_INTERVAL_MM)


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
        logbook, progress = self._logbook, self._logbook.progress
        parked = progress.parked_hole
        entries: dict[str, Item | dict[str, Item]] = _offered(
            ("Details of the last scan", self._details, progress.last_scan),
            ("White and checks", self._check_items(), True),
            ("Lamp or probe changed", self._forget_whites, self._probe.will_compare_white()),
            (f"Back to {parked and parked.name}", lambda: actions.resume(logbook, parked) if parked else None, parked),
            ("Finish this interval", partial(actions.finish_interval, logbook), self._can(Action.FINISH_INTERVAL)),
            ("Skip this interval", self._skip, self._can(Action.SKIP)),
            ("Undo the last scan", self._undo, self._can(Action.UNDO)),
            ("Depth and tray", self._depth_items(), progress.hole),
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
        if self._can(Action.RESCAN):
            items["Rescan the last"] = self._logbook.plan_rescan
        item = yield from _choose_item(f"Not at {metres(self._logbook.hole.next_mm)}", items | {"Menu": self.main})
        return (yield from _run(item))

    def _can(self, action: Action) -> bool:
        return not why_not(action, self._logbook.progress)

    def _check_items(self) -> dict[str, Item]:
        return _offered(
            ("New white", lambda: Step.REFERENCES, True),
            ("Check wavelengths", lambda: Step.WAVELENGTHS, True),
            ("Duplicate", self._logbook.plan_duplicate, self._can(Action.DUPLICATE)),
            ("Standard", self._standard, True),
        )

    def _depth_items(self) -> dict[str, Item]:
        return _offered(
            ("Go to a depth", self._go_to_depth, True),
            ("Odd interval", self._odd_interval, self._can(Action.ODD_INTERVAL)),
            ("End of tray", self._logbook.end_tray, self._can(Action.END_TRAY)),
            ("Shift from here", self._shift, self._can(Action.SHIFT)),
            ("Interval, spots and tray", self._adjust_hole, not self._can(Action.FINISH_INTERVAL)),
        )

    def _hole_items(self) -> dict[str, Item]:
        progress = self._logbook.progress
        return _offered(
            ("New hole", self._new_hole, True),
            ("Go on with a hole", self._resume_hole, progress.latest_hole),
            ("Hand samples" if progress.hole else "Sample number", self._hand_samples, True),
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

    def _skip(self) -> Dialogue[Outcome]:
        title = f"Why skip {self._logbook.hole.place.depths}?"
        return actions.skip(self._logbook, REASONS[(yield from choose(title, [each.capitalize() for each in REASONS]))])

    def _odd_interval(self) -> Dialogue[Outcome]:
        hole = self._logbook.hole
        title, least_mm = f"From {metres(hole.next_mm)} to", hole.next_mm + actions.SHORTEST_INTERVAL_MM
        end_mm = yield from choose_depth_mm(title, hole.end_mm, _ODD_INTERVAL_STEP_MM, least_mm=least_mm)
        return actions.end_interval_at(self._logbook, end_mm)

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
        return actions.undo(self._logbook)

    def _shift(self) -> Dialogue[Outcome]:
        logbook, hole = self._logbook, self._logbook.hole
        true_mm = yield from choose_depth_mm(f"True depth at {metres(hole.next_mm)}", hole.next_mm, hole.interval_mm)
        from_mm = None if true_mm == hole.next_mm else (yield from self._first_wrong_mm())
        plan = actions.plan_shift(logbook, true_mm, from_mm)
        if from_mm is not None and not (yield from confirm("Shift these scans?", plan.text)):
            return None
        done = actions.shift(logbook, plan)
        if plan.gap and (yield from confirm("Scan the gap now?", f"{plan.gap} has no scan.")):
            logbook.plan(Detour(plan.gap))
        return done

    def _first_wrong_mm(self) -> Dialogue[int | None]:
        intervals = self._logbook.recent_intervals(actions.MOST_INTERVALS_OFFERED)
        labels = [f"{entry.place.depths}  {actions.strongest_mineral(entry)}" for entry in intervals]
        chosen = yield from choose("First wrong scan", ["None: only what follows", *labels])
        return to_mm(intervals[chosen - 1].place.from_m or 0) if chosen else None

    def _go_to_depth(self) -> Dialogue[Outcome]:
        hole = self._logbook.hole
        depth_mm = yield from choose_depth_mm(f"Go from {metres(hole.next_mm)} to", hole.next_mm, hole.interval_mm)
        self._logbook.steer(hole.moved_to(depth_mm))
        return actions.hole_notice(self._logbook.hole)

    def _adjust_hole(self) -> Dialogue[Outcome]:
        old = self._logbook.hole
        new = yield from _edit_hole(old, "Save", starting=False)
        self._logbook.steer(replace(new, tray_end_mm=old.tray_end_mm + new.tray_mm - old.tray_mm))
        return actions.hole_notice(self._logbook.hole)

    def _new_hole(self) -> Dialogue[Outcome]:
        latest, taken = self._logbook.progress.latest_hole, self._logbook.hole_names()
        name = latest.name if latest else "DH000"
        while (name := following_name(name)) in taken:
            pass
        return (yield from self._start_hole(name))

    def _resume_hole(self) -> Dialogue[Outcome]:
        logbook = self._logbook
        # The hole in hand is last, as nobody needs to go back to it.
        in_hand = logbook.progress.hole and logbook.progress.hole.name
        names = sorted(logbook.hole_names(), key=lambda name: name == in_hand)
        return actions.resume(
            logbook, logbook.as_left(names[(yield from choose("Which hole?", names))], self._settings)
        )

    def _start_hole(self, name: str) -> Dialogue[Outcome]:
        hole = self._logbook.like_latest_hole(name, 0, self._settings)
        while True:
            hole = yield from _edit_hole(hole, "Start logging", starting=True)
            bottom_mm = to_mm(self._logbook.store.hole_bottom_m(hole.name) or 0)
            overlap = f"{hole.name} is logged to {metres(bottom_mm)}. New scans will replace those at their depths."
            if hole.next_mm >= bottom_mm or (yield from confirm("Log it again?", overlap)):
                self._logbook.start_hole(hole)
                return actions.hole_notice(self._logbook.hole)

    def _hand_samples(self) -> Dialogue[Outcome]:
        number = yield from enter_number("Next sample number", self._logbook.progress.next_sample, 6, least=1)
        return actions.take_hand_samples(self._logbook, number)

    def _forget_whites(self) -> Dialogue[Outcome]:
        if not (yield from confirm("Forget the whites?", "The next one is enrolled. Be sure to use the panel.")):
            return None
        self._probe.forget_whites()
        return Notice("Whites forgotten", "Put the probe on the clean white panel.")

    def _shut_down(self) -> Dialogue[Outcome]:
        return Key.POWER if (yield from confirm("Shut down?", "Every scan is saved.")) else None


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
            *actions.habits(hole),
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
