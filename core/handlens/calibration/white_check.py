"""Whether what was scanned as the white really was the panel.

A rock's bands in the white come out upside down in every later scan, and cancel the same bands in other rocks.
"""

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.errors import CalibrationError
from handlens.calibration.foreign_bands import LEAST_SIGNIFICANCE, band_significance
from handlens.calibration.lamp_curve import LampCurve
from handlens.calibration.reading import Reading
from handlens.calibration.references import References
from handlens.calibration.signal import level_and_noise

_MOST_UNSTEADINESS = 0.03
_MOST_WHITE_NOISE = 0.02
_BRIGHTEST_ROCK, _BRIGHTEST_STANDARD = 1.15, 1.05
_RIPPLE_OF_A_LAMP = 0.01
HAS_BANDS = "this has absorption bands, so it is a rock, Mylar or a dirty panel: use the clean white panel"


def require_steady(factory_nm: Floats, references: References, white_again: Reading) -> None:
    """Refuse a white that, measured again as a sample, is not a flat and quiet line at 1."""
    level, noise = level_and_noise(factory_nm, references.relative_to_white(white_again))
    if noise > _MOST_WHITE_NOISE:
        raise CalibrationError("the white is too noisy: check the lamp, and that the probe is on the white panel")
    if abs(level - 1) > _MOST_UNSTEADINESS:
        raise CalibrationError("the white is not steady: hold the probe still on the panel, and let the lamp warm up")


def require_no_bands(factory_nm: Floats, lamp: LampCurve) -> None:
    """Refuse a white that shows bands, which needs no earlier white.

    A pale rock without bands, such as vein quartz, passes.
    """
    if band_significance(factory_nm, lamp.light, _RIPPLE_OF_A_LAMP) > LEAST_SIGNIFICANCE:
        raise CalibrationError(HAS_BANDS)


def outshines(references: References, sample: Reading) -> bool:
    """Whether a sample is much brighter than the panel, as no rock is.

    A glint that saturates is a fault of that scan alone.
    """
    return not references.saturates(sample) and bool(
        np.nanmedian(references.relative_to_white(sample)) > _BRIGHTEST_ROCK
    )


def standard_outshines(references: References, standard: Reading) -> bool:
    """Whether a wavelength standard is brighter between its bands than the white.

    Film on the panel can only take light away, so the white was then not the panel.
    """
    return bool(np.nanpercentile(references.relative_to_white(standard), 80) > _BRIGHTEST_STANDARD)
