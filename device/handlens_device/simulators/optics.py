"""The light path and detector of a simulated spectrometer, apart from any wire protocol.

The figures are plausible for a halogen lamp and a cooled extended-InGaAs array. They describe no particular unit.
"""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats
from handlens.errors import InputError

_SECOND_RADIATION_CONSTANT_NM_K = 1.438777e7
_FWHM_PER_SIGMA = 2.354820
ROOM_TEMPERATURE_C = 25.0


@dataclass(frozen=True, eq=False)
class Target:
    """What lies under the probe: (bands,) reflectance on an ascending axis. Gaps are bridged and the ends held."""

    name: str
    wavelength_nm: Floats
    reflectance: Floats


@dataclass(frozen=True)
class OpticsSettings:
    """The figures of simulated optics.

    A pixel's true wavelength is its factory one + offset_nm + slope * (factory - the middle of the range).
    """

    fwhm_nm: float = 12.0
    offset_nm: float = 0.0
    slope: float = 0.0
    lamp_temperature_k: float = 2800.0
    peak_counts_per_ms: float = 2000.0
    bias_counts: float = 1200.0
    dark_counts_per_ms: float = 250.0
    read_noise_counts: float = 12.0
    electrons_per_count: float = 40.0
    pixel_spread: float = 0.02
    saturation_counts: float = 65535.0
    drift_nm_per_c: float = 0.05
    gain_change_per_c: float = -0.003
    dark_doubling_c: float = 25.0


class Optics:
    """A simulated lamp, slit and detector: set `lamp_on` and `temperature_c`, `place` a target, and `expose`.

    `factory_nm` is the (pixels,) axis that the unit claims. Below `cut_on_nm`, the detector fades out.
    """

    def __init__(
        self, factory_nm: Floats, settings: OpticsSettings, rng: np.random.Generator, cut_on_nm: float = 950.0
    ) -> None:
        self.settings = settings
        self.lamp_on = False
        self.temperature_c = ROOM_TEMPERATURE_C
        middle_nm = (factory_nm.min() + factory_nm.max()) / 2
        self._room_nm = factory_nm + settings.offset_nm + settings.slope * (factory_nm - middle_nm)
        self._rng = rng

        # (pixels, points): the whole nanometres that each pixel's slit lets through.
        reach_nm = np.ceil(2 * settings.fwhm_nm)
        self._slit_nm = self._room_nm.round()[:, None] + np.arange(-reach_nm, reach_nm + 1)
        slits = np.exp(-0.5 * ((self._slit_nm - self._room_nm[:, None]) * _FWHM_PER_SIGMA / settings.fwhm_nm) ** 2)
        response = slits / slits.sum(axis=1, keepdims=True) * _lamp_and_fibre(self._slit_nm, settings, cut_on_nm)
        gain, leakage = rng.normal(1.0, settings.pixel_spread, (2, factory_nm.size))
        self._response = response * (gain * settings.peak_counts_per_ms / response.sum(axis=1).max())[:, None]
        self._dark_counts_per_ms = leakage * settings.dark_counts_per_ms
        self.place(Target("nothing", factory_nm[:1], np.zeros(1)))

    @property
    def true_nm(self) -> Floats:
        """The (pixels,) true wavelengths, at the present temperature."""
        return np.asarray(self._room_nm + self.settings.drift_nm_per_c * self._warming_c, float)

    def place(self, target: Target) -> None:
        known = np.isfinite(target.reflectance)
        if not known.any():
            raise InputError(f"{target.name} has no reflectance values")
        self._target = Target(target.name, target.wavelength_nm[known], target.reflectance[known].clip(min=0))

    def expose(self, exposure_ms: float, averages: int = 1) -> Floats:
        """Return (pixels,) counts: the mean of `averages` exposures, each with its own noise and saturation."""
        settings = self.settings
        charge = (self._dark_rate() + self.lamp_on * self._light_rate()) * exposure_ms
        shape = (averages, charge.size)
        counts = self._rng.poisson(charge * settings.electrons_per_count, shape) / settings.electrons_per_count
        counts += self._rng.normal(settings.bias_counts, settings.read_noise_counts, shape)
        return np.asarray(counts.clip(0, settings.saturation_counts).mean(axis=0), float)

    def mean_dark_counts(self, exposure_ms: float) -> Floats:
        """The (pixels,) counts that an instrument that removes its own dark takes away."""
        return self.settings.bias_counts + self._dark_rate() * exposure_ms

    @property
    def _warming_c(self) -> float:
        return self.temperature_c - ROOM_TEMPERATURE_C

    def _dark_rate(self) -> Floats:
        return np.asarray(self._dark_counts_per_ms * 2 ** (self._warming_c / self.settings.dark_doubling_c), float)

    def _light_rate(self) -> Floats:
        target, settings = self._target, self.settings
        seen_nm = self._slit_nm + settings.drift_nm_per_c * self._warming_c
        light = (self._response * np.interp(seen_nm, target.wavelength_nm, target.reflectance)).sum(axis=1)
        return np.asarray(light * np.exp(settings.gain_change_per_c * self._warming_c), float)


def _lamp_and_fibre(wavelength_nm: Floats, settings: OpticsSettings, cut_on_nm: float) -> Floats:
    """Relative photons per nm: a black body, through a detector's two cut-offs and silica's hydroxyl bands."""
    black_body = wavelength_nm**-4 / np.expm1(
        _SECOND_RADIATION_CONSTANT_NM_K / (wavelength_nm * settings.lamp_temperature_k)
    )
    detector = 1 / (1 + np.exp((cut_on_nm - wavelength_nm) / 120)) / (1 + np.exp((wavelength_nm - 2540) / 50))
    hydroxyl = 0.15 * np.exp(-(((wavelength_nm - 1385) / 25) ** 2)) + 0.2 * np.exp(
        -(((wavelength_nm - 2210) / 45) ** 2)
    )
    return np.asarray(black_body * detector * (1 - hydroxyl), float)
