"""Telling the handheld which hole and depth come next."""

from handlens.errors import InputError
from handlens.holes.intervals import metres
from handlens.link.state import HoleState
from handlens_companion.screens.navigator import Navigator
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import HAS_KEYS, Dialog
from handlens_companion.widgets.fields import Field, number_field, stepped
from handlens_companion.widgets.layout import Row, remark
from handlens_companion.work.editing import known_spelling


def ask_for_depth(services: Services, navigator: Navigator, hole: HoleState | None, explanation: str = "") -> None:
    """Open the dialog that sets the hole and its next depth, filled from `hole`."""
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
        if hole and seen and before and seen != before:
            # Its own trigger was pressed meanwhile. Going back would put the next scans over those.
            depth.fill(depth.value if depth.changed or name.changed else metres(seen.next_m))
            raise InputError(f"the handheld has moved on to {seen.name} {metres(seen.next_m)} m: check, and Set again")

        def done(_: object) -> None:
            dialog.close()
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
    focus = (HAS_KEYS and depth) if hole else name
    Dialog("Hole and next depth", first, second, remark(words), confirm=("Set", confirm), focus=focus)


def _within(field: Field, least: float, most: float) -> float:
    if not least <= (number := field.number()) <= most:
        raise InputError(f'"{field.name}" must be from {least:g} to {most:g}')
    return number
