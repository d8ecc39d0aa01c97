"""Stored scans as files: their answers, their spectra, or their positions."""

from collections.abc import Callable, Iterable
from pathlib import Path

from handlens.errors import InputError
from handlens.exports.kinds import RESULT_KINDS, SPECTRUM_KINDS
from handlens.exports.results import PLACE_COLUMNS, Record, detail_fields, write_results
from handlens.exports.spectra import envi_pair, write_columns, write_envi, write_rows
from handlens.exports.spool import spooling
from handlens.files import check_output, whole_text_file
from handlens.spectra.collection import Details, Spectra, in_ascending_order
from handlens.spectra.place import NOWHERE, Role
from handlens.store.records import Entry, Scan, Standing

_COLUMNS = (
    "id",
    "number",
    "name",
    *PLACE_COLUMNS,
    "time_trusted",
    "accuracy_m",
    "role",
    "standing",
    "simulated",
    "confirmed",
    "tags",
    "note",
    "faults",
    "spots_averaged",
)


def export_scans(
    scans: Iterable[Scan],
    path: Path,
    kind: str,
    *,
    overwrite: bool = False,
    notify: Callable[[str], object] | None = None,
) -> int:
    """Write the file whole or not at all, in constant memory, and return how many scans it holds.

    `kind` is "results" (CSV), "jsonl", "geojson" (located scans only), "spectra" (CSV, a column each), "rows" (CSV, a
    row each, with its place) or "envi" (a .sli, with a .hdr beside it). With nothing to write, InputError is raised.
    `notify` is told if the spectra had to be interpolated to one grid.
    """
    if kind in RESULT_KINDS:
        return export_results(scans, path, kind, overwrite=overwrite)
    if kind not in SPECTRUM_KINDS:
        raise InputError(f"{kind!r} is not one of {', '.join(RESULT_KINDS + SPECTRUM_KINDS)}")
    for out in envi_pair(path) if kind == "envi" else [path]:
        check_output(out, overwrite)
    with spooling(path.parent) as spool:
        spool.add(map(_spectrum, scans))
        if not spool.count:
            raise InputError("there are no scans to export")
        if notify and spool.notice:
            notify(spool.notice)
        if kind == "envi":
            write_envi(spool, path)
        else:
            with whole_text_file(path) as file:
                (write_rows if kind == "rows" else write_columns)(spool, file)
        return spool.count


def export_results(
    entries: Iterable[Entry], path: Path, kind: str, *, overwrite: bool = False, own_indices: Iterable[str] = ()
) -> int:
    """The kinds that need no spectra. `own_indices`, from `browse.own_index_keys`, get columns of their own."""
    check_output(path, overwrite)
    with whole_text_file(path) as file:
        count = write_results(map(_record, entries), file, kind, _COLUMNS, own_indices)
        if not count:
            raise InputError(f"there are no scans {'with a position ' if kind == 'geojson' else ''}to export")
    return count


def _details(entry: Entry) -> Details:
    # A standard is not the rock at the depth where it was put in.
    place = NOWHERE if entry.place.role is Role.STANDARD else entry.place
    return Details(place, entry.position, entry.taken_at, note=entry.note, simulated=entry.simulated)


def _record(entry: Entry) -> Record:
    newest = entry.answers[-1] if entry.answers else None
    return entry.model_answer, {
        "id": entry.id,
        "number": entry.sequence,
        "name": entry.place.sample,
        **detail_fields(_details(entry)),
        "time_trusted": entry.time_source is not None,
        "accuracy_m": entry.position.accuracy_m if entry.position else None,
        "role": str(entry.place.role),
        "standing": str(entry.standing),
        "simulated": entry.simulated,
        "confirmed": list(entry.confirmed),
        "tags": list(entry.tags),
        "note": entry.note,
        "faults": list(entry.faults),
        "spots_averaged": (len(newest.mean_of) or 1) if newest else None,
    }


def _spectrum(scan: Scan) -> Spectra:
    """The number keeps names apart. What would mislead if it were taken for the rock is said in the name."""
    measurement = scan.measurement
    marks = [] if scan.standing is Standing.KEPT else [str(scan.standing)]
    marks += ["saturated"] if measurement.saturated else []
    name = f"{scan.place} #{scan.sequence}" + "".join(f" [{mark}]" for mark in marks)
    axis_nm, reflectance = in_ascending_order(measurement.wavelength_nm, measurement.reflectance[None])
    return Spectra((name,), axis_nm, reflectance, (_details(scan),))
