"""Choosing the lines along which to draw sections."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
from scipy.spatial import KDTree

from handlens.arrays import Floats
from handlens.campaign.traces import Trace

_MOST_SECTIONS, _NARROWEST_M = len(ascii_uppercase), 10.0
_STEEPEST_INCLINED_DEG, _LEAST_AGREEMENT = 80.0, 0.5
_WIDTH_IN_SPACINGS, _NEAR_DEG = 0.7, 10.0


@dataclass(frozen=True, eq=False)
class Section:
    """A vertical plane, on which the holes within a corridor are drawn. Its right-hand end is towards `azimuth_deg`."""

    label: str
    azimuth_deg: float
    origin: Floats  # the easting and northing of a point on it
    holes: list[str]
    width_m: float  # across its holes' collars

    @property
    def along(self) -> Floats:
        return _direction(self.azimuth_deg)


def choose_sections(
    traces: Mapping[str, Trace], azimuth_deg: float | None = None, width_m: float | None = None
) -> list[Section]:
    """Put every hole on one of some parallel sections, which run the way that the holes were drilled or laid out."""
    if not traces:
        return []
    names = np.array(list(traces))
    collars = np.array([(trace.collar.easting_m, trace.collar.northing_m) for trace in traces.values()])
    steps = _steps_to_neighbours(collars)
    azimuth_deg = (_azimuth_deg(list(traces.values()), steps) if azimuth_deg is None else azimuth_deg) % 180
    across = _direction(azimuth_deg - 90)
    offsets_m = collars @ across
    spacing_m = float(np.median(np.linalg.norm(steps, axis=1))) if len(steps) else 0.0
    most = _MOST_SECTIONS if width_m else min(_MOST_SECTIONS, max(1, len(traces) // 2))
    width_m = width_m or max(_NARROWEST_M, _WIDTH_IN_SPACINGS * spacing_m)
    while len(corridors := _corridors(offsets_m, width_m)) > most:
        width_m *= 1.25
    return [
        Section(label, azimuth_deg, collars[rows].mean(axis=0), names[rows].tolist(), float(np.ptp(offsets_m[rows])))
        for label, rows in zip(ascii_uppercase, corridors, strict=False)
    ]


def _direction(azimuth_deg: float) -> Floats:
    return np.array([np.sin(np.radians(azimuth_deg)), np.cos(np.radians(azimuth_deg))])


def _steps_to_neighbours(collars: Floats) -> Floats:
    """The step from each drill pad to the nearest other."""
    pads = np.unique((collars / _NARROWEST_M).round(), axis=0, return_index=True)[1]
    if len(pads) < 2:
        return np.empty((0, 2))
    steps: Floats = collars[pads][np.asarray(KDTree(collars[pads]).query(collars[pads], 2)[1])[:, 1]] - collars[pads]
    return steps


def _azimuth_deg(traces: list[Trace], steps: Floats) -> float:
    """The usual azimuth of inclined holes, or else of the step from one collar to the next, to a degree."""
    drilled = np.array([one.collar.azimuth_deg for one in traces if abs(one.collar.dip_deg) < _STEEPEST_INCLINED_DEG])
    usual_deg, agreement = _commonest_deg(drilled)
    if agreement * len(drilled) < _LEAST_AGREEMENT * len(traces):
        usual_deg = _commonest_deg(np.degrees(np.arctan2(*steps.T)))[0]
    return float(round(usual_deg))


def _commonest_deg(azimuths_deg: Floats) -> tuple[float, float]:
    """The line that most azimuths are near, either way along it, and their share."""
    if not azimuths_deg.size:
        return 90.0, 0.0
    trials_deg = np.arange(90, 270) % 180  # east to west wins a tie
    turns_deg = (azimuths_deg - trials_deg[:, None] + 90) % 180 - 90
    near = np.abs(turns_deg) <= _NEAR_DEG
    best = near.sum(axis=1).argmax()
    return float(trials_deg[best] + np.median(turns_deg[best, near[best]])), float(near[best].mean())


def _corridors(offsets_m: Floats, width_m: float) -> list[list[int]]:
    corridors: list[list[int]] = []
    for row in np.argsort(offsets_m, kind="stable").tolist():
        if not corridors or offsets_m[row] - offsets_m[corridors[-1][0]] > width_m:
            corridors.append([])
        corridors[-1].append(row)
    return [sorted(rows) for rows in corridors]
