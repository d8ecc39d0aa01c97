"""A scan store's duplicates, standards and wavelength checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from handlens.campaign.quality.pairing import add_controls
from handlens.campaign.quality.records import Check, Run, Source, Spectrum, Taken, instrument_label
from handlens.holes.describing.mineralogy import Identify
from handlens.spectra.collection import in_ascending_order
from handlens.spectra.place import Role
from handlens.store import controls
from handlens.store.repair import despite_damage
from handlens.store.scans import ScanStore


def read_store(path: Path, identify: Identify) -> Source:
    """Read the controls of a store, or of its sound records if it is damaged."""
    notes: list[str] = []
    source = despite_damage(path, partial(_read, path, identify), notes.append)
    source.notes += notes
    return source


def _read(path: Path, identify: Identify, store: ScanStore) -> Source:
    source, names = Source(path, partial(_find_samples, path)), _instrument_names(store)
    for row in controls.usage(store):
        run = Run(row["origin"], names[row["instrument"]])
        source.scans_by_instrument[run.instrument] += row["scans"]
        source.real_instruments |= set() if row["simulated"] else {run.instrument}
        source.calibrations_used.add((run, row["calibration"]))
        source.has_doubtful_whites |= bool(row["doubtful"])
    duplicates, standards = (list(_taken(store, role)) for role in (Role.DUPLICATE, Role.STANDARD))
    add_controls(source, duplicates, standards, _taken(store, Role.PRIMARY), partial(_spectra, store), identify)
    source.checks = list(_checks(store))
    return source


def _find_samples(path: Path, wanted: Callable[[Taken], bool]) -> list[Taken]:
    return despite_damage(path, lambda store: list(filter(wanted, _taken(store, Role.PRIMARY))), lambda said: None)


def _instrument_names(store: ScanStore) -> dict[str, str]:
    found = controls.instruments(store)
    return {key: instrument_label(one.name, np.sort(one.wavelength_nm)) for key, one in found.items()}


def _taken(store: ScanStore, role: Role) -> Iterator[Taken]:
    names = _instrument_names(store)
    for row in controls.labels(store, role):
        yield Taken(
            row["id"],
            Run(row["origin"], names[row["instrument"]]),
            row["sequence"],
            row["shown_hole"],
            row["from_m"],
            row["to_m"],
            row["sample_name"],
            bool(row["simulated"]),
            row["calibration"],
            bool(row["has_doubtful_white"]),
        )


def _spectra(store: ScanStore, scans: Sequence[Taken]) -> Iterator[Spectrum]:
    for scan in (store.scan(one.key) for one in scans):
        measurement = scan.measurement
        axis_nm, reflectance = in_ascending_order(measurement.wavelength_nm, measurement.reflectance)
        yield Spectrum(axis_nm, reflectance, measurement.saturated, scan.taken_at if scan.time_source else None)


def _checks(store: ScanStore) -> Iterator[Check]:
    keys = controls.calibration_keys(store)
    for check in store.wavelength_checks():
        instrument = check.measurement.instrument
        axis_nm = np.sort(instrument.wavelength_nm)
        yield Check(
            Run(check.origin, instrument_label(instrument.name, axis_nm)),
            check.sequence,
            keys.get(check.id, ""),  # a handheld may have added it meanwhile
            check.taken_at if check.time_source else None,
            check.calibration,
            (float(axis_nm[0]), float(axis_nm[-1])),
            check.measurement.simulated,
        )
