"""From a press, through the pseudo-terminal, TFLite and SQLite, to the display."""

import threading
from datetime import UTC, datetime

import numpy as np
import pytest
from hw_tests.rig import MYLAR, WHITE, CardWithRoom, open_rig, rewrite, rock, scaled

from handlens.errors import InputError
from handlens.spectra.place import Position
from handlens.store.answering import Result, answer_and_store
from handlens.store.scans import ScanStore
from handlens_device.controls.feedback import Cue
from handlens_device.controls.keys import Key
from handlens_device.drivers.transport import StreamTransport
from handlens_device.screen.wording import details
from handlens_device.simulators.faults import NO_FAULTS, Faults
from handlens_device.simulators.optics import Target

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def named(rig):
    return rig.view.body.answer.minerals[0].name


def test_each_press_numbers_stores_and_shows_a_sample(off):
    off.switch_on()
    off.scan(WHITE, MYLAR)
    for mineral in ["kaolinite", "alunite", "calcite", "gypsum"]:
        off.scan(mineral)
        assert named(off) == off.store.newest().answers[-1].answer["minerals"][0]["name"] == mineral
    assert [(scan.sequence, scan.place.sample) for scan in off.store.scans()] == [(n, f"S000{n}") for n in (1, 2, 3, 4)]
    assert all(scan.simulated for scan in off.store.scans())
    assert all(view.status.simulated for view in off.views)
    assert (off.view.prompt, off.cues[-2:]) == ("Scan S0005", [Cue.BUSY, Cue.DONE])

    scan = off.store.scan(off.store.newest().id)
    truth = np.interp(scan.measurement.wavelength_nm, rock("gypsum").wavelength_nm, rock("gypsum").reflectance)
    assert np.median(abs(scan.measurement.reflectance - truth)) < 0.003
    answer_and_store(off.handheld.models.identifier, off.store, scan)
    first, again = off.store.scan(scan.id).answers
    assert first == again


@pytest.mark.parametrize("driver", ["nirone", "asd", "neospectra"])
def test_the_other_drivers_reach_an_answer_and_come_back_after_an_unplug(tmp_path, driver):
    with open_rig(tmp_path, driver) as rig:
        rig.switch_on()
        rig.get_ready()
        rig.instrument.unplug()
        rig.scan("calcite")
        assert rig.view.body.title == "Scan NOT saved"
        rig.instrument.plug_in()
        rig.wait(5)
        rig.get_ready()
        rig.scan("pyrophyllite")
        assert (named(rig), rig.store.count()) == ("pyrophyllite", 1)


def test_the_answer_is_committed_before_it_is_shown(rig):
    stored_when_shown = []

    def look_from_another_connection(view):
        if isinstance(view.body, Result):
            with ScanStore(rig.store.path) as other:
                stored_when_shown.append([len(scan.answers) for scan in other.entries()])

    rig.on_view = look_from_another_connection
    rig.scan("talc")
    assert stored_when_shown == [[1]]


