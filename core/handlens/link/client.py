"""A paired handheld, as the tablet and the command line see it."""

from datetime import UTC, datetime
from typing import IO, Any, Self

from handlens.link.connection import Connection
from handlens.link.errors import OutdatedError, UnreachableError
from handlens.link.keyring import Paired
from handlens.link.logbook import Action, Interval, ShiftPlan
from handlens.link.protocol import LONGEST_POLL_S
from handlens.link.state import State, read_reply

# A trigger that the network has held up for longer would measure whatever the probe is on by then.
_COMMAND_LIFE_S = 3.0
_LONGEST_MEASUREMENT_S = 180.0
_LONGEST_INSTALL_S = 60.0


class Client:
    """A paired handheld's commands.

    Every call blocks, and may come from any thread. A command returns the state that it leaves.

    RefusedError means that nothing was done. After UnreachableError, only the state tells.

    A command that takes `seen`, the state that the user acted on, is refused if the handheld has moved on from that.
    `rescan`, `duplicate`, `standard` and `revisit` only say what the next `scan` is of.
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
        """Confirm the depth at the end of a tray. Where the depth is wrong, use `shift`."""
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

    def start_spots(self, next_sample: int | None = None) -> State:
        """Take numbered hand samples. The hole waits as it is for `resume_hole`."""
        if next_sample is not None:
            self._state_with_logbook()  # an old handheld would pass over the number
        return self._command("/spots", next_sample=next_sample)

    def resume_hole(self, name: str | None = None, scanned_to_m: float | None = None) -> State:
        """Go back to a hole, or to the one that was left last, with its own depth, interval, spots and tray.

        `scanned_to_m` is how deep other handhelds or files have taken it.
        """
        return self._act(Action.RESUME, None, name=name, scanned_to_m=scanned_to_m)

    def rescan(self, seen: State | None = None) -> State:
        """Make the next scan replace the last."""
        return self._act(Action.RESCAN, seen)

    def duplicate(self, seen: State | None = None) -> State:
        """Make the next scan a duplicate of the last interval or sample."""
        return self._act(Action.DUPLICATE, seen)

    def standard(self, name: str | None = None, seen: State | None = None) -> State:
        """Make the next scan one of this standard. It needs no name where the handheld's settings list only one."""
        return self._act(Action.STANDARD, seen, name=name)

    def revisit(self, hole: str, from_m: float, to_m: float, seen: State | None = None) -> State:
        """Put the next scan at these depths, in place of any there. The log then goes on from where it was."""
        return self._act(Action.REVISIT, seen, name=hole, from_m=from_m, to_m=to_m)

    def cancel(self, seen: State | None = None) -> State:
        """Drop the rescan, duplicate, standard or revisit that is waiting."""
        return self._act(Action.CANCEL, seen)

    def undo(self, seen: State | None = None) -> State:
        """Mark the last scan as discarded, and go back to where things stood before it."""
        return self._act(Action.UNDO, seen)

    def skip(self, reason: str, seen: State | None = None) -> State:
        """Pass over the next interval, and record why."""
        return self._act(Action.SKIP, seen, reason=reason)

    def finish_interval(self, seen: State | None = None) -> State:
        """Move on from an interval that has only some of its spots."""
        return self._act(Action.FINISH_INTERVAL, seen)

    def odd_interval(self, to_m: float, seen: State | None = None) -> State:
        """End the next interval at this depth. The usual length goes on from there."""
        return self._act(Action.ODD_INTERVAL, seen, to_m=to_m)

    def end_tray(self, seen: State | None = None) -> State:
        """End a short tray here, so that the handheld asks for its depth to be confirmed."""
        return self._act(Action.END_TRAY, seen)

    def lengthen_tray(self, seen: State | None = None) -> State:
        """Say at the end of a tray that it holds another interval."""
        return self._act(Action.LENGTHEN_TRAY, seen)

    def recent_intervals(self) -> list[Interval]:
        """The scanned intervals that a shift can start from, deepest first."""
        self._state_with_logbook()
        return [read_reply(one, Interval) for one in self.connection.request("GET", "/intervals")["intervals"]]

    def plan_shift(self, true_m: float, from_m: float | None = None) -> ShiftPlan:
        """Ask what `shift` would do, and change nothing."""
        self._state_with_logbook()
        reply = self.connection.request("POST", "/shift/plan", {"true_m": true_m, "from_m": from_m})
        return read_reply(reply, ShiftPlan)

    def shift(self, true_m: float, from_m: float | None = None, seen: State | None = None) -> State:
        """Correct the next depth to `true_m`. The scan that starts at `from_m`, and those after it, move as far."""
        return self._act(Action.SHIFT, seen, true_m=true_m, from_m=from_m)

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

    def _state_with_logbook(self) -> State:
        if (now := self.state()).logbook is None:
            raise OutdatedError
        return now

    def _act(self, action: Action, seen: State | None, **fields: Any) -> State:
        now = self._state_with_logbook()
        seen = seen or now
        return self._send(
            f"/{action}", now, seen.prompt, logbook_version=seen.logbook and seen.logbook.version, **fields
        )

    def _command(self, path: str, prompt: str | None = None, **fields: Any) -> State:
        now = self.state()
        return self._send(path, now, now.prompt if prompt is None else prompt, **fields)

    def _send(self, path: str, now: State, prompt: str, **fields: Any) -> State:
        fields |= {"before_uptime_s": now.uptime_s + _COMMAND_LIFE_S, "prompt": prompt}
        try:
            return State.from_json(self.connection.request("POST", path, fields, takes_s=_LONGEST_MEASUREMENT_S))
        except UnreachableError as error:
            raise UnreachableError("the reply was lost: see on the handheld whether it was done") from error
