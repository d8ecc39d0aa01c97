import csv
import re
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import openpyxl
import pytest

import handlens
from handlens.calibration.known_whites import DOUBTFUL_WHITE
from handlens.campaign.demo.handhelds import Handheld
from handlens.campaign.demo.rocks import STANDARDS, TRUE_NM, Rock
from handlens.campaign.quality import assess
from handlens.errors import InputError
from handlens.exports.scans import export_scans
from handlens.formats.holes import read_holes
from handlens.spectra.place import Place, Role
from handlens.spectra.resample import blur
from handlens.store.backup import back_up
from handlens.store.records import Standing
from handlens.store.scans import ScanStore

MICA, KAOLIN, CHLORITE = (STANDARDS[name] for name in ("STD-MUS", "STD-KAO", "STD-CHL"))
KIT = {"mica": MICA, "kaolin": KAOLIN, "phengite": STANDARDS["STD-PHE"]}
NM = np.arange(1300.0, 2501, 4)
MORNING = datetime(2026, 3, 2, 8, tzinfo=UTC)


class Day(Handheld):
    """A simulated handheld that works down one hole."""

    depth_m = 0

    def log(self, metres, rock=MICA):
        for _ in range(metres):
            self.scan(rock.reflectance(), Place(None, "DH1", self.depth_m, self.depth_m + 1))
            self.depth_m += 1

    def duplicate(self, rock=MICA):
        self.scan(rock.reflectance(), Place(None, "DH1", self.depth_m - 1, self.depth_m, Role.DUPLICATE))

    def standard(self, rock=MICA, name="mica"):
        self.scan(rock.reflectance(), Place(name, role=Role.STANDARD))


@pytest.fixture
def day(tmp_path):
    with ExitStack() as stack:

        def start(name="a", fwhm_nm=8, checked=True):
            store = stack.enter_context(ScanStore(tmp_path / f"{name}.sqlite"))
            handheld = Day(store, fwhm_nm, 400, MORNING, np.random.default_rng(0))
            if checked:
                handheld.check_wavelengths()
            return handheld

        yield start


def judged(*sources, **options):
    return assess([one.store.path if isinstance(one, Day) else one for one in sources], handlens.identify, **options)


def spans(quality):
    return [(one.hole, one.from_m, one.to_m) for one in quality.doubted]


def rows_of(quality, name):
    header, *rows = quality.tables()[name]
    return [dict(zip(header, row, strict=True)) for row in rows]


def seen(rock, fwhm_nm=8, shift_nm=0):
    return np.interp(NM + shift_nm, TRUE_NM, blur(TRUE_NM, rock.reflectance(), fwhm_nm))


