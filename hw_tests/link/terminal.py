"""The firmware in a process of its own, worked through its terminal as a person would work it."""

import queue
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handlens.link.protocol import LOOPBACK

_LONGEST_SILENCE_S = 120
_LEFT, _RIGHT, _TRIGGER = "a", "d", " "


class TerminalHandheld:
    """Types keys and reads the screen. `address` and `code` are those of the latest `open_pairing`."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.address = self.code = ""
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def type(self, keys: str) -> None:
        """Press keys, named as for `handlens run --terminal`."""
        assert self.process.stdin is not None
        self.process.stdin.write(keys)
        self.process.stdin.flush()

    def await_line(self, pattern: str) -> re.Match[str]:
        """Read the screen up to a line that has the pattern."""
        line: str | None = ""
        last_line = ""
        with suppress(queue.Empty):
            while (line := self._lines.get(timeout=_LONGEST_SILENCE_S)) is not None:
                if match := re.search(pattern, last_line := line):
                    return match
        raise AssertionError(f"the simulated handheld stopped after: {last_line}")

    def choose(self, *labels: str) -> None:
        """Open the menu, and pick one item after another by the start of its label."""
        self.type(_RIGHT)
        for label in labels:
            while not self.await_line(r" \d+/\d+: (.*)")[1].startswith(label):
                self.type(_LEFT)
            self.type(_TRIGGER)

    def open_pairing(self) -> None:
        self.choose("Link", "Pair")
        self.code = " ".join(self.await_line(r"^  (\w{4}( \w{4})+)$")[1] for _ in range(2))
        self.address = self.await_line(r"Address: (\S+)")[1]

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()
        self._listener.join()

    def _listen(self) -> None:
        for line in self.process.stdout or ():
            self._lines.put(line.rstrip("\n"))
        self._lines.put(None)


@contextmanager
def terminal_handheld(
    data_folder: Path, port: int = 0, *, pairing: bool = True, settings: Path | None = None
) -> Iterator[TerminalHandheld]:
    """Start `handlens run --simulate`. With `pairing` its code is on screen, and it takes no command until paired."""
    # -P, or a folder named handlens in the current one would hide the package.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "handlens.cli", "run", "--simulate", "--terminal"]
    command += [
        f"--data={data_folder}",
        f"--listen={LOOPBACK}:{port}",
        *([f"--settings={settings}"] if settings else []),
    ]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, encoding="utf-8") as process:
        handheld = TerminalHandheld(process)
        try:
            handheld.await_line("^> ")
            if pairing:
                handheld.open_pairing()
            yield handheld
        finally:
            handheld.stop()
