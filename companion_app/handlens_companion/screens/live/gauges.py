"""The chosen index and grades of the newest scan, each with its trend down the last intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from kivy.metrics import dp

from handlens.arrays import Floats
from handlens.exports.results import INDICES
from handlens.grades.estimate import HEADING, UNPREDICTABLE
from handlens.holes.intervals import span
from handlens.identification.answer import Answer
from handlens.plots.tracks import index_heading
from handlens.store.scans import ScanStore
from handlens_companion.charts.scales import Scale, padded
from handlens_companion.screens.base import roomy
from handlens_companion.screens.live.fit import cramped
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import Pressable
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Column, Row, Text
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import capital, index_value
from handlens_companion.work.trends import Run
from handlens_companion.work.worker import Worker

_CHOSEN = "gauges on Live"
_WITH_LIMITS_DP = 150
_USUAL_INDEX, _MOST_GRADES = "2200W", 3
# A trend is never stretched over less, or noise would look like a change.
_LEAST_RANGE_NM, _LEAST_RANGE_SHARE = 6.0, 0.2


@dataclass(frozen=True, eq=False)
class Reading:
    title: str
    value: str
    detail: str  # the error or the interval, or why there is no value
    trend: Floats  # for each interval of the run
    least_range: float
    figure: Callable[[float], str]


class Gauge(Pressable):
    """A value beside its trend, with a dot for each interval and the deepest at the right."""

    def __init__(self, reading: Reading, depths_m: Floats, action: Callable[[], object]) -> None:
        super().__init__(f"{reading.title}: {reading.value}", action, height=dp(76 if roomy() else 62))
        self.reading, self._depths_m = reading, depths_m

    def paint(self) -> None:
        area, reading, y = self.area, self.reading, self.area.centre[1]
        paint.panel(area, theme.GRID if self.state == "down" else theme.WHITE, theme.RULE, 8)
        has_trend = np.isfinite(reading.trend).any()
        left, width = area.x + dp(9), min(dp(200), 0.54 * area.width) if has_trend else area.width - dp(18)
        title_width = paint.text(
            reading.title, left, y + dp(19), theme.SMALL, theme.MUTED, bold=True, width=width - dp(14)
        )
        paint.icon("down", left + title_width + dp(9), y + dp(19), theme.MUTED, 14)
        paint.text(reading.value, left, y, theme.LARGE + 1, bold=True, width=width)
        paint.text(reading.detail, left, y - dp(19), theme.SMALL, theme.MUTED, width=width)
        if has_trend:
            ground = area.inset(width + dp(14), dp(6), dp(6), dp(6))
            paint.fill(ground, theme.PAPER, 6)
            plot = ground.inset(*[dp(7)] * 4)
            self._paint_trend(plot.inset(self._paint_limits(plot), 0, 0, 0))

    def _paint_limits(self, plot: Area) -> float:
        """Write the values of the plot's foot and top, if there is room, and return the width that they take."""
        if plot.width < dp(_WITH_LIMITS_DP):
            return 0
        words = map(self.reading.figure, padded(self.reading.trend, self.reading.least_range))
        ends = zip(words, (plot.y + dp(1), plot.top - dp(1)), strict=True)
        return max(paint.text(text, plot.x, y, theme.SMALL - 1, theme.MUTED) for text, y in ends) + float(dp(10))

    def _paint_trend(self, plot: Area) -> None:
        depths_m, trend = self._depths_m, self.reading.trend
        x = Scale(*padded(depths_m, 0.01), plot.x - dp(6), plot.right + dp(6)).pixel(depths_m)
        y = Scale(*padded(trend, self.reading.least_range), plot.y, plot.top).pixel(trend)
        middles = x.mean(axis=1)
        # The line breaks where depths were skipped.
        gaps = np.flatnonzero(depths_m[1:, 0] - depths_m[:-1, 1] > 1e-3) + 1
        paint.curve(np.insert(middles, gaps, np.nan), np.insert(y, gaps, np.nan), theme.ACCENT, 1.4)
        for place in np.flatnonzero(np.isfinite(trend)):
            is_last = place == len(trend) - 1
            side = dp(10 if is_last else 5)
            dot = Area(middles[place] - side / 2, y[place] - side / 2, side, side)
            paint.panel(dot, theme.AMBER if is_last else theme.ACCENT, theme.INK if is_last else theme.ACCENT)


