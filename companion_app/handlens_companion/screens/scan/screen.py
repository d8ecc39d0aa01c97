"""One scan: its curves, its answer, and the geologist's labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from kivy.core.window import Window
from kivy.metrics import dp

from handlens.arrays import Ints
from handlens.store import browse
from handlens.store.records import Entry, Scan
from handlens.store.scans import ScanStore
from handlens_companion.screens import answer
from handlens_companion.screens.base import Screen, heading, landscape
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scan import cards, edits
from handlens_companion.screens.scan.plot import ScanPlot
from handlens_companion.services import Services
from handlens_companion.widgets.controls import icon_button
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.layout import Column, Row, Scroll
from handlens_companion.wording import counted
from handlens_companion.work.drafts import ScanDraft
from handlens_companion.work.editing import Edited, edit_scan

_NEIGHBOURS = 30
_WITHOUT_CARDS_DP = 420  # the height of the frame and of a plot that can still be read


class ScanScreen(Screen):
    """The screen of one scan. It steps through the `rows` of the list that it was opened from."""

    def __init__(self, services: Services, navigator: Navigator, edited: Callable[[], object]) -> None:
        super().__init__(services, navigator)
        self._edited = edited
        self.scan: Scan | None = None
        self.plot = ScanPlot(self._choose_overlay, services.messages.say)
        self._rows: Ints = np.zeros(0, int)
        self._place = 0
        self._title = heading("")
        self._previous = icon_button("Previous scan", "up", partial(self._step, -1))
        self._next = icon_button("Next scan", "down", partial(self._step, 1))
        self.header.show(icon_button("Back", "back", navigator.back, "bare"), self._title, self._previous, self._next)
        self._side = Scroll()

    def open(self, rows: Ints, place: int) -> None:
        self._rows, self._place, self.scan = rows, place, None
        self._side.scroll_y = 1

    def arrange(self) -> None:
        self.split(self.plot, self._side, min(0.4 * Window.height, Window.height - dp(_WITHOUT_CARDS_DP)))
        self._show()

    def refresh(self) -> None:
        row = self._rows[self._place : self._place + 1]
        self.services.library.run(lambda store: store.scan(*browse.ids_of(store, row)), self._loaded, replaces=self)

    def resume(self, draft: ScanDraft) -> None:
        def reopen(entry: Entry) -> None:
            seen = replace(entry, note=draft.note_seen) if "Note" in draft.typed else entry
            edits.edit_labels(seen, partial(self.save, seen), self.services.drafts, draft.typed)

        self.navigator.open_scan_by_id(draft.scan_id)
        self.services.library.run(lambda store: store.entry(draft.scan_id), reopen)

    def save(self, entry: Entry, message: str, labels: dict[str, Any], dialog: Dialog | None = None) -> None:
        def saved(edited: Edited) -> None:
            if dialog:
                dialog.close()
            self._edited()
            undo = "Undo", partial(self.save, edited.entry, "", edited.undo)
            if edited.overlapped:
                words = f"{edited.entry.place} now shares its depths with {counted(edited.overlapped, 'other scan')}."
                self.services.messages.say(words, problem=True, action=undo)
            elif message:
                self.services.messages.say(message, action=undo)

        if dialog:
            dialog.wait()
        self.services.library.run(lambda store: edit_scan(store, entry, labels), saved, dialog.fail if dialog else None)

    def _tag(self, scan: Scan, tag: str, on: bool) -> None:
        # Told as one change, so that a second tag pressed before the screen catches up keeps the first.
        self.save(replace(scan, tags=() if on else (tag,)), "", {"tags": [tag] if on else []})

    def _step(self, by: int) -> None:
        self._place = int(np.clip(self._place + by, 0, len(self._rows) - 1))
        self.refresh()

    def _loaded(self, scan: Scan) -> None:
        before, self.scan = self.scan, scan
        # Rebuilding under a finger would lose its press, and most changes to the store are to other scans.
        if not before or _labels(before) != _labels(scan):
            self._show()

    def _show(self) -> None:
        self._previous.disabled, self._next.disabled = self._place == 0, self._place == len(self._rows) - 1
        self.plot.opacity = self._side.opacity = 1 if self.scan else 0
        self._side.disabled = not self.scan
        self._title.text = str(self.scan.place) if self.scan else ""
        if not (scan := self.scan):
            return
        self.plot.draw(scan)
        save = partial(self.save, scan)
        urgent = cards.urgent(scan, save)
        found = [cards.minerals(scan, save), *answer.warnings(scan), *cards.grades(scan)]
        indices = cards.indices(scan, partial(self.navigator.find_like, scan))
        labels = cards.labels(scan, save, partial(self._tag, scan), self.services.drafts)
        details = cards.details(scan, self.navigator.open_hole)
        if landscape():
            self._side.show(*urgent, *found, labels, indices, details)
        else:
            column = partial(Column, pos_hint={"top": 1})
            self._side.show(*urgent, Row(column(*found, indices), column(labels, details)))

    def _choose_overlay(self) -> None:
        places = np.argsort(abs(np.arange(len(self._rows)) - self._place), kind="stable")[1 : _NEIGHBOURS + 1]
        rows = self._rows[places]

        def read(store: ScanStore) -> list[Scan]:
            return [store.scan(scan_id) for scan_id in browse.ids_of(store, rows)]

        if self.scan:
            self.services.library.run(read, partial(self.plot.offer_overlays, self.scan))


def _labels(scan: Scan) -> dict[str, Any]:
    return {name: value for name, value in vars(scan).items() if name != "measurement"}
