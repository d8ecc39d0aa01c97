"""Telling the handheld which hole and depth come next."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from handlens.errors import InputError
from handlens.holes.intervals import metres
from handlens.link.state import HoleState
from handlens.link.sync import origin_of
from handlens.store.hole_changes import name_on_handheld, share_hole
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.fields import Field, number_field, stepped
from handlens_companion.widgets.layout import Row, remark
from handlens_companion.work.editing import known_spelling


def ask_for_depth(
    services: Services,
    navigator: Navigator,
    hole: HoleState | None,
    explanation: str = "",
    interrupted: HoleState | None = None,
    when_set: Callable[[], object] = lambda: None,
) -> None:
    """Open the dialog that sets the next depth, filled from `hole`. Live then leads back to `interrupted`."""
    seen = services.link.status.hole
    name = Field("Hole", hole.name if hole else "", hint="Such as DH001")
    depth, interval = (
        number_field("Next depth, m", hole.next_m if hole else 0),
        number_field("Interval, m", hole.interval_m if hole else None),
    )
    tray, spots = (
        number_field("Tray length, m", hole.tray_m if hole and hole.tray_m else None),
        number_field("Spots each", hole.spots if hole else None),
    )

    def confirm(dialog: Dialog) -> None:
        nonlocal seen
        if not name.value:
            raise InputError("give the hole a name")
        hole_name, next_m = name.value, _within(depth, 0, 10_000)
        interval_m, tray_m = (_within(field, 0.01, 99.99) if field.value else None for field in (interval, tray))
        count = _within(spots, 1, 9) if spots.value else None
        if count and count % 1:
            raise InputError(f'"{spots.name}" needs a whole number')

        before, seen = seen, services.link.status.hole
        if not interrupted and seen and before and seen != before:
            # Its own trigger was pressed meanwhile. Going back would put the next scans over those.
            depth.fill(depth.value if depth.changed or name.changed else metres(seen.next_m))
            raise InputError(f"the handheld has moved on to {seen.name} {metres(seen.next_m)} m: check, and Set again")

        def done(_: object) -> None:
            dialog.close()
            when_set()
            services.interrupted = interrupted
            navigator.go("Live")

        dialog.wait()
        whole = int(count) if count else None
        services.link.command(
            lambda client: client.set_hole(hole_name, next_m, interval_m, whole, tray_m), done, dialog.fail
        )

    def renamed(*_: object) -> None:
        """Fill in the bottom of the hole that is now named, unless a depth was typed."""

        def fill(bottom_m: float | None) -> None:
            if name.value == typed and not depth.changed:
                depth.fill(metres(hole.next_m if hole and typed.casefold() == hole.name.casefold() else bottom_m or 0))

        typed = name.value
        services.library.run(
            lambda store: store.hole_bottom_m(known_spelling(store, typed)), fill, replaces=ask_for_depth
        )

    name.input.bind(text=renamed)
    first = Row(name.labelled(), depth.labelled(stepped(depth, hole.interval_m if hole else 1)))
    second = Row(interval.labelled(), tray.labelled(), spots.labelled())
    words = explanation or "The handheld checks the depth after each tray. Empty fields stay as it has them."
    Dialog("Hole and next depth", first, second, remark(words), confirm=("Set", confirm))


def ask_to_rescan(services: Services, navigator: Navigator, hole: str, from_m: float, length_m: float) -> None:
    """Open the dialog that sends the handheld back to one depth."""
    if not (state := services.link.status.live):
        services.complain("the handheld is out of reach: use Go to a depth in its own menu")
        return
    paired = services.link.status.paired

    def prepare(store: ScanStore) -> tuple[str, str, str]:
        origin = origin_of(store, paired) if paired else ""
        return name_on_handheld(store, hole, origin), next(store.entries(Search(hole=hole))).id, origin

    def ask(prepared: tuple[str, str, str]) -> None:
        name, scan_id, origin = prepared
        habits = state.hole or HoleState(name, from_m, length_m, spots=1, tray_m=0)
        words = "The next scan replaces the one at this depth. Live then offers to go on from where you were."
        detour = replace(habits, name=name, next_m=from_m, interval_m=length_m)
        # Another handheld may have taken the hole.
        share = partial(services.library.run, partial(share_hole, scan_id=scan_id, origin=origin))
        ask_for_depth(services, navigator, detour, words, services.interrupted or state.hole, share)

    services.library.run(prepare, ask)


def _within(field: Field, least: float, most: float) -> float:
    if not least <= (number := field.number()) <= most:
        raise InputError(f'"{field.name}" must be from {least:g} to {most:g}')
    return number
