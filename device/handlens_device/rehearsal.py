"""`handlens run --simulate`: the firmware on a simulated instrument, with whatever it asks for put under the probe."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from handlens.spectra.place import Position
from handlens_device.controls.keys import Key
from handlens_device.demo import MINERALS
from handlens_device.fieldwork.steps import Step
from handlens_device.firmware import run_firmware
from handlens_device.handheld import Handheld
from handlens_device.screen.view import Notice, Tone, View
from handlens_device.settings.sections import Settings
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_instrument, typical_optics
from handlens_device.simulators.optics import Optics, Target

_SCANS_PER_ROCK = 3
# Down a simulated hole: each domain's thickness in metres, and its minerals' shares. It repeats.
_DOMAINS = (
    (9, {"kaolinite": 0.8, "goethite": 0.2}),
    (13, {"muscovite": 0.6, "kaolinite": 0.4}),
    (11, {"alunite": 0.7, "pyrophyllite": 0.3}),
    (14, {"muscovite": 1.0}),
    (13, {"chlorite": 0.6, "calcite": 0.4}),
)
_CAMP_DEG, _STRIDE_DEG = (-24.5, -69.5), 0.0004


class _Hand:
    """Watches the screen, and moves the probe when a measurement starts."""

    def __init__(self, handheld: Handheld, optics: Optics, rng: np.random.Generator) -> None:
        self._handheld, self._optics, self._rng = handheld, optics, rng
        self._at_deg = np.array(_CAMP_DEG)
        handheld.displays.append(self)
        if handheld.surroundings.gps_position is None:
            handheld.surroundings = replace(handheld.surroundings, gps_position=self._position)

    def show(self, view: View) -> None:
        if isinstance(view.body, Notice) and view.body.tone is Tone.BUSY:
            references = {Step.REFERENCES: targets.white_panel, Step.WAVELENGTHS: targets.mylar_on_white}
            self._optics.place(references.get(self._handheld.step, self._rock)())
            if self._handheld.logbook.progress.hole is None:
                self._at_deg += self._rng.normal(_STRIDE_DEG / 3, _STRIDE_DEG, 2)

    def _rock(self) -> Target:
        logbook = self._handheld.logbook
        if (depth_m := logbook.next_place.from_m) is None:
            return targets.synthetic(MINERALS[logbook.store.count() // _SCANS_PER_ROCK % len(MINERALS)])
        bottoms_m = np.cumsum([thickness_m for thickness_m, _ in _DOMAINS])
        _, shares = _DOMAINS[np.searchsorted(bottoms_m, depth_m % bottoms_m[-1], side="right")]
        varied = {name: share * self._rng.lognormal(0, 0.1) for name, share in shares.items()}
        return targets.mixture(varied, brightness=self._rng.uniform(0.6, 0.8))

    def _position(self) -> Position:
        return Position(float(self._at_deg[0]), float(self._at_deg[1]), accuracy_m=3.0)


def rehearse(
    settings: Settings, write_line: Callable[[str], None] | None, on_start: Callable[[Handheld], None] | None = None
) -> Key:
    """Run the firmware on a simulated instrument. `on_start` is the handheld's first work, once its link is up."""

    def attach(handheld: Handheld) -> None:
        _Hand(handheld, instrument.optics, rng)
        if on_start:
            handheld.inbox.put(partial(on_start, handheld))

    # Seeded, so that it is the same unit after a restart, as its stored white and calibration assume.
    driver, rng = settings.instrument.driver, np.random.default_rng(0)
    with simulated_instrument(driver, typical_optics(driver), rng) as instrument:
        simulated = replace(
            settings,
            instrument=replace(settings.instrument, port=instrument.port, simulated=True),
            measurement=replace(settings.measurement, warm_up_s=0, lamp_settle_s=0),
            pins=replace(settings.pins, lamp=None),
        )
        return run_firmware(simulated, write_line, attach)
