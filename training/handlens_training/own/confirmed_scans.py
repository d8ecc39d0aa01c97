"""The scans in a store whose minerals a geologist has confirmed."""

from dataclasses import replace
from pathlib import Path

from handlens.errors import InputError
from handlens.spectra.collection import in_ascending_order
from handlens.spectra.place import Role
from handlens.store.records import Entry, Scan, Standing
from handlens.store.scans import ScanStore
from handlens_training.own.labelled import MOST_SPECTRA, Labelled

ASK_FOR_SIMULATED = "add --include-simulated to use them"


def open_store(path: Path) -> ScanStore:
    if not path.is_file():  # opening would create one
        raise InputError(f"{path}: no such scan store")
    return ScanStore(path)


def read_confirmed(path: Path, include_simulated: bool) -> tuple[list[Labelled], int]:
    """Return the scans, and how many more are confirmed but simulated or saturated."""
    with open_store(path) as store:
        confirmed = [
            entry
            for entry in store.entries()
            if entry.confirmed and entry.standing is Standing.KEPT and entry.place.role is not Role.STANDARD
        ]
        wanted = [entry for entry in confirmed if include_simulated or not entry.simulated]
        if not wanted:
            cause = f"its confirmed scans are simulated; {ASK_FOR_SIMULATED}" if confirmed else "no scan is confirmed"
            raise InputError(f"{path}: {cause}")
        if len(wanted) > MOST_SPECTRA:
            raise InputError(f"{path}: more scans are confirmed than the limit of {MOST_SPECTRA:,}")
        scans = (store.scan(entry.id) for entry in wanted)
        spectra = [_labelled(scan) for scan in scans if not scan.measurement.saturated]
    return spectra, len(confirmed) - len(spectra)


def _labelled(scan: Scan) -> Labelled:
    measurement, calibration = scan.measurement, scan.measurement.calibration
    return Labelled(
        f"scan {scan.sequence} ({scan.place})",
        scan.confirmed,
        _specimen(scan),
        *in_ascending_order(measurement.wavelength_nm, measurement.reflectance),
        wavelength_error_nm=calibration.uncertainty_nm if calibration else None,
        fwhm_nm=calibration.fwhm_nm if calibration else 0.0,
        simulated=scan.simulated,
    )


def _specimen(entry: Entry) -> str:
    """The name of a scan's specimen.

    A duplicate is of its interval's rock. Scans with no name may all be of one rock, and are taken to be.
    """
    if entry.place.hole or entry.place.sample:
        return str(replace(entry.place, role=Role.PRIMARY))
    return f"unnamed {' + '.join(entry.confirmed)}"
