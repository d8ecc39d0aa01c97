"""Keeping users' text from acting on a terminal."""

import re

# C0 and C1 but for tabs and line ends, and the marks that reverse the direction of what follows.
_CONTROL_CODES = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def without_control_codes(text: str) -> str:
    """The text with each escape or other control code as a replacement character."""
    return _CONTROL_CODES.sub("\ufffd", text)
