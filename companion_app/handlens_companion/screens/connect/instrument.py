"""The card that says whether the handheld is fit to scan."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from handlens.link.state import State
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.layout import Card, Column, Icon, Row, Text, caption
from handlens_companion.wording import capital, moment


class Reading(NamedTuple):
    name: str
    words: str
    well: bool


def instrument_readings(state: State) -> list[Reading]:
    white = state.references_needed or f"dark and white taken {state.white_age_min} min ago"
    clock = f"From the {state.time_source}" if state.time_source else "None that can be trusted"
    axis = "never checked"
    if check := state.wavelength_check:
        when = moment(datetime.fromisoformat(check.taken_at)) if check.taken_at else "At an unknown time"
        axis = f"{when}, on {check.standard}: {check.offset_nm:+z.1f} nm, good to {check.uncertainty_nm:.1f} nm"
    return [
        *([Reading("Alert", state.alert, False)] if state.alert else []),
        Reading("Spectrometer", state.instrument or "not connected", bool(state.instrument)),
        Reading("Model", state.model, True),
        Reading("References", capital(white), not state.references_needed),
        Reading("Wavelength check", capital(axis), bool(check) and state.step != "wavelengths"),
        Reading("Clock", clock, bool(state.time_source)),
    ]


def instrument_card(readings: Sequence[Reading], live: State | None, give_time: Callable[[], object]) -> Card:
    return Card(
        caption("Instrument" if live else "Instrument, when last heard"),
        *(_line(reading, current=bool(live)) for reading in readings),
        live and not live.time_source and PushButton("Give it the tablet's time", give_time, wide=True),
        gap=14,
    )


def _line(reading: Reading, *, current: bool) -> Row:
    colours = theme.PLAIN if not current else theme.GOOD if reading.well else theme.WARN
    name, words = Text(reading.name, theme.SMALL, theme.MUTED), Text(reading.words, theme.BODY - 1, bold=True)
    lines = Column(name, words, gap=0, pos_hint={"center_y": 0.5})
    return Row(Icon("tick" if reading.well else "warning", colours.ink, 16, colours.ground), lines, gap=12)
