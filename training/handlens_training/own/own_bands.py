"""Whether a new mineral's spectra hold anything but ordinary ground. That is known before any training.

A mineral without bands of its own, such as spodumene, shows those of the clay and mica in its specimens. A network
would learn them as the mineral's, and name it wherever they are.
"""

from collections import Counter

import numpy as np
from scipy.optimize import nnls

from handlens import identify
from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.identification.minerals import GROUPS, group_of
from handlens.inference.preprocessing import Preprocessing
from handlens.spectra.resample import blur
from handlens_training.library import GRID_NM, Library
from handlens_training.own.ordinary_ground import MINERALS, water_bands
from handlens_training.usgs_labels import usual_label

REASON = "a mixture of ordinary minerals explains all its bands"
_LEAST_DEPTH = 0.02
# Coarse enough to even out the instruments and their noise, which grows towards 2500 nm.
_STEP_NM, _BLUR_NM, _LAST_NM = 10, 20, 2440
_SHIFTS_NM = (0, -6, 6)
_HOST_DEGREE = 3
# All the rarer minerals together can piece together much of any spectrum, and no specimen holds them all.
_MOST_RARER = 2


def must_have_own_bands(mineral: str) -> bool:
    """Whether a mineral must differ from ordinary ground to be taught.

    A variety or a group's member rightly looks like its relatives, and is judged after training.
    """
    return group_of(mineral) not in GROUPS and usual_label(mineral) not in MINERALS


def is_ordinary(spectra: Library, ingredients: Library, shape: Preprocessing) -> Bools:
    """Which spectra are fitted to within 2% by ordinary ground, water, a smooth host and two rarer ingredients."""
    fitted_nm = np.arange(shape.low_nm, min(shape.high_nm, _LAST_NM) + 1, _STEP_NM)
    bands = GRID_NM.searchsorted(fitted_nm)
    host = np.linalg.qr(np.vander(np.linspace(-1, 1, bands.size), _HOST_DEGREE + 1))[0]
    without_host = np.eye(bands.size) - host @ host.T
    # USGS's featureless minerals carry traces of anything.
    banded = ingredients[ingredients.labels != "featureless"]
    water = water_bands(fitted_nm)
    parts = without_host @ np.vstack([_absorbance(banded)[:, bands], water]).T
    labels = np.append(banded.labels, ["water"] * len(water))
    common = np.isin(labels, [*MINERALS, "water"])

    def fits(target: Floats, mineral: str) -> bool:
        # USGS's tourmalines include elbaite, which is no impurity of itself.
        usable = labels != usual_label(mineral)
        amounts = np.zeros(labels.size)
        amounts[usable] = nnls(parts[:, usable], target)[0]
        strengths = {
            label: float(np.linalg.norm(parts @ (amounts * (labels == label))))
            for label in labels[~common & (amounts > 0)]
        }
        rarer = sorted(strengths, key=strengths.__getitem__, reverse=True)[:_MOST_RARER]
        chosen = parts[:, common | np.isin(labels, rarer)]
        return bool(np.abs(target - chosen @ nnls(chosen, target)[0]).max() < _LEAST_DEPTH)

    return np.array(
        [
            any(fits(without_host @ row[bands + shift_nm], mineral) for shift_nm in _SHIFTS_NM)
            for row, mineral in zip(_absorbance(spectra), spectra.labels.tolist(), strict=True)
        ],
        bool,
    )


def refuse_if_mostly_ordinary(spectra: Library, ordinary: Bools) -> None:
    """Refuse a mineral most of whose spectra look like ordinary ground.

    The few that remain would be the odd ones, with some rarer impurity.
    """
    for mineral in sorted(set(spectra.labels[ordinary])):
        own = spectra.labels == mineral
        if 2 * (own & ordinary).sum() > own.sum():
            answers = identify(GRID_NM, spectra.reflectance[own & ordinary])
            seen = Counter(shown.group for answer in answers for shown in answer.minerals)
            like = " and ".join(group for group, _ in seen.most_common(2)) or "barren rock"
            raise InputError(
                f"{mineral} cannot be taught: {(own & ordinary).sum()} of its {own.sum()} spectra show only the bands "
                f"of ordinary minerals, such as {like}, so barren ground would get its name. Scan purer specimens if "
                f"it has bands of its own. Otherwise --skip it, and do not add it"
            )


def _absorbance(library: Library) -> Floats:
    return -np.log(blur(GRID_NM, library.reflectance, _BLUR_NM))
