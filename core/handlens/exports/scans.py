"""Stored scans as files: their answers, their spectra, or their positions."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from handlens.errors import InputError
from handlens.exports.results import PLACE_COLUMNS, Record, Results, detail_fields
from handlens.exports.spectra import envi_pair, write_columns, write_envi, write_rows
from handlens.exports.spool import spooling
from handlens.files import check_output, whole_text_file
from handlens.formats.marks import set_aside_by
from handlens.grades.estimate import grade_columns
from handlens.identification.answer import names_of
from handlens.spectra.collection import SOMEWHERE_IN_THE_SWIR, Details, Spectra, in_ascending_order
from handlens.spectra.place import NOWHERE, Role
from handlens.store.browse import estimated_elements, own_index_keys
from handlens.store.hole_names import short_origin
from handlens.store.hole_work import HoleKey
from handlens.store.holes import saved_work
from handlens.store.records import Entry, Scan
from handlens.store.scans import ScanStore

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
# After the answer's, so that the others keep their places in tables that are stacked with older ones.
_LATER_COLUMNS = ("instrument", "handheld", "domain", "model_minerals")


def export_scans(
    store: ScanStore,
    scans: Iterable[Scan],
    path: Path,
    kind: str,
    *,
    overwrite: bool = False,
    notify: Callable[[str], object] | None = None,
) -> int:
    """Write scans' spectra, whole or not at all and in constant memory, and return how many there were.

    `kind` is "spectra" (CSV, a column each), "rows" (CSV, a row each, with its place) or "envi" (a .sli, with a .hdr
    beside it). With nothing to write, InputError is raised. `notify` is told if they were interpolated to one grid.
    """
    for out in envi_pair(path) if kind == "envi" else [path]:
        check_output(out, overwrite)
    with spooling(path.parent) as spool:
        spool.add(map(_Source(store).spectrum, scans))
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
    store: ScanStore, entries: Iterable[Entry], path: Path, kind: str, *, overwrite: bool = False
) -> int:
    """Write scans' answers as "results" (CSV), "jsonl" or "geojson" (located scans only), and count them."""
    check_output(path, overwrite)
    with whole_text_file(path) as file:
        records = map(_Source(store).record, entries)
        later = [*_LATER_COLUMNS, *grade_columns(estimated_elements(store))]
        results = Results(kind, _COLUMNS, own_index_keys(store), later)
        count = results.write((results.line(*record) for record in records), file)
        if not count:
            raise InputError(f"there are no scans {'with a position ' if kind == 'geojson' else ''}to export")
    return count


def _details(entry: Entry) -> Details:
    # A standard is not the rock at the depth where it was put in.
    place = NOWHERE if entry.place.role is Role.STANDARD else entry.place
    return Details(place, entry.position, entry.taken_at, note=entry.note, simulated=entry.simulated)


class _Source:
    """Puts a store's scans in the form of an export, with the geologist's work in the place of the model's."""

    def __init__(self, store: ScanStore) -> None:
        self._decisions_on = cache(lambda hole: saved_work(store, hole)[2])

    def record(self, entry: Entry) -> Record:
        newest = entry.answers[-1] if entry.answers else None
        return entry.answer, {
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
            **self._provenance(entry),
            "model_minerals": names_of(entry.model_answer.minerals),
        }

    def spectrum(self, scan: Scan) -> Spectra:
        """A scan's spectrum. Its number keeps names apart, and its marks keep it from passing for the rock."""
        measurement, place = scan.measurement, scan.place
        said = self._provenance(scan) | {"confirmed": " + ".join(scan.confirmed)}
        details = _details(scan)._replace(
            set_aside=set_aside_by([scan.standing, place.role]),
            saturated=SOMEWHERE_IN_THE_SWIR if measurement.saturated else (),
            columns=tuple((heading, text) for heading, text in said.items() if text),
        )
        axis_nm, reflectance = in_ascending_order(measurement.wavelength_nm, measurement.reflectance[None])
        return Spectra((f"{place} #{scan.sequence}",), axis_nm, reflectance, (details,))

    def _provenance(self, entry: Entry) -> dict[str, str]:
        place, domain = _details(entry).place, ""
        if place.hole and place.from_m is not None and place.to_m is not None:
            domain = self._decisions_on(HoleKey(place.hole, entry.simulated)).name_of(place.from_m, place.to_m)
        return {"instrument": entry.instrument, "handheld": short_origin(entry.origin), "domain": domain}
