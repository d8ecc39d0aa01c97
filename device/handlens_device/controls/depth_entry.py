"""Asking for a depth: one nearby takes a press for each step, and any other is dialled."""

from contextlib import suppress

from handlens_device.controls.dialogues import CancelledError, Dialogue, choose, enter_depth_mm
from handlens_device.fieldwork.progress import metres

ANOTHER_DEPTH = "Another depth"
_STEPS_EACH_WAY = 20


def choose_depth_mm(title: str, depth_mm: int, step_mm: int, *, least_mm: int = 0) -> Dialogue[int]:
    """Ask for a depth from a list of those around `depth_mm`, whose own place leads to the digits."""
    nearby_mm = (depth_mm + steps * step_mm for steps in range(-_STEPS_EACH_WAY, _STEPS_EACH_WAY + 1))
    depths_mm = [each_mm for each_mm in nearby_mm if each_mm >= least_mm or each_mm == depth_mm]
    here = depths_mm.index(depth_mm)
    labels = [ANOTHER_DEPTH if each_mm == depth_mm else metres(each_mm) for each_mm in depths_mm]
    while (chosen := (yield from choose(title, labels, here, counts=False))) == here:
        with suppress(CancelledError):
            return (yield from enter_depth_mm(title, depth_mm, least_mm=least_mm))
    return depths_mm[chosen]
