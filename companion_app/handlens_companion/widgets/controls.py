"""Things to press and slide. None may bear the name of a Kivy widget, whose style it would be given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from kivy.metrics import dp
from kivy.uix.behaviors import ButtonBehavior

from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.layout import Row
from handlens_companion.widgets.lists import two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Painted, Surface

# Ink, ground and border.
_KINDS = {
    "plain": (theme.INK, theme.WHITE, theme.OUTLINE),
    "primary": (theme.WHITE, theme.ACCENT, theme.ACCENT),
    "chosen": (theme.ACCENT, theme.TINT, theme.ACCENT),
    "trigger": (theme.INK, theme.AMBER, theme.DARK_AMBER),
    "danger": (theme.BAD.ink, theme.WHITE, theme.BAD.ink),
    "bare": (theme.INK, None, None),
    "inverse": (theme.AMBER, None, None),
    "disabled": ("#76828A", theme.GRID, theme.GRID),
}


class Pressable(ButtonBehavior, Painted):
    """A painted widget that calls `action` when pressed. `text` names it, whether or not it is drawn."""

    def __init__(self, text: str, action: Callable[[], object], **options: Any) -> None:
        super().__init__(**{"size_hint_y": None, "height": dp(theme.TOUCH), "pos_hint": {"center_y": 0.5}} | options)
        self.text, self.action = text, action
        self.bind(state=self.redraw)

    def on_release(self) -> None:
        self.action()


class PushButton(Pressable):
    """A button with words or an icon. It fits its words unless it is `wide`, and with `only_icon` is square."""

    def __init__(
        self,
        text: str,
        action: Callable[[], object],
        icon: str | None = None,
        kind: str = "plain",
        *,
        wide: bool = False,
        only_icon: bool = False,
        menu: bool = False,
        size_dp: float = theme.BODY,
        **options: Any,
    ) -> None:
        super().__init__(text, action, size_hint_x=1 if wide else None, **options)
        self.icon, self.kind = icon, kind
        self._only_icon, self._menu, self._size_dp = only_icon, menu, size_dp
        self.change()

    def change(self, text: str | None = None, kind: str | None = None, icon: str | None = None) -> None:
        self.text, self.kind, self.icon = text or self.text, kind or self.kind, icon or self.icon
        if self.size_hint_x is None:
            self.width = dp(theme.TOUCH) if self._only_icon else min(self.extent + dp(28), dp(260))
            self.width = max(self.width, dp(theme.TOUCH))
        self.redraw()

    def paint(self) -> None:
        ink, ground, border = _KINDS["disabled" if self.disabled else self.kind]
        area, (x, y) = self.area, self.area.centre
        if ground and border and _KINDS[self.kind][1]:
            paint.panel(area, ground, border, border_dp=2 if self.kind == "chosen" else 1)
        if self.state == "down":
            paint.fill(area, theme.INK, theme.RADIUS, 0.2)
        if self._only_icon and self.icon:
            paint.icon(self.icon, x, y, ink)
            return
        extent = min(self.extent, area.width - dp(12))
        left, right = x - extent / 2, x + extent / 2
        if self.icon:
            paint.icon(self.icon, left + dp(self._size_dp + 6) / 2, y, ink, self._size_dp + 6)
            left += dp(self._size_dp + 13)
        if self._menu:
            paint.icon("down", right - dp(7), y, ink, 16)
            right -= dp(20)
        paint.text(self.text, left, y, self._size_dp, ink, bold=True, width=right - left + 1)

    @property
    def extent(self) -> float:
        """The width of its words and marks."""
        marks_dp = (self._size_dp + 13) * bool(self.icon) + 20 * self._menu
        return paint.text_width(self.text, self._size_dp, True) + float(dp(marks_dp))


def icon_button(text: str, icon: str, action: Callable[[], object], kind: str = "plain") -> PushButton:
    return PushButton(text, action, icon, kind, only_icon=True)


def share_width(buttons: Iterable[PushButton]) -> None:
    """Divide a row among wide buttons by their words. Equal shares would clip the longest on 7 inches."""
    for button in buttons:
        button.size_hint_x = button.extent + dp(24)


def zoom_buttons(zoom: Callable[[float], object]) -> list[PushButton]:
    return [icon_button("Zoom out", "minus", partial(zoom, 0.5)), icon_button("Zoom in", "plus", partial(zoom, 2))]


class Tile(Pressable):
    """A wide button with a line of explanation."""

    def __init__(self, text: str, detail: str, icon: str, action: Callable[[], object]) -> None:
        super().__init__(text, action, height=dp(60))
        self.detail, self._icon = detail, icon

    def paint(self) -> None:
        area, y = self.area, self.area.centre[1]
        ink = _KINDS["disabled" if self.disabled else "plain"][0]
        paint.panel(area, theme.GRID if self.state == "down" or self.disabled else theme.WHITE, theme.RULE)
        paint.fill(Area(area.x + dp(10), y - dp(20), dp(40), dp(40)), theme.GRID if self.disabled else theme.TINT, 8)
        paint.icon(self._icon, area.x + dp(30), y, ink if self.disabled else theme.ACCENT)
        paint.icon("right", area.right - dp(18), y, theme.MUTED, 18)
        two_lines(area, area.x + dp(62), area.right - dp(30), self.text, self.detail, ink)


class Toggle(PushButton):
    def __init__(self, text: str, on: bool, changed: Callable[[bool], object], **options: Any) -> None:
        super().__init__(text, self._flip, size_dp=theme.BODY - 1, **options)
        self._changed, self._own_icon = changed, self.icon or "plus"
        self.switch(on)

    def switch(self, on: bool) -> None:
        """Show this as the choice, without calling back."""
        self.on = on
        self.change(kind="chosen" if on else "plain", icon="tick" if on else self._own_icon)

    def _flip(self) -> None:
        self.switch(not self.on)
        self._changed(self.on)


class Segments(Row, Painted):
    """One of a few choices, side by side. `choices` gives each one's icon, if any."""

    def __init__(
        self, choices: Mapping[str, str | None] | Sequence[str], changed: Callable[[str], object], *, wide: bool = False
    ) -> None:
        icons = choices if isinstance(choices, Mapping) else dict.fromkeys(choices)
        self._changed, self.chosen = changed, ""
        self._buttons = {
            name: PushButton(name, partial(self._press, name), icon, "bare", wide=wide, size_dp=theme.BODY - 1)
            for name, icon in icons.items()
        }
        super().__init__(*self._buttons.values(), gap=0, pos_hint={"center_y": 0.5})
        if not wide:
            self.size_hint_x, self.width = None, sum(button.width for button in self._buttons.values())
        self.choose(next(iter(icons)))

    def choose(self, chosen: str) -> None:
        """Show this as the choice, without calling back."""
        self.chosen = chosen
        for name, button in self._buttons.items():
            button.change(kind="primary" if name == chosen else "bare")

    def rename(self, choice: str, text: str) -> None:
        self._buttons[choice].change(text)
        if self.size_hint_x:
            share_width(self._buttons.values())

    def paint(self) -> None:
        paint.panel(self.area, theme.WHITE, theme.RULE)

    def _press(self, name: str) -> None:
        self.choose(name)
        self._changed(name)


