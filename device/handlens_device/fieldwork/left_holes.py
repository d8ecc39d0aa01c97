"""Holes that were left, each with its own depth, interval, spots and tray, so that going back to one loses none."""

from dataclasses import asdict, replace

from handlens.store.scans import ScanStore
from handlens_device.fieldwork.progress import Hole

_LEFT = "holes that were left, format 1"


def left_holes(store: ScanStore) -> dict[str, Hole]:
    """The holes that were left for another, by name. The one that was left last is first."""
    return {saved["name"]: Hole(**saved) for saved in store.recall(_LEFT) or []}


def remember_left(store: ScanStore, hole: Hole) -> None:
    others = [other for other in left_holes(store).values() if other.name != hole.name]
    store.remember(_LEFT, [asdict(one) for one in (hole, *others)])


def rename_left(store: ScanStore, new_names: dict[str, str]) -> None:
    holes = [replace(hole, name=new_names.get(name, name)) for name, hole in left_holes(store).items()]
    store.remember(_LEFT, [asdict(hole) for hole in holes])
