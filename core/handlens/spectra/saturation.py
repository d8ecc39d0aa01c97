"""What is left of a spectrum whose file says that a detector saturated."""

from dataclasses import replace

import numpy as np

from handlens.arrays import Floats
from handlens.spectra.collection import Spectra

# Silicon detectors hand over between 970 and 1010 nm.
_END_OF_VNIR_NM = 1015.0
_DETECTORS = ("VNIR", "SWIR1", "SWIR2")


def detectors_in(mask: int) -> tuple[str, ...]:
    """The detectors that a file's saturation flags name. ASD and SVC both give them the bits 1, 2 and 4."""
    return tuple(name for bit, name in enumerate(_DETECTORS) if mask >> bit & 1)


def usable_reflectance(spectra: Spectra) -> Floats:
    """The reflectance without the bands of a saturated visible detector, which leaves the infrared as it was."""
    rows = [row for row, details in enumerate(spectra.details) if "VNIR" in details.saturated]
    if not rows:
        return np.asarray(spectra.reflectance)
    reflectance = np.array(spectra.reflectance)
    reflectance[rows, : spectra.wavelength_nm.searchsorted(_END_OF_VNIR_NM)] = np.nan
    return reflectance


def with_saturation_masked(spectra: Spectra) -> Spectra:
    """Mask the bands of saturated detectors, so that the bare array cannot pass for a sound spectrum."""
    if not any(details.saturated for details in spectra.details):
        return spectra
    visible, infrared = np.array([("VNIR" in one.saturated, one.swir_saturated) for one in spectra.details]).T
    mask = np.where(spectra.wavelength_nm < _END_OF_VNIR_NM, visible[:, None], infrared[:, None])
    return replace(spectra, reflectance=np.ma.masked_array(spectra.reflectance, mask))
