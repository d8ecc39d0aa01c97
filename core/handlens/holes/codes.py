"""A company's codes for its rock and alteration units."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UnitCode:
    code: str
    description: str = ""
    colour: str = ""  # "#rrggbb", or "" if the list gives none
