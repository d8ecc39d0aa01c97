"""Sorting spectra that have depths into their holes."""

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from handlens.arrays import Bools, Floats
from handlens.errors import InputError
from handlens.formats.tables.hole_names import infer_holes, refuse_unlike_passes
from handlens.formats.tables.own_columns import as_columns
from handlens.grades.instruments import instrument_name
from handlens.holes.grids import on_one_grid, shared_bands
from handlens.holes.hole import Hole, make_hole
from handlens.holes.intervals import DEEPEST_M, around_points, metres
from handlens.spectra.collection import Details, Spectra
from handlens.spectra.place import Place
from handlens.spectra.saturation import usable_reflectance


class Samples:
    """One hole as it is read, before its depths are checked. The values are held once, and grow in place."""

    def __init__(self, name: str, number_type: type[np.floating[Any]]) -> None:
        self.name, self.notes = name, list[str]()
        self._number_type = number_type
        self._pairs_m, self._masked_m = array("d"), array("d")
        self._runs: list[tuple[Floats, bytearray]] = []  # each of one axis
        self._warned: dict[str, list[float]] = defaultdict(list)
        self._columns: list[tuple[tuple[str, str], ...]] = []
        self._simulated, self._instruments = False, list[str]()

    def add(self, wavelength_nm: Floats, reflectance: Floats, details: Details) -> None:
        """Add one sample. A saturated spectrum counts as none, since its shape is false."""
        assert details.place.from_m is not None
        assert details.place.to_m is not None
        if details.masked:
            self._masked_m.append(details.place.from_m)
            return
        last_nm = self._runs[-1][0] if self._runs else None
        if last_nm is None or not np.array_equal(last_nm, wavelength_nm):
            self._runs.append((wavelength_nm, bytearray()))
        values = reflectance * np.nan if details.swir_saturated else reflectance
        self._runs[-1][1].extend(values.astype(self._number_type, copy=False).tobytes())
        self._pairs_m.extend((details.place.from_m, details.place.to_m))
        self._columns.append(details.columns)
        self._simulated |= details.simulated
        self._instruments.append(sys.intern(instrument_name(details)))
        for warning in details.warnings:
            self._warned[warning].append(details.place.from_m)

    def parted(self) -> list["Samples"]:
        """Part the samples of a table that names no holes, if one of its columns shows that there are several."""
        pairs_m = np.array(self._pairs_m).reshape(-1, 2)
        if not (found := infer_holes(pairs_m, as_columns(self._columns))):
            return [self]
        holes = {name: Samples(name, self._number_type) for name in dict.fromkeys(found.names)}
        spectra = ((nm, row) for nm, rows in self._run_arrays() for row in rows)
        for name, spectrum, pair_m, own in zip(found.names, spectra, pairs_m.tolist(), self._columns, strict=True):
            holes[name].add(*spectrum, Details(Place(None, name, *pair_m), simulated=self._simulated, columns=own))
        for hole in holes.values():
            hole.notes = [found.note, *self.notes]
        return list(holes.values())

    def check_one_hole(self) -> None:
        """Refuse samples that look like two holes, which would be averaged."""
        if len(self._runs) == 1:
            pairs_m = np.array(self._pairs_m).reshape(-1, 2)
            refuse_unlike_passes(pairs_m, self._run_arrays()[0][1], as_columns(self._columns), self.name)

    def mark_gaps(self) -> None:
        """Put NaN for the bands whose rows a stacked table leaves out, which is no change of instrument."""
        if len(self._runs) < 2:
            return
        all_nm = np.unique(np.concatenate([nm for nm, _ in self._runs]))
        places = [all_nm.searchsorted(nm) for nm, _ in self._runs]
        if all_nm.size > 1.1 * max(map(len, places)) or not all((np.diff(at) == 1).any() for at in places):
            return
        whole = bytearray()
        for at, (_, rows) in zip(places, self._run_arrays(), strict=True):
            with_gaps = np.full((len(rows), all_nm.size), np.nan, self._number_type)
            with_gaps[:, at] = rows
            whole += with_gaps.tobytes()
        self._runs = [(all_nm, whole)]

    def to_hole(self) -> Hole:
        if not self._runs:
            raise InputError("the data set's final mask excludes every sample")
        runs = self._run_arrays()
        wavelength_nm, reflectance, regridded = (
            on_one_grid([(nm, row) for nm, rows in runs for row in rows]) if runs[1:] else (*runs[0], ())
        )
        notes = [*self.notes, *regridded]
        if self._masked_m:
            notes.append(f"{len(self._masked_m)} sample(s) that the data set's final mask excludes were left out.")
        for warning, depths_m in self._warned.items():
            notes.append(f"{len(depths_m)} sample(s), the first at {metres(min(depths_m))} m: {warning}")
        notes += _uncompared(wavelength_nm, np.isnan(reflectance))
        return make_hole(
            self._depths_m(),
            wavelength_nm,
            reflectance,
            name=self.name,
            notes=tuple(notes),
            simulated=self._simulated,
            columns=as_columns(self._columns),
            instruments=self._instruments,
        )

    def _run_arrays(self) -> list[tuple[Floats, Floats]]:
        return [(nm, np.frombuffer(values, self._number_type).reshape(-1, nm.size)) for nm, values in self._runs]

    def _depths_m(self) -> Floats:
        """The samples' (n, 2) depths. Masked samples bound their neighbours, which would otherwise cover them."""
        pairs_m = np.array(self._pairs_m).reshape(-1, 2)
        if not self._masked_m or pairs_m.max() > DEEPEST_M:
            return pairs_m
        distinct_m = np.union1d(pairs_m, self._masked_m)
        distinct_m = distinct_m[distinct_m <= DEEPEST_M]
        return around_points(distinct_m)[distinct_m.searchsorted(pairs_m[:, 0])]


