"""The calibration's report: one HTML file, with its pictures inside it."""

import base64
from collections.abc import Sequence

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from handlens.arrays import Floats
from handlens.grades.model import GradeModel
from handlens.plots.palette import BLUE, VERMILION
from handlens_training.evaluation.charts import as_png, panels, plain_text
from handlens_training.grades.calibrating import Validation
from handlens_training.grades.gathering import Gathered

_WINDOW_NM, _SPECTRA_PROBED, _WINDOWS_NAMED = 30.0, 24, 4


def render(model: GradeModel, gathered: Gathered, validations: Sequence[Validation], suggested: Sequence[str]) -> str:
    samples = gathered.samples
    centres_nm, influence = _influence(model, samples.absorbance)
    sections = []
    for one in validations:
        weights = influence.get(one.element.name)
        strongest_nm = [] if weights is None else sorted(centres_nm[np.argsort(-weights)[:_WINDOWS_NAMED]])
        sections.append((one, _picture(one, centres_nm, weights), strongest_nm))
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["figure"] = figure
    return pages.get_template("report.html").render(
        model=model, gathered=gathered, samples=samples, sections=sections, suggested=suggested
    )


def figure(value: float) -> str:
    """A number to three significant digits, without an exponent."""
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")


def _influence(model: GradeModel, absorbance: Floats) -> tuple[Floats, dict[str, Floats]]:
    """Windows of wavelengths, and by element how far estimates move when spectra lose their own shape in each."""
    probed = absorbance[:: max(1, len(absorbance) // _SPECTRA_PROBED)]
    own, grid_nm = probed - absorbance.mean(axis=0), model.grid_nm
    width = max(3, round(_WINDOW_NM / float(np.median(np.diff(grid_nm)))))
    starts = np.arange(0, grid_nm.size - width - 1, width)
    whole, moves = model.predict(probed), {element.name: list[float]() for element in model.predictable}
    for start in starts:
        window, bridged = slice(start, start + width + 2), probed.copy()
        bridged[:, window] += np.linspace(own[:, start], own[:, start + width + 1], width + 2, axis=1) - own[:, window]
        for name, (values, _) in model.predict(bridged).items():
            moves[name].append(float(np.sqrt(np.mean((values - whole[name][0]) ** 2))))
    return grid_nm[starts + (width + 1) // 2], {name: np.array(moved) for name, moved in moves.items()}


def _picture(validation: Validation, centres_nm: Floats, influence: Floats | None) -> str:
    element = validation.element
    unit = f" ({element.unit})" if element.unit else ""
    with plain_text():
        drawing, (fit, *bands) = panels(1 if influence is None else 2, height_inches=3.4)
        fit.scatter(validation.assays, validation.estimates, 12, BLUE, alpha=0.5, linewidths=0)
        fit.plot(*[[element.lowest, element.highest]] * 2, color="black", linewidth=0.8)
        fit.set(xlabel=f"Assay{unit}", ylabel=f"Held-out estimate{unit}")
        for axes in bands:
            axes.bar(centres_nm, np.asarray(influence), 0.8 * np.median(np.diff(centres_nm)), color=VERMILION)
            axes.set(xlabel="Wavelength (nm)", ylabel=f"Effect on the estimate{unit}")
        return base64.b64encode(as_png(drawing)).decode()
