"""The simulator's physics, since every other test trusts it."""

import numpy as np
import pytest

from handlens_device.simulators.optics import Optics, OpticsSettings, Target

FACTORY_NM = np.linspace(1000, 2400, 701)
FINE_NM = np.arange(900.0, 2501.0)


def lit(reflectance, **settings):
    optics = Optics(FACTORY_NM, OpticsSettings(**settings), np.random.default_rng(0))
    optics.place(Target("test", FINE_NM, np.broadcast_to(reflectance, FINE_NM.shape)))
    optics.lamp_on = True
    return optics


def test_the_dark_is_a_bias_plus_a_current():
    optics = lit(1.0)
    optics.lamp_on = False
    assert [optics.expose(ms).mean() for ms in (1, 40)] == pytest.approx([1450, 11200], rel=0.01)


@pytest.mark.parametrize(("exposure_ms", "averages"), [(1, 1), (20, 1), (20, 16)])
def test_noise_is_shot_and_read_noise(exposure_ms, averages):
    optics = lit(1.0)
    counts = np.array([optics.expose(exposure_ms, averages) for _ in range(20)])
    expected = ((counts.mean(axis=0) - 1200) / 40 + 12**2) / averages
    assert np.mean(counts.var(axis=0, ddof=1) / expected) == pytest.approx(1, abs=0.05)


def test_counts_stop_at_saturation():
    assert lit(1.0, saturation_counts=40_000).expose(50).max() == 40_000


def test_a_narrow_line_shows_the_resolution_and_the_wavelength_error():
    settings = {"fwhm_nm": 20, "offset_nm": 5, "slope": 0.01, "pixel_spread": 0, "peak_counts_per_ms": 40_000}
    line = lit(FINE_NM == 2200, **settings).expose(20, 50) - 1200 - 20 * 250
    near = abs(FACTORY_NM - 2190) < 35
    centre_nm = np.average(FACTORY_NM[near], weights=line[near])
    sigma_nm = np.sqrt(np.average((FACTORY_NM[near] - centre_nm) ** 2, weights=line[near]))
    assert centre_nm + 5 + 0.01 * (centre_nm - 1700) == pytest.approx(2200, abs=0.05)
    assert 2.355 * sigma_nm == pytest.approx(20, rel=0.03)
