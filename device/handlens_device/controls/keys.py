"""What reaches the handheld from other threads: presses, and work handed to it."""

from collections.abc import Callable
from enum import Enum, auto
from queue import Empty, SimpleQueue


class Key(Enum):
    TRIGGER = auto()
    LEFT = auto()
    RIGHT = auto()
    BACK = auto()  # the left button, held
    POWER = auto()  # the right button, held
    QUIT = auto()  # ends the program, and leaves the computer on
    NONE = auto()  # time has passed


Event = Key | Callable[[], None]


class Inbox:
    """The handheld's queue of presses and work, which any thread or signal handler may `put` to.

    A callable is run by the handheld's own thread, between presses.
    """

    def __init__(self) -> None:
        self._events: SimpleQueue[Event] = SimpleQueue()

    def put(self, event: Event) -> None:
        self._events.put(event)

    def get(self, timeout_s: float | None) -> Event | None:
        try:
            return self._events.get(timeout=timeout_s)
        except Empty:
            return None

    def drop_presses(self) -> list[Key]:
        """Forget and return the presses that wait. Work, and requests to stop, stay."""
        dropped: list[Key] = []
        for _ in range(self._events.qsize()):
            event = self._events.get()
            if isinstance(event, Key) and event not in (Key.POWER, Key.QUIT):
                dropped.append(event)
            else:
                self._events.put(event)
        return dropped