class Gauges(Column):
    """One index and up to three grades. A tap chooses others, and the choice outlasts the app."""

    def __init__(self, library: Worker) -> None:
        super().__init__(gap=4)
        self._library, self._index, self._elements = library, _USUAL_INDEX, list[str]()
        self._answer, self._run = Answer("unanswered"), Run(np.zeros((0, 2)), [])
        library.run(lambda store: store.recall(_CHOSEN), self._recalled)

    def show_answer(self, answer: Answer, run: Run) -> None:
        self._answer, self._run = answer, run
        self.update()

    def update(self) -> None:
        run, possible = self._run, self._possible_elements
        elements = [name for name in self._elements if name in possible] or possible[:_MOST_GRADES]
        gauges = [
            Gauge(self._index_reading(), run.depths_m, self._choose_index),
            *(
                Gauge(self._grade_reading(name), run.depths_m, lambda: self._choose_elements(elements))
                for name in elements
            ),
        ]
        across = 1 if cramped() else 2
        rows = [Row(*gauges[first : first + across], gap=4) for first in range(0, len(gauges), across)]
        notes = (
            [f"Trend over {span(run.depths_m[0, 0], run.depths_m[-1, 1], 2)}"]
            if any(np.isfinite(gauge.reading.trend).any() for gauge in gauges)
            else []
        )
        notes += [f"{HEADING}, with 90% intervals"] if elements else []
        self.show(*rows, notes and Text(" · ".join(notes), theme.SMALL, theme.MUTED))

    @property
    def _possible_elements(self) -> list[str]:
        estimates = self._answer.estimates
        return [name for name in estimates.grades if estimates.withheld.get(name) != UNPREDICTABLE]

    def _index_reading(self) -> Reading:
        name, answer, trend = self._index, self._answer, self._run.index(self._index)
        is_position, figure = name.endswith("W"), partial(index_value, name)
        if name in answer.scalars:
            error = max(answer.scalar_errors.get(name, 0), 0.001)
            value, detail = figure(answer.scalars[name]), f"± {error:.1f} nm" if is_position else f"± {error:.3f}"
        elif why := answer.scalars_withheld.get(name):
            value, detail = "Withheld", capital(why)
        else:
            value, detail = "No value", "This scan does not give it"
        title = " ".join(index_heading(name)).removesuffix(", nm")
        return Reading(title, value, detail, trend, _LEAST_RANGE_NM if is_position else _least_range(trend), figure)

    def _grade_reading(self, element: str) -> Reading:
        estimates = self._answer.estimates
        trend = self._run.grade(element, estimates.model)
        if grade := estimates.grades[element]:
            middle, low, high = grade.figures()
            value, detail = f"~{middle} {grade.unit}".strip(), f"{low} to {high}"
        else:
            value, detail = "No estimate", capital(estimates.withheld.get(element, "").partition(";")[0])
        least = max(_least_range(trend), grade.high - grade.low if grade else 0)
        return Reading(f"Est. {element}", value, detail, trend, least, _three_figures)

    def _choose_index(self) -> None:
        given = self._answer.scalars
        seen = [name for answer in (self._answer, *self._run.answers) for name in answer.scalars]
        options = [
            Option(name, *index_heading(name), aside=index_value(name, given[name]) if name in given else "")
            for name in dict.fromkeys([*seen, *INDICES])
        ]
        Chooser("Index to follow", options, lambda name: self._choose(name, self._elements), [self._index])

    def _choose_elements(self, shown: list[str]) -> None:
        grades = self._answer.estimates.grades
        options = [Option(name, name, aside=str(grades[name] or "")) for name in self._possible_elements]
        Chooser("Grades to follow", options, lambda names: self._choose(self._index, names), shown, _MOST_GRADES)

    def _choose(self, index: str, elements: list[str]) -> None:
        def remember(store: ScanStore) -> None:
            store.remember(_CHOSEN, [index, elements])

        self._library.run(remember)
        self._recalled((index, elements))

    def _recalled(self, chosen: tuple[str, list[str]] | None) -> None:
        if chosen:
            self._index, self._elements = chosen
            self.update()


def _least_range(trend: Floats) -> float:
    return _LEAST_RANGE_SHARE * float(np.nan_to_num(np.abs(trend)).max(initial=0.01))


def _three_figures(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")
