"""The cards beside a scan's plot."""

from collections.abc import Callable
from functools import partial

from handlens.calibration.reading import FILE_DRIVER
from handlens.store.records import Scan, Standing
from handlens.store.summary import stored_minerals
from handlens_companion.screens import answer
from handlens_companion.screens.scan import edits
from handlens_companion.widgets import theme
from handlens_companion.widgets.controls import PushButton, Toggle, icon_button
from handlens_companion.widgets.layout import Badge, Card, Flow, Row, Text, caption, fact, notice, remark
from handlens_companion.wording import index_lines, minerals_line, taken, withheld_lines
from handlens_companion.work.drafts import Drafts

_TAGS = ("fresh", "weathered", "vein", "float")
_NOTE_LETTERS, _NOTE_LINES = 1000, 25


def urgent(scan: Scan, save: edits.Save) -> list[Card]:
    """Notices that the scan does not count, and of its conflicts."""
    cards = []
    if scan.standing is not Standing.KEPT:
        restore = PushButton("Restore", partial(save, "Restored", {"standing": Standing.KEPT}, None), "undo", wide=True)
        cards.append(notice(f"This scan was {scan.standing}, and does not count.", theme.BAD, restore))
    for field in scan.conflicts:
        about, buttons = edits.conflict_buttons(scan, field, save)
        cards.append(notice(about, theme.BAD, *buttons))
    return cards


def minerals(scan: Scan, save: edits.Save) -> Card:
    stored, found = scan.model_answer, scan.answer
    names = [mineral.name or mineral.group for mineral in found.minerals]
    lines = [f"The model said: {stored_minerals(scan, with_confidence=True)}."] if scan.confirmed else []
    if spots := answer.spots_averaged(scan):
        alone = minerals_line(scan.own_answer)
        lines.append(f"For the mean of {spots} spots. This spot alone: {alone}.")
    if (runners_up := stored.runners_up) and stored.status in ("identified", "ambiguous"):
        lines.append(f"Runners-up: {', '.join(f'{name} {score:.0%}' for name, score in runners_up.items())}.")
    if (alteration := stored.alteration) and not scan.confirmed:
        caveat = f" ({alteration.caveat})" if alteration.caveat else ""
        lines.append(f"Suggests {alteration.suggestion} alteration{caveat}.")
    if scan.confirmed:
        first = PushButton(
            "Withdraw", partial(save, "Confirmation withdrawn", {"confirmed": []}, None), "undo", wide=True
        )
    else:
        first = PushButton(
            "Confirm", partial(save, "Confirmed", {"confirmed": names}, None), "tick", "primary", wide=True
        )
    correct = PushButton("Correct", partial(edits.correct_minerals, scan, save), "edit", wide=True)
    title = caption("Confirmed by you" if scan.confirmed else "Minerals")
    badges = (Badge(*mark) for mark in answer.marks(scan) if mark[1] is theme.PLAIN)
    return Card(Row(title, *badges), *answer.mineral_lines(scan), *map(remark, lines), Row(names and first, correct))


def grades(scan: Scan) -> list[Card]:
    """The card of estimated grades, for a scan that a grade file has answered."""
    return [Card(*lines)] if (lines := answer.grade_lines(scan)) else []


def indices(scan: Scan, find_like: Callable[[], object]) -> Card:
    found = scan.answer
    lines = [*(fact(*line) for line in index_lines(found)), *map(remark, withheld_lines(found))]
    bands: dict[str, list[str]] = {}
    for band in scan.model_answer.evidence:
        seen = f"{band.position_nm:.0f}" if band.position_nm else f"{band.reference_nm:.0f} not seen"
        bands.setdefault(band.mineral, []).append(seen)
    similar = PushButton("Find scans like this one", find_like, "search", wide=True)
    return Card(
        caption("Indices"),
        *(lines or [remark("None applies to this scan.")]),
        *(remark(f"Bands of {mineral}, nm: {', '.join(seen)}.") for mineral, seen in bands.items()),
        similar,
    )


def labels(scan: Scan, save: edits.Save, tagged: Callable[[str, bool], object], drafts: Drafts) -> Card:
    tags = [Toggle(tag, tag in scan.tags, partial(tagged, tag)) for tag in dict.fromkeys([*_TAGS, *scan.tags])]
    discard = PushButton(
        "Discard",
        partial(save, "Discarded", {"standing": Standing.DISCARDED}, None),
        "discard",
        "danger",
        wide=True,
    )
    return Card(
        caption("Your labels"),
        Flow(*tags, icon_button("Another tag", "edit", partial(edits.add_tag, scan, save)), gap=6),
        Row(
            PushButton("Edit", partial(edits.edit_labels, scan, save, drafts), "edit", wide=True),
            scan.standing is Standing.KEPT and discard,
        ),
        scan.note and Text(_opening(scan.note)),
    )


def details(scan: Scan, open_hole: Callable[[str, float | None], object]) -> Card:
    instrument, calibration, hole = scan.measurement.instrument, scan.measurement.calibration, scan.place.hole
    known = [part for part in (instrument.model, instrument.serial_number) if part != "unknown"]
    unchecked = "As in its file" if instrument.driver == FILE_DRIVER else "Never checked"
    return Card(
        caption("Details"),
        fact("Scan", str(scan.sequence)),
        hole and scan.place.sample and fact("Sample", scan.place.sample),
        fact("Taken", taken(scan)),
        fact("Position", str(scan.position or "None")),
        fact("Sensor", " ".join(known) or "Not recorded"),
        fact("Axis", f"Good to {calibration.uncertainty_nm:.1f} nm" if calibration else unchecked),
        scan.answers and fact("Model", scan.answers[-1].model),
        scan.answer.grade_model and fact("Grades", scan.answer.grade_model),
        *map(remark, scan.model_answer.notes),
        hole and PushButton("Show in the hole", partial(open_hole, hole, scan.place.from_m), "hole", wide=True),
    )


def _opening(note: str) -> str:
    """The start of a long note, since a label is one texture of limited height."""
    shown = "\n".join(note[:_NOTE_LETTERS].split("\n")[:_NOTE_LINES])
    return note if shown == note else f"{shown}… (Edit shows the rest)"
