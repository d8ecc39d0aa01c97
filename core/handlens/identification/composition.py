"""Composition classes of white mica and chlorite, from the position of a band.

No standard sets these limits. They lie between the USGS specimens that docs/indices.md lists for each class.
"""

from bisect import bisect
from dataclasses import dataclass

from handlens.identification.findings import Scalars

_STANDARD_ERRORS = 2
OUTSIDE_THE_SERIES = ("glauconite", "lepidolite")


@dataclass(frozen=True)
class Series:
    key: str
    index: str
    classes: tuple[str, ...]  # from short wavelengths to long
    limits_nm: tuple[float, ...]

    def within_reach(self, position_nm: float, error_nm: float) -> tuple[str, ...]:
        """Every class that the position may belong to, given its standard error."""
        reach_nm = _STANDARD_ERRORS * error_nm
        first, last = (bisect(self.limits_nm, position_nm + sign * reach_nm) for sign in (-1, 1))
        return self.classes[first : last + 1]

    def classify(self, scalars: Scalars, member: str) -> None:
        """Add the class, or both classes where a limit lies within the error bar of the band's position."""
        if member in OUTSIDE_THE_SERIES:
            scalars.withhold(f"it does not apply to {member}", self.key)
        elif self.index in scalars.withheld:
            scalars.withhold(scalars.withheld[self.index], self.key)
        elif len(classes := self.within_reach(scalars.values[self.index], scalars.errors[self.index])) > 2:
            scalars.withhold("the band's position is too unsure to tell the classes apart", self.key)
        else:
            scalars.composition[self.key] = " or ".join(classes)


SERIES_OF = {
    "white mica": Series("white_mica_class", "2200W", ("paragonitic", "muscovitic", "phengitic"), (2194, 2213)),
    "chlorite": Series("chlorite_class", "2250W", ("Mg-rich", "intermediate", "Fe-rich"), (2250, 2256)),
}
