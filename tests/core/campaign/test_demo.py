import csv

import numpy as np
import pytest

from handlens.campaign.demo import demo_files, site, write_demo
from handlens.errors import InputError
from handlens.store.scans import ScanStore


@pytest.fixture
def demo(demo_report):
    return demo_files(demo_report / "inputs")


def test_everything_is_marked_as_simulated_and_nothing_is_replaced(demo):
    with ScanStore(demo.store) as store:
        assert all(entry.simulated for entry in store.entries())
    for table in (demo.collars, demo.surveys, demo.assays, demo.geology, demo.codes):
        assert {row["simulated"] for row in csv.DictReader(table.read_text().splitlines())} == {"yes"}
    with pytest.raises(InputError, match="exists"):
        write_demo(demo.store.parent)


def test_white_mica_wavelength_rises_to_the_east(demo):
    with ScanStore(demo.store) as store:
        answers = [[scan.answer for scan in store.hole(hole.name)] for hole in site.HOLES[:4]]
    micas_nm = [[one.scalars["2200W"] for one in hole if "white_mica_class" in one.composition] for hole in answers]
    assert (np.diff([np.median(values) for values in micas_nm]) > 2).all()


def test_quality_control_finds_the_dropped_handheld_and_levels_the_other(demo_report, table):
    doubted = [(row["hole"], row["from_m"], row["to_m"], row["scans"]) for row in table(demo_report / "qc_doubted.csv")]
    assert doubted == [("DH006", "80", "100", "20")]
    (row,) = (row for row in table(demo_report / "qc_levelling.csv") if row["index"] == "2200W")
    assert (row["instrument"], row["levelled"]) == ("Simulated 8nm", "yes")
    # Gaussian blurs add in squares.
    assert float(row["blur_nm"]) == pytest.approx(np.sqrt(25**2 - 8**2), abs=1)
