"""How the geologist has chosen to log each hole: as it is saved and synced, and as it is being changed."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.holes.finding.paper import PaperSettings
from handlens.holes.finding.search import DETAILS
from handlens.store import hole_work
from handlens.store.hole_work import HoleKey, Item
from handlens.store.holes import saved_work
from handlens.store.scans import ScanStore
from handlens_companion.work.worker import Worker


@dataclass(frozen=True)
class Choices:
    """How the geologist has chosen to log a hole. `paper` is None for the default method."""

    detail: float = DETAILS["normal"]
    paper: PaperSettings | None = None
    decisions: Decisions = field(default_factory=Decisions)
    collar: Collar | None = None
    logger: str = ""

    @classmethod
    def recall(cls, store: ScanStore, hole: HoleKey) -> Self:
        detail, paper, decisions = saved_work(store, hole)
        settings = replace(PaperSettings(**paper), alphas=tuple(paper["alphas"])) if paper else None
        with store.reading() as connection:
            collar, logger = hole_work.recall_header(connection, hole)
        return cls(DETAILS["normal"] if detail is None else detail, settings, decisions, collar, logger)

    def items(self) -> set[Item]:
        logged = hole_work.items_of(self.detail, vars(self.paper) if self.paper else None, self.decisions.to_dict())
        return logged | hole_work.header_items(self.collar, self.logger)


class OpenChoices:
    """The choices on screen. Only what the geologist changes is saved, so work that a sync brings meanwhile stays.

    Use it from the interface's thread. `turn` rises with each change and each save.
    """

    def __init__(self, worker: Worker, saved: Callable[[], object], failed: Callable[[str], object]) -> None:
        self.turn = 0
        self._worker, self._saved, self._failed = worker, saved, failed
        self._shown: dict[HoleKey, Choices] = {}
        self._seen: dict[HoleKey, set[Item]] = {}
        self._unsaved, self._saving = set[HoleKey](), Counter[HoleKey]()

    def __getitem__(self, hole: HoleKey) -> Choices:
        return self._shown[hole]

    def ahead(self) -> dict[HoleKey, Choices]:
        """The choices that the store does not have yet."""
        return {hole: self._shown[hole] for hole in (*self._unsaved, *+self._saving)}

    def adopt(self, hole: HoleKey, stored: Choices, turn: int) -> None:
        """Take up what was read from the store at this `turn`, unless something has been changed since."""
        if hole not in self._shown or (turn == self.turn and hole not in self.ahead()):
            self._shown[hole], self._seen[hole] = stored, stored.items()

    def change(self, hole: HoleKey, **changes: Any) -> None:
        self._shown[hole], self.turn = replace(self._shown[hole], **changes), self.turn + 1
        self._unsaved.add(hole)

    def save(self) -> None:
        while self._unsaved:
            hole = self._unsaved.pop()
            seen, self._seen[hole] = self._seen[hole], self._shown[hole].items()
            self._saving[hole] += 1
            write = partial(_write, hole=hole, items=self._seen[hole], seen=seen)
            self._worker.run(write, partial(self._finish, hole), partial(self._fail, hole, seen))

    def _finish(self, hole: HoleKey, _: object) -> None:
        self._saving[hole] -= 1
        self.turn += 1
        self._saved()

    def _fail(self, hole: HoleKey, seen: set[Item], problem: str) -> None:
        """Keep the change, for the next save to try again."""
        self._saving[hole] -= 1
        self._seen[hole] = seen
        self._unsaved.add(hole)
        self._failed(problem)


def _write(store: ScanStore, hole: HoleKey, items: set[Item], seen: set[Item]) -> None:
    with store.writing() as connection:
        hole_work.save(connection, hole, items, seen)
