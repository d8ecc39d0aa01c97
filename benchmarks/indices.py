"""Audits the indices on USGS's specimens, their simulated mixtures and real core: `python benchmarks/indices.py DATA`.

The minerals are given to the index code, so no model takes part unless --model is asked for. In a mixture, the right
value is the one with the other mineral replaced by its own hull: as dark as it was, but without bands.
"""

import argparse
import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

import handlens
from handlens.arrays import Floats
from handlens.formats.usgs_library import UsgsLibrary
from handlens.identification.findings import Scalars
from handlens.identification.minerals import group_of
from handlens.identification.scalars.found import Found, Rock
from handlens.identification.scalars.measuring import measure_scalars
from handlens.identification.scalars.readings import Scans
from handlens.simulation.water import wetted
from handlens.spectra.hull import upper_hull
from handlens.spectra.noise import estimate_noise
from handlens.spectra.resample import blur

NM = np.arange(600.0, 2491, 2)
AL_OH = "kaolinite dickite halloysite muscovite illite montmorillonite pyrophyllite alunite gypsum jarosite"
MG_OH = "chlorite epidote calcite dolomite talc actinolite serpentine phlogopite muscovite kaolinite"
# The minerals that have indices, and those that interfere with each.
INTERFERENTS = {
    "muscovite illite paragonite lepidolite": f"{AL_OH} chlorite calcite",
    "kaolinite halloysite dickite": f"{AL_OH} gibbsite",
    "montmorillonite pyrophyllite": AL_OH,
    "chlorite epidote zoisite biotite phlogopite": f"{MG_OH} jarosite",
    "calcite dolomite siderite rhodochrosite": MG_OH,
    "actinolite tremolite hornblende talc serpentine saponite hectorite nontronite": MG_OH,
    "alunite gypsum": AL_OH,
    "gibbsite": "kaolinite muscovite chlorite jarosite goethite",
    "hematite goethite jarosite": "olivine pyroxene chlorite nontronite siderite kaolinite",
}
# They add to the water band, and are seldom named beside a mica.
HYDROUS = "palygorskite sepiolite chrysocolla dipyre meionite opal clinoptilolite ammonio-illite-smect"
FRACTIONS = (0.1, 0.2, 0.35, 0.5)
# Full width at half maximum and step, in nm, and noise.
SENSORS = ((12, 4, 0.001), (16, 8, 0.001), (25, 10, 0.0005), (32, 9, 0.0005))
# The network would name a mineral with a greater share than this.
MOST_UNNAMED_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class Specimen:
    title: str
    mineral: str
    instrument: str
    purity: str
    wavelength_nm: Floats
    reflectance: Floats

    @cache  # noqa: B019 (the specimens live as long as the audit)
    def regridded(self) -> Floats:
        at_nm = NM.clip(self.wavelength_nm[0], self.wavelength_nm[-1])
        return np.asarray(CubicSpline(self.wavelength_nm, self.reflectance)(at_nm).clip(0.005))


@dataclass(frozen=True)
class Trial:
    name: str
    index: str
    misses: float | None  # from the right value, in standard errors; None if withheld


@cache
def specimens(data: Path) -> list[Specimen]:
    with (data / "usgs/catalogue.csv").open(encoding="utf-8") as file:
        labels = {row["file"]: row["class"] or row["mineral"] for row in csv.DictReader(file)}
    wanted, found = set(" ".join([*INTERFERENTS, *INTERFERENTS.values(), HYDROUS]).split()), []
    with UsgsLibrary(data / "usgs/ASCIIdata_splib07a.zip") as library:
        for record in library.records:
            if record.chapter == "M" and "+" not in record.title and labels.get(record.member) in wanted:
                spectra = library.read(record)
                kept = (spectra.reflectance[0] > 0) & (spectra.wavelength_nm < 2600)
                axis_nm, values = spectra.wavelength_nm[kept], spectra.reflectance[0, kept]
                if kept.any() and axis_nm[0] < 1300 and axis_nm[-1] > 2450:
                    label = labels[record.member]
                    found.append(Specimen(record.title, label, record.instrument, record.purity, axis_nm, values))
    return found


def measure(wavelength_nm: Floats, reflectance: Floats, shares: dict[str, float], *flags: str) -> Scalars:
    minerals = [Found(name, group_of(name), share) for name, share in shares.items()]
    scans = Scans(wavelength_nm, reflectance[None], estimate_noise(wavelength_nm, reflectance[None]), 1)
    return measure_scalars([Rock(minerals, flags)], scans)[0]


def with_indices(data: Path) -> list[Specimen]:
    return [one for one in specimens(data) if one.mineral in " ".join(INTERFERENTS).split()]


