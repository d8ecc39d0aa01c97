"""Keeping in touch with one handheld: following its state, syncing, and finding it again when it is lost."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from handlens.link.client import Client
from handlens.link.discovery import find_again
from handlens.link.errors import LinkError, NotPairedError, UnreachableError
from handlens.link.keyring import Keyring, Paired
from handlens.link.state import HoleState, State
from handlens.link.sync import sync
from handlens.store import browse
from handlens.store.errors import DamagedError
from handlens.store.scans import ScanStore
from handlens_companion.work.worker import Post, explain

# Short, because a handheld that goes out of range says nothing, and is missed only when a poll runs out.
_POLL_S = 4.0
_RETRY_S = (0.5, 1, 2, 4)
_Reply = TypeVar("_Reply")


class Reach(Enum):
    UNPAIRED = auto()
    CONNECTING = auto()
    CONNECTED = auto()
    OFFLINE = auto()
    REVOKED = auto()


@dataclass(frozen=True)
class Status:
    """How the link stands. `state` is the last heard, even offline, and `progress` the share of a long sync done."""

    reach: Reach = Reach.UNPAIRED
    paired: Paired | None = None
    state: State | None = None
    problem: str = ""
    sync_problem: str = ""
    progress: float | None = None
    synced_at: datetime | None = None
    unsent: int = 0
    synced_change: int | None = None  # the handheld's `last_change`, up to which the tablet has everything

    @property
    def live(self) -> State | None:
        return self.state if self.reach is Reach.CONNECTED else None

    @property
    def hole(self) -> HoleState | None:
        return self.state.hole if self.state else None


class Link:
    """The link to the handheld in use. Call it from the interface's thread, where it calls back too."""

    def __init__(
        self,
        store_path: Path,
        keyring: Keyring,
        post: Post,
        changed: Callable[[], object],
        received: Callable[[], object],
        mend: Callable[[], object],
    ) -> None:
        self.status, self.keyring = Status(), keyring
        self._store_path, self._post, self._changed, self._received = store_path, post, changed, received
        self._mend = mend
        self._watch: _Watch | None = None
        self._commands: dict[threading.Thread, Callable[[str], object]] = {}  # those under way, with their `failed`

    @property
    def busy(self) -> bool:
        return bool(self._commands)

    def command(
        self, call: Callable[[Client], State], then: Callable[[State], object], failed: Callable[[str], object]
    ) -> None:
        """Send a command at once or not at all. If the link is lost first, it fails without waiting."""

        def call_and_catch_up(watch: _Watch) -> State:
            state = call(watch.client)
            # Or a quick second press would answer the prompt from before the first, and be refused.
            watch.catch_up_with(state)
            return state

        self._start(call_and_catch_up, then, failed)

    def ask(
        self, call: Callable[[Client], _Reply], then: Callable[[_Reply], object], failed: Callable[[str], object]
    ) -> None:
        """Put a question to the handheld, as `command` sends a command."""
        self._start(lambda watch: call(watch.client), then, failed)

    def _start(
        self, call: Callable[["_Watch"], _Reply], then: Callable[[_Reply], object], failed: Callable[[str], object]
    ) -> None:
        def finish(outcome: Callable[[], object]) -> None:
            if self._commands.pop(thread, None):
                outcome()

        def run(watch: _Watch) -> None:
            try:
                outcome = partial(then, call(watch))
            except Exception as error:  # whatever it was, the user waits for word of it
                outcome = partial(failed, explain(error))
            self._post(partial(finish, outcome))

        if not (self._watch and self.status.live):
            failed("the handheld is out of reach")
            return
        thread = threading.Thread(target=run, args=[self._watch], daemon=True)
        self._commands[thread] = failed
        thread.start()

    def use(self, paired: Paired | None) -> None:
        if self._watch:
            self._watch.stop()
        self._watch = _Watch(paired, self._store_path, self.keyring, self._tell) if paired else None
        self.status = Status(Reach.CONNECTING, paired) if paired else Status()
        self._changed()

    def sync_soon(self) -> None:
        if self._watch:
            self._watch.hurry()

    def close(self) -> None:
        if self._watch:
            self._watch.stop(wait_s=2)
        self._watch = None

    def _tell(self, watch: "_Watch", **changes: Any) -> None:
        self._post(partial(self._update, watch, **changes))

    def _update(self, watch: "_Watch", *, received: bool = False, damaged: bool = False, **changes: Any) -> None:
        if watch is not self._watch:
            return
        if (status := replace(self.status, **changes)) != self.status:
            self.status = status
            self._changed()
        while self._commands and not status.live:
            self._commands.popitem()[1]("the link was lost: see on the handheld whether it was done")
        if damaged:
            self._mend()
        if received:
            self._received()


