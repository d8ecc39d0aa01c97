"""The settings of the paper's method."""

from collections.abc import Callable
from dataclasses import replace

from kivy.metrics import dp

from handlens.errors import InputError
from handlens.holes.finding.paper import PaperSettings
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.fields import Field, number_field, stepped
from handlens_companion.widgets.layout import Row, Scroll, Text, notice, remark
from handlens_companion.wording import sentence


class PaperForm(Scroll):
    """The fields for alpha, m1 and m2. A change applies at a press of a stepper, or on leaving a field."""

    def __init__(self, settings: PaperSettings, changed: Callable[[PaperSettings], object]) -> None:
        super().__init__(gap=6)
        self.column.padding = [dp(6), dp(2), dp(8), dp(2)]
        self._changed = changed
        self._fill(settings)

    def _fill(self, settings: PaperSettings) -> None:
        self.settings = settings
        self._alphas = Field("alpha", " ".join(f"{alpha:g}" for alpha in settings.alphas), hint="")
        self._m1, self._m2 = number_field("m1", settings.m1), number_field("m2", settings.m2)
        for field in (self._alphas, self._m1, self._m2):
            field.input.bind(focus=lambda _, focused: None if focused else self._apply())
        controls = {
            "alpha": self._alphas,
            "m1": stepped(self._m1, 1, self._apply),
            "m2": stepped(self._m2, 1, self._apply),
        }
        self._lines = [
            *(Row(Text(name, bold=True, size_hint_x=None, width=dp(60)), one) for name, one in controls.items()),
            remark("As published, it mostly follows brightness, and splits uniform rock."),
            PushButton("Published values", self._reset, "undo", wide=True),
        ]
        self.show(*self._lines)

    def _reset(self) -> None:
        self._fill(PaperSettings())
        self._changed(self.settings)

    def _apply(self) -> None:
        try:
            settings = replace(
                self.settings, alphas=_numbers(self._alphas.value), m1=self._m1.number(), m2=self._m2.number()
            )
        except InputError as error:
            self.show(notice(sentence(error), theme.BAD), *self._lines)
            self.scroll_y = 1
            return
        self.show(*self._lines)
        if settings != self.settings:
            self.settings = settings
            self._changed(settings)


def _numbers(words: str) -> tuple[float, ...]:
    """Read a list of numbers. A comma is a decimal mark unless there are points, or a space follows it."""
    words = words.replace(";", " ").replace(", ", " ").replace(",", " " if "." in words else ".")
    try:
        return tuple(map(float, words.split()))
    except ValueError:
        raise InputError("alpha needs numbers with spaces between them, such as 0.01 0.02") from None
