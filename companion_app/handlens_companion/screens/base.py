"""What every screen has in common."""

from functools import partial
from typing import Any

from kivy.core.window import Window
from kivy.metrics import dp

from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.layout import Column, Row, Text


class Screen(Column):
    """One page of the app, with a `header` to show above it. Only the screen in view is told of changes."""

    title = ""

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(fit=False, gap=theme.MARGIN)
        self.services, self.navigator = services, navigator
        self.header = Row(heading(self.title), pos_hint={"center_y": 0.5})

    def refresh(self) -> None:
        """Read the store again, on coming into view or after a change to it."""

    def link_changed(self) -> None:
        """Show a change in the connection or in the handheld's state."""

    def arrange(self) -> None:
        """Lay the screen out, on coming into view or when the window changes its size."""

    def split(self, main: Any, side: Any, side_height: float, above: Any = None) -> None:
        """Show `side` to the right of `main` in landscape. In portrait it stands below, and `above` is shown too."""
        main.size_hint = 1, 1
        if landscape():
            self.orientation, side.size_hint = "horizontal", (None, 1)
            side.width = round(min(max(dp(300), 0.28 * Window.width), dp(400)))
        else:
            self.orientation, side.size_hint = "vertical", (1, None)
            side.height = side_height
        self.show(not landscape() and above, main, side)

    def way_to_scan(self) -> Row:
        """The buttons that lead on from a screen with nothing to show yet."""
        if self.services.link.status.paired:
            scan = PushButton("Start scanning", partial(self.navigator.go, "Live"), "live", "primary")
        else:
            scan = PushButton("Pair a handheld", partial(self.navigator.go, "Connect"), "link", "primary")
        files = self.open_button()
        return Row(scan, files, size_hint_x=None, width=scan.width + dp(theme.GAP) + files.width)

    def open_button(self, *, only_icon: bool = False) -> PushButton:
        return PushButton("Open files", self.navigator.open_files, "open", only_icon=only_icon)


def landscape() -> bool:
    """Whether there is room for things side by side. A narrow window is laid out as a portrait one is."""
    return bool(Window.width > Window.height and Window.width >= dp(850))


def roomy() -> bool:
    """Whether the screen is about 10 inches or more."""
    return bool(min(Window.size) > dp(740))


def heading(words: str) -> Text:
    return Text(words, theme.TITLE, bold=True, one_line=True, cut="left")
