"""What a spectrometer says about itself, and what it reads, before any correction."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Bools, Floats

FILE_DRIVER = "file"  # the driver of a scan that was imported


@dataclass(frozen=True, eq=False)
class Instrument:
    """One spectrometer's identity and axis.

    `wavelength_nm` is the factory axis, (pixels,), in the order of the counts. It may descend or be uneven.

    `saturation_counts` is the level from which a pixel is not believed, or None where no such level is known.
    """

    driver: str
    model: str
    serial_number: str
    wavelength_nm: Floats
    saturation_counts: float | None = None

    @property
    def name(self) -> str:
        return f"{self.model} {self.serial_number}"

    def is_same_unit(self, other: "Instrument") -> bool:
        """Whether both are one unit with one factory axis. A calibration or a white holds for no other."""
        names, other_names = ((each.driver, each.model, each.serial_number) for each in (self, other))
        return names == other_names and np.array_equal(self.wavelength_nm, other.wavelength_nm)


@dataclass(frozen=True, eq=False)
class Reading:
    """The counts of one exposure, or the mean of several.

    `counts` and `saturated` are (pixels,). What an instrument cannot set or measure is None.

    `temperature_c` is that of the optics or housing. `gain` names the settings of an instrument that chooses its own:
    readings can be compared only where it is the same.
    """

    counts: Floats
    saturated: Bools
    exposure_ms: float | None = None
    averages: int = 1
    detector_temperature_c: float | None = None
    temperature_c: float | None = None
    gain: str | None = None
