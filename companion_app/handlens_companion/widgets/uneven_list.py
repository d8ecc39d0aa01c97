"""A scrolling list whose rows are each as tall as their words need."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate

from handlens_companion.widgets.lists import RowList
from handlens_companion.widgets.paint import Area


class UnevenList(RowList):
    def __init__(self, paint_row: Callable[[int, Area], None], row_tapped: Callable[[int], object]) -> None:
        self._tops = [0]  # of each row and of the end, in pixels below the first row's top
        super().__init__(52, paint_row, row_tapped)

    def show_rows(self, heights: Iterable[float]) -> None:
        offset, self._tops = self._offset, [0, *accumulate(map(round, heights))]
        self.data = [{}] * (len(self._tops) - 1)
        self.layout_manager.height = self._tops[-1]
        self._scroll_to(offset)
        self.redraw()

    @property
    def rows_in_view(self) -> range:
        end = bisect_left(self._tops, self._offset + self.height)
        return range(bisect_right(self._tops, self._offset) - 1, min(len(self._tops) - 1, end))

    def row_area(self, index: int) -> Area:
        top, base = self._tops[index : index + 2]
        return Area(0, self._tops[-1] - base, self.width, base - top)

    def bring_into_view(self, index: int) -> None:
        self._scroll_to(min(max(self._offset, self._tops[index + 1] - self.height), self._tops[index]))

    @property
    def _travel(self) -> float:
        return float(max(0, self._tops[-1] - self.height))

    @property
    def _has_handle(self) -> bool:
        return False  # it would narrow the rows, and so change their heights
