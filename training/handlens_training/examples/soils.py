"""Simulated soil and weathered rock: several poorly ordered clays at once, with humus and bound water."""

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.simulation.band_table import band_shapes
from handlens_training.examples.endmembers import WORK_NM
from handlens_training.examples.wetting import pore_water_absorbance

# The centre, width and relative depth of the bands of humus and old litter.
_HUMUS_BANDS = np.array([[1730, 70, 0.5], [2120, 130, 0.7], [2272, 50, 0.6], [2308, 26, 0.8], [2348, 28, 0.6]])
# Iron in a soil's kaolinite and smectite gives a band here, on the side of the Al-OH band.
_ALUMINIUM_IRON_NM = np.arange(2232.0, 2254, 3)


class Soils:
    def __init__(self, minerals: dict[str, list[float]], labels: list[str]) -> None:
        """Set up the soils' make-up.

        `minerals` gives the chance that a soil has each, and its mean band strength relative to the others.
        """
        self._labels = np.array([labels.index(name) for name in minerals], int)
        self._chances, self._strengths = np.reshape(list(minerals.values()), (-1, 2)).T
        centre_nm, fwhm_nm, depth = _HUMUS_BANDS.T
        self._humus = (band_shapes(WORK_NM, centre_nm, fwhm_nm) * depth).T.astype(np.float32)
        # Wider than in pores, since no light crosses this water without crossing clay.
        self._water = (pore_water_absorbance(WORK_NM) ** 0.9).astype(np.float32)
        self._shoulders = band_shapes(WORK_NM, _ALUMINIUM_IRON_NM, np.array(36.0)).T.astype(np.float32)

    def assemblages(self, count: int, parts: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Return (count, parts) labels and spectral shares, the largest first."""
        shape = count, self._labels.size
        shares = rng.gamma(1.6, size=shape) * self._strengths * np.where(rng.random(shape) < self._chances, 1, 1e-6)
        order = np.argsort(-shares, axis=1)[:, :parts]
        shares = np.take_along_axis(shares, order, axis=1)
        shares *= shares > 0.01 * shares[:, :1]
        missing = (0, 0), (0, parts - order.shape[1])
        return np.pad(self._labels[order], missing), np.pad(shares / shares.sum(axis=1, keepdims=True), missing)

    def matrix(self, clay_depth: Floats, rng: np.random.Generator) -> Floats:
        """What a soil adds to the log reflectance of its minerals, given the (n,) depth of their Al-OH band."""
        count = len(clay_depth)

        def column(values: Floats) -> Floats:
            return values[:, None].astype(np.float32)

        # Humus and iron oxides darken the visible, and their edge reaches far into the infrared.
        edge = np.exp(column(-1 / rng.uniform(250, 900, count)) * (WORK_NM - 1000).astype(np.float32))
        fall = ((WORK_NM.astype(np.float32) - 1750) / 750).clip(0) ** 2
        humus = rng.lognormal(-6, 1.1, (count, 1)).clip(max=0.03) * rng.uniform(0.2, 1.8, (count, len(self._humus)))
        shoulder = self._shoulders[rng.integers(len(self._shoulders), size=count)]
        added: Floats = (
            edge * column(rng.exponential(0.25, count).clip(max=1))
            + fall * column(rng.exponential(0.07, count))
            + humus.astype(np.float32) @ self._humus
            + shoulder * column(clay_depth * rng.uniform(-0.05, 0.22, count).clip(0))
            # Air-dry clay still holds water, up to a band twice as deep as its own.
            + self._water * column(clay_depth * rng.uniform(-0.5, 2.0, count).clip(0))
        )
        return -added
