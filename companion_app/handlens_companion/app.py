"""The app: its screens, and the ways from one screen to another."""

import gc
import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kivy.app import App
from kivy.base import EventLoop, ExceptionHandler, ExceptionManager
from kivy.clock import Clock
from kivy.core.window import Window

from handlens.arrays import Ints
from handlens.link.keyring import Paired
from handlens.store import browse
from handlens.store.records import Entry
from handlens.store.repair import check
from handlens_companion.folders import Folders
from handlens_companion.screens.base import Screen, landscape
from handlens_companion.screens.connect.screen import ConnectScreen
from handlens_companion.screens.export import ExportScreen
from handlens_companion.screens.hole.screen import HoleScreen
from handlens_companion.screens.live.screen import LiveScreen
from handlens_companion.screens.opening import Opener
from handlens_companion.screens.scan.screen import ScanScreen
from handlens_companion.screens.scans.screen import ScansScreen
from handlens_companion.screens.shell import Shell, link_summary
from handlens_companion.services import Services
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.fields import ESCAPE_KEY
from handlens_companion.window import fill_screen
from handlens_companion.work import likeness
from handlens_companion.work.drafts import DomainDraft, Draft
from handlens_companion.work.worker import explain

_TABS = {"Live": "live", "Scans": "list", "Hole": "hole", "Open": "open", "Export": "export", "Connect": "link"}
_REFRESH_WHILE_SYNCING_S = 1.5


class CarryOn(ExceptionHandler):
    """Shows an unexpected error as a message, so that a fault in one screen does not end the day's work."""

    def handle_exception(self, exception: BaseException) -> int:
        app = App.get_running_app()
        if not (isinstance(exception, Exception) and app and app.root):
            return int(ExceptionManager.RAISE)
        app.services.complain(explain(exception))
        return int(ExceptionManager.PASS)