class _Watch:
    """Follows a handheld's state on one thread and syncs on another, so that a long sync holds up no prompt."""

    def __init__(self, paired: Paired, store_path: Path, keyring: Keyring, tell: Callable[..., None]) -> None:
        self.client = Client(paired)
        self._store_path, self._keyring, self._tell = store_path, keyring, partial(tell, self)
        self._stopped = self._connected = False
        self._sync_wanted, self._retry_now = threading.Event(), threading.Event()
        self._sync_wanted.set()
        self._told: State | None = None
        self._telling = threading.Condition()
        # A poll cannot be interrupted, and must not keep the app from closing.
        self._syncer = threading.Thread(target=self._keep_synced, daemon=True)
        self._syncer.start()
        threading.Thread(target=self._follow, daemon=True).start()

    def hurry(self) -> None:
        self._sync_wanted.set()
        self._retry_now.set()

    def catch_up_with(self, state: State) -> None:
        """Wait until this state, or a later one, has been told."""

        def caught_up() -> bool:
            return bool(self._told and (self._told.version == state.version or self._told.uptime_s > state.uptime_s))

        with self._telling:
            self._telling.wait_for(caught_up, _POLL_S)

    def stop(self, wait_s: float = 0) -> None:
        self._stopped = True
        self.hurry()
        self._syncer.join(wait_s)

    def _follow(self) -> None:
        state: State | None = None
        failures = 0
        while not self._stopped:
            try:
                state, failures = self._next_state(state), 0
            except NotPairedError as error:
                self._connected = False
                self._tell(reach=Reach.REVOKED, problem=str(error))
                break
            except Exception as error:  # whatever it was, the link must not end with it
                state, self._connected = None, False
                self._retry_now.clear()
                self._tell(reach=Reach.OFFLINE, problem=explain(error))
                self._retry_now.wait(_RETRY_S[min(failures, len(_RETRY_S) - 1)])
                failures += 1
                if failures % 3 == 2:
                    self._look_elsewhere()
        self.client.close()

    def _next_state(self, before: State | None) -> State:
        state = self.client.state(before, _POLL_S)
        if not before and state.time_source is None:
            with suppress(LinkError):  # its scans are then marked as undated, and Connect offers to try again
                state = self.client.give_time()
        self._connected = True
        self._tell(reach=Reach.CONNECTED, state=state, problem="")
        with self._telling:
            self._told = state
            self._telling.notify_all()
        if not before or state.last_change != before.last_change:
            self._sync_wanted.set()
        return state

    def _look_elsewhere(self) -> None:
        with suppress(LinkError, OSError):
            moved = None if self._stopped else find_again(self.client.paired)
            if moved and moved != self.client.paired and not self._stopped:
                self.client = Client(moved)
                self._tell(paired=moved)
                self._keyring.save(moved)

    def _keep_synced(self) -> None:
        retry_s: float | None = None
        while self._sync_wanted.wait(retry_s) or retry_s:
            self._sync_wanted.clear()
            if self._stopped:
                return
            try:
                with ScanStore(self._store_path) as store:
                    self._sync(store)
                retry_s = None
            except Exception as error:  # as above
                retry_s = _RETRY_S[-1]
                problem = "" if isinstance(error, UnreachableError) else explain(error)
                self._tell(progress=None, sync_problem=problem, damaged=isinstance(error, DamagedError))

    def _sync(self, store: ScanStore) -> None:
        key = f"synced with {self.client.paired.fingerprint}"
        last = store.recall(key) or {"at": None, "change": 0}
        try:
            if self._connected:
                change, told = store.last_change(), self._told
                sync(self.client, store, self._progress)
                self._tell(progress=None, sync_problem="", synced_change=told and told.last_change)
                last = {"at": datetime.now(UTC).isoformat(), "change": change}
                store.remember(key, last)
        finally:
            synced_at = last["at"] and datetime.fromisoformat(last["at"])
            self._tell(synced_at=synced_at, unsent=browse.scans_edited_here(store, last["change"]))

    def _progress(self, done: int, total: int) -> None:
        self._tell(progress=done / total if done < total else None, received=True)
