"""What a logger tells the handheld besides scanning, each with the question that it needs."""

from collections.abc import Callable, Sequence
from functools import partial

from handlens.errors import InputError
from handlens.holes.intervals import metres, span
from handlens.link.client import Client
from handlens.link.errors import OutdatedError
from handlens.link.logbook import Action, Interval, LogbookState, ShiftPlan
from handlens.link.state import HoleState, State
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import HAS_KEYS, Chooser, Dialog, Option, ask
from handlens_companion.widgets.fields import Field, number_field, stepped
from handlens_companion.widgets.layout import remark
from handlens_companion.wording import capital

Command = Callable[[Client], State]
_ODD_INTERVAL_STEP_M = 0.1
_TYPED_REASON = "another reason"


class Orders:
    """Orders about the state `seen`, the one on screen at the first tap.

    The handheld refuses each once it has moved on from that, however long the questions stay open.
    """

    def __init__(self, services: Services, seen: State, logbook: LogbookState) -> None:
        self._services, self._seen, self._logbook = services, seen, logbook

    def give(self, action: Action) -> None:
        plain = {
            Action.RESCAN: Client.rescan,
            Action.DUPLICATE: Client.duplicate,
            Action.CANCEL: Client.cancel,
            Action.FINISH_INTERVAL: Client.finish_interval,
            Action.END_TRAY: Client.end_tray,
            Action.LENGTHEN_TRAY: Client.lengthen_tray,
        }
        with_questions = {
            Action.STANDARD: self._standard,
            Action.UNDO: self._undo,
            Action.SKIP: self._skip,
            Action.ODD_INTERVAL: self._odd_interval,
            Action.SHIFT: self._shift,
        }
        if action in plain:
            self._send(partial(plain[action], seen=self._seen))
        else:
            with_questions[action]()

    def set_sample_number(self) -> None:
        number = number_field("Next sample number", self._logbook.next_sample)

        def confirm(dialog: Dialog) -> None:
            if number.number() % 1 or number.number() < 1:
                raise InputError(f'"{number.name}" needs a whole number, from 1')
            self._send(partial(Client.start_spots, next_sample=int(number.number())), dialog)

        words = remark("Set it to match a tag book. Each scan takes the next number.")
        Dialog("Sample number", number.labelled(stepped(number, 1)), words, confirm=("Set", confirm), focus=HAS_KEYS)

    @property
    def _hole(self) -> HoleState:
        assert self._seen.hole  # or the order would not be on offer
        return self._seen.hole

    def _undo(self) -> None:
        words = f"The scan of {self._logbook.last_place} will no longer count. It stays in the store, as discarded."
        ask(
            "Undo the last scan?",
            words,
            "Undo it",
            partial(self._send, partial(Client.undo, seen=self._seen), tells=True),
        )

    def _skip(self) -> None:
        title = f"Why skip {span(self._hole.next_m, self._logbook.next_end_m or 0)}?"
        reasons = [Option(reason, capital(reason)) for reason in self._logbook.skip_reasons if reason != _TYPED_REASON]
        self._choose_or_type(
            title, reasons, "Reason", "Skip", lambda why: partial(Client.skip, reason=why, seen=self._seen)
        )

    def _standard(self) -> None:
        names = [Option(name, name) for name in self._logbook.standards]
        self._choose_or_type(
            "Which standard?",
            names,
            "Standard",
            "Set",
            lambda name: partial(Client.standard, name=name, seen=self._seen),
        )

    def _choose_or_type(
        self, title: str, options: Sequence[Option], noun: str, verb: str, command: Callable[[str], Command]
    ) -> None:
        def chosen(value: str | None) -> None:
            if value:
                self._send(command(value), tells=verb == "Skip")
                return
            field = Field(noun)
            Dialog(title, field, confirm=(verb, lambda dialog: self._send(command(field.value), dialog)))

        Chooser(title, [*options, Option(None, f"Another {noun.lower()}…")], chosen)

    def _odd_interval(self) -> None:
        hole, end = self._hole, number_field("Ends at, m", self._logbook.next_end_m)

        def confirm(dialog: Dialog) -> None:
            self._send(partial(Client.odd_interval, to_m=end.number(), seen=self._seen), dialog)

        words = remark(f"Intervals of {metres(hole.interval_m)} m go on from there.")
        title, content = f"One interval from {metres(hole.next_m)} m", end.labelled(stepped(end, _ODD_INTERVAL_STEP_M))
        Dialog(title, content, words, confirm=("Set", confirm), focus=HAS_KEYS)

    def _shift(self) -> None:
        hole, depth = self._hole, number_field("True depth, m", self._hole.next_m)

        def confirm(dialog: Dialog) -> None:
            def listed(intervals: list[Interval]) -> None:
                dialog.close()
                self._choose_first_wrong(true_m, intervals)

            if (true_m := depth.number()) == hole.next_m or true_m < 0:
                raise InputError(f"give the depth on the block or the label, if it is not {metres(hole.next_m)} m")
            dialog.wait()
            self._services.link.ask(Client.recent_intervals, listed, dialog.fail)

        words = remark(f"The handheld has {metres(hole.next_m)} m here. You then choose the scans that move.")
        Dialog(
            "Shift from here",
            depth.labelled(stepped(depth, hole.interval_m)),
            words,
            confirm=("Next", confirm),
            focus=HAS_KEYS,
        )

    def _choose_first_wrong(self, true_m: float, intervals: list[Interval]) -> None:
        def chosen(from_m: float | None) -> None:
            planned = partial(self._confirm_shift, true_m, from_m)
            self._services.link.ask(lambda client: client.plan_shift(true_m, from_m), planned, self._services.complain)

        scans = [Option(one.from_m, span(one.from_m, one.to_m), aside=one.mineral) for one in intervals]
        Chooser("First scan at a wrong depth", [Option(None, "None: only what follows"), *scans], chosen)

    def _confirm_shift(self, true_m: float, from_m: float | None, plan: ShiftPlan) -> None:
        def shifted(state: State) -> None:
            self._tell(state)
            if gap := plan.gap:
                go = partial(Client.revisit, hole=self._hole.name, from_m=gap.from_m, to_m=gap.to_m, seen=state)
                words = f"{self._hole.name} {span(gap.from_m, gap.to_m)} has no scan."
                ask("Scan the gap now?", words, "Go to the gap", partial(self._services.command, go))

        shift = partial(Client.shift, true_m=true_m, from_m=from_m, seen=self._seen)
        ask(
            "Shift the depths?",
            plan.text,
            "Shift",
            partial(self._services.link.command, shift, shifted, self._services.complain),
        )

    def _send(self, command: Command, dialog: Dialog | None = None, *, tells: bool = False) -> None:
        """Send a command. With `tells`, what the handheld then shows is shown here too."""

        def done(state: State) -> None:
            if dialog:
                dialog.close()
            if tells:
                self._tell(state)

        def failed(problem: str) -> None:
            now = self._services.link.status.live
            if dialog and now and (now.prompt, now.logbook) == (self._seen.prompt, self._logbook):
                dialog.fail(problem)
                return
            if dialog:  # its question is out of date
                dialog.close()
            self._services.complain(problem)

        if dialog:
            dialog.wait()
        self._services.link.command(command, done, failed)

    def _tell(self, state: State) -> None:
        self._services.messages.say(f"{state.title}. {state.text}")


def give_order(services: Services, seen: State, action: Action) -> None:
    if seen.logbook:
        Orders(services, seen, seen.logbook).give(action)
    else:
        services.complain(str(OutdatedError()))


def can_order(state: State | None, action: Action) -> bool:
    """Whether to offer this. A handheld that is too old to say is asked, so that the user learns why it cannot."""
    # An order would drop a scan that waits out of turn, which only Cancel should do.
    if not state or state.busy or state.menu_open or state.offers(Action.CANCEL):
        return False
    return state.offers(action) or not state.logbook
