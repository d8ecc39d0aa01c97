"""Attaching photographs of trays to a hole."""

import re
from pathlib import Path

from handlens.errors import InputError
from handlens.formats.holes.trays import TrayStrip, cut_mosaic, mosaic_of
from handlens.formats.libraries.tsg import DataSet
from handlens.formats.name_keys import rows_of_hole
from handlens.store.holes import key_of
from handlens.store.scans import ScanStore
from handlens_companion.work.attachments import TrayPhoto, attach
from handlens_companion.work.tables import check_depths


def attach_photo(store: ScanStore, hole: str, file: Path, strips: list[TrayStrip]) -> None:
    photo = TrayPhoto([strip.edges_m for strip in strips])
    middle_m = check_depths(store, hole, file, *photo.depths_m)
    attach(store, key_of(store, hole), file.name, photo, middle_m, [strip.picture for strip in strips])


def check_name(store: ScanStore, hole: str, file: Path) -> None:
    """Refuse a photograph whose name starts with another hole's, since it would replace this one's of its depths."""
    starts = [file.stem[: word.end()] for word in re.finditer(r"[^\W_]+", file.stem)]
    # The longest first, so that DH1_B is not taken for DH1. A hole named by a number would claim "12-17m.jpg".
    _check_owner(store, hole, file, [start for start in reversed(starts) if any(map(str.isalpha, start))])


def _check_owner(store: ScanStore, hole: str, file: Path, names: list[str]) -> None:
    """Refuse a file if the first of these names that any hole has is not this hole's."""
    holes = store.hole_names()
    named = ([one for one in holes if rows_of_hole([name], one, must_have=False)] for name in names)
    if (owners := next(filter(None, named), None)) and hole not in owners:
        raise InputError(f"{file.name} is of the hole {owners[0]}, and not of {hole}")


def attach_mosaic(store: ScanStore, hole: str, data_set: Path) -> bool:
    """Attach the mosaic that lies beside a TSG data set, and say whether there was one."""
    if mosaic := mosaic_of(data_set):
        _check_owner(store, hole, mosaic, [DataSet(data_set).hole])
        attach_photo(store, hole, mosaic, cut_mosaic(mosaic, data_set))
    return bool(mosaic)