def test_a_scan_outlives_a_failing_model_and_is_answered_at_the_next_start(rig, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("handlens.store.answering.identify_scan", lambda *arguments, **options: 1 / 0)
        rig.scan("gypsum")
    assert (rig.view.body.title, rig.view.prompt) == ("Saved, with no answer", "Scan S0002")
    assert not rig.store.newest().answers
    rig.switch_on()
    assert "Last saved: S0001, gypsum" in rig.view.body.text


def test_a_scan_that_could_not_be_stored_shows_no_answer_and_keeps_its_number(rig):
    rig.store.query("PRAGMA max_page_count = 1")
    rig.scan("talc")
    assert (rig.view.body.title, rig.view.prompt, rig.cues[-1]) == ("Scan NOT saved", "Scan S0001", Cue.PROBLEM)
    assert not any(isinstance(view.body, Result) for view in rig.views)


def test_a_filling_disk_is_announced_and_a_full_one_stops_the_press_before_it_measures(off):
    card = CardWithRoom(off.folder, 200)
    off.switch_on(disk=card)
    off.get_ready()
    assert off.view.status.alert == ""
    card.room_mb = 120
    off.scan("talc")
    assert (off.view.status.alert, named(off)) == ("Disk nearly full: 100 MB left", "talc")
    card.room_mb = 19
    off.instrument.unplug()  # a measurement would fail on this instead
    off.scan("talc")
    assert "disk is full" in off.view.body.text
    assert (off.view.status.alert, off.store.count()) == ("Disk full: no more scans", 1)


def test_a_glint_is_stored_with_its_fault_and_declined(rig):
    rig.scan(scaled("kaolinite", 1, 1.2))
    entry = rig.store.newest()
    assert (entry.answers[0].answer["status"], entry.answers[0].answer["minerals"]) == ("saturated", [])
    assert (entry.faults[0].partition(":")[0], rig.cues[-1]) == ("Saturated", Cue.DOUBT)


def test_damaged_replies_never_become_a_scan(rig, monkeypatch):
    exchange = StreamTransport.exchange
    rig.instrument.wire.faults = Faults(corrupt_chance=1)
    with monkeypatch.context() as patch:  # a frame whose header is damaged would be waited for in full
        patch.setattr(StreamTransport, "exchange", lambda port, sent, is_whole, _: exchange(port, sent, is_whole, 0.05))
        rig.scan("talc")
    assert (rig.store.count(), rig.view.body.title) == (0, "Scan NOT saved")
    rig.instrument.wire.faults = NO_FAULTS
    rig.wait(5)
    rig.get_ready()
    rig.scan("alunite")
    assert (named(rig), rig.view.body.scan.place.sample) == ("alunite", "S0001")


def test_a_press_while_busy_takes_no_scan_and_is_announced(rig):
    rig.on_view = lambda view: view.prompt or rig.handheld.inbox.put(Key.TRIGGER)
    rig.scan("talc")
    rig.wait(1)
    assert (rig.store.count(), rig.cues[-1]) == (1, Cue.PROBLEM)
    assert "ignored" in rig.view.status.alert


def test_a_shutdown_asked_for_while_busy_waits_for_the_scan(rig):
    rig.on_view = lambda view: view.prompt or rig.handheld.inbox.put(Key.POWER)
    rig.scan("talc")
    rig.wait(0)
    assert (rig.store.count(), rig.handheld.stopped_by) == (1, Key.POWER)


def test_an_unchecked_axis_is_shown_and_widens_the_error_bars(rig):
    rig.scan("kaolinite")
    assert "have not been checked" in details(rig.view.body)[-1]
    assert rig.store.newest().answers[0].answer["scalar_errors"]["2200W"] >= 10


def test_position_and_time_are_those_of_the_press(off):
    fix = [Position(-23.5, -69.1, 2400.0, 4.5)]
    off.switch_on(gps_position=lambda: fix[0])
    off.get_ready()
    off.scan("talc")
    assert (off.view.status.gps_label, off.view.status.time_label) == ("GPS ±4 m", "No clock")
    fix[0] = None
    # As a link server would, from its own thread.
    tablet = threading.Thread(target=off.handheld.inbox.put, args=[lambda: off.clock.set(NOON, "tablet")])
    tablet.start()
    tablet.join()
    off.wait(0)
    off.scan("talc")
    first, second = off.store.entries()
    assert (first.position, first.time_source) == (Position(-23.5, -69.1, 2400.0, 4.5), None)
    assert (second.position, second.time_source, second.taken_at) == (None, "tablet", NOON)
    assert off.view.status.gps_label == "No GPS fix"


def test_simulated_scans_are_kept_out_of_a_store_of_real_ones(rig):
    rig.scan(Target("grey", WHITE.wavelength_nm, WHITE.reflectance / 2))
    rewrite(rig.store, "UPDATE scans SET simulated = 0")
    with pytest.raises(InputError, match="holds real scans"):
        rig.switch_on()