class StopSlider(Surface):
    """A slider from 0 to 1. It clings to the `stops`, whose names stand under the track."""

    def __init__(self, stops: Mapping[str, float], value: float, changed: Callable[[float], object]) -> None:
        super().__init__(size_hint_y=None, height=dp(theme.TOUCH + 4), pos_hint={"center_y": 0.5})
        self.value, self._stops, self._changed = value, stops, changed

    def x_of(self, value: float) -> float:
        return float(self.x + dp(22) + value * (self.width - dp(44)))

    def paint(self) -> None:
        y, left, knob = self.top - dp(17), self.x_of(0), self.x_of(self.value)
        colour = theme.RULE if self.disabled else theme.ACCENT
        paint.fill(Area(left, y - dp(3), self.x_of(1) - left, dp(6)), theme.RULE, 3)
        paint.fill(Area(left, y - dp(3), max(knob - left, dp(6)), dp(6)), colour, 3)
        for name, value in self._stops.items():
            paint.upright(self.x_of(value), y - dp(8), y + dp(8), theme.MUTED, 2)
            paint.text(name, self.x_of(value), self.y + dp(9), theme.SMALL, theme.MUTED, bold=True, anchor=0.5)
        paint.panel(Area(knob - dp(15), y - dp(15), dp(30), dp(30)), theme.WHITE, colour, 15, 8)

    def pressed(self, x: float, y: float) -> None:
        value = float(np.clip((x - self.x_of(0)) / (self.x_of(1) - self.x_of(0)), 0, 1))
        value = next((stop for stop in self._stops.values() if abs(stop - value) < 0.025), round(value, 2))
        if value != self.value:
            self.value = value
            self.redraw()
            self._changed(value)

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        self.pressed(x, y)
