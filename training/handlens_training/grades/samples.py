"""The spectra that have assays, as calibration takes them."""

from dataclasses import dataclass

from handlens.arrays import Floats, Ints
from handlens.grades.instruments import Source


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of spectra with their assays.

    A row is one scan of a sample, or the mean of the scans in an assay's interval. `absorbance` is (rows, grid), and
    `assays` gives (rows,) grades by element, with NaN for blanks. Rows that share a number in `groups` are held out
    together, and `grouped_by` says in words what a group is. Rows that share one in `assay_ids` share their assay.

    A press gives one scan and not a mean, so intervals are measured on single scans: the (scans, grid) `singles`,
    each of which is part of the row that `row_of_single` gives.
    """

    grid_nm: Floats
    absorbance: Floats
    assays: dict[str, Floats]
    units: dict[str, str]
    assay_ids: Ints
    groups: Ints
    grouped_by: str
    singles: Floats
    row_of_single: Ints
    sources: tuple[Source, ...]
    simulated: bool = False
    share_looking_wet: float = 0.0
