"""Settings that Kivy reads once, and so must have before anything else of it is imported."""

import logging
import os


def prepare_kivy(size: tuple[int, int] | None = None) -> None:
    """Configure Kivy's logging, input and window, which is maximised unless it has a `size`."""
    os.environ.update(KIVY_NO_ARGS="1", KIVY_NO_CONFIG="1", KIVY_NO_FILELOG="1")
    os.environ.setdefault("KIVY_LOG_MODE", "PYTHON")  # or Kivy takes over standard error
    # Without xclip, Kivy logs a traceback about pasting with a middle mouse button.
    logging.getLogger("kivy").addFilter(lambda record: not str(record.msg).startswith("Cutbuffer"))
    from kivy.config import Config

    width, height = size or (1024, 600)
    Config.setall("graphics", {"width": width, "height": height, "window_state": "visible" if size else "maximized"})
    Config.setall("graphics", {"minimum_width": 540, "minimum_height": 540, "multisamples": 0})
    Config.set("kivy", "exit_on_escape", 0)
    Config.set("input", "mouse", "mouse,disable_multitouch")
