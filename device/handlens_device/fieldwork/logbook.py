"""The day's work in the store. A scan and the progress that it makes are written together, or not at all."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from handlens.calibration.measurement import Measurement
from handlens.errors import InputError
from handlens.spectra.place import Place, Position, Role
from handlens.store.exchange import Merged, merge_own
from handlens.store.habits import habits_of
from handlens.store.hole_changes import following_renames
from handlens.store.owner import PROGRESS
from handlens.store.records import Entry, Scan, Standing
from handlens.store.scans import ScanStore
from handlens.store.search import Search
from handlens.store.skips import Skip, shifted_note, skips_in
from handlens_device.fieldwork.left_holes import left_holes, remember_left, rename_left
from handlens_device.fieldwork.progress import Detour, Hole, Progress, metres, to_mm
from handlens_device.fieldwork.skips import hold_skips, note_skips, release_skips, rename_held_skips
from handlens_device.settings.sections import Logging


class Logbook:
    """Stores scans, and keeps track of where the next one goes.

    Every method that changes `progress` has synced it to disk when it returns.
    """

    def __init__(self, store: ScanStore, sample_prefix: str = "S") -> None:
        self.store = store
        self._sample_prefix = sample_prefix
        self.reload()

    def reload(self) -> None:
        saved = self.store.recall(PROGRESS)
        self.progress = Progress.from_dict(saved) if saved else Progress()

    @property
    def is_saved(self) -> bool:
        return self.store.recall(PROGRESS) is not None

    @property
    def hole(self) -> Hole:
        if self.progress.hole is None:
            raise InputError("no hole is being logged: start one first")
        return self.progress.hole

    @property
    def next_place(self) -> Place:
        progress = self.progress
        if detour := progress.detour:
            # A client may correct the scan's depth or name after its rescan was planned.
            return self.store.entry(detour.replaces).place if detour.replaces else detour.place
        return progress.hole.place if progress.hole else Place(f"{self._sample_prefix}{progress.next_sample:04}")

    @property
    def awaits_depth_check(self) -> bool:
        return self.progress.hole is not None and self.hole.at_tray_end and not self.progress.detour

    def add(
        self,
        measurement: Measurement,
        taken_at: datetime,
        time_source: str | None = None,
        position: Position | None = None,
        faults: Sequence[str] = (),
    ) -> Scan:
        """Store a scan at the next place, and move on."""
        with self._changing():
            place, displaced = self.next_place, self.about_to_displace()
            scan = self.store.add_scan(
                measurement, taken_at, time_source=time_source, place=place, position=position, faults=faults
            )
            for scan_id in displaced:
                self.store.edit(scan_id, f"replaced by scan {scan.sequence}", standing=Standing.RESCANNED)
            if place.hole and place.role is Role.PRIMARY:
                inherited = [skip for scan_id in displaced for skip in skips_in(self.store.entry(scan_id).note)]
                note_skips(self.store, scan, [*inherited, *release_skips(self.store, place.hole)])
            self.progress = self.progress.after_scan(scan.id, place.role, displaced)
        return scan

    def about_to_displace(self) -> tuple[str, ...]:
        """The scans that stop counting at the next one, so that no depth of a hole is logged twice."""
        progress, place = self.progress, self.next_place
        if progress.detour and (replaces := progress.detour.replaces):
            # One that a client has discarded stays so, whether or not this scan is undone.
            return (replaces,) if self.store.entry(replaces).standing is Standing.KEPT else ()
        further_spot = progress.hole is not None and progress.hole.spots_done > 0 and not progress.detour
        return () if further_spot else tuple(entry.id for entry in self.counting_at(place))

    def spots_with(self, scan: Scan) -> list[Scan]:
        """The scans that count for the same interval, this one included. Outside a hole there are none."""
        # A client's edit can leave another rock's scan overlapping the interval, or take this scan out of the count.
        spots = [spot for spot in self.counting_at(scan.place) if spot.place.depths == scan.place.depths]
        if all(spot.id != scan.id for spot in spots):
            return []
        return [scan if spot.id == scan.id else self.store.scan(spot.id) for spot in spots]

    def last_scan(self) -> Scan | None:
        return self.store.scan(self.progress.last_scan) if self.progress.last_scan else None

    def last_entry(self) -> Entry | None:
        return self.store.entry(self.progress.last_scan) if self.progress.last_scan else None

    def like_latest_hole(self, name: str, start_mm: int, settings: Logging) -> Hole:
        """A hole with the interval, spots and tray of the latest one, or for the first those of the settings."""
        if like := self.progress.latest_hole:
            return Hole.starting(name, start_mm, like.interval_mm, like.spots, like.tray_mm)
        return Hole.starting(name, start_mm, to_mm(settings.interval_m), settings.spots, to_mm(settings.tray_m))

    def start_hole(self, hole: Hole) -> None:
        """Start logging this hole.

        Going on from the same depth of the same hole, or from another in its tray, is going on in that tray.
        """
        latest, tray_start_mm = self.progress.latest_hole, hole.next_mm
        if latest and latest.name == hole.name:
            # At the end of a tray, another depth is the top of the next.
            within = latest.in_tray(hole.next_mm) and not latest.at_tray_end
            if within or latest.next_mm == hole.next_mm:
                tray_start_mm = latest.tray_end_mm - latest.tray_mm
        self.go_back_to(replace(hole, tray_end_mm=tray_start_mm + hole.tray_mm))

    def hole_names(self) -> list[str]:
        """The name of every hole that was started or has scans, the latest first."""
        latest = [hole.name] if (hole := self.progress.latest_hole) else []
        return list(dict.fromkeys([*latest, *left_holes(self.store), *reversed(self.store.hole_names())]))

    def as_left(self, name: str, settings: Logging, scanned_to_mm: int = 0) -> Hole:
        """A hole as it would go on: the latest just as it was left, and an earlier one below all of its scans.

        `scanned_to_mm` is for scans that only a client has.
        """
        if (latest := self.progress.latest_hole) and latest.name == name:
            return latest
        shown = self.store.own_hole(name)
        bottom_mm = max(scanned_to_mm, to_mm(self.store.hole_bottom_m(shown) or 0))
        if (hole := left_holes(self.store).get(name)) is None:
            hole, habits = self.like_latest_hole(name, bottom_mm, settings), habits_of(self.store, shown)
            return replace(hole, interval_mm=habits.interval_mm, spots=habits.spots) if habits else hole
        return hole if bottom_mm <= (hole.end_mm if hole.spots_done else hole.next_mm) else hole.moved_to(bottom_mm)

    def go_back_to(self, hole: Hole) -> None:
        """Log this hole from just where it stands, and remember the one that is left."""
        with self._changing():
            if (latest := self.progress.latest_hole) and latest.name != hole.name:
                remember_left(self.store, latest)
            self.progress = Progress(self.progress.next_sample, hole)

    def start_hand_samples(self, next_sample: int) -> None:
        self._save(Progress(next_sample, parked_hole=self.progress.latest_hole))

    def steer(self, hole: Hole) -> None:
        """Go on from another state of the hole. The last scan can no longer be undone, as that would undo this."""
        self._save(replace(self.progress, hole=hole, detour=None, before=None))

    def skip(self, reason: str) -> None:
        """Pass over the next interval, and note why on the nearest scan above it, or else on the hole's next scan."""
        hole = self.hole
        skip = Skip(hole.next_mm, hole.end_mm, reason)
        with self._changing():
            if above := self.counting_at(hole.between(0, hole.next_mm)):
                note_skips(self.store, max(reversed(above), key=lambda entry: entry.place.to_m or 0), [skip])
            else:
                hold_skips(self.store, hole.name, [skip])
            self.progress = replace(self.progress, hole=hole.after_interval(), detour=None, before=None)

    def confirm_depth(self) -> None:
        self._save(replace(self.progress, hole=self.hole.confirmed()))

    def end_tray(self) -> None:
        self._save(replace(self.progress, hole=replace(self.hole, tray_end_mm=self.hole.next_mm), detour=None))

    def lengthen_tray(self) -> None:
        self._save(replace(self.progress, hole=self.hole.with_longer_tray()))

    def plan(self, detour: Detour | None) -> None:
        self._save(replace(self.progress, detour=detour))

    def plan_rescan(self) -> None:
        scan = self._require(self.progress.last_scan, "rescan")
        self.plan(Detour(scan.place, replaces=scan.id))

    def plan_duplicate(self) -> None:
        self.plan(Detour(replace(self._require(self.progress.last_primary, "duplicate").place, role=Role.DUPLICATE)))

    def plan_standard(self, name: str) -> None:
        hole = self.progress.hole
        where = hole.between(hole.next_mm, hole.next_mm) if hole else Place()
        self.plan(Detour(replace(where, sample=name, role=Role.STANDARD)))

    def undo(self) -> Entry:
        """Discard the last scan, go back to where things stood before it, and return it."""
        before = self.progress.before
        if before is None:
            raise InputError("there is no scan to undo")
        scan = self._require(self.progress.last_scan, "undo")
        with self._changing():
            self.store.edit(scan.id, "undone", standing=Standing.DISCARDED)
            for scan_id in self.progress.displaced:
                if self.store.entry(scan_id).standing is Standing.RESCANNED:  # a client may have discarded it since
                    self.store.edit(scan_id, f"scan {scan.sequence} was undone", standing=Standing.KEPT)
            if scan.place.hole and not self.progress.displaced and (skips := skips_in(scan.note)):
                hold_skips(self.store, scan.place.hole, skips)
            self.progress = before
        return scan

    def recent_intervals(self, most: int) -> list[Entry]:
        """The last spot of each interval above the next depth, deepest first."""
        hole = self.hole
        above = self.counting_at(hole.between(hole.next_mm - most * hole.interval_mm, hole.next_mm))
        last_spots = {entry.place.from_m or 0.0: entry for entry in above}
        return [last_spots[from_m] for from_m in sorted(last_spots, reverse=True)]

    def shift(self, from_mm: int, by_mm: int) -> int:
        """Move the scans between `from_mm` and the next depth, which then counts as confirmed. Return how many.

        Scans that they land on stop counting, as when one interval was pressed twice.
        """
        hole = self.hole
        self.require_shiftable(from_mm, by_mm)
        with self._changing():
            # Read under the lock, or a name that a client gives meanwhile would be written over.
            moving, replaced = self._shifted_places(from_mm, by_mm), self.replaced_by_shift(from_mm, by_mm)
            moving_ids, reason = {entry.id for entry in moving}, f"shifted by {metres(by_mm)} from {metres(from_mm)}"
            for scan_id in replaced:
                self.store.edit(scan_id, f"replaced by scans {reason}", standing=Standing.RESCANNED)
            for entry, place in moving.items():
                self.store.edit(entry.id, reason, place=place, note=shifted_note(entry.note, from_mm, by_mm))
            # The last scan may be one that was landed on, and a rescan of it would overlap its replacement.
            last_scan, last_primary = (
                scan_id if scan_id in moving_ids else None
                for scan_id in (self.progress.last_scan, self.progress.last_primary)
            )
            shifted = hole.moved_to(hole.next_mm + by_mm).confirmed()
            self.progress = Progress(self.progress.next_sample, shifted, last_scan=last_scan, last_primary=last_primary)
        return len(moving)

    def require_shiftable(self, from_mm: int, by_mm: int) -> None:
        if from_mm + by_mm < 0:
            raise InputError(f"a shift of {metres(by_mm)} would put {metres(from_mm)} above the collar")

    def is_clear_after_shift(self, place: Place, from_mm: int, by_mm: int) -> bool:
        """Whether `shift` would take away every scan that is at this place."""
        moving = {entry.id for entry in self._shifted_places(from_mm, by_mm)}
        return all(entry.id in moving for entry in self.counting_at(place))

    def replaced_by_shift(self, from_mm: int, by_mm: int) -> set[str]:
        """The ids of the scans that `shift` would land on."""
        moving = self._shifted_places(from_mm, by_mm)
        places = {place for entry, place in moving.items() if entry.standing is Standing.KEPT}
        return {other.id for place in places for other in self.counting_at(place)} - {entry.id for entry in moving}

    def _shifted_places(self, from_mm: int, by_mm: int) -> dict[Entry, Place]:
        hole = self.hole
        # One millimetre wider, because a standard has no length and may lie on either end.
        nearby = self.store.entries(
            Search(hole=self.store.own_hole(hole.name), from_m=(from_mm - 1) / 1000, to_m=(hole.next_mm + 1) / 1000)
        )
        spans = {entry: (to_mm(entry.place.from_m or 0), to_mm(entry.place.to_m or 0)) for entry in nearby}
        return {
            entry: replace(entry.place, from_m=(top_mm + by_mm) / 1000, to_m=(bottom_mm + by_mm) / 1000)
            for entry, (top_mm, bottom_mm) in spans.items()
            if from_mm <= top_mm and bottom_mm <= hole.next_mm
        }

    def counting_at(self, place: Place) -> list[Entry]:
        if place.hole is None or place.role is not Role.PRIMARY:
            return []
        kept = self.store.entries(
            Search(hole=self.store.own_hole(place.hole), from_m=place.from_m, to_m=place.to_m, showing="kept")
        )
        return [entry for entry in kept if entry.place.role is Role.PRIMARY]

    def go_on_from(self, progress: Progress) -> None:
        self._save(progress)

    def skip_ahead(self, samples: int) -> None:
        """Leave out sample numbers, and have the depth confirmed, where later scans may be missing from the store."""
        hole = self.progress.hole and replace(self.hole, tray_end_mm=self.hole.next_mm, spots_done=0)
        self._save(Progress(self.progress.next_sample + samples, hole, self.progress.parked_hole))

    def catch_up(self, *, scans_returned: bool = False) -> None:
        """Forget scans that the store has lost. Go on beyond any that have come back to it."""
        progress = self.progress
        if not self.store.holds(progress.scan_ids):
            progress = Progress(progress.next_sample, progress.hole, progress.parked_hole)
        if scans_returned:
            numbered = re.compile(rf"{re.escape(self._sample_prefix)}(\d{{1,9}})")
            used = (int(match[1]) for name in self.store.sample_names() if (match := numbered.fullmatch(name)))
            if (next_sample := 1 + max(used, default=0)) > progress.next_sample:
                progress = Progress(next_sample, progress.hole, progress.parked_hole)
            hole = progress.hole
            if (
                hole
                and (bottom_mm := to_mm(self.store.hole_bottom_m(self.store.own_hole(hole.name)) or 0)) > hole.end_mm
            ):
                progress = Progress(progress.next_sample, replace(hole.moved_to(bottom_mm), tray_end_mm=bottom_mm))
        if progress != self.progress:
            self._save(progress)

    def merge_renaming(self, tables: dict[str, Any]) -> Merged:
        """Add a client's records, among which some rename a hole, and go on under the new name."""
        with self._changing():
            with following_renames(self.store, tables["edits"]) as new_names:
                merged = merge_own(self.store, tables)
            rename_left(self.store, new_names)
            rename_held_skips(self.store, new_names)
            self.progress = self.progress.with_holes_renamed(new_names)
        return merged

    def _require(self, scan_id: str | None, purpose: str) -> Entry:
        if scan_id is None:
            raise InputError(f"there is no scan to {purpose}")
        return self.store.entry(scan_id)

    def _save(self, progress: Progress) -> None:
        with self._changing():
            self.progress = progress

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Write the block's changes with the progress that it leaves. If that fails, the progress is as it was."""
        on_disk = self.progress
        try:
            with self.store.writing():
                yield
                self.store.remember(PROGRESS, asdict(self.progress))
        except BaseException:
            self.progress = on_disk
            raise