def gather(blocks: Iterable[Spectra], name: str, number_type: type[np.floating[Any]] = np.float64) -> list[Samples]:
    """Sort spectra into their holes. `name` is for the samples that name no hole."""
    parts: dict[tuple[str, bool], Samples] = {}  # by hole, and whether they are practice scans under its name
    set_aside = Counter[tuple[str | None, str]]()
    for block in blocks:
        for spectrum, details, reflectance in zip(block.ids, block.details, usable_reflectance(block), strict=True):
            if details.set_aside:
                set_aside[details.place.hole, details.set_aside] += 1
                continue
            if details.place.from_m is None:
                raise InputError(f"the file does not give every sample a depth: {spectrum!r} has none")
            hole = details.place.hole or name
            if (key := (hole, bool(hole) and details.simulated)) not in parts:
                parts[key] = Samples(hole, number_type)
            parts[key].add(block.wavelength_nm, reflectance, details)
    # As in a store, practice scans stop counting once a real hole has their name.
    holes = {hole: parts.get((hole, False), samples) for (hole, _), samples in parts.items()}
    for hole, samples in holes.items():
        if parts.get((hole, True), samples) is not samples:
            samples.notes.append("Simulated scans under this hole's name were left out.")
    if set_aside and not holes:
        raise InputError(f"every sample is marked as {' or '.join(sorted({word for _, word in set_aside}))}")
    for (named, word), count in set_aside.items():
        for one in [holes[named]] if named in holes else holes.values():
            where = "" if named == one.name or len(holes) == 1 else f" of {named or 'the file'}"
            one.notes.append(f"{count} scan(s){where} marked as {word} were left out.")
    return list(holes.values())


def _uncompared(wavelength_nm: Floats, missing: Bools) -> list[str]:
    if not (lost_nm := wavelength_nm[~shared_bands(missing) & ~missing.all(axis=0)]).size:
        return []
    return [
        f"{lost_nm.size} band(s) within {lost_nm[0]:g}-{lost_nm[-1]:g} nm were not compared, "
        "because over a tenth of the samples lack them."
    ]
