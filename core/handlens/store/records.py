"""What the store gives back."""

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, cast

from handlens.identification.answer import Answer
from handlens.spectra.place import Place, Position

if TYPE_CHECKING:
    from handlens.calibration.measurement import Measurement
    from handlens.calibration.wavelength import WavelengthCalibration


class Standing(StrEnum):
    """No scan is deleted. One that was taken again or withdrawn only stops counting."""

    KEPT = "kept"
    RESCANNED = "rescanned"
    DISCARDED = "discarded"


@dataclass(frozen=True)
class StoredAnswer:
    """One of a scan's answers, and the identity of the model that gave it.

    `mean_of` holds the ids of an interval's spots where the answer is for their mean, and not for this scan alone.
    """

    model: str
    answer: Answer
    mean_of: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Entry:
    """A scan without its spectra.

    `id` is unique everywhere. `sequence` counts from 1 in the store, named by `origin`, that took the scan.
    `time_source` names the clock that vouches for `taken_at`; None marks a time that cannot be trusted.
    `answers` runs from oldest to newest, except that means whose spots an edit has parted are first. It is empty
    if identification never finished.
    `confirmed` holds the minerals that the geologist vouches for, strongest first.
    `conflicts` holds, by field, values from other stores that lost to the one shown. Editing the field settles it.
    """

    id: str
    origin: str
    sequence: int
    taken_at: datetime
    time_source: str | None
    simulated: bool
    place: Place
    standing: Standing
    position: Position | None
    faults: tuple[str, ...]
    answers: tuple[StoredAnswer, ...]
    _: KW_ONLY
    instrument: str = ""  # its model and serial number
    note: str = ""
    tags: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    conflicts: dict[str, tuple[Any, ...]] = field(default_factory=dict)

    @property
    def model_answer(self) -> Answer:
        """The model's newest answer, which may be for the mean of the scan's interval."""
        return self.answers[-1].answer if self.answers else Answer("unanswered")

    @property
    def own_answer(self) -> Answer:
        """The model's newest answer for this scan alone."""
        return next((one.answer for one in reversed(self.answers) if not one.mean_of), Answer("unanswered"))

    @property
    def answer(self) -> Answer:
        """The answer that is shown: the model's newest, with any minerals that the geologist confirmed."""
        return self.model_answer.confirmed_as(self.confirmed)


@dataclass(frozen=True, eq=False)
class Scan(Entry):
    measurement: "Measurement"


@dataclass(frozen=True)
class Edit:
    """A change to one field, made in the store `origin`. An interval's values are [hole, from_m, to_m, role]."""

    field: str
    value: Any
    previous: Any
    reason: str
    origin: str


@dataclass(frozen=True, eq=False)
class WavelengthCheck:
    """`measurement` is the raw scan of the standard, and its `calibration` is what was fitted to it."""

    id: str
    origin: str
    sequence: int
    taken_at: datetime
    time_source: str | None
    measurement: "Measurement"

    @property
    def calibration(self) -> "WavelengthCalibration":
        return cast("WavelengthCalibration", self.measurement.calibration)  # the schema allows no check without one
