"""The settings of the scan cycle, which are the section [measurement]."""

import math
from dataclasses import dataclass, fields

from handlens.errors import InputError


@dataclass(frozen=True)
class CycleSettings:
    """How the handheld averages, waits for its lamp, and lets its references expire.

    sample_averages: readings averaged for a rock. A noisy one is measured again with four times as many.
    reference_averages: more, because noise in a reference enters every later scan.
    lamp_settle_s: the wait after each switch of the lamp.
    warm_up_s: how long the lamp burns before a white is worth taking.
    reference_life_s: how long a dark and white last. A third of this in the lamp's first 15 minutes.
    reference_drift_c: how far the temperature may move before they expire.
    look_for_bands_in_white: False for optics whose own bands get a true white refused as a rock.
    """

    sample_averages: int = 10
    reference_averages: int = 25
    lamp_settle_s: float = 2.0
    warm_up_s: float = 120.0
    reference_life_s: float = 1800.0
    reference_drift_c: float = 3.0
    look_for_bands_in_white: bool = True

    def __post_init__(self) -> None:
        for name in ("sample_averages", "reference_averages"):
            if getattr(self, name) not in range(1, 101):
                raise InputError(f"{name} must be a whole number from 1 to 100")
        for field in fields(self):
            if not 0 <= getattr(self, field.name) < math.inf:
                raise InputError(f"{field.name} must be a number, zero or more")
        if not (self.reference_life_s and self.reference_drift_c):
            raise InputError("reference_life_s and reference_drift_c must be above zero")
