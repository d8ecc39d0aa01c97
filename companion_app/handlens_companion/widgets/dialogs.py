"""Questions that cover the screen until they are answered."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.modalview import ModalView
from kivy.uix.widget import Widget
from kivy.utils import platform

from handlens.errors import HandlensError
from handlens.text import folded
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.fields import ENTER_KEYS, ESCAPE_KEY, Field
from handlens_companion.widgets.layout import Card, Column, Row, Scroll, Text, notice
from handlens_companion.widgets.lists import RowList, two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import sentence

# Elsewhere a keyboard would come up unasked, over a list that is quicker to tap.
HAS_KEYS = platform != "android"
_MOST_WITHOUT_SEARCH = 8
_ROW_DP, _FRAME_DP = 56, 144  # the frame is a dialog's title, buttons and margins


class Dialog(ModalView):
    """A card over the screen, at the top and so clear of a keyboard. A stray touch outside does not close it.

    `confirm` closes the dialog when its work is done. An error that it raises is shown, and the dialog stays.
    Enter confirms too, and Escape closes. `focus` is the field that takes the keys, if not the first or none.
    """

    def __init__(
        self,
        title: str,
        *content: Any,
        confirm: tuple[str, Callable[["Dialog"], object]] | None = None,
        kind: str = "primary",
        cancel: str = "Cancel",
        focus: Field | bool = True,
        scrolls: bool = True,
        width_dp: float = 560,
        height_dp: float = 760,
    ) -> None:
        super().__init__(auto_dismiss=False, background_color=(0, 0, 0, 0), overlay_color=paint.rgba(theme.NAVY, 0.6))
        self.title, self._confirm = title, confirm
        self.button = confirm and PushButton(confirm[0], self.confirm, kind=kind)
        self._heading = Text(title, theme.TITLE - 2, bold=True, one_line=True)
        self._buttons = Row(Widget(), PushButton(cancel, self.close), self.button)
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
        for field in self._fields:
            field.input.text_validate_unfocus = False  # so that a refused value can be corrected
        self.open(animation=False)
        if first := next(iter(self._fields), None) if focus is True else focus:
            first.take_keys()

    def press_key(self, key: int, modifiers: Sequence[str]) -> None:
        """Act on Escape and Enter. In a field of several lines, Enter starts a line unless Ctrl is held."""
        in_paragraph = any(field.input.focus and field.input.multiline for field in self._fields)
        if key == ESCAPE_KEY:
            self.back_out()
        elif key in ENTER_KEYS and (not in_paragraph or "ctrl" in modifiers):
            self.enter()

    def enter(self) -> None:
        """Confirm, or close a dialog that only tells something. What cannot be undone needs its button."""
        if not self.button:
            self.close()
        elif self.button.kind != "danger":
            self.confirm()

    def confirm(self) -> None:
        try:
            if self._confirm and not self.waiting:
                self._confirm[1](self)
        except HandlensError as error:
            self.fail(error)

    @property
    def waiting(self) -> bool:
        return bool(self.button and self.button.disabled)

    def wait(self) -> None:
        """Disable the button until `close` or `fail`, so that a second press cannot do the work twice."""
        if self.button:
            self.button.disabled = True

    def fail(self, problem: object) -> None:
        self._foot.show(notice(sentence(problem), theme.BAD), self._buttons)
        if self.button:
            self.button.disabled = False

    def clear_problem(self) -> None:
        self._foot.show(self._buttons)

    def close(self, *_: object) -> None:
        Window.release_all_keyboards()
        self.dismiss(animation=False)

    def back_out(self) -> None:
        """Close at the Back key, unless something was typed. That key also puts a keyboard away."""
        if self._confirm and any(field.changed for field in self._fields):
            self._foot.show(notice(f"Press {self._confirm[0]} or Cancel.", theme.INFO), self._buttons)
        else:
            self.close()

    @property
    def _fields(self) -> list[Field]:
        return [one for one in self.walk(restrict=True) if isinstance(one, Field)]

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

    A new pick takes the place of one that was taken off. `other` makes an option of search words that find none.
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
        self._at_first, self._new = list(current), list[Any]()
        # A search hides what is picked already, and ticks do not show an order.
        self._order = Text("", theme.BODY, theme.ACCENT, bold=True)
        self._turn = PushButton("Change order", self._turn_order, size_dp=theme.BODY - 1)
        self._show_order()
        self.list = RowList(_ROW_DP, self._paint_row, self._pick)
        self.list.show(len(options))
        self._search = search = Field("Search", icon="search") if len(options) > _MOST_WITHOUT_SEARCH else None
        if search:
            search.input.bind(text=lambda *_: self._narrow(search.value.casefold()))
        super().__init__(
            title,
            explanation and Text(explanation, theme.BODY - 1, theme.MUTED),
            most and Row(self._order, self._turn),
            search,
            self.list,
            confirm=("Done", self._finish) if most else None,
            focus=HAS_KEYS,
            scrolls=False,
            height_dp=760 if search or most else _ROW_DP * len(options) + _FRAME_DP,
            width_dp=500,
        )

    def enter(self) -> None:
        """Pick the first option that a search has found, or else finish."""
        if not (self._search and self._search.value):
            self.confirm()
        elif self.shown:
            self._pick(0)
            self._search.input.text = ""

    def _narrow(self, words: str) -> None:
        wanted = folded(words)
        found = (option for option in self._options if wanted in folded(f"{option.title} {option.detail}"))
        self.shown = sorted(found, key=lambda option: not folded(option.title).startswith(wanted))
        if self._other and not self.shown:
            self.shown = [self._other(words)]
        self.list.show(len(self.shown), from_top=True)

    def _show_order(self) -> None:
        self._order.text = f"Chosen: {', '.join(map(str, self._picked)) or 'none'}"
        self._turn.disabled = len(self._picked) < 2

    def _turn_order(self) -> None:
        self._picked = self._picked[-1:] + self._picked[:-1]
        self._at_first, self._new = list(self._picked), []
        self._show_order()

    def _put_in_order(self) -> None:
        """Give the new picks the places that were vacated, whichever of the two was done first."""
        kept, new = [one for one in self._picked if one not in self._new], iter(self._new)
        places = [[one] if one in kept else list(islice(new, 1)) for one in self._at_first]
        self._picked = [*chain.from_iterable(places), *new]

    def _pick(self, index: int) -> None:
        value = self.shown[index].value
        if not self._most:
            self.close()
            self._chosen(value)
            return
        self.clear_problem()
        if value in self._picked:
            self._picked.remove(value)
            self._new = [one for one in self._new if one != value]
        elif len(self._picked) < self._most:
            self._new.append(value)
            self._options += [] if self.shown[index] in self._options else [self.shown[index]]
        else:
            self.fail(f"choose {self._most} at most: tap one to take it off")
        self._put_in_order()
        self._show_order()
        self.list.redraw()
        if self._search and HAS_KEYS:  # or the next name that is typed would be lost, and its Enter would finish
            self._search.take_keys()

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
