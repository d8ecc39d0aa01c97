"""Holes that were left, each with its own depth, interval, spots and tray, so that going back to one loses none."""

from collections import Counter
from dataclasses import asdict, replace
from statistics import mode

from handlens.spectra.place import Role
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens_device.fieldwork.progress import Hole, to_mm

_LEFT = "holes that were left, format 1"
_HABITS_FROM_M = 20


def left_holes(store: ScanStore) -> dict[str, Hole]:
    """The holes that were left for another, by name. The one that was left last is first."""
    return {saved["name"]: Hole(**saved) for saved in store.recall(_LEFT) or []}


def remember_left(store: ScanStore, hole: Hole) -> None:
    others = [other for other in left_holes(store).values() if other.name != hole.name]
    store.remember(_LEFT, [asdict(one) for one in (hole, *others)])


def rename_left(store: ScanStore, new_names: dict[str, str]) -> None:
    holes = [replace(hole, name=new_names.get(name, name)) for name, hole in left_holes(store).items()]
    store.remember(_LEFT, [asdict(hole) for hole in holes])


def with_habits_of_its_scans(store: ScanStore, hole: Hole) -> Hole:
    """The hole with the commonest interval and spots of the scans above its next depth, if it has any."""
    next_m = hole.next_mm / 1000
    above = store.entries(Search(hole=store.own_hole(hole.name), from_m=next_m - _HABITS_FROM_M, showing="kept"))
    places = (entry.place for entry in above if entry.place.role is Role.PRIMARY)
    spots = Counter((to_mm(place.from_m or 0), to_mm(place.to_m or 0)) for place in places)
    if not (lengths_mm := [base_mm - top_mm for top_mm, base_mm in spots if base_mm > top_mm]):
        return hole
    return replace(hole, interval_mm=mode(lengths_mm), spots=mode(spots.values()))
