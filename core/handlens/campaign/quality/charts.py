"""The charts of quality control, as data URIs for a page that stands alone."""

import base64
import io
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from handlens.arrays import Floats
from handlens.campaign.quality.checks import CHARTED_NM, Drift
from handlens.campaign.quality.duplicates import instrument_of, shared_indices
from handlens.campaign.quality.records import Pair
from handlens.campaign.quality.standards import MOST_DEPTH_CHANGE, MOST_SHIFT_NM, Judged, Outcome, standard_key
from handlens.plots.palette import BLUE, GREEN, GREY, INDIGO, ORANGE, PURPLE, SKY, VERMILION
from handlens.printable import without_control_codes

# Users' names are not mathematics, and the page's own fonts draw any script.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "handlens",
    "font.size": 8.5,
}
# For ticks that are years, months, days, hours, minutes and seconds apart.
_TICKS = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]
_ROUND_TICKS = ["%Y", "%b %Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]
_WIDTH_IN, _PANEL_IN = 7.2, 1.35
# Vermilion is kept for failures. There are seven shapes to six colours, so 42 series differ.
_COLOURS, _SHAPES = (BLUE, ORANGE, GREEN, PURPLE, SKY, INDIGO), "os^DvP<"
_MOST_IN_A_LEGEND, _LONGEST_LABEL = 12, 28
# Beyond this, points are drawn as one picture, which keeps the page small.
_MOST_VECTOR_POINTS = 600


def drift_chart(standards: Sequence[Judged], drifts: Sequence[Drift]) -> str:
    """One instrument's measured standards and its wavelength checks, against time if a clock vouches for all."""
    times = [*(one.standard.spectrum.taken_at for one in standards), *(drift.check.taken_at for drift in drifts)]
    is_timed, panels = all(times), 2 * bool(standards) + bool(drifts)
    places = _days(times) if is_timed else np.r_[1 : len(standards) + 1, 1 : len(drifts) + 1].astype(float)
    with matplotlib.rc_context(_STYLE):
        figure = Figure((_WIDTH_IN, 0.5 + _PANEL_IN * panels), layout="constrained")
        axes = list(figure.subplots(panels, sharex=is_timed, squeeze=False)[:, 0])
        if standards:
            _draw_standards(axes[0], axes[1], standards, places[: len(standards)])
        if drifts:
            _draw_checks(axes[-1], drifts, places[len(standards) :])
        for panel in axes:
            panel.spines[["top", "right"]].set_visible(False)
            if is_timed:
                _date_ticks(panel)
            else:
                panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        if is_timed and np.ptp(places) == 0:
            axes[0].set_xlim(places[0] - 1, places[0] + 1)
        axes[-1].set_xlabel("Time (UTC)" if is_timed else "In the order taken")
        figure.align_ylabels()
        _add_legend(figure, axes[0], axes[-1])
        return _as_uri(figure)


def duplicates_chart(pairs: Sequence[Pair], names: Sequence[str]) -> str:
    """For each of a few indices, the difference within each pair against the pair's mean."""
    instruments, shared = np.array([*map(instrument_of, pairs)]), [*map(shared_indices, pairs)]
    with matplotlib.rc_context(_STYLE):
        figure = Figure((_WIDTH_IN, 2.3), layout="constrained")
        axes = list(figure.subplots(1, len(names), squeeze=False)[0])
        for panel, name in zip(axes, names, strict=True):
            values = np.array([one.get(name, (np.nan, np.nan)) for one in shared])
            for instrument, colour, shape in zip(np.unique(instruments), cycle(_COLOURS), cycle(_SHAPES), strict=False):
                first, second = values[instruments == instrument].T
                _points(panel, (first + second) / 2, second - first, colour, shape, str(instrument))
            reach = 1.15 * np.nanmax(np.abs(np.diff(values))) or 1
            panel.axhline(0, color=GREY, linewidth=0.6, zorder=0)
            panel.set(xlabel=f"{name}, nm" if name.endswith("W") else name, ylim=(-reach, reach))
            panel.xaxis.set_major_locator(MaxNLocator(4))
            panel.ticklabel_format(useOffset=False)
            panel.spines[["top", "right"]].set_visible(False)
        axes[0].set_ylabel("Duplicate less original")
        _add_legend(figure, axes[0])
        return _as_uri(figure)


def _draw_standards(shifts: Axes, depths: Axes, standards: Sequence[Judged], places: Floats) -> None:
    keys = np.array([standard_key(one.standard) for one in standards])
    failed = np.array([one.outcome is Outcome.FAILED for one in standards])
    for panel, values, limit, label in (
        (shifts, np.array([one.shift_nm for one in standards]), MOST_SHIFT_NM, "Standards:\nshift, nm"),
        (
            depths,
            100 * np.array([one.depth_change for one in standards]),
            100 * MOST_DEPTH_CHANGE,
            "Standards:\ndepth, %",
        ),
    ):
        panel.axhspan(-limit, limit, color="#EEF2F4", linewidth=0, zorder=0)
        panel.axhline(0, color=GREY, linewidth=0.6, zorder=1)
        for key, colour, shape in zip(np.unique(keys), cycle(_COLOURS), cycle(_SHAPES), strict=False):
            first = standards[int((keys == key).argmax())]
            name = f"{first.standard.name[:_LONGEST_LABEL]} ({first.band})"
            _points(panel, places[keys == key], values[keys == key], colour, shape, name)
        _ring(panel, places[failed], values[failed])
        reach = 1.25 * max(limit, np.abs(values).max())
        panel.set(ylabel=label, ylim=(-reach, reach))


def _draw_checks(panel: Axes, drifts: Sequence[Drift], places: Floats) -> None:
    corrections_nm = np.array([drift.correction_nm for drift in drifts])
    failed = np.array([drift.outcome is Outcome.FAILED for drift in drifts])
    order = places.argsort(kind="stable")
    panel.plot(places[order], corrections_nm[order], "o-", color="#333333", markersize=3, linewidth=0.8)
    _ring(panel, places[failed], corrections_nm[failed])
    limits_nm = corrections_nm.min() - MOST_SHIFT_NM, corrections_nm.max() + MOST_SHIFT_NM
    panel.set(ylabel=f"Checks: correction\nat {CHARTED_NM:g} nm, nm", ylim=limits_nm)


def _points(panel: Axes, x: Floats, y: Floats, colour: str, shape: str, label: str) -> None:
    # Matplotlib leaves a label out of the legend if it starts with an underscore.
    label = " " + without_control_codes(label)
    panel.plot(x, y, shape, color=colour, markersize=3.5, label=label, rasterized=len(x) > _MOST_VECTOR_POINTS)


def _ring(panel: Axes, x: Floats, y: Floats) -> None:
    if len(x):
        panel.plot(x, y, "o", markersize=10, fillstyle="none", color=VERMILION, markeredgewidth=1.3, label=" failed")


def _add_legend(figure: Figure, *axes: Axes) -> None:
    entries = {label: line for panel in axes for line, label in zip(*panel.get_legend_handles_labels(), strict=True)}
    if 0 < len(entries) <= _MOST_IN_A_LEGEND:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=4, frameon=False, handletextpad=0)


def _date_ticks(panel: Axes) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
    words = ConciseDateFormatter(locator, formats=_TICKS, zero_formats=_ROUND_TICKS)  # type: ignore[no-untyped-call]
    panel.xaxis.set(major_locator=locator, major_formatter=words)


def _days(times: Sequence[datetime | None]) -> Floats:
    return np.array([date2num(time.astimezone(UTC)) for time in times if time])  # type: ignore[no-untyped-call]


def _as_uri(figure: Figure) -> str:
    figure.savefig(drawn := io.BytesIO(), format="svg", dpi=200, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawn.getvalue()).decode()
