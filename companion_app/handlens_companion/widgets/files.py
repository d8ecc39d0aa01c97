"""A dialog for finding files and folders with a finger. Kivy's own has rows too small to touch."""

import os
import re
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import ClassVar, NamedTuple

from kivy.metrics import dp

from handlens.text import folded
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.controls import PushButton, icon_button
from handlens_companion.widgets.dialogs import HAS_KEYS, Chooser, Dialog, Option
from handlens_companion.widgets.fields import Field
from handlens_companion.widgets.layout import Column, Row, Text, remark
from handlens_companion.widgets.lists import RowList, two_lines
from handlens_companion.widgets.paint import Area
from handlens_companion.wording import counted, drawable, file_size, moment

_ROW_DP = 52
_DIGITS = re.compile(r"\d+")


class Listed(NamedTuple):
    path: Path
    is_folder: bool


class FileChooser(Dialog):
    """Pick a file, or with `several`, any number in one folder. `chosen` is given a list of paths either way.

    With `folders`, the folder in view can be chosen whole. `suffixes`, in lower case, are those of the files to list;
    a file of another kind can still be typed. It opens in the folder where the last choice was made.
    """

    last_folder: ClassVar[Path | None] = None

    def __init__(
        self,
        title: str,
        chosen: Callable[[list[Path]], object],
        suffixes: Collection[str] = (),
        *,
        several: bool = False,
        folders: bool = False,
        explanation: str = "",
    ) -> None:
        self._chosen, self._suffixes, self._several, self._folders = chosen, tuple(suffixes), several, folders
        self.folder, self.shown, self._listed, self._picked = Path.home(), list[Listed](), list[Listed](), list[Path]()
        self.list = RowList(_ROW_DP, self._paint_row, self._tapped)
        self._where = Text("", theme.BODY, bold=True, one_line=True, cut="left")
        self._typed = Field("Name or path", hint="Part of a name, or a whole path", icon="search")
        self._typed.input.bind(text=lambda *_: self._narrow())
        self._up = icon_button("Up a folder", "up", lambda: self.show_folder(self.folder.parent))
        self._all = PushButton("All", self._pick_all, "tick", size_dp=theme.BODY - 1)
        self._contents = Column(fit=False)
        super().__init__(
            title,
            explanation and remark(explanation),
            Row(self._up, self._where, PushButton("Places", self._choose_place, menu=True, size_dp=theme.BODY - 1)),
            Row(self._typed, several and self._all),
            self._contents,
            confirm=("Open", lambda _: self._finish(self._picked or [self.folder])) if several or folders else None,
            focus=HAS_KEYS,
            scrolls=False,
            width_dp=680,
            height_dp=900,
        )
        last = FileChooser.last_folder
        self.show_folder(last if last and os.path.isdir(last) else Path.home())  # noqa: PTH112, which never raises

    def show_folder(self, folder: Path) -> None:
        try:
            self._listed = _listing(folder, self._suffixes)
        except OSError as error:
            self.fail(f"cannot open {drawable(folder)}: {str(error.strerror).lower()}")
            return
        self.folder, self._picked, self._typed.input.text = folder, [], ""
        self._where.text, self._up.disabled = drawable(folder), folder.parent == folder
        self._narrow()

    def enter(self) -> None:
        """Take the path that was typed, or the only name that it leaves."""
        words = self._typed.value.strip('"')  # Windows copies a path in quotes
        path = Path(os.path.normpath(self.folder / os.path.expanduser(words)))  # noqa: PTH111, which never raises
        if not words:
            self.confirm()
        elif os.path.exists(path):  # noqa: PTH110
            self._take(Listed(path, path.is_dir()))
        elif len(self.shown) == 1:
            self._take(self.shown[0])
        else:
            self.fail("tap one of these" if self.shown else f"there is no {drawable(path)}")

    def fail(self, problem: object) -> None:
        super().fail(problem)
        self._show_picked()

    def back_out(self) -> None:
        self.close()

    def _narrow(self) -> None:
        words = folded(self._typed.value)
        self.shown = [one for one in self._listed if words in folded(one.path.name)]
        self.list.show(len(self.shown), from_top=True)
        kinds = f" that ends in {', '.join(self._suffixes)}" if self._suffixes else ""
        nothing = "No name here has that. Enter opens a path." if words else f"This folder has no file{kinds}."
        self._contents.show(*([self.list] if self.shown else [remark(nothing), Row(fit=False)]))
        self.clear_problem()
        self._show_picked()

    def _show_picked(self) -> None:
        self._all.disabled = all(one.is_folder for one in self.shown)
        if self.button:
            unpicked = "Open this folder" if self._folders else "Open"
            self.button.change(f"Open {counted(len(self._picked), 'file')}" if self._picked else unpicked)
            # A stray Enter must not read everything that the user has.
            is_whole_home = Path.home().is_relative_to(self.folder)
            self.button.disabled = not (self._picked or (self._folders and not is_whole_home))
        self.list.redraw()

    def _tapped(self, place: int) -> None:
        one = self.shown[place]
        if one.is_folder or not self._several:
            self._take(one)
        else:
            self._picked.remove(one.path) if one.path in self._picked else self._picked.append(one.path)
            self._show_picked()
        if HAS_KEYS:
            self._typed.take_keys()

    def _pick_all(self) -> None:
        files = [one.path for one in self.shown if not one.is_folder]
        self._picked = [] if self._picked == files else files
        self._show_picked()

    def _take(self, one: Listed) -> None:
        if one.is_folder:
            self.show_folder(one.path)
        else:
            self.folder = one.path.parent
            self._finish([one.path])

    def _finish(self, paths: list[Path]) -> None:
        FileChooser.last_folder = self.folder
        self.close()
        self._chosen(paths)

    def _choose_place(self) -> None:
        Chooser("Places", [Option(path, title, drawable(path)) for path, title in _places().items()], self.show_folder)

    def _paint_row(self, place: int, area: Area) -> None:
        (path, is_folder), y, detail = self.shown[place], area.centre[1], ""
        if path in self._picked:
            paint.fill(area.inset(0, 2, 0, 1), theme.TINT, 8)
        if is_folder or path in self._picked:
            paint.icon("right" if is_folder else "tick", area.right - dp(24), y, theme.ACCENT)
        if not is_folder:
            with suppress(OSError):  # opening it says what is wrong
                status = path.stat()
                detail = f"{moment(datetime.fromtimestamp(status.st_mtime))} · {file_size(status.st_size)}"
        paint.icon("folder" if is_folder else "file", area.x + dp(22), y, theme.ACCENT if is_folder else theme.MUTED)
        two_lines(area, area.x + dp(48), area.right - dp(44), drawable(path.name), detail)


