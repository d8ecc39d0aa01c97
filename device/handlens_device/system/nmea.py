"""Position and time from NMEA sentences. No fix means no position: never 0, 0, and never an old one."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import pynmea2

from handlens.spectra.place import Position

FIX_LASTS_S = 3.0
# GPS, differential, PPS and the two kinds of RTK. The higher codes are dead reckoning, manual entry and simulation.
_MEASURED_QUALITIES = range(1, 6)
# A usual range error of a small receiver, for those that report only their dilution of precision.
_RANGE_ERROR_M = 5.0


class Fixes:
    """The latest GPS fix: feed it lines on one thread, and ask for the position on any."""

    def __init__(self, on_time: Callable[[datetime], None], monotonic_s: Callable[[], float] = time.monotonic) -> None:
        self.sentences = 0
        self._on_time = on_time
        self._monotonic_s = monotonic_s
        self._fix: tuple[Position, float] | None = None
        self._reported_error: tuple[float, float] | None = None
        self._last_times: dict[str, object] = {}

    def position(self) -> Position | None:
        fix = self._fix
        return fix[0] if fix and self._monotonic_s() - fix[1] <= FIX_LASTS_S else None

    def feed(self, line: bytes) -> None:
        """Take an NMEA line, and ignore a damaged one.

        pynmea2 gives a field that it cannot convert as text or None, hence TypeError.
        """
        with suppress(ValueError, TypeError, IndexError):
            sentence = pynmea2.parse(line.decode("ascii"), check=True)
            self.sentences += 1
            if isinstance(sentence, pynmea2.GGA):
                self._read_fix(sentence)
            elif isinstance(sentence, pynmea2.GST):
                error_m = math.hypot(sentence.std_dev_latitude, sentence.std_dev_longitude)
                self._reported_error = error_m, self._monotonic_s()
            elif isinstance(sentence, pynmea2.RMC):
                if sentence.status != "A":
                    self._fix = None
                elif sentence.mode_indicator not in ("E", "M", "N", "S") and self._is_news(sentence):
                    self._on_time(sentence.datetime)

    def _read_fix(self, sentence: pynmea2.GGA) -> None:
        stated = sentence.lat and sentence.lon and sentence.lat_dir in ("N", "S") and sentence.lon_dir in ("E", "W")
        if not stated or sentence.gps_qual not in _MEASURED_QUALITIES:
            self._fix = None
            return
        latitude_deg, longitude_deg = sentence.latitude, sentence.longitude
        if latitude_deg == longitude_deg == 0 or abs(latitude_deg) > 90 or abs(longitude_deg) > 180:
            self._fix = None
        elif self._is_news(sentence):
            position = Position(latitude_deg, longitude_deg, _number(sentence.altitude), self._accuracy_m(sentence))
            self._fix = position, self._monotonic_s()

    def _accuracy_m(self, sentence: pynmea2.GGA) -> float | None:
        reported = self._reported_error
        if reported and 0 < reported[0] < math.inf and self._monotonic_s() - reported[1] <= FIX_LASTS_S:
            return round(reported[0], 2)
        dilution = _number(sentence.horizontal_dil)
        return round(_RANGE_ERROR_M * dilution, 1) if dilution and dilution > 0 else None

    def _is_news(self, sentence: pynmea2.TalkerSentence) -> bool:
        """Whether a sentence is new. A receiver that has hung can repeat its last sentence for ever."""
        last, self._last_times[sentence.sentence_type] = (
            self._last_times.get(sentence.sentence_type),
            sentence.timestamp,
        )
        return bool(sentence.timestamp != last)


def _number(field: str | float | None) -> float | None:
    with suppress(ValueError):
        if field is not None and math.isfinite(float(field)):
            return float(field)
    return None