def save(path, header, rows, encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows([[*header, *NM], *([*cells, *values.round(6)] for *cells, values in rows)])
    return path


def kits(tmp_path, fine, coarse):
    rows = [(name, "standard", "A 1", seen(rock)) for name, rock in fine.items()]
    rows += [(name.upper(), "standard", "B 2", seen(rock, 25, 1.5)) for name, rock in coarse.items()]
    return save(tmp_path / "standards.csv", ["sample", "role", "instrument"], rows)


def test_precision_is_the_deviation_of_one_scan(tmp_path):
    rows = []
    for top_m, apart_nm in enumerate([1, -2, 3, -2]):
        rows += [("DH1", top_m, top_m + 1, "", seen(MICA))]
        rows += [("DH1", top_m, top_m + 1, "DUP", seen(MICA, shift_nm=-apart_nm))]
    quality = judged(save(tmp_path / "holes.csv", ["hole_id", "from", "to", "Sample Type"], rows))
    (row,) = (row for row in rows_of(quality, "qc_precision.csv") if row["index"] == "2200W")
    assert row["pairs"] == "4"
    assert float(row["standard_deviation"]) == pytest.approx(np.sqrt((1 + 4 + 9 + 4) / 4 / 2), abs=0.15)
    assert "4 of 4 pairs" in quality.summary[0]


def test_a_duplicate_with_other_minerals_doubts_its_original_and_a_glint_counts_for_nothing(day):
    work = day()
    for rock in (MICA, CHLORITE, replace(MICA, brightness=4)):
        work.log(2)
        work.duplicate(rock)
    quality = judged(work)
    agreements = [row["agreement"] for row in rows_of(quality, "qc_duplicates.csv")]
    assert agreements == ["same minerals", "none in common", "a scan is unusable"]
    assert "1 of 2 pairs" in quality.summary[0]
    assert spans(quality) == [("DH1", 3, 4)]


def test_a_duplicate_is_of_its_own_handhelds_sample_and_is_counted_once(day, tmp_path):
    first, second = day("a"), day("b")
    for work, rock in ((first, MICA), (second, CHLORITE)):
        work.scan(rock.reflectance(), Place("S0001"))
        work.scan(rock.reflectance(), Place("S0001", role=Role.DUPLICATE))
    second.scan(MICA.reflectance(), Place("S0009", role=Role.DUPLICATE))
    back_up(first.store, tmp_path / "copy.sqlite")
    quality = judged(first, second, tmp_path / "copy.sqlite")
    assert "2 of 2 pairs" in quality.summary[0]
    assert "the first being S0009, have no original" in quality.notes[0]


def test_a_failed_check_doubts_the_scans_since_the_last_good_standard(day):
    work = day()
    for _ in range(2):
        work.standard()
        work.log(3)
    work.axis_error_nm += 4
    work.check_wavelengths()
    work.log(2)
    quality = judged(work)
    assert spans(quality) == [("DH1", 3, 6)]
    assert float(re.search(r"had moved by (.*) nm", quality.doubted[0].reason)[1]) == pytest.approx(4, abs=0.5)
    assert quality.summary[1] == "0 of 2 standards and 1 of 1 wavelength check failed. 3 scans are in doubt."


def test_a_bad_check_that_was_repeated_at_once_doubts_nothing(day):
    work = day()
    work.log(2)
    for error_nm in (5, -5):
        work.axis_error_nm += error_nm
        work.check_wavelengths()
    assert not judged(work).doubted


@pytest.mark.parametrize(("error_nm", "expected"), [(0.5, []), (6, [("DH1", 0, 2)])])
def test_scans_before_the_first_check_are_doubted_if_it_finds_an_error(day, error_nm, expected):
    work = day(checked=False)
    work.axis_error_nm = error_nm
    work.log(2)
    work.check_wavelengths()
    work.log(1)
    assert spans(judged(work)) == expected


@pytest.mark.parametrize(
    ("rock", "said"),
    [
        (replace(MICA, mica_shift_nm=0), "nm too long"),
        (replace(MICA, strengths={"muscovite": 0.5, "illite": 0.12}), "too shallow"),
        (Rock({"quartz": 1}), "did not have its usual 2200 band"),
    ],
)
def test_a_failed_standard_doubts_the_scans_between_good_ones(day, rock, said):
    work = day()
    for standard in (MICA, MICA, rock, MICA):
        work.standard(standard)
        work.log(2)
    quality = judged(work)
    assert spans(quality) == [("DH1", 2, 6)]
    assert said in quality.doubted[0].reason


def test_a_lasting_change_does_not_widen_its_own_limits(day):
    work = day()
    for number in range(12):
        work.axis_error_nm += 3 * (number == 6)
        work.standard()
        work.log(1)
    assert spans(judged(work)) == [("DH1", 5, 12)]


def test_the_wrong_standard_or_a_discarded_one_doubts_nothing(day):
    work = day()
    for rock, name in [(MICA, "mica")] * 2 + [(CHLORITE, "chlorite"), (CHLORITE, "mica"), (KAOLIN, "mica")]:
        work.standard(rock, name)
        work.log(1)
    work.store.edit(list(work.store.entries())[-2].id, standing=Standing.DISCARDED)
    quality = judged(work)
    assert not quality.doubted
    assert "may be another standard" in quality.section()


def test_scans_with_a_doubtful_white_are_listed(day):
    work = day()
    work.log(2)
    work.store.edit(work.store.newest().id, tags=[DOUBTFUL_WHITE])
    assert spans(judged(work)) == [("DH1", 1, 2)]


def test_exported_rows_say_what_their_store_does_in_any_order(day, tmp_path):
    work = day()
    for standard in (MICA, MICA, replace(MICA, mica_shift_nm=2), MICA):
        work.standard(standard)
        work.log(2)
        work.duplicate()
        work.now -= timedelta(hours=1)  # a clock that cannot be trusted
    scans = sorted(work.store.scans(), key=lambda scan: scan.place.role)
    export_scans(work.store, scans, tmp_path / "rows.csv", "rows")
    stored, exported = judged(work), judged(tmp_path / "rows.csv")
    assert spans(exported) == spans(stored) == [("DH1", 2, 6)]
    assert exported.summary[0] == stored.summary[0]


@pytest.mark.parametrize("is_apart", [False, True])
def test_standards_in_a_table_doubt_scans_only_where_their_order_is_known(tmp_path, is_apart):
    rows = []
    for top_m, shift_nm in enumerate([0, 0, 4, 0]):
        rows += [(f"S{top_m}", top_m, top_m + 1, "", "", seen(MICA))]
        rows += [(f"Q{top_m}", "", "", "CRM", "OREAS 1", seen(MICA, shift_nm=shift_nm))]
    rows.sort(key=lambda row: is_apart and row[3])
    quality = judged(save(tmp_path / "DH7.csv", ["sample", "from", "to", "QC type", "Standard ID"], rows, "utf-16"))
    assert quality.summary[1].startswith("1 of 4 standards failed.")
    assert spans(quality) == ([] if is_apart else [("DH7", 2, 4)])
    assert any("cannot be tied" in note for note in quality.notes) == is_apart


def test_duplicates_are_found_in_a_folders_table_of_depths(tmp_path):
    for name in "abc":
        np.savetxt(tmp_path / f"{name}.csv", np.c_[NM, seen(MICA)], delimiter=",")
    (tmp_path / "depths.csv").write_text("file,from,to,role\na,0,1,\nb,1,2,\nc,0,1,duplicate\n")
    for source in (tmp_path, tmp_path / "depths.csv"):
        (row,) = rows_of(judged(source), "qc_duplicates.csv")
        assert (row["hole"], row["from_m"], row["agreement"]) == (tmp_path.name, "0", "same minerals")


def test_a_workbooks_sheets_are_its_holes(tmp_path):
    book = openpyxl.Workbook()
    for sheet, name, rock in ((book.active, "DH1", MICA), (book.create_sheet(), "DH2", CHLORITE)):
        sheet.title = name
        for row in (["from", "to", "role", *NM], [0, 1, "", *seen(MICA)], [0, 1, "duplicate", *seen(rock)]):
            sheet.append(row)
    book.save(tmp_path / "holes.xlsx")
    assert spans(judged(tmp_path / "holes.xlsx")) == [("DH2", 0, 1)]


def test_levelling_makes_other_rocks_agree_within_a_nanometre(tmp_path):
    quality = judged(kits(tmp_path, KIT, KIT))
    rocks = [Rock({"illite": 1}, 5), Rock({"halloysite": 0.6}), Rock({"montmorillonite": 1}), CHLORITE]
    fine, coarse = (np.array([seen(rock, *sensor) for rock in rocks]) for sensor in ((8,), (25, 1.5)))
    both = np.vstack([fine, coarse])
    answers = handlens.identify(NM, both)
    raw = {name: np.array([one.scalars.get(name, np.nan) for one in answers]) for name in ("2200W", "2200D", "2250W")}
    kept = {name: values.copy() for name, values in raw.items()}
    levelled = quality.levelled(["A 1"] * 4 + ["B 2"] * 4, raw, NM, both)
    assert np.nanmax(abs(raw["2200W"][:4] - raw["2200W"][4:])) > 4
    np.testing.assert_allclose(levelled["2200W"][:4], raw["2200W"][4:], atol=0.3, rtol=0)
    np.testing.assert_allclose(levelled["2200D"][:4], raw["2200D"][4:], rtol=0.03)
    np.testing.assert_array_equal(levelled["2200W"][4:], raw["2200W"][4:])
    np.testing.assert_array_equal(levelled["2250W"], raw["2250W"])  # no standard has that band
    np.testing.assert_equal(raw, kept)
    assert quality.summary[2] == "Instruments: A 1 levelled to B 2."


def test_dead_pixels_and_a_short_range_do_not_stop_levelling(tmp_path):
    quality = judged(kits(tmp_path, KIT, KIT))
    spectra = np.array([seen(KAOLIN)] * 2)
    spectra[1, NM == 2152] = np.nan
    whole, holed = quality.levelled(["A 1"] * 2, {"2200W": np.full(2, 2207.0)}, NM, spectra)["2200W"]
    assert whole < 2203
    assert holed == pytest.approx(whole, abs=0.2)
    short = quality.levelled(["A 1"], {"2200W": np.array([2207.0])}, NM[NM < 2000], spectra[:1, NM < 2000])
    assert np.isnan(short["2200W"]).all()


@pytest.mark.parametrize(
    ("coarse", "reference", "said"),
    [
        ({"mica": MICA}, None, "share only the standard"),
        (KIT | {"mica": replace(MICA, mica_shift_nm=3)}, None, "2200W of A 1 is not levelled"),
        (KIT, "a 1", "make it the reference instead"),
    ],
)
def test_levelling_is_refused_where_the_standards_cannot_support_it(tmp_path, coarse, reference, said):
    quality = judged(kits(tmp_path, KIT, coarse), reference_instrument=reference)
    assert "2200W" not in quality.levelled_indices
    assert any(said in note for note in quality.notes)


def test_an_unknown_reference_is_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match="choose one of A 1, B 2"):
        judged(kits(tmp_path, KIT, KIT), reference_instrument="C 3")


