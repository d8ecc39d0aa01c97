from types import SimpleNamespace

import pytest
from tests.manual import train
from tests.training.grades.laterite import rocks, write_assays, write_spectra

import handlens


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A calibration on 60 of 70 simulated samples, and what the command said."""
    folder, (reflectance, assays) = tmp_path_factory.mktemp("site"), rocks(70, seed=0)
    write_spectra(folder / "chips.csv", reflectance)
    write_assays(folder / "assays.csv", assays[:60])
    with (folder / "assays.csv").open("a") as table:
        table.write("\n<b>OREAS</b>,,1,1,1\n")
    path = folder / "site.grades"
    said = train(
        f"handlens-train grades '{folder}/chips.csv' --assays '{folder}/assays.csv' --columns Ni,Fe,Au --out '{path}'"
    )
    return SimpleNamespace(folder=folder, path=path, said=said, model=handlens.read_grades(path))
