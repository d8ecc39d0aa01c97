"""What a campaign keeps of each hole once it is logged: its tables and columns of numbers, but not its spectra."""

import pickle
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import mode

import numpy as np

from handlens.arrays import Floats, Ints
from handlens.campaign.measures import Measures, measures_of, write_levelled
from handlens.campaign.quality import Quality
from handlens.exports.holes import TableRow, domain_rows, interval_rows
from handlens.holes.collar import Collar
from handlens.holes.describing.advice import Advice
from handlens.holes.hole import Hole
from handlens.holes.intervals import Intervals
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.holes.units.prints import HolePrint, print_of
from handlens.identification.answer import Answer

NO_DOMAIN = -1


@dataclass(frozen=True)
class Method:
    """How each hole is logged. `identify` is `handlens.identify`, with its options."""

    identify: Callable[..., Sequence[Answer]]
    quality: Quality
    detail: float | None = None
    min_thickness_m: float | None = None


@dataclass(frozen=True, eq=False)
class LoggedHole(Intervals):
    name: str
    simulated: bool
    instrument: str
    logger: str
    collar: Collar | None  # as recorded on the tablet
    notes: tuple[str, ...]
    domain_of: Ints  # each interval's, or NO_DOMAIN where it is not rock
    measures: Measures
    print: HolePrint
    faults: list[Advice]
    domain_rows: list[TableRow]
    headings: list[str]  # of the intervals' rows
    packed_rows: bytes

    def interval_rows(self) -> list[TableRow]:
        rows: list[TableRow] = pickle.loads(zlib.decompress(self.packed_rows))
        return rows


def log_for_campaign(hole: Hole, method: Method) -> LoggedHole:
    identify = partial(method.identify, instrument=hole.instrument)
    search = scan_hole(hole, min_thickness_m=method.min_thickness_m)
    log = log_hole(search, method.detail, identify, interval_indices=True)
    domain_of = np.repeat(range(len(log.domains)), [len(domain.rows) for domain in log.domains])
    domain_of[~log.search.is_rock] = NO_DOMAIN
    instruments = hole.instruments or [hole.instrument] * len(hole)

    def levelled(answers: list[Answer | None], rows: list[TableRow], names: list[str], spectra: Floats) -> Measures:
        raw = measures_of(answers)
        return write_levelled(raw, method.quality, rows, names, hole.wavelength_nm, spectra)

    rows, of_domains = interval_rows(log), domain_rows(log)
    of_rock = [found if rock else None for found, rock in zip(log.intervals or (), log.search.is_rock, strict=True)]
    measures = levelled(of_rock, rows, instruments, hole.reflectance)
    usual = [mode(instruments[one.rows.start : one.rows.stop] or [""]) for one in log.domains]
    levelled([one.answer for one in log.domains], of_domains, usual, np.array([one.spectrum for one in log.domains]))
    return LoggedHole(
        hole.from_m,
        hole.to_m,
        hole.name,
        hole.simulated,
        hole.instrument,
        hole.logger,
        hole.collar,
        hole.notes,
        domain_of,
        measures,
        print_of(log),
        log.faults,
        of_domains,
        list(dict.fromkeys(heading for row in rows for heading in row)),
        # As dictionaries, the rows of a large campaign would take thirty times the memory.
        zlib.compress(pickle.dumps(rows), 1),
    )
