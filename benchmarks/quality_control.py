"""Measures quality control: `python -m benchmarks.quality_control DATA [levelling|refusals|repeats|scale]...`.

Each trial writes a table as a user would, and gives it to `assess`. The instruments are simulated; the rocks are
mixtures of USGS specimens, none of which is among that trial's standards.
"""

import argparse
import csv
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from benchmarks.indices import specimens
from scipy.interpolate import CubicSpline

import handlens
from handlens.arrays import Floats
from handlens.campaign.quality import Quality, assess
from handlens.campaign.quality.duplicates import agreements
from handlens.identification.minerals import group_of
from handlens.spectra.resample import FWHM_PER_SIGMA

TRUE_NM = np.arange(1240.0, 2541)
AL_OH = ("white mica", "kaolin", "smectite", "pyrophyllite")
TRIALS, ROCKS, SCANS_OF_A_STANDARD = 12, 60, 3
Row = tuple[str, str, str, float | None, Floats]  # name, role, instrument, depth and spectrum


@dataclass(frozen=True)
class Instrument:
    name: str
    fwhm_nm: float
    pixels: int
    noise: float = 0.0003
    shift_nm: float = 0.0
    stray_light: float = 0.0
    widening: float = 0.0  # of the resolution, from 2200 nm to the far end
    is_triangular: bool = False

    @property
    def axis_nm(self) -> Floats:
        return np.linspace(1300, 2500, self.pixels)

    def scan(self, rocks: Floats, random: np.random.Generator) -> Floats:
        widths_nm = self.fwhm_nm * (1 + self.widening * (self.axis_nm - 2200) / 300).clip(0.5)
        away = (TRUE_NM - self.axis_nm[:, None] - self.shift_nm) / widths_nm[:, None]
        slit = (1 - np.abs(away)).clip(0) if self.is_triangular else np.exp(-0.5 * (away * FWHM_PER_SIGMA) ** 2)
        seen = rocks @ (slit / slit.sum(axis=1, keepdims=True)).T
        seen += self.stray_light * (seen.mean(axis=1, keepdims=True) - seen)
        return seen + random.normal(0, self.noise, seen.shape)


FINE, COARSE = Instrument("fine", 8, 512), Instrument("coarse", 25, 256)
FLAWED = replace(COARSE, shift_nm=1.5, stray_light=0.05, widening=0.1, is_triangular=True)
CASES = {
    "no noise": (replace(FINE, noise=0), replace(COARSE, noise=0), None),
    "noise 0.0003": (FINE, COARSE, None),
    "noise 0.001": (replace(FINE, noise=0.001), replace(COARSE, noise=0.001), None),
    "flawed coarse instrument": (FINE, FLAWED, None),
    "12 nm levelled to 8 nm": (FINE, Instrument("coarse", 12, 512), "fine"),
}


@cache
def library(data: Path) -> dict[str, dict[str, Floats]]:
    """By group and specimen, the finest record of each. A specimen's grain sizes and separates count as one."""
    found: dict[str, dict[str, Floats]] = defaultdict(dict)
    for one in sorted(specimens(data), key=lambda one: not one.instrument.startswith(("ASDNG", "NIC"))):
        if one.mineral not in ("nontronite", "saponite", "hectorite") and np.diff(one.wavelength_nm).max() <= 32:
            name = "_".join(one.title.split("_")[:2]).split(".")[0].rstrip("abc")
            at_nm = TRUE_NM.clip(one.wavelength_nm[0], one.wavelength_nm[-1])
            found[group_of(one.mineral)].setdefault(name, CubicSpline(one.wavelength_nm, one.reflectance)(at_nm))
    return found


def choose_kit(data: Path, random: np.random.Generator) -> dict[str, Floats]:
    """Four standards: two white micas, a kaolin and a chlorite."""
    return {
        name: 0.8 * library(data)[group][name]
        for group, count in (("white mica", 2), ("kaolin", 1), ("chlorite", 1))
        for name in random.choice(list(library(data)[group]), count, replace=False).tolist()
    }


