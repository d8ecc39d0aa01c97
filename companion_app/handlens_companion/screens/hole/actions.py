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
from handlens_companion.screens.hole.lists import Rejected, advice_words
from handlens_companion.screens.hole.naming import Change, NamingDialog, likely_names, naming
from handlens_companion.screens.hole.terms import explain_words, has_terms
from handlens_companion.screens.live.holes import ask_to_rescan
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton, icon_button, share_width
from handlens_companion.widgets.dialogs import HAS_KEYS
from handlens_companion.widgets.fields import Field, number_field, stepped
from handlens_companion.widgets.layout import Card, Row, Text
from handlens_companion.wording import counted, index_value, minerals_line, sentence
from handlens_companion.work.holes import Sheet
from handlens_companion.work.log_tracks import index_name

# Takes a hole, the change to its decisions, and a message that offers to undo it.
Decide = Callable[[HoleKey, Change, str], object]
_QUICK_NAMES = 3


class HoleActions(Card):
    """Describes what is `picked`, with buttons for it: a contact, a rejected one, a domain, advice or a depth."""

    picked: Any = ObjectProperty(None, allownone=True, force_dispatch=True)

    def __init__(
        self,
        services: Services,
        navigator: Navigator,
        chart: StripLog,
        decide: Decide,
        load_codes: Callable[[], object],
    ) -> None:
        super().__init__(gap=4, pad=10)
        self.sheet: Sheet | None = None
        self._services, self._navigator, self._chart, self._record = services, navigator, chart, decide
        self._load_codes = load_codes
        self.steps = False  # whether it offers the next domain or contact, as it does where no list is in view
        self._depth: Field | None = None  # while a contact is being placed
        self._title = Text("", theme.BODY + 1, bold=True)
        self._detail = Text("", theme.BODY - 2, theme.MUTED)
        self._close = icon_button("Close", "close", partial(self.pick, None), "bare")
        self._help = icon_button("Explain", "help", self._explain, "bare")
        self._next = icon_button("Next", "down", self._pick_next, "bare")
        self._head, self._buttons, self._spring = Row(gap=0), Row(gap=6), Widget(size_hint_min_y=0)

    def pick(self, picked: Any) -> None:
        self.picked, self._depth, self._chart.moving = picked, None, False
        if isinstance(picked, Domain | Advice):
            self._chart.point_at((picked.from_m + picked.to_m) / 2)
        else:
            self._chart.point_at(getattr(picked, "depth_m", picked))
        self.update()

    def touched(self, depth_m: float, found: Contact | Domain | None) -> None:
        """Pick what was tapped on the strip log, or move the contact that is being placed."""
        if not (self.sheet and self.sheet.log):
            return
        if self._depth:
            self._depth.input.text = metres(self._between_samples(depth_m))
        else:
            self.pick(found or depth_m)

    def name(self, sheet: Sheet, domain: Domain, typed: str | None = None) -> None:
        dialog = NamingDialog(
            sheet, domain, self._services.drafts, partial(self._give, sheet, domain), self._load_codes
        )
        if typed is not None:
            dialog.name.input.text = typed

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
        first = next(iter(buttons), "")
        if isinstance(picked, Domain):  # a name stands out only if it is suggested
            unit = sheet.unit_of(picked)[0]
            first = unit.name if unit and unit.name in buttons else "Name"
        actions = [
            PushButton(text, action, kind="primary" if text == first else "plain", wide=True, size_dp=theme.BODY - 1)
            for text, action in buttons.items()
        ]
        share_width(actions)
        in_log = isinstance(picked, Contact | Domain)
        explained = in_log and has_terms(self._detail.text) and self._help
        self._head.show(
            self._title, explained, in_log and self.steps and self._next, picked is not None and self._close
        )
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
            return span(picked.from_m, picked.to_m, log.decimals), sentence(advice_words(sheet, picked)), buttons
        if isinstance(picked, Domain):
            return self._describe_domain(sheet, picked)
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
        return (
            title if log.contacts else "No contact at this detail",
            "Tap a contact to decide on it, a domain to name it, or a heading for its meaning.",
            buttons,
        )

    def _describe_domain(self, sheet: Sheet, domain: Domain) -> tuple[str, str, dict[str, Callable[[], object]]]:
        """Its buttons are the likeliest names, as many as there is room for, and one for any other."""
        assert sheet.log
        unit, room = sheet.unit_of(domain)[0], self.width - dp(110)
        in_use = {named.name for one in filter(None, (sheet, sheet.neighbour)) for named in one.choices.decisions.names}
        buttons: dict[str, Callable[[], object]] = {}
        for code in likely_names(sheet, domain)[: _QUICK_NAMES * (not domain.name)]:
            room -= max(paint.text_width(code.code, theme.BODY - 1, True) + dp(36), dp(60))
            if room >= 0 and (sheet.codes or code.code in in_use):
                buttons[code.code] = partial(self._give, sheet, domain, code.code)
        buttons["Name"] = partial(self.name, sheet, domain)
        detail = f"{counted(domain.samples, 'sample')}, {domain.label}."
        if unit:
            detail += f" Unit {unit.code}" + (
                f", named {unit.name} elsewhere." if unit.name and not domain.name else "."
            )
        return (
            " · ".join(filter(None, [span(domain.from_m, domain.to_m, sheet.log.decimals), domain.name])),
            detail,
            buttons,
        )

    def _give(self, sheet: Sheet, domain: Domain, name: str) -> None:
        assert sheet.log
        where = span(domain.from_m, domain.to_m, sheet.log.decimals)
        self._record(sheet.key, naming(sheet, domain, name), f"{where} named {name}" if name else f"{where} unnamed")
        self.pick(None)

    def _explain(self) -> None:
        found = self.picked.answer if isinstance(self.picked, Domain) else None
        indices = (
            [f"{index_name(name)} {index_value(name, value)}" for name, value in found.scalars.items()] if found else []
        )
        explain_words(self._title.text, self._detail.text, [f"Median indices: {', '.join(indices)}."] * bool(indices))

    def _pick_next(self) -> None:
        assert self.sheet
        assert self.sheet.log
        log = self.sheet.log
        in_turn = [*(one for pair in zip(log.domains, log.contacts, strict=False) for one in pair), log.domains[-1]]
        self.pick(in_turn[(in_turn.index(self.picked) + 1) % len(in_turn)])

    def _decide(self, message: str, change: Change) -> None:
        assert self.sheet
        self._record(self.sheet.key, change, message)

    def _settle(self, hole: HoleKey, change: Change) -> None:
        """Make a change that needs no undo, and pick nothing."""
        self._record(hole, change, "")
        self.pick(None)

    def _place(self, depth_m: float, contact: Contact | None) -> None:
        assert self.sheet
        depth = number_field("Depth, m", round(depth_m, 3))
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
                    self._decide(f"Contact moved to {metres(at_m, 3)} m", lambda d: d.move(hole, contact, at_m))
                else:
                    self._decide(f"Contact added at {metres(at_m, 3)} m", lambda d: d.add(hole, at_m))
            except InputError as error:
                self._services.complain(str(error))
            else:
                self.pick(None)

        self._depth, self._chart.moving, self.padding = depth, True, dp(10)
        depth.input.bind(text=follow, on_text_validate=lambda _: settle())
        follow()
        cancel = PushButton("Cancel", partial(self.pick, contact), wide=True)
        step_m = round(float(np.median(self.sheet.hole.to_m - self.sheet.hole.from_m)) / 2, 3)
        self.show(
            self._detail,
            self._spring,
            stepped(depth, step_m),
            Row(cancel, PushButton("Put it here", settle, kind="primary", wide=True), gap=6),
        )
        if HAS_KEYS:
            depth.take_keys()

    def _open_scan(self, depth_m: float) -> None:
        sheet = self.sheet
        assert sheet
        place = min(int(sheet.data.scan_middle_m.searchsorted(depth_m - 1e-6)), len(sheet.data.scan_ids) - 1)
        self._navigator.open_scan_by_id(sheet.data.scan_ids[place])

    def _between_samples(self, depth_m: float) -> float:
        assert self.sheet
        hole = self.sheet.hole
        edges_m = np.r_[hole.from_m[1:], hole.to_m[:-1]]
        return round(float(edges_m[np.abs(edges_m - depth_m).argmin()]), min(hole.decimals, 3))
