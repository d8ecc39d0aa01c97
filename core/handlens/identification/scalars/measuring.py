"""All the indices of many scans."""

from collections import defaultdict
from collections.abc import Sequence

from handlens.identification.composition import SERIES_OF
from handlens.identification.findings import Scalars
from handlens.identification.scalars.bands import add_band
from handlens.identification.scalars.found import Rock
from handlens.identification.scalars.kaolin import add_kaolin_indices
from handlens.identification.scalars.maturity import add_maturity
from handlens.identification.scalars.owners import Owner, Owners
from handlens.identification.scalars.readings import Scans
from handlens.identification.scalars.water import add_water

_INDICES_OF_GROUP = {"kaolin": add_kaolin_indices, "white mica": add_maturity}


def measure_scalars(rocks: Sequence[Rock], scans: Scans) -> list[Scalars]:
    """The indices of each rock, from its row of the scans. Each rock has minerals, whose order its indices keep."""
    owners = [Owner(row, rock, mineral) for row, rock in enumerate(rocks) for mineral in rock.minerals]
    by_band: dict[str, list[Owner]] = defaultdict(list)
    for owner in owners:
        for band in owner.mineral.bands:
            by_band[band].append(owner)
    for band in sorted(by_band):
        add_band(band, Owners(by_band[band], scans))
    for group, add_indices in _INDICES_OF_GROUP.items():
        if members := [owner for owner in owners if owner.mineral.group == group]:
            add_indices(Owners(members, scans))
    scalars: list[Scalars] = []
    for owner in owners:
        _add_class(owner)
        if owner.row == len(scalars):
            scalars.append(owner.scalars)
        else:
            scalars[-1].update(owner.scalars)
    add_water(scalars, rocks, scans)
    return scalars


def _add_class(owner: Owner) -> None:
    if series := SERIES_OF.get(owner.mineral.group):
        if reason := owner.why_not_its_own(series.index.removesuffix("W")):
            owner.scalars.withhold(reason, series.key)
        else:
            series.classify(owner.scalars, owner.mineral.member)