def mix_rocks(data: Path, kit: Iterable[str], random: np.random.Generator) -> tuple[list[str], Floats]:
    """Rocks of one Al-OH mineral with up to 30% of another mineral, darkened and diluted. Also gives their groups."""

    def pick(group: str) -> Floats:
        return library(data)[group][random.choice([name for name in library(data)[group] if name not in kit])]

    groups = random.choice(AL_OH, ROCKS, p=(0.5, 0.3, 0.15, 0.05)).tolist()
    rocks = []
    for group in groups:
        share, other = random.uniform(0, 0.3), random.choice([*AL_OH[:3], "chlorite", "carbonate"])
        log = (1 - share) * np.log(pick(group).clip(0.01)) + share * np.log(pick(other).clip(0.01))
        rocks.append(random.uniform(0.4, 0.8) * np.exp(random.uniform(0.6, 1) * (log - log.max())))
    return groups, np.array(rocks)


def write_table(path: Path, axis_nm: Floats, rows: Iterable[Row]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["sample", "role", "instrument", "hole_id", "from", "to", *axis_nm.round(3)])
        for name, role, instrument, top_m, values in rows:
            place = ("", "", "") if top_m is None else (f"H{top_m // 300:.0f}", top_m % 300, top_m % 300 + 1)
            table.writerow([name, role, instrument, *place, *values.round(6).tolist()])
    return path


def assess_kits(
    kits: dict[Instrument, dict[str, Floats]], reference: str | None, random: np.random.Generator
) -> Quality:
    with TemporaryDirectory() as folder:
        tables = []
        for instrument, kit in kits.items():
            names = [*kit] * SCANS_OF_A_STANDARD
            scans = instrument.scan(np.array([kit[name] for name in names]), random)
            rows = ((name, "standard", instrument.name, None, scan) for name, scan in zip(names, scans, strict=True))
            tables.append(write_table(Path(folder, f"{instrument.name}.csv"), instrument.axis_nm, rows))
        return assess(tables, handlens.identify, reference_instrument=reference)


def read(instrument: Instrument, spectra: Floats) -> dict[str, Floats]:
    values = [answer.scalars for answer in handlens.identify(instrument.axis_nm, spectra)]
    return {name: np.array([one.get(name, np.nan) for one in values]) for name in ("2200W", "2200D")}


def describe(differences_nm: Floats) -> str:
    sizes_nm = np.abs(differences_nm[np.isfinite(differences_nm)])
    return (
        f"{sizes_nm.size:4} rocks, mean {np.nanmean(differences_nm):+.2f} nm, median {np.median(sizes_nm):.2f} nm, "
        f"90% within {np.quantile(sizes_nm, 0.9):.2f} nm, {np.mean(sizes_nm <= 1):.1%} within 1 nm"
    )


def levelling(data: Path) -> None:
    """The fine instrument's 2200W less the coarse one's. A trial that is refused counts with its raw values."""
    for case, (fine, coarse, reference) in CASES.items():
        random, found, groups, refused = np.random.default_rng(0), defaultdict(list), [], 0
        for _ in range(TRIALS):
            kit = choose_kit(data, random)
            quality = assess_kits({fine: kit, coarse: kit}, reference, random)
            refused += "2200W" not in quality.levelled_indices
            names, rocks = mix_rocks(data, kit, random)
            groups += names
            scans = {one: one.scan(rocks, random) for one in (fine, coarse)}
            raw = [read(one, spectra) for one, spectra in scans.items()]
            level = [
                quality.levelled([one.name] * ROCKS, values, one.axis_nm, spectra)
                for (one, spectra), values in zip(scans.items(), raw, strict=True)
            ]
            on_standards = (read(one, one.scan(np.array([*kit.values()]), random))["2200W"] for one in (fine, coarse))
            found["as measured"].append(raw[0]["2200W"] - raw[1]["2200W"])
            found["by a constant offset"].append(found["as measured"][-1] - np.nanmean(np.subtract(*on_standards)))
            found["levelled"].append(level[0]["2200W"] - level[1]["2200W"])
            found["coarse, scanned twice"].append(read(coarse, coarse.scan(rocks, random))["2200W"] - raw[1]["2200W"])
            found["depths"].append([values[0]["2200D"] / values[1]["2200D"] - 1 for values in (raw, level)])
        before, after = np.nanmedian(np.abs(np.hstack(found.pop("depths"))), axis=1)
        print(f"{case}: {refused} of {TRIALS} trials refused; 2200D differs by {before:.1%}, then {after:.1%} (median)")
        for name, differences in found.items():
            print(f"  {name:22}{describe(np.concatenate(differences))}")
        for group in AL_OH:
            print(f"    {group:20}{describe(np.concatenate(found['levelled'])[np.array(groups) == group])}")


