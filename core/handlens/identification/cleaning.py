"""Taking the instrument's and the atmosphere's marks off a spectrum. What cannot be trusted becomes a gap."""

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.spectra.noise import noise_level

# Sunlight does not reach the ground in these ranges.
WATER_VAPOUR_NM = ((1345.0, 1445.0), (1790.0, 1970.0))
_SUNLIT_END_NM = 2400.0
# Noise is judged here and not near 1400 nm, where talc's band is narrow enough to pass for it.
_DARKEST_SUNLIGHT_NM = (1815.0, 1925.0)
_POSSIBLE_REFLECTANCE = (-0.05, 1.5)
# The last wavelength of a detector, in ASD's instruments.
_DETECTOR_JOINS_NM = (1000.0, 1800.0, 1830.0)
_AROUND_JOIN = np.arange(-5, 5)
# Turns the ten bands around a join into their nine rises, less the mean of the two beside the join.
_RISES = np.diff(np.eye(_AROUND_JOIN.size))
_TREND = (_RISES[:, 3] + _RISES[:, 5]) / 2
_EXCESS_RISES = (_RISES - _TREND[:, None])[:, [4, 0, 1, 2, 3, 5, 6, 7, 8]]  # the join's own first


class Cleaner:
    """Removes detector steps, impossible values and sunlight's noise from spectra on one ascending axis."""

    def __init__(self, wavelength_nm: Floats) -> None:
        self._vapour = [slice(*wavelength_nm.searchsorted(window_nm)) for window_nm in WATER_VAPOUR_NM]
        self._unlit = wavelength_nm > _SUNLIT_END_NM + 5
        for window in self._vapour:
            self._unlit[window] = True
        start, stop = wavelength_nm.searchsorted(_DARKEST_SUNLIGHT_NM).tolist()
        # Instruments that interpolate to 1 nm hide their noise from neighbouring bands.
        self._stride = max(1, (stop - start) // 25)
        self._darkest = slice(start, stop, self._stride) if stop - start >= 8 else None
        # Sampled coarsely, jarosite's band at 1850 nm is rough too.
        self._sunlit_noise = 0.008 if stop - start >= 16 else 0.04
        self._joins = [
            join
            for join in wavelength_nm.searchsorted(_DETECTOR_JOINS_NM, "right").tolist()
            if 5 <= join <= wavelength_nm.size - 5 and wavelength_nm[join + 4] - wavelength_nm[join - 5] < 100
        ]
        self._around_joins = np.add.outer(np.array(self._joins, int), _AROUND_JOIN)

    def clean(self, spectra: Floats) -> tuple[Floats, Bools]:
        """Return a corrected copy of (n, bands) spectra, and which of them lost the water vapour bands."""
        lowest, highest = _POSSIBLE_REFLECTANCE
        if spectra.min() > 0 and spectra.max() <= highest:
            cleaned = spectra.copy()
            sunlit = self._has_sunlit_noise(cleaned)
        else:
            cleaned = np.where(np.isfinite(spectra), spectra, np.nan)
            impossible = (cleaned < lowest) | (cleaned > highest)
            sunlit = self._has_sunlit_noise(cleaned)
            sunlit |= sum(impossible[:, window].sum(axis=1) for window in self._vapour) > 1
            # Some programs write zeros where they have deleted bands.
            cleaned[impossible | (cleaned == 0)] = np.nan
        if np.count_nonzero(sunlit):
            cleaned[np.ix_(sunlit, self._unlit)] = np.nan
        self._level_detector_steps(cleaned)
        return cleaned, sunlit

    def _has_sunlit_noise(self, spectra: Floats) -> Bools:
        if self._darkest is None:
            return np.zeros(len(spectra), bool)
        noise = noise_level(spectra[:, self._darkest])
        noisy = noise > self._sunlit_noise
        return noisy & (noise > 5 * noise_level(spectra[:, :: self._stride])) if np.count_nonzero(noisy) else noisy

    def _level_detector_steps(self, spectra: Floats) -> None:
        """Scale what lies below a step, which leaves band depths as they were."""
        around = spectra.take(self._around_joins, axis=1)
        excess = np.abs(around @ _EXCESS_RISES)
        stepped = excess[..., 0] > 4 * excess[..., 1:].max(axis=2) + 0.002
        for row, place in zip(*stepped.nonzero(), strict=True):
            if (near := around[row, place]).min() > 0.02:
                join = self._joins[place]
                spectra[row, :join] *= (spectra[row, join] - near @ _TREND) / spectra[row, join - 1]
