"""Backing the store up to a USB stick, and restoring it from one."""

import os
from datetime import datetime
from itertools import count
from pathlib import Path

from handlens.errors import HandlensError, describe_error
from handlens.store.hole_names import short_origin
from handlens_device.controls.dialogues import Dialogue, choose
from handlens_device.fieldwork.keeper import Keeper
from handlens_device.screen.view import Notice, Tone, View
from handlens_device.screen.wording import sentence

_COPYING = View(Notice("Copying", "Leave the stick in", Tone.BUSY))


def back_up_to_stick(keeper: Keeper, usb_folder: Path, now: datetime) -> Dialogue[Notice]:
    """Write a new file, so that no earlier backup is at risk."""
    try:
        # A folder that is left from a stick which has gone belongs to root.
        if not (sticks := sorted(path for path in usb_folder.glob("*/") if os.access(path, os.W_OK))):
            return Notice("No stick found", "Plug in a USB stick, formatted as FAT or exFAT.", Tone.ASK)
        stick = sticks[(yield from choose("Which stick?", [path.name for path in sticks]))] if sticks[1:] else sticks[0]
        names = (f"scans-{short_origin(keeper.store.origin)}-{now:%Y%m%d}-{number}.sqlite" for number in count(1))
        out = next(stick / name for name in names if not (stick / name).exists())
        yield _COPYING
        scans = keeper.back_up(out)
    except (HandlensError, OSError) as error:
        return Notice("NOT backed up", sentence(describe_error(error)), Tone.PROBLEM)
    return Notice("Backed up", f"{scans:,} scans are in {out.name}. The stick can be pulled out.")


def restore_from_stick(keeper: Keeper, usb_folder: Path) -> Dialogue[Notice]:
    try:
        files = (path for path in usb_folder.glob("*/*.sqlite") if not path.name.startswith("."))
        if not (backups := sorted(files, key=lambda path: path.name, reverse=True)):
            return Notice("No backup found", "Plug in a USB stick with a .sqlite file at its top.", Tone.ASK)
        backup = backups[(yield from choose("Which backup?", [path.stem for path in backups]))]
        yield _COPYING
        added = keeper.restore(backup)
    except (HandlensError, OSError) as error:
        return Notice("NOT restored", sentence(describe_error(error)), Tone.PROBLEM)
    return Notice("Restored", f"{added:,} scans came back, and none was removed.")
