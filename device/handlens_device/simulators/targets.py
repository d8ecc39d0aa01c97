"""Things to put under a simulated probe."""

import numpy as np

from handlens.calibration.panel import SPECTRALON
from handlens.errors import InputError
from handlens.formats.usgs_library import UsgsLibrary
from handlens.simulation.band_table import synthesise
from handlens_device.simulators.optics import Target

_GRID_NM = np.arange(350.0, 2501.0)
_MYLAR_STARTS_NM = 1530.0
_NEEDED_NM = (950.0, 2480.0)
_WIDEST_GAP_NM = 35.0


def white_panel() -> Target:
    return Target("the white panel", _GRID_NM, SPECTRALON.reflectance(_GRID_NM))


def grey(reflectance: float) -> Target:
    return Target(f"a flat grey of {reflectance:.0%}", _GRID_NM, np.full(_GRID_NM.size, reflectance))


def mylar_on_white() -> Target:
    """Mylar film on the white panel, so that the light crosses it twice.

    Below the range of its band table, the film is taken to be clear.
    """
    transmission = synthesise("mylar", _GRID_NM.clip(min=_MYLAR_STARTS_NM))
    return Target("Mylar on the white panel", _GRID_NM, transmission**2 * SPECTRALON.reflectance(_GRID_NM))


def synthetic(material: str) -> Target:
    return Target(f"{material}, synthesised from the band table", _GRID_NM, synthesise(material, _GRID_NM))


def mixture(shares: dict[str, float], brightness: float) -> Target:
    mixed = np.average([synthesise(name, _GRID_NM) for name in shares], axis=0, weights=list(shares.values()))
    return Target(f"{' and '.join(shares)}, synthesised from the band table", _GRID_NM, brightness * mixed)


def from_library(library: UsgsLibrary, mineral: str) -> Target:
    """The first of the mineral's purest records that covers the short-wave infrared."""
    records = [r for r in library.records if r.chapter == "M" and r.title.lower().startswith(f"{mineral}_")]
    for record in sorted(records, key=lambda record: record.purity):
        spectra = library.read(record)
        known_nm = spectra.wavelength_nm[np.isfinite(spectra.reflectance[0])]
        if np.diff(np.union1d(known_nm.clip(*_NEEDED_NM), _NEEDED_NM)).max() <= _WIDEST_GAP_NM:
            name = f"{record.title.replace('_', ' ')}, measured by USGS ({record.instrument})"
            return Target(name, spectra.wavelength_nm, spectra.reflectance[0])
    raise InputError(f"{library.path}: no record of {mineral} covers {_NEEDED_NM[0]:g}-{_NEEDED_NM[1]:g} nm")
