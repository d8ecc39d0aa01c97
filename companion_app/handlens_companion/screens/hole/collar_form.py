"""The dialog that records who logged a hole, and where its collar is."""

import re
from collections.abc import Callable
from dataclasses import asdict

from handlens.errors import InputError
from handlens.holes.collar import Collar
from handlens.store.holes import scan_positions
from handlens.store.labels import check_label
from handlens_companion.services import Services
from handlens_companion.widgets.controls import PushButton, Segments
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.fields import Field, number_field
from handlens_companion.widgets.layout import Row, remark
from handlens_companion.work.collars import Fix, fix_of
from handlens_companion.work.holes import Sheet
from handlens_companion.work.map_sheets import zone_of

_LAST_LOGGER = "last logger"
_EASTINGS_M, _NORTHINGS_M = (100_000, 900_000), (0, 10_000_000)


def ask_for_collar(services: Services, sheet: Sheet, record: Callable[[Collar | None, str], object]) -> None:
    def save(collar: Collar | None, logger: str) -> None:
        record(collar, logger)
        if logger:
            services.library.run(lambda store: store.remember(_LAST_LOGGER, logger))

    services.library.run(
        lambda store: (store.recall(_LAST_LOGGER) or "", fix_of(scan_positions(store, sheet.hole.name))),
        lambda found: CollarForm(sheet, *found, save),
    )


class CollarForm(Dialog):
    """It offers the last logger's name, and the place where the hole was scanned. A blank position is no collar."""

    def __init__(
        self, sheet: Sheet, last_logger: str, fix: Fix | None, save: Callable[[Collar | None, str], object]
    ) -> None:
        collar, self._save = sheet.choices.collar, save
        self._logger = Field("Logger", sheet.choices.logger or last_logger, hint="")
        self._easting = number_field("Easting, m", collar.easting_m if collar else None)
        self._northing = number_field("Northing, m", collar.northing_m if collar else None)
        self._elevation = number_field("Elevation, m", (collar.elevation_m or None) if collar else None)
        self._azimuth = number_field("Azimuth, °", collar.azimuth_deg if collar and collar.dip_deg != -90 else None)
        self._dip = number_field("Dip, °", abs(collar.dip_deg) if collar else 90)
        self._grid = Field("Grid", collar.grid if collar else "", hint="Such as EPSG:28350")
        # Some companies write a downward dip as 60 and others as -60, so its sign is not asked for.
        self._way = Segments(["Down", "Up"], lambda _: None)
        self._way.choose("Up" if collar and collar.dip_deg > 0 else "Down")
        self._way.pos_hint = {"y": 0}
        super().__init__(
            f"Logger and collar of {sheet.hole.name}",
            Row(self._logger.labelled(), self._grid.labelled()),
            Row(*(field.labelled() for field in (self._easting, self._northing, self._elevation))),
            Row(self._azimuth.labelled(), self._dip.labelled(), self._way),
            fix and Row(PushButton("Use GPS", lambda: self._fill(fix), "map"), remark(_describe(fix))),
            confirm=("Save", self._finish),
            width_dp=640,
        )

    def _fill(self, fix: Fix) -> None:
        self._easting.input.text, self._northing.input.text = f"{fix.easting_m:.0f}", f"{fix.northing_m:.0f}"
        self._grid.input.text = fix.grid
        if fix.elevation_m is not None:
            self._elevation.input.text = f"{fix.elevation_m:.0f}"

    def _finish(self, _: Dialog) -> None:
        placed = any(field.value for field in (self._easting, self._northing, self._elevation, self._azimuth))
        collar = self._collar() if placed or self._dip.changed else None
        check_label("hole_collar", collar and asdict(collar))
        check_label("hole_logger", self._logger.value or None)
        self._save(collar, self._logger.value)
        self.close()

    def _collar(self) -> Collar:
        easting_m, northing_m, dip_deg = _number(self._easting), _number(self._northing), abs(_number(self._dip))
        if dip_deg > 90:
            raise InputError("a dip runs from 0, which is level, to 90")
        if dip_deg < 90 and not self._azimuth.value:
            raise InputError("a hole that is not vertical needs its azimuth")
        code = re.fullmatch(r"(?:EPSG[: ]*)?(\d{4,6})", self._grid.value, re.I)
        grid = f"EPSG:{code[1]}" if code else self._grid.value
        on_utm = _EASTINGS_M[0] <= easting_m <= _EASTINGS_M[1] and _NORTHINGS_M[0] <= northing_m <= _NORTHINGS_M[1]
        if zone_of(grid) and not on_utm:
            raise InputError(f"on {grid} an easting has six figures and a northing up to seven: are they swapped?")
        elevation_m, azimuth_deg = (_number(one) if one.value else 0.0 for one in (self._elevation, self._azimuth))
        return Collar(
            easting_m, northing_m, elevation_m, azimuth_deg, dip_deg * (1 if self._way.chosen == "Up" else -1), grid
        )


def _number(field: Field) -> float:
    if re.fullmatch(r"-?\d{1,3}([, ]\d{3})+([.,]\d+)?", field.value):
        raise InputError(f'type "{field.name}" without marks between its thousands, and with a decimal point')
    return field.number()


def _describe(fix: Fix) -> str:
    spread = f", give or take {fix.spread_m:,.0f} m" if fix.spread_m >= 1 else ""
    return (
        f"The scans' position is {fix.easting_m:.0f} E, {fix.northing_m:.0f} N in {zone_of(fix.grid)}{spread}. "
        "Use it unless they were taken away from the hole."
    )
