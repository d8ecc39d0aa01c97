"""Passing messages, one at a time."""

from collections.abc import Callable
from typing import Any

from kivy.clock import Clock
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout

from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.layout import Card, Icon, Row, Text

_MESSAGE_S, _MESSAGE_TO_ACT_ON_S = 4, 10


class Messages(AnchorLayout):
    """A layer that shows a message over the title, where it hides no control of the work in hand."""

    def __init__(self) -> None:
        super().__init__(anchor_x="left", anchor_y="top")
        self._hide_later = Clock.create_trigger(self.hide)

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
        message = Card(line, ground=ground, border=ground, size_hint_max_x=min(width + dp(28), dp(620)))
        message.padding = [dp(16), dp(4), dp(4), dp(4)]
        self.hide()
        self.add_widget(message)
        self._hide_later.timeout = _MESSAGE_TO_ACT_ON_S if action or problem else _MESSAGE_S
        self._hide_later()

    def on_touch_down(self, touch: Any) -> bool:
        """Keep a touch from whatever the message covers."""
        return bool(super().on_touch_down(touch) or any(one.collide_point(*touch.pos) for one in self.children))

    def hide(self, *_: object) -> None:
        self._hide_later.cancel()
        self.clear_widgets()
