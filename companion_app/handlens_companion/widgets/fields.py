"""Words and numbers to type."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from kivy.clock import Clock
from kivy.metrics import dp
from kivy.uix.textinput import TextInput

from handlens.errors import InputError
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import icon_button
from handlens_companion.widgets.layout import Column, Icon, Row, Text
from handlens_companion.widgets.surface import Painted

ESCAPE_KEY = 27  # and Android's Back
ENTER_KEYS = 13, 271


class _Typing(TextInput):
    def keyboard_on_key_down(self, window: Any, keycode: tuple[int, str], text: str, modifiers: list[str]) -> Any:
        """Let Escape go on to a dialog. Kivy would spend the first press on leaving the field."""
        handled = super().keyboard_on_key_down(window, keycode, text, modifiers)
        return handled and keycode[0] != ESCAPE_KEY


class Field(Row, Painted):
    """A box to type in. While it is empty it shows `hint`, or else its `name`."""

    def __init__(
        self, name: str, value: str = "", *, hint: str | None = None, icon: str | None = None, lines: int = 1,
        size_dp: float = theme.BODY + 1, **options: Any,
    ) -> None:  # fmt: skip
        height = max(dp(theme.TOUCH), dp(size_dp) * 1.2 * lines + dp(26))
        self.name, self._first = name, value.strip()
        self.input = _Typing(
            text=value, hint_text=name if hint is None else hint, multiline=lines > 1, font_size=round(dp(size_dp)),
            size_hint_y=None, height=height, write_tab=False, use_handles=False, background_color=(0, 0, 0, 0),
            foreground_color=paint.rgba(theme.INK), hint_text_color=paint.rgba("#5F6D76"),
            cursor_color=paint.rgba(theme.ACCENT), cursor_width=dp(2), selection_color=paint.rgba(theme.ACCENT, 0.25),
            **options,
        )  # fmt: skip
        self.input.padding = [dp(8), round((height - dp(size_dp) * 1.2 * lines) / 2) - 1, dp(8), 0]
        super().__init__(icon and Icon(icon, theme.MUTED, 22), self.input, gap=0, pos_hint={"center_y": 0.5})
        self.padding = [dp(12 if icon else 4), 0, dp(4), 0]
        self.input.bind(focus=self.redraw)
        self.input.bind(focus=lambda _, focused: focused or self.input.cancel_selection())
        self.is_number = False

    @property
    def value(self) -> str:
        return str(self.input.text).strip()

    @property
    def changed(self) -> bool:
        return self.value != self._first

    def fill(self, value: str) -> None:
        """Set the text, without counting that as a change."""
        self.input.cancel_selection()
        self._first = self.input.text = value

    def take_keys(self) -> None:
        """Take the focus, if in view. A number is selected, so that typing 41 over 39 does not give 3941."""

        def take(_: float) -> None:
            self.input.focus = bool(self.get_root_window())
            if self.is_number and self.value and self.input.focus:
                self.input.select_all()

        Clock.schedule_once(take)  # later, or the end of the touch that showed it would take the focus away

    def number(self) -> float:
        """Read the text as a number. A decimal comma is as good as a point, and metres may have their unit."""
        typed = self.value.removesuffix("m").strip()
        if re.fullmatch(r"[1-9],\d{3}", typed):
            readings = " or ".join(typed.replace(",", mark) for mark in (".", ""))
            raise InputError(f'"{self.name}" could be {readings}: type the one that you mean')
        try:
            number = float(typed.replace(",", "."))
        except ValueError:
            number = np.nan
        if not np.isfinite(number):
            raise InputError(f'"{self.name}" needs a number, such as 12.5')
        return number

    def labelled(self, beside: Any = None) -> Column:
        """The field under its name. `beside` is a row that holds this field among other things."""
        return Column(Text(self.name, theme.BODY - 2, theme.MUTED, bold=True), beside or self, gap=4)

    def paint(self) -> None:
        focused = self.input.focus
        paint.panel(self.area, theme.WHITE, theme.ACCENT if focused else theme.OUTLINE, border_dp=1 + focused)


def number_field(name: str, value: float | None, **options: Any) -> Field:
    field = Field(name, "" if value is None else f"{round(value, 4):.10g}", hint="", **options)
    field.is_number = True
    return field


def stepped(field: Field, step: float, changed: Callable[[], object] = lambda: None) -> Row:
    """A number with buttons on either side, so that a small change needs no keyboard."""

    def add(amount: float) -> None:
        try:
            number = field.number()
        except InputError:
            if field.value:
                return  # starting again from 0 would pass for a step
            number = 0
        field.input.text = f"{max(0, round(number + amount, 6)):.10g}"
        changed()

    less = icon_button(f"Less {field.name}", "minus", lambda: add(-step))
    return Row(less, field, icon_button(f"More {field.name}", "plus", lambda: add(step)), gap=4)
