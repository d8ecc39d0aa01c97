"""Choosing what the handheld logs: an earlier hole, a new one, or hand samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from handlens.holes.intervals import span
from handlens.link.client import Client
from handlens.link.state import State
from handlens.link.sync import origin_of
from handlens.store.habits import Habits, habits_of
from handlens.store.hole_changes import name_on_handheld, origins_of, share_hole
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens_companion.screens.live.steering import ask_for_depth
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scans.filters import hole_options
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import Chooser, Option, ask

HAND_SAMPLES = "Hand samples"


@dataclass(frozen=True)
class _Target:
    """A hole on the tablet, with its `name` on the handheld. `share` lets that add to another's hole."""

    name: str
    is_its_own: bool  # whether the handheld took any of it
    bottom_m: float | None
    habits: Habits | None
    share: Callable[[], object]


def choose_what_to_log(services: Services, navigator: Navigator) -> None:
    if not (state := services.link.status.live):
        return
    in_hand, left = state.hole and state.hole.name, state.logbook and state.logbook.left_hole

    def take_samples() -> None:
        if in_hand:
            services.command(Client.start_spots)

    def chosen(value: str | Callable[[], object]) -> None:
        if callable(value):
            value()
        elif value != in_hand:
            go_back_to(services, value)

    def show(holes: list[Option]) -> None:
        unscanned = {name for name in (in_hand, left) if name} - {option.value for option in holes}
        options = [
            Option(partial(ask_for_depth, services, navigator, None), "New hole…"),
            Option(
                take_samples,
                HAND_SAMPLES,
                f"Numbered, while {in_hand} waits" if in_hand else "Numbered, outside any hole",
            ),
            *(Option(name, name) for name in unscanned),
            *holes,
        ]
        Chooser("What to log", options, chosen, [in_hand or take_samples])

    services.library.run(hole_options, show)


def go_back_to(services: Services, hole: str) -> None:
    """Send the handheld to where a hole was left."""

    def send(target: _Target) -> None:
        def resume(client: Client) -> State:
            logbook = client.state().logbook
            if logbook and (target.is_its_own or logbook.left_hole == target.name):
                return client.resume_hole(target.name, target.bottom_m)
            # The handheld does not know the hole, or is too old to keep how it was left, so the scans must tell.
            interval_m, spots = (
                (target.habits.interval_mm / 1000, target.habits.spots) if target.habits else (None, None)
            )
            return client.set_hole(
                target.name, math.ceil(round(1000 * (target.bottom_m or 0), 6)) / 1000, interval_m, spots
            )

        services.link.command(resume, lambda _: target.share(), services.complain)

    _with_target(services, hole, send)


def ask_to_rescan(services: Services, navigator: Navigator, hole: str, from_m: float, length_m: float) -> None:
    """Offer to send the handheld to one interval of a hole, for one scan."""
    if not services.link.status.live:
        services.complain("the handheld is out of reach: use Go to a depth in its own menu")
        return
    to_m = round(from_m + length_m, 6)

    def confirm(target: _Target) -> None:
        def done(_: State) -> None:
            target.share()
            navigator.go("Live")

        go = partial(Client.revisit, hole=target.name, from_m=from_m, to_m=to_m)
        words = (
            "The next scan takes the place of any at these depths."
            if target.is_its_own
            else "This handheld did not take the hole, so a scan there stays beside the new one until you discard it."
        )
        ask(
            f"Rescan {hole} {span(from_m, to_m, 3)}?",
            f"{words} The handheld then goes on from where it is now.",
            "Go there",
            partial(services.link.command, go, done, services.complain),
        )

    _with_target(services, hole, confirm)


def _with_target(services: Services, hole: str, then: Callable[[_Target], object]) -> None:
    paired = services.link.status.paired

    def read(store: ScanStore) -> _Target:
        origin, scan = origin_of(store, paired) if paired else "", next(store.entries(Search(hole=hole)), None)

        def share() -> None:
            if scan:
                services.library.run(partial(share_hole, scan_id=scan.id, origin=origin))

        is_its_own = not scan or origin in origins_of(store, hole)
        name = name_on_handheld(store, hole, origin)
        return _Target(name, is_its_own, store.hole_bottom_m(hole), habits_of(store, hole), share)

    services.library.run(read, then)