def _listing(folder: Path, suffixes: tuple[str, ...]) -> list[Listed]:
    """The folders and then the files, with tray2 before tray10, and without hidden ones."""
    with os.scandir(folder) as entries:
        found = [Listed(Path(entry), os.path.isdir(entry)) for entry in entries if entry.name[0] not in ".~$"]  # noqa: PTH112
    wanted = (one for one in found if one.is_folder or one.path.name.lower().endswith(suffixes or ""))
    return sorted(wanted, key=lambda one: (not one.is_folder, _in_order(one.path.name)))


def _in_order(name: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), folded(name))


def _places() -> dict[Path, str]:
    """The user's usual folders, and any drives and memory cards, with their names."""
    home = Path.home()
    if sys.platform == "win32":
        drives = [Path(drive) for drive in os.listdrives()]
    else:
        mounts = (f"media/{home.name}/*", f"run/media/{home.name}/*", "mnt/*", "Volumes/*", "sdcard")
        drives = [drive for pattern in mounts for drive in sorted(Path("/").glob(pattern))]
    usual = [home / name for name in ("Desktop", "Documents", "Downloads")]
    found = {path: drawable(path.name or path) for path in (*usual, *drives) if os.path.isdir(path)}  # noqa: PTH112
    return {home: "Home", **found, Path(home.anchor): "This computer"}
