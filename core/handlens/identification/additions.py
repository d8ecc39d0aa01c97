"""Adding to the network's verdict what rules find in the spectrum itself: iron oxide and rare earths."""

from collections.abc import Callable
from dataclasses import replace

from handlens.identification import iron, rare_earths, wording
from handlens.identification.decision import Verdict
from handlens.identification.findings import MOST_MINERALS, Mineral
from handlens.identification.minerals import RARE_EARTHS, group_of

_OTHER_MATTER = ("plant", "plastic", "not_in_library")


def add_iron_oxide(verdict: Verdict, seen: iron.Iron, likeliest: str, may_name: Callable[[str], bool]) -> None:
    """Name, add or withdraw iron oxide in the verdict.

    `likeliest` is the network's best guess, which may explain the band even where it is not shown.
    """
    # The network does not see the ferric band, which no leaf or wood has, and takes a hydrous oxide's water for theirs.
    if verdict.status == "plant" and group_of(likeliest) == iron.GROUP and seen.is_deep and seen.is_oxide(()):
        verdict.status = "featureless"
    # Paint and unknown minerals have ferric bands of their own.
    if verdict.status in _OTHER_MATTER and not verdict.off_list_group:
        return
    shown = next((mineral for mineral in verdict.minerals if mineral.group == iron.GROUP), None)
    beside = {label for mineral in verdict.minerals for label in (mineral.name, mineral.group) if label}
    if verdict.status != "featureless":
        beside |= {likeliest, group_of(likeliest), verdict.off_list_group or likeliest}
    if shown is None:
        has_room = len(verdict.minerals) < MOST_MINERALS or seen.is_deep
        if has_room and seen.is_oxide(beside):
            _add(verdict, seen.mineral(may_name, None))
    elif not seen.has_band:
        verdict.minerals.remove(shown)
        if rest := sum(mineral.share or 0 for mineral in verdict.minerals):
            verdict.minerals = [replace(m, share=m.share and round(m.share / rest, 2)) for m in verdict.minerals]
        verdict.status = "identified" if verdict.minerals else "featureless"
    elif seen.is_oxide(()):
        verdict.minerals[verdict.minerals.index(shown)] = seen.mineral(may_name, shown.share)


def add_rare_earths(verdict: Verdict, *, listed: bool) -> None:
    """Put rare earths in the verdict, whatever the network made of their host."""
    if listed:
        _add(verdict, Mineral(None, RARE_EARTHS, rare_earths.CONFIDENCE))
    elif verdict.minerals:
        _flag(verdict, "off_list")
        verdict.notes.append(wording.off_list_note(RARE_EARTHS))
    else:
        verdict.status, verdict.off_list_group = "not_in_library", RARE_EARTHS


def _add(verdict: Verdict, mineral: Mineral) -> None:
    """Add a mineral to the verdict.

    The reason for a decline stays, as a flag or a note. A full list gives up the network's weakest mineral.
    """
    if verdict.status == "ambiguous":
        verdict.notes.append(wording.AMBIGUOUS_NOTE)
    if verdict.off_list_group:
        _flag(verdict, "off_list")
        verdict.notes.append(wording.off_list_note(verdict.off_list_group))
    elif verdict.status in _OTHER_MATTER:
        _flag(verdict, verdict.status)
    if len(verdict.minerals) == MOST_MINERALS:
        # Iron oxide is everywhere, and says least.
        weakest = max(reversed(verdict.minerals[1:]), key=lambda shown: shown.group == iron.GROUP)
        verdict.minerals.remove(weakest)
        verdict.hidden.append(weakest)
        verdict.notes.append(wording.crowded_out_note(weakest.name or weakest.group))
    verdict.status, verdict.off_list_group = "identified", None
    verdict.minerals.append(mineral)


def _flag(verdict: Verdict, flag: str) -> None:
    if flag not in verdict.flags:
        verdict.flags.append(flag)
