"""A short session on a simulated handheld. Only the light and the finger are made up; the rest is the firmware."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from handlens.formats.usgs_library import UsgsLibrary
from handlens_device.fieldwork.keeper import Keeper
from handlens_device.fieldwork.steps import Step
from handlens_device.handheld import Handheld
from handlens_device.installed_models import InstalledModels
from handlens_device.measuring.probe import Probe
from handlens_device.screen.terminal import TerminalDisplay
from handlens_device.settings.measurement import CycleSettings
from handlens_device.settings.sections import Identification
from handlens_device.simulators import targets
from handlens_device.simulators.bench import simulated_bench, typical_optics
from handlens_device.simulators.optics import Target
from handlens_device.surroundings import Surroundings

MINERALS = ("kaolinite", "alunite", "muscovite", "chlorite", "calcite", "gypsum", "talc")
_OFFSET_NM, _SLOPE = 4.0, 0.003


def run_demo(
    driver: str,
    library_zip: Path | None,
    model_name: str | None,
    store_path: Path | None,
    write_line: Callable[[str], None],
) -> None:
    optics = replace(typical_optics(driver), offset_nm=_OFFSET_NM, slope=_SLOPE)
    rocks = _rocks(library_zip)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="handlens-")))
        models = InstalledModels(scratch, Identification(model_name))
        bench = stack.enter_context(simulated_bench(driver, optics, np.random.default_rng(0)))
        keeper = stack.enter_context(closing(Keeper(store_path or scratch / "scans.sqlite", has_bookmark=False)))
        settings = CycleSettings(lamp_settle_s=0, warm_up_s=0)
        surroundings = Surroundings()
        probe = Probe(lambda: bench.spectrometer, settings, keeper.store, surroundings.clock, simulated=True)
        stack.callback(probe.close)
        handheld = Handheld(probe, keeper, models, [TerminalDisplay(write_line)], surroundings)
        bench.trigger.send_to(handheld.inbox.put)

        instrument = bench.spectrometer.instrument
        write_line(
            f"SIMULATED spectrometer, {instrument.driver} driver: {instrument.wavelength_nm.size} pixels, "
            f"{instrument.wavelength_nm.min():.0f}-{instrument.wavelength_nm.max():.0f} nm, "
            f"{optics.fwhm_nm:g} nm resolution."
        )
        write_line(
            f"Its wavelengths need a correction of {optics.offset_nm:+.1f} nm and "
            f"{1000 * optics.slope:+.1f} nm per 1000 nm, which the handheld is not told."
        )
        handheld.ask_for(Step.WAVELENGTHS)
        handheld.start()
        for target in (targets.white_panel(), targets.mylar_on_white(), *rocks):
            write_line("")
            write_line(f"(under the probe: {target.name})")
            bench.optics.place(target)
            bench.press()
            handheld.serve()
        write_line("")
        write_line(
            f"{keeper.store.count()} scans are stored in {store_path}."
            if store_path
            else f"{keeper.store.count()} scans were stored in a temporary file. Keep them with --store PATH."
        )


def _rocks(library_zip: Path | None) -> list[Target]:
    if library_zip is None:
        return [targets.synthetic(mineral) for mineral in MINERALS]
    with UsgsLibrary(library_zip) as library:
        return [targets.from_library(library, mineral) for mineral in MINERALS]
