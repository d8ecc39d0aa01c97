"""Keys to the colours of minerals, in as many lines as they need."""

from collections.abc import Iterable

from kivy.metrics import dp

from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area

LINE_DP = 22
_MOST_LINES = 3


class Legend:
    """A swatch and a name for each group, or for None. The last `groups` are dropped where there is no room."""

    def __init__(self, groups: Iterable[str | None], width: float) -> None:
        self._items: list[tuple[str | None, str, float, int]] = []
        x, line = 0.0, 0
        for group in groups:
            words = group or "no mineral"
            length = paint.text_width(words, theme.SMALL) + dp(21)
            if x and x + length > width:
                x, line = 0, line + 1
            if line < _MOST_LINES:
                self._items.append((group, words, x, line))
            x += length + dp(12)
        self.height = dp(LINE_DP) * min(line + 1, _MOST_LINES)

    def paint(self, area: Area) -> None:
        for group, words, x, line in self._items:
            y = area.y + self.height - dp(LINE_DP) * (line + 0.5)
            paint.swatch(group, area.x + x + dp(8), y, 17)
            paint.text(words, area.x + x + dp(21), y, theme.SMALL)
