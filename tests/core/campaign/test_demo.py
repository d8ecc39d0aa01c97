import csv

import numpy as np
import pytest

import handlens
from handlens.campaign.demo import site, write_demo
from handlens.campaign.quality import assess
from handlens.errors import InputError
from handlens.store.scans import ScanStore


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"))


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


def test_quality_control_finds_the_dropped_handheld_and_levels_the_other(demo):
    quality = assess([demo.store], handlens.identify)
    assert [(one.hole, one.from_m, one.to_m, one.scans) for one in quality.doubted] == [("DH006", 80, 100, 20)]
    assert "2200W" in quality.levelled_indices
    assert quality.section().count("<figure>") == 3
