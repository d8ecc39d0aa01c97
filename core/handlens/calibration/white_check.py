"""Whether what was scanned as the white really was the panel.

A rock's bands in the white come out upside down in every later scan, and cancel the same bands in other rocks.
"""

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.errors import CalibrationError
from handlens.calibration.foreign_bands import has_foreign_bands
from handlens.calibration.reading import Reading
from handlens.calibration.references import References
from handlens.calibration.signal import level_and_noise

_MOST_UNSTEADINESS = 0.03
_MOST_WHITE_NOISE = 0.02
_LEAST_SHARE_OF_LAST_WHITE = 0.8
_BRIGHTEST_ROCK = 1.15
# The instrument's own marks cancel between two whites, so much weaker bands show there.
_RIPPLE_OF_A_LAMP, _RIPPLE_BETWEEN_WHITES = 0.01, 0.003
_HAS_BANDS = "this has absorption bands, so it is a rock, Mylar or a dirty panel: use the clean white panel"
_OR_FORGET_IT = 'or choose "Lamp or probe changed"'


def require_steady(factory_nm: Floats, references: References, white_again: Reading) -> None:
    """Refuse a white that, measured again as a sample, is not a flat and quiet line at 1."""
    level, noise = level_and_noise(factory_nm, references.relative_to_white(white_again))
    if noise > _MOST_WHITE_NOISE:
        raise CalibrationError("the white is too noisy: check the lamp, and that the probe is on the white panel")
    if abs(level - 1) > _MOST_UNSTEADINESS:
        raise CalibrationError("the white is not steady: hold the probe still on the panel, and let the lamp warm up")


def require_no_bands(factory_nm: Floats, references: References) -> None:
    """Refuse a white that shows bands, which needs no earlier white.

    A pale rock without bands, such as vein quartz, passes.
    """
    lamp = references.light_counts * references.usable() / references.panel.reflectance(factory_nm)
    if has_foreign_bands(factory_nm, lamp, _RIPPLE_OF_A_LAMP):
        raise CalibrationError(_HAS_BANDS)


def require_like_last(factory_nm: Floats, last: References, new: References) -> None:
    """Refuse a white that is unlike the last one.

    The two may differ in exposure, but not in gain. A brighter white passes: then the last one was the worse.
    """
    ratio = np.full(factory_nm.shape, np.nan)
    np.divide(_light_rate(new), _light_rate(last), ratio, where=last.usable())
    level = float(np.nanmedian(ratio))
    if level < _LEAST_SHARE_OF_LAST_WHITE:
        raise CalibrationError(
            f"this is only {max(level, 0):.0%} as bright as the last white: use the clean white panel, {_OR_FORGET_IT}"
        )
    if level < 1 and has_foreign_bands(factory_nm, ratio, _RIPPLE_BETWEEN_WHITES):
        raise CalibrationError(f"{_HAS_BANDS}, {_OR_FORGET_IT}")


def outshines(references: References, sample: Reading) -> bool:
    """Whether a sample is much brighter than the panel, as no rock is.

    A glint that saturates is a fault of that scan alone.
    """
    return not references.saturates(sample) and bool(
        np.nanmedian(references.relative_to_white(sample)) > _BRIGHTEST_ROCK
    )


def _light_rate(references: References) -> Floats:
    return references.light_counts / (references.white.exposure_ms or 1.0)
