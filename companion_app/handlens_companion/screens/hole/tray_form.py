"""The dialog that lays a photograph of a tray on its depths."""

from collections.abc import Callable
from math import dist
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from kivy.metrics import dp
from PIL import Image

from handlens.errors import InputError
from handlens.formats.holes.trays import MOST_ROWS, TrayLayout, depths_in_name
from handlens.holes.intervals import metres
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.fields import number_field, stepped
from handlens_companion.widgets.layout import Row, remark
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Surface
from handlens_companion.wording import drawable

_PREVIEW_PIXELS, _SMALLEST_BOX = 900, 0.05


class Laid(NamedTuple):
    layout: TrayLayout
    turns: int  # quarter turns clockwise, made before the layout applies

    def turned(self, photo: Image.Image) -> Image.Image:
        return photo.rotate(-90 * self.turns, expand=True)


class TrayFrame(Surface):
    """A photograph under a frame that is ruled into rows. A drag moves the frame's nearest corner."""

    def __init__(self, depths: Callable[[], list[float]]) -> None:
        super().__init__()
        self.box = [0.0, 0.0, 1.0, 1.0]
        self._depths, self._corner, self._shape = depths, (0, 1), 1.0
        self._texture: Any = None

    def show(self, photo: Image.Image) -> None:
        self._texture, self._shape = paint.texture_of(np.asarray(photo.convert("RGBA"))), photo.width / photo.height
        self.redraw()

    @property
    def photo_area(self) -> Area:
        room = self.area.inset(*[dp(12)] * 4)
        width = min(room.width, room.height * self._shape)
        return Area(room.centre[0] - width / 2, room.centre[1] - width / self._shape / 2, width, width / self._shape)

    def pressed(self, x: float, y: float) -> None:
        corners = [(across, down) for across in (0, 2) for down in (1, 3)]
        self._corner = min(corners, key=lambda one: dist((x, y), self._point(self.box[one[0]], self.box[one[1]])))

    def dragged(self, x: float, y: float, right: float, up: float) -> None:
        photo = self.photo_area
        for side, share in zip(
            self._corner, ((x - photo.x) / photo.width, (photo.top - y) / photo.height), strict=True
        ):
            limits = (0, self.box[side + 2] - _SMALLEST_BOX) if side < 2 else (self.box[side - 2] + _SMALLEST_BOX, 1)
            self.box[side] = float(np.clip(share, *limits))
        self.redraw()

    def paint(self) -> None:
        paint.picture(self.photo_area, self._texture)
        (left, top), (right, bottom), depths_m = self._point(*self.box[:2]), self._point(*self.box[2:]), self._depths()
        paint.frame(Area(left, bottom, right - left, top - bottom), theme.AMBER, 3)
        height = (top - bottom) / max(len(depths_m) - 1, 1)
        for row, depth_m in enumerate(depths_m[:-1]):
            paint.across(left, right, top - row * height, theme.AMBER, 2)
            if height > dp(22) or not row:
                paint.badge(f"{metres(depth_m, 2)} m", left + dp(14), top - (row + 0.5) * height, theme.PLAIN)
        if depths_m:
            paint.badge(f"{metres(depths_m[-1], 2)} m", right - dp(14), bottom + height / 2, theme.PLAIN, anchor=1)
        for x in (left, right):
            for y in (top, bottom):
                paint.panel(Area(x - dp(11), y - dp(11), dp(22), dp(22)), theme.AMBER, theme.INK, 11, 2)

    def _point(self, across: float, down: float) -> tuple[float, float]:
        photo = self.photo_area
        return photo.x + across * photo.width, photo.top - down * photo.height


class TrayForm(Dialog):
    """It takes the depths from the file's name, or else goes on from the tray before, whose layout it keeps."""

    def __init__(
        self, file: Path, photo: Image.Image, before: Laid | None, lay: Callable[[Laid, Dialog], object]
    ) -> None:
        last = before and before.layout
        following = (last.to_m, round(2 * last.to_m - last.from_m, 3)) if last else (None, None)
        from_m, to_m = depths_in_name(file) or following
        self._from, self._to = number_field("From, m", from_m), number_field("To, m", to_m)
        self._rows, self._turns = number_field("Rows", last.rows if last else 1), before.turns if before else 0
        self._preview = photo.copy()
        self._preview.thumbnail((_PREVIEW_PIXELS, _PREVIEW_PIXELS))
        self.frame = TrayFrame(self._depths_m)
        self._turn(0)
        self.frame.box = list(last.box) if last else self.frame.box
        for field in (self._from, self._to, self._rows):
            field.input.bind(text=self.frame.redraw)
        rows = self._rows.labelled(stepped(self._rows, 1))
        rows.size_hint_x = 1.7
        words = "Drag the corners onto the rock. Rows must read left to right, from the top."
        super().__init__(
            drawable(file.name),
            Row(self._from.labelled(), self._to.labelled(), rows),
            self.frame,
            Row(remark(words), PushButton("Turn", lambda: self._turn(1), "sync")),
            confirm=("Attach", lambda dialog: lay(Laid(self._layout(), self._turns), dialog)),
            focus=from_m is None,
            scrolls=False,
            width_dp=820,
            height_dp=860,
        )

    def _turn(self, turns: int) -> None:
        self._turns, self.frame.box = (self._turns + turns) % 4, [0.0, 0.0, 1.0, 1.0]
        self.frame.show(self._preview.rotate(-90 * self._turns, expand=True))

    def _layout(self) -> TrayLayout:
        if not (rows := self._rows.number()).is_integer():
            raise InputError(f"a tray has a whole number of rows, from 1 to {MOST_ROWS}")
        left, top, right, bottom = self.frame.box
        return TrayLayout(self._from.number(), self._to.number(), int(rows), (left, top, right, bottom))

    def _depths_m(self) -> list[float]:
        try:
            layout = self._layout()
        except InputError:
            return []
        return list(np.linspace(layout.from_m, layout.to_m, layout.rows + 1))
