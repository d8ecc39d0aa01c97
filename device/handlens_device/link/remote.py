"""The handheld as other threads see it: its state, and work for its own thread to do."""

import hashlib
import json
import math
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict, replace

from handlens.link.logbook import LogbookState
from handlens.link.state import CheckState, HoleState, State
from handlens.store.answering import Result
from handlens.store.records import WavelengthCheck
from handlens_device.fieldwork.offers import offers
from handlens_device.fieldwork.progress import Hole
from handlens_device.fieldwork.skips import REASONS
from handlens_device.fieldwork.steps import Step
from handlens_device.handheld import Handheld, NotNowError
from handlens_device.screen.view import LinkState, Notice, Tone, View
from handlens_device.screen.wording import details

# Later than this, the probe may be on something else.
_LONGEST_WAIT_S = 2.0
# Longer than a client that watches the handheld goes between requests.
_LINKED_FOR_S = 45.0


class Remote:
    """A display that publishes the handheld's state to other threads, and takes their work.

    `on_change` is called, on any thread, when `state` is new.
    """

    def __init__(self, handheld: Handheld, name: str, monotonic_s: Callable[[], float] = time.monotonic) -> None:
        self.handheld, self._name = handheld, name
        self.on_change: Callable[[], object] = lambda: None
        self._monotonic_s, self._started_s = monotonic_s, monotonic_s()
        self._state: State | None = None
        self._publishing = threading.RLock()
        self._asked_at_s = -math.inf
        handheld.link_state = self._link_state

    @property
    def has_state(self) -> bool:
        return self._state is not None

    @property
    def state(self) -> State:
        """The latest state. Only a client's request reads it, so that is how the screen knows of one."""
        self._asked_at_s = self._monotonic_s()
        assert self._state is not None  # nothing is served before there is one
        return replace(self._state, uptime_s=round(self.uptime_s(), 3))

    @property
    def logbook_version(self) -> str | None:
        return logbook.version if (logbook := self.state.logbook) else None

    def uptime_s(self) -> float:
        return self._monotonic_s() - self._started_s

    def show(self, view: View) -> None:
        self._publish(self._describe(view))

    def note_last_change(self, number: int) -> None:
        """Publish another thread's write to the store. The handheld's own may be measuring, and is not waited for."""
        with self._publishing:
            self._publish(replace(self.state, last_change=number))

    def submit(self, work: Callable[[], object], *, urgent: bool = True) -> "Future[State]":
        """Queue work for the handheld's thread, and give a future of the state after it.

        Urgent work is refused if it cannot start at once.
        """
        if urgent and self.state.busy:
            raise NotNowError(f"the handheld is busy: {self.state.title.lower()}")
        done: Future[State] = Future()
        start_by_s = self.uptime_s() + _LONGEST_WAIT_S

        def run() -> None:
            if not done.set_running_or_notify_cancel():
                return
            try:
                if urgent and self.uptime_s() > start_by_s:
                    raise NotNowError("the handheld was busy")
                try:
                    work()
                finally:
                    self.handheld.refresh()
                done.set_result(self.state)
            except Exception as error:  # it is raised again on the server's thread, and the day goes on
                done.set_exception(error)

        self.handheld.inbox.put(run)
        return done

    def _link_state(self) -> LinkState:
        if self not in self.handheld.displays:
            return LinkState.OFF
        return LinkState.LINKED if self._monotonic_s() - self._asked_at_s < _LINKED_FOR_S else LinkState.WAITING

    def _publish(self, state: State) -> None:
        with self._publishing:
            if self._state:  # another thread may have read the store later, and got here first
                state = replace(state, last_change=max(state.last_change, self._state.last_change))
            if state != self._state:
                self._state = replace(state, version=uuid.uuid4().hex[:16])
                self.on_change()

    def _describe(self, view: View) -> State:
        handheld, probe, progress = self.handheld, self.handheld.probe, self.handheld.logbook.progress
        # A menu may hold the pairing code.
        shown = View(Notice("The menu is open")) if handheld.in_dialogue else view
        notice = shown.body if isinstance(shown.body, Notice) else Notice("")
        if isinstance(shown.body, Result):
            scan = shown.body.scan
            notice = Notice(f"Scan {scan.sequence}, {scan.place}", "\n".join(details(shown.body)))
        cycle = None if handheld.step is Step.CONNECTION or probe.problem else probe.cycle
        instrument = cycle.spectrometer.instrument if cycle else None
        return State(
            name=self._name,
            simulated=probe.simulated,
            step=handheld.step.name.lower(),
            busy=notice.tone is Tone.BUSY,
            menu_open=handheld.in_dialogue,
            prompt=shown.prompt,
            title=notice.title,
            text=notice.text,
            alert=view.status.alert,
            next_place=str(handheld.logbook.next_place),
            hole=_hole_state(progress.hole) if progress.hole else None,
            instrument=f"{instrument.model} {instrument.serial_number}" if instrument else None,
            references_needed=cycle.why_no_references() if cycle else "there is no spectrometer",
            white_age_min=int(cycle.white_age_s() // 60) if cycle and cycle.references else None,
            wavelength_check=_check_state(probe.last_check) if probe.last_check else None,
            model=handheld.models.identifier.model.identity,
            earlier_model=handheld.models.earlier,
            grades=handheld.models.grades_identity,
            earlier_grades=handheld.models.earlier_grades,
            time_source=handheld.surroundings.clock.now().source,
            last_change=handheld.logbook.store.last_change(),
            last_scan=progress.last_scan,
            logbook=_logbook_state(handheld),
        )


def _logbook_state(handheld: Handheld) -> LogbookState:
    progress, last = handheld.logbook.progress, handheld.logbook.last_entry()
    return LogbookState(
        version=hashlib.sha256(json.dumps(asdict(progress)).encode()).hexdigest()[:16],
        offers=tuple(action.value for action in offers(progress)),
        last_place=str(last.place) if last else None,
        next_sample=progress.next_sample,
        next_end_m=progress.hole.end_mm / 1000 if progress.hole else None,
        left_hole=progress.parked_hole.name if progress.parked_hole else None,
        skip_reasons=REASONS,
        standards=handheld.settings.standards,
    )


def _hole_state(hole: Hole) -> HoleState:
    return HoleState(hole.name, hole.next_mm / 1000, hole.interval_mm / 1000, hole.spots, hole.tray_mm / 1000)


def _check_state(check: WavelengthCheck) -> CheckState:
    fit, taken_at = check.calibration, check.taken_at.isoformat() if check.time_source else None
    return CheckState(taken_at, fit.standard, fit.offset_nm, fit.uncertainty_nm)
