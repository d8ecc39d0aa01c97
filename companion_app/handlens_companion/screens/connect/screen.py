"""Finding and pairing handhelds, and the state of the one in use."""

from contextlib import suppress
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp

from handlens.link.client import Client
from handlens.link.discovery import Found, find_handhelds
from handlens.link.errors import LinkError
from handlens.link.keyring import Paired
from handlens_companion.screens.base import Screen, landscape
from handlens_companion.screens.connect.holdings import Holdings, holdings_cards, read_holdings
from handlens_companion.screens.connect.instrument import instrument_card, instrument_readings
from handlens_companion.screens.connect.pairing import ask_for_code
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.shell import link_summary
from handlens_companion.services import Services
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton, Tile
from handlens_companion.widgets.dialogs import ask
from handlens_companion.widgets.layout import (
    Badge,
    Card,
    Column,
    Icon,
    Row,
    Scroll,
    Text,
    caption,
    empty_state,
    notice,
    remark,
)
from handlens_companion.wording import counted, moment, sentence
from handlens_companion.work.link import Reach, Status

_PAIRING_STEPS = (
    "Join the handheld's Wi-Fi, or the network that it is on.",
    "In its menu, choose Link and models, then Pair.",
    "Type the code that its screen shows.",
)


class ConnectScreen(Screen):
    title = "Connect"

    def __init__(self, services: Services, navigator: Navigator) -> None:
        super().__init__(services, navigator)
        self._found: list[Found] | None = None
        self._known: list[Paired] = []
        self._searching, self._shown = False, object()
        self._main, self._nearby, self._holdings = Column(gap=12), Card(), Column(gap=12)
        button = PushButton("Enter the code", self._ask_for_code, kind="primary")
        words = "Then its scans come to this tablet by themselves. Without one, open another spectrometer's files."
        welcome = empty_state("handheld", "Pair a handheld", words, button, self.open_button(), steps=_PAIRING_STEPS)
        self._welcome = Card(welcome, fit=False)
        self._page = Scroll(gap=12)
        self.show(self._page)

    def arrange(self) -> None:
        if landscape():
            right = Column(self._nearby, self._holdings, gap=12, size_hint_x=0.72, pos_hint={"top": 1})
            self._main.pos_hint = {"top": 1}
            self._page.show(Row(self._main, right, gap=12))
        else:
            self._page.show(self._main, self._nearby, self._holdings)
        self._welcome.size_hint_y = None
        self._welcome.height = Window.height - dp(76) if landscape() else max(0.6 * Window.height, dp(400))
        self._page.scroll_y = 1
        self.link_changed()
        self._list_known()
        if self._found is None and not self.services.link.status.live:
            self._search()

    def refresh(self) -> None:
        def show(held: Holdings) -> None:
            self._holdings.show(*(holdings_cards(held) if held.scans or held.checks else ()))

        self.services.errands.run(read_holdings, show, replaces=self)

    def link_changed(self) -> None:
        status = self.services.link.status
        readings = instrument_readings(status.state) if status.state else []
        shown = (status.paired, link_summary(status), status.problem, _sync_line(status), readings)
        if shown == self._shown:
            return
        self._shown = shown
        if not status.paired:
            self._main.show(self._welcome)
            return
        give_time = partial(self.services.command, Client.give_time)
        instrument = readings and instrument_card(readings, status.live, give_time)
        self._main.show(self._link_card(status, status.paired), instrument)

    def _link_card(self, status: Status, paired: Paired) -> Card:
        words, colours, _ = link_summary(status)
        name = Column(Text(paired.name, theme.LARGE + 1, bold=True, one_line=True), remark(paired.address), gap=0)
        name.pos_hint = {"center_y": 0.5}
        simulated = status.state and status.state.simulated and Badge("Simulated", theme.PLAIN)
        problem = status.problem or status.sync_problem
        if status.reach is Reach.REVOKED:
            first = PushButton("Pair again", partial(self._ask_for_code, paired.address), kind="primary", wide=True)
        else:
            first = PushButton(
                "Sync now" if status.live else "Try now", self.services.link.sync_soon, "sync", "primary", wide=True
            )
        warning = f"The scans from {paired.name} stay on this tablet."
        warning += f" Edits to {counted(status.unsent, 'scan')} have not reached it." if status.unsent else ""
        warning += "" if status.live else " It is out of reach, so also choose Unpair in its own menu."
        forget = partial(ask, f"Forget {paired.name}?", warning, "Forget", partial(self._forget, paired), "danger")
        return Card(
            Row(Icon("handheld", colours.ink, 26, colours.ground), name, simulated, Badge(words, colours), gap=10),
            problem and notice(sentence(problem), colours),
            Text(_sync_line(status)),
            Row(first, PushButton("Forget", forget, wide=True)),
            gap=10,
        )

    def _list_known(self) -> None:
        def listed(known: list[Paired]) -> None:
            self._known = known
            self._show_nearby()

        self.services.library.run(lambda _: self.services.link.keyring.handhelds(), listed, replaces=self)

    def _show_nearby(self) -> None:
        in_use, known = self.services.link.status.paired, {paired.fingerprint for paired in self._known}
        tiles = [
            Tile(paired.name, "Paired. Tap to use it", "handheld", partial(self._use, paired))
            for paired in self._known
            if not in_use or paired.fingerprint != in_use.fingerprint
        ]
        new = {found.fingerprint: found for found in self._found or () if found.fingerprint not in known}
        tiles += [
            Tile(one.name, f"Tap to pair · {one.address}", "link", partial(self._ask_for_code, one.address))
            for one in new.values()
        ]
        words = (
            "No other was found."
            if self.services.link.status.live
            else "None was found. Some networks hide them: pair by code, and type the address."
        )
        words = "Searching…" if self._searching else "Search to use another handheld." if self._found is None else words
        search = PushButton("Search", self._search, "search", wide=True, disabled=self._searching)
        self._nearby.show(
            caption("Other handhelds" if in_use else "Handhelds nearby"),
            *tiles,
            (self._searching or not tiles) and remark(words),
            Row(search, PushButton("Pair by code", self._ask_for_code, wide=True)),
        )

    def _search(self) -> None:
        def finished(found: list[Found]) -> None:
            self._found, self._searching = found, False
            self._show_nearby()

        def failed(problem: str) -> None:
            finished([])
            self.services.complain(problem)

        if not self._searching:
            self._searching = True
            self._show_nearby()
            self.services.network.run(lambda _: find_handhelds(interface=self.services.interface), finished, failed)

    def _ask_for_code(self, address: str = "") -> None:
        def paired_with(paired: Paired) -> None:
            self._use(paired)
            start = "Start scanning", partial(self.navigator.go, "Live")
            self.services.messages.say(f"Paired with {paired.name}", action=start)

        ask_for_code(self.services, address, paired_with)

    def _use(self, paired: Paired | None) -> None:
        self.services.use(paired)
        self._list_known()

    def _forget(self, paired: Paired) -> None:
        def revoke(_: object) -> None:
            with suppress(LinkError), Client(paired) as client:  # out of reach, its menu can still revoke this tablet
                client.unpair()

        self.services.use(None)
        self.services.library.run(lambda _: self.services.link.keyring.forget(paired))
        self.services.network.run(revoke)
        self._list_known()


def _sync_line(status: Status) -> str:
    if status.progress is not None:
        return f"Copying scans: {status.progress:.0%}."
    last = f"Last sync: {moment(status.synced_at)}." if status.synced_at else "Not synced yet."
    return f"{last} Edits to {counted(status.unsent, 'scan')} wait to be sent." if status.unsent else last
