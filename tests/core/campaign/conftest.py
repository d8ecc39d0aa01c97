import csv

import numpy as np
import pytest
from click.testing import CliRunner

from handlens.campaign.demo.rocks import TRUE_NM, Rock
from handlens.cli.main import main
from handlens.holes.hole import make_hole

ROCKS = {
    "K": {"kaolinite": 0.7},
    "M": {"muscovite": 0.7},
    "C": {"chlorite": 0.7},
    "A": {"alunite": 0.6},
    "X": {"muscovite": 0.42, "kaolinite": 0.28},
    "S": {"muscovite": 0.35, "chlorite": 0.4},
}


class Ground:
    """Simulated holes, each described by a letter of ROCKS for every 8 m."""

    def hole(self, name, letters, shift_nm=0.0):
        rng = np.random.default_rng(list(name.encode()))
        spectra = [
            Rock({one: part * rng.uniform(0.9, 1.1) for one, part in ROCKS[letter].items()}, shift_nm).reflectance()
            for letter in np.repeat(list(letters), 8)
        ]
        spectra = np.array(spectra)[:, ::6] + rng.normal(0, 0.001, (len(spectra), TRUE_NM[::6].size))
        return make_hole(np.c_[: len(spectra), 1 : len(spectra) + 1], TRUE_NM[::6], spectra, name=name)

    def write(self, path, letters, **own_columns):
        hole = self.hole(path.stem, letters)
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = zip(hole.from_m, hole.to_m, hole.reflectance.round(5), strict=True)
            csv.writer(file).writerows(
                [
                    ["from_m", "to_m", *own_columns, *hole.wavelength_nm],
                    *([top, base, *own_columns.values(), *spectrum] for top, base, spectrum in rows),
                ]
            )
        return path


@pytest.fixture
def ground():
    return Ground()


def run_campaign(*arguments, status=0):
    done = CliRunner().invoke(main, ["campaign", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


@pytest.fixture
def campaign():
    return run_campaign


@pytest.fixture
def table():
    return lambda path: list(csv.DictReader(path.read_text("utf-8").splitlines()))


@pytest.fixture(scope="session")
def demo_report(tmp_path_factory):
    """The folder of `handlens campaign --demo`."""
    run_campaign("--demo", "--out", folder := tmp_path_factory.mktemp("campaign"))
    return folder
