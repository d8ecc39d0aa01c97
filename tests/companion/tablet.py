"""The real app in a real, offscreen window, worked by touches. Importing this opens the window."""

import os
import time
from contextlib import contextmanager
from itertools import combinations

from handlens_companion.folders import Folders
from handlens_companion.window import SMALLEST_SIDE, prepare_kivy

os.environ.setdefault("SDL_VIDEODRIVER", "offscreen")
os.environ["SDL_NO_SIGNAL_HANDLERS"] = "1"
# In dp. An offscreen window can shrink, but not grow past the size that it was opened with.
SIZES = {
    "7in-landscape": (960, 552),
    "7in-portrait": (552, 960),
    "smallest": (SMALLEST_SIDE, SMALLEST_SIDE),
    "12in-landscape": (1366, 1024),
    "12in-portrait": (1024, 1366),
}
DENSITY = float(os.environ.get("KIVY_METRICS_DENSITY", "1"))
prepare_kivy((round(1366 * DENSITY),) * 2)

from kivy.config import Config  # noqa: E402

Config.set("graphics", "maxfps", "0")
for name in Config.options("input"):
    Config.remove_option("input", name)

from kivy.base import EventLoop  # noqa: E402
from kivy.clock import Clock  # noqa: E402
from kivy.core.window import Window  # noqa: E402
from kivy.graphics.opengl import GL_RGBA, GL_UNSIGNED_BYTE, glFinish, glReadPixels  # noqa: E402
from kivy.tests.common import UnitTestTouch  # noqa: E402
from kivy.uix.boxlayout import BoxLayout  # noqa: E402
from kivy.uix.label import Label  # noqa: E402
from kivy.uix.scrollview import ScrollView  # noqa: E402
from kivy.uix.textinput import TextInput  # noqa: E402
from PIL import Image  # noqa: E402

from handlens_companion.app import HandlensApp  # noqa: E402
from handlens_companion.screens.shell import Tab  # noqa: E402
from handlens_companion.widgets.controls import Pressable, PushButton  # noqa: E402
from handlens_companion.widgets.dialogs import Chooser, Dialog  # noqa: E402
from handlens_companion.widgets.fields import Field  # noqa: E402
from handlens_companion.widgets.files import FileChooser  # noqa: E402
from handlens_companion.widgets.lists import RowList  # noqa: E402
from handlens_companion.widgets.messages import Messages  # noqa: E402
from handlens_companion.widgets.surface import Surface  # noqa: E402

_PATIENCE_S = 120


class _StillTime:
    """Kivy's clock, which moves only in `Tablet.pause`, so no message or offer to undo runs out on a busy machine."""

    now_s = Clock.time()


Clock.time = lambda: _StillTime.now_s


def _ancestors(widget):
    while (widget := widget.parent) not in (Window, None):
        yield widget


