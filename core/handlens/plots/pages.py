"""How a log to scale falls on upright pages. It needs no matplotlib, so a dialog can count them at once."""

import math
from dataclasses import dataclass
from typing import Self

from handlens.errors import InputError

MM_PER_INCH = 25.4
MARGIN_MM, HEAD_MM, FOOT_MM = 10, 42, 45
SCALES = (5, 10, 20, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10_000)
MOST_PAGES = 200
_PAPERS_MM = {"A4": (210, 297), "A3": (297, 420)}
_TRACKS_MM = {"A4": 200, "A3": 320}  # round, so that pages start at round depths
_WIDEST_ON_A4 = 15  # the sum of the tracks' widths


@dataclass(frozen=True)
class Pages:
    top_m: float
    base_m: float
    scale: int  # 200 for 1:200
    paper: str

    def __post_init__(self) -> None:
        if self.base_m - self.top_m > MOST_PAGES * self.page_m:
            raise InputError(f"at 1:{self.scale:,} the log would take over {MOST_PAGES} pages; choose a smaller scale")

    @classmethod
    def choices(cls, top_m: float, base_m: float, tracks_width: float) -> list[Self]:
        """The usual scales, from the largest that the limit on pages allows to the first that needs only one."""
        paper, found = "A4" if tracks_width <= _WIDEST_ON_A4 else "A3", list[Self]()
        for scale in SCALES:
            if base_m - top_m <= MOST_PAGES * scale * _TRACKS_MM[paper] / 1000:
                found.append(cls(top_m, base_m, scale, paper))
                if len(found[-1].depths_m) == 1:
                    break
        return found

    @property
    def width_mm(self) -> int:
        return _PAPERS_MM[self.paper][0]

    @property
    def height_mm(self) -> int:
        return _PAPERS_MM[self.paper][1]

    @property
    def page_m(self) -> float:
        return self.scale * _TRACKS_MM[self.paper] / 1000

    @property
    def depths_m(self) -> list[tuple[float, float]]:
        """The top and base of each page. The last is as short as the hole leaves it."""
        step_m = self.page_m / 20
        first_m = math.floor(self.top_m / step_m + 1e-6) * step_m
        tops_m = [first_m + self.page_m * n for n in range(math.ceil((self.base_m - first_m) / self.page_m - 1e-6))]
        return [(top_m, min(top_m + self.page_m, max(self.base_m, top_m + step_m))) for top_m in tops_m]
