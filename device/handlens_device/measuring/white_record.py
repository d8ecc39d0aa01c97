"""What the store keeps of a spectrometer's whites, so that a rock does not pass as the first one after a restart."""

import numpy as np

from handlens.calibration.known_whites import DOUBTFUL_WHITE, KnownWhites
from handlens.calibration.lamp_curve import LampCurve
from handlens.calibration.measurement import Measurement
from handlens.calibration.reading import Instrument
from handlens.store.scans import ScanStore
from handlens.store.search import Search

_FORMAT = 1


class WhiteRecord:
    """The known whites of one unit, in the store. Simulated ones are kept apart from real ones."""

    def __init__(self, store: ScanStore, instrument: Instrument, *, simulated: bool) -> None:
        self._store, self._instrument, self._simulated = store, instrument, simulated
        unit = f"{instrument.driver} {instrument.model} {instrument.serial_number}"
        axis_nm = instrument.wavelength_nm
        axis = f"{axis_nm.size} pixels, {axis_nm[0]:.0f}-{axis_nm[-1]:.0f} nm"
        self._name = f"whites of {'simulated ' if simulated else ''}{unit}, {axis}"

    def recall(self) -> KnownWhites | None:
        """The whites that were kept. In a store that has kept none, the newest scan's stands for both."""
        if (saved := self._store.recall(self._name)) is not None:
            return KnownWhites.from_dict(saved["whites"]) if saved["whites"] else None
        newest = self._store.newest()
        curve = self._curve_of(self._store.scan(newest.id).measurement) if newest else None
        return KnownWhites(curve, curve) if curve else None

    def keep(self, whites: KnownWhites | None) -> None:
        self._store.remember(self._name, {"format": _FORMAT, "whites": whites and whites.to_dict()})

    def tag_scans_of(self, white: LampCurve) -> list[int]:
        """Tag the latest scans, as far back as they were divided by this white. Return their numbers, ascending."""
        doubted = []
        for sequence in range(self._store.last_sequence(), 0, -1):
            found = self._store.scans(Search(sequence=sequence))
            scan = next((scan for scan in found if scan.origin == self._store.origin), None)
            curve = self._curve_of(scan.measurement) if scan else None
            if not (scan and curve and np.allclose(curve.light, white.light, rtol=2e-5, atol=0, equal_nan=True)):
                break
            doubted.append((sequence, scan.id, scan.tags))
        with self._store.writing():
            for _, scan_id, tags in doubted:
                self._store.edit(scan_id, "its white had bands", tags=[*tags, DOUBTFUL_WHITE])
        return sorted(sequence for sequence, _, _ in doubted)

    def _curve_of(self, measurement: Measurement) -> LampCurve | None:
        if measurement.simulated != self._simulated or not measurement.instrument.is_same_unit(self._instrument):
            return None
        return LampCurve.of(self._instrument.wavelength_nm, measurement.references)
