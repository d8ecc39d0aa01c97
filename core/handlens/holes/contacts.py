"""A contact between two domains of a hole."""

from dataclasses import dataclass

# The character of a contact that a geologist moved or added, whose sharpness and strength were not measured.
PLACED = "placed"


@dataclass(frozen=True)
class Contact:
    depth_m: float  # between two samples
    uncertainty_m: float  # the contact, or the middle of a gradual one, lies within this of `depth_m`
    strength: float  # 0 to 1
    character: str  # "sharp", "gradual" or PLACED
    top_m: float  # where a gradual contact begins and ends; a sharp one has `depth_m` for both
    base_m: float
    index: int  # of the hole's first interval below the contact
