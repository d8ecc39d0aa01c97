"""The parts of a measurement as table rows. A row's key is its digest, so a white that 500 scans use is kept once."""

import json
import sqlite3
from dataclasses import asdict
from typing import Any

import numpy as np

from handlens.arrays import Floats
from handlens.calibration.measurement import Measurement
from handlens.calibration.panel import WhitePanel
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.store import seals


def write_parts(connection: sqlite3.Connection, measurement: Measurement) -> dict[str, str | None]:
    """Store a measurement's parts, and return their keys, by their column in `scans`."""
    instrument, references, calibration = measurement.instrument, measurement.references, measurement.calibration
    panel_row = {"name": references.panel.name, "knots": _pairs_to_json(references.panel.knots)}
    instrument_row = vars(instrument) | {"wavelength_nm": _to_blob(instrument.wavelength_nm)}
    keys: dict[str, str | None] = {
        "instrument": _put(connection, "instruments", instrument_row),
        "sample": _put_reading(connection, measurement.sample),
        "dark": _put_reading(connection, references.dark),
        "white": _put_reading(connection, references.white),
        "panel": _put(connection, "panels", panel_row),
        "calibration": None,
    }
    if calibration:
        row = asdict(calibration) | {"residuals_nm": _pairs_to_json(calibration.residuals_nm)}
        keys["calibration"] = _put(connection, "calibrations", row)
    return keys


def read_parts(connection: sqlite3.Connection, scan: sqlite3.Row) -> Measurement:
    instrument = _get(connection, "instruments", scan["instrument"])
    panel = _get(connection, "panels", scan["panel"])
    sample, dark, white = (_get_reading(connection, scan[role]) for role in ("sample", "dark", "white"))
    calibration = None
    if scan["calibration"]:
        row = _get(connection, "calibrations", scan["calibration"])
        calibration = WavelengthCalibration(residuals_nm=_pairs_from_json(row.pop("residuals_nm")), **row)
    return Measurement(
        Instrument(wavelength_nm=np.frombuffer(instrument.pop("wavelength_nm"), "<f8"), **instrument),
        sample,
        References(dark, white, WhitePanel(panel["name"], _pairs_from_json(panel["knots"]))),
        calibration,
        bool(scan["simulated"]),
    )


def _put(connection: sqlite3.Connection, table: str, row: dict[str, Any]) -> str:
    key = seals.digest_of(row)
    seals.insert(connection, table, [{"id": key} | row])
    return key


def _get(connection: sqlite3.Connection, table: str, key: str) -> dict[str, Any]:
    row = seals.sound(table, connection.execute(f"SELECT * FROM {table} WHERE id = ?", [key]).fetchone())
    return {column: value for column, value in dict(row).items() if column not in ("id", "seal")}


def _put_reading(connection: sqlite3.Connection, reading: Reading) -> str:
    arrays = {"counts": _to_blob(reading.counts), "saturated": np.packbits(reading.saturated).tobytes()}
    return _put(connection, "readings", vars(reading) | arrays)


def _get_reading(connection: sqlite3.Connection, key: str) -> Reading:
    row = _get(connection, "readings", key)
    counts = np.frombuffer(row.pop("counts"), "<f8")
    saturated = np.unpackbits(np.frombuffer(row.pop("saturated"), np.uint8), count=counts.size).astype(bool)
    return Reading(counts, saturated, **row)


def _to_blob(values: Floats) -> bytes:
    return np.asarray(values, "<f8").tobytes()


def _pairs_to_json(pairs: tuple[tuple[float, float], ...]) -> str:
    return json.dumps(np.asarray(pairs, float).tolist())


def _pairs_from_json(text: str) -> tuple[tuple[float, float], ...]:
    return tuple((first, second) for first, second in json.loads(text))
