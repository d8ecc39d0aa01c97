"""Attaching photographs of trays to a hole."""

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
    top_m, base_m = strips[0].edges_m[0], strips[-1].edges_m[-1]
    check_depths(store, hole, file, top_m, base_m)
    content = TrayPhoto([strip.edges_m for strip in strips])
    attach(store, key_of(store, hole), file.name, content, (top_m + base_m) / 2, [strip.picture for strip in strips])


def attach_mosaic(store: ScanStore, hole: str, data_set: Path) -> bool:
    """Attach the mosaic that lies beside a TSG data set, and say whether there was one."""
    if mosaic := mosaic_of(data_set):
        named = [DataSet(data_set).hole]
        owners = [name for name in store.hole_names() if rows_of_hole(named, name, must_have=False)]
        if owners and hole not in owners:
            raise InputError(f"{mosaic.name} is of the hole {owners[0]}, and not of {hole}")
        attach_photo(store, hole, mosaic, cut_mosaic(mosaic, data_set))
    return bool(mosaic)
