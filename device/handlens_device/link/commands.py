"""What a client may tell the handheld to do. Each function checks a request, and returns the work to do."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from handlens.errors import InputError
from handlens.link.logbook import Action, Interval, ShiftPlan
from handlens.spectra.place import Place
from handlens.store.labels import DEEPEST_M, check_name, known_spelling
from handlens.validation import between, structure
from handlens_device.controls import actions
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.fieldwork.offers import why_not
from handlens_device.fieldwork.progress import Detour, metres, to_mm
from handlens_device.fieldwork.steps import Step
from handlens_device.handheld import Handheld, NotNowError
from handlens_device.screen.view import Notice
from handlens_device.settings.sections import Length, Spots, require_sample_name
from handlens_device.system.clock import EARLIEST

Fields = dict[str, Any]
Work = Callable[[], object]
Change = Callable[[], Notice | None]
Depth = Annotated[float, between(0, DEEPEST_M / 2)]

_LONGEST_HOLE_NAME = 32
_LATEST_YEAR = 2200


@dataclass(frozen=True)
class _HoleRequest:
    next_m: Depth
    interval_m: Length | None = None
    spots: Spots | None = None
    tray_m: Length | None = None


@dataclass(frozen=True)
class _SampleRequest:
    next_sample: Annotated[int, between(1, 999_999)] | None = None


@dataclass(frozen=True)
class _ResumeRequest:
    scanned_to_m: Depth | None = None


@dataclass(frozen=True)
class _OddRequest:
    to_m: Depth


@dataclass(frozen=True)
class _RevisitRequest:
    from_m: Depth
    to_m: Depth


@dataclass(frozen=True)
class _ShiftRequest:
    true_m: Depth
    from_m: Depth | None = None


def text(fields: Fields, name: str) -> str:
    """The field of this name, which must be one line of text."""
    check_name(fields.get(name), name)
    return str(fields[name]).strip()


def _hole_name(fields: Fields) -> str:
    if len(name := text(fields, "name")) > _LONGEST_HOLE_NAME:
        raise InputError(f"a hole's name has {_LONGEST_HOLE_NAME} characters at most")
    return name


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
    name, request = _hole_name(fields), structure(fields, _HoleRequest, ignore_unknown=True)
    lengths_m = {"interval_mm": request.interval_m, "tray_mm": request.tray_m}
    habits = {part: to_mm(length_m) for part, length_m in lengths_m.items() if length_m}
    habits |= {"spots": request.spots} if request.spots else {}

    def start() -> None:
        logbook = handheld.logbook
        spelling = known_spelling(name, logbook.hole_names())
        hole = replace(logbook.like_latest_hole(spelling, to_mm(request.next_m), handheld.settings), **habits)  # type: ignore[arg-type]
        logbook.start_hole(hole)
        if logbook.awaits_depth_check:
            logbook.confirm_depth()  # the user has just given it

    return partial(handheld.steer, start)


def _take_hand_samples(handheld: Handheld, fields: Fields) -> Work:
    logbook, number = handheld.logbook, structure(fields, _SampleRequest, ignore_unknown=True).next_sample
    return partial(handheld.steer, lambda: actions.take_hand_samples(logbook, number or logbook.progress.next_sample))


def _act(action: Action, handheld: Handheld, fields: Fields) -> Work:
    change = _CHANGES[action](handheld, fields)

    def act() -> None:
        _require_offered(action, handheld.logbook)
        handheld.steer(lambda: handheld.keeper.mending(change))

    return act


def _require_offered(action: Action, logbook: Logbook) -> None:
    if reason := why_not(action, logbook.progress):
        raise NotNowError(reason)


def _plain(change: Callable[[Logbook], Notice | None]) -> Callable[[Handheld, Fields], Change]:
    """The command for a change that takes no fields."""
    return lambda handheld, fields: partial(change, handheld.logbook)


def _skip(handheld: Handheld, fields: Fields) -> Change:
    return partial(actions.skip, handheld.logbook, text(fields, "reason"))


def _odd_interval(handheld: Handheld, fields: Fields) -> Change:
    request = structure(fields, _OddRequest, ignore_unknown=True)
    return partial(actions.end_interval_at, handheld.logbook, to_mm(request.to_m))


def _standard(handheld: Handheld, fields: Fields) -> Change:
    names = handheld.settings.standards
    if fields.get("name") is None and names[1:]:
        raise InputError(f"name the standard: {', '.join(names)}")
    name = names[0] if fields.get("name") is None else known_spelling(text(fields, "name"), names)
    require_sample_name(name)
    return partial(handheld.logbook.plan_standard, name)


def _revisit(handheld: Handheld, fields: Fields) -> Change:
    logbook, name, request = (
        handheld.logbook,
        _hole_name(fields),
        structure(fields, _RevisitRequest, ignore_unknown=True),
    )
    if request.to_m <= request.from_m:
        raise InputError("to_m must be deeper than from_m")

    def revisit() -> None:
        place = Place(None, known_spelling(name, logbook.hole_names()), request.from_m, request.to_m)
        if (intervals := len({entry.place.depths for entry in logbook.counting_at(place)})) > 1:
            raise InputError(f"{place} reaches into {intervals} intervals, which one scan would replace: give one")
        logbook.plan(Detour(place))

    return revisit


def _resume(handheld: Handheld, fields: Fields) -> Change:
    logbook, typed = handheld.logbook, None if fields.get("name") is None else _hole_name(fields)
    scanned_to_m = structure(fields, _ResumeRequest, ignore_unknown=True).scanned_to_m

    def resume() -> Notice:
        names, in_hand = logbook.hole_names(), logbook.progress.hole
        others = [name for name in names if not (in_hand and name == in_hand.name)]
        if not (typed or others):
            raise NotNowError("there is no earlier hole to go back to")
        name = known_spelling(typed or others[0], names)
        if name not in names:
            raise InputError(f"this handheld has no hole {name}; it has {', '.join(names) or 'none'}")
        scanned_to_mm = math.ceil(round(1000 * (scanned_to_m or 0), 6))
        return actions.resume(logbook, logbook.as_left(name, handheld.settings, scanned_to_mm))

    return resume


def _planned_shift(logbook: Logbook, request: _ShiftRequest) -> actions.Shift:
    _require_offered(Action.SHIFT, logbook)
    from_mm = None if request.from_m is None else to_mm(request.from_m)
    tops_mm = [to_mm(entry.place.from_m or 0) for entry in logbook.recent_intervals(actions.MOST_INTERVALS_OFFERED)]
    if from_mm is not None and from_mm not in tops_mm:
        raise InputError(f"none of the scans just above {metres(logbook.hole.next_mm)} starts at {metres(from_mm)}")
    return actions.plan_shift(logbook, to_mm(request.true_m), from_mm)


def _shift(handheld: Handheld, fields: Fields) -> Change:
    request = structure(fields, _ShiftRequest, ignore_unknown=True)
    return lambda: actions.shift(handheld.logbook, _planned_shift(handheld.logbook, request))


def describe_shift(logbook: Logbook, fields: Fields) -> Fields:
    plan = _planned_shift(logbook, structure(fields, _ShiftRequest, ignore_unknown=True))
    gap = Interval(plan.gap.from_m or 0, plan.gap.to_m or 0) if plan.gap else None
    return asdict(ShiftPlan(plan.text, gap))


def describe_intervals(logbook: Logbook) -> Fields:
    _require_offered(Action.SHIFT, logbook)
    entries = logbook.recent_intervals(actions.MOST_INTERVALS_OFFERED)
    intervals = (
        Interval(one.place.from_m or 0, one.place.to_m or 0, actions.strongest_mineral(one)) for one in entries
    )
    return {"intervals": [*map(asdict, intervals)]}


def read_time(fields: Fields) -> datetime:
    try:
        now = datetime.fromisoformat(text(fields, "time"))
    except ValueError as error:
        raise InputError("time must be in ISO 8601, such as 2027-03-01T08:00:00Z") from error
    if now.tzinfo is None or now.year > _LATEST_YEAR or now < EARLIEST:
        raise InputError(f"time must have its offset from UTC, and lie between {EARLIEST.year} and {_LATEST_YEAR}")
    return now


_CHANGES: dict[Action, Callable[[Handheld, Fields], Change]] = {
    Action.RESCAN: _plain(Logbook.plan_rescan),
    Action.DUPLICATE: _plain(Logbook.plan_duplicate),
    Action.STANDARD: _standard,
    Action.REVISIT: _revisit,
    Action.CANCEL: _plain(lambda logbook: logbook.plan(None)),
    Action.UNDO: _plain(actions.undo),
    Action.SKIP: _skip,
    Action.FINISH_INTERVAL: _plain(actions.finish_interval),
    Action.ODD_INTERVAL: _odd_interval,
    Action.END_TRAY: _plain(Logbook.end_tray),
    Action.LENGTHEN_TRAY: _plain(Logbook.lengthen_tray),
    Action.SHIFT: _shift,
    Action.RESUME: _resume,
}
COMMANDS: dict[str, Callable[[Handheld, Fields], Work]] = {
    "scan": partial(_measure, Step.SCAN),
    "references": partial(_measure, Step.REFERENCES),
    "wavelength-check": partial(_measure, Step.WAVELENGTHS),
    "later": _put_off,
    "depth-confirmation": _confirm_depth,
    "hole": _set_hole,
    "spots": _take_hand_samples,
    **{action.value: partial(_act, action) for action in Action},
}