def refusals(data: Path) -> None:
    """One of the coarse instrument's standards is another white mica than the fine one's of that name."""
    random, outcomes = np.random.default_rng(1), Counter[str]()
    worst_nm = 0.0
    for _ in range(3 * TRIALS):
        kit = choose_kit(data, random)
        micas = library(data)["white mica"]
        wrong = kit | {next(iter(kit)): 0.8 * micas[random.choice([name for name in micas if name not in kit])]}
        (found,) = assess_kits({FINE: kit, COARSE: wrong}, "coarse", random).findings.levellings
        outcomes["levelled" if "2200W" in found.indices else "refused"] += 1
        if "2200W" in found.indices:
            worst_nm = max(worst_nm, abs(found.transfer_of("2200W").shift_nm))
    print(f"With one wrong standard of four: {dict(outcomes)}; the worst false shift is {worst_nm:.2f} nm")


def repeats(data: Path) -> None:
    """Real soils, each scanned five times: as pairs of duplicates, and as standards that should all pass."""
    folder = data / "samples/repeats"
    with np.load(folder / "spectra.npz") as saved, (folder / "labels.csv").open(encoding="utf-8") as file:
        axis_nm, by_soil = saved["wavelength_nm"], defaultdict(list)
        for row, spectrum in zip(csv.DictReader(file), saved["reflectance"].astype(float), strict=True):
            by_soil[row["specimen"]].append(spectrum)
    pairs = [pair for scans in by_soil.values() for pair in combinations(scans, 2)]
    rows: list[Row] = [
        (f"S{number}", role, "NeoSpectra", number, scan)
        for number, pair in enumerate(pairs)
        for role, scan in zip(("", "duplicate"), pair, strict=True)
    ]
    rows += [(soil, "standard", "NeoSpectra", None, scan) for soil, scans in by_soil.items() for scan in scans]
    with TemporaryDirectory() as scratch:
        found = assess([write_table(Path(scratch, "repeats.csv"), axis_nm, rows)], handlens.identify).findings
    print(
        f"{len(by_soil)} soils, {len(pairs)} pairs:",
        {str(k): n for k, n in agreements(found.pairs)["NeoSpectra"].items()},
    )
    for one in found.precisions:
        figures = f"mean {one.mean:.3f}, deviation {one.deviation:.3f}, 90% within {one.difference_90:.3f}"
        print(f"  {one.name:20}{one.pairs:4} pairs, {figures}, stated error {one.error_bar:.3f}")
    print("As standards:", dict(Counter(str(one.outcome) for one in found.standards)))
    print(" ", Counter(one.reason for one in found.standards if one.reason).most_common(12))
    print(f"  shifts scatter by {np.nanstd([one.shift_nm for one in found.standards]):.2f} nm")


def scale(data: Path, counts: Sequence[int] = (6_000, 60_000)) -> None:
    """A table in which one sample in twenty has a duplicate and one row in fifty is a standard, or none is."""
    random = np.random.default_rng(2)
    kit = choose_kit(data, random)
    rocks = COARSE.scan(mix_rocks(data, kit, random)[1], random)
    standards = list(zip(kit, COARSE.scan(np.array([*kit.values()]), random), strict=True))

    def rows(count: int, has_controls: bool) -> Iterable[Row]:
        for number in range(count):
            yield f"S{number}", "", "coarse", number, rocks[number % ROCKS]
            if has_controls and number % 20 == 0:
                yield f"S{number}", "duplicate", "coarse", number, rocks[number % ROCKS]
            if has_controls and number % 50 == 0:
                name, scan = standards[number // 50 % len(standards)]
                yield name, "standard", "coarse", None, scan

    for count, has_controls in [*((count, True) for count in counts), (counts[-1], False)]:
        with TemporaryDirectory() as folder:
            table = write_table(Path(folder, "holes.csv"), COARSE.axis_nm, rows(count, has_controls))
            started_s = time.process_time()
            assess([table], handlens.identify)
            spent_s = time.process_time() - started_s
            tracemalloc.start()
            assess([table], handlens.identify)
            peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
        print(f"{count:,} samples, {'with' if has_controls else 'without'} controls: {spent_s:.1f} s, {peak_mb:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (levelling, refusals, repeats, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all if none is named")
    arguments = parser.parse_args()
    for chosen in arguments.parts or parts:
        parts[chosen](arguments.data)