def test_a_real_instrument_is_never_levelled_to_a_simulator(day, tmp_path):
    practice = day(fwhm_nm=25)
    for name, rock in KIT.items():
        practice.standard(rock, name)
    rows = [("S1", 0, 1, "", seen(MICA)), *((name, "", "", "standard", seen(rock)) for name, rock in KIT.items())]
    quality = judged(practice, save(tmp_path / "DH1.csv", ["sample", "from", "to", "role"], rows))
    assert not quality.levelled_indices
    assert any("4 simulated" in note for note in quality.notes)


def test_without_controls_nothing_is_identified_and_the_section_says_what_to_do(day, tmp_path):
    work = day(checked=False)
    work.log(2)
    table = save(tmp_path / "DH2.csv", ["from", "to"], [(0, 1, seen(MICA))])
    quality = assess([work.store.path, table], lambda *spectra: pytest.fail("nothing needs an answer"))
    assert quality.summary == [
        "There are no duplicates, so precision is unknown.",
        "Drift is unknown: no standard or wavelength check was repeated.",
    ]
    assert quality.tables() == {}
    assert "Scan a rock standard" in quality.section()


def test_a_missing_source_or_a_damaged_store_costs_only_itself(day, tmp_path):
    work = day()
    work.log(2)
    work.duplicate()
    work.standard()
    back_up(work.store, damaged := tmp_path / "damaged.sqlite")
    with closing(sqlite3.connect(damaged)) as connection, connection:
        connection.execute("UPDATE scans SET sample_name = 'other' WHERE role = 'standard'")
    quality = judged(damaged, tmp_path / "absent.csv")
    assert "1 of 1 pair" in quality.summary[0]
    assert "is damaged" in quality.notes[0]
    assert quality.notes[1].startswith("absent.csv was not searched")


def test_users_text_stays_text(tmp_path):
    name = "=1+<script>$\\x$"
    rows = [(name, "standard", "<b>_A", seen(MICA, shift_nm=shift_nm)) for shift_nm in (0, 0, 5)]
    quality = judged(save(tmp_path / "standards.csv", ["sample", "role", "instrument"], rows))
    page = quality.section()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page
    assert rows_of(quality, "qc_standards.csv")[0]["standard"] == "'" + name


def test_a_hole_knows_each_intervals_instrument(tmp_path):
    rows = [(top_m, top_m + 1, name, seen(MICA)) for top_m, name in [(2, "B"), (0, "A"), (1, "A"), (1, "B")]]
    (hole,) = read_holes(save(tmp_path / "DH1.csv", ["from", "to", "instrument"], rows))
    assert (hole.instrument, hole.instruments) == ("A and B", ["A", "A and B", "B"])
