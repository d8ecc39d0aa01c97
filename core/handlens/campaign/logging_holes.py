"""Logging every hole of a campaign's sources, on all of the computer's cores."""

import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path

from handlens.campaign.logged_hole import LoggedHole, Method, log_for_campaign
from handlens.errors import HandlensError, describe_error
from handlens.formats.holes import is_store, open_holes
from handlens.formats.options import ReadOptions
from handlens.holes.hole import Hole
from handlens.store.repair import despite_damage
from handlens.store.scans import ScanStore

# It is told how many holes are done, and how many there are thought to be.
Progress = Callable[[int, int], object]
# Starting the other processes takes as long as logging this many holes.
_HOLES_BEFORE_WORKERS = 8
_HOLES_AHEAD_PER_WORKER = 3
_Load = Callable[[], Hole]


@dataclass
class LoggedHoles:
    holes: list[LoggedHole] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def log_holes(
    sources: Sequence[Path], method: Method, options: ReadOptions, workers: int, progress: Progress
) -> LoggedHoles:
    """Log the holes in their order. One that cannot be used gets a line in `failures`, and the rest go on."""
    found, waiting, done = LoggedHoles(), deque[Future[LoggedHole | str]](), 0

    def collect(result: LoggedHole | str, expected: int) -> None:
        nonlocal done
        found.failures.append(result) if isinstance(result, str) else found.holes.append(result)
        progress(done := done + 1, expected)

    with _pool(workers, method) as pool:
        expected = 0
        for label, load, expected in _tasks(sources, options, found.failures):
            if not waiting and (workers == 1 or expected <= _HOLES_BEFORE_WORKERS):
                collect(_log(label, load, method), expected)
                continue
            waiting.append(pool.submit(_Worker.log, label, load))
            if len(waiting) > _HOLES_AHEAD_PER_WORKER * workers:
                collect(waiting.popleft().result(), expected)
        for future in waiting:
            collect(future.result(), expected)
    return found


@contextmanager
def _pool(workers: int, method: Method) -> Iterator[ProcessPoolExecutor]:
    # Processes start only when they are first given work. A forked one would inherit the runtime's threads.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _Worker.start, (method,))
    try:
        yield pool
    except BrokenExecutor as error:
        raise HandlensError(
            "a process that logs holes was ended, perhaps for lack of memory; nothing was written"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _tasks(sources: Sequence[Path], options: ReadOptions, failures: list[str]) -> Iterator[tuple[str, _Load, int]]:
    """Yield each hole's label and loader, and the number of holes if each source still to be opened has one."""
    names = dict[str, Path]()
    for place, source in enumerate(sources, 1):
        try:
            # A store may hold only surface samples.
            is_empty = is_store(source) and not despite_damage(source, ScanStore.hole_names, lambda _: None)
            holes = deque(() if is_empty else open_holes(source, options=options))
        except HandlensError as error:
            failures.append(describe_error(error))
            continue
        while holes:
            name, load = holes.popleft()
            label = str(source) if name == source.stem else f"{source}, hole {name}"
            if name in names:
                failures.append(f"{label}: {names[name]} has a hole of this name too; rename one of them")
                continue
            names[name] = source
            yield label, load, len(names) + len(holes) + len(sources) - place


def _log(label: str, load: _Load, method: Method) -> LoggedHole | str:
    try:
        return log_for_campaign(load(), method)
    except (HandlensError, OSError) as error:
        return f"{label}: {describe_error(error)}"


class _Worker:
    """A worker process, which is sent the model once and not with every hole."""

    method: Method

    @classmethod
    def start(cls, method: Method) -> None:
        # Ctrl-C reaches every process, and the main one answers for all.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        cls.method = method

    @classmethod
    def log(cls, label: str, load: _Load) -> LoggedHole | str:
        return _log(label, load, cls.method)
