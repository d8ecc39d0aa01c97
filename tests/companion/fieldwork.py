"""Stores of simulated scans, answered by the shipped model."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

import handlens
from handlens.api import load_identifier
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument, Reading
from handlens.calibration.references import References
from handlens.calibration.wavelength import WavelengthCalibration
from handlens.grades.estimate import BEYOND_THE_ASSAYS, Estimates, Grade
from handlens.simulation.band_table import synthesise
from handlens.spectra.collection import Details, Spectra
from handlens.spectra.place import Place, Position
from handlens.store.importing import Importer

WAVELENGTH_NM = np.linspace(950, 2500, 400)
_CALIBRATION = WavelengthCalibration("mylar", 0.0, 0.0, 1700.0, 10.0, 1.0, ())
_INSTRUMENT = Instrument("optosky", "ATP8000", "SIM", WAVELENGTH_NM, 60_000.0)
# Each unit's thickness in samples, and its minerals' shares.
UNITS = (
    (10, {"kaolinite": 1.0}),
    (12, {"muscovite": 0.6, "kaolinite": 0.4}),
    (9, {"alunite": 0.65, "pyrophyllite": 0.35}),
    (13, {"muscovite": 1.0}),
    (6, {"muscovite": 0.55, "chlorite": 0.45}),
    (14, {"chlorite": 0.6, "calcite": 0.4}),
)


def measurement(shares, rng, noise=0.0006, gain=1.0, simulated=True):
    def reading(counts):
        return Reading(counts, counts > 60_000, 17.0, 10)

    logs = [share * rng.lognormal(0, 0.1) * np.log(synthesise(name, WAVELENGTH_NM)) for name, share in shares.items()]
    reflectance = gain * rng.uniform(0.6, 0.8) * np.exp(sum(logs)) + rng.normal(0, noise, WAVELENGTH_NM.size)
    references = References(*(reading(np.full(WAVELENGTH_NM.size, counts)) for counts in (1000.0, 41_000.0)))
    return Measurement(_INSTRUMENT, reading(1000 + 40_000 * reflectance), references, _CALIBRATION, simulated=simulated)


def add_scan(store, place, shares, rng, *, hours_ago=0.0, position=None, time_source="GPS", **quality):
    measured, taken_at = measurement(shares, rng, **quality), datetime.now(UTC) - timedelta(hours=hours_ago)
    scan = store.add_scan(measured, taken_at, time_source=time_source, place=place, position=position)
    answer = handlens.identify(measured.wavelength_nm, measured.reflectance, wavelength_error_nm=1.0)
    store.add_answer(scan.id, answer)
    return scan.id


def add_hole(store, name, rows, *, noisy=(), hours_ago=0.0, simulated=True):
    """One-metre intervals through UNITS, which repeat. Return the scans' ids."""
    rng, rocks = np.random.default_rng(rows.start), [shares for samples, shares in UNITS for _ in range(samples)]
    with store.writing():
        return [
            add_scan(
                store,
                Place(hole=name, from_m=row, to_m=row + 1),
                rocks[row % len(rocks)],
                rng,
                hours_ago=hours_ago + (rows.stop - row) / 3600,
                noise=0.03 if row in noisy else 0.0006,
                simulated=simulated,
            )
            for row in rows
        ]


def add_estimates(store, hole):
    """Give a hole's scans made-up grades: Ni rises by 0.1% a scan, Fe falls, and Co is withheld."""
    for step, scan in enumerate(store.hole(hole)):
        ni, fe = 0.8 + 0.1 * step, 38 - 0.5 * step
        grades = {"Ni": Grade(ni, ni - 0.2, ni + 0.2, "%"), "Fe": Grade(fe, fe - 4, fe + 4, "%"), "Co": None}
        estimates = Estimates(grades, {"Co": BEYOND_THE_ASSAYS}, "site@0123")
        store.add_answer(scan.id, replace(scan.answer, estimates=estimates))


def add_traverse(store, count, *, hours_ago=48.0):
    """Hand samples around a centre of alteration, whose minerals change outwards. Return the scans' ids."""
    rng, ids = np.random.default_rng(1), []
    zones = [
        {"alunite": 1},
        {"pyrophyllite": 1},
        {"kaolinite": 1},
        {"muscovite": 1},
        {"montmorillonite": 1},
        {"chlorite": 1},
        {"calcite": 1},
    ]
    with store.writing():
        for number in range(count):
            reach, turn = (number + 0.5) / count, 2.4 * number
            offset_deg = 0.004 * reach**0.6 * np.array([np.sin(turn), 1.5 * np.cos(turn)]) + rng.normal(0, 1e-4, 2)
            position = Position(*(np.array([-24.5, -69.5]) + offset_deg).tolist(), accuracy_m=3.0)
            rock = zones[int(reach * len(zones))]
            ids.append(
                add_scan(store, Place(f"T{number + 1:03}"), rock, rng, hours_ago=hours_ago - reach, position=position)
            )
    return ids


def import_spectrum(store, axis_nm):
    """One band, as the sample "lone" at 7 m in the hole IM1."""
    reflectance = 0.5 - 0.2 * np.exp(-(((axis_nm - np.median(axis_nm)) / 30) ** 2))
    spectra = Spectra(("lone",), axis_nm, reflectance[None], (Details(Place(None, "IM1", 7.0, 7.0)),))
    importer = Importer(store, load_identifier())
    importer.survey(store.path, [spectra])
    list(importer.add(store.path, [spectra]))
