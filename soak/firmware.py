"""A season's abuse in minutes: make soak.

An operator does what the screen says and nothing else, while the wire misbehaves, the cable is pulled and the firmware
is killed. The last 30% of the presses are spared the kills, so that one process lives long enough to show a leak.
"""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from hw_tests.rig import MYLAR, WHITE, rock
from soak.audit import Audit
from soak.process import FirmwareProcess

from handlens.store.repair import check
from handlens.store.scans import ScanStore
from handlens_device.simulators.bench import simulated_instrument, typical_optics
from handlens_device.simulators.faults import Faults

ROCKS = ("kaolinite", "alunite", "muscovite", "chlorite", "calcite", "gypsum", "talc")
_SHARE_WITH_KILLS, _SHARE_OF_KILLS_WHILE_STARTING, _SHARE_IN_SPOT_MODE = 0.7, 0.25, 0.1
_MOST_STEPS_WITHOUT_A_SCAN = 300
_WAY_TO_A_HOLE = ("Holes and samples", "New hole", "Start logging")
# Bounded caches fill during the first few hundred presses, so a shorter run cannot tell them from a leak.
_FEWEST_PRESSES_TO_JUDGE_MEMORY, _MOST_GROWTH_MB = 1500, 2.0
_SETTINGS = """
link.port = 0
instrument = {{ port = "{port}", simulated = true, timeout_s = {timeout_s}, reconnect_s = 0.05 }}
measurement = {{ sample_averages = 2, reference_averages = 8, lamp_settle_s = 0, warm_up_s = 0 }}
storage = {{ data_folder = "data" }}
"""


@dataclass(frozen=True)
class Plan:
    """`fault_chance` is for each reply, and for each of dropping, corrupting, delaying and being busy."""

    presses: int = 10_000
    kills: int = 200
    unplugs: int = 50
    fault_chance: float = 0.005
    drift_c_per_sweep: float = 0.02
    timeout_s: float = 0.1
    seed: int = 0


class Operator:
    def __init__(self, plan, instrument, settings_path, rng):
        self.audit, self.counts, self.memory_mb = Audit(instrument.optics), Counter(), []
        self._plan, self._instrument, self._settings_path, self._rng = plan, instrument, settings_path, rng
        self._last_press_with_kills = int(_SHARE_WITH_KILLS * plan.presses)
        self._starting_kills = int(_SHARE_OF_KILLS_WHILE_STARTING * plan.kills)
        kills = plan.kills - self._starting_kills
        self._kill_at = set(rng.choice(self._last_press_with_kills, kills, replace=False).tolist())
        self._kill_again_at = set(rng.choice(sorted(self._kill_at), self._starting_kills, replace=False).tolist())
        self._unplug_at = set(rng.choice(plan.presses, plan.unplugs, replace=False).tolist())
        self._press_s = []
        started_s = time.monotonic()
        self.firmware = self._start()
        self.firmware.await_prompt()
        self._start_s = time.monotonic() - started_s

    def work(self):
        steps_without_a_scan, scans = 0, 0
        while len(self.audit.presses) < self._plan.presses:
            self.firmware.catch_up()
            self._follow(self.firmware.prompt)
            steps_without_a_scan = steps_without_a_scan + 1 if len(self.audit.shown) == scans else 0
            scans = len(self.audit.shown)
            assert steps_without_a_scan < _MOST_STEPS_WITHOUT_A_SCAN, f"no recovery from {self.firmware.prompt!r}"

    def _follow(self, prompt):
        presses, in_hole = len(self.audit.presses), "DH" in prompt
        if prompt == "Trying to reconnect":
            self.firmware.await_prompt()
        elif prompt in ("Scan the white panel", "Scan Mylar or pyrophyllite"):
            self.audit.on_rock = False
            self._instrument.optics.place(WHITE if "white" in prompt else MYLAR)
            self._press(" ")
        elif prompt.startswith("Does the tray end"):
            self._press("d")
        elif prompt.startswith("Trigger: choose"):
            self._press(" " if self.firmware.line_before_prompt.endswith(_WAY_TO_A_HOLE) else "d")
        elif prompt.startswith("Scan") and not in_hole and presses > _SHARE_IN_SPOT_MODE * self._plan.presses:
            self._press("d")
        elif prompt.startswith("Scan") and self._just_scanned() and self._rng.random() < 0.03:
            self.counts["rescans"] += 1
            self._press("a")
        else:
            self._scan_rock(presses, prompt.partition(" ")[2])

    def _just_scanned(self):
        return self.audit.on_rock and bool(self.audit.shown) and not self.firmware.prompt.endswith(" 0-1 m")

    def _scan_rock(self, press, place):
        self._instrument.optics.place(rock(ROCKS[self._rng.integers(len(ROCKS))]))
        self.audit.presses.append(place)
        self.audit.on_rock = True
        pressed_s = time.monotonic()
        self.firmware.type(" ")
        if press in self._kill_at or press in self._unplug_at:
            time.sleep(self._rng.uniform(0, 1.3 * np.median(self._press_s or [0.03])))
        if press in self._unplug_at:
            self._instrument.unplug()
            self.counts["unplugs"] += 1
        if press in self._kill_at:
            self._kill_and_restart()
        if press in self._kill_again_at:
            time.sleep(self._rng.uniform(0.3, 1.1) * self._start_s)
            self._kill_and_restart()
        self.firmware.await_prompt()
        self._press_s.append(time.monotonic() - pressed_s)
        if press in self._unplug_at:
            time.sleep(self._rng.uniform(0, 0.5))
            self._instrument.plug_in()
        if press >= self._last_press_with_kills:
            self.memory_mb.append(self.firmware.memory_mb())

    def _press(self, key):
        self.firmware.type(key)
        self.firmware.await_prompt()

    def _kill_and_restart(self):
        self.firmware.kill()
        self.counts["kills"] += 1
        self.firmware = self._start()

    def _start(self):
        return FirmwareProcess(self._settings_path, self.audit.read_screen)


