import os
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import xor

import pytest
from hw_tests.waiting import wait_until
from hypothesis import given
from hypothesis import strategies as st

from handlens.spectra.place import Position
from handlens_device.controls.keys import Inbox
from handlens_device.doctor import Doctor
from handlens_device.firmware import assemble
from handlens_device.settings.reading import parse_settings
from handlens_device.system.clock import Clock
from handlens_device.system.disk import Disk
from handlens_device.system.gps import Gps
from handlens_device.system.nmea import Fixes

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
FIX = "GNGGA,120000.00,2330.0000,S,06906.0000,W,1,09,0.9,2400.0,M,33.1,M,,"
DATE = "GNRMC,120000.00,A,2330.0000,S,06906.0000,W,0.0,,010626,,,A"
HERE = Position(-23.5, -69.1, 2400.0, 4.5)


def nmea(body):
    return f"${body}*{reduce(xor, body.encode(), 0):02X}\r\n".encode()


class Receiver:
    def __init__(self):
        self.now_s, self.times = 0.0, []
        self.fixes = Fixes(self.times.append, lambda: self.now_s)

    def say(self, *bodies):
        for body in bodies:
            self.fixes.feed(nmea(body))
        return self.fixes.position()


def test_a_fix_gives_position_accuracy_and_time():
    receiver = Receiver()
    assert (receiver.say(FIX, DATE), receiver.times) == (HERE, [NOON])
    reported = receiver.say("GNGST,120001.00,1.0,,,,0.6,0.8,2.0", FIX.replace("120000", "120001"))
    assert reported.accuracy_m == 1.0


@pytest.mark.parametrize(
    "lost",
    [
        "GNGGA,120001.00,,,,,0,00,99.99,,,,,,",
        "GNGGA,120001.00,2330.0000,S,06906.0000,W,0,00,9.9,2400.0,M,,,,",
        "GNGGA,120001.00,2330.0000,S,06906.0000,W,6,00,9.9,2400.0,M,,,,",
        "GNGGA,120001.00,0000.0000,N,00000.0000,E,1,04,1.0,0.0,M,,,,",
        "GNGGA,120001.00,2330.0000,,06906.0000,W,1,04,1.0,0.0,M,,,,",
        "GNRMC,120001.00,V,,,,,,,010626,,,N",
    ],
)
def test_no_fix_means_no_position_and_no_time(lost):
    receiver = Receiver()
    assert (receiver.say(FIX, lost), receiver.times) == (None, [])


def test_a_silent_or_repeating_receiver_gives_no_old_position():
    receiver = Receiver()
    receiver.say(FIX, DATE)
    receiver.now_s = 3.1
    assert (receiver.say(), receiver.say(FIX, DATE), receiver.times) == (None, None, [NOON])


@given(st.integers(0, len(nmea(FIX)) - 1), st.integers(0, 255))
def test_a_damaged_byte_never_moves_the_position(index, byte):
    fixes, line = Receiver().fixes, bytearray(nmea(FIX))
    line[index] = byte
    fixes.feed(bytes(line))
    assert fixes.position() in (None, HERE)


@given(
    st.sampled_from([FIX, DATE, "GNGST,1,1,,,,0.6,0.8,2"]), st.integers(1, 8), st.text("019.-+enaifNSA,", max_size=9)
)
def test_any_field_may_hold_anything(body, index, text):
    fields, receiver = body.split(","), Receiver()
    fields[index] = text
    position = receiver.say(",".join(fields), FIX if "GST" in body else "GPTXT,")
    assert position is None or (abs(position.latitude_deg) <= 90 and abs(position.longitude_deg) <= 180)
    assert all(time.tzinfo for time in receiver.times)


