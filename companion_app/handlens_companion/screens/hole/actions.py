"""The card that says what is picked in a strip log, and offers what can be done with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from kivy.metrics import dp
from kivy.properties import ObjectProperty
from kivy.uix.widget import Widget

from handlens.errors import InputError
from handlens.holes.contacts import Contact
from handlens.holes.describing.advice import RESCAN_REASONS, SKIPPED, Advice
from handlens.holes.describing.domains import Domain
from handlens.holes.intervals import metres, span
from handlens.store.hole_work import HoleKey
from handlens_companion.charts.strip_log import StripLog
from handlens_companion.screens.hole.lists import Rejected
from handlens_companion.screens.hole.naming import Change, ask_for_name
from handlens_companion.screens.live.holes import ask_to_rescan
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton, icon_button, share_width
from handlens_companion.widgets.fields import Field, number_field, stepped
from handlens_companion.widgets.layout import Card, Row, Text
from handlens_companion.wording import counted, minerals_line, sentence
from handlens_companion.work.holes import Sheet

# Takes a hole, the change to its decisions, and a message that offers to undo it.
Decide = Callable[[HoleKey, Change, str], object]


class HoleActions(Card):
    """Describes what is `picked`, with buttons for it: a contact, a rejected one, a domain, advice or a depth."""

    picked: Any = ObjectProperty(None, allownone=True, force_dispatch=True)

    def __init__(self, services: Services, navigator: Navigator, chart: StripLog, decide: Decide) -> None:
        super().__init__(gap=4, pad=10)
        self.sheet: Sheet | None = None
        self._services, self._navigator, self._chart, self._record = services, navigator, chart, decide
        self._depth: Field | None = None  # while a contact is being placed
        self._title = Text("", theme.BODY + 1, bold=True, one_line=True)
        self._detail = Text("", theme.BODY - 2, theme.MUTED, max_lines=4)
        self._close = icon_button("Close", "close", partial(self.pick, None), "bare")
        self._head, self._buttons, self._spring = Row(gap=0), Row(gap=6), Widget(size_hint_min_y=0)

    def pick(self, picked: Any) -> None:
        self.picked, self._depth, self._chart.moving = picked, None, False
        if isinstance(picked, Domain | Advice):
            self._chart.point_at((picked.from_m + picked.to_m) / 2)
        else:
            self._chart.point_at(getattr(picked, "depth_m", picked))
        self.update()

    def touched(self, depth_m: float, contact: Contact | None) -> None:
        """Pick what was tapped on the strip log, or move the contact that is being placed."""
        if not (self.sheet and self.sheet.log):
            return
        if self._depth:
            self._depth.input.text = metres(self._between_samples(depth_m))
        else:
            self.pick(contact or depth_m)

    def name(self, sheet: Sheet, domain: Domain, typed: str | None = None) -> None:
        ask_for_name(sheet, domain, self._services.drafts, partial(self._settle, sheet.key), typed)

    def update(self) -> None:
        """Fill the card from the sheet, in which what was picked may have changed or gone."""
        sheet, picked = self.sheet, self.picked
        if self._depth or not sheet or not sheet.log:
            return None
        if isinstance(picked, Contact) and picked not in sheet.log.contacts:
            return self.pick(next((one for one in sheet.log.contacts if one.depth_m == picked.depth_m), None))
        if isinstance(picked, Domain) and picked not in sheet.log.domains:
            return self.pick(sheet.domain_at((picked.from_m + picked.to_m) / 2))
        if isinstance(picked, Advice) and picked not in sheet.log.advice:
            return self.pick(None)
        self._title.text, self._detail.text, buttons = self._describe(sheet, picked)
        self.padding = [dp(10), dp(10 if picked is None else 0), dp(10), dp(10)]
        actions = [
            PushButton(text, action, kind="plain" if place else "primary", wide=True, size_dp=theme.BODY - 1)
            for place, (text, action) in enumerate(buttons.items())
        ]
        share_width(actions)
        self._head.show(self._title, picked is not None and self._close)
        self._buttons.show(*actions)
        self.show(self._head, self._detail, self._spring, actions and self._buttons)
        return None

    def _describe(self, sheet: Sheet, picked: Any) -> tuple[str, str, dict[str, Callable[[], object]]]:
        assert sheet.log
        log, decisions = sheet.log, sheet.choices.decisions
        buttons: dict[str, Callable[[], object]] = {}
        if isinstance(picked, Contact):
            decision, where = decisions.decision_on(picked), f"Contact at {metres(picked.depth_m, log.decimals)} m"
            if not decision:
                buttons["Accept"] = partial(self._decide, "", lambda d: d.accept(picked))
            buttons["Move"] = partial(self._place, picked.depth_m, picked)
            buttons["Reject"] = partial(self._decide, f"{where} rejected", lambda d: d.reject(picked))
            if decision in ("accepted", "moved"):
                buttons["Release"] = partial(self._decide, f"{where} released", lambda d: d.release(picked))
            place = log.contacts.index(picked)
            return where, f"{log.describe_contact(place)}. {sentence(log.changes[place].summary)}", buttons
        if isinstance(picked, Rejected):
            restore = partial(self._settle, sheet.key, lambda d: d.restore(picked.depth_m))
            return (
                f"Rejected at {metres(picked.depth_m, log.decimals)} m",
                "It stays out at every detail.",
                {"Restore": restore},
            )
        if isinstance(picked, Advice):
            if picked.is_fault:
                row = int(sheet.hole.from_m.searchsorted(picked.from_m))  # for skipped depths, the one below them
                length_m = min(sheet.hole.to_m[row] - sheet.hole.from_m[row], picked.to_m - picked.from_m)
                interval = sheet.hole.name, picked.from_m, round(float(length_m), 3)
                buttons["Rescan"] = partial(ask_to_rescan, self._services, self._navigator, *interval)
            if picked.reason != SKIPPED:
                buttons["Open scan"] = partial(self._open_scan, picked.from_m)
            return span(picked.from_m, picked.to_m, log.decimals), sentence(picked.text), buttons
        if isinstance(picked, Domain):
            detail = f"{counted(picked.samples, 'sample')}, {picked.description(2)}."
            return (
                f"Domain {span(picked.from_m, picked.to_m, log.decimals)}",
                detail,
                {"Name": partial(self.name, sheet, picked)},
            )
        if isinstance(picked, float):
            row = int(np.clip(sheet.hole.from_m.searchsorted(picked, "right") - 1, 0, None))
            sampled = picked <= sheet.hole.to_m[row]
            buttons["Add contact"] = partial(self._place, self._between_samples(picked), None)
            buttons["Name"] = partial(self.name, sheet, sheet.domain_at(picked))
            if not sampled:
                return f"{picked:.1f} m", "Not sampled.", buttons
            buttons["Open"] = partial(self._open_scan, float(sheet.hole.middle_m[row]))
            found = sheet.data.intervals[row]
            faults = [RESCAN_REASONS[reason] for reason, flagged in log.flags.items() if flagged[row]]
            words = minerals_line(found) if log.search.is_rock[row] else f"not sampled: {faults[0]}"
            return span(sheet.hole.from_m[row], sheet.hole.to_m[row], sheet.hole.decimals), sentence(words), buttons
        undecided = [contact for contact in log.contacts if not decisions.decision_on(contact)]
        if undecided:
            accepted = f"{counted(len(undecided), 'contact')} accepted"
            buttons["Accept all"] = partial(self._decide, accepted, lambda d: d.accept(*undecided))
        buttons["Export"] = partial(self._navigator.export_hole, sheet.hole.name)
        title = f"{counted(len(log.contacts), 'contact')}, {len(undecided) or 'none'} to decide"
        return title if log.contacts else "No contact at this detail", "Tap a contact or a depth in the log.", buttons

    def _decide(self, message: str, change: Change) -> None:
        assert self.sheet
        self._record(self.sheet.key, change, message)

    def _settle(self, hole: HoleKey, change: Change) -> None:
        """Make a change that needs no undo, and pick nothing."""
        self._record(hole, change, "")
        self.pick(None)

    def _place(self, depth_m: float, contact: Contact | None) -> None:
        assert self.sheet
        depth = number_field("Depth, m", depth_m)
        self._detail.text = "Drag on the log, step or type the depth in metres."

        def follow(*_: object) -> None:
            try:
                self._chart.point_at(depth.number())
            except InputError:
                self._chart.point_at(None)

        def settle() -> None:
            assert self.sheet
            try:
                hole, at_m = self.sheet.hole, depth.number()
                if contact:
                    self._decide(f"Contact moved to {metres(at_m)} m", lambda d: d.move(hole, contact, at_m))
                else:
                    self._decide(f"Contact added at {metres(at_m)} m", lambda d: d.add(hole, at_m))
            except InputError as error:
                self._services.complain(str(error))
            else:
                self.pick(None)

        self._depth, self._chart.moving, self.padding = depth, True, dp(10)
        depth.input.bind(text=follow)
        follow()
        cancel = PushButton("Cancel", partial(self.pick, contact), wide=True)
        step_m = round(float(np.median(self.sheet.hole.to_m - self.sheet.hole.from_m)) / 2, 3)
        self.show(
            self._detail,
            self._spring,
            stepped(depth, step_m),
            Row(cancel, PushButton("Put it here", settle, kind="primary", wide=True), gap=6),
        )

    def _open_scan(self, depth_m: float) -> None:
        sheet = self.sheet
        assert sheet
        place = min(int(sheet.data.scan_middle_m.searchsorted(depth_m - 1e-6)), len(sheet.data.scan_ids) - 1)
        self._navigator.open_scan_by_id(sheet.data.scan_ids[place])

    def _between_samples(self, depth_m: float) -> float:
        assert self.sheet
        hole = self.sheet.hole
        edges_m = np.r_[hole.from_m[1:], hole.to_m[:-1]]
        return float(edges_m[np.abs(edges_m - depth_m).argmin()])
