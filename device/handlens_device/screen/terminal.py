"""A terminal that stands in for the screen."""

from collections.abc import Callable

from handlens.store.answering import Result
from handlens_device.screen.view import Body, Choice, Dial, Notice, PairingCode, Tone, View
from handlens_device.screen.wording import details


class TerminalDisplay:
    """A display of plain lines, each printed when it changes.

    `button_keys` names the keys for the left and right buttons.
    """

    def __init__(self, write_line: Callable[[str], None], button_keys: tuple[str, str] | None = None) -> None:
        self._write_line = write_line
        self._button_keys = button_keys
        self._body: Body | None = None
        self._prompt = self._alert = ""

    def show(self, view: View) -> None:
        if view.status.alert not in ("", self._alert):
            self._write_line(f"! {view.status.alert}")
        prompt, is_new = self._prompt_line(view), view.body != self._body
        if is_new:
            self._write_line("\n  ".join(_lines(view.body, view.status.simulated)))
        if prompt and (is_new or prompt != self._prompt):
            self._write_line(prompt)
        self._body, self._prompt, self._alert = view.body, prompt, view.status.alert

    def _prompt_line(self, view: View) -> str:
        labels = zip(self._button_keys or (), (view.left, view.right), strict=False)
        return view.prompt and "  ".join([f"> {view.prompt}", *(f"[{key}: {label}]" for key, label in labels if label)])


def _lines(body: Body, simulated: bool) -> list[str]:
    match body:
        case Result(scan=scan):
            return [_marked(f"Scan {scan.sequence}, {scan.place}", scan.simulated), *details(body)]
        case Notice(tone=Tone.BUSY):
            return [f"{body.title}..."]
        case Notice():
            return [_marked(body.title, simulated), *body.text.splitlines()]
        case Choice():
            return [f"{body.title} {body.selected + 1}/{len(body.options)}: {body.options[body.selected]}"]
        case PairingCode():
            return [f"Pair with {body.name}", *body.lines, f"Address: {body.address}"]
        case Dial(text=text, cursor=cursor):
            return [f"{body.title}: {text[:cursor]}[{text[cursor]}]{text[cursor + 1 :]} {body.unit}".rstrip()]


def _marked(title: str, simulated: bool) -> str:
    return f"{title} [SIMULATED]" if simulated else title