def pure(data: Path) -> Iterator[Trial]:
    """Every record on its own axis. Nothing says what is right, so this counts what is withheld."""
    for one in with_indices(data):
        scalars = measure(one.wavelength_nm, one.reflectance, {one.mineral: 1})
        yield from (Trial(one.title, index, 0) for index in scalars.values)
        yield from (Trial(f"{one.title}: {why}", index, None) for index, why in scalars.withheld.items())


def two_instruments(data: Path) -> Iterator[Trial]:
    """The positions of one sample's bands on USGS's coarser Beckman, against those on an ASD."""
    fine = {one.title: one for one in with_indices(data) if one.instrument.startswith("ASD")}
    for one in with_indices(data):
        if one.instrument == "BECK" and (other := fine.get(one.title)):
            got, right = (measure(it.wavelength_nm, it.reflectance, {one.mineral: 1}) for it in (one, other))
            yield from (trial for trial in _compared(one.title, got, right) if trial.index.endswith("W"))


def mixtures(data: Path, told: str, repeats: int, seed: int = 0) -> Iterator[Trial]:
    """`told` is whether the second mineral is "named" or "unnamed", or "model" for whatever the model shows."""
    rng = np.random.default_rng(seed)
    of_mineral = defaultdict(list)
    for one in specimens(data):
        if one.purity in "ab" and one.wavelength_nm[0] < NM[0]:
            of_mineral[one.mineral].append(one)
    for owners, interferents in INTERFERENTS.items():
        mine = [one for name in owners.split() for one in of_mineral[name]]
        for interferent in interferents.split() * repeats:
            one, other = (among[rng.integers(len(among))] for among in (mine, of_mineral[interferent]))
            fraction, intimate = rng.choice(FRACTIONS), rng.random() < 0.5
            if group_of(one.mineral) == group_of(interferent):
                continue
            low_nm = 700 if "hematite" in owners else 2100
            window = (low_nm < NM) & (low_nm + 600 > NM)
            bandless = upper_hull(NM, other.regridded()[None])[0]
            mixed, alone = (_mix(one.regridded(), it, fraction, intimate) for it in (other.regridded(), bandless))
            added, own = np.ptp(np.log(alone / mixed)[window]), _strength(NM[window], alone[window])
            share = float(added / (added + own))
            if told == "unnamed" and share > MOST_UNNAMED_SHARE:
                continue
            name, right = f"{one.title} + {fraction:.0%} {other.title}", measure(NM, alone, {one.mineral: 1})
            if told != "model":
                shares = {one.mineral: 1 - share} | ({interferent: share} if told == "named" else {})
                yield from _compared(name, measure(NM, mixed, shares), right)
                continue
            answer = handlens.identify(NM, mixed)
            if group_of(one.mineral) in [found.group for found in answer.minerals]:
                yield from _compared(name, Scalars(answer.scalars, answer.scalar_errors), right)


def diluted_kaolin(data: Path) -> Iterator[Trial]:
    """Kaolin's two ratios beside a bandless white and a grey, against those of the pure specimen."""
    for one in with_indices(data):
        if group_of(one.mineral) == "kaolin":
            right = measure(NM, one.regridded(), {one.mineral: 1})
            for fraction, level, intimate in product((0.2, 0.35, 0.5, 0.65), (0.4, 0.8), (False, True)):
                got = measure(NM, _mix(one.regridded(), np.full(NM.size, level), fraction, intimate), {one.mineral: 1})
                trials = _compared(f"{one.title} + {fraction:.0%} of {level}", got, right)
                yield from (trial for trial in trials if trial.index in ("Kx", "kaolin_composition"))


def hidden_water(data: Path, model: bool = False, every: int = 1) -> Iterator[Trial]:
    """Maturity beside a hydrous mineral, against the pure mica's. It is unnamed, or as the model shows it."""
    micas = [one for one in specimens(data) if one.mineral in ("illite", "muscovite", "paragonite")]
    hydrous = [one for one in specimens(data) if one.mineral in HYDROUS.split()]
    right = {one: measure(NM, one.regridded(), {one.mineral: 1}) for one in micas}
    for one, other, fraction in list(product(micas, hydrous, FRACTIONS[:3]))[::every]:
        mixed = _mix(one.regridded(), other.regridded(), fraction, False)
        if not model:
            got = measure(NM, mixed, {one.mineral: 1})
        elif "ISM" in (answer := handlens.identify(NM, mixed)).scalars | answer.scalars_withheld:
            got = Scalars(answer.scalars, answer.scalar_errors)
        else:
            continue
        trials = _compared(f"{one.title} + {fraction:.0%} {other.title}", got, right[one])
        yield from (trial for trial in trials if trial.index == "ISM")


