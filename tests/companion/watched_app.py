"""Runs the installed `handlens-app`, and says where things are on its screen. It presses nothing.

Each line on standard input is answered by a line of JSON: the words in view, with their places in the window.
"""

import json
import runpy
import sys
import sysconfig
import threading
from pathlib import Path
from unittest import mock


def on_screen(app):
    from kivy.core.window import Window
    from kivy.graphics import Canvas

    from handlens_companion.widgets import paint
    from handlens_companion.widgets.controls import Pressable
    from handlens_companion.widgets.fields import Field
    from handlens_companion.widgets.lists import RowList

    def thing(kind, text, x, y):
        return {"kind": kind, "text": text, "x": round(x), "y": round(Window.height - y)}

    for widget in Window.children[0].walk(restrict=True):
        centre = widget.to_window(*widget.center)
        if isinstance(widget, Field):
            yield thing("typing" if widget.input.focus else "field", f"{widget.name}: {widget.input.text}", *centre)
        elif isinstance(widget, RowList):
            for row in widget.rows_in_view:
                with mock.patch.object(paint, "text", wraps=paint.text) as drawn, Canvas():
                    widget.paint_row(row, area := widget.row_area(row))
                words = " ".join(call.args[0] for call in drawn.call_args_list).strip()
                yield thing("row", words, *widget.layout_manager.to_window(*area.centre))
        elif getattr(widget, "text", "") and not widget.disabled:
            yield thing("button" if isinstance(widget, Pressable) else "words", widget.text, *centre)


def answer(app):
    services = app.services
    busy = any(worker.busy for worker in (services.library, services.analysis))
    print(json.dumps({"busy": busy, "things": list(on_screen(app))}), flush=True)


def listen():
    for _ in sys.stdin:
        app_class = getattr(sys.modules.get("handlens_companion.app"), "HandlensApp", None)
        if (app := app_class and app_class.get_running_app()) and app.root:
            app.services.post(lambda app=app: answer(app))
        else:
            print(json.dumps({"busy": True, "things": []}), flush=True)


if __name__ == "__main__":
    threading.Thread(target=listen, daemon=True).start()
    runpy.run_path(str(Path(sysconfig.get_path("scripts")) / "handlens-app"), run_name="__main__")
