"""Opening files: the strip that shows the progress, and what is said or asked when it ends."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.metrics import dp

from handlens.formats.options import AS_FOUND, ReadOptions
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.files import FileChooser
from handlens_companion.widgets.layout import Card, Column, Flow, Row, Text, notice, remark
from handlens_companion.widgets.paint import Area
from handlens_companion.widgets.surface import Painted
from handlens_companion.wording import counted, drawable, sentence
from handlens_companion.work.opening import Opened, Opening, Problem

_PROGRESS_EVERY_S = 0.25
_MOST_PROBLEMS, _LONGEST_PROBLEM = 8, 400
_UNIDENTIFIED = (
    "This device cannot run the model, so these spectra have no minerals or indices. Their curves and contacts are "
    "shown. Open the files on a Linux or Windows computer to name them."
)
# The readers' messages name a command's options. Here each becomes buttons.
_ANSWERS: dict[str, dict[str, Any]] = {
    "scale": {"100% is 1": 1, "100% is 100": 100, "100% is 1,000": 1000, "100% is 10,000": 10_000},
    "dates": {"Day first": "day-first", "Month first": "month-first"},
    "axis": {"Wavelength": "wavelength", "Wavenumber": "wavenumber"},
    "values": {"It is reflectance": "reflectance", "It is log10(1/R)": "absorbance"},
}
_OPTION = re.compile(r" --(scale|dates|axis|values|white|sheet)\b")
_LEVEL, _BRIGHTEST = re.compile(r"values near ([\d.e+]+) "), 5


class _Bar(Painted):
    share = 0.0

    def paint(self) -> None:
        paint.fill(self.area, theme.WHITE, 3)
        paint.fill(Area(*self.area[:2], max(dp(6), self.width * self.share), self.height), theme.ACCENT, 3)


class Opener(Card):
    """Opens files in the background. It is also the strip that shows so, which `busy_changed` is to show or hide."""

    def __init__(self, services: Services, navigator: Navigator, busy_changed: Callable[[bool], object]) -> None:
        self._services, self._navigator, self._busy_changed = services, navigator, busy_changed
        self._waiting: list[Opening] = []
        self._may_lead = False
        self._words, self._bar = Text("", one_line=True), _Bar(size_hint_y=None, height=dp(6))
        progress = Column(self._words, self._bar, gap=4, pos_hint={"center_y": 0.5})
        super().__init__(Row(progress, PushButton("Stop", self.stop), gap=12), ground=theme.TINT, border=theme.TINT)
        self.padding = [dp(theme.MARGIN), dp(4), dp(4), dp(4)]
        self._follow = Clock.create_trigger(self._show_progress, _PROGRESS_EVERY_S, interval=True)

    def choose(self) -> None:
        explanation = "Spectrometer files, tables of spectra and TSG data sets, or a whole folder of them."
        FileChooser("Open files", self.open, several=True, folders=True, explanation=explanation)

    def open(self, paths: Sequence[Path], options: ReadOptions = AS_FOUND, only: Collection[Path] = ()) -> None:
        opening = Opening(paths, options, only)
        self._waiting.append(opening)
        self._may_lead = True
        self._services.messages.hide()
        self._services.importing.run(opening.run, partial(self._finished, options), self._failed, may_repeat=False)
        self._show_progress()
        self._follow()
        self._busy_changed(True)

    def stop(self) -> None:
        for opening in self._waiting:
            opening.stop()

    def stay(self) -> None:
        """Only offer the way to what was opened, since the user has gone on to other work."""
        self._may_lead = False

    def _show_progress(self, *_: object) -> None:
        now = self._waiting[0]
        name = drawable(now.paths[0].name) if len(now.paths) == 1 else counted(len(now.paths), "file")
        count = f"{now.stored:,} of {now.read:,}" if now.is_storing else f"{now.read:,} read"
        self._words.text, self._bar.share = f"Opening: {count} · {name}", now.stored / max(now.read, 1)
        self._bar.redraw()

    def _end_one(self) -> None:
        del self._waiting[0]
        if not self._waiting:
            self._follow.cancel()
        self._busy_changed(bool(self._waiting))

    def _failed(self, problem: str) -> None:
        self._end_one()
        kept = remark("What was added so far is kept. Opening the files again adds the rest.")
        Dialog("Opening stopped", notice(sentence(drawable(problem)), theme.BAD), kept, cancel="Close")

    def _finished(self, options: ReadOptions, opened: Opened) -> None:
        self._end_one()
        has_scans = bool(opened.added or opened.corrected or opened.known)
        show = partial(self._navigator.open_hole, opened.holes[0]) if opened.holes else self._navigator.list_all
        is_free = self._may_lead and not opened.stopped and not any(isinstance(one, Dialog) for one in Window.children)
        if has_scans and is_free:
            show()
        notes = [_UNIDENTIFIED] * (has_scans and not opened.identified) + opened.notes
        if opened.problems or notes:
            self._report(opened, notes, options)
        else:
            self._services.messages.say(_summary(opened), action=("Show", show) if has_scans and not is_free else None)

    def _report(self, opened: Opened, notes: list[str], options: ReadOptions) -> None:
        alike: dict[str, list[Problem]] = {}
        for problem in opened.problems:
            alike.setdefault(problem.words, []).append(problem)

        def again(problems: list[Problem], **answer: Any) -> None:
            card = cards.pop(problems[0].words)
            card.parent.remove_widget(card) if cards else dialog.close()
            self.open([one.within for one in problems], replace(options, **answer), [one.file for one in problems])

        listed = list(alike.values())
        left_out = sum(map(len, listed[_MOST_PROBLEMS:]))
        cards = {some[0].words: _problem_card(some, partial(again, some)) for some in listed[:_MOST_PROBLEMS]}
        dialog = Dialog(
            f"{counted(len(opened.problems), 'file')} not opened" if alike else "Opened, with a note",
            Text(_summary(opened)),
            *(notice(sentence(note)) for note in notes),
            *cards.values(),
            left_out and remark(f"And {counted(left_out, 'more file')}, for other reasons."),
            cancel="Close",
        )


def _problem_card(problems: list[Problem], again: Callable[..., object]) -> Card:
    """What is wrong with these files, and a button for each answer that would settle it."""
    words, others = problems[0].words, len(problems) - 1
    asked = dict.fromkeys(_OPTION.findall(words))
    cause = "; ".join(clause for clause in words.split("; ") if not _OPTION.search(f" {clause}")) or words
    name = drawable(problems[0].file.name) + f" and {others:,} more" * bool(others)
    buttons = [
        PushButton(title, partial(again, **{option: value}))
        for option in asked
        for title, value in _ANSWERS.get(option, {}).items()
        if _could_be(option, value, words)
    ]
    if "white" in asked:
        choose = partial(FileChooser, "White reference", lambda paths: again(white=str(paths[0])))
        buttons.append(PushButton("Choose the white…", choose))
    return notice(f"{name}\n{sentence(cause[:_LONGEST_PROBLEM])}", theme.BAD, buttons and Flow(*buttons, gap=6))


def _could_be(option: str, value: Any, problem: str) -> bool:
    """Whether an answer fits what the reader found. No scan is ever deleted, so one that cannot is not offered."""
    if option == "scale" and (level := _LEVEL.search(problem)):
        return float(level[1]) <= _BRIGHTEST * float(value)
    return option != "values" or f"--values {value}" in problem


def _summary(opened: Opened) -> str:
    where = (
        f" to {opened.holes[0]}" if len(opened.holes) == 1 else f" to {len(opened.holes)} holes" * bool(opened.holes)
    )
    parts = ["Stopped."] * opened.stopped
    parts.append(f"Added {counted(opened.added, 'scan')}{where}." if opened.added else "Nothing was added.")
    parts += [f"Corrected {opened.corrected:,}."] * bool(opened.corrected)
    parts += [f"Already here: {opened.known:,}."] * bool(opened.known)
    return " ".join(parts + ["Open it again for the rest."] * opened.stopped)
