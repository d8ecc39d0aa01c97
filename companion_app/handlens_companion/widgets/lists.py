"""Scrolling lists on Kivy's RecycleView, whose length costs nothing."""

from collections.abc import Callable
from typing import Any

from kivy import graphics
from kivy.metrics import dp
from kivy.uix.recycleview import RecycleView
from kivy.uix.recycleview.layout import RecycleLayoutManagerBehavior
from kivy.uix.relativelayout import RelativeLayout
from kivy.uix.widget import Widget

from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.paint import Area

_SCREENS_FOR_A_HANDLE = 8
_HOLD_MS = 60_000  # a finger may rest on a row this long, and still go on to scroll


class _Row(RelativeLayout):
    """One row in view. It has coordinates of its own, as single precision would blur those of a long list."""

    index = 0

    def on_touch_down(self, touch: Any) -> None:
        if self.collide_point(*touch.pos) and not touch.is_mouse_scrolling and not touch.ud.get("stops_a_glide"):
            self.parent.recycleview.row_tapped(self.index)


class _EvenRows(RecycleLayoutManagerBehavior, Widget):
    """Places rows of one height by arithmetic. RecycleBoxLayout goes through every row at each search."""

    def compute_sizes_from_data(self, data: Any, flags: Any) -> None:
        self.clear_widgets()
        self.clear_layout()

    def compute_visible_views(self, data: Any, viewport: Any) -> Any:
        return self.recycleview.rows_in_view

    def set_visible_views(self, indices: range, data: Any, viewport: Any) -> None:
        rows = self.recycleview
        new, _, gone = rows.view_adapter.set_visible_views(indices, data, {i: {"viewclass": _Row} for i in indices})
        self.clear_widgets([view for _, view in gone])
        for index, view in new:
            area = rows.row_area(index)
            view.index, view.pos, view.size = index, area[:2], area[2:]
            view.canvas.clear()
            with view.canvas:
                rows.paint_row(index, area._replace(x=0, y=0))
                paint.across(0, area.width, 1, theme.GRID)
            self.add_widget(view)


class RowList(RecycleView):
    """A list of painted rows. A long one has a handle on its right edge, which reaches any row in one drag.

    It clips its rows by its place in the window, so it cannot stand inside a `Scroll`.
    """

    def __init__(
        self, row_dp: float, paint_row: Callable[[int, Area], None], row_tapped: Callable[[int], object], **options: Any
    ) -> None:
        self.row_height, self.paint_row, self.row_tapped = round(dp(row_dp)), paint_row, row_tapped
        bar = {"bar_width": dp(theme.TOUCH), "bar_color": (0, 0, 0, 0), "bar_inactive_color": (0, 0, 0, 0)}
        scrolling = {"always_overscroll": False, "effect_cls": "ScrollEffect", "scroll_timeout": _HOLD_MS}
        super().__init__(do_scroll_x=False, scroll_wheel_distance=self.row_height, **bar, **scrolling, **options)
        self.add_widget(_EvenRows(size_hint_y=None, height=0))
        self._handle = graphics.Canvas()
        # Kivy clips by a stencil, which fills the list's whole area twice more in each frame.
        self.canvas.before.clear()
        self.canvas.after.clear()
        self._clip = graphics.ScissorPush()
        self.canvas.before.add(self._clip)
        self.canvas.after.add(graphics.ScissorPop())
        self.canvas.after.add(self._handle)
        self.bind(size=self.redraw)

    def show(self, count: int, *, from_top: bool = False) -> None:
        offset = 0 if from_top else self._offset
        if from_top:
            self.effect_y.velocity = 0
        self.data: list[dict[str, Any]] = [{}] * count  # a row is painted from its index alone
        self.layout_manager.height = count * self.row_height
        self._scroll_to(offset)

    def redraw(self, *_: object) -> None:
        self.refresh_from_data()

    @property
    def rows_in_view(self) -> range:
        end = int((self._offset + self.height - 1) // self.row_height) + 1
        return range(int(self._offset // self.row_height), min(len(self.data), end))

    def row_area(self, index: int) -> Area:
        """Where a row lies on the scrolled sheet of all the rows."""
        width = self.width - self.bar_width * self._has_handle
        return Area(0, (len(self.data) - index - 1) * self.row_height, width, self.row_height)

    def bring_into_view(self, index: int) -> None:
        self._scroll_to(min(max(self._offset, (index + 1) * self.row_height - self.height), index * self.row_height))

    def on_scroll_start(self, touch: Any, check_children: bool = True) -> Any:
        touch.ud.setdefault("stops_a_glide", abs(self.effect_y.velocity) > dp(150))
        self.scroll_type = ["bars", "content"] if self._has_handle else ["content"]
        return super().on_scroll_start(touch, check_children)

    def update_from_scroll(self, *_: object) -> None:
        """Move the rows by whole pixels, which keeps their text sharp, and move the handle with them."""
        super().update_from_scroll()
        self.g_translate.xy = tuple(map(round, self.g_translate.xy))
        self._clip.x, self._clip.y, self._clip.width, self._clip.height = map(round, (*self.pos, *self.size))
        length = max(dp(theme.TOUCH), self.height**2 / max(self.layout_manager.height, 1))
        width = dp(12 if self._has_handle else 4)
        bottom = self.y + (self.height - length) * self.scroll_y
        self._handle.clear()
        if self._travel:
            with self._handle:
                paint.fill(Area(self.right - width - dp(3), bottom, width, length), theme.MUTED, 6, 0.6)

    @property
    def _travel(self) -> float:
        return float(max(0, len(self.data) * self.row_height - self.height))

    @property
    def _offset(self) -> int:
        return round(self._travel * (1 - min(max(float(self.scroll_y), 0), 1)))

    @property
    def _has_handle(self) -> bool:
        return bool(self._travel > _SCREENS_FOR_A_HANDLE * self.height)

    def _scroll_to(self, offset: float) -> None:
        self.scroll_y = max(0, 1 - offset / self._travel) if self._travel else 1


def two_lines(area: Area, left: float, right: float, first: str, second: str, colour: str = theme.INK) -> None:
    """Draw a row's title over its detail, between two x."""
    y = area.centre[1]
    paint.text(first, left, y + dp(10 if second else 0), theme.BODY, colour, bold=True, width=right - left)
    paint.text(second, left, y - dp(11), theme.BODY - 2, theme.MUTED, width=right - left)
