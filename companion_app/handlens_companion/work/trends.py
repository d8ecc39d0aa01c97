"""A scan's indices and grades beside those of the intervals above it."""

from dataclasses import dataclass

import numpy as np

from handlens.arrays import Floats
from handlens.identification.answer import Answer
from handlens.spectra.place import Role
from handlens.store.records import Entry
from handlens.store.scans import ScanStore
from handlens.store.search import Search

INTERVALS = 12


@dataclass(frozen=True, eq=False)
class Run:
    """The last intervals of a hole down to a scan, from the top, each with its answer. Outside a hole, none."""

    depths_m: Floats  # (n, 2), from and to
    answers: list[Answer]

    def index(self, name: str) -> Floats:
        return np.array([answer.scalars.get(name, np.nan) for answer in self.answers], float)

    def grade(self, element: str, grade_file: str) -> Floats:
        """The estimates by one grade file, as another's may be in other units."""
        grades = (
            one.estimates.grades.get(element) if one.estimates.model == grade_file else None for one in self.answers
        )
        return np.array([grade.value if grade else np.nan for grade in grades], float)


def run_above(store: ScanStore, scan: Entry) -> Run:
    place, last_spots = scan.place, dict[tuple[float, float], Entry]()
    if place.hole and place.role is not Role.STANDARD and place.from_m is not None and place.to_m is not None:
        # Far enough up to pass an odd interval or a few that were skipped.
        base_m = place.to_m + 0.001 * (place.to_m == place.from_m)  # or a point would not find itself
        reach_m = 2 * INTERVALS * max(place.to_m - place.from_m, 1)
        for entry in store.entries(Search(hole=place.hole, from_m=place.to_m - reach_m, to_m=base_m, showing="kept")):
            if entry.place.role is Role.PRIMARY and entry.simulated == scan.simulated:
                last_spots[entry.place.from_m or 0, entry.place.to_m or 0] = entry  # which has the answer for the mean
    depths_m = sorted(last_spots)[-INTERVALS:]
    return Run(np.array(depths_m, float).reshape(-1, 2), [last_spots[depths].answer for depths in depths_m])
