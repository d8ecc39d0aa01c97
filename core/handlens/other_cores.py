"""Sharing a long stream of work with other processes, in order and in constant memory."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from typing import Any, TypeVar

from handlens.errors import HandlensError

# Each helper takes about 150 MB, and this process cannot read fast enough for many more.
_MOST_HELPERS = 3
_WAITING_PER_HELPER, _MOST_UNSENT = 2, 12
# An item's many small objects all go when it is done, so that looking for cycles among them is time lost.
_OBJECTS_PER_COLLECTION = 100_000
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_job: Callable[[Any], Any]  # in a helper


def map_on_all_cores(job: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Yield the job's result for each item. This process takes the items that its helpers have no time for.

    The job, the items and the results must all pickle.
    """
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if not (helpers := min((os.cpu_count() or 1) - 1, _MOST_HELPERS)):
        yield from map(job, items)
        return
    try:
        with ProcessPoolExecutor(helpers, get_context("spawn"), _start_helper, (job,)) as pool:
            yield from _shared(job, items, pool, helpers * _WAITING_PER_HELPER)
    except BrokenExecutor as error:
        raise HandlensError("a process that shared the work was stopped, perhaps for want of memory") from error


def _shared(job: Callable[[_Item], _Result], items: Iterable[_Item], pool: Executor, room: int) -> Iterator[_Result]:
    unsent: deque[Future[_Result]] = deque()
    for item in items:
        if sum(not result.done() for result in unsent) < room:
            unsent.append(pool.submit(_run_job, item))
        else:
            unsent.append(Future())
            unsent[-1].set_result(job(item))
        while unsent and (unsent[0].done() or len(unsent) > _MOST_UNSENT):
            yield unsent.popleft().result()
    yield from (result.result() for result in unsent)


def _start_helper(job: Callable[[Any], Any]) -> None:
    global _job
    _job = job
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to report, once
    threading.Thread(target=_end_with_the_command, daemon=True).start()


def _end_with_the_command() -> None:
    """A pool's processes would otherwise wait for ever, once the command has been killed."""
    if command := parent_process():
        command.join()
        os._exit(1)


def _run_job(item: object) -> Any:
    return _job(item)
