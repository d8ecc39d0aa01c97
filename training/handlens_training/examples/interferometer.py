"""A Fourier-transform spectrometer, such as the NeoSpectra, whose mirror's travel sets its resolution."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct, idct

from handlens.arrays import Floats

_STEP_PER_CM = 13.61655
_FIRST_PER_CM = 3921.569


@dataclass(frozen=True)
class Interferometer:
    """A simulated Fourier-transform spectrometer.

    Its line is a sinc, even in wavenumber: 93 µm of path difference give 16 nm at 1550 nm and 31 nm at 2200 nm.
    """

    path_difference_um: float
    apodisation: float  # the interferogram's far end is weighted by exp(-apodisation)

    @staticmethod
    def axis_nm(low_nm: float) -> Floats:
        """The NeoSpectra's wavelengths, from about `low_nm` to 2550 nm."""
        return 1e7 / np.arange(_FIRST_PER_CM, 1e7 / low_nm + 1, _STEP_PER_CM)[::-1]

    def resolve(self, spectra: Floats) -> Floats:
        """Cut (n, axis_nm) spectra down to what the interferogram holds."""
        bands = spectra.shape[1]
        reach = 1e4 * np.arange(bands) / (2 * bands * _STEP_PER_CM) / self.path_difference_um
        weights = np.exp(-self.apodisation * reach**2) * ((1.04 - reach) / 0.08).clip(0, 1)
        return np.asarray(idct(dct(spectra) * weights.astype(np.float32)))

    def noise(self, wavelength_nm: Floats, count: int, rng: np.random.Generator) -> Floats:
        """(count, bands) noise that is 1 at 2200 nm. It is as smooth as bands are, and rises where the beam is weak."""
        smooth = self.resolve(rng.standard_normal((count, wavelength_nm.size), np.float32))
        rise = 1 + rng.uniform(2, 14) * np.exp(-(wavelength_nm - wavelength_nm[0]) / 130)
        return np.asarray(smooth / smooth.std() * (rise + 3 * ((wavelength_nm - 2300) / 250).clip(0) ** 2))
