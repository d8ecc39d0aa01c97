"""The frame around the screens: the bar of tabs, the state of the link, and passing messages."""

from collections.abc import Callable, Mapping
from functools import partial

from kivy.metrics import dp
from kivy.uix.floatlayout import FloatLayout
from kivy.uix.image import Image
from kivy.uix.widget import Widget

from handlens_companion.screens.base import Screen
from handlens_companion.widgets import icons, paint, theme
from handlens_companion.widgets.controls import Pressable
from handlens_companion.widgets.layout import Column, Row
from handlens_companion.widgets.messages import Messages
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Painted
from handlens_companion.work.link import Reach, Status

RAIL_DP, _BAR_DP, _HEADER_DP = 80, 62, 64


class Tab(Pressable):
    def __init__(self, text: str, icon: str, action: Callable[[], object]) -> None:
        super().__init__(text, action, size_hint=(1, 1), size_hint_max_y=dp(78))
        self.chosen, self._icon = False, icon

    def paint(self) -> None:
        x, y = self.area.centre
        if self.chosen or self.state == "down":
            ground = theme.AMBER if self.chosen else theme.NAVY_LIGHT
            paint.fill(Area(x - dp(29), y - dp(6), dp(58), dp(32)), ground, 16)
        paint.icon(self._icon, x, y + dp(10), theme.NAVY if self.chosen else theme.MIST)
        ink = theme.WHITE if self.chosen else theme.MIST
        paint.text(self.text, x, y - dp(17), theme.SMALL, ink, bold=True, anchor=0.5)


class TabBar(Row, Painted):
    def paint(self) -> None:
        paint.fill(self.area, theme.NAVY)


def link_summary(status: Status) -> tuple[str, theme.Colours, str]:
    """The state of the link as a word or two, their colours and an icon."""
    if status.reach is not Reach.CONNECTED:
        return {
            Reach.UNPAIRED: ("Not paired", theme.PLAIN, "link"),
            Reach.CONNECTING: ("Connecting", theme.INFO, "sync"),
            Reach.OFFLINE: ("Offline", theme.WARN, "warning"),
            Reach.REVOKED: ("Pair again", theme.BAD, "warning"),
        }[status.reach]
    if status.sync_problem:
        return "Sync failed", theme.BAD, "warning"
    if status.progress is not None:
        return f"Syncing {status.progress:.0%}", theme.INFO, "sync"
    return "Connected", theme.GOOD, "link"


class LinkPill(Pressable):
    """The button that shows the state of the link, by an icon and a word as well as by colour."""

    def __init__(self, action: Callable[[], object]) -> None:
        super().__init__("", action, size_hint_x=None)
        self._colours, self._icon = theme.PLAIN, "link"

    def change(self, text: str, colours: theme.Colours, icon: str) -> None:
        self.text, self._colours, self._icon = text, colours, icon
        self.width = paint.text_width(text, theme.BODY - 2, True) + dp(48)
        self.redraw()

    def paint(self) -> None:
        area = self.area.inset(0, dp(6), 0, dp(6))
        paint.panel(area, self._colours.ground, self._colours.ink, 18)
        paint.icon(self._icon, area.x + dp(20), area.centre[1], self._colours.ink, 18)
        paint.text(self.text, area.x + dp(34), area.centre[1], theme.BODY - 2, self._colours.ink, bold=True)


class Shell(FloatLayout):
    """The root widget: tabs, header, the screen in view and messages. `tabs` gives each tab's icon."""

    def __init__(self, tabs: Mapping[str, str], go: Callable[[str], object], messages: Messages) -> None:
        super().__init__()
        self.pill = LinkPill(partial(go, "Connect"))
        self._tabs = [Tab(name, icon, partial(go, name)) for name, icon in tabs.items()]
        self._bar = TabBar(gap=0, fit=False)
        self._header = Row()
        self._header.padding = [0, dp(_HEADER_DP - theme.TOUCH) / 2]
        self._page = Column(fit=False, gap=0)
        self._page.padding = [dp(theme.MARGIN), 0, dp(theme.MARGIN), dp(theme.MARGIN)]
        self._body, self._foot = Column(fit=False), Column()
        self._page.show(self._header, self._body, self._foot)
        self._frame = Row(fit=False, gap=0)
        messages.keep_within(self._page)
        self.add_widget(self._frame)
        self.add_widget(messages)

    def show(self, screen: Screen, tab: str) -> None:
        self._header.show(screen.header, self.pill)
        self._body.show(screen)
        for one in self._tabs:
            one.chosen = one.text == tab
            one.redraw()

    def show_below(self, strip: Widget | None) -> None:
        """Show a strip under every screen, or take it away."""
        self._foot.padding = [0, dp(theme.GAP) if strip else 0, 0, 0]
        self._foot.show(strip)

    def arrange(self, landscape: bool) -> None:
        bar = self._bar
        if landscape:
            bar.orientation, bar.size_hint, bar.width = "vertical", (None, 1), dp(RAIL_DP)
            bar.padding = [0, dp(16), 0, 0]
            bar.show(
                Image(source=icons.LOGO, mipmap=True, size_hint_y=None, height=dp(34)),
                Widget(size_hint_y=None, height=dp(22)),
                *self._tabs,
                Widget(size_hint_y=0.01),
            )
        else:
            bar.orientation, bar.size_hint, bar.height, bar.padding = "horizontal", (1, None), dp(_BAR_DP), 0
            bar.show(*self._tabs)
        self._frame.orientation = "horizontal" if landscape else "vertical"
        self._frame.show(*([bar, self._page] if landscape else [self._page, bar]))
