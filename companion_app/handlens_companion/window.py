"""Settings that Kivy reads once, and so must have before anything else of it is imported."""

import logging
import os

SMALLEST_SIDE = 540
# Kivy's about the middle mouse button without xclip, a smallest width before its height, and its own use of old events.
_NEEDLESS_WARNINGS = "Cutbuffer", "Both Window.minimum_width", "Deprecated: Deprecated in 2.1.0, use on_drop_file"


def prepare_kivy(size: tuple[int, int] = (1024, 600)) -> None:
    """Configure Kivy's logging and input, and the size at which its window opens."""
    os.environ.update(KIVY_NO_ARGS="1", KIVY_NO_CONFIG="1", KIVY_NO_FILELOG="1")
    os.environ.setdefault("KIVY_LOG_MODE", "PYTHON")  # or Kivy takes over standard error
    logging.getLogger("kivy").addFilter(lambda record: not str(record.msg).startswith(_NEEDLESS_WARNINGS))
    from kivy.config import Config

    Config.setall("graphics", {"width": size[0], "height": size[1], "multisamples": 0})
    Config.set("kivy", "exit_on_escape", 0)
    Config.set("input", "mouse", "mouse,disable_multitouch")


def fill_screen() -> None:
    """Maximise the open window, and give it a smallest size.

    Neither may be in Kivy's configuration. It draws a frame at each resize, even one that the window manager makes
    before OpenGL is loaded, and that is a segmentation fault.
    """
    from kivy.core.window import Window

    Window.minimum_width = Window.minimum_height = SMALLEST_SIDE
    Window.maximize()
