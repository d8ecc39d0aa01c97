"""A screen as plain data, so that the display, a terminal and a linked tablet all show the same thing."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Protocol

from handlens.spectra.place import Position
from handlens.store.answering import Result


class Tone(Enum):
    PLAIN = auto()
    BUSY = auto()
    ASK = auto()
    PROBLEM = auto()


@dataclass(frozen=True)
class Notice:
    title: str
    text: str = ""
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Choice:
    title: str
    options: tuple[str, ...]
    selected: int
    counts: bool = True


@dataclass(frozen=True)
class Dial:
    """A name or a number that is set one character at a time."""

    title: str
    text: str
    cursor: int
    unit: str = ""


@dataclass(frozen=True)
class PairingCode:
    name: str
    groups: tuple[str, ...]
    address: str

    @property
    def lines(self) -> list[str]:
        return [" ".join(self.groups[:3]), " ".join(self.groups[3:])]


Body = Result | Notice | Choice | Dial | PairingCode


class LinkState(Enum):
    """The link to tablets and computers, by its label."""

    OFF = "Link off"
    WAITING = "No tablet"
    LINKED = "Linked"


@dataclass(frozen=True)
class Status:
    """The status bar. `time` is None where it cannot be trusted. `alert` stays up for as long as its cause lasts.

    `battery_percent` is None without a gauge, and `battery_is_low` without a low-battery line.
    """

    simulated: bool = False
    has_gps: bool = False
    position: Position | None = None
    time: datetime | None = None
    alert: str = ""
    link: LinkState = LinkState.OFF
    battery_percent: int | None = None
    battery_is_low: bool | None = None

    @property
    def battery_label(self) -> str:
        if self.battery_percent is not None:
            return f"{self.battery_percent}%"
        return {None: "", False: "OK", True: "Low"}[self.battery_is_low]

    @property
    def gps_label(self) -> str:
        if self.position is None:
            return "No GPS fix" if self.has_gps else ""
        return "GPS" if self.position.accuracy_m is None else f"GPS ±{max(self.position.accuracy_m, 1):.0f} m"

    @property
    def time_label(self) -> str:
        return f"{self.time.astimezone():%H:%M}" if self.time else "No clock"


@dataclass(frozen=True)
class View:
    """One whole screen.

    `prompt` is the next step, `urgent` where it breaks the run of scans. `left` and `right` label the buttons.

    A dialogue whose view `waits` is also resumed when no key comes, with Key.NONE.
    """

    body: Body
    prompt: str = ""
    left: str = ""
    right: str = ""
    urgent: bool = False
    status: Status = field(default_factory=Status)
    waits: bool = False


class Display(Protocol):
    def show(self, view: View) -> None:
        """Show a view. It is called at least once a second, often with the view that is already up."""
