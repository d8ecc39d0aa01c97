"""The instruments that the field model must cope with: any range, resolution, noise and wavelength error."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.panel import SPECTRALON
from handlens.identification.cleaning import WATER_VAPOUR_NM
from handlens.simulation.band_table import band_shapes
from handlens.spectra.resample import blur, interpolate_rows
from handlens_training.examples.endmembers import RANGE_STARTS_NM, WORK_NM
from handlens_training.examples.interferometer import Interferometer
from handlens_training.recipes.recipe import InstrumentProfile

_RANGE_CHANCES = (0.61, 0.14, 0.25)
_INTERFEROMETERS = 0.12
_RANGE_LIMITS_NM = (1000, 1200, 1850, 2050)
# About what USGS's own instruments resolve in the short-wave infrared.
_LIBRARY_FWHM_NM = 8.0
# How far an instrument's usable ends move as its lamp ages and its wavelengths are corrected.
END_SLACK_NM = 20.0
_RIPPLE_NM = np.arange(990.0, 2520, 30)
_DETECTOR_JOINS_NM = (1000, 1800, 1830, 1900)


@dataclass(frozen=True, eq=False)
class Sensor:
    range_index: int
    wavelength_nm: Floats
    fwhm_nm: float  # on top of the library's own
    wavelength_error_nm: float | None  # what the network is told
    noise_shape: Floats | None = None  # (bands,), where the instrument's own has been measured
    interferometer: Interferometer | None = None

    def view(self, reflectance: Floats, rng: np.random.Generator) -> Floats:
        """Read (n, WORK_NM) reflectance, with the faults that a second press would repeat."""
        count, axis_nm = len(reflectance), self.wavelength_nm.astype(np.float32)
        if self.wavelength_error_nm is None:
            # Most files come from calibrated instruments, and some from the worst that the paper met.
            shift_nm = np.where(rng.random(count) < 0.7, rng.uniform(-11, 11, count), rng.normal(0, 2, count))
        else:
            shift_nm = rng.uniform(-1, 1, count) * self.wavelength_error_nm + rng.normal(0, 1, count)
        error_nm = shift_nm[:, None] + rng.normal(0, 0.0015, (count, 1)) * (axis_nm - 2200)
        seen = interpolate_rows(
            WORK_NM, blur(WORK_NM, reflectance, self.fwhm_nm), axis_nm + error_nm.astype(np.float32)
        )
        if self.interferometer:
            seen = self.interferometer.resolve(seen)
        # Many files are relative to Spectralon, whose dip near 2130 nm then shows as a hump.
        uncorrected = (rng.random((count, 1)) < 0.35) * rng.uniform(-0.3, 1.2, (count, 1))
        seen *= 1 + uncorrected * (1 / SPECTRALON.reflectance(axis_nm) - 1)
        # Drift since the white leaves ripples that, unlike noise, are as wide as bands.
        ripples = rng.standard_normal((count, _RIPPLE_NM.size), np.float32) * rng.exponential(0.001, (count, 1))
        seen *= 1 + ripples @ band_shapes(axis_nm, _RIPPLE_NM, np.array(45.0)).T
        if self.interferometer:
            return seen
        stepped = rng.random(count) < 0.15
        joins_nm = rng.choice(_DETECTOR_JOINS_NM, (stepped.sum(), 1)) + 0.5
        joins_nm = np.where(rng.random(joins_nm.shape) < 0.7, joins_nm, rng.uniform(1000, 2450, joins_nm.shape))
        # A step of fixed size, as a wrong dark leaves, matters most on dark rock.
        size = rng.normal(0, 1, joins_nm.shape) * (0.015 + 0.002 / seen[stepped].mean(axis=1, keepdims=True))
        seen[stepped] *= np.exp(size * (axis_nm < joins_nm))
        return seen

    def add_noise(self, seen: Floats, noise: Floats, rng: np.random.Generator) -> Floats:
        """Add noise of (n,) standard deviations per 6 nm band to what `view` gave."""
        axis_nm, level = self.wavelength_nm, noise[:, None].astype(np.float32)
        if self.interferometer:
            return seen + self.interferometer.noise(axis_nm, len(seen), rng) * level
        # Lamps and fibres fade towards 2500 nm.
        rise = 1 + rng.choice([0, 0, 2, 5]) * ((axis_nm - 2000) / 500).clip(0) ** 2
        rise += rng.choice([0, 0, 0, 8, 25]) * ((axis_nm - 2250) / 250).clip(0) ** 3
        per_band = (6 / np.median(np.diff(axis_nm))) ** 0.5 * (rise if self.noise_shape is None else self.noise_shape)
        white = rng.standard_normal(seen.shape, np.float32)
        # An ASD interpolates between far fewer detector readings than it has bands.
        grain = blur(axis_nm, white, float(rng.choice([0, 0, rng.uniform(4, 10)])))
        return np.asarray(seen + grain * per_band * level)


def random_sensor(rng: np.random.Generator) -> Sensor:
    error_nm = None if rng.random() < 0.8 else 10 * rng.random() ** 3
    if rng.random() < _INTERFEROMETERS:
        # Repeated scans of soils on a NeoSpectra differ only within 93 µm of path difference.
        interferometer = Interferometer(rng.uniform(75, 115), rng.uniform(0, 2))
        axis_nm = interferometer.axis_nm(float(rng.choice([1350, 1353, rng.uniform(1250, 1400)])))
        return Sensor(range_index_of(axis_nm[0]), axis_nm, 0, error_nm, interferometer=interferometer)
    range_index = int(rng.choice(len(RANGE_STARTS_NM), p=_RANGE_CHANCES))
    low_nm: float = RANGE_STARTS_NM[range_index] + float(rng.choice([0, rng.uniform(-20, 20)]))
    if rng.random() < 0.2:
        low_nm = rng.uniform(_RANGE_LIMITS_NM[range_index], _RANGE_LIMITS_NM[range_index + 1])
    high_nm = rng.choice(
        [2505, rng.uniform(2435, 2470), rng.uniform(2385, 2500)],
        p=(0.2, 0.6, 0.2) if range_index == 2 else (0.6, 0.25, 0.15),
    )
    step_nm = rng.choice([2.5, 5, 6, rng.uniform(3, 7), rng.uniform(7, 13)], p=(0.2, 0.15, 0.25, 0.3, 0.1))
    gaps_nm = []
    if rng.random() < 0.2:
        # Libraries that are made for imaging drop the vapour bands, and sample coarsely.
        step_nm = rng.choice([step_nm, 10])
        gaps_nm = [(low + rng.uniform(-15, 20), high + rng.uniform(-20, 15)) for low, high in WATER_VAPOUR_NM]
        gaps_nm = gaps_nm[rng.choice([0, 0, 1]) :]
    elif rng.random() < 0.06:
        start_nm = rng.uniform(1000, 1950)
        gaps_nm = [(start_nm, min(start_nm + rng.uniform(30, 300), 2035))]
    wavelength_nm = np.arange(low_nm, high_nm + step_nm, step_nm)
    for gap_low_nm, gap_high_nm in gaps_nm:
        wavelength_nm = wavelength_nm[(wavelength_nm < gap_low_nm) | (wavelength_nm > gap_high_nm)]
    coarse = rng.random() < (0.65 if range_index == 2 else 0.15)
    fwhm_nm = rng.uniform(16, 30) if coarse else max(0.0, rng.uniform(-4, 17))
    return Sensor(range_index, wavelength_nm, fwhm_nm, error_nm)


def random_noise(sensor: Sensor, count: int, rng: np.random.Generator) -> Floats:
    if sensor.interferometer:
        return rng.lognormal(-8.0, 0.7, count)
    quiet = np.exp(rng.uniform(np.log(5e-5), np.log(1e-3), count))
    return np.where(rng.random(count) < 0.42, quiet, rng.lognormal(-6.3, 0.55, count))


def sensor_like(profile: InstrumentProfile, count: int, rng: np.random.Generator) -> tuple[Sensor, Floats]:
    """One instrument on a good or a bad day, and the noise of `count` scans."""
    inset_nm = rng.uniform(-END_SLACK_NM, END_SLACK_NM - min(profile.step_nm, END_SLACK_NM), 2)
    low_nm, high_nm = max(profile.low_nm + inset_nm[0], 980), min(profile.high_nm - inset_nm[1], 2505)
    wavelength_nm = np.arange(low_nm, high_nm + profile.step_nm, profile.step_nm)
    knots_nm = np.linspace(profile.low_nm, profile.high_nm, len(profile.noise))
    level = float(np.interp(2250, knots_nm, profile.noise)) + 1e-6
    sensor = Sensor(
        range_index_of(profile.low_nm),
        wavelength_nm,
        added_blur_nm(profile.fwhm_nm * rng.uniform(0.8, 1.2)),
        None if rng.random() < 0.4 else 10 * rng.random() ** 3,
        np.interp(wavelength_nm, knots_nm, profile.noise) / level,
    )
    return sensor, level * rng.lognormal(0, 0.6, count)


def range_index_of(low_nm: float) -> int:
    return int(np.searchsorted(_RANGE_LIMITS_NM[1:-1], low_nm))


def added_blur_nm(fwhm_nm: float) -> float:
    """What an instrument of this resolution adds to the blur that USGS's spectra already have."""
    return float(np.sqrt(max(fwhm_nm**2 - _LIBRARY_FWHM_NM**2, 0)))
