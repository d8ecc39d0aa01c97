"""What a user can say to settle a file that does not say it itself."""

import math
from dataclasses import dataclass

from handlens.errors import InputError

AXIS_KINDS = ("wavelength", "wavenumber")
DATE_ORDERS = ("day-first", "month-first")
VALUE_KINDS = ("reflectance", "absorbance")


@dataclass(frozen=True)
class ReadOptions:
    """Settings for files that are unclear. `scale` and `axis` apply only where a file leaves them open.

    Args:
        scale: The value that means 100% reflectance.
        values: What the values are, where their name says otherwise. Absorbance is log10(1/R).
        white: The white reference for counts or radiance: a file, or the name of a spectrum in the file being read.
        axis: Whether the bands are wavelengths, in nm or µm, or wavenumbers, in 1/cm.
        sheet: The one sheet of a workbook to read.
        dates: The order of day and month.
        keep_overlaps: Give each of two detectors that overlap its own values, in place of one curve.
        details_needed: Refuse what would otherwise be read without its time or depth: a date that could be either
            way round, or a folder whose table of depths is faulty.
        depths_needed: Refuse a table in which any spectrum lacks its depth, and carry its other columns as text.
    """

    scale: float | None = None
    values: str | None = None
    white: str | None = None
    axis: str | None = None
    sheet: str | None = None
    dates: str | None = None
    keep_overlaps: bool = False
    details_needed: bool = False
    depths_needed: bool = False

    def __post_init__(self) -> None:
        if self.scale is not None and not 0 < self.scale < math.inf:
            raise InputError("the scale must be a number above zero, such as 100 or 10000")
        if self.values or self.axis or self.dates:
            for name, choices in (("values", VALUE_KINDS), ("axis", AXIS_KINDS), ("dates", DATE_ORDERS)):
                if getattr(self, name) not in (None, *choices):
                    raise InputError(f"{name} must be one of {', '.join(choices)}")
        if self.white and (self.scale or self.values):
            raise InputError("a ratio to the white is reflectance already; leave out --scale and --values")


AS_FOUND = ReadOptions()


class NoSpectraError(InputError):
    """The file holds something else. That is `expected` of notes that merely share a folder with spectra."""

    expected = False
