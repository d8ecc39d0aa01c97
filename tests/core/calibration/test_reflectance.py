from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.calibration.errors import CalibrationError
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.errors import InputError
from handlens.formats.usgs_library import UsgsLibrary

AXIS_NM = np.linspace(1300, 2500, 241)
INSTRUMENT = Instrument("test", "test", "1", AXIS_NM)


def reading(counts, exposure_ms=10.0):
    counts = np.broadcast_to(counts, AXIS_NM.shape).astype(float)
    return Reading(counts, counts >= 65535, exposure_ms)


def test_by_hand():
    references = References(reading(1000), reading(41_000), WhitePanel("grey", ((1000, 0.8), (2600, 0.8))))
    assert Measurement(INSTRUMENT, reading(11_000), references, None, False).reflectance == pytest.approx(0.2)


@given(st.integers(0, 1000), st.floats(-10, 10))
def test_lamp_dark_and_panel_all_cancel(seed, offset_nm):
    rng = np.random.default_rng(seed)
    rock, lamp, dark = rng.uniform([0, 5000, 500], [1.1, 40_000, 5000], (AXIS_NM.size, 3)).T
    references = References(reading(dark), reading(dark + lamp * SPECTRALON.reflectance(AXIS_NM + offset_nm)))
    references.check()
    calibration = WavelengthCalibration("mylar", offset_nm, 0, 1900, 10, 1)
    measurement = Measurement(INSTRUMENT, reading(dark + lamp * rock), references, calibration, False)
    np.testing.assert_allclose(measurement.reflectance, rock, atol=1e-12)


def test_dead_and_stuck_pixels_are_missing_and_do_not_count_as_saturation():
    dark, white, sample = reading(1000), reading(41_000), reading(21_000)
    white.counts[5] = 1000
    for each in (dark, white, sample):
        each.counts[9], each.saturated[9] = 65535, True
    references = References(dark, white)
    references.check()
    assert np.flatnonzero(np.isnan(references.relative_to_white(sample))).tolist() == [5, 9]
    assert not references.saturates(sample)
    sample.saturated[100] = True
    assert references.saturates(sample)


@pytest.mark.parametrize(
    ("dark", "white", "message"),
    [
        (reading(1000), reading(1000), "hardly brighter"),
        (reading(0), reading(0), "hardly brighter"),
        (reading(40_000), reading(1000), "hardly brighter"),
        (reading(40_000), reading(40_500), "hardly brighter"),
        (reading(1000), reading(65535), "saturates"),
        (reading(1000, exposure_ms=5), reading(40_000), "differ in exposure"),
    ],
)
def test_unusable_references_are_refused(dark, white, message):
    with pytest.raises(CalibrationError, match=message):
        References(dark, white).check()


def test_a_sample_at_another_exposure_is_refused():
    with pytest.raises(CalibrationError, match="take new references"):
        References(reading(1000), reading(40_000)).relative_to_white(replace(reading(9000), exposure_ms=20.0))


@pytest.mark.parametrize("knots", [(), ((2000, 0.9), (1000, 0.9)), ((1000, 99), (2000, 98)), ((1000, 0), (2000, 1))])
def test_an_impossible_panel_is_refused(knots):
    with pytest.raises(InputError, match="panel tile"):
        WhitePanel("tile", knots)


def test_the_spectralon_curve_follows_the_usgs_record(usgs_zip):
    with UsgsLibrary(usgs_zip) as library:
        measured = library.read(next(record for record in library.records if "Spectralon99" in record.title))
    np.testing.assert_allclose(SPECTRALON.reflectance(measured.wavelength_nm), measured.reflectance[0], atol=0.004)
