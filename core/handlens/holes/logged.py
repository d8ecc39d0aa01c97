"""The geologist's own log and the laboratory's assays, which are drawn beside the scan and never influence it."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class LoggedUnit:
    hole: str | None  # None where the log does not name its hole
    from_m: float
    to_m: float
    label: str


class Assay(NamedTuple):
    from_m: float
    to_m: float
    value: float


@dataclass(frozen=True)
class AssayColumn:
    """One element's assays down one hole."""

    name: str
    unit: str  # "" if the table gives none
    assays: list[Assay]
