"""A paired handheld, as the tablet and the command line see it."""

from datetime import UTC, datetime
from typing import IO, Any, Self

from handlens.link.connection import Connection
from handlens.link.errors import UnreachableError
from handlens.link.keyring import Paired
from handlens.link.protocol import LONGEST_POLL_S
from handlens.link.state import State

# A trigger that the network has held up for longer would measure whatever the probe is on by then.
_COMMAND_LIFE_S = 3.0
_LONGEST_MEASUREMENT_S = 180.0
_LONGEST_INSTALL_S = 60.0


class Client:
    """A paired handheld's commands.

    Every call blocks, and may come from any thread. A command returns the state that it leaves.

    RefusedError means that nothing was done. After UnreachableError, only the state tells.
    """

    def __init__(self, paired: Paired) -> None:
        self.paired = paired
        self.connection = Connection(paired.address, paired.fingerprint, paired.token)

    def state(self, after: State | None = None, wait_s: float = LONGEST_POLL_S) -> State:
        """Fetch the handheld's state. With `after`, wait until the state differs from it, or until `wait_s` is over."""
        if after is None:
            return State.from_json(self.connection.request("GET", "/state"))
        query = {"after": after.version, "wait_s": wait_s}
        return State.from_json(self.connection.request("GET", "/state", query, takes_s=wait_s))

    def scan(self, prompt: str | None = None) -> State:
        """Measure the rock under the probe. Given the `prompt` that the user saw, it is refused if that has changed."""
        return self._command("/scan", prompt)

    def take_references(self) -> State:
        """Take a dark and a white, with the probe on the white panel."""
        return self._command("/references")

    def check_wavelengths(self) -> State:
        """Check the wavelengths on the Mylar or pyrophyllite under the probe."""
        return self._command("/wavelength-check")

    def put_off(self) -> State:
        """Leave a wavelength check for later, or do not wait for the lamp."""
        return self._command("/later")

    def confirm_depth(self, prompt: str | None = None) -> State:
        """Confirm the depth at the end of a tray. Where the depth is wrong, use `set_hole`."""
        return self._command("/depth-confirmation", prompt)

    def set_hole(
        self,
        name: str,
        next_m: float,
        interval_m: float | None = None,
        spots: int | None = None,
        tray_m: float | None = None,
    ) -> State:
        """Start a hole, or go to a depth in one. What is not given stays as it was."""
        return self._command("/hole", name=name, next_m=next_m, interval_m=interval_m, spots=spots, tray_m=tray_m)

    def start_spots(self) -> State:
        """Leave the hole, and number samples."""
        return self._command("/spots")

    def give_time(self) -> State:
        """Give the handheld this computer's time."""
        stamp = {"before_uptime_s": self.state().uptime_s + _COMMAND_LIFE_S, "time": datetime.now(UTC).isoformat()}
        return State.from_json(self.connection.request("POST", "/time", stamp, takes_s=_LONGEST_MEASUREMENT_S))

    def push_model(self, bundle: IO[bytes], size_bytes: int) -> State:
        """Install a bundle on the handheld, which is safe to repeat.

        The handheld switches only once the bundle has passed every check.
        """
        return self._push("/model", bundle, size_bytes)

    def roll_back_model(self) -> State:
        fields = {"model": self.state().model}
        return State.from_json(self.connection.request("POST", "/model/rollback", fields, takes_s=_LONGEST_INSTALL_S))

    def push_grades(self, file: IO[bytes], size_bytes: int) -> State:
        """Install a grade file on the handheld, as `push_model` does a bundle."""
        return self._push("/grades", file, size_bytes)

    def roll_back_grades(self) -> State:
        """Go back to the grade file before this one, or to none."""
        fields = {"grades": self.state().grades or "none"}
        return State.from_json(self.connection.request("POST", "/grades/rollback", fields, takes_s=_LONGEST_INSTALL_S))

    def unpair(self) -> None:
        """Revoke this client's token."""
        self.connection.request("DELETE", "/pairing")

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _push(self, path: str, file: IO[bytes], size_bytes: int) -> State:
        # A refusal in the middle of an upload would look like a lost connection, so it is asked for beforehand.
        self.connection.request("POST", f"{path}/offer", {"size_bytes": size_bytes})
        upload = file, size_bytes
        return State.from_json(self.connection.request("PUT", path, upload=upload, takes_s=_LONGEST_INSTALL_S))

    def _command(self, path: str, prompt: str | None = None, **fields: Any) -> State:
        now = self.state()
        fields |= {
            "before_uptime_s": now.uptime_s + _COMMAND_LIFE_S,
            "prompt": now.prompt if prompt is None else prompt,
        }
        try:
            return State.from_json(self.connection.request("POST", path, fields, takes_s=_LONGEST_MEASUREMENT_S))
        except UnreachableError as error:
            raise UnreachableError("the reply was lost: see on the handheld whether it was done") from error
