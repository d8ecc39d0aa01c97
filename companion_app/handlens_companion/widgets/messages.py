"""Passing messages, one at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from kivy.clock import Clock
from kivy.metrics import dp
from kivy.uix.floatlayout import FloatLayout
from kivy.uix.widget import Widget

from handlens.arrays import Floats
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import Pressable, PushButton, StopSlider
from handlens_companion.widgets.fields import Field
from handlens_companion.widgets.layout import Card, Icon, Row, Text
from handlens_companion.widgets.paint import Area

_MESSAGE_S, _MESSAGE_TO_ACT_ON_S = 4, 10
_LOOK_AGAIN_S = 0.1


class Messages(FloatLayout):
    """A layer that shows a message as near to the title as it can stand without covering a control or an answer."""

    def __init__(self) -> None:
        super().__init__()
        self._page: Widget = self
        self._widest = 0.0
        self._hide_later = Clock.create_trigger(self.hide)
        # A screen's controls come and go while a message is up, as when a hole has been read.
        self._keep_clear = Clock.create_trigger(self._place, _LOOK_AGAIN_S, interval=True)

    def keep_within(self, page: Widget) -> None:
        self._page = page
        page.bind(pos=self._place, size=self._place)

    def say(self, words: str, *, problem: bool = False, action: tuple[str, Callable[[], object]] | None = None) -> None:
        """Show a message for a few seconds, with a button if there is an `action`."""

        def act() -> None:
            self.hide()
            assert action
            action[1]()

        ground = theme.BAD.ink if problem else theme.NAVY
        line = Row(
            Icon("warning" if problem else "tick", theme.WHITE, 22),
            Text(words, theme.BODY, theme.WHITE),
            action and PushButton(action[0], act, kind="inverse"),
            PushButton("Dismiss", self.hide, "close", "inverse", only_icon=True),
        )
        width = paint.text_width(words) + sum(
            part.width + line.spacing for part in line.children if not part.size_hint_x
        )
        self._widest = min(width + dp(28), dp(620))
        message = Card(line, ground=ground, border=ground, size_hint_x=None)
        message.padding = [dp(16), dp(4), dp(4), dp(4)]
        self.hide()
        self.add_widget(message)
        message.bind(height=lambda *_: self._place(afresh=True))
        self._place(afresh=True)
        self._keep_clear()
        self._hide_later.timeout = _MESSAGE_TO_ACT_ON_S if action or problem else _MESSAGE_S
        self._hide_later()

    def on_touch_down(self, touch: Any) -> bool:
        """Keep a touch from whatever the message covers."""
        return bool(super().on_touch_down(touch) or any(one.collide_point(*touch.pos) for one in self.children))

    def hide(self, *_: object) -> None:
        self._hide_later.cancel()
        self._keep_clear.cancel()
        self.clear_widgets()

    def _place(self, *_: object, afresh: bool = False) -> None:
        """Move the message to the first place that hides least. It stays put while it covers no control."""
        page = Area(*self._page.pos, *self._page.size).inset(*map(dp, (theme.MARGIN, theme.MARGIN, theme.MARGIN, 4)))
        controls, words = list[Area](), list[Area]()
        for one in self._page.walk(restrict=True):
            is_control = isinstance(one, Pressable | Field | StopSlider)
            if is_control or bool(getattr(one, "text", None)):
                (controls if is_control else words).append(Area(*one.to_window(*one.pos), *one.size))
        words = [one for one in words if one.y < page.top - dp(theme.TOUCH + 8)]  # a title may be covered
        for message in self.children:
            message.width = min(self._widest, page.width)
            last_x, first_y = page.right - message.width, page.top - message.height
            is_inside = page.x - 1 <= message.x <= last_x + 1 and message.y <= first_y + 1
            if not afresh and is_inside and not _hidden([message.pos], message.size, controls).any():
                continue
            xs = {page.x, last_x, *(min(one.right + dp(4), last_x) for one in controls)}
            ys = {first_y, *(max(page.y, one.y - dp(theme.GAP) - message.height) for one in (*controls, *words))}
            places = [(round(x), round(y)) for y in sorted(ys, reverse=True) for x in sorted(xs)]
            hidden = [_hidden(places, message.size, areas) for areas in (words, controls)]
            message.pos = places[np.lexsort(hidden)[0]]


def _hidden(places: list[Any], size: tuple[float, float], areas: list[Area]) -> Floats:
    """How many pixels of the areas a box of this size hides, with its lower left corner at each of the places."""
    corners, boxes = np.array(places)[:, None], np.array(areas).reshape(-1, 4)
    shared = np.minimum(corners + size, boxes[:, :2] + boxes[:, 2:]) - np.maximum(corners, boxes[:, :2])
    pixels: Floats = (shared - 1).clip(0).prod(axis=2).sum(axis=1)
    return pixels
