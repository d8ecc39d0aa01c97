"""A recipe: everything that decides a training run, apart from the library and the seed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

from handlens.errors import InputError
from handlens.identification.candidates import plain_name
from handlens.identification.minerals import FAMILIES, group_of, is_only_a_group
from handlens.inference.outputs import NO_MINERAL, UNNAMED_PREFIX, Outputs
from handlens.inference.preprocessing import Preprocessing
from handlens.validation import Line
from handlens_training.usgs_labels import usual_label

MOST_MINERALS = 500
_LONGEST_MINERAL_NAME = 40


def _zero_or_more(value: float) -> None:
    if value < 0:
        raise ValueError(f"must be zero or more, not {value}")


Amount = Annotated[float, _zero_or_more]
Count = Annotated[int, _zero_or_more]


@dataclass(frozen=True)
class PaperAugmentation:
    gain: Amount
    shift_nm: Amount
    noise: Amount


@dataclass(frozen=True)
class FieldAugmentation:
    no_mineral: dict[str, Amount]
    blended: Amount
    extrapolation: Amount
    band_spread: Amount
    hull_spread: Amount
    warp_nm: Amount
    composition: Amount
    sharpening: Amount
    hapke: Amount
    impostors: Amount
    parts: list[Amount]
    impurity: Amount
    weak: Amount
    weakest: Amount
    tilt: Amount
    iron: Amount
    water: Amount
    wet: Amount
    assemblages: list[list[str]]
    texture: Amount = 0.0
    soil: Amount = 0.0
    soil_minerals: dict[str, list[Amount]] = field(default_factory=dict)


@dataclass(frozen=True)
class Optimiser:
    name: Literal["adadelta", "adamw"]
    learning_rate: Amount
    epochs: Count
    batch_size: Count
    dropout: Amount
    weight_decay: Amount = 0.0
    consistency: Amount = 0.0  # the weight of a loss for unlike answers to two presses on one rock
    patience: Count = 0  # stop after this many epochs without a better loss on fresh examples; 0 never stops early

    @property
    def presses(self) -> int:
        """How many examples in a row are of one rock, and differ by noise alone."""
        return 2 if self.consistency else 1


@dataclass(frozen=True)
class InstrumentProfile:
    """The one instrument that a model is trained for.

    `noise` is the standard deviation of reflectance per 6 nm band, at even steps from `low_nm` to `high_nm`.
    """

    low_nm: Amount
    high_nm: Amount
    step_nm: Amount
    fwhm_nm: Amount
    noise: list[Amount]


@dataclass(frozen=True)
class Recipe:
    name: Line
    heads: str
    examples: Count
    minerals: dict[str, Amount]
    preprocessing: Preprocessing
    augmentation: PaperAugmentation | FieldAugmentation
    optimiser: Optimiser
    temperature: Amount = 1.0
    architecture: str = "mlp_s"
    instrument: InstrumentProfile | None = None  # None trains for any

    @property
    def outputs(self) -> Outputs:
        groups = [group_of(mineral.removeprefix(UNNAMED_PREFIX)) for mineral in self.minerals]
        families = {name: [group for group in members if group in groups] for name, members in FAMILIES.items()}
        families = {name: members for name, members in families.items() if members and self.heads == "assemblage"}
        return Outputs(self.heads, list(self.minerals), groups, self.temperature, families)

    @property
    def labels(self) -> list[str]:
        """What is taken from the library."""
        return [*self.minerals, *(NO_MINERAL if self.heads == "assemblage" else ())]

    def adding(self, minerals: Iterable[str]) -> "Recipe":
        """The recipe with these minerals too. They are what the user came for, and so are as common as any."""
        added = dict.fromkeys(sorted(set(map(plain_name, minerals))), max(self.minerals.values()))
        recipe = replace(self, minerals=self.minerals | added)
        check_mineral_names(recipe.minerals)
        return recipe

    def within(self, low_nm: float, high_nm: float) -> "Recipe":
        """The recipe, blind to whatever lies outside this range."""
        old = self.preprocessing
        grid_nm = old.grid_nm[(old.grid_nm >= low_nm) & (old.grid_nm <= high_nm)]
        if not grid_nm.size or grid_nm[0] > old.needed_low_nm or grid_nm[-1] < old.needed_high_nm:
            needed = f"{old.needed_low_nm:g}-{old.needed_high_nm:g} nm"
            raise InputError(f"the recipe needs {needed}, and only {low_nm:.0f}-{high_nm:.0f} nm is measured")
        return replace(self, preprocessing=replace(old, low_nm=float(grid_nm[0]), high_nm=float(grid_nm[-1])))


def check_mineral_names(minerals: Iterable[str]) -> None:
    for name in minerals:
        if not (0 < len(name) <= _LONGEST_MINERAL_NAME and name.isprintable()) or set(name) & set("+,;&/"):
            raise InputError(f"{name!r:.50} is not one mineral's name, of at most {_LONGEST_MINERAL_NAME} characters")
        if name in map(plain_name, NO_MINERAL) or is_only_a_group(name):
            raise InputError(f"{name!r} is the name of a group or of a decline, and cannot be a mineral's")
        if usual_label(name) == "featureless":
            raise InputError(f"{name} has no band of its own from 1000 to 2500 nm, so barren rock would get its name")
