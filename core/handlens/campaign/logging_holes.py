"""Logging every hole of a campaign's sources, on all of the computer's cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path

from handlens.campaign.logged_hole import LoggedHole, Method, log_for_campaign
from handlens.errors import HandlensError, describe_error
from handlens.formats.holes import open_holes
from handlens.formats.options import ReadOptions
from handlens.holes.hole import Hole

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

    # Processes start only when they are first given work. A forked one would inherit the runtime's threads.
    with ProcessPoolExecutor(workers, get_context("spawn"), _Worker.start, (method,)) as pool:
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


def _tasks(sources: Sequence[Path], options: ReadOptions, failures: list[str]) -> Iterator[tuple[str, _Load, int]]:
    """Yield each hole's label and loader, and the number of holes if each source still to be opened has one."""
    names = dict[str, Path]()
    for place, source in enumerate(sources, 1):
        try:
            holes = deque(open_holes(source, options=options))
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
        cls.method = method

    @classmethod
    def log(cls, label: str, load: _Load) -> LoggedHole | str:
        return _log(label, load, cls.method)
