"""Colours and sizes. Text is dark on white for sunlight, with a contrast of at least 7 to 1 on its ground."""

from typing import NamedTuple

INK, MUTED, OUTLINE, RULE, GRID = "#101A20", "#404E57", "#7C8A93", "#C5CCD0", "#E6EAEC"
WHITE, PAPER = "#FFFFFF", "#F0EEE9"
NAVY, NAVY_LIGHT, MIST = "#0D2735", "#1F4458", "#C3D3DB"
ACCENT, TINT, AMBER, DARK_AMBER = "#00506E", "#DDEEF5", "#FFB81C", "#C98A00"


class Colours(NamedTuple):
    ink: str
    ground: str


PLAIN = Colours(MUTED, GRID)
INFO = Colours(ACCENT, TINT)
GOOD = Colours("#07512E", "#DBF2E4")
WARN = Colours("#653C00", "#FFEFC5")
BAD = Colours("#8C1606", "#FDE6E1")

# In density-independent pixels.
TOUCH = 48
GAP, MARGIN, RADIUS = 8, 12, 10
SMALL, BODY, LARGE, TITLE, HUGE = 13, 16, 19, 23, 30
