"""A hole from stored scans."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from handlens.calibration.measurement import Measurement
from handlens.errors import InputError
from handlens.grades.estimate import Estimates
from handlens.holes.collar import Collar
from handlens.holes.decisions import Decisions
from handlens.holes.grids import on_one_grid
from handlens.holes.hole import Hole, make_hole
from handlens.spectra.collection import in_ascending_order
from handlens.spectra.place import Place


class PlacedMeasurement(Protocol):
    """What a hole needs of a stored scan."""

    @property
    def place(self) -> Place: ...
    @property
    def measurement(self) -> Measurement: ...
    @property
    def confirmed(self) -> Sequence[str]: ...


def hole_from_scans(
    name: str,
    scans: Sequence[PlacedMeasurement],
    *,
    decisions: Decisions | None = None,
    detail: float | None = None,
    collar: Collar | None = None,
    logger: str = "",
    columns: Mapping[str, Sequence[str]] | None = None,
    estimates: Sequence[Estimates] = (),
) -> Hole:
    """Make a hole of what `ScanStore.hole` gives, with the work that its geologist saved.

    A saturated scan counts as no spectrum: its shape is false.
    """
    if not scans:
        raise InputError(f"the store has no scans of the hole {name!r}")
    measurements = [scan.measurement for scan in scans]
    wavelength_nm, reflectance, notes = on_one_grid(
        [in_ascending_order(measurement.wavelength_nm, measurement.reflectance) for measurement in measurements]
    )
    reflectance[[measurement.saturated for measurement in measurements]] = np.nan
    # A new wavelength check moves the grid too, but only to keep it true.
    one_instrument = len({measurement.instrument.wavelength_nm.tobytes() for measurement in measurements}) == 1
    hole = make_hole(
        np.array([(scan.place.from_m, scan.place.to_m) for scan in scans], float),
        wavelength_nm,
        reflectance,
        name=name,
        notes=() if one_instrument else notes,
        simulated=any(measurement.simulated for measurement in measurements),
        columns=columns,
        estimates=estimates,
        confirmed=[scan.confirmed for scan in scans],
        instruments=[measurement.instrument.name for measurement in measurements],
    )
    return replace(hole, decisions=decisions or Decisions(), detail=detail, collar=collar, logger=logger)
