"""What the handheld needs next, and the button that does it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from handlens.holes.intervals import metres
from handlens.link.client import Client
from handlens.link.logbook import Action
from handlens.link.state import State
from handlens_companion.screens.live.orders import give_order
from handlens_companion.screens.live.steering import ask_for_depth
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Card, Row, Text, caption, notice, numbered, remark
from handlens_companion.wording import sentence
from handlens_companion.work.link import Reach

_WHITE_STEPS = (
    "Wipe the window and the panel.",
    "Press the probe flat on the panel.",
    "Hold still. The dark is taken too.",
)
_MYLAR_STEPS = (
    "Lay the Mylar film on the white panel.",
    "Press the probe flat on the film.",
    "Hold still until it is done.",
)
_WRONG_DEPTH = "Enter the true depth. To move scans that are already at wrong depths, answer No on the handheld."
_IF_THE_DEPTH_IS_WRONG = (
    (Action.SHIFT, "Shift from here", "Give the true depth, and move the scans that are wrong"),
    (Action.LENGTHEN_TRAY, "The tray goes on", "It holds another interval"),
    (Action.SKIP, "Skip the next interval", "The tray ends with core that is lost"),
    (Action.RESCAN, "Rescan the last", ""),
    (Action.UNDO, "Undo the last scan", "It was taken by accident"),
)
LONG_NAME = 12  # of a hole, in characters
# Those at which the handheld takes a white or a wavelength check out of turn.
STEPS_WITH_A_WHITE = ("wavelengths", "depth", "scan")


@dataclass(frozen=True)
class Choice:
    text: str
    action: Callable[[], object] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Prompt:
    caption: str
    title: str
    words: str = ""
    steps: tuple[str, ...] = ()
    trigger: Choice = field(default=Choice("Scan"))
    other: Choice | None = None
    yes: Choice | None = None
    alert: str = ""
    caution: bool = False  # the words must not be overlooked


class TriggerCard(Card):
    """The next step and its button. `guide` is one asked for out of turn: "references" or "wavelengths".

    `changed` is called when its step changes of itself, and is to `update` it.
    """

    def __init__(self, services: Services, navigator: Navigator, changed: Callable[[], object]) -> None:
        super().__init__(fit=False, gap=6)
        self._changed = changed
        self.services, self.navigator, self.guide = services, navigator, ""
        self._prompt: Prompt | None = None
        self._waiting = False
        self.button = PushButton(
            "Scan", partial(self._do, "trigger"), "live", "trigger", wide=True, size_dp=theme.TITLE - 1, height=dp(84)
        )
        self.button.size_hint_y, self.button.size_hint_min_y, self.button.size_hint_max_y = 9, dp(64), dp(100)

    @property
    def shows_steps(self) -> bool:
        return bool(self._prompt and self._prompt.steps)

    def ask_for(self, guide: str) -> None:
        self.guide = guide
        self._changed()

    def update(self) -> None:
        before, prompt = self._prompt, self._next_prompt()
        self._prompt, self.button.disabled = prompt, not prompt.trigger.action
        if prompt == before:
            return
        self.button.change(prompt.trigger.text)
        steps = numbered(prompt.steps)
        others = [
            choice and PushButton(choice.text, partial(self._do, which), kind=kind, wide=True)
            for choice, which, kind in ((prompt.other, "other", "plain"), (prompt.yes, "yes", "primary"))
        ]
        self.show(
            notice(prompt.alert, theme.BAD) if prompt.alert else caption(prompt.caption),
            Text(prompt.title, theme.LARGE + 1 if steps else theme.TITLE + 2, bold=True, max_lines=2),
            prompt.words
            and (notice(prompt.words) if prompt.caution else remark(prompt.words, max_lines=2 if steps else 5)),
            *steps,
            Widget(),
            any(others) and Row(*others, gap=6),
            self.button,
        )

    def _do(self, which: str) -> None:
        """Run the newest prompt's action, since a button outlives the prompts that only look the same."""
        if (choice := getattr(self._prompt, which)) and choice.action:
            choice.action()

    def _send(self, command: Callable[[Client], State], *, tells: bool = False) -> None:
        """Send the handheld a command. With `tells`, what it then shows is shown here too."""

        def done(state: State) -> None:
            self._waiting = False
            self.ask_for("")
            if tells:
                self.services.messages.say(" ".join(map(sentence, [state.title, *state.text.splitlines()[:2]])))

        def failed(problem: str) -> None:
            self._waiting = False
            self._changed()
            self.services.complain(problem)

        self._waiting = True
        self.update()
        self.services.link.command(command, done, failed)

    def _depth_is_wrong(self, state: State) -> None:
        if not (state.logbook and state.hole):
            ask_for_depth(self.services, self.navigator, state.hole, _WRONG_DEPTH)
            return
        options = [Option(*way) for way in _IF_THE_DEPTH_IS_WRONG if state.offers(way[0])]
        Chooser(f"Not at {metres(state.hole.next_m)} m", options, partial(give_order, self.services, state))

    def _next_prompt(self) -> Prompt:
        status = self.services.link.status
        if not (state := status.live):
            self.guide = ""
            if status.reach in (Reach.UNPAIRED, Reach.REVOKED):
                words = "Pair one to scan from here. Stored scans can be reviewed without it."
                return Prompt(
                    "Handheld",
                    "Not paired",
                    words,
                    other=Choice("Pair a handheld", partial(self.navigator.go, "Connect")),
                )
            words = "Its own trigger still works, and its scans arrive when the link is back."
            return Prompt("Handheld", "Out of reach" if status.reach is Reach.OFFLINE else "Connecting…", words)
        if state.busy or self._waiting:
            return Prompt(
                "Handheld",
                "Hold still" if state.busy else "One moment",
                trigger=Choice("Measuring…" if state.busy else "Sending…"),
            )
        if state.menu_open:
            return Prompt("Handheld", "Its menu is open", "Close the menu on the handheld to scan from here.")
        return replace(self._step_prompt(state), alert=state.alert)

    def _step_prompt(self, state: State) -> Prompt:
        if not state.prompt:  # it asks for nothing, as when it is switching off
            return Prompt("Handheld", state.title, state.text)
        step = self.guide if self.guide and state.step in STEPS_WITH_A_WHITE else state.step
        cancel = Choice("Cancel", partial(self.ask_for, "")) if step != state.step else None
        put_off = partial(self._send, Client.put_off)
        if step == "references":
            why = sentence(state.references_needed) if state.references_needed else ""
            take = Choice("Take the white", partial(self._send, Client.take_references, tells=True))
            return Prompt("References", "Dark and white", why, _WHITE_STEPS, take, cancel)
        if step == "wavelengths":
            check = Choice("Scan the Mylar", partial(self._send, Client.check_wavelengths, tells=True))
            return Prompt(
                "Calibration", "Wavelength check", "", _MYLAR_STEPS, check, cancel or Choice("Later", put_off)
            )
        if step == "depth" and state.hole:
            question, words = f"Does it end at {metres(state.hole.next_m)} m?", "Compare with the block or the label."
            yes = Choice("Yes", partial(self._send, lambda client: client.confirm_depth(state.prompt)))
            no = Choice("No", partial(self._depth_is_wrong, state))
            # Never on the trigger, or a press in the rhythm of scanning would answer it unread.
            return Prompt("End of the tray", question, words, other=no, yes=yes)
        if step == "scan":
            words = state.prompt.partition(state.next_place)[2].strip(", ") or "press the probe flat on the rock"
            scan = Choice(state.prompt.split()[0], partial(self._send, lambda client: client.scan(state.prompt)))
            heading, drop = "Next scan", None
            if state.offers(Action.CANCEL):
                heading, drop = (
                    "Out of turn",
                    Choice("Cancel", partial(give_order, self.services, state, Action.CANCEL)),
                )
            return Prompt(heading, _next_place(state), sentence(words), (), scan, drop, caution="replacing" in words)
        skip = Choice("Do not wait", put_off) if step == "warm_up" else None
        return Prompt("Handheld", state.title, state.text.partition("\n")[0], other=skip)


def _next_place(state: State) -> str:
    """The next scan's place. A long name, which the header shows, would push its depths out of sight."""
    name = state.hole.name if state.hole else ""
    return state.next_place.removeprefix(f"{name} ") if len(name) > LONG_NAME else state.next_place
