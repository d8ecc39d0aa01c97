"""Keeping the handheld's store sound: it is checked, repaired when damage is met, and known if it has gone back."""

import json
import os
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from handlens.errors import describe_error
from handlens.files import whole_text_file
from handlens.store.backup import add_from, back_up
from handlens.store.errors import DamagedError, StoreError
from handlens.store.owner import OWNER, RESTORED, machine_of, part_from_owner
from handlens.store.repair import check, repair
from handlens.store.scans import ScanStore
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.fieldwork.progress import Progress

_Result = TypeVar("_Result")
BOOKMARK_NAME, _BOOKMARK_FORMAT = "bookmark.json", 1
# More than a handheld scans between two backups. Numbers that are skipped cost nothing, and repeated ones mix up bags.
NUMBERS_SKIPPED = 1000
_WAIT_FOR_CHECK_S, _SMALL_STORE_BYTES = 2.0, 10_000_000


class Keeper:
    """Owns the handheld's store and logbook. `news` holds the titles and texts that its user has yet to be shown.

    A bookmark beside the store repeats its origin, its last number and the logbook's progress. It outlasts damage to
    the store, and shows when an older copy has taken the store's place.
    """

    def __init__(
        self,
        path: Path,
        sample_prefix: str = "S",
        heartbeat: Callable[[], None] = lambda: None,
        *,
        has_bookmark: bool = True,
    ) -> None:
        self._lent: ScanStore | None = None
        self.news: list[tuple[str, str]] = []
        self._path, self._heartbeat, self._lock = path, heartbeat, threading.Lock()
        self._has_bookmark, self._bookmark = has_bookmark, self._read_bookmark() if has_bookmark else {}
        self._checker, self._is_closing = ThreadPoolExecutor(1, "check"), False
        self._tended_at, self._check = -1, self._checker.submit(lambda: None)
        try:
            self.logbook = self._open(sample_prefix)
        except DamagedError:
            self._replace_store()
            self.logbook = self._open(sample_prefix)
        self.store = self.logbook.store
        self.mending(self._follow_bookmark)
        # A season's store takes a minute to read on a Pi, so only a small one is waited for.
        self._check = self._checker.submit(self._check_whole_store)
        wait([self._check], _WAIT_FOR_CHECK_S if path.stat().st_size < _SMALL_STORE_BYTES else 0)
        self.tend()

    def mending(self, work: Callable[[], _Result]) -> _Result:
        """Do work on the store. If it meets damage, repair the store and do it again."""
        try:
            return work()
        except DamagedError:
            self.repair()
            return work()

    @contextmanager
    def borrowed(self) -> Iterator[ScanStore]:
        """A second connection to the store, for a moment's use by another thread. A repair waits for it."""
        with self._lock:
            self._lent = self._lent or ScanStore(self._path)
            yield self._lent

    def tend(self) -> None:
        """Between presses: act on the check's verdict, move the bookmark, and empty the write-ahead log."""
        if self._check.done() and isinstance(self._check.exception(), DamagedError):
            try:
                self.repair()
            except (OSError, StoreError) as error:
                self.news.append(("Store damaged", f"It could not be repaired: {describe_error(error)}."))
        with suppress(OSError, StoreError):  # on a full disk, the next press says so
            self.mending(self._move_bookmark)

    def repair(self) -> None:
        self._stop_checking()
        with self._lock:
            self._close_connections()
            try:
                self._replace_store()
            finally:
                self.store.open()
        self._tended_at = -1
        self.logbook.catch_up()
        self._follow_bookmark(is_repaired=True)

    def back_up(self, out: Path) -> int:
        with self._beating():
            scans = self.mending(lambda: back_up(self.store, out))
            os.sync()  # the file's name too, before the stick is pulled
        return scans

    def restore(self, backup: Path) -> int:
        """Add a backup's records, and return how many scans were new."""
        with self._beating():
            added = self.mending(lambda: add_from(self.store, backup, restoring=True))
        self.logbook.reload()
        self._follow_bookmark()
        return added

    def close(self) -> None:
        self._stop_checking()
        self._checker.shutdown()
        with self._lock:
            self._close_connections()

    def _close_connections(self) -> None:
        for store in filter(None, (self._lent, self.store)):
            store.close()
        self._lent = None

    def _open(self, sample_prefix: str) -> Logbook:
        with self._beating():  # a migration may take minutes
            store = ScanStore(self._path)
        try:
            return Logbook(store, sample_prefix)
        except BaseException:
            store.close()
            raise

    def _replace_store(self) -> None:
        # A handheld goes on even if nothing is left of its store. A file that the demo was given may be anything.
        origin = self._bookmark.get("origin", str(uuid.uuid4())) if self._has_bookmark else None
        with self._beating():
            repaired = repair(self._path, origin)
        self.news.append(("Store repaired", f"The card had damaged it. {repaired} Back up, and change the card soon."))

    def _check_whole_store(self) -> None:
        with ScanStore(self._path) as store, store.reading() as connection:
            connection.set_progress_handler(lambda: self._is_closing, 1000)
            connection.execute("PRAGMA cache_size = 50")  # it reads each page once
            check(store)

    def _stop_checking(self) -> None:
        self._is_closing = True
        self._check = self._checker.submit(lambda: None)
        self._check.result()
        self._is_closing = False

    def _follow_bookmark(self, *, is_repaired: bool = False) -> None:
        """Go on from the bookmark if the store is behind it, so that no number or depth is given out twice."""
        store, bookmark = self.store, self._bookmark
        restored_from, owner = store.recall(RESTORED), store.recall(OWNER)
        # Without this store's bookmark, nothing says how far its handheld had got.
        may_be_behind = (restored_from or (owner and store.origin)) not in (None, bookmark.get("origin"))
        if self._has_bookmark and part_from_owner(store):
            self.logbook.start_hand_samples(self.logbook.progress.next_sample)
            self.news.append(("Another handheld", "This store was another's. Its holes and this one's stay apart."))
        if bookmark.get("origin") == store.origin:
            is_behind = bookmark["last_sequence"] > store.last_sequence()
            if is_behind or (bookmark["progress"] and not self.logbook.is_saved):
                store.become(store.origin, max(bookmark["last_sequence"], store.last_sequence()))
                self.logbook.go_on_from(Progress.from_dict(bookmark["progress"]))
            if is_behind and not (is_repaired or self.news):
                words = "It lacks the latest scans, which a sync brings back. Numbers and depths go on as they were."
                self.news.append(("Older store", words))
        elif bookmark and not store.count():  # a new store, on a handheld whose samples are already numbered
            self.logbook.start_hand_samples(bookmark["progress"]["next_sample"])
        with store.writing():
            self.logbook.catch_up(scans_returned=bool(restored_from))
            if self._has_bookmark and may_be_behind:
                self._skip_ahead()
            if restored_from:
                store.remember(RESTORED, None)

    def _skip_ahead(self) -> None:
        """For a store from another card, which may lack any number of later scans."""
        self.store.become(self.store.origin, self.store.last_sequence() + NUMBERS_SKIPPED)
        self.logbook.skip_ahead(NUMBERS_SKIPPED)
        words = (
            f"Sample numbers have gone up by {NUMBERS_SKIPPED}, so that none is used twice. Sync, and check the depth."
        )
        self.news.append(("Store restored", words))

    def _move_bookmark(self) -> None:
        store = self.store
        now = {
            "origin": store.origin,
            "last_sequence": store.last_sequence(),
            "progress": asdict(self.logbook.progress),
        }
        if self._has_bookmark and now != self._bookmark:
            with whole_text_file(self._path.with_name(BOOKMARK_NAME)) as file:
                json.dump({"format": _BOOKMARK_FORMAT} | now, file)
            self._bookmark = now
            if store.recall(OWNER) != (owner := {"machine": machine_of(self._path), "origin": store.origin}):
                store.remember(OWNER, owner)
        if (change := store.last_change()) != self._tended_at and store.empty_log():
            self._tended_at = change

    def _read_bookmark(self) -> dict[str, Any]:
        """The bookmark, or nothing if there is none or it is damaged too."""
        try:
            saved = json.loads(self._path.with_name(BOOKMARK_NAME).read_bytes())
            Progress.from_dict(saved["progress"])
            return {
                "origin": str(saved["origin"]),
                "last_sequence": int(saved["last_sequence"]),
                "progress": saved["progress"],
            }
        except (KeyError, OSError, TypeError, ValueError):
            return {}

    @contextmanager
    def _beating(self) -> Iterator[None]:
        """Tell the watchdog that the handheld is alive, during work that may outlast its patience."""
        done = threading.Event()

        def beat() -> None:
            while not done.wait(1):
                self._heartbeat()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            done.set()
