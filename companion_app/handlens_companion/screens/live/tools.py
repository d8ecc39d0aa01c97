"""The buttons beside the trigger: what the handheld's menu offers a logger."""

from collections.abc import Callable
from functools import partial

from kivy.metrics import dp

from handlens.link.logbook import Action
from handlens_companion.screens.live.fit import side_by_side
from handlens_companion.screens.live.orders import Orders, can_order, give_order
from handlens_companion.screens.live.trigger import STEPS_WITH_A_WHITE
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Chooser, Option
from handlens_companion.widgets.layout import Column, Row

_UNDER_MORE = (
    (Action.ODD_INTERVAL, "Odd interval", "End the next interval at a contact"),
    (Action.END_TRAY, "End of tray", "For a short tray: check the depth now"),
    (Action.SHIFT, "Shift from here", "Move scans after a missed or double press"),
)


class Tools(Column):
    """The buttons for orders, under a `way_back` if there is one. `guide` is asked for a white or a check."""

    def __init__(self, services: Services, guide: Callable[[str], object]) -> None:
        super().__init__(gap=6)
        self._services, self._guide = services, guide
        button = partial(PushButton, wide=True, size_dp=theme.BODY - 1)
        titles = {
            Action.RESCAN: "Rescan",
            Action.SKIP: "Skip",
            Action.FINISH_INTERVAL: "Finish",
            Action.UNDO: "Undo",
            Action.DUPLICATE: "Duplicate",
            Action.STANDARD: "Standard",
        }
        self._buttons = {action: button(title, partial(self._order, action)) for action, title in titles.items()}
        self._more = button("More", self._choose_more, menu=True)
        self._rows = [Row(gap=6) for _ in range(3)]

    def update(self, way_back: PushButton | None) -> None:
        state = self._services.link.status.live
        for action, button in self._buttons.items():
            button.disabled = not can_order(state, action)
        self._more.disabled = not state or state.busy or state.menu_open
        unused = Action.SKIP if state and state.offers(Action.FINISH_INTERVAL) else Action.FINISH_INTERVAL
        buttons = [*(button for action, button in self._buttons.items() if action is not unused), self._more]
        across = 3 if side_by_side() else 2
        rows = self._rows[: len(buttons) // across]
        for place, row in enumerate(self._rows):
            row.show(*buttons[place * across : (place + 1) * across])
            row.fit(side_by_side())
        for button in buttons:
            button.size_hint_y, button.height = None if side_by_side() else 1, dp(theme.TOUCH)
        self.fit(side_by_side())
        self.show(way_back, *rows)

    def _order(self, action: Action) -> None:
        if state := self._services.link.status.live:
            give_order(self._services, state, action)

    def _choose_more(self) -> None:
        if not (state := self._services.link.status.live):
            return
        options = [
            Option(partial(give_order, self._services, state, action), title, detail)
            for action, title, detail in _UNDER_MORE
            if state.hole and can_order(state, action)
        ]
        if state.logbook and not state.hole:
            set_number = Orders(self._services, state, state.logbook).set_sample_number
            options.append(Option(set_number, "Sample number", "Match a tag book"))
        if state.step in STEPS_WITH_A_WHITE:
            options.append(Option(partial(self._guide, "references"), "New white", "With a new dark"))
            options.append(Option(partial(self._guide, "wavelengths"), "Check wavelengths", "On Mylar or pyrophyllite"))
        if options:
            Chooser("More", options, lambda act: act())
        else:
            self._services.complain(f"first: {state.prompt.lower()}")
