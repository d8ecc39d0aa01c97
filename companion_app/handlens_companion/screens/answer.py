"""A scan's answer as it is shown on the Live screen and on its own."""

from typing import Any

from kivy.metrics import dp

from handlens.grades.estimate import HEADING
from handlens.identification.findings import Mineral
from handlens.store.records import Entry, Standing
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.layout import Text, caption, fact, notice, remark
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Painted
from handlens_companion.wording import capital, mineral_name, minerals_line


class MineralLine(Painted):
    def __init__(self, mineral: Mineral, size_dp: float, *, confirmed: bool, with_share: bool) -> None:
        super().__init__(size_hint_y=None, height=dp(size_dp + 28))
        self.text = capital(mineral_name(mineral))
        self._mineral, self._size_dp, self._confirmed = mineral, size_dp, confirmed
        details = [mineral.group] if mineral.name and mineral.name != mineral.group else []
        details += [] if mineral.name else ["group only"]
        details += [f"{mineral.share:.0%} of bands"] if with_share and mineral.share is not None else []
        self._detail = " · ".join(details)

    def paint(self) -> None:
        area, y = self.area, self.area.centre[1]
        paint.swatch(self._mineral.group, area.x + dp(17), y, 34)
        if self._confirmed:
            paint.fill(Area(area.right - dp(30), y - dp(15), dp(30), dp(30)), theme.GOOD.ink, 15)
            paint.icon("tick", area.right - dp(15), y, theme.WHITE, 20)
        else:
            bar = Area(area.right - dp(46), y - dp(14), dp(46), dp(6))
            paint.text(f"{self._mineral.confidence:.0%}", area.right, y + dp(7), theme.LARGE, bold=True, anchor=1)
            paint.fill(bar, theme.GRID, 3)
            paint.fill(bar._replace(width=max(dp(6), bar.width * self._mineral.confidence)), theme.ACCENT, 3)
        left, width = area.x + dp(44), area.width - dp(96)
        size_dp = self._size_dp if paint.text_width(self.text, self._size_dp, True) <= width else theme.BODY + 1
        paint.text(self.text, left, y + dp(9 if self._detail else 0), size_dp, bold=True, width=width)
        paint.text(self._detail, left, area.y + dp(11), theme.SMALL, theme.MUTED, width=width)


def spots_averaged(entry: Entry) -> int:
    """How many spots were averaged for the newest answer, or 0 where it is for this scan alone."""
    return len(entry.answers[-1].mean_of) if entry.answers else 0


def band_positions(entry: Entry) -> list[float]:
    """The bands in nm behind this scan's own answer, deepest first. A mean's bands would not fit its curve."""
    seen = [(-(band.depth or 0), band.position_nm) for band in entry.own_answer.evidence if band.position_nm]
    return [position_nm for _, position_nm in sorted(seen)]


def mineral_lines(entry: Entry, first_size_dp: float = theme.TITLE - 1) -> list[Any]:
    """Widgets that show a scan's minerals, or why there are none."""
    found = entry.answer
    if not found.minerals:
        advice = found.advice if entry.answers else "The measurement is safe, and its answer has not arrived."
        return [Text(minerals_line(found), theme.LARGE + 1, bold=True), remark(advice)]
    options = {"confirmed": bool(entry.confirmed), "with_share": len(found.minerals) > 1}
    sizes_dp = [first_size_dp, *[theme.BODY + 2] * (len(found.minerals) - 1)]
    return [MineralLine(mineral, size_dp, **options) for mineral, size_dp in zip(found.minerals, sizes_dp, strict=True)]


def grade_lines(entry: Entry) -> list[Any]:
    """Widgets that show a scan's estimated grades, and why any are withheld."""
    estimates = entry.answer.estimates
    given = [fact(name, str(grade)) for name, grade in estimates.given.items()]
    withheld = [remark(f"No estimate of {phrase}.") for phrase in estimates.describe_withheld()]
    return [*[caption(f"{HEADING} · 90% intervals")] * bool(given), *given, *withheld]


def warnings(entry: Entry) -> list[Any]:
    return [notice(words) for words in (*entry.faults, *entry.model_answer.warnings)]


def marks(entry: Entry) -> list[tuple[str, theme.Colours]]:
    """The words and colours of the badges that go wherever the scan is shown."""
    possible = [
        (entry.standing is not Standing.KEPT, capital(entry.standing), theme.BAD),
        (entry.conflicts, "Conflict", theme.BAD),
        (entry.simulated, "Simulated", theme.PLAIN),
    ]
    return [(words, colours) for applies, words, colours in possible if applies]
