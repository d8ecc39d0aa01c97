"""How often a model names a user's own minerals on simulated ground that has none of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handlens import identify, load_model
from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.identification.cleaning import WATER_VAPOUR_NM
from handlens.identification.minerals import FAMILIES, group_of, is_in
from handlens.inference.model import Model
from handlens.inference.outputs import UNNAMED_PREFIX
from handlens.inference.preprocessing import Preprocessing
from handlens_training.examples.sensors import END_SLACK_NM
from handlens_training.own.ordinary_ground import MINERALS, Ground, load_ingredients, simulate
from handlens_training.own.own_bands import must_have_own_bands
from handlens_training.recipes.reading import load_recipe
from handlens_training.usgs_labels import usual_label

# On top of the field model's own rate. A kind of ground is far more varied than a real site, so a mineral that is
# named on a tenth of it can be named on every sample there.
_ALLOWED = 0.01
_ALLOWED_FOR_RELATIVES = 0.03
_FEWEST_ROCKS = 100
_COMPACT_FROM_NM = 1350


@dataclass(frozen=True)
class FalseAlarms:
    """How often one mineral is falsely named, on the kind of ground where it does worst against its limit."""

    mineral: str
    kind: str
    rate: float
    limit: float

    @property
    def fails(self) -> bool:
        return self.rate > self.limit

    def __str__(self) -> str:
        return f"{self.mineral} is named on {self.rate:.1%} of simulated {self.kind} that has none"


def new_minerals(minerals: Collection[str]) -> list[str]:
    """The minerals that the field recipe lacks."""
    return sorted(name for name in set(minerals) - set(load_recipe("field").minerals) if _has_a_name(name))


def measure_false_alarms(model: Model, zip_path: Path) -> list[FalseAlarms]:
    """Measure the false alarms of each mineral that is new, or that the model learned from the user's spectra."""
    known, new = model.bundle.outputs.minerals, new_minerals(model.bundle.outputs.minerals)
    taught = model.bundle.training.get("own", {}).get("labels", ())
    if not (minerals := sorted({*new, *(name for name in taught if name in known and _has_a_name(name))})):
        return []
    by_mineral: dict[str, list[FalseAlarms]] = {mineral: [] for mineral in minerals}
    for ground in simulate(load_ingredients(zip_path)):
        views = _views(ground.wavelength_nm, model.bundle.preprocessing)
        names, usual_names = (_names(one, ground, views) for one in (model, load_model()))
        for mineral, found in by_mineral.items():
            # A known mineral takes the place of neighbours that the recipe drops, whatever the user's spectra are.
            allowed = set(MINERALS) if mineral in new else {*known, "featureless"}
            barren = [row for row, parts in enumerate(ground.parts) if parts <= allowed and not _holds(parts, mineral)]
            if len(barren) < _FEWEST_ROCKS:
                continue
            rate, usual_rate = (
                float(np.mean([mineral in shown[row] for shown in by_view for row in barren]))
                for by_view in (names, usual_names)
            )
            limit = usual_rate + (_ALLOWED if must_have_own_bands(mineral) else _ALLOWED_FOR_RELATIVES)
            found.append(FalseAlarms(mineral, ground.kind, rate, limit))
    return [max(found, key=lambda one: one.rate / one.limit) for found in by_mineral.values() if found]


def require_no_invention(false_alarms: Sequence[FalseAlarms]) -> None:
    if failed := [f"{one} (at most {one.limit:.1%} is allowed)" for one in false_alarms if one.fails]:
        raise InputError(
            f"no bundle was written, since the model would invent minerals: {'; '.join(failed)}. Its spectra look too "
            "much like that ground. Label impure specimens as mixtures and scan purer ones, train on more examples, "
            "or --skip the mineral and do not add it"
        )


def _has_a_name(mineral: str) -> bool:
    return not mineral.startswith(UNNAMED_PREFIX)


def _holds(parts: set[str], mineral: str) -> bool:
    """Whether a rock holds what was named.

    Calling chlorite clinochlore invents nothing, and nor does mistaking one common clay or mica for another.
    """
    usual = usual_label(mineral)
    groups = FAMILIES["clay"] if is_in(usual, "clay") else (group_of(usual),)
    return usual in MINERALS and any(group_of(part) in groups for part in parts)


def _views(wavelength_nm: Floats, shape: Preprocessing) -> list[Bools]:
    """The bands of a contact probe, of a compact sensor and of a scan in sunlight, as far as the model reads them."""
    used = (wavelength_nm >= shape.low_nm - END_SLACK_NM) & (wavelength_nm <= shape.high_nm + END_SLACK_NM)
    unlit = np.any([(wavelength_nm > low) & (wavelength_nm < high) for low, high in WATER_VAPOUR_NM], axis=0)
    views = used, used & (wavelength_nm >= _COMPACT_FROM_NM), used & ~unlit
    return [view for view in views if shape.plan(wavelength_nm[view]) is not None]


def _names(model: Model, ground: Ground, views: Sequence[Bools]) -> list[list[set[str | None]]]:
    """By view and rock, the names that are shown."""
    by_view = (identify(ground.wavelength_nm[view], ground.reflectance[:, view], model=model) for view in views)
    return [[{mineral.name for mineral in answer.minerals} for answer in answers] for answers in by_view]
