"""Text, and the boxes that arrange things. Sizes given here are in dp."""

from collections.abc import Sequence
from typing import Any

from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.label import Label
from kivy.uix.scrollview import ScrollView
from kivy.uix.stacklayout import StackLayout
from kivy.uix.widget import Widget

from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.surface import Painted


class Text(Label):
    """A label as tall as its wrapped lines. Markup stays off, so a user's brackets are only brackets."""

    def __init__(
        self,
        words: str = "",
        size_dp: float = theme.BODY,
        colour: str = theme.INK,
        *,
        one_line: bool = False,
        cut: str = "right",
        **options: Any,
    ) -> None:
        style = {"font_size": round(dp(size_dp)), "color": paint.rgba(colour), "disabled_color": paint.rgba(colour)}
        super().__init__(text=words, shorten=one_line, shorten_from=cut, size_hint_y=None, **style, **options)
        self.pos_hint = {"center_y": 0.5}
        self.text_size = (options.get("width", dp(400)), None)
        self.bind(width=lambda _, width: setattr(self, "text_size", (max(width, dp(60)), None)))
        self.bind(texture_size=lambda _, size: setattr(self, "height", size[1]))


def caption(words: str) -> Text:
    return Text(words.upper(), theme.SMALL, theme.MUTED, bold=True)


def remark(words: str, **options: Any) -> Text:
    return Text(words, theme.BODY - 1, theme.MUTED, **options)


class Row(BoxLayout):
    """Widgets side by side. With `fit` it is as tall as they are, and without, it takes the room given."""

    def __init__(
        self, *children: Any, gap: float = theme.GAP, pad: float = 0, fit: bool = True, **options: Any
    ) -> None:
        super().__init__(spacing=dp(gap), padding=dp(pad), **options)
        self.bind(minimum_height=self._fit_height)
        self.fit(fit)
        self.show(*children)

    def fit(self, fit: bool) -> None:
        self._fitted, self.size_hint_y = fit, None if fit else 1
        self._fit_height()

    def _fit_height(self, *_: object) -> None:
        if self._fitted:
            self.height = self.minimum_height

    def show(self, *children: Any) -> None:
        """Replace the contents. Anything false is left out."""
        wanted = [child for child in children if child]
        if wanted != self.children[::-1]:
            self.clear_widgets()
            for child in wanted:
                if child.parent:
                    child.parent.remove_widget(child)
                self.add_widget(child)


class Column(Row):
    def __init__(self, *children: Any, **options: Any) -> None:
        super().__init__(*children, orientation="vertical", **options)


class Card(Column, Painted):
    def __init__(self, *children: Any, ground: str = theme.WHITE, border: str = theme.RULE, **options: Any) -> None:
        self._ground, self._border = ground, border
        super().__init__(*children, **{"pad": theme.MARGIN} | options)

    def paint(self) -> None:
        paint.panel(self.area, self._ground, self._border)


class Flow(StackLayout):
    """Things of fixed size in lines, like words."""

    def __init__(self, *children: Any, gap: float = theme.GAP) -> None:
        super().__init__(spacing=dp(gap), size_hint_y=None, height=0)
        self.bind(minimum_height=self.setter("height"))
        self.show(*children)

    def show(self, *children: Any) -> None:
        self.clear_widgets()
        for child in filter(None, children):
            self.add_widget(child)


class Scroll(ScrollView):
    """A column that scrolls when it is too long."""

    def __init__(self, *children: Any, gap: float = theme.GAP, **options: Any) -> None:
        bar = {"bar_color": paint.rgba(theme.MUTED), "bar_inactive_color": paint.rgba(theme.MUTED, 0.5)}
        super().__init__(
            do_scroll_x=False, always_overscroll=False, effect_cls="ScrollEffect", bar_width=dp(4), **bar, **options
        )
        self.column = Column(*children, gap=gap)
        self.add_widget(self.column)
        self.show = self.column.show


class Icon(Painted):
    def __init__(self, name: str, colour: str = theme.INK, size_dp: float = 24, ground: str | None = None) -> None:
        side = dp(size_dp * (2 if ground else 1))
        super().__init__(size_hint=(None, None), size=(side, side), pos_hint={"center_x": 0.5, "center_y": 0.5})
        self._look = name, colour, size_dp, ground

    def paint(self) -> None:
        name, colour, size_dp, ground = self._look
        if ground:
            paint.fill(self.area, ground, size_dp)
        paint.icon(name, *self.area.centre, colour, size_dp)


class Badge(Painted):
    def __init__(self, words: str, colours: theme.Colours) -> None:
        size = paint.text_width(words, theme.SMALL, True) + dp(14), dp(22)
        super().__init__(size_hint=(None, None), size=size, pos_hint={"center_y": 0.5})
        self.text, self._colours = words, colours

    def paint(self) -> None:
        paint.badge(self.text, self.x, self.center_y, self._colours)


def notice(words: str, colours: theme.Colours = theme.WARN, *extras: Any) -> Card:
    name = {theme.GOOD: "tick", theme.INFO: "info", theme.PLAIN: "info"}.get(colours, "warning")
    line = Row(Icon(name, colours.ink, 22), Text(words, theme.BODY - 1, colours.ink), gap=10)
    return Card(line, *extras, ground=colours.ground, border=colours.ground, pad=10)


def numbered(steps: Sequence[str], size_dp: float = theme.BODY - 1) -> list[Row]:
    return [Row(Badge(str(number), theme.INFO), Text(step, size_dp)) for number, step in enumerate(steps, 1)]


def fact(name: str, value: str) -> Row:
    label, words = remark(name, size_hint_x=0.55), Text(value, theme.BODY - 1, bold=True)
    label.pos_hint = words.pos_hint = {"top": 1}
    return Row(label, words)


def empty_state(icon: str, title: str, words: str, *actions: Any, steps: Sequence[str] = ()) -> Any:
    """What a screen shows in place of its contents: what is missing, and how to get it."""
    column = Column(
        Icon(icon, theme.ACCENT, 40, theme.TINT),
        Text(title, theme.TITLE, bold=True, halign="center"),
        Text(words, theme.BODY, theme.MUTED, halign="center"),
        steps and Column(*numbered(steps, theme.BODY), gap=14, pad=12),
        any(actions) and Row(Widget(), *actions, Widget()),
        gap=12,
        size_hint_max_x=dp(480),
    )
    holder = AnchorLayout(padding=dp(theme.MARGIN))
    holder.add_widget(column)
    return holder
