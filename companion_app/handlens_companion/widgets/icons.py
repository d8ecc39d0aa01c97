"""The app's logo, and its icons in a subset of the Lucide font (lucide-static 1.99.0; see lucide-licence.md).

To add one, cut the subset again with fontTools. Delete the full font's GSUB table first, which it cannot read.
Open it with recalcBBoxes=False, or every icon moves left.
"""

from pathlib import Path

FONT, LOGO = (str(Path(__file__).with_name(name)) for name in ("lucide.ttf", "logo.png"))
GLYPHS = {
    "back": "\ue048", "camera": "\ue064", "close": "\ue1b2", "discard": "\ue18d", "down": "\ue06d",
    "edit": "\ue1f9", "export": "\ue19e", "file": "\ue0cc", "fit": "\ue112", "folder": "\ue0d7",
    "grid": "\ue4ff", "handheld": "\ue0d3", "help": "\ue082", "hole": "\ue525", "info": "\ue0f9",
    "layers": "\ue529", "link": "\ue1ae", "list": "\ue106", "live": "\ue1db", "map": "\ue111",
    "minus": "\ue11c", "more": "\ue0b6", "open": "\ue247", "person": "\ue19f", "picture": "\ue0f6",
    "plus": "\ue13d", "right": "\ue06f", "ruler": "\ue14b", "search": "\ue151", "sync": "\ue145",
    "tag": "\ue17f", "tick": "\ue06c", "undo": "\ue2a1", "up": "\ue070", "warning": "\ue193",
    "wave": "\ue038", "white": "\ue09d",
}  # fmt: skip
