import numpy as np
import pytest
from click.testing import CliRunner

from handlens.cli.main import main
from handlens.simulation.band_table import synthesise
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
