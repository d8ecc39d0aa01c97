import pytest
from hw_tests.rig import rewrite
from soak import damage
from soak.audit import Audit
from soak.firmware import Plan, soak

SHORT = Plan(presses=70, kills=4, unplugs=2, fault_chance=0.015, drift_c_per_sweep=0.1, timeout_s=0.2, seed=1)


def test_a_short_soak(tmp_path):
    happened, failures = soak(SHORT, tmp_path)
    assert failures == []
    assert (happened["kills"], happened["unplugs"]) == (4, 2)
    assert happened["scans shown"] > 40
    assert all(happened[fault] for fault in ("corrupt", "drop", "delay"))


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("DELETE FROM scans WHERE sequence = 2", "were shown and lost"),
        ("UPDATE scans SET sample = (SELECT sample FROM scans WHERE sequence = 1)", "repeat a press"),
        ("UPDATE readings SET counts = zeroblob(length(counts))", "hold counts that the instrument never sent"),
        ("UPDATE scans SET sample_name = 'S0009' WHERE sequence = 3", "leave a gap or an overlap"),
    ],
)
def test_the_soak_would_notice(off, damage, fault):
    audit = Audit(off.instrument.optics)
    off.switch_on()
    off.get_ready()
    for number in (1, 2, 3):
        audit.on_rock = True
        audit.presses.append(f"S000{number}")
        off.scan("talc")
        audit.read_screen(f"Scan {number}, S000{number} [SIMULATED]")
        audit.read_screen("  talc, confidence 99%")
    assert audit.failures(off.store) == {}
    off.store.query("PRAGMA foreign_keys = OFF")
    rewrite(off.store, damage)
    assert fault in audit.failures(off.store)


def test_a_short_soak_on_bad_cards(tmp_path):
    happened, failures = damage.soak(40, 1, tmp_path, hit_chance=0.25)
    assert failures == []
    assert happened["repairs"] >= 3
