"""From arrays to contacts in one call."""

from numpy.typing import ArrayLike

from handlens.errors import InputError
from handlens.holes.contacts import Contact
from handlens.holes.finding.paper import PaperSettings, scan_as_published
from handlens.holes.hole import make_hole
from handlens.holes.scan import scan_hole


def find_boundaries(
    depth_m: ArrayLike,
    wavelength_nm: ArrayLike,
    reflectance: ArrayLike,
    *,
    detail: float | str = "normal",
    range_nm: tuple[float, float] | None = None,
    signal: str = "reflectance",
    method: str | PaperSettings = "default",
) -> list[Contact]:
    """Return a hole's contacts from top to bottom.

    Args:
        depth_m: (n,) depths or (n, 2) pairs of from and to, in any order. Repeats are scans of one interval.
        wavelength_nm: (bands,), in any order and at any spacing.
        reflectance: (n, bands), with NaN where a band is missing.
        detail: "major", "normal", "fine", or from 0 for the strongest contact alone to 1 for every candidate.
        range_nm: The lowest and highest wavelength to use, in place of all.
        signal: "reflectance", or "hull" for the hull quotient.
        method: "default", "paper", or the paper's method with other `PaperSettings`.
    """
    if not isinstance(method, PaperSettings) and method not in ("default", "paper"):
        raise InputError(f"the method must be default or paper, not {method!r}")
    hole = make_hole(depth_m, wavelength_nm, reflectance)
    if method == "default":
        return scan_hole(hole, range_nm=range_nm, signal=signal).contacts(detail)
    settings = method if isinstance(method, PaperSettings) else None
    return scan_as_published(hole, settings, range_nm=range_nm, signal=signal).contacts(detail)
