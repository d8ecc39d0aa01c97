"""The menu under a hole's name: another hole, or renaming, joining or parting this one."""

from collections.abc import Callable
from functools import partial

from handlens.store import hole_changes
from handlens.store.scans import ScanStore
from handlens_companion.screens.navigator import Navigator
from handlens_companion.screens.scans.filters import hole_options
from handlens_companion.services import Services
from handlens_companion.widgets.dialogs import Chooser, Dialog, Option, ask
from handlens_companion.widgets.fields import Field


def choose_hole(services: Services, navigator: Navigator, hole: str) -> None:
    def change(job: Callable[[ScanStore], str], dialog: Dialog | None = None) -> None:
        def done(name: str) -> None:
            if dialog:
                dialog.close()
            services.link.sync_soon()
            navigator.open_hole(name)

        services.library.run(job, done, dialog and dialog.fail)

    def rename() -> None:
        name = Field("New name", hole)
        confirm = "Rename", lambda dialog: change(partial(_renamed, hole, name.value), dialog)
        Dialog(f"Rename {hole}", name, confirm=confirm)

    def join(other: str) -> None:
        words = f"The scans of {other} become part of {hole}. Those at the same depths are averaged."
        ask("Are they one hole?", words, "Join", partial(change, partial(hole_changes.join_holes, names=[hole, other])))

    def show(found: tuple[list[Option], bool]) -> None:
        holes, is_joined = found
        others = [option for option in holes if option.value != hole]
        actions: list[tuple[str, Callable[[], object], object]] = [
            ("Rename this hole…", rename, len(others) < len(holes)),
            ("Join with another…", partial(Chooser, f"Join {hole} with", others, join), 0 < len(others) < len(holes)),
            ("Part into each handheld's", partial(change, partial(_parted, hole)), is_joined),
        ]
        options = [*(Option(action, title) for title, action, offered in actions if offered), *holes]
        Chooser("Hole", options, lambda value: value() if callable(value) else navigator.open_hole(value), [hole])

    services.library.run(lambda store: (hole_options(store), hole_changes.is_joined(store, hole)), show)


def _renamed(hole: str, name: str, store: ScanStore) -> str:
    hole_changes.rename_hole(store, hole, name)
    return name


def _parted(hole: str, store: ScanStore) -> str:
    hole_changes.part_hole(store, hole)
    return hole_changes.namesakes(store).get(hole, [hole])[0]
