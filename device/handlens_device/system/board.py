"""Telling this Raspberry Pi from another that has a clone of its memory card."""

import re
from pathlib import Path

BOARD_SERIAL = Path("/sys/firmware/devicetree/base/serial-number")


def board_serial(file: Path = BOARD_SERIAL) -> str:
    """The board's serial number, or nothing on a computer that has none."""
    return re.sub(r"\W", "", file.read_text(errors="replace")) if file.exists() else ""
