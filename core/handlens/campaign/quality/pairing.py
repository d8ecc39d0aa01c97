"""Finding the scan that each duplicate repeats, and identifying a source's controls."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from handlens.campaign.quality.records import Answered, Pair, Source, Spectrum, Standard, Taken, answers_for, bare_name
from handlens.holes.describing.mineralogy import Identify


def add_controls(
    source: Source,
    duplicates: Sequence[Taken],
    standards: Sequence[Taken],
    samples: Iterable[Taken],
    spectra_of: Callable[[Sequence[Taken]], Iterable[Spectrum]],
    identify: Identify,
) -> None:
    """Give a source its standards, and its duplicates with their originals among `samples`."""
    matches = list(_with_originals(duplicates, samples))
    paired = [scan for original, duplicate in matches if original for scan in (original, duplicate)]
    answered = list(map(Answered, paired, answers_for(identify, spectra_of(paired))))
    source.pairs = list(map(Pair, answered[::2], answered[1::2]))
    if alone := [duplicate for original, duplicate in matches if not original]:
        source.notes.append(
            f"{source.path.name}: {len(alone)} duplicate(s), the first being {alone[0]}, have no original "
            "at the same depths or of the same name, and were left out."
        )
    spectra = list(spectra_of(standards))
    names = (bare_name(one.sample) for one in standards)
    source.standards = list(map(Standard, names, standards, spectra, answers_for(identify, spectra)))


def _with_originals(duplicates: Sequence[Taken], samples: Iterable[Taken]) -> Iterator[tuple[Taken | None, Taken]]:
    """Each duplicate's original: of several spots, the last before it, so that one scan is compared with one."""
    wanted, candidates = set(map(_rock, duplicates)), defaultdict(list)
    for sample in samples if duplicates else ():
        if (rock := _rock(sample)) in wanted:
            candidates[rock].append(sample)
    for duplicate in duplicates:
        ranked = (
            ((one.run != duplicate.run, one.order > duplicate.order, abs(one.order - duplicate.order)), one)
            for one in candidates[_rock(duplicate)]
        )
        yield min(ranked, key=lambda item: item[0], default=(None, None))[1], duplicate


def _rock(scan: Taken) -> Hashable:
    """What the scans of one piece of rock share. Every handheld has its own S0001."""
    if scan.from_m is None:
        return scan.run.keeper, bare_name(scan.sample).casefold(), scan.simulated
    return scan.hole, scan.from_m, scan.to_m, scan.simulated
