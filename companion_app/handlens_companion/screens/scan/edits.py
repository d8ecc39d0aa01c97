"""The dialogs that change a scan's labels."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from handlens.errors import InputError
from handlens.identification.findings import MOST_MINERALS
from handlens.identification.minerals import GROUPS, group_of
from handlens.plots.palette import GROUP_LOOKS
from handlens.spectra.place import Place, Role
from handlens.store.records import Entry, Standing
from handlens_companion.widgets.controls import PushButton
from handlens_companion.widgets.dialogs import Chooser, Dialog, Option
from handlens_companion.widgets.fields import Field, number_field
from handlens_companion.widgets.layout import Row
from handlens_companion.wording import capital, mineral_title
from handlens_companion.work.drafts import Drafts, ScanDraft

# Takes a message, the new labels, and the dialog that waits for the result, if any.
Save = Callable[[str, dict[str, Any], Dialog | None], object]
KNOWN_MINERALS = sorted({*GROUP_LOOKS, *(name for names in GROUPS.values() for name in names)})
_FIELD_NAMES = {"sample": "name", "interval": "depth", "standing": "standing", "confirmed": "minerals"}


def edit_labels(entry: Entry, save: Save, drafts: Drafts, typed: Mapping[str, str] | None = None) -> None:
    """Open the dialog for a scan's place and note. `typed` is what its fields held when the app was closed."""
    place = entry.place
    name, hole = Field("Sample name", place.sample or "", hint=""), Field("Hole", place.hole or "", hint="")
    top, base = number_field("From, m", place.from_m), number_field("To, m", place.to_m)
    note = Field("Note", entry.note, hint="What you saw in the rock", lines=3)
    fields = name, hole, top, base, note

    def keep(*_: object) -> None:
        changed = {field.name: field.input.text for field in fields if field.changed}
        drafts.keep(ScanDraft(entry.id, entry.note, changed) if changed else None)

    def typed_place() -> Place:
        from_m = to_m = None
        if not (hole.changed or top.changed or base.changed):
            # As they are: an imported scan's depths may have no length, or more digits than a field shows.
            from_m, to_m = place.from_m, place.to_m
        elif hole.value:
            from_m, to_m = top.number(), base.number()
            if to_m <= from_m and place.role is not Role.STANDARD:
                raise InputError('"To" must be deeper than "From"')
        elif top.value or base.value:
            raise InputError("name the hole, or clear both depths")
        if not (name.value or hole.value):
            raise InputError("give a sample name, or a hole and depths")
        return Place(name.value or None, hole.value or None, from_m, to_m, place.role)

    def confirm(dialog: Dialog) -> None:
        labels: dict[str, Any] = {"note": note.value} if note.changed else {}
        labels |= {"place": typed_place()} if any(field.changed for field in fields if field is not note) else {}
        if labels:
            save("Saved", labels, dialog)
        else:
            dialog.close()

    where = Row(hole.labelled(), top.labelled(), base.labelled())
    dialog = Dialog(f"Edit {place}", name.labelled(), where, note.labelled(), confirm=("Save", confirm))
    dialog.bind(on_dismiss=lambda _: drafts.drop())
    for field in fields:
        field.input.bind(text=keep)
        field.input.text = (typed or {}).get(field.name, field.input.text)


def add_tag(entry: Entry, save: Save) -> None:
    tag = Field("Tag", hint="Such as gossan")

    def confirm(dialog: Dialog) -> None:
        save("", {"tags": [*entry.tags, tag.value.lower()]}, dialog)

    Dialog("Another tag", tag, confirm=("Add", confirm), width_dp=420)


def correct_minerals(entry: Entry, save: Save) -> None:
    """Open the list of minerals to confirm, with the model's own candidates first."""
    shown = [mineral.name or mineral.group for mineral in entry.answer.minerals]
    names = dict.fromkeys([*shown, *entry.model_answer.runners_up, *KNOWN_MINERALS])
    options = [Option(n, mineral_title(n), group=group_of(n), aside=group_of(n) * (group_of(n) != n)) for n in names]

    def chosen(minerals: list[str]) -> None:
        save("Minerals corrected" if minerals else "The model's answer stands", {"confirmed": minerals}, None)

    explanation = "Pick what is in the rock, strongest first. The model's answer is kept beside yours."
    Chooser("Correct the minerals", options, chosen, shown, MOST_MINERALS, explanation, _other_mineral)


def _other_mineral(typed: str) -> Option:
    return Option(typed, capital(typed), aside="as you typed it")


def conflict_buttons(entry: Entry, field: str, save: Save) -> tuple[str, list[PushButton]]:
    """What the conflict is about, and a button for the value that is shown and for each of its rivals."""
    values: list[Any]
    if field == "sample":
        label, values = "place", [replace(entry.place, sample=rival) for rival in entry.conflicts[field]]
    elif field == "interval":
        label, values = (
            "place",
            [Place(entry.place.sample, h, top, base, Role(r)) for h, top, base, r in entry.conflicts[field]],
        )
    else:
        label, values = field, [Standing(rival) if field == "standing" else rival for rival in entry.conflicts[field]]

    def button(value: Any) -> PushButton:
        words = value.sample if field == "sample" else ", ".join(value) if field == "confirmed" else value
        if field == "interval":
            words = value.hole and f"{value.depths} in {value.hole}"
        labels = {label: value, "settle": [field]}
        return PushButton(f"Use {words or 'none'}", lambda: save("Settled", labels, None), wide=True)

    about = f"Two devices changed this scan's {_FIELD_NAMES.get(field, field)} differently."
    return about, [button(value) for value in (getattr(entry, label), *values)]
