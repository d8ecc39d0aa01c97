"""Wavelength calibration from one scan of a standard.

The position of a band's minimum moves by several nanometres with resolution, so whole bands are fitted instead.
Each band gets its own shift, strength and continuum, and all share one resolution. A line through the shifts is the
calibration. A scan is refused unless each band, and the spectrum between them, has the standard's shape.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, minimize_scalar

from handlens.arrays import Floats
from handlens.calibration.errors import CalibrationError
from handlens.calibration.panel import SPECTRALON, WhitePanel
from handlens.calibration.standards import STANDARDS, Band, Standard
from handlens.calibration.template import Template, contrast, misfit
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.errors import InputError

_LARGEST_SHIFT_NM = 20.0
_FWHM_LIMITS_NM = (1.0, 45.0)
_STRENGTH_LIMITS = (0.1, 8.0)
_COARSE_STRENGTHS, _COARSE_FWHM_NM = np.array([0.25, 0.6, 1.2, 2.2, 4.0]), (10.0, 26.0)
_FEWEST_PIXELS_PER_BAND = 8
_LEAST_SPREAD_FOR_SLOPE_NM = 400.0
_JUDGED_RANGE_NM = (1300.0, 2500.0)
# Laboratory instruments differ by about this much on one sample, so no fit is claimed to be better.
_STANDARD_UNCERTAINTY_NM = 1.0
_BAND_UNCERTAINTY_NM = 0.3

_DARKEST_SCAN = 0.05
_ROUNDING = 1e-9
_MOST_COARSE_MISFIT = 0.65
_MOST_BAND_MISFIT = 0.3
_MOST_RESIDUAL_NM = 1.2
_MOST_NOISE_ERROR_NM = 0.5


class _Window(NamedTuple):
    band: Band
    factory_nm: Floats
    scan: Floats


class _BandFit(NamedTuple):
    """The fit of a standard's bands, with one value per band.

    `misfit` is the RMS left over as a share of the band's own.
    """

    shift_nm: Floats
    error_nm: Floats
    misfit: Floats
    fwhm_nm: float


class _WrongMaterialError(CalibrationError):
    pass


def fit_wavelengths(
    factory_nm: Floats,
    relative_to_white: Floats,
    *,
    light_counts: Floats | None = None,
    panel: WhitePanel = SPECTRALON,
    standards: Sequence[Standard] = STANDARDS,
) -> WavelengthCalibration:
    """Fit whichever of `standards` the (pixels,) spectrum shows, or raise CalibrationError.

    The scan is relative to the white, without the panel's curve. Its axis may run either way, and NaN is skipped.
    `light_counts` is the white minus the dark. Without it, the lamp's spectrum is taken to be flat.
    """
    light = np.ones(factory_nm.shape) if light_counts is None else light_counts
    if factory_nm.ndim != 1 or not factory_nm.shape == relative_to_white.shape == light.shape:
        raise InputError("a wavelength calibration needs one value per wavelength")
    known = np.isfinite(factory_nm) & np.isfinite(relative_to_white) & (light > 0)
    order = np.argsort(factory_nm[known])
    axis_nm, scan, light = (values[known][order] for values in (factory_nm, relative_to_white, light))

    visible = [standard for standard in standards if len(_windows(standard, axis_nm, scan)) >= 2]
    if not visible:
        raise CalibrationError(f"the scan does not cover two bands of {_names(standards)}, which a calibration needs")
    for standard in visible:
        try:
            return _fit_standard(standard, Template(standard, panel, axis_nm, light), axis_nm, scan)
        except _WrongMaterialError:
            continue
    raise CalibrationError(
        f"this is not a clean scan of {_names(visible)}: lay Mylar flat on the white panel, "
        "or fill the window with pure pyrophyllite, and scan again"
    )


def _fit_standard(standard: Standard, template: Template, axis_nm: Floats, scan: Floats) -> WavelengthCalibration:
    windows = _windows(standard, axis_nm, scan)
    if any(np.mean(window.scan >= _DARKEST_SCAN) < 0.1 for window in windows):
        raise _WrongMaterialError
    centres_nm = np.array([window.band.centre_nm for window in windows])
    fit = _fit_bands(template, windows, _search_shifts(template, windows), slope=0.0)
    if fit.misfit.max() > 2 * _MOST_BAND_MISFIT:
        raise _WrongMaterialError

    # Again, now that the windows can be put where the bands really are.
    first, _ = _line_through(standard, centres_nm, fit, axis_nm)
    windows = [_window(window.band, axis_nm, scan, first.apply(axis_nm)) for window in windows]
    if min(window.scan.size for window in windows) < _FEWEST_PIXELS_PER_BAND - 2:
        raise _WrongMaterialError
    fit = _fit_bands(template, windows, fit.shift_nm, first.slope)
    calibration, noise_error_nm = _line_through(standard, centres_nm, fit, axis_nm)
    overall = _overall_misfit(standard, template, calibration, axis_nm, scan)
    if fit.misfit.max() > _MOST_BAND_MISFIT or overall > standard.most_misfit:
        raise _WrongMaterialError
    if np.abs(fit.shift_nm).max() > _LARGEST_SHIFT_NM - 0.1:
        raise CalibrationError(f"the wavelengths are off by {_LARGEST_SHIFT_NM:g} nm or more: have the unit serviced")
    if noise_error_nm > _MOST_NOISE_ERROR_NM:
        raise CalibrationError(f"the scan of {standard.name} is too noisy or uneven: hold still, or average more scans")
    # A band that a wide slit has all but washed out scatters further, and has little weight in the line.
    if (np.abs(calibration.residuals_nm)[:, 1] > np.maximum(_MOST_RESIDUAL_NM, 3 * fit.error_nm)).any():
        raise CalibrationError(f"the bands of {standard.name} disagree about the error: try a thinner or purer piece")
    return calibration


def _window(band: Band, axis_nm: Floats, scan: Floats, true_nm: Floats) -> _Window:
    inside = (true_nm >= band.start_nm) & (true_nm <= band.end_nm)
    return _Window(band, axis_nm[inside], scan[inside])


def _windows(standard: Standard, axis_nm: Floats, scan: Floats) -> list[_Window]:
    """The bands that the spectrum covers, on both flanks."""
    windows = (_window(band, axis_nm, scan, axis_nm) for band in standard.bands)
    return [
        window
        for window in windows
        if window.scan.size >= _FEWEST_PIXELS_PER_BAND
        and np.diff([window.band.start_nm, *window.factory_nm, window.band.end_nm]).max() <= _LARGEST_SHIFT_NM
    ]


def _search_shifts(template: Template, windows: list[_Window]) -> Floats:
    """Search coarsely for the shift, so that the fit does not settle on a neighbouring band.

    Most wrong materials end here.
    """
    trial_nm = np.arange(-18.0, 19.0, 2.0)
    shifts_nm = []
    for window in windows:
        true_nm = window.factory_nm + trial_nm[:, None]
        seen = np.concatenate([template.seen(true_nm, _COARSE_STRENGTHS, fwhm_nm) for fwhm_nm in _COARSE_FWHM_NM])
        left = misfit(window.factory_nm, window.scan, seen, 1).std(axis=-1).min(axis=0)
        if left.min() + _ROUNDING >= _MOST_COARSE_MISFIT * contrast(window.factory_nm, window.scan, 1):
            raise _WrongMaterialError
        shifts_nm.append(trial_nm[left.argmin()])
    return np.array(shifts_nm)


def _fit_bands(template: Template, windows: list[_Window], start_nm: Floats, slope: float) -> _BandFit:
    count = len(windows)

    # A numerical derivative changes one parameter at a time, which leaves most bands as they were.
    @cache
    def band_misfit(index: int, shift_nm: float, strength: float, fwhm_nm: float) -> Floats:
        band, factory_nm, scan = windows[index]
        true_nm = factory_nm + shift_nm + slope * (factory_nm + shift_nm - band.centre_nm)
        return misfit(factory_nm, scan / scan.max(), template.seen(true_nm, strength, fwhm_nm), 1)

    def misfits(parameters: Floats) -> list[Floats]:
        return [band_misfit(i, parameters[i], parameters[count + i], parameters[-1]) for i in range(count)]

    def all_misfits(parameters: Floats) -> Floats:
        return np.concatenate(misfits(parameters))

    shift_limits_nm = (-_LARGEST_SHIFT_NM, _LARGEST_SHIFT_NM)
    limits = np.array([shift_limits_nm] * count + [_STRENGTH_LIMITS] * count + [_FWHM_LIMITS_NM])
    result = least_squares(
        all_misfits,
        np.concatenate([start_nm, np.full(count, 1.5), [15.0]]),
        bounds=(limits[:, 0], limits[:, 1]),
        x_scale=np.concatenate([np.ones(count), np.full(count, 0.1), [2.0]]),
        ftol=1e-3,
        max_nfev=20,
    )
    left = np.array([np.std(values) for values in misfits(result.x)])
    pixels = np.array([window.scan.size for window in windows])
    # Each band's continuum, shift and strength use up four of its pixels.
    noise = left * np.sqrt(pixels / (pixels - 4))
    sensitivity = np.linalg.norm(np.asarray(result.jac)[:, :count], axis=0)
    contrasts = np.array([contrast(window.factory_nm, window.scan, 1) / window.scan.max() for window in windows])
    return _BandFit(result.x[:count], noise / (sensitivity + _ROUNDING), left / contrasts, float(result.x[-1]))


def _line_through(
    standard: Standard, centres_nm: Floats, fit: _BandFit, axis_nm: Floats
) -> tuple[WavelengthCalibration, float]:
    """Fit a line to the bands' shifts, and give the standard error that noise leaves at the worse end of the range."""
    seen_at_nm = centres_nm - fit.shift_nm
    weights = 1 / np.hypot(fit.error_nm, _BAND_UNCERTAINTY_NM)
    pivot_nm = float(axis_nm[0] + axis_nm[-1]) / 2
    has_slope = bool(np.ptp(centres_nm) >= _LEAST_SPREAD_FOR_SLOPE_NM)

    def terms(wavelength_nm: Floats, sloping: bool) -> Floats:
        return np.column_stack([np.ones_like(wavelength_nm), sloping * (wavelength_nm - pivot_nm)])

    def solve(sloping: bool) -> tuple[Floats, Floats, float]:
        """The offset and slope, the correction at both ends of the range, and its larger standard error."""
        solver = np.linalg.pinv(terms(seen_at_nm, sloping) * weights[:, None]) * weights
        reach = terms(axis_nm[[0, -1]].clip(*_JUDGED_RANGE_NM), sloping) @ solver
        return solver @ fit.shift_nm, reach @ fit.shift_nm, float(np.linalg.norm(reach * fit.error_nm, axis=1).max())

    line, ends_nm, noise_error_nm = solve(has_slope)
    residuals_nm = fit.shift_nm - terms(seen_at_nm, has_slope) @ line
    uncertainty_nm = max(_STANDARD_UNCERTAINTY_NM, 3 * noise_error_nm, 2 * float(np.abs(residuals_nm).max()))
    if not has_slope:
        # A slope that is too uncertain to correct may be there all the same.
        _, sloping_ends_nm, sloping_error_nm = solve(True)
        uncertainty_nm += float(np.abs(sloping_ends_nm - ends_nm).max()) + sloping_error_nm
    residuals = tuple(zip(centres_nm.tolist(), residuals_nm.tolist(), strict=True))
    offset_nm, slope = line.tolist()
    calibration = WavelengthCalibration(
        standard.name, offset_nm, slope, pivot_nm, fit.fwhm_nm, uncertainty_nm, residuals
    )
    return calibration, noise_error_nm


def _overall_misfit(
    standard: Standard, template: Template, calibration: WavelengthCalibration, axis_nm: Floats, scan: Floats
) -> float:
    """The misfit with one strength for all bands. It is large where the spectrum has bands that the standard lacks."""
    true_nm = calibration.apply(axis_nm)
    inside = (true_nm >= standard.range_nm[0]) & (true_nm <= standard.range_nm[1])

    def left(strength: float) -> float:
        seen = template.seen(true_nm[inside], strength, calibration.fwhm_nm)
        return float(np.std(misfit(true_nm[inside], scan[inside], seen, 3)))

    least = minimize_scalar(left, bounds=_STRENGTH_LIMITS, options={"xatol": 0.02}).fun
    return float(least) / contrast(true_nm[inside], scan[inside], 3)


def _names(standards: Sequence[Standard]) -> str:
    return " or ".join(standard.name for standard in standards)
