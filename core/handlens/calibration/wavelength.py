"""The correction from an instrument's factory wavelengths to true ones. It stays on the host."""

from dataclasses import dataclass

from handlens.arrays import Floats


@dataclass(frozen=True)
class WavelengthCalibration:
    """A linear correction of the factory wavelengths.

    true = factory + offset_nm + slope * (factory - pivot_nm). The slope is 0 where the range cannot show one.

    `fwhm_nm` is the resolution that fitted best. `residuals_nm` holds (band, what its own shift differs from the
    line by) for each band of the standard. `uncertainty_nm` bounds the error left between 1300 and 2500 nm.
    `temperature_c` is the instrument's at the time, where it reports one.
    """

    standard: str
    offset_nm: float
    slope: float
    pivot_nm: float
    fwhm_nm: float
    uncertainty_nm: float
    residuals_nm: tuple[tuple[float, float], ...] = ()
    temperature_c: float | None = None

    def apply(self, factory_nm: Floats) -> Floats:
        true_nm: Floats = factory_nm + self.offset_nm + self.slope * (factory_nm - self.pivot_nm)
        return true_nm
