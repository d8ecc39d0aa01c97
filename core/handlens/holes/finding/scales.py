"""Searching at one scale in metres, whatever the spacing of the samples.

Samples that lie closer than the scale are pooled into cells, so that a contact is judged against how the rock varies
from one cell to the next, and not from grain to grain. The samples themselves then place each contact.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from handlens.arrays import Floats, Ints
from handlens.holes.finding import quadrants
from handlens.holes.finding.metric import Components, Embedding, embed, principal_components
from handlens.holes.finding.placing import place
from handlens.holes.finding.ramps import Ramp
from handlens.holes.finding.selection import select
from handlens.holes.finding.shapes import Shapes

# Units of half a metre to a metre, the thinnest that most logs show, are then three to five cells.
LOGGING_CELL_M = 0.2
_FEWEST_CELLS, _SCALE_RATIO = 12, 3.0
_REWEIGHTINGS, _USUAL_VARIANCE, _POOLED_SAMPLES = 4, 4.0, 3


@dataclass(frozen=True, eq=False)
class Samples:
    """A hole's samples of rock, in order of depth."""

    shapes: Shapes
    depth_m: Floats
    components: Components

    @property
    def points(self) -> Floats:
        """The samples, whitened by the steps between neighbours."""
        return self.components.points

    def cell_starts(self, cell_m: float) -> Ints:
        """The first sample of each cell. A sample that is `cell_m` or more below the last always starts one."""
        steps = np.minimum(np.diff(self.depth_m, prepend=-np.inf) / cell_m, 1)
        return np.flatnonzero(np.diff(np.floor(np.cumsum(steps) + 1e-6), prepend=-1))

    def cell_sizes_m(self) -> list[float]:
        """The scales from that of a log down to single samples. A very short hole starts at a finer one."""
        sizes_m = [LOGGING_CELL_M]
        while len(self.cell_starts(sizes_m[0])) < min(_FEWEST_CELLS, len(self.depth_m)):
            sizes_m[0] /= 1.5
        while len(self.cell_starts(sizes_m[-1])) < 0.9 * len(self.depth_m):
            sizes_m.append(sizes_m[-1] / _SCALE_RATIO)
        return sizes_m


@dataclass(frozen=True, eq=False)
class Level:
    """What one scale shows. Its ramps and `strays` count samples, and its embedding has a point for each of `cells`."""

    contacts: list[Ramp]
    faint: dict[Ramp, float]  # each with its share of the evidence needed
    strays: Ints
    cells: Ints  # (n, 2): the first sample and the end of each cell that was scanned
    embedding: Embedding
    profile: Floats


def search_at(samples: Samples, cell_m: float, *, pairs_are_units: bool = False) -> Level:
    """Find the contacts between cells of this size. Two like cells within one rock are strays unless told otherwise."""
    starts = samples.cell_starts(cell_m)
    counts = np.diff(starts, append=len(samples.depth_m))
    shapes, centres = (samples.shapes, samples.points) if counts.max() == 1 else _pooled(samples, starts, counts)
    components = samples.components if shapes is samples.shapes else principal_components(shapes)
    stray, embedding = embed(shapes, components, counts >= _POOLED_SAMPLES, pairs_are_units)
    profile = quadrants.profile(embedding.points, quadrants.FINE)
    found = select(embedding, profile)
    cells = np.column_stack([starts, starts + counts])[~stray]
    in_samples = partial(place, cells=cells, centres=centres[~stray], points=samples.points)
    edges = np.array([0, *(ramp.gap for ramp in found.contacts), len(cells)])
    contacts = in_samples(found.contacts, np.column_stack([edges[:-2], edges[2:]]))
    below = edges.searchsorted([ramp.gap for ramp in found.faint])
    faint = in_samples(list(found.faint), np.column_stack([edges[below - 1], edges[below]]))
    shares = dict(zip(faint, found.faint.values(), strict=True))
    return Level(contacts, shares, starts[stray & (counts == 1)], cells, embedding, profile)


def _pooled(samples: Samples, starts: Ints, counts: Ints) -> tuple[Shapes, Floats]:
    """Each cell's mean shape and point. Samples far from its centre weigh less, so a vein or crack hardly moves it."""
    points, weights = samples.points, np.ones(len(samples.points))
    for _ in range(_REWEIGHTINGS):
        shares = (weights / np.add.reduceat(weights, starts).repeat(counts)).astype(np.float32)
        averaging = csr_array((shares, np.arange(shares.size), np.append(starts, shares.size)))
        centres = averaging @ points
        weights = 1 / (_USUAL_VARIANCE + ((points - centres.repeat(counts, axis=0)) ** 2).mean(axis=1))
    return samples.shapes.averaged(averaging), centres
