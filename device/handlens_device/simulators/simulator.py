"""What every simulated instrument offers to the wire that carries it."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from handlens_device.simulators.optics import Optics


class Simulator(ABC):
    """An instrument's side of its wire protocol.

    `may_sweep` is asked before each sweep. Replace it to make the instrument busy, or to let time pass.
    """

    optics: Optics
    may_sweep: Callable[[], bool] = staticmethod(lambda: True)

    @abstractmethod
    def respond(self, received: bytes) -> bytes:
        """Take the bytes as they come, and return those to send back."""

    @abstractmethod
    def restart(self) -> None:
        """Forget what a loss of power would make the instrument forget."""
