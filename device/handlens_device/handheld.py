"""The handheld: what each press does, given what has been done so far."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from handlens.errors import HandlensError, describe_error
from handlens.store.answering import Result
from handlens.store.errors import DamagedError
from handlens_device.controls.backup_menu import back_up_to_stick, restore_from_stick
from handlens_device.controls.dialogues import CancelledError, Dialogue
from handlens_device.controls.feedback import Cue
from handlens_device.controls.keys import Inbox, Key
from handlens_device.controls.menus import Item, Menus, Outcome
from handlens_device.controls.model_menu import model_notice
from handlens_device.controls.trigger_work import answer_scan, check_wavelengths, scan_rock, take_references
from handlens_device.drivers.spectrometer import InstrumentError
from handlens_device.fieldwork.keeper import Keeper
from handlens_device.fieldwork.steps import Step
from handlens_device.installed_models import InstalledModels
from handlens_device.measuring.probe import Probe
from handlens_device.screen import prompts
from handlens_device.screen.view import Body, Display, LinkState, Notice, Tone, View
from handlens_device.screen.wording import sentence
from handlens_device.settings.sections import Logging
from handlens_device.surroundings import Surroundings

_POLL_S = 0.2
_DEFAULT_LOGGING = Logging()


class NotNowError(HandlensError):
    """What a client asked for cannot be done as things stand."""


class Handheld:
    """The handheld's main loop, which turns presses into scans and screens on one thread.

    Others `put` keys or work in its `inbox`, and watch it by being one of its `displays`.

    A press does what the screen said that it would, or nothing. `stopped_by` is Key.POWER or Key.QUIT once it is over.
    """

    def __init__(
        self,
        probe: Probe,
        keeper: Keeper,
        models: InstalledModels,
        displays: Sequence[Display],
        surroundings: Surroundings,
        *,
        inbox: Inbox | None = None,
        settings: Logging = _DEFAULT_LOGGING,
    ) -> None:
        self.probe, self.keeper, self.logbook, self.models = probe, keeper, keeper.logbook, models
        self.displays, self.surroundings = list(displays), surroundings
        self.inbox = inbox or Inbox()
        self.step = Step.CONNECTION
        self.stopped_by: Key | None = None
        self.signal: Callable[[Cue], None] = lambda cue: None
        self.link_items: Callable[[], dict[str, Item]] = dict
        self.link_state: Callable[[], LinkState] = lambda: LinkState.OFF
        self.settings = settings
        self._ignored_press = False
        self._store_alert = ""  # stands until the handheld is switched off
        self._chosen_step: Step | None = None
        self._waits_for_lamp = True
        self._body: Body | None = None  # None shows why the step has come up
        self._dialogue: tuple[Dialogue[Outcome], View] | None = None

    def run(self) -> Key:
        self.start()
        while self.stopped_by is None:
            self.serve(_POLL_S)
        return self.stopped_by

    def start(self) -> None:
        """Connect, and answer a scan that was cut off between being stored and being identified."""
        if (last := self.keeper.mending(self.logbook.last_scan)) and not last.answers:
            answer_scan(last, self.keeper, self.models.identifier)
        if self.models.problem:
            in_use = self.models.identifier.model.identity
            self._body = Notice("Model changed", f"{sentence(self.models.problem)} Now using {in_use}.", Tone.PROBLEM)
        self.keeper.mending(self.probe.tend)
        self.refresh()

    def serve(self, timeout_s: float | None = 0) -> None:
        """Deal with one event. If none comes, look after the instrument."""
        event = self.inbox.get(timeout_s)
        if event is Key.POWER or event is Key.QUIT:
            self._stop(event, "Shutting down" if event is Key.POWER else "Stopped")
        elif self.surroundings.battery_is_low and self.surroundings.battery_is_low():
            self._stop(Key.POWER, "Battery low")
        elif event is None:
            self.keeper.mending(self._idle)
        else:
            try:
                self._press(event) if isinstance(event, Key) else event()
            except HandlensError as error:
                self._fail("Problem", error)
        if self.stopped_by is None:
            self.refresh()
            self.keeper.tend()  # after the answer is shown, which must not wait for it

    def refresh(self) -> None:
        """Show how things stand."""
        self.keeper.mending(self._refresh)

    def _refresh(self) -> None:
        if self.keeper.news and not self._dialogue:
            title, text = self.keeper.news[-1]
            self.keeper.news.clear()
            self._store_alert = title
            # The outcome of a press stays on screen, under the alert.
            self._body = self._body if isinstance(self._body, Result) else Notice(title, text, Tone.PROBLEM)
            self.signal(Cue.PROBLEM)
        if self._dialogue:
            self._show(self._dialogue[1])
            return
        self.step = self._current_step()
        self._waits_for_lamp |= self.step is Step.CONNECTION
        body = self._body or prompts.step_notice(self.step, self.probe, self.logbook)
        self._show(prompts.step_view(self.step, body, self.logbook, by_choice=self.step is self._chosen_step))

    def ask_for(self, step: Step) -> None:
        """Make the next press take references or check the wavelengths."""
        self._chosen_step, self._body = step, None

    @property
    def in_dialogue(self) -> bool:
        return self._dialogue is not None

    def open_dialogue(self, dialogue: Dialogue[Outcome]) -> View | None:
        """Start a dialogue as the menu would. Return its first view, or None if it has ended at once."""
        self._continue(dialogue, None)
        return self._dialogue[1] if self._dialogue else None

    def tend_dialogue(self) -> None:
        """Let a dialogue that waits for something other than a key, such as pairing, see whether that has come."""
        if self._dialogue and self._dialogue[1].waits:
            self._continue(self._dialogue[0], Key.NONE)

    def require_free(self) -> None:
        """Refuse a client's request while the menu is open: whoever holds the handheld comes first."""
        if self._dialogue:
            raise NotNowError("the handheld's menu is open: close it first")
        self._step_has_changed()
        self.refresh()

    def measure_for(self, step: Step) -> None:
        """Press the trigger for a client. References and a wavelength check may be taken out of turn."""
        possible = {self.step}
        if self.step in (Step.WAVELENGTHS, Step.DEPTH, Step.SCAN):
            possible |= {Step.REFERENCES, Step.WAVELENGTHS}
        if step not in possible:
            notice = prompts.step_notice(self.step, self.probe, self.logbook)
            raise NotNowError(f"{notice.title}: {notice.text.splitlines()[0]}")
        self.step = step
        self._pull_trigger()
        if isinstance(self._body, Notice) and self._body.tone is Tone.PROBLEM:
            raise NotNowError(f"{self._body.title}: {self._body.text}")

    def put_off(self) -> None:
        """Drop a step that was asked for, a wavelength check or the wait for the lamp."""
        if self.step is self._chosen_step:
            self._chosen_step = None
        elif self.step is Step.WARM_UP:
            self._waits_for_lamp = False
        elif self.step is Step.WAVELENGTHS:
            self.probe.put_off_wavelength_check()
        else:
            raise NotNowError("there is nothing to put off")
        self._body = None

    def steer(self, change: Callable[[], Notice | None]) -> None:
        """Let a client change where the next scan goes. Presses that wait were meant for the old place."""
        self._body = change()
        self._ignored_press = Key.TRIGGER in self.inbox.drop_presses()
        self.signal(Cue.ASK)

    def announce_model(self) -> None:
        self._body = model_notice(self.models)

    def _current_step(self) -> Step:
        if self.probe.problem:
            return Step.CONNECTION
        cycle = self.probe.cycle
        if cycle.references_needed():
            return Step.WARM_UP if self._waits_for_lamp and cycle.warm_up_left_s() else Step.REFERENCES
        if self._chosen_step:
            return self._chosen_step
        if self.probe.wavelength_check_due():
            return Step.WAVELENGTHS
        return Step.DEPTH if self.logbook.awaits_depth_check else Step.SCAN

    def _idle(self) -> None:
        # A silent instrument takes seconds to give up on, which would make the menu stutter.
        if not self._dialogue:
            self.probe.tend()
            self._step_has_changed()
        self.tend_dialogue()

    def _step_has_changed(self) -> bool:
        """Announce a step that has come up by itself. Presses that wait were meant for the old one."""
        if self._current_step() is self.step:
            return False
        self._body = None
        self.inbox.drop_presses()
        self.signal(Cue.ASK)
        return True

    def _press(self, key: Key) -> None:
        self._ignored_press = False
        if self._dialogue:
            self._continue(self._dialogue[0], key)
        elif key is Key.BACK or self._step_has_changed():
            return
        elif key is Key.TRIGGER:
            self._pull_trigger()
        elif key is Key.LEFT:
            self._press_left()
        elif self.step is Step.DEPTH:
            self.logbook.confirm_depth()
            self._body = None
        else:
            self.open_dialogue(self._menus().main())

    def _press_left(self) -> None:
        progress = self.logbook.progress
        if self.step in (self._chosen_step, Step.WARM_UP, Step.WAVELENGTHS):
            self.put_off()
        elif self.step is Step.DEPTH:
            self.open_dialogue(self._menus().depth_is_wrong())
        elif self.step is Step.SCAN and progress.detour:
            self.logbook.plan(None)
        elif self.step is Step.SCAN and progress.last_scan:
            self.logbook.plan_rescan()

    def _menus(self) -> Menus:
        usb_folder, now = self.models.usb_folder, self.surroundings.clock.now().time
        backup_items: dict[str, Item] = {
            "Back up to USB": partial(back_up_to_stick, self.keeper, usb_folder, now),
            "Restore from USB": partial(restore_from_stick, self.keeper, usb_folder),
        }
        return Menus(self.logbook, self.probe, self.models, self.settings, self.link_items(), backup_items)

    def _continue(self, dialogue: Dialogue[Outcome], key: Key | None) -> None:
        self._dialogue = None
        try:
            with suppress(CancelledError):
                view = next(dialogue) if key is None else dialogue.send(key)
                if isinstance(view.body, Notice) and view.body.tone is Tone.BUSY:
                    view = self._work_behind(view, dialogue)
                self._dialogue = dialogue, view
        except StopIteration as end:
            if end.value is Key.POWER:
                self.inbox.put(Key.POWER)
            elif isinstance(end.value, Step):
                self.ask_for(end.value)
            else:
                self._body = end.value or self._body

    def _work_behind(self, busy: View, dialogue: Dialogue[Outcome]) -> View:
        """Show a busy screen while a menu item works, and drop the presses made meanwhile.

        A press made while a menu item works would otherwise scan thin air at the next depth.
        """
        self._show(busy)
        try:
            return dialogue.send(Key.NONE)
        finally:
            self.inbox.drop_presses()

    def _pull_trigger(self) -> None:
        scan = partial(scan_rock, self.probe, self.keeper, self.models, self.surroundings)
        work = {
            Step.REFERENCES: ("Dark and white", "White NOT taken", partial(take_references, self.probe)),
            Step.WAVELENGTHS: ("Checking", "Check NOT made", partial(check_wavelengths, self.probe)),
            Step.SCAN: ("Measuring", "Scan NOT saved", scan),
        }.get(self.step)
        if work is None:
            self._body = None
            self.signal(Cue.PROBLEM)
            return
        doing, failure, do = work
        self.signal(Cue.BUSY)
        self._show(View(Notice(doing, "Hold the probe still", Tone.BUSY)))
        try:
            self._body, cue = do()
        except HandlensError as error:
            self._fail(failure, error)
            self.inbox.drop_presses()
            return
        if self._chosen_step is self.step:
            self._chosen_step = None
        # By now the probe may be on something else. But a press that is dropped in silence shifts every later depth.
        self._ignored_press = Key.TRIGGER in self.inbox.drop_presses()
        if self._ignored_press:
            self.signal(Cue.PROBLEM)
        else:
            self.signal(cue if self._current_step() is Step.SCAN else Cue.ASK)

    def _fail(self, title: str, error: HandlensError) -> None:
        if isinstance(error, InstrumentError):
            self.probe.drop(error)
        self._body = Notice(title, sentence(error), Tone.PROBLEM)
        if isinstance(error, DamagedError):
            try:
                self.keeper.repair()
                self._body = Notice(title, "The store was damaged, and has been repaired. Try again.", Tone.PROBLEM)
            except (HandlensError, OSError) as failure:
                self._body = Notice(title, sentence(describe_error(failure)), Tone.PROBLEM)
        self.signal(Cue.PROBLEM)

    def _stop(self, key: Key, title: str) -> None:
        self.stopped_by = key
        advice = " Switch off once the Pi's green light stays out." if key is Key.POWER else ""
        self._show(View(Notice(title, f"Every scan is saved.{advice}")))

    def _show(self, view: View) -> None:
        status = self.surroundings.status(simulated=self.probe.simulated)
        status = replace(status, alert=status.alert or self._store_alert, link=self.link_state())
        if self._ignored_press:
            status = replace(status, alert="A press while busy was ignored")
        view = replace(view, status=status)
        for display in self.displays:
            display.show(view)
        self.surroundings.heartbeat()
