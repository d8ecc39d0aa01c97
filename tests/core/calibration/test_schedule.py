import pytest

from handlens.calibration.schedule import CheckSchedule, check_due
from handlens.errors import InputError

HOUR_S = 3600


@pytest.mark.parametrize(("age_s", "change_c"), [(0, None), (7.9 * HOUR_S, 9.9), (60, -9.9)])
def test_a_recent_check_at_a_like_temperature_stands(age_s, change_c):
    assert check_due(age_s, change_c) is None


@pytest.mark.parametrize(
    ("age_s", "change_c", "reason"),
    [
        (None, None, "no recent check"),
        (-5, 0, "no recent check"),
        (float("nan"), 0, "no recent check"),
        (8 * HOUR_S, None, "8 hours ago"),
        (72 * HOUR_S, 0, "3 days ago"),
        (60, -12, "changed by 12 °C"),
    ],
)
def test_why_a_check_is_due(age_s, change_c, reason):
    assert reason in check_due(age_s, change_c)


def test_the_schedule_can_be_changed_but_not_to_nonsense():
    assert check_due(20 * HOUR_S, 15, CheckSchedule(check_every_h=24, check_drift_c=20)) is None
    with pytest.raises(InputError, match="above zero"):
        CheckSchedule(check_every_h=0)
