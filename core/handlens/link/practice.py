"""A simulated handheld in a process of its own, on loopback, for demos and for testing programs that use the link."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from handlens.link.errors import LinkError


@dataclass(frozen=True)
class SimulatedHandheld:
    """A running practice handheld, with the `address` and `code` to give to `pair`."""

    address: str
    code: str
    process: "subprocess.Popen[bytes]"

    def stop(self) -> None:
        """Switch the handheld off before its block ends."""
        self.process.terminate()
        self.process.wait()


@contextmanager
def simulated_handheld(data_folder: Path) -> Iterator[SimulatedHandheld]:
    """Run a simulated handheld that keeps its scans in `data_folder`. It starts out waiting to be paired.

    with simulated_handheld(Path("practice")) as handheld:
        paired = pair(handheld.address, handheld.code, "My script")
    """
    # -P, or a folder named handlens in the current one would hide the package.
    command = [sys.executable, "-P", "-m", "handlens_device.practice", str(data_folder)]
    # Leaving the block closes the handheld's input, which stops it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        report = json.loads(process.stdout.readline() or "{}")
        if "code" not in report:
            raise LinkError(f"the simulated handheld did not start: {report.get('error', 'it gave no reason')}")
        yield SimulatedHandheld(report["address"], report["code"], process)
