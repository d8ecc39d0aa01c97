"""What a handheld tells its clients about itself."""

from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from handlens.errors import InputError
from handlens.link.errors import LinkError
from handlens.link.logbook import Action, LogbookState

_Reply = TypeVar("_Reply")


@dataclass(frozen=True)
class HoleState:
    name: str
    next_m: float
    interval_m: float
    spots: int
    tray_m: float


@dataclass(frozen=True)
class CheckState:
    """The wavelength check in use. `taken_at` is ISO 8601, and None where the time could not be trusted."""

    taken_at: str | None
    standard: str
    offset_nm: float
    uncertainty_nm: float


@dataclass(frozen=True)
class State:
    """What a handheld is doing, and what its screen shows.

    step: what the handheld waits for: connection, warm_up, references, wavelengths, depth or scan.
    busy: whether it is measuring or checking a model. `menu_open`: whether it is in its menu. Both refuse commands.
    prompt: the next step in words. `title` and `text` are the notice or the answer on its screen.
    references_needed: why it wants a dark and white, or None if it has them. They were taken `white_age_min` ago.
    model: the identity of the model in use. `earlier_model` is the one that a roll-back leads to.
    grades, earlier_grades: the same for the grade file. A roll-back from the first one leads to none.
    time_source: the clock that it trusts, or None if it needs to be given the time.
    last_change: rises when there is something to sync. `last_scan` is the id of the latest scan.
    logbook: what can be done besides scanning. It is None on a handheld too old to take those commands.
    version: differs whenever anything above does.
    """

    name: str
    simulated: bool
    step: str
    busy: bool
    menu_open: bool
    prompt: str
    title: str
    text: str
    alert: str
    next_place: str
    hole: HoleState | None
    instrument: str | None
    references_needed: str | None
    white_age_min: int | None
    wavelength_check: CheckState | None
    model: str
    earlier_model: str | None
    time_source: str | None
    last_change: int
    last_scan: str | None
    grades: str | None = None
    earlier_grades: str | None = None
    logbook: LogbookState | None = None
    version: str = field(default="", compare=False)
    uptime_s: float = field(default=0.0, compare=False)

    def offers(self, action: Action) -> bool:
        return self.logbook is not None and action in self.logbook.offers

    @classmethod
    def from_json(cls, sent: dict[str, Any]) -> Self:
        """Read a handheld's reply. Fields that a later handheld adds are passed over."""
        return read_reply(sent, cls)


def read_reply(sent: object, kind: type[_Reply]) -> _Reply:
    from handlens.validation import structure  # slow to import, and a sync reads no state

    try:
        return structure(sent, kind, ignore_unknown=True)
    except InputError as error:
        raise LinkError(f"the handheld's reply cannot be read: {error}") from error
