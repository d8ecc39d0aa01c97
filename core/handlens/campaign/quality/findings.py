"""All that quality control found, before it is put in words, tables and charts."""

from dataclasses import dataclass
from functools import cached_property

from handlens.campaign.quality.checks import Drift
from handlens.campaign.quality.doubts import Doubt
from handlens.campaign.quality.duplicates import Precision, precisions
from handlens.campaign.quality.levelling import Levelling
from handlens.campaign.quality.records import Pair
from handlens.campaign.quality.standards import Judged


@dataclass(frozen=True)
class Findings:
    pairs: list[Pair]
    standards: list[Judged]
    drifts: list[Drift]
    levellings: list[Levelling]
    doubts: list[Doubt]
    notes: list[str]

    @cached_property
    def precisions(self) -> list[Precision]:
        return precisions(self.pairs)

    @property
    def simulated(self) -> bool:
        scans = (*(pair.duplicate.taken for pair in self.pairs), *(one.standard.taken for one in self.standards))
        return any(scan.simulated for scan in scans) or any(drift.check.simulated for drift in self.drifts)
