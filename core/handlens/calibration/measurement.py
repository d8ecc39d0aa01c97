"""A raw reading together with all that is needed to turn it into reflectance, now or years later."""

from dataclasses import dataclass

from handlens.arrays import Floats
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration


@dataclass(frozen=True, eq=False)
class Measurement:
    """A raw reading, with all that turns it into reflectance.

    `calibration` is None where the wavelengths were never checked against a standard.
    """

    instrument: Instrument
    sample: Reading
    references: References
    calibration: WavelengthCalibration | None
    simulated: bool

    @property
    def wavelength_nm(self) -> Floats:
        """The (pixels,) calibrated wavelengths, in the instrument's order."""
        factory_nm = self.instrument.wavelength_nm
        return self.calibration.apply(factory_nm) if self.calibration else factory_nm

    @property
    def reflectance(self) -> Floats:
        """The (pixels,) absolute reflectance, which is NaN at unusable pixels."""
        return self.references.relative_to_white(self.sample) * self.references.panel.reflectance(self.wavelength_nm)

    @property
    def saturated(self) -> bool:
        return self.references.saturates(self.sample)
