"""Choosing, and entering names and numbers, with one trigger and two buttons.

A dialogue is a generator: it yields the view to show, is sent the next key, and returns what was entered.
"""

import string
from collections.abc import Generator, Sequence
from typing import TypeAlias, TypeVar

from handlens_device.controls.keys import Key
from handlens_device.screen.view import Choice, Dial, Notice, Tone, View

T = TypeVar("T")
Dialogue: TypeAlias = Generator[View, Key, T]

END = "⏎"
LONGEST_NAME = 16
_WHEEL = END + string.digits + "-_" + string.ascii_uppercase
_STEPS = {Key.LEFT: -1, Key.RIGHT: 1}
_NEXT, _DONE = "Trigger: next. Hold ◀: back", "Trigger: done. Hold ◀: back"


class CancelledError(Exception):
    """The user has backed out, and nothing is to change."""


def choose(title: str, options: Sequence[str], selected: int = 0, *, counts: bool = True) -> Dialogue[int]:
    """Ask for one of the options, starting at `selected`. A long list `counts` them in its title."""
    while True:
        key = yield View(Choice(title, tuple(options), selected, counts), "Trigger: choose. Hold ◀: back", "Up", "Down")
        if key is Key.TRIGGER:
            return selected
        if key is Key.BACK:
            raise CancelledError
        selected = (selected + _STEPS[key]) % len(options)


def confirm(title: str, text: str) -> Dialogue[bool]:
    """Ask for Yes or No.

    The trigger is no answer, so that a geologist who scans without looking cannot agree by accident.
    """
    while (key := (yield View(Notice(title, text, Tone.ASK), "Answer with a button", "No", "Yes"))) is Key.TRIGGER:
        pass
    return key is Key.RIGHT


def read_pages(title: str, pages: Sequence[str]) -> Dialogue[None]:
    page = 0
    while True:
        key = yield View(Notice(f"{title} ({page + 1}/{len(pages)})", pages[page]), "Trigger: close", "Back", "More")
        if key not in _STEPS:
            return
        page = (page + _STEPS[key]) % len(pages)


def enter_name(title: str, name: str) -> Dialogue[str]:
    """Ask for a name, each character of which turns through the digits and letters.

    The name ends where the trigger is pressed on END.
    """
    cells, cursor = [*name[:LONGEST_NAME], END], 0
    while True:
        ends = cells[cursor] == END
        key = yield View(Dial(title, "".join(cells), cursor), _DONE if ends else _NEXT, "Previous", "Next")
        if key in _STEPS:
            if cursor < LONGEST_NAME:
                cells[cursor] = _WHEEL[(_WHEEL.find(cells[cursor]) + _STEPS[key]) % len(_WHEEL)]
        elif key is Key.BACK:
            if cursor == 0:
                raise CancelledError
            cursor -= 1
        elif not ends:
            cursor += 1
            if cursor == len(cells):
                cells.append(END)
        elif cursor:
            return "".join(cells[:cursor])


def enter_number(
    title: str, value: int, digits: int, *, decimals: int = 0, unit: str = "", least: int = 0
) -> Dialogue[int]:
    """Ask for a number, digit by digit. `value`, `least` and the result count in units of the last digit."""
    cells, cursor, heading = [int(digit) for digit in f"{value:0{digits}}"], 0, title
    whole = len(cells) - decimals
    while True:
        text = "".join(map(str, cells))
        shown = Dial(heading, f"{text[:whole]}.{text[whole:]}".rstrip("."), cursor + (cursor >= whole), unit)
        key = yield View(shown, _DONE if cursor == len(cells) - 1 else _NEXT, "Less", "More")
        if key in _STEPS:
            cells[cursor] = (cells[cursor] + _STEPS[key]) % 10
        elif key is Key.BACK:
            if cursor == 0:
                raise CancelledError
            cursor -= 1
        elif cursor < len(cells) - 1:
            cursor += 1
        elif int(text) >= least:
            return int(text)
        else:
            heading, cursor = f"{title}: at least {least / 10**decimals:.10g} {unit}".rstrip(), 0


def enter_depth_mm(title: str, depth_mm: int, *, whole_digits: int = 4, least_mm: int = 0) -> Dialogue[int]:
    """Ask for a depth, to the centimetre. A value that is left as it was keeps its millimetres."""
    shown_cm = round(depth_mm / 10)
    depth_cm = yield from enter_number(
        title, shown_cm, whole_digits + 2, decimals=2, unit="m", least=-(-least_mm // 10)
    )
    return depth_mm if depth_cm == shown_cm else 10 * depth_cm