def soak(plan, folder):
    """Return what happened, as counts by name, and what went wrong."""
    rng, chance = np.random.default_rng(plan.seed), plan.fault_chance
    faults = Faults(
        drop_chance=chance,
        corrupt_chance=chance,
        delay_chance=chance,
        delay_s=3 * plan.timeout_s,
        busy_chance=chance,
        drift_c_per_sweep=plan.drift_c_per_sweep,
    )
    with simulated_instrument("optosky", typical_optics("optosky"), rng, faults) as instrument:
        settings_path = folder / "handlens.toml"
        settings_path.write_text(_SETTINGS.format(port=instrument.port, timeout_s=plan.timeout_s))
        operator = Operator(plan, instrument, settings_path, rng)
        try:
            operator.work()
        finally:
            operator.firmware.kill()
    audit = operator.audit
    with ScanStore(folder / "data" / "scans.sqlite") as store:
        failures = [f"{len(numbers)} scans {fault}: {numbers[:10]}" for fault, numbers in audit.failures(store).items()]
        check(store)
        happened = {"presses on a rock": len(audit.presses), "scans shown": len(audit.shown), "stored": store.count()}
    happened |= operator.counts | instrument.wire.injected
    happened |= {f"screens of '{title}'": times for title, times in audit.titles.items()}
    middle_mb, end_mb = (float(np.median(part)) for part in np.array_split(operator.memory_mb, 6)[2::3])
    happened |= {
        "MB resident, mid-way through the last process": round(middle_mb, 1),
        "MB at its end": round(end_mb, 1),
    }
    if len(operator.memory_mb) >= _FEWEST_PRESSES_TO_JUDGE_MEMORY and end_mb - middle_mb > _MOST_GROWTH_MB:
        failures.append(f"memory grew by {end_mb - middle_mb:.1f} MB")
    return happened, failures


@click.command(help=__doc__)
@click.option("--presses", default=Plan.presses)
@click.option("--kills", default=Plan.kills)
@click.option("--unplugs", default=Plan.unplugs)
@click.option("--seed", default=Plan.seed)
def main(**counts):
    started_s = time.monotonic()
    click.echo(f"Soaking the firmware on a simulated Optosky: {counts}")
    with TemporaryDirectory(prefix="handlens-soak-") as folder:
        happened, failures = soak(Plan(**counts), Path(folder))
    for name, count in happened.items():
        click.echo(f"{count:>8}  {name}")
    click.echo("\n".join(failures) or f"Passed in {time.monotonic() - started_s:.0f} s.")
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
