"""What the handheld knows besides spectra."""

from collections.abc import Callable
from dataclasses import dataclass, field

from handlens.spectra.place import Position
from handlens_device.measuring.fuel_gauge import FuelGauge
from handlens_device.screen.view import Status
from handlens_device.system.clock import Clock
from handlens_device.system.disk import Disk


@dataclass(frozen=True)
class Surroundings:
    """The clock, disk, GPS and battery.

    A part that is not fitted is None. `heartbeat` is called for as long as the handheld keeps running.
    """

    clock: Clock = field(default_factory=Clock)
    disk: Disk | None = None
    gps_position: Callable[[], Position | None] | None = None
    battery_is_low: Callable[[], bool] | None = None
    heartbeat: Callable[[], None] = lambda: None
    standing_alert: str = ""
    battery_percent: Callable[[], int | None] = field(default_factory=lambda: FuelGauge().percent)

    def position(self) -> Position | None:
        return self.gps_position() if self.gps_position else None

    def status(self, *, simulated: bool) -> Status:
        now = self.clock.now()
        alert = (self.disk and self.disk.alert()) or self.standing_alert
        return Status(
            simulated,
            self.gps_position is not None,
            self.position(),
            now.time if now.source else None,
            alert,
            battery_percent=self.battery_percent(),
            battery_is_low=self.battery_is_low() if self.battery_is_low else None,
        )
