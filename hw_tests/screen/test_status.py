"""What the top line knows of the battery and the link."""

from handlens_device.link.remote import Remote
from handlens_device.measuring.fuel_gauge import FuelGauge
from handlens_device.screen.view import LinkState


def test_the_gauge_passes_over_a_mouse_and_an_unreadable_battery_and_is_read_now_and_then(tmp_path):
    now_s, supplies = [0.0], tmp_path / "sys/class/power_supply"
    gauge = FuelGauge(tmp_path, lambda: now_s[0])
    assert gauge.percent() is None
    for name, capacity in [("a_mouse", "5"), ("absent", ""), ("battery", "103\n")]:
        (supplies / name).mkdir(parents=True)
        (supplies / name / "capacity").write_text(capacity)
    (supplies / "a_mouse/scope").write_text("Device\n")
    assert gauge.percent() is None
    now_s[0] += 10
    assert gauge.percent() == 100


def test_the_link_is_shown_as_off_waiting_and_in_use(rig):
    shown = [rig.view.status.link]
    rig.handheld.displays.append(remote := Remote(rig.handheld, "Handlens", lambda: rig.now_s))
    for act, wait_s in [(lambda: None, 0), (lambda: remote.submit(lambda: None), 1), (lambda: None, 60)]:
        act()
        rig.wait(wait_s)
        shown.append(rig.view.status.link)
    assert shown == [LinkState.OFF, LinkState.WAITING, LinkState.LINKED, LinkState.WAITING]