def coarse_sensors(data: Path, every: int = 1) -> Iterator[Trial]:
    rng = np.random.default_rng(0)
    for one in _fine(data)[::every]:
        right = measure(NM, one.regridded(), {one.mineral: 1})
        for fwhm_nm, step_nm, noise in SENSORS:
            axis_nm = np.arange(NM[0] + rng.uniform(0, step_nm), NM[-1], step_nm)
            seen = np.interp(axis_nm, NM, blur(NM, one.regridded(), fwhm_nm)) + rng.normal(0, noise, axis_nm.size)
            got = measure(axis_nm, seen.clip(1e-3), {one.mineral: 1})
            yield from _compared(f"{one.title} at {fwhm_nm} nm", got, right)


def wet_rock(data: Path, every: int = 1) -> Iterator[Trial]:
    for one in _fine(data)[::every]:
        got = measure(NM, wetted(NM, one.regridded(), 1.5, 0.9), {one.mineral: 1}, "wet")
        yield from _compared(one.title, got, measure(NM, one.regridded(), {one.mineral: 1}), water=True)


def real_core(data: Path) -> Iterator[Trial]:
    for file in sorted(data.glob("holes/*/*.tsg")):
        spectra = handlens.read(file)
        for answer in handlens.identify(spectra.wavelength_nm, spectra.reflectance):
            yield from (Trial(file.parent.name, index, 0) for index in answer.scalars)
            yield from (
                Trial(f"{file.parent.name}: {why}", name, None) for name, why in answer.scalars_withheld.items()
            )


def figures(trials: list[Trial]) -> tuple[float, float, float]:
    """The share withheld, and the shares of the rest that lie within two and beyond four standard errors."""
    misses = np.array([trial.misses for trial in trials if trial.misses is not None] or [0])
    withheld = sum(trial.misses is None for trial in trials) / len(trials)
    return withheld, float((misses <= 2).mean()), float((misses > 4).mean())


def _fine(data: Path) -> list[Specimen]:
    return [one for one in with_indices(data) if one.instrument.startswith("ASD")]


def _mix(one: Floats, other: Floats, fraction: float, intimate: bool) -> Floats:
    """Side by side, or as powders by Kubelka and Munk's law."""
    if not intimate:
        return (1 - fraction) * one + fraction * other
    ratio = sum(part * (1 - r.clip(max=1)) ** 2 / (2 * r) for part, r in ((1 - fraction, one), (fraction, other)))
    return np.asarray(1 + ratio - np.sqrt(ratio**2 + 2 * ratio))


def _strength(wavelength_nm: Floats, reflectance: Floats) -> float:
    return float(np.log(upper_hull(wavelength_nm, reflectance[None]) / reflectance).max())


def _compared(name: str, got: Scalars, right: Scalars, water: bool = False) -> Iterator[Trial]:
    """The water index is the whole rock's, so a second mineral may rightly change it."""
    for index, value in right.values.items():
        if water or not index.startswith("1900"):
            yield Trial(
                name, index, abs(got.values[index] - value) / got.errors[index] if index in got.values else None
            )


def _print(title: str, trials: list[Trial], scored: bool, details: bool) -> None:
    print(f"\n{title}\n| Index | Trials | Withheld |" + " Within 2 errors | Beyond 4 |" * scored)
    for index in ["All", *sorted({trial.index for trial in trials}) * details]:
        chosen = [trial for trial in trials if index in ("All", trial.index)]
        shares = " | ".join(f"{share:.1%}" for share in figures(chosen)[: 3 if scored else 1])
        reasons = Counter(one.name.partition(": ")[2] for one in chosen if one.misses is None).most_common(2)
        worst = max(chosen, key=lambda trial: trial.misses or 0)
        remark = (f"{worst.name}: {worst.misses or 0:.0f}" if scored else reasons) if details else ""
        print(f"| {index} | {len(chosen)} | {shares} | {remark}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds usgs/ and holes/")
    parser.add_argument("--model", action="store_true", help="also with the minerals that the shipped model shows")
    parser.add_argument("--details", action="store_true", help="each index, with its worst miss or usual reasons")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    data, details = options.data, options.details
    _print("Pure specimens", list(pure(data)), False, details)
    _print("One sample on two instruments", list(two_instruments(data)), True, details)
    for told in ("named", "unnamed", *["model"] * options.model):
        _print(f"Simulated mixtures: {told}", list(mixtures(data, told, 30, options.seed)), True, details)
    _print("Diluted kaolin", list(diluted_kaolin(data)), True, details)
    _print("Mica beside a hydrous mineral: unnamed", list(hidden_water(data)), True, details)
    if options.model:
        _print("Mica beside a hydrous mineral: model", list(hidden_water(data, model=True)), True, details)
    _print("Simulated coarse sensors", list(coarse_sensors(data)), True, details)
    _print("Simulated wet rock", list(wet_rock(data)), True, details)
    if options.model:
        _print("Real core and chips", list(real_core(data)), False, details)


if __name__ == "__main__":
    main()
