"""A scan's curves, with the references and other scans that are drawn over them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens.identification.minerals import group_of
from handlens.simulation.band_table import materials
from handlens.store.records import Scan
from handlens_companion.charts.spectrum import OVERLAY_COLOURS, SpectrumChart
from handlens_companion.screens import answer
from handlens_companion.screens.scan import edits
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import Pressable, PushButton, icon_button, zoom_buttons
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Card, Flow, Row
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import capital, marked_place, minerals_line
from handlens_companion.work.curves import Curve, reference_curve, scan_curve

_HYDROXYL_VIEW_NM = (2000.0, 2500.0)


class OverlayKey(Pressable):
    """Names an overlaid curve. A press takes the curve away."""

    def __init__(self, curve: Curve, colour: str, action: Callable[[], object]) -> None:
        width = min(paint.text_width(curve.name, theme.SMALL) + dp(58), dp(270))
        super().__init__(curve.name, action, size_hint_x=None, width=width)
        self._colour = colour

    def paint(self) -> None:
        area, y = self.area.inset(0, dp(7), 0, dp(7)), self.center_y
        paint.fill(area, theme.PAPER, 17)
        paint.fill(Area(area.x + dp(10), y - dp(2), dp(16), dp(4)), self._colour, 2)
        paint.text(self.text, area.x + dp(31), y, theme.SMALL, width=area.width - dp(56))
        paint.icon("close", area.right - dp(14), y, theme.MUTED, 16)


class ScanPlot(Card):
    """The card with a scan's chart and its tools. Overlays stay, to compare scan after scan."""

    def __init__(self, compare: Callable[[], object], say: Callable[[str], object]) -> None:
        self.chart, self._keys, self._say = SpectrumChart(), Flow(gap=0), say
        self._keys.spacing = dp(6), 0
        self._references: list[str] | None = None  # None follows the scan's strongest mineral
        self._others: dict[str, Curve] = {}
        tools = Row(
            PushButton("Compare", compare, "layers", size_dp=theme.BODY - 1),
            Widget(),
            PushButton("2000-2500", partial(self.chart.show_range, *_HYDROXYL_VIEW_NM), size_dp=theme.BODY - 1),
            *zoom_buttons(self.chart.zoom),
            icon_button("Whole spectrum", "fit", self.chart.show_range),
        )
        super().__init__(self.chart, self._keys, tools, fit=False, gap=2)

    def draw(self, scan: Scan) -> None:
        curve, references = scan_curve(scan), self._references_for(scan)
        others = {key: other for key, other in self._others.items() if key != scan.id}
        overlays = {name: reference_curve(name, curve) for name in references} | others
        overlays = dict(list(overlays.items())[-len(OVERLAY_COLOURS) :])

        def take_away(key: str) -> None:
            if not self._others.pop(key, None):
                self._references = [name for name in references if name != key]
            self.draw(scan)

        self.chart.show(curve, answer.band_positions(scan), list(overlays.values()))
        keys = zip(overlays.items(), OVERLAY_COLOURS, strict=False)
        self._keys.show(*(OverlayKey(one, colour, partial(take_away, key)) for (key, one), colour in keys))

    def offer_overlays(self, scan: Scan, neighbours: Sequence[Scan]) -> None:
        own = _reference_minerals(scan)
        rest = [name for name in materials() if name in edits.KNOWN_MINERALS and name not in own]
        references = {n: Option(n, capital(n), "Reference curve, synthetic", group_of(n)) for n in own + rest}
        scans = [Option(other, marked_place(other), minerals_line(other.answer)) for other in neighbours]
        keep = Option(scan, "Keep this scan on the plot", "To compare it with any scan that you open next")
        options = [*(references[name] for name in own), keep, *scans, *(references[name] for name in rest)]
        Chooser("Compare with", options, partial(self._overlay, scan))

    def _overlay(self, scan: Scan, other: str | Scan) -> None:
        if isinstance(other, str):
            self._references = list(dict.fromkeys([*self._references_for(scan), other]))
        else:
            self._others[other.id] = replace(scan_curve(other), name=marked_place(other))
            if other is scan:
                self._say(f"{scan.place} will be drawn over the next scans that you open")
        self.draw(scan)

    def _references_for(self, scan: Scan) -> list[str]:
        return _usual_reference(scan) if self._references is None else self._references


def _usual_reference(scan: Scan) -> list[str]:
    """The one mineral to overlay unasked, if any. It is never one that the geologist has corrected away."""
    groups = set(map(group_of, scan.confirmed))
    return [name for name in _reference_minerals(scan) if not groups or group_of(name) in groups][:1]


def _reference_minerals(scan: Scan) -> list[str]:
    """The minerals that have a curve and bear on this scan: the confirmed, the named, then the runners-up."""
    stored = scan.model_answer
    names = [*scan.confirmed, *(band.mineral for band in stored.evidence)]
    names += stored.runners_up if names or stored.status == "ambiguous" else ()
    return [name for name in dict.fromkeys(names) if name in materials()]
