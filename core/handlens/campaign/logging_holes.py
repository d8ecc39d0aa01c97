"""Logging every hole of a campaign's sources, on all of the computer's cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from handlens.campaign.logged_hole import LoggedHole, Method, log_for_campaign
from handlens.errors import HandlensError, describe_error
from handlens.formats.holes import is_store, open_holes
from handlens.formats.options import ReadOptions
from handlens.holes.hole import Hole
from handlens.other_cores import map_on_all_cores
from handlens.store.repair import despite_damage
from handlens.store.scans import ScanStore

# It is told how many holes are done, and how many there are thought to be.
Progress = Callable[[int, int], object]
# Starting the other processes takes as long as logging this many holes.
_HOLES_BEFORE_WORKERS = 8


@dataclass
class LoggedHoles:
    holes: list[LoggedHole] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


class _Task(NamedTuple):
    label: str
    load: Callable[[], Hole]
    expected: int  # the number of holes, if each source that is still to be opened has one


def log_holes(sources: Sequence[Path], method: Method, options: ReadOptions, progress: Progress) -> LoggedHoles:
    """Log the holes in their order. One that cannot be used gets a line in `failures`, and the rest go on."""
    found = LoggedHoles()
    tasks = _tasks(sources, options, found.failures)
    first = list(islice(tasks, 1))
    spread = map_on_all_cores if first and first[0].expected > _HOLES_BEFORE_WORKERS else map
    for done, (result, expected) in enumerate(spread(partial(_log, method), chain(first, tasks)), 1):
        if isinstance(result, str):
            found.failures.append(result)
        else:
            found.holes.append(result)
        progress(done, expected)
    return found


def _tasks(sources: Sequence[Path], options: ReadOptions, failures: list[str]) -> Iterator[_Task]:
    """Yield each hole of the sources, which are opened one at a time."""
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
            yield _Task(label, load, len(names) + len(holes) + len(sources) - place)


def _log(method: Method, task: _Task) -> tuple[LoggedHole | str, int]:
    try:
        return log_for_campaign(task.load(), method), task.expected
    except (HandlensError, OSError) as error:
        return f"{task.label}: {describe_error(error)}", task.expected
