"""Whatever identification can work out from the wavelengths alone. An instrument sends the same ones all day."""

from functools import cached_property, lru_cache

import numpy as np

from handlens.arrays import Floats
from handlens.identification.cleaning import Cleaner
from handlens.identification.iron import FerricBand
from handlens.inference.preprocessing import Plan, Preprocessing


class Axis:
    def __init__(self, wavelength_nm: Floats, preprocessing: Preprocessing) -> None:
        self.wavelength_nm = wavelength_nm
        self.plan: Plan | None = preprocessing.plan(wavelength_nm)

    @cached_property
    def cleaner(self) -> Cleaner:
        return Cleaner(self.wavelength_nm)

    @cached_property
    def ferric_band(self) -> FerricBand | None:
        return FerricBand(self.wavelength_nm) if FerricBand.seen_on(self.wavelength_nm) else None


def axis_for(wavelength_nm: Floats, preprocessing: Preprocessing) -> Axis:
    """The `Axis` for these ascending wavelengths, which holds a read-only copy of them."""
    return _axis(wavelength_nm.tobytes(), preprocessing)


@lru_cache(maxsize=8)
def _axis(wavelengths: bytes, preprocessing: Preprocessing) -> Axis:
    return Axis(np.frombuffer(wavelengths), preprocessing)
