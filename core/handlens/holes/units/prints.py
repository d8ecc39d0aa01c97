"""What is kept of a hole to compare its domains with other holes': spectra on one grid, whatever the instrument."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from handlens.arrays import Floats
from handlens.holes.describing.domains import HoleLog
from handlens.holes.rescans import mean_spectrum
from handlens.identification.answer import Answer
from handlens.identification.findings import Mineral
from handlens.identification.minerals import FAMILIES
from handlens.spectra.resample import measured_at

# Wider below 1300 nm, as for contacts: iron's bands are broad, and colour must not outvote the clays.
GRID_NM = np.r_[np.arange(460.0, 1300, 24), np.arange(1300.0, 2453, 8)]
_EDGES_NM = np.r_[GRID_NM[0] - 12, (GRID_NM[1:] + GRID_NM[:-1]) / 2, GRID_NM[-1] + 4]
_PARTS, _MOST_DEPARTURES = 4, 24
_DARKEST = 0.005


@dataclass(frozen=True, eq=False)
class DomainPrint:
    spectrum: Floats  # log reflectance on GRID_NM, with NaN where it was not measured
    rock_m: float
    name: str  # the geologist's, or ""
    answer: Answer | None

    @property
    def minerals(self) -> list[Mineral]:
        return self.answer.minerals if self.answer else []

    @property
    def digest(self) -> str:
        """A mark by which a later run knows this domain again, under any name."""
        return blake2b(np.nan_to_num(self.spectrum * 1000).round().astype("<i4").tobytes(), digest_size=8).hexdigest()


@dataclass(frozen=True, eq=False)
class HolePrint:
    domains: list[DomainPrint]
    departures: Floats  # (n, bands): how the logs of a domain's quarters differ from their mean


def print_of(log: HoleLog) -> HolePrint:
    hole, sound = log.hole, log.search.is_rock & ~log.flags["unlike_neighbours"]
    departures = [np.empty((0, GRID_NM.size), np.float32)]
    for domain in log.domains[:: -(-len(log.domains) * _PARTS // _MOST_DEPARTURES)]:
        if len(rows := domain.rows.start + np.flatnonzero(sound[domain.rows.start : domain.rows.stop])) >= _PARTS:
            parts = np.array([mean_spectrum(hole.reflectance[part]) for part in np.array_split(rows, _PARTS)])
            logs = _on_grid(hole.wavelength_nm, parts)
            departures.append(logs - logs.mean(axis=0))
    spectra = _on_grid(hole.wavelength_nm, np.array([domain.spectrum for domain in log.domains]))
    domains = [
        DomainPrint(
            spectrum,
            domain.to_m - domain.from_m - domain.unsampled_m if domain.samples else 0.0,
            domain.name,
            domain.parts[0].answer if domain.parts else domain.answer,
        )
        for domain, spectrum in zip(log.domains, spectra, strict=True)
    ]
    return HolePrint(domains, np.vstack(departures))


def mineral_shares(domains: Sequence[DomainPrint]) -> Floats:
    """The (domains, groups) share of each mineral group. A family such as clay is too vague to count."""
    own = [
        Counter({one.group: one.share or 0.0 for one in domain.minerals if one.group not in FAMILIES})
        for domain in domains
    ]
    groups = sorted(set[str]().union(*own))
    return np.array([[shares[group] for group in groups] for shares in own], float)


def _on_grid(wavelength_nm: Floats, spectra: Floats) -> Floats:
    """The logs of (n, bands) spectra's means around each wavelength of the grid."""
    fine_nm = np.arange(_EDGES_NM[0], _EDGES_NM[-1]) + 0.5
    fine = np.array([np.interp(fine_nm, wavelength_nm, spectrum) for spectrum in spectra])
    means = np.add.reduceat(fine, (_EDGES_NM[:-1] - _EDGES_NM[0]).astype(int), axis=1) / np.diff(_EDGES_NM)
    # Programs write zero, or a large negative number, where they have deleted a band.
    means[~measured_at(wavelength_nm, GRID_NM) | (means <= 0)] = np.nan
    logs: Floats = np.log(means.clip(_DARKEST)).astype(np.float32)
    return logs
