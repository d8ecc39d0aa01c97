"""Questions that cover the screen until they are answered."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.modalview import ModalView
from kivy.uix.widget import Widget

from handlens.errors import HandlensError
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.fields import Field
from handlens_companion.widgets.layout import Card, Column, Row, Scroll, Text, notice
from handlens_companion.widgets.lists import RowList, two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import sentence

_MOST_WITHOUT_SEARCH = 8
_ROW_DP, _FRAME_DP = 56, 144  # the frame is a dialog's title, buttons and margins


class Dialog(ModalView):
    """A card over the screen, at the top and so clear of a keyboard. A stray touch outside does not close it.

    `confirm` closes the dialog when its work is done. An error that it raises is shown, and the dialog stays.
    The Enter key confirms too, in the fields `enter_in`.
    """

    def __init__(
        self,
        title: str,
        *content: Any,
        confirm: tuple[str, Callable[["Dialog"], object]] | None = None,
        kind: str = "primary",
        cancel: str = "Cancel",
        focus: Field | None = None,
        enter_in: Sequence[Field] = (),
        scrolls: bool = True,
        width_dp: float = 560,
        height_dp: float = 760,
    ) -> None:
        super().__init__(auto_dismiss=False, background_color=(0, 0, 0, 0), overlay_color=paint.rgba(theme.NAVY, 0.6))
        self.title, self._confirm = title, confirm
        self._button = confirm and PushButton(confirm[0], self.confirm, kind=kind)
        self._heading = Text(title, theme.TITLE - 2, bold=True, one_line=True)
        self._buttons = Row(Widget(), PushButton(cancel, self.close), self._button)
        self._foot = Column(self._buttons)
        self._body = Scroll(*content, gap=12, size_hint_y=None) if scrolls else Column(*content, fit=False)
        card = Card(self._heading, self._body, self._foot, gap=14, pad=20, fit=scrolls, size_hint_max_x=dp(width_dp))
        card.size_hint_max_y = dp(height_dp)
        holder = AnchorLayout(anchor_y="top", padding=dp(16))
        holder.add_widget(card)
        self.add_widget(holder)
        if scrolls:
            for widget in (self, self._body.column, self._foot):
                widget.bind(height=self._fit)
        for field in enter_in:
            field.input.bind(on_text_validate=lambda _: self.confirm())
        self.open(animation=False)
        if focus:
            # Later, or the end of the touch that opened the dialog would take the focus away.
            Clock.schedule_once(lambda _: setattr(focus.input, "focus", bool(self.parent)))

    def confirm(self) -> None:
        try:
            if self._confirm and not self.waiting:
                self._confirm[1](self)
        except HandlensError as error:
            self.fail(error)

    @property
    def waiting(self) -> bool:
        return bool(self._button and self._button.disabled)

    def wait(self) -> None:
        """Disable the button until `close` or `fail`, so that a second press cannot do the work twice."""
        if self._button:
            self._button.disabled = True

    def fail(self, problem: object) -> None:
        self._foot.show(notice(sentence(problem), theme.BAD), self._buttons)
        if self._button:
            self._button.disabled = False

    def close(self, *_: object) -> None:
        Window.release_all_keyboards()
        self.dismiss(animation=False)

    def back_out(self) -> None:
        """Close at the Back key, unless something was typed. That key also puts a keyboard away."""
        if self._confirm and any(isinstance(one, Field) and one.changed for one in self.walk(restrict=True)):
            self._foot.show(notice(f"Press {self._confirm[0]} or Cancel.", theme.INFO), self._buttons)
        else:
            self.close()

    def _fit(self, *_: object) -> None:
        self._body.height = min(self._body.column.height, self.height - self._foot.height - dp(130))


def ask(title: str, words: str, button: str, action: Callable[[], object], kind: str = "primary") -> None:
    def agree(dialog: Dialog) -> None:
        dialog.close()
        action()

    Dialog(title, Text(words), confirm=(button, agree), kind=kind, width_dp=480)


class Option(NamedTuple):
    value: Any
    title: str
    detail: str = ""
    group: str | None = None  # a mineral group, whose swatch is shown
    aside: str = ""


class Chooser(Dialog):
    """Pick one option, or with `most`, up to that many in order. `chosen` is then given a list of values.

    `other` makes an option of search words that find none.
    """

    def __init__(
        self,
        title: str,
        options: Sequence[Option],
        chosen: Callable[[Any], object],
        current: Sequence[Any] = (),
        most: int | None = None,
        explanation: str = "",
        other: Callable[[str], Option] | None = None,
    ) -> None:
        self._options, self._chosen, self._most, self._other = list(options), chosen, most, other
        self.shown, self._picked = list(options), list(current)
        # A search hides what is picked already, and ticks do not show an order.
        self._order = Text("", theme.BODY, theme.ACCENT, bold=True)
        self._show_order()
        self.list = RowList(_ROW_DP, self._paint_row, self._pick)
        self.list.show(len(options))
        search = Field("Search", icon="search") if len(options) > _MOST_WITHOUT_SEARCH else None
        if search:
            search.input.bind(text=lambda *_: self._narrow(search.value.casefold()))
        super().__init__(
            title,
            explanation and Text(explanation, theme.BODY - 1, theme.MUTED),
            most and self._order,
            search,
            self.list,
            confirm=("Done", self._finish) if most else None,
            scrolls=False,
            height_dp=760 if search or most else _ROW_DP * len(options) + _FRAME_DP,
            width_dp=500,
        )

    def _narrow(self, words: str) -> None:
        self.shown = [option for option in self._options if words in f"{option.title} {option.detail}".casefold()]
        if self._other and not self.shown:
            self.shown = [self._other(words)]
        self.list.show(len(self.shown), from_top=True)

    def _show_order(self) -> None:
        self._order.text = f"Chosen: {', '.join(map(str, self._picked)) or 'none'}"

    def _pick(self, index: int) -> None:
        value = self.shown[index].value
        if not self._most:
            self.close()
            self._chosen(value)
        elif value in self._picked:
            self._picked.remove(value)
        elif len(self._picked) < self._most:
            self._picked.append(value)
            self._options += [] if self.shown[index] in self._options else [self.shown[index]]
        else:
            self.fail(f"choose {self._most} at most: tap one to take it off")
        self._show_order()
        self.list.redraw()

    def _finish(self, _: Dialog) -> None:
        self.close()
        self._chosen(self._picked)

    def _paint_row(self, index: int, area: Area) -> None:
        option, y = self.shown[index], area.centre[1]
        left, right = area.x + dp(12), area.right - dp(16)
        if option.value in self._picked:
            paint.fill(area.inset(0, 2, 0, 1), theme.TINT, 8)
            paint.icon("tick", right - dp(12), y, theme.ACCENT)
            right -= dp(34)
        if option.group:
            paint.swatch(option.group, left + dp(13), y, 26)
            left += dp(38)
        right -= paint.text(option.aside, right, y, theme.BODY - 1, theme.MUTED, anchor=1) + dp(8)
        two_lines(area, left, right, option.title, option.detail)
