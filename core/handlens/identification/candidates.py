"""Narrowing the minerals that may be named, by a deposit preset or a user's own list."""

import difflib
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from handlens.arrays import Bools
from handlens.errors import InputError
from handlens.identification.minerals import FAMILIES, GROUPS, RARE_EARTHS
from handlens.inference.model import Model
from handlens.inference.outputs import NO_MINERAL, UNNAMED_PREFIX, Chances, Outputs
from handlens.simulation.band_table import materials

# A mineral off the list is taken to be this much less likely than usual. It is never named, but it still
# competes, so that a clear spectrum of it is declined and not forced onto its nearest neighbour on the list.
_ODDS_OFF_THE_LIST = 0.25


@cache
def presets() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True, eq=False)
class Candidates:
    mask: Bools  # over the model's minerals
    rare_earths: bool  # which a rule finds, with any model


def choose_candidates(outputs: Outputs, preset: str | None, names: Iterable[str] | None) -> Candidates | None:
    """The minerals that may be named: those in the preset or among the names, which may be groups. None means all.

    A preset's mineral that the model lacks is passed over, and a user's is an error: it may be a typing mistake.
    """
    if preset is None and names is None:
        return None
    wanted = {
        plain for name in (names.split(",") if isinstance(names, str) else names or ()) if (plain := plain_name(name))
    }
    known = _known_to(outputs) if wanted else []
    for name in sorted(wanted - set(known)):
        nearest = difflib.get_close_matches(name, known, 1, 0.8)
        hint = f"did you mean {nearest[0]}?" if nearest else f"it knows {', '.join(known)}"
        raise InputError(f"the model does not know {name!r}; {hint}")
    if preset is not None:
        wanted |= set(presets()[preset_named(preset)])
    if not wanted:
        raise InputError("the list of minerals is empty")
    wanted |= {group for family in wanted & FAMILIES.keys() for group in FAMILIES[family]}
    mask = [name in wanted or group in wanted for name, group in zip(outputs.minerals, outputs.groups, strict=True)]
    return Candidates(np.array(mask), RARE_EARTHS in wanted)


def preset_named(name: str) -> str:
    """The preset's key in `presets`, however it was typed."""
    if plain_name(name) not in presets():
        raise InputError(f"no preset is named {name!r}; choose from {', '.join(presets())}")
    return plain_name(name)


def known_names(model: Model | None) -> set[str]:
    """Every mineral, group and family that a user's rules or indices may name."""
    known = {*materials(), *GROUPS, *FAMILIES, RARE_EARTHS, *chain(*GROUPS.values(), *presets().values())}
    return known.union(model.bundle.outputs.minerals if model else ())


def _known_to(outputs: Outputs) -> list[str]:
    known = {*outputs.groups, *(name for name in outputs.minerals if not name.startswith(UNNAMED_PREFIX))}
    known |= {family for family, groups in FAMILIES.items() if known.intersection(groups)}
    return sorted(known | {RARE_EARTHS} if outputs.heads == "assemblage" else known)


def favouring(chances: Chances, outputs: Outputs, candidates: Bools) -> Chances:
    """Reweigh the chances by Bayes' rule. Presence is left alone: a list is no evidence that a mineral is there."""
    members = chances.within_group * np.where(candidates, 1, _ODDS_OFF_THE_LIST)
    group_weight = members @ outputs.membership
    group_weight[:, -len(NO_MINERAL) :] = 1
    dominant = chances.dominant * group_weight
    within_group = members / (group_weight @ outputs.membership.T)
    return replace(chances, dominant=dominant / dominant.sum(axis=1, keepdims=True), within_group=within_group)


def plain_name(name: str) -> str:
    return " ".join(name.lower().replace("-", " ").replace("_", " ").split())
