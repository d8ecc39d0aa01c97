"""The firmware as a process of its own, worked and watched through its terminal."""

import queue
import subprocess
import sys
import threading
from pathlib import Path

# What `handlens run --terminal` does, with each view also drawn as for the real display.
_PROGRAM = """
import sys
from functools import partial
from pathlib import Path
from luma.core.device import dummy
from handlens_device.firmware import run_firmware
from handlens_device.screen.lcd import LumaDisplay
from handlens_device.settings.reading import read_settings

display = LumaDisplay(dummy(320, 240, mode="RGB"))
run_firmware(read_settings(Path(sys.argv[1])), partial(print, flush=True), lambda it: it.displays.append(display))
"""
_LONGEST_SILENCE_S = 300


class FirmwareProcess:
    """Every line of its screen goes to `on_line`, on the caller's thread. `prompt` is the latest next step."""

    def __init__(self, settings_path, on_line):
        self.prompt = self.line_before_prompt = self._last_line = ""
        self._on_line = on_line
        self._lines = queue.SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, settings_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def type(self, key):
        self._process.stdin.write(key.encode())

    def await_prompt(self):
        while True:
            try:
                line = self._lines.get(timeout=_LONGEST_SILENCE_S)
            except queue.Empty:
                raise AssertionError(f"the firmware has hung after {self._last_line!r}") from None
            assert line is not None, f"the firmware has ended by itself, with status {self._process.wait()}"
            if self._take(line):
                return

    def catch_up(self):
        while not self._lines.empty():
            self.await_prompt()

    def kill(self):
        """What it had written by then still counts as shown."""
        if self._process.returncode is None:
            self._process.kill()
            self._process.wait()
            for line in iter(self._lines.get, None):
                self._take(line)
        self._process.stdin.close()

    def memory_mb(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6

    def _take(self, line):
        self._on_line(line)
        is_prompt = line.startswith("> ")
        if is_prompt:
            self.prompt, self.line_before_prompt = line[2:].partition("  [")[0], self._last_line
        self._last_line = line
        return is_prompt

    def _listen(self):
        with open(self._process.stdout.fileno(), encoding="utf-8", errors="replace", closefd=False) as screen:
            for line in screen:
                self._lines.put(line.rstrip("\n"))
        self._process.stdout.close()
        self._lines.put(None)
