"""Widgets that paint themselves, and that follow fingers."""

from math import dist
from typing import Any

from kivy.clock import Clock
from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens_companion.widgets.paint import Area

_TAP_SLACK_DP = 12
_WHEEL_ZOOMS = {"scrolldown": 1.25, "scrollup": 0.8}


class Painted(Widget):
    """A widget that draws itself in `paint`, once before the next frame however often `redraw` is called."""

    def __init__(self, **options: Any) -> None:
        self.redraw = Clock.create_trigger(self.paint_now, -1)
        super().__init__(**options)
        self.bind(pos=self.redraw, size=self.redraw, disabled=self.redraw)
        self.redraw()

    @property
    def area(self) -> Area:
        return Area(round(self.x), round(self.y), round(self.width), round(self.height))

    def paint(self) -> None:
        raise NotImplementedError

    def paint_now(self, *_: object) -> None:
        self.canvas.before.clear()
        with self.canvas.before:
            self.paint()


class Surface(Painted):
    """Turns touches into taps, drags and pinches. Positions are pixels, like the widget's own."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._fingers: dict[int, tuple[float, float]] = {}
        self._pressed_at: tuple[float, float] | None = None  # while it may still be a tap

    def pressed(self, x: float, y: float) -> None:
        """Respond to the first finger landing."""

    def tapped(self, x: float, y: float) -> None:
        """Respond to a finger being lifted where it landed."""

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        """Respond to one finger moving by this much, to here."""

    def pinched(self, x: float, y: float, right: float, up: float, factor: float) -> None:
        """Respond to the middle of two fingers moving by this much, to here, as they spread by `factor`."""

    def on_touch_down(self, touch: Any) -> bool:
        if self.disabled or not self.collide_point(*touch.pos):
            return False
        if touch.is_mouse_scrolling:
            self.pinched(touch.x, touch.y, 0, 0, _WHEEL_ZOOMS.get(touch.button, 1))
            return True
        touch.grab(self)
        self._pressed_at = None if self._fingers else touch.pos
        self._fingers[touch.uid] = touch.pos
        if self._pressed_at:
            self.pressed(*touch.pos)
        return True

    def on_touch_move(self, touch: Any) -> bool:
        if touch.grab_current is not self:
            return False
        if self._pressed_at and dist(self._pressed_at, touch.pos) < dp(_TAP_SLACK_DP):
            return True
        before, self._pressed_at = self._fingers.pop(touch.uid), None
        right, up = touch.x - before[0], touch.y - before[1]
        if other := next(iter(self._fingers.values()), None):
            factor = max(dist(touch.pos, other), 1) / max(dist(before, other), 1)
            self.pinched((touch.x + other[0]) / 2, (touch.y + other[1]) / 2, right / 2, up / 2, factor)
        else:
            self.dragged(touch.x, touch.y, right, up)
        self._fingers[touch.uid] = touch.pos
        return True

    def on_touch_up(self, touch: Any) -> bool:
        if touch.grab_current is not self:
            return False
        touch.ungrab(self)
        del self._fingers[touch.uid]
        if self._pressed_at:
            self.tapped(*self._pressed_at)
        return True
