"""Replies of ASD's TCP server: big-endian structures of a fixed size, with neither a length nor a checksum."""

import re
import struct
from enum import IntEnum

SUCCESS, COLLECTION_FAILED, NOT_LOADED, INIT_FAILED, OPTIMISATION_FAILED = 100, 200, 300, 400, 800
CONTROL_REFUSED = 900
NOT_READY, BAD_COMMAND, PARAMETER_MISSING, SWIR1_NOT_OPTIMISED = -1, -6, -8, -16
FULL_RANGE_TYPE, FULL_RANGE_POINTS = 13, 2151
TRIGGER = b"Trigger"

OUTCOME = struct.Struct(">2i")
# Also the reply to V, with the version's text and number and the instrument's type.
PARAMETER = struct.Struct(">2i30sdi")
RESTORED = struct.Struct(">2i6000s200d2i")
OPTIMISED = struct.Struct(">7i")
CONTROL = struct.Struct(">5i")
HEADER = struct.Struct(">64i")
SPECTRUM_BYTES = HEADER.size + 4 * FULL_RANGE_POINTS


class Field(IntEnum):
    """Places in the header of a spectrum."""

    SWEEPS = 2
    VNIR_INTEGRATION = 16
    VNIR_SATURATED = 20
    SWIR1_COOLER = 32
    SWIR1_SATURATED = 36
    SWIR1_GAIN = 40
    SWIR1_OFFSET = 41
    SWIR2_COOLER = 48
    SWIR2_SATURATED = 52
    SWIR2_GAIN = 56
    SWIR2_OFFSET = 57


# In the order of the reply to OPT.
SETTINGS = (Field.VNIR_INTEGRATION, Field.SWIR1_GAIN, Field.SWIR2_GAIN, Field.SWIR1_OFFSET, Field.SWIR2_OFFSET)
SATURATION_FLAGS = (Field.VNIR_SATURATED, Field.SWIR1_SATURATED, Field.SWIR2_SATURATED)
COOLERS = (Field.SWIR1_COOLER, Field.SWIR2_COOLER)

_FAILURES = {
    COLLECTION_FAILED: "the scan failed",
    NOT_LOADED: "its calibration is not loaded, so it has restarted",
    INIT_FAILED: "a stored parameter cannot be read",
    500: "its flash memory has a fault",
    600: "it could not reset",
    700: "it could not interpolate the spectrum",
    OPTIMISATION_FAILED: "it found no usable gain",
    CONTROL_REFUSED: "it refused a control",
}
# Only text, such as a late greeting or the trigger's message, may come before the result code.
_START = re.compile(
    rb"[\t\r\n -~]*\x00??(?=%s)" % b"|".join(re.escape(code.to_bytes(4)) for code in (SUCCESS, *_FAILURES))
)


def skip_text(received: bytes) -> bytes:
    """The reply so far, from its result code on. Nothing, if it does not begin with one."""
    start = _START.match(received)
    return received[start.end() :] if start else b""


def describe_failure(code: int, detail: int) -> str:
    cause = "it stays busy" if detail == NOT_READY and code == COLLECTION_FAILED else _FAILURES[code]
    return f"{cause} (code {code}, detail {detail})"
