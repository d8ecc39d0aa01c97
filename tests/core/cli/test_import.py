import numpy as np
import pytest
from click.testing import CliRunner

import handlens
from handlens.cli.main import main
from handlens.identification.identifier import Identifier
from handlens.simulation.band_table import synthesise
from handlens.store.answering import identify_scan
from handlens.store.scans import ScanStore


@pytest.mark.parametrize(("given", "made"), [("project", "project/scans.sqlite"), ("one.sqlite", "one.sqlite")])
def test_import_makes_the_store_and_names_it(tmp_path, given, made):
    axis_nm, table = np.arange(1000.0, 2500, 6), tmp_path / "chip.csv"
    np.savetxt(table, np.c_[axis_nm, synthesise("talc", axis_nm)], delimiter=",", header="wavelength_nm,a", comments="")
    for counts in ("1 imported, 0", "0 imported, 1"):
        result = CliRunner().invoke(main, ["scans", "import", str(table), "--store", str(tmp_path / given)])
        assert result.stdout == f"{counts} already in {tmp_path / made}.\n"
    assert (tmp_path / made).is_file()


def test_a_scan_s_note_says_that_its_columns_were_cut(tmp_path):
    axis_nm, table, store = np.arange(1000.0, 2500, 6), tmp_path / "chips.csv", tmp_path / "scans.sqlite"
    rows = [["id", "Geology", *axis_nm]]
    rows += [[name, "vein " * words, *synthesise(name, axis_nm)] for name, words in (("talc", 5), ("calcite", 50))]
    table.write_text("\n".join(",".join(map(str, row)) for row in rows))
    CliRunner().invoke(main, ["scans", "import", str(table), "--store", str(store)])
    with ScanStore(store) as scans:
        assert ["columns were cut" in scan.note for scan in scans.scans()] == [False, True]


def test_an_imported_scan_has_the_answer_of_its_file(tmp_path):
    axis_nm, file, path = np.arange(1300.0, 2500, 4), tmp_path / "mica.csv", tmp_path / "scans.sqlite"
    table = np.c_[axis_nm, synthesise("muscovite", axis_nm).round(4)]
    np.savetxt(file, table, delimiter=",", header="wavelength_nm,mica", comments="")
    assert CliRunner().invoke(main, ["scans", "import", str(file), "--store", str(path)]).exit_code == 0
    direct = handlens.identify(handlens.read(file))[0]
    with ScanStore(path) as store:
        [scan] = store.scans()
    for answer in (scan.answer, identify_scan(Identifier(handlens.load_model()), scan).answer):
        assert [answer[key] for key in ("scalar_errors", "composition")] == [
            direct["scalar_errors"],
            direct["composition"],
        ]
        assert answer.scalar_errors["2200W"] < 3
