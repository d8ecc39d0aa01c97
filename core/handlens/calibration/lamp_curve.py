"""The lamp as the instrument sees it, and how far that may change from one white to another."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.references import References

# Clear of the joins between an ASD's detectors, of the air's water bands, and of a detector's last nanometres.
_STRETCHES_NM = ((1020.0, 1340.0), (1420.0, 1790.0), (1930.0, 2420.0))
_JOIN_NM = 1810.0
_CELL_NM = 24.0
_FEWEST_CELLS = 6
_SECOND_RADIATION_CONSTANT_NM_K = 1.4388e7
_FILAMENT_K = 2800.0
# One standard deviation each: of the filament's temperature, of the axis, of the detector's response at its far end,
# and of what none of those explains.
_FILAMENT_DRIFT_K, _AXIS_DRIFT_NM, _FAR_END_DRIFT, _UNEXPLAINED = 40.0, 1.5, 0.01, 0.003
_FAR_END_NM = 70.0
_NOISE_ALLOWED = 4.0


@dataclass(frozen=True, eq=False)
class LampCurve:
    """A white with the panel's own reflectance and the exposure taken out.

    `light` is (pixels,), and NaN at unusable pixels. `gain` and `temperature_c` are those of the white.
    """

    light: Floats
    gain: str | None
    temperature_c: float | None

    @classmethod
    def of(cls, factory_nm: Floats, references: References) -> Self:
        white = references.white
        light = references.light_counts / references.panel.reflectance(factory_nm) / (white.exposure_ms or 1.0)
        return cls(np.where(references.usable(), light, np.nan), white.gain, white.temperature_c)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"light": [None if np.isnan(value) else float(f"{value:.6g}") for value in self.light]}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(np.array(saved["light"], float), saved["gain"], saved["temperature_c"])


def colour_difference(factory_nm: Floats, known: LampCurve, new: LampCurve) -> float:
    """The largest share by which two curves differ in shape, beyond their noise and what a lamp's drift explains.

    A filament that runs hotter tilts the curve as a black body does. The axis and the detector's cut-off move a little
    with the weather. Brightness is free, and for each detector by itself on an instrument that chooses its gains.
    """
    cell_nm, change, noise, known_log = _cells(factory_nm, known, new)
    if cell_nm.size < _FEWEST_CELLS:
        return 0.0
    levels = [np.ones(cell_nm.size)] if new.gain is None else [cell_nm < _JOIN_NM, cell_nm > _JOIN_NM]
    drifts = [
        _FILAMENT_DRIFT_K * _SECOND_RADIATION_CONSTANT_NM_K / (_FILAMENT_K**2 * cell_nm),
        _AXIS_DRIFT_NM * np.gradient(known_log, cell_nm),
        _FAR_END_DRIFT * np.exp((cell_nm - _STRETCHES_NM[-1][1]) / _FAR_END_NM),
    ]
    shapes, weights = np.column_stack([*levels, *drifts]), 1 / np.hypot(noise, _UNEXPLAINED)
    # Least squares, with a further row for each drift that holds it to its usual size.
    priors = np.eye(shapes.shape[1])[len(levels) :]
    amounts = np.linalg.lstsq(
        np.vstack([shapes * weights[:, None], priors]), np.r_[change * weights, np.zeros(len(drifts))], rcond=None
    )[0]
    return float((abs(change - shapes @ amounts) - _NOISE_ALLOWED * noise).max())


def _cells(factory_nm: Floats, known: LampCurve, new: LampCurve) -> Floats:
    """(4, cells): the wavelength, the mean log of new over known, its standard error, and the mean log of known."""
    change, rows = np.log(new.light / known.light), []
    for low_nm, high_nm in _STRETCHES_NM:
        for start_nm in np.arange(low_nm, high_nm - _CELL_NM / 2, _CELL_NM):
            inside = (factory_nm >= start_nm) & (factory_nm < start_nm + _CELL_NM) & np.isfinite(change)
            if (pixels := inside.sum()) >= 3:
                # From second differences, so that the flank of a band does not pass for noise.
                noise = np.sqrt(np.mean(np.diff(change[inside], 2) ** 2) / 6 / pixels)
                known_log = np.log(known.light[inside]).mean()
                rows.append((factory_nm[inside].mean(), change[inside].mean(), noise, known_log))
    return np.array(rows, float).reshape(-1, 4).T
