"""The first white, on simulated lamps that vary more than the simulator's. Run with -s for the documented figures."""

import numpy as np
import pytest

from handlens import hull_quotient
from handlens.calibration.errors import CalibrationError
from handlens.calibration.panel import SPECTRALON
from handlens.calibration.reading import Reading
from handlens.calibration.references import References
from handlens.calibration.white_check import require_no_bands
from handlens.formats.usgs_library import UsgsLibrary
from handlens.spectra.resample import blur

FINE_NM = np.arange(1250.0, 2581.0)
# The axis, the resolution in nm, and the spread of the pixels' gains.
SENSORS = {
    "optosky": (np.arange(1300, 2497, 3.1), 12, 0.02),
    "nirone": (np.arange(2000.0, 2451.0, 2), 25, 0.001),
    "asd": (np.arange(1300.0, 2501.0), 10, 0.001),
    "neospectra": (1e7 / np.linspace(3921.569, 7407.407, 257), 16, 0.001),
}


def random_lamp(rng, fringe):
    black_body = FINE_NM**-4 / np.expm1(1.4388e7 / FINE_NM / rng.uniform(2200, 3200))
    cut_off = 1 + np.exp((FINE_NM - rng.uniform(2450, 2600)) / rng.uniform(25, 70))
    from_silica_nm = FINE_NM - rng.uniform(2200, 2220)
    sigma_nm = rng.uniform(60, 100) / 2.355 * np.where(from_silica_nm > 0, rng.uniform(1, 1.3), 1)
    silica = 1 - rng.uniform(0, 0.35) * np.exp(-0.5 * (from_silica_nm / sigma_nm) ** 2)
    fringes = 1 + fringe * np.sin(2 * np.pi * (FINE_NM / rng.uniform(15, 300) + rng.random()))
    return black_body / cut_off * silica * fringes


def refusals(sensor, targets, fringe=0.0):
    (axis_nm, fwhm_nm, spread), rng, refused = SENSORS[sensor], np.random.default_rng(7), []
    unsaturated = np.zeros(axis_nm.size, bool)
    for reflectance in targets:
        light = blur(FINE_NM, random_lamp(rng, fringe) * reflectance, fwhm_nm)
        counts = np.interp(axis_nm + rng.uniform(-8, 8), FINE_NM, light) * rng.normal(1, spread, axis_nm.size)
        try:
            require_no_bands(axis_nm, References(Reading(0 * counts, unsaturated), Reading(counts, unsaturated)))
            refused.append(False)
        except CalibrationError:
            refused.append(True)
    return np.array(refused)


@pytest.fixture(scope="module")
def pale_minerals(usgs_zip):
    """Those that reflect over half of the light, and so might be mistaken for the panel."""
    found = []
    with UsgsLibrary(usgs_zip) as library:
        for spectra in (library.read(record) for record in library.records if record.chapter == "M"):
            known = np.isfinite(spectra.reflectance[0])
            known_nm = spectra.wavelength_nm[known]
            if known_nm.min() <= 1300 and known_nm.max() >= 2450:
                found.append(np.interp(FINE_NM, known_nm, spectra.reflectance[0, known]))
    return np.array([reflectance for reflectance in found if np.median(reflectance) > 0.5])


@pytest.mark.parametrize("sensor", SENSORS)
def test_the_panel_passes_under_any_smooth_lamp(sensor):
    panels = [SPECTRALON.reflectance(FINE_NM)] * 100
    smooth, fringed = refusals(sensor, panels).sum(), refusals(sensor, panels, fringe=0.01).sum()
    print(f"\n{sensor}: of 100 true whites, {smooth} refused; with 1% fringes, {fringed}")
    assert smooth == 0


@pytest.mark.parametrize("sensor", SENSORS)
def test_pale_minerals_with_clear_bands_are_refused(sensor, pale_minerals):
    hydroxyl = (FINE_NM >= 2050) & (FINE_NM <= 2450)
    banded = hull_quotient(FINE_NM[hydroxyl], pale_minerals[:, hydroxyl]).min(axis=1) < 0.9
    refused = refusals(sensor, pale_minerals)
    print(
        f"\n{sensor}: {refused[banded].sum()} of {banded.sum()} with a band deeper than 10% refused, "
        f"and {refused[~banded].sum()} of the other {(~banded).sum()}"
    )
    assert refused[banded].mean() > 0.9
