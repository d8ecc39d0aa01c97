"""Where the geologist has got to. Depths are whole millimetres, so that a thousand intervals add up exactly."""

from dataclasses import dataclass, replace
from typing import Any, Self

from handlens.spectra.place import Place, Role


def to_mm(depth_m: float) -> int:
    return round(depth_m * 1000)


def metres(depth_mm: int) -> str:
    return f"{depth_mm / 1000:.10g} m"


@dataclass(frozen=True)
class Hole:
    """A hole being logged, whose next interval starts at `next_mm`.

    The depth must be confirmed once that reaches `tray_end_mm`.
    """

    name: str
    next_mm: int
    interval_mm: int
    spots: int
    tray_mm: int
    tray_end_mm: int
    spots_done: int = 0
    odd_interval_mm: int | None = None

    @classmethod
    def starting(cls, name: str, start_mm: int, interval_mm: int, spots: int, tray_mm: int) -> Self:
        return cls(name, start_mm, interval_mm, spots, tray_mm, start_mm + tray_mm)

    @property
    def end_mm(self) -> int:
        return self.next_mm + (self.odd_interval_mm or self.interval_mm)

    @property
    def place(self) -> Place:
        return self.between(self.next_mm, self.end_mm)

    @property
    def at_tray_end(self) -> bool:
        return self.next_mm >= self.tray_end_mm

    def in_tray(self, depth_mm: int) -> bool:
        return 0 < self.tray_end_mm - depth_mm <= self.tray_mm

    def between(self, from_mm: int, to_mm: int) -> Place:
        return Place(hole=self.name, from_m=from_mm / 1000, to_m=to_mm / 1000)

    def after_spot(self) -> Self:
        if self.spots_done + 1 < self.spots:
            return replace(self, spots_done=self.spots_done + 1)
        return self.after_interval()

    def after_interval(self) -> Self:
        return replace(self, next_mm=self.end_mm, spots_done=0, odd_interval_mm=None)

    def moved_to(self, depth_mm: int) -> Self:
        """The hole at another depth. A move within the tray keeps its end. Any other starts a tray."""
        moved = replace(self, next_mm=depth_mm, spots_done=0, odd_interval_mm=None)
        return moved if self.in_tray(depth_mm) else moved.confirmed()

    def confirmed(self) -> Self:
        return replace(self, tray_end_mm=self.next_mm + self.tray_mm)

    def with_longer_tray(self) -> Self:
        return replace(self, tray_end_mm=self.end_mm)


@dataclass(frozen=True)
class Detour:
    """One scan out of turn: a rescan of the scan `replaces`, a duplicate, a standard or another interval."""

    place: Place
    replaces: str | None = None


@dataclass(frozen=True)
class Progress:
    """Where the next scan goes.

    Without a `hole` the handheld takes hand samples, and `parked_hole` is the one that it left.

    `last_scan` and `last_primary` are ids.
    Undoing the last scan goes back to `before`, and makes the scans that it `displaced` count again.
    """

    next_sample: int = 1
    hole: Hole | None = None
    parked_hole: Hole | None = None
    detour: Detour | None = None
    last_scan: str | None = None
    last_primary: str | None = None
    displaced: tuple[str, ...] = ()
    before: "Progress | None" = None

    @property
    def latest_hole(self) -> Hole | None:
        return self.hole or self.parked_hole

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Progress":
        """Rebuild the progress from what `dataclasses.asdict` gave."""
        detour, before = saved["detour"], saved["before"]
        if detour:
            detour = Detour(Place(**detour["place"] | {"role": Role(detour["place"]["role"])}), detour["replaces"])
        parts = {
            **{name: saved[name] and Hole(**saved[name]) for name in ("hole", "parked_hole")},
            "detour": detour,
            "displaced": tuple(saved["displaced"]),
            "before": before and cls.from_dict(before),
        }
        return cls(**saved | parts)

    @property
    def scan_ids(self) -> set[str]:
        """The scans that it refers to."""
        ids = {self.last_scan, self.last_primary, self.detour.replaces if self.detour else None, *self.displaced}
        return set(filter(None, ids)) | (self.before.scan_ids if self.before else set())

    def with_holes_renamed(self, new_names: dict[str, str]) -> "Progress":
        hole, parked_hole = (
            one and replace(one, name=new_names.get(one.name, one.name)) for one in (self.hole, self.parked_hole)
        )
        if (detour := self.detour) and detour.place.hole in new_names:
            detour = replace(detour, place=replace(detour.place, hole=new_names[detour.place.hole]))
        before = self.before and self.before.with_holes_renamed(new_names)
        return replace(self, hole=hole, parked_hole=parked_hole, detour=detour, before=before)

    def after_scan(self, scan_id: str, role: Role, displaced: tuple[str, ...]) -> "Progress":
        after = replace(
            self,
            detour=None,
            last_scan=scan_id,
            last_primary=scan_id if role is Role.PRIMARY else self.last_primary,
            displaced=displaced,
            before=replace(self, detour=None, displaced=(), before=None),
        )
        if self.detour:
            return after
        if self.hole:
            return replace(after, hole=self.hole.after_spot())
        return replace(after, next_sample=self.next_sample + 1)