class Tablet:
    def __init__(self, app):
        self.app = app

    def frames(self, count=2):
        for _ in range(count):
            EventLoop.idle()

    def until(self, condition, what=""):
        deadline = time.monotonic() + _PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, (
                f"gave up waiting for {what or condition}; the screen says {self.words()}"
            )
            self.frames(1)
            time.sleep(0.003)
        return result

    def settle(self):
        """Wait until the work that is under way is on the screen. The search of the network may go on."""
        workers = [
            self.app.services.link,
            *(worker for worker in self.app.services.workers if worker is not self.app.services.network),
        ]
        while True:
            self.until(lambda: not any(worker.busy for worker in workers))
            self.frames()
            if not any(worker.busy for worker in workers):
                return

    def turn(self, size):
        Window.size = tuple(round(side * DENSITY) for side in SIZES[size])
        self.frames()
        self.settle()

    @property
    def dialog(self):
        return Window.children[0] if isinstance(Window.children[0], Dialog) else None

    def widgets(self):
        """The widgets that a finger can reach: a dialog's, if one is open."""
        return list(Window.children[0].walk(restrict=True))

    def words(self, within=None):
        widgets = within.walk(restrict=True) if within else self.widgets()
        return " | ".join(widget.text for widget in widgets if getattr(widget, "text", ""))

    def starting(self, start):
        return next(words for words in self.words().split(" | ") if words.startswith(start))

    def layout_faults(self):
        """Controls that are too small, clipped, off the screen, on top of each other, or out of their container."""
        faults, placed = [], {}
        for widget in self.widgets():
            name, parent = f"{type(widget).__name__} {getattr(widget, 'text', '')}", widget.parent
            if isinstance(widget, Pressable | Surface | RowList | TextInput | Label) and isinstance(parent, BoxLayout):
                spare = widget.x - parent.x, widget.y - parent.y, parent.right - widget.right, parent.top - widget.top
                faults += [f"{name} sticks out"] if min(spare) < -1 else []
            if isinstance(widget, PushButton) and not widget._only_icon and widget.extent > widget.width - 11 * DENSITY:
                faults.append(f"{name} is clipped")
            if isinstance(widget, Pressable | Surface | RowList | TextInput):
                faults += [f"{name} is small"] if min(widget.size) < 47.5 * DENSITY else []
                if not any(isinstance(one, ScrollView | Messages) for one in _ancestors(widget)):
                    placed[widget] = name
                    inside = min(widget.x, widget.y, Window.width - widget.right, Window.height - widget.top) >= 0
                    faults += [] if inside else [f"{name} is off the screen"]
        for one, other in combinations(placed, 2):
            if min(one.right - other.x, other.right - one.x, one.top - other.y, other.top - one.y) > 1:
                faults.append(f"{placed[one]} covers {placed[other]}")
        return faults

    def sees(self, words):
        self.until(lambda: words in self.words(), repr(words))

    def button(self, text):
        def found():
            matches = [
                w
                for w in self.widgets()
                if isinstance(w, Pressable) and not isinstance(w, Tab) and w.text == text and not w.disabled
            ]
            return matches[-1] if matches else None

        self.until(found, f"a button {text!r}")
        self.settle()
        return self.until(found, f"a button {text!r}")

    def tap(self, *texts):
        for text in texts:
            self.tap_on(self.button(text))

    def tab(self, name):
        return next(widget for widget in self.widgets() if isinstance(widget, Tab) and widget.text == name)

    def go(self, tab):
        self.tap_on(self.tab(tab))

    def tap_on(self, widget):
        for parent in _ancestors(widget):
            if isinstance(parent, ScrollView) and parent.viewport_size[1] > parent.height:
                parent.scroll_to(widget, animate=False)
                self.frames()
        self.touch(widget.to_window(*widget.center))

    def touch(self, *points):
        """Land on the first point, pass through the others, and lift."""
        finger = UnitTestTouch(*map(float, points[0]))
        finger.touch_down()
        for point in points[1:]:
            finger.touch_move(*map(float, point))
            self.frames(1)
        finger.touch_up()
        self.pause(0.21)  # a scroll view holds the lift back for 0.2 s
        self.pause(0.04)  # and a button stays down for 0.035 s
        self.settle()

    def pause(self, seconds):
        _StillTime.now_s += seconds
        self.frames(1)

    def pinch(self, x, y, from_apart, to_apart):
        fingers = {side: UnitTestTouch(x + side * from_apart / 2, y) for side in (-1, 1)}
        for finger in fingers.values():
            finger.touch_down()
        for side, finger in fingers.items():
            finger.touch_move(x + side * to_apart / 2, y)
        for finger in fingers.values():
            finger.touch_up()
        self.settle()

    def field(self, name):
        return next(widget for widget in self.widgets() if isinstance(widget, Field) and widget.name == name)

    def type(self, name, text):
        """Type into a field, in place of what it holds."""
        field = self.field(name)
        if not field.input.focus:
            self.tap_on(field.input)
        assert field.input.focus, name
        field.input.text = ""
        self.keys(text)
        self.settle()

    def keys(self, text):
        for character in text:
            Window.dispatch("on_textinput", character)

    def tap_row(self, rows, place):
        rows.bring_into_view(place)
        self.frames()
        self.touch(self.row_centre(rows, place))

    def row_centre(self, rows, place):
        return rows.layout_manager.to_window(*rows.row_area(place).centre)

    def choose(self, *titles):
        chooser = self.until(lambda: isinstance(self.dialog, Chooser) and self.dialog)
        for title in titles:
            self.tap_row(chooser.list, [option.title for option in chooser.shown].index(title))

    def drop(self, *paths):
        for path in paths:
            Window.dispatch("on_drop_file", os.fsencode(path), 0, 0)
        self.frames()
        self.settle()

    def choose_file(self, path):
        """Type a path into the open file chooser."""
        self.type("Name or path", str(path))
        self.press_enter()

    def press_enter(self, name=None):
        if name:
            self.tap_on(self.field(name).input)
        self.press_key(13)

    def press_back(self):
        self.press_key(27)

    def press_key(self, key, modifiers=()):
        """Send a key as Kivy's window does."""
        if not Window.dispatch("on_key_down", key, 0, None, [*modifiers]):
            Window.dispatch("on_keyboard", key, 0, None, [*modifiers])
        Window.dispatch("on_key_up", key, 0)
        self.settle()

    def finish_drawing(self):
        glFinish()

    def picture(self):
        self.settle()
        Window.dispatch("on_draw")
        pixels = glReadPixels(0, 0, *Window.size, GL_RGBA, GL_UNSIGNED_BYTE)
        return Image.frombytes("RGBA", tuple(Window.size), pixels).transpose(Image.FLIP_TOP_BOTTOM).convert("RGB")


@contextmanager
def open_tablet(folder, size="7in-landscape"):
    """Start the app, with its data in `folder` and its exports in `folder / "exports"`."""
    folder.mkdir(parents=True, exist_ok=True)
    Window.size = tuple(round(side * DENSITY) for side in SIZES[size])
    FileChooser.last_folder = folder
    app = HandlensApp(Folders(folder, folder / "exports"), "127.0.0.1")
    app._run_prepare()
    tablet = Tablet(app)
    try:
        tablet.settle()
        yield tablet
    finally:
        app.on_stop()
        Window.release_all_keyboards()
        for widget in Window.children[:]:
            # Not by closing it, which the end of the real app does not do either.
            widget._real_remove_widget() if isinstance(widget, Dialog) else Window.remove_widget(widget)
