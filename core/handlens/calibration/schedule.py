"""When the wavelengths should be checked against a standard again."""

from dataclasses import dataclass

from handlens.errors import InputError

_S_PER_HOUR = 3600


@dataclass(frozen=True)
class CheckSchedule:
    """When to check the wavelengths.

    A check is due `check_every_h` after the last, or once the instrument is `check_drift_c` warmer or cooler.
    """

    check_every_h: float = 8.0
    check_drift_c: float = 10.0

    def __post_init__(self) -> None:
        if not (self.check_every_h > 0 and self.check_drift_c > 0):
            raise InputError("check_every_h and check_drift_c must be above zero")


_DEFAULT_SCHEDULE = CheckSchedule()


def check_due(
    last_check_age_s: float | None, temperature_change_c: float | None, schedule: CheckSchedule = _DEFAULT_SCHEDULE
) -> str | None:
    """Why a check is due, or None. Pass None for an age or a change that is not known."""
    # A negative age comes from a clock that has been set back, so the real one is unknown.
    if last_check_age_s is None or not last_check_age_s >= 0:
        return "the wavelengths have no recent check"
    if (age_h := last_check_age_s / _S_PER_HOUR) >= schedule.check_every_h:
        age = f"{age_h:.0f} hours" if age_h < 48 else f"{age_h / 24:.0f} days"
        return f"the last wavelength check was {age} ago"
    if temperature_change_c is not None and abs(temperature_change_c) >= schedule.check_drift_c:
        return f"the temperature has changed by {abs(temperature_change_c):.0f} °C since the last wavelength check"
    return None
