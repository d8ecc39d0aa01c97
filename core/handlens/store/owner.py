"""Which handheld a store belongs to, so that a copy of it elsewhere takes no scans under that one's origin."""

import re
import uuid
from pathlib import Path

from handlens.store.scans import ScanStore

BOARD_SERIAL = Path("/sys/firmware/devicetree/base/serial-number")
# Names in a store's state.
OWNER = "owner"  # the `machine` and the `origin` of the handheld that last scanned into it
PROGRESS = "progress"  # which only a handheld's store has
RESTORED = "restored from"  # the origin of a backup, until a handheld has allowed for the scans that it may lack


def board_serial(file: Path = BOARD_SERIAL) -> str:
    """A Raspberry Pi's serial number, or nothing on another computer."""
    return re.sub(r"\W", "", file.read_text(errors="replace")) if file.exists() else ""


def machine_of(store_path: Path) -> str:
    """What tells the handheld that has this store from others: its board or, for a simulated one, its folder."""
    return board_serial() or str(store_path.resolve().parent)


def part_from_owner(store: ScanStore) -> bool:
    """Give a store that another handheld was scanning into a new origin, and say whether it was one."""
    owner = store.recall(OWNER)
    if is_anothers := bool(owner and owner["machine"] != machine_of(store.path)):
        with store.writing():
            store.become(str(uuid.uuid4()), store.last_sequence())
            store.remember(OWNER, None)
    return is_anothers
