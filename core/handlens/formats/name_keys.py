"""Matching the names of samples and holes between tables that spell them differently."""

import re


def name_key(name: str) -> str:
    """What two spellings of one name share: case does not count, nor the zeros that a spreadsheet drops."""
    key = " ".join(name.casefold().split())
    return key.lstrip("0") or "0" if key.isdigit() else key


def hole_key(name: str) -> str:
    """What the spellings of one hole's name share, such as RC-1, rc1 and RC 1. DH_1_12 and DH_11_2 stay apart."""
    return re.sub(r"(?<!\d)-|-(?!\d)", "", re.sub(r"[\s_-]+", "-", name_key(name)))