class HandlensApp(App):
    """The window's owner: it makes the services and the screens, and is their `Navigator`."""

    title = "Handlens"
    use_kivy_settings = False

    def __init__(self, folders: Folders, interface: str | None = None, files: Sequence[Path] = ()) -> None:
        super().__init__()
        self._dropped = list(files)
        self._open_dropped_later = Clock.create_trigger(self._open_dropped)
        self.services = Services(folders, interface, self._link_changed, self._received)
        self._refresh_later = Clock.create_trigger(lambda _: self.screen.refresh(), _REFRESH_WHILE_SYNCING_S)
        self._tab = "Live"

    def build(self) -> Shell:
        Window.clearcolor, Window.softinput_mode = paint.rgba(theme.PAPER), "below_target"
        Window.bind(size=self._resized, on_keyboard=self._key, on_drop_file=self._drop, on_touch_down=self._touched)
        self.shell = Shell(_TABS, self._press_tab, self.services.messages)
        given = self.services, self
        self.live, self.scans, self.hole = LiveScreen(*given), ScansScreen(*given), HoleScreen(*given)
        self.export, self.connect = ExportScreen(*given), ConnectScreen(*given)
        self.scan = ScanScreen(*given, self.edited)
        self.opener = Opener(*given, self._opening_changed)
        self.shell.arrange(landscape())
        self.go("Live")
        self._link_changed()
        self.services.library.run(lambda store: (self.services.last_used(store), bool(store.newest())), self._start)
        self.services.library.run(self.services.drafts.recall, self._go_on_typing)
        self.services.errands.run(check)
        gc.freeze()  # or each full collection walks all of Kivy and scipy, and stalls the screen for that long
        return self.shell

    def run(self) -> None:
        ExceptionManager.add_handler(CarryOn())
        EventLoop.bind(on_start=self._loop_started)
        try:
            super().run()
        finally:
            self.on_stop()

    def open_settings(self, *_: object) -> bool:
        """Keep Kivy's own panel from opening at F1 or the menu key."""
        return False

    def on_pause(self) -> bool:
        self.hole.save()
        self.services.drafts.save()
        return True

    def on_resume(self) -> None:
        self.services.link.sync_soon()

    def on_stop(self) -> None:
        """Save what is unsaved, and stop the threads. Kivy may call it twice."""
        Window.unbind(size=self._resized, on_keyboard=self._key, on_drop_file=self._drop, on_touch_down=self._touched)
        self._refresh_later.cancel()
        self.opener.stop()
        self.on_pause()
        self.services.close()

    def go(self, tab: str) -> None:
        self._tab = tab
        self._show(getattr(self, tab.lower()))

    def back(self) -> None:
        self.go(self._tab)

    def open_scan(self, rows: Ints, place: int) -> None:
        self.scan.open(rows, place)
        self._show(self.scan)

    def open_scan_by_id(self, scan_id: str) -> None:
        self.services.library.run(
            lambda store: browse.find_around(store, scan_id), lambda found: self.open_scan(*found)
        )

    def open_hole(self, name: str, depth_m: float | None = None) -> None:
        self.hole.open(name, depth_m)
        self.go("Hole")

    def list_hole(self, name: str) -> None:
        self.scans.show_hole(name)
        self.go("Scans")

    def list_all(self) -> None:
        self.scans.show_all()
        self.go("Scans")

    def open_files(self) -> None:
        self.opener.choose()

    def find_like(self, entry: Entry) -> None:
        self.scans.show_like(entry)
        self.go("Scans")

    def export_hole(self, name: str) -> None:
        self.services.hole_in_view = name
        self.go("Export")

    def edited(self) -> None:
        self.services.link.sync_soon()
        self.screen.refresh()

    def _loop_started(self, _: object) -> None:
        # From now on it ends between frames: an exception could strike in the middle of an edit.
        signal.signal(signal.SIGTERM, lambda *_: setattr(EventLoop, "quit", True))
        fill_screen()

    def _press_tab(self, tab: str) -> None:
        self.open_files() if tab == "Open" else self.go(tab)

    def _start(self, recalled: tuple[Paired | None, bool]) -> None:
        paired, has_scans = recalled
        self.services.link.use(paired)
        if not paired:
            self.go("Scans" if has_scans else "Connect")
        self._open_dropped()

    def _touched(self, *_: object) -> None:
        self.opener.stay()

    def _drop(self, _window: object, name: bytes, *_: object) -> None:
        """Gather the files of one drop, which Kivy hands over one at a time."""
        self._dropped.append(Path(os.fsdecode(name)))
        self._open_dropped_later()

    def _open_dropped(self, *_: object) -> None:
        if self._dropped:
            self.opener.open(self._dropped)
            self._dropped = []

    def _opening_changed(self, is_busy: bool) -> None:
        self.shell.show_below(self.opener if is_busy else None)
        if not is_busy:
            self._received()

    def _go_on_typing(self, draft: Draft | None) -> None:
        if isinstance(draft, DomainDraft):
            self.hole.resume(draft)
        elif draft:
            self.scan.resume(draft)

    def _show(self, screen: Screen) -> None:
        Window.release_all_keyboards()
        self.screen = screen
        self.shell.show(screen, self._tab)
        screen.arrange()
        screen.refresh()

    def _resized(self, *_: object) -> None:
        self.shell.arrange(landscape())
        self.screen.arrange()

    def _key(self, window: Any, key: int, _scancode: int, _letter: str | None, modifiers: list[str]) -> bool:
        if dialog := next((child for child in window.children if isinstance(child, Dialog)), None):
            dialog.press_key(key, modifiers)
        elif key == ESCAPE_KEY and self.screen is self.scan:
            self.back()
        elif key == ord("o") and "ctrl" in modifiers:
            self.open_files()
        return key == ESCAPE_KEY

    def _link_changed(self) -> None:
        self.shell.pill.change(*link_summary(self.services.link.status))
        self.screen.link_changed()

    def _received(self) -> None:
        if self.screen is self.live:
            self.services.hole_in_view = None  # so Export offers the hole that is being scanned
        if self.services.link.status.progress is None:
            self.screen.refresh()
            self.services.errands.run(likeness.index_some, replaces=likeness)
        else:
            self._refresh_later()
