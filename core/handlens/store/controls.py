"""The queries behind quality control. Only the duplicates and standards are read whole."""

import sqlite3
from collections.abc import Iterator

import numpy as np

from handlens.calibration.known_whites import DOUBTFUL_WHITE
from handlens.calibration.reading import Instrument
from handlens.spectra.place import Role
from handlens.store.scans import ScanStore
from handlens.store.seals import sound
from handlens.store.search import COUNTS

_SETTING = "origin, instrument, calibration, simulated"
_LABELS = f"""id, sequence, {_SETTING}, shown_hole, from_m, to_m, sample_name,
    instr(tags, json_quote(:tag)) AS has_doubtful_white"""


def labels(store: ScanStore, role: Role) -> Iterator[sqlite3.Row]:
    """Where and with what each kept scan of a role was taken. Primary ones are those that count in a log."""
    condition = COUNTS if role is Role.PRIMARY else "standing = 'kept' AND role = :role"
    with store.reading() as connection:
        yield from connection.execute(
            f"SELECT {_LABELS} FROM scans WHERE {condition}", {"role": role, "tag": DOUBTFUL_WHITE}
        )


def usage(store: ScanStore) -> list[sqlite3.Row]:
    """How many scans count, and how many of those have a doubtful white, under each instrument and calibration."""
    return store.query(
        f"SELECT {_SETTING}, count(*) AS scans, sum(instr(tags, json_quote(?)) > 0) AS doubtful "
        f"FROM scans WHERE {COUNTS} GROUP BY {_SETTING}",
        [DOUBTFUL_WHITE],
    )


def instruments(store: ScanStore) -> dict[str, Instrument]:
    """The store's instruments, by key."""
    with store.reading() as connection:
        rows = [sound("instruments", row) for row in connection.execute("SELECT * FROM instruments")]
    return {
        row["id"]: Instrument(
            row["driver"], row["model"], row["serial_number"], np.frombuffer(row["wavelength_nm"], "<f8")
        )
        for row in rows
    }


def calibration_keys(store: ScanStore) -> dict[str, str]:
    """For each wavelength check's id, the key by which scans refer to its calibration."""
    return {row["id"]: row["calibration"] for row in store.query("SELECT id, calibration FROM wavelength_checks")}
