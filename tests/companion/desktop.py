"""The app as another process in a real X window under Openbox, worked by xdotool's pointer and keys."""

import json
import os
import re
import select
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PROGRAMS = "Xvfb", "openbox", "xdotool"
SCREEN = 1024, 640
_PATIENCE_S, _LOOK_EVERY_S = 120, 0.05


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def until(condition, failure):
    deadline = time.monotonic() + _PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, failure()
        time.sleep(_LOOK_EVERY_S)
    return result


class Desktop:
    def __init__(self, environment):
        self.app, self._environment, self._seen = None, environment, None

    def xdotool(self, *arguments, check=True):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._environment, capture_output=True, text=True, check=check).stdout

    def look(self):
        assert self.app.poll() is None, f"the app ended with the status {self.app.returncode}"
        self.app.stdin.write(b"\n")
        while True:
            assert select.select([self.app.stdout], [], [], _PATIENCE_S)[0], "the app does not answer"
            line = self.app.stdout.readline()
            assert line, f"the app ended with the status {self.app.wait()}"
            if line.startswith(b"{"):
                return json.loads(line)

    def find(self, kind, pattern):
        """Wait for a thing whose text starts with the pattern, until it has stopped moving."""

        def still():
            before, self._seen = self._seen, self.look()
            found = [one for one in self._seen["things"] if one["kind"] == kind and re.match(pattern, one["text"])]
            return found and before and found[0] in before["things"] and not self._seen["busy"] and found[0]

        self._seen = None
        return until(still, lambda: f"no {kind} {pattern!r} among {[one['text'] for one in self._seen['things']]}")

    def click(self, kind, pattern):
        thing = self.find(kind, pattern)
        self.xdotool("getactivewindow", "mousemove", "--window", "%1", thing["x"], thing["y"], "click", 1)
        return thing["text"]

    def type(self, field, text):
        """Type into a field that must have the focus already, and press Enter."""
        self.find("typing", f"{field}: ")
        self.xdotool("type", "--delay", 0, text)
        self.find("typing", re.escape(f"{field}: {text}"))
        self.xdotool("key", "Return")


@contextmanager
def open_desktop(home, *arguments):
    """Start an X server of its own, Openbox, and then `handlens-app` with these arguments."""
    with ExitStack() as stack:
        size = f"{SCREEN[0]}x{SCREEN[1]}x24"
        command = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", size
        server = stack.enter_context(_running(*command, stdout=subprocess.PIPE, text=True))
        environment = {name: value for name, value in os.environ.items() if not re.match("SDL_|KIVY_|XDG_", name)}
        environment |= {"DISPLAY": f":{int(server.stdout.readline())}", "HOME": str(home), "SDL_VIDEODRIVER": "x11"}
        desktop = Desktop(environment)
        stack.enter_context(_running("openbox", "--sm-disable", env=environment))
        until(lambda: desktop.xdotool("get_num_desktops", check=False), lambda: "Openbox did not start")
        command = sys.executable, "-P", "-X", "faulthandler", Path(__file__).with_name("watched_app.py"), *arguments
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        desktop.app = stack.enter_context(_running(*command, env=environment, **pipes))
        yield desktop
