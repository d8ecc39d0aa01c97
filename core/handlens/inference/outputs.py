"""What each of a network's logits means, and the chances that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from handlens.arrays import Floats, Ints

# What can dominate a spectrum apart from a known mineral. Each is also the status of a declined answer.
NO_MINERAL = ("featureless", "plant", "plastic", "not_in_library")
# A class such as "other carbonate" stands for the members of a group that the model cannot name.
UNNAMED_PREFIX = "other "


@dataclass(frozen=True, eq=False)
class Chances:
    """What the network makes of n spectra, as chances. `kinds` are the groups, then NO_MINERAL."""

    dominant: Floats  # (n, kinds), summing to 1
    present: Floats  # (n, kinds), each on its own
    share: Floats  # (n, kinds): the spectral share, summing to 1
    within_group: Floats  # (n, minerals), summing to 1 in each group
    wet: Floats  # (n,)
    families: Floats  # (n, families): that any of its groups is present


@dataclass(frozen=True)
class Outputs:
    """The classes of a network, and the layout of its logits. With heads "dominant", there is one logit per mineral.

    With heads "assemblage", there are blocks for the dominant kind, each kind's presence, each kind's share, the
    mineral within each group, one logit for wetness, and each family's presence.
    """

    heads: str
    minerals: Sequence[str]
    groups: Sequence[str]  # of each mineral
    temperature: float = 1.0  # divides the logits, so that confidence holds on new specimens
    families: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the groups of each
    ceilings: Mapping[str, float] = field(default_factory=dict)  # the highest confidence that a name may be given

    def __post_init__(self) -> None:
        if self.heads not in ("dominant", "assemblage"):
            raise ValueError("the heads must be 'dominant' or 'assemblage'")
        if len(self.minerals) != len(self.groups) or not self.minerals or not self.temperature > 0:
            raise ValueError("each mineral needs a group, and the temperature must be above zero")
        if not all(groups and set(groups) <= set(self.groups) for groups in dict(self.families).values()):
            raise ValueError("a family must consist of the model's groups")
        if not all(0 < ceiling <= 1 for ceiling in dict(self.ceilings).values()):
            raise ValueError("a ceiling must be above 0, and at most 1")

    @cached_property
    def kinds(self) -> list[str]:
        return [*dict.fromkeys(self.groups), *NO_MINERAL]

    @cached_property
    def membership(self) -> Floats:
        """(minerals, kinds): 1 where the mineral belongs to the group."""
        return np.array([[group == kind for kind in self.kinds] for group in self.groups], float)

    @cached_property
    def family_membership(self) -> Floats:
        """(kinds, families): 1 where the group belongs to the family."""
        return np.array([[kind in groups for groups in self.families.values()] for kind in self.kinds], float)

    @cached_property
    def blocks(self) -> dict[str, slice]:
        if self.heads == "dominant":
            return {"dominant": slice(0, len(self.minerals))}
        kinds = len(self.kinds)
        sizes = {"dominant": kinds, "present": kinds, "share": kinds, "within_group": len(self.minerals), "wet": 1}
        sizes["families"] = len(self.families)
        ends = np.cumsum(list(sizes.values())).tolist()
        return {name: slice(end - size, end) for (name, size), end in zip(sizes.items(), ends, strict=True)}

    @property
    def size(self) -> int:
        return int(max(block.stop for block in self.blocks.values()))

    def chances(self, logits: Floats) -> Chances:
        """The softmax or sigmoid of each block of (n, size) logits."""
        odds = np.exp(logits / self.temperature)
        if self.heads == "dominant":
            dominant = _normalised(odds @ self.membership)
            return Chances(dominant, dominant, dominant, self._within_groups(odds), np.zeros(len(odds)), odds[:, :0])
        blocks, sigmoid = self.blocks, odds / (1 + odds)
        return Chances(
            dominant=_normalised(odds[:, blocks["dominant"]]),
            present=sigmoid[:, blocks["present"]],
            share=_normalised(np.exp(logits[:, blocks["share"]])),  # a share is no confidence, and is not tempered
            within_group=self._within_groups(odds[:, blocks["within_group"]]),
            wet=sigmoid[:, blocks["wet"].start],
            families=sigmoid[:, blocks["families"]],
        )

    def scores(self, chances: Chances) -> Floats:
        """(n, minerals): the chance that each is the dominant one."""
        return chances.dominant[:, self._group_places] * chances.within_group

    @cached_property
    def _group_places(self) -> Ints:
        return np.array([self.kinds.index(group) for group in self.groups])

    def _within_groups(self, odds: Floats) -> Floats:
        return odds / (odds @ self.membership)[:, self._group_places]


def _normalised(odds: Floats) -> Floats:
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares
