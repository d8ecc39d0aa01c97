"""What is kept beside a hole on this tablet alone: photographs, assays, the geologist's log, and how it is viewed.

Each is a JSON file that never changes, in a folder named by the id of one of the hole's scans. So it stays with the
rock when the hole is renamed or joined, as contacts do.
"""

import json
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import cattrs

from handlens.errors import InputError
from handlens.files import whole_file, whole_text_file
from handlens.holes.codes import UnitCode
from handlens.holes.logged import AssayColumn, LoggedUnit
from handlens.store import hole_work
from handlens.store.hole_work import HoleKey
from handlens.store.scans import ScanStore

FORMAT_VERSION = 1
_JPEG_QUALITY = 88
_CODES = "codes"  # the folder of the list that serves every hole


@dataclass(frozen=True)
class TrayPhoto:
    edges_m: list[list[float]]  # for each of its strips, which are JPEG files beside it

    @property
    def depths_m(self) -> tuple[float, float]:
        return self.edges_m[0][0], self.edges_m[-1][-1]


@dataclass(frozen=True)
class AssayTable:
    columns: list[AssayColumn]

    @property
    def depths_m(self) -> tuple[float, float]:
        assays = [assay for column in self.columns for assay in column.assays]
        return min(one.from_m for one in assays), max(one.to_m for one in assays)


@dataclass(frozen=True)
class OwnLog:
    units: list[LoggedUnit]


@dataclass(frozen=True)
class CodeList:
    codes: list[UnitCode]


@dataclass(frozen=True)
class View:
    """The tracks that were chosen, or None for the usual ones, and the hole that is shown alongside."""

    tracks: list[str] | None = None
    passed_over: list[str] = field(default_factory=list)  # so that only what is attached later joins `tracks` unasked
    neighbour: str | None = None  # the id of one of its scans


@dataclass(frozen=True)
class Unreadable:
    problem: str


Content = TrayPhoto | AssayTable | OwnLog | CodeList | View | Unreadable
Kind = TypeVar("Kind", bound=Content)
_KINDS: dict[str, type[Content]] = {
    "photo": TrayPhoto,
    "assays": AssayTable,
    "log": OwnLog,
    "codes": CodeList,
    "view": View,
}


@dataclass(frozen=True, eq=False)
class Attachment:
    file: Path
    source: str  # the name of the file that it was read from
    content: Content

    def picture(self, number: int) -> Path:
        return self.file.with_name(f"{self.file.stem}-{number}.jpg")

    def remove(self) -> None:
        for file in (self.file, *self.file.parent.glob(f"{self.file.stem}-*.jpg")):
            file.unlink(missing_ok=True)


def attachments_of(store: ScanStore, hole: HoleKey) -> list[Attachment]:
    """What is attached to a hole, oldest first."""
    root = _root(store)
    with store.reading() as connection:
        scan_ids = hole_work.scans_among(connection, hole, [folder.name for folder in root.glob("*")])
    return _read_all(root / scan_id for scan_id in scan_ids)


def code_lists(store: ScanStore) -> list[Attachment]:
    return _read_all([_root(store) / _CODES])


def contents(attachments: Iterable[Attachment], kind: type[Kind]) -> list[Kind]:
    return [one.content for one in attachments if isinstance(one.content, kind)]


def attach(
    store: ScanStore, hole: HoleKey, source: str, content: Content, depth_m: float, pictures: Sequence[Any] = ()
) -> None:
    """Keep something with the scan nearest to a depth. A hole has one log and one view, and one of each other file."""
    replaced = [one for one in attachments_of(store, hole) if _gives_way(one, source, content)]
    with store.reading() as connection:
        scan_id = hole_work.nearest_scan(connection, hole, depth_m)
    _write(_root(store) / scan_id, source, content, pictures, replaced)


def move_attachments(store: ScanStore, scan_id: str, heir_id: str) -> None:
    """Keep with another scan what is kept with this one. It is copied first, so that a power cut loses nothing."""
    if (folder := _root(store) / scan_id).is_dir():
        shutil.copytree(folder, folder.with_name(heir_id), dirs_exist_ok=True)
        shutil.rmtree(folder)


def keep_code_list(store: ScanStore, source: str, codes: list[UnitCode]) -> None:
    _write(_root(store) / _CODES, source, CodeList(codes), (), code_lists(store))


def _gives_way(old: Attachment, source: str, new: Content) -> bool:
    if isinstance(old.content, TrayPhoto) and isinstance(new, TrayPhoto):
        # Cameras reuse names, so a photograph replaces only one of its own depths.
        same_name = old.source == source
        return old.content.depths_m == new.depths_m or (same_name and _overlap(old.content.depths_m, new.depths_m))
    if isinstance(old.content, AssayTable) and isinstance(new, AssayTable):
        # So do laboratories, whose next batch is of other depths.
        return old.source == source and _overlap(old.content.depths_m, new.depths_m)
    return type(old.content) is type(new)


def _overlap(one_m: tuple[float, float], other_m: tuple[float, float]) -> bool:
    return one_m == other_m or (one_m[0] < other_m[1] and other_m[0] < one_m[1])


def _root(store: ScanStore) -> Path:
    return store.path.with_name("attachments")


def _write(folder: Path, source: str, content: Content, pictures: Sequence[Any], replaced: list[Attachment]) -> None:
    """Write the record after its pictures and before removing what it replaces, so that a power cut loses nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    # A tablet's clock may step back, and the newest must still sort last.
    number = max([time.time_ns(), *(int(one.file.stem) + 1 for one in replaced)])
    new = Attachment(folder / f"{number:020}.json", source, content)
    for place, picture in enumerate(pictures):
        with whole_file(new.picture(place)) as unfinished:
            picture.save(unfinished, "JPEG", quality=_JPEG_QUALITY)
    kind = next(name for name, kind in _KINDS.items() if isinstance(content, kind))
    with whole_text_file(new.file) as file:
        json.dump({"format": FORMAT_VERSION, "kind": kind, "source": source, **cattrs.unstructure(content)}, file)
    for old in replaced:
        old.remove()


def _read_all(folders: Iterable[Path]) -> list[Attachment]:
    files = (file for folder in folders for file in folder.glob("*.json") if file.stem.isdecimal())
    return [_read(file) for file in sorted(files, key=lambda file: int(file.stem))]


@lru_cache(maxsize=1000)
def _read(file: Path) -> Attachment:
    source = file.name
    try:
        saved = json.loads(file.read_text("utf-8"))
        source = str(saved["source"])
        if saved["format"] != FORMAT_VERSION:
            raise InputError("it was attached by a later Handlens: update this one")
        return Attachment(file, source, cattrs.structure(saved, _KINDS[saved["kind"]]))
    except InputError as error:
        return Attachment(file, source, Unreadable(str(error)))
    except (KeyError, TypeError, ValueError, cattrs.BaseValidationError):
        return Attachment(file, source, Unreadable("its copy is damaged: remove it and attach it again"))
