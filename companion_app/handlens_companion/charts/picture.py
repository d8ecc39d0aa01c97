"""A strip log as a PNG, drawn by the same code as on the screen."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from kivy import graphics
from kivy.core.image.img_sdl2 import ImageLoaderSDL2
from kivy.metrics import dp

from handlens.files import whole_file
from handlens.holes.describing.report import describe_hole
from handlens_companion.charts.strip_log import StripLog
from handlens_companion.widgets import paint, theme
from handlens_companion.work.holes import Sheet

_WIDTH_DP, _TRACK_DP, _SAMPLE_DP, _LOWEST_DP = 1400, 70, 7, 1000
_LARGEST_TEXTURE = 4096  # pixels, on tablets of the last ten years


@dataclass(frozen=True)
class Picture:
    size: tuple[int, int]
    rgba: bytes

    def save(self, path: Path) -> None:
        """Write it as a PNG, on any thread."""
        with whole_file(path) as unfinished:
            unfinished.touch()  # SDL reports no failure of its own
            ImageLoaderSDL2.save(str(unfinished), *self.size, "rgba", self.rgba, True, "png")
            if not unfinished.read_bytes().endswith(b"IEND\xaeB`\x82"):
                raise OSError(0, "The picture was cut short: is the disk full?")


def strip_log_picture(sheet: Sheet) -> Picture:
    """Draw the whole hole off the screen. Call it on the interface's thread."""
    size_dp = (
        max(_WIDTH_DP, _TRACK_DP * sum(track.width for track in (*sheet.shown.values(), *sheet.domains))),
        max(_LOWEST_DP, _SAMPLE_DP * len(sheet.hole)),
    )
    width, height = np.minimum([dp(side) for side in size_dp], _LARGEST_TEXTURE).astype(int).tolist()
    chart = StripLog(pos=(dp(24), dp(20)), size=(width - dp(48), height - dp(104)))
    chart.show(sheet)
    page = graphics.Fbo(size=(width, height), with_stencilbuffer=True)
    with page:
        graphics.ClearColor(1, 1, 1, 1)
        graphics.ClearBuffers(clear_stencil=True)
        title = describe_hole(sheet.log) if sheet.log else sheet.hole.name + " (simulated)" * sheet.hole.simulated
        paint.text(title, dp(24), height - dp(32), theme.TITLE, bold=True, width=chart.width)
        key = "Solid contacts are the geologist's, and dashed ones only proposed. Amber marks a depth to rescan."
        paint.text(key, dp(24), height - dp(60), theme.BODY - 1, theme.MUTED)
        chart.paint()
    page.draw()
    return Picture((width, height), page.pixels)
