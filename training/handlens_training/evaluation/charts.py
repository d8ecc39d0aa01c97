"""The charts of the evaluation report and of the study."""

import io
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from handlens.arrays import Floats
from handlens.plots.palette import BLUE, GREEN, INDIGO, ORANGE, PURPLE, SKY, VERMILION
from handlens_training.evaluation.baselines import BASELINES
from handlens_training.evaluation.measures import WAVELENGTH_ERRORS_NM

# A user's labels are text, even with dollar signs in them.
_STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
plain_text = partial(rc_context, _STYLE)
PIXELS_PER_INCH = 110
_COLOURS = BLUE, VERMILION, GREEN, ORANGE, SKY, PURPLE
_BASELINE_LOOKS = ("black", "x"), ("#777777", "s"), ("#777777", "^"), (INDIGO, "v")


def panels(count: int, width_inches: float = 4.4, height_inches: float = 3.2) -> tuple[Figure, list[Axes]]:
    figure = Figure((width_inches * count, height_inches), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def as_png(figure: Figure, scale: int = 1) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=scale * PIXELS_PER_INCH, metadata={"Software": None})
    return picture.getvalue()


def draw_wavelength_error(axes: Axes, accuracies: Mapping[str, Sequence[float]]) -> None:
    """Plot accuracy against wavelength error.

    Networks are solid and in colour, and lie over the dashed classical methods.
    """
    colours, looks = cycle(_COLOURS), dict(zip(BASELINES, _BASELINE_LOOKS, strict=True))
    for name, values in accuracies.items():
        colour, marker = looks.get(name) or (next(colours), "o")
        style, layer = ("--", 2) if name in looks else ("-", 3)
        axes.plot(WAVELENGTH_ERRORS_NM, values, style + marker, color=colour, markersize=4, label=name, zorder=layer)
    axes.set(xlabel="Added wavelength error, nm", ylabel="Right", ylim=(-0.02, 1.02), xticks=WAVELENGTH_ERRORS_NM)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)


def draw_curves_by_epoch(axes: Axes, quantity: str, curves: Mapping[str, Sequence[float]]) -> None:
    for (name, values), colour in zip(curves.items(), cycle(_COLOURS), strict=False):
        axes.plot(np.arange(len(values)) + 1, values, "o-", color=colour, markersize=3, label=name)
    axes.set(xlabel="Epoch", ylabel=quantity)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)


def confusion_figure(classes: Sequence[str], matrix: Floats) -> Figure:
    """Draw a confusion matrix. Each row is one true class, in percent. Answers that are never true stand last."""
    true = np.flatnonzero(matrix.sum(axis=1))
    columns = np.concatenate([true, np.flatnonzero(matrix.sum(axis=1) == 0)])
    shares = matrix[np.ix_(true, columns)] / matrix[true].sum(axis=1, keepdims=True)
    figure, (axes,) = panels(1, min(2.2 + 0.26 * len(columns), 24), min(2 + 0.24 * len(true), 24))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.005:
            colour = "white" if share > 0.6 else "black"
            axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=colour, fontsize=7)
    axes.set_xticks(range(len(columns)), [classes[column][:24] for column in columns], rotation=90)
    axes.set_yticks(range(len(true)), [classes[row][:24] for row in true.tolist()])
    axes.hlines(np.arange(1, len(true)) - 0.5, -0.5, len(columns) - 0.5, "#dde5ee", linewidth=0.5)
    axes.vlines(np.arange(1, len(columns)) - 0.5, -0.5, len(true) - 0.5, "#dde5ee", linewidth=0.5)
    axes.set(xlabel="Answer", ylabel="Label")
    return figure
