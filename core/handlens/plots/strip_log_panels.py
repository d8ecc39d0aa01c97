"""The panels under a strip log: the distance and recurrence plots, and the choice of k."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from handlens.arrays import Floats
from handlens.holes.finding.clustering import Clusters
from handlens.holes.finding.search import ContactSearch
from handlens.plots.palette import BLUE, VERMILION

_MOST_PIXELS = 1000


def pairwise(search: ContactSearch) -> list[Callable[[Axes], None]]:
    matrices = search.matrices()
    depth_m = search.hole.middle_m[matrices.rows]
    plots = [
        partial(_matrix, depth_m, plot, f"Recurrence, {name}", "Greys") for name, plot in matrices.recurrence.items()
    ]
    return [partial(_matrix, depth_m, matrices.distance, "Distance (dark is alike)", "viridis"), *plots]


def choice_of_k(clusters: Clusters, axes: Axes) -> None:
    k = np.arange(1, len(clusters.bic) + 1)
    axes.set(xlabel="k", title=f"k-means: elbow at {clusters.k_by_elbow}, least BIC at {clusters.k_by_bic}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    twin = axes.twinx()
    twin.set_box_aspect(1)
    for side, values, label, colour in (
        (axes, clusters.residual_squares, "Residual sum of squares", BLUE),
        (twin, clusters.bic, "BIC", VERMILION),
    ):
        side.plot(k, values, ".-", color=colour)
        side.set_ylabel(label, color=colour)


def _matrix(depth_m: Floats, values: Floats, title: str, colours: str, axes: Axes) -> None:
    """Draw a matrix with one cell for each pair of samples, and ticks labelled in metres."""
    stride = -(-len(values) // _MOST_PIXELS)
    end = len(values) - 0.5
    axes.imshow(values[::stride, ::stride], colours, vmin=0, extent=(-0.5, end, end, -0.5), interpolation="nearest")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True))
        axis.set_major_formatter(FuncFormatter(lambda row, _: f"{depth_m[np.clip(int(row), 0, len(depth_m) - 1)]:.5g}"))
    axes.set(title=title, xlabel="Depth, m")
