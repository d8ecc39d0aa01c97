"""A thread that does jobs in turn, with its own connection to the store, and hands the results to the interface."""

import logging
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from handlens.errors import HandlensError
from handlens.store.errors import DamagedError
from handlens.store.scans import ScanStore

Result = TypeVar("Result")
# Runs a function on the interface's thread, soon.
Post = Callable[[Callable[[], object]], object]
# Holds the labels of 50,000 scans, which each letter of a search reads again. Only what is read is taken.
_CACHE_KIB = 48_000
_log = logging.getLogger(__name__)


class Worker:
    """Runs jobs on the store in turn, on its own thread. Call it from the interface's thread only.

    A job that meets damage is done once more if `mend` says that the store is now sound.
    """

    def __init__(self, store_path: Path, post: Post, report: Callable[[str], object], mend: Callable[[], bool]) -> None:
        self._store_path, self._post, self._report, self._mend = store_path, post, report, mend
        self._thread = ThreadPoolExecutor(1)
        self._pending: set[Future[Any]] = set()
        self._newest: dict[Hashable, Future[Any]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def run(
        self,
        job: Callable[[ScanStore], Result],
        then: Callable[[Result], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
        *,
        replaces: Hashable = None,
        may_repeat: bool = True,
    ) -> None:
        """Queue a job, and give its result to `then`. It cancels any waiting job with the same `replaces`."""
        if replaces in self._newest:
            self._newest[replaces].cancel()
        future = self._thread.submit(lambda: job(self._store))
        self._pending.add(future)
        if replaces is not None:
            self._newest[replaces] = future
        again = partial(self.run, job, then, failed, may_repeat=False) if may_repeat else None
        deliver = partial(self._deliver, future, then, failed or self._report, again)
        future.add_done_callback(lambda _: self._post(deliver))

    def release(self) -> None:
        """Finish the waiting jobs and close the store, which the next job opens again."""
        self._thread.submit(lambda: "_store" in vars(self) and vars(self).pop("_store").close()).result()

    def close(self) -> None:
        """Stop the thread, after writing any edit that is still waiting."""
        for future in self._newest.values():
            future.cancel()
        self.release()
        self._thread.shutdown()
        self._pending.clear()

    @cached_property
    def _store(self) -> ScanStore:
        store = ScanStore(self._store_path)
        store.query(f"PRAGMA cache_size = -{_CACHE_KIB}")
        return store

    def _deliver(
        self,
        future: Future[Any],
        then: Callable[[Any], object],
        failed: Callable[[str], object],
        again: Callable[[], None] | None,
    ) -> None:
        if future not in self._pending:
            return
        self._pending.remove(future)
        if future.cancelled():
            return
        if isinstance(error := future.exception(), DamagedError) and again and self._mend():
            again()
        elif error:
            failed(explain(error))
        else:
            then(future.result())


def explain(error: BaseException) -> str:
    if isinstance(error, HandlensError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"cannot use {error.filename}: {error.strerror.lower()}" if error.filename else error.strerror
    _log.error("unexpected failure", exc_info=error)
    return f"that failed unexpectedly ({type(error).__name__}: {error}). Your scans are unchanged"
