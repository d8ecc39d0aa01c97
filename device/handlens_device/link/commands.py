"""What a client may tell the handheld to do. Each function checks a request, and returns the work to do."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from handlens.errors import InputError
from handlens.store.labels import DEEPEST_M, check_name, known_spelling
from handlens.validation import between, structure
from handlens_device.fieldwork.progress import to_mm
from handlens_device.fieldwork.steps import Step
from handlens_device.handheld import Handheld, NotNowError
from handlens_device.settings.sections import Length, Spots
from handlens_device.system.clock import EARLIEST

Fields = dict[str, Any]
Work = Callable[[], object]

_LONGEST_HOLE_NAME = 32
_LATEST_YEAR = 2200


@dataclass(frozen=True)
class _HoleRequest:
    next_m: Annotated[float, between(0, DEEPEST_M / 2)]
    interval_m: Length | None = None
    spots: Spots | None = None
    tray_m: Length | None = None


def text(fields: Fields, name: str) -> str:
    """The field of this name, which must be one line of text."""
    check_name(fields.get(name), name)
    return str(fields[name]).strip()


def _measure(step: Step, handheld: Handheld, fields: Fields) -> Work:
    return partial(handheld.measure_for, step)


def _put_off(handheld: Handheld, fields: Fields) -> Work:
    return partial(handheld.steer, handheld.put_off)


def _confirm_depth(handheld: Handheld, fields: Fields) -> Work:
    def confirm() -> None:
        if not handheld.logbook.awaits_depth_check:
            raise NotNowError("the handheld is not at the end of a tray")
        handheld.steer(handheld.logbook.confirm_depth)

    return confirm


def _set_hole(handheld: Handheld, fields: Fields) -> Work:
    name, request = text(fields, "name"), structure(fields, _HoleRequest, ignore_unknown=True)
    if len(name) > _LONGEST_HOLE_NAME:
        raise InputError(f"a hole's name has {_LONGEST_HOLE_NAME} characters at most")
    lengths_m = {"interval_mm": request.interval_m, "tray_mm": request.tray_m}
    habits = {part: to_mm(length_m) for part, length_m in lengths_m.items() if length_m}
    habits |= {"spots": request.spots} if request.spots else {}

    def start() -> None:
        logbook = handheld.logbook
        known = [*logbook.store.hole_names(), *([hole.name] if (hole := logbook.progress.latest_hole) else [])]
        spelling = known_spelling(name, known)
        hole = replace(logbook.like_latest_hole(spelling, to_mm(request.next_m), handheld.settings), **habits)  # type: ignore[arg-type]
        logbook.start_hole(hole)
        if logbook.awaits_depth_check:
            logbook.confirm_depth()  # the user has just given it

    return partial(handheld.steer, start)


def _start_spots(handheld: Handheld, fields: Fields) -> Work:
    logbook = handheld.logbook
    return partial(handheld.steer, lambda: logbook.start_spots(logbook.progress.next_sample))


def read_time(fields: Fields) -> datetime:
    try:
        now = datetime.fromisoformat(text(fields, "time"))
    except ValueError as error:
        raise InputError("time must be in ISO 8601, such as 2027-03-01T08:00:00Z") from error
    if now.tzinfo is None or now.year > _LATEST_YEAR or now < EARLIEST:
        raise InputError(f"time must have its offset from UTC, and lie between {EARLIEST.year} and {_LATEST_YEAR}")
    return now


COMMANDS: dict[str, Callable[[Handheld, Fields], Work]] = {
    "scan": partial(_measure, Step.SCAN),
    "references": partial(_measure, Step.REFERENCES),
    "wavelength-check": partial(_measure, Step.WAVELENGTHS),
    "later": _put_off,
    "depth-confirmation": _confirm_depth,
    "hole": _set_hole,
    "spots": _start_spots,
}