def test_a_receiver_on_a_port_is_found_late_and_again_after_an_unplug(tmp_path):
    port, clock, seconds = tmp_path / "gps", Clock(tmp_path), iter(range(10**6))

    def has_fix():
        second = f"12{next(seconds) / 100:07.2f}"
        os.write(far_end, b"\xb5b\x01noise\n" + b"".join(nmea(b.replace("120000.00", second)) for b in (DATE, FIX)))
        return gps.fixes.position() == HERE

    with closing(Gps(str(port), 9600, clock)) as gps:
        for _ in range(2):
            wait_until(lambda: gps.problem)
            far_end, near_end = os.openpty()
            port.symlink_to(os.ttyname(near_end))
            wait_until(lambda: not gps.problem)
            wait_until(has_fix)
            port.unlink()
            os.close(far_end)
            os.close(near_end)
    assert (clock.now().source, clock.now().time.date()) == ("gps", NOON.date())


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_the_best_clock_is_used_and_named(tmp_path):
    now_s = [0.0]
    clock = Clock(tmp_path, lambda: now_s[0])
    assert (clock.read_clock_module(), clock.now().source) == (False, None)
    put(tmp_path / "sys/class/rtc/rtc0/since_epoch", f"{NOON.timestamp():.0f}\n")
    assert clock.read_clock_module(not_before=NOON - timedelta(days=1))
    now_s[0] = 60
    assert clock.now() == (NOON + timedelta(minutes=1), "clock module")
    put(tmp_path / "run/systemd/timesync/synchronized", "")
    clock.set(NOON - timedelta(weeks=1024), "gps")
    assert clock.now().source == "network"
    clock.set(NOON, "tablet")
    assert clock.now() == (NOON, "tablet")


@pytest.mark.parametrize("reading", ["946684800", f"{NOON.timestamp() - 3600:.0f}", ""])
def test_a_clock_module_that_has_reset_or_stopped_is_not_believed(tmp_path, reading):
    put(tmp_path / "sys/class/rtc/rtc0/since_epoch", reading)
    clock = Clock(tmp_path)
    assert (clock.read_clock_module(not_before=NOON), clock.now().source) == (False, None)


@pytest.mark.parametrize(("own_s", "added_s"), [(12, None), (NOON.timestamp() - 86400, None), (None, 946684800)])
def test_a_pi_5_has_two_clocks_and_the_added_one_comes_first(tmp_path, own_s, added_s):
    for number, reading_s in enumerate((own_s, added_s)):
        put(tmp_path / f"sys/class/rtc/rtc{number}/since_epoch", f"{reading_s or NOON.timestamp():.0f}")
    clock = Clock(tmp_path, lambda: 0.0)
    assert clock.read_clock_module()
    assert clock.now() == (NOON, "clock module")


def test_a_stopped_clock_module_is_still_not_believed_after_scans_with_no_trusted_time(off, monkeypatch):
    for told_time in (NOON, None):
        off.switch_on(told_time=told_time)
        off.get_ready()
        off.scan("talc")
    off.running.close()
    put(off.folder / "sys/class/rtc/rtc0/since_epoch", f"{NOON.timestamp() - 3600:.0f}")
    monkeypatch.setattr("handlens_device.firmware.Clock", lambda: Clock(off.folder))
    settings = parse_settings(f"instrument.port = '{off.instrument.port}'\nstorage.data_folder = '{off.folder}'")
    with assemble(settings, Inbox(), None, off) as handheld:
        assert handheld.surroundings.clock.now().source is None
    grades = {part: grade for part, grade, _ in Doctor(settings, None, root=off.folder).findings()}
    assert grades["clock"] == "note"


@pytest.mark.parametrize(("own_partition", "alert"), [(True, ""), (False, "Scans are in memory, not on disk")])
def test_a_data_folder_under_a_read_only_overlay_is_announced(tmp_path, own_partition, alert):
    put(
        tmp_path / "mounts",
        "overlayroot / overlay rw 0 0\n" + own_partition * f"/dev/mmcblk0p3 {tmp_path} ext4 rw 0 0\n",
    )
    assert Disk(tmp_path, 50, tmp_path / "mounts").alert() == alert
