"""The tracks that explain a hole's contacts, and its log as a PDF to scale."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_pdf import PdfPages

from handlens.formats.holes import read_holes
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.plots import tracks
from handlens.plots.band_tracks import Measure, band_tracks, explaining
from handlens.plots.log_sheet import LogSheet, write_log_sheet
from handlens.plots.pages import MM_PER_INCH, MOST_PAGES, Pages
from handlens.plots.track_kinds import DomainLook


@pytest.fixture(scope="module")
def log(shared_data):
    return log_hole(scan_hole(read_holes(shared_data / "holes" / "SWMB007d")[0]))


def test_iron_is_among_the_tracks_of_a_hole_whose_contacts_rest_on_it(log):
    assert {Measure("Fe3+", "depth"), Measure("Fe3+", "position")} <= set(explaining(log.changes, 3))
    *_, position_nm, depth_m = band_tracks(log.search)[Measure("Fe3+", "position")].curves[0]
    goethite_nm, hematite_nm = (np.median(position_nm[abs(depth_m - at_m) < 4]) for at_m in (28, 44))
    assert goethite_nm > hematite_nm + 40


@given(st.floats(0, 2000), st.floats(0.01, 3000), st.floats(1, 30))
def test_pages_cover_a_hole_once_at_every_scale_on_offer(top_m, length_m, width):
    choices = Pages.choices(top_m, top_m + length_m, width)
    assert choices
    for pages in choices[-2:]:
        tops_m, bases_m = np.array(pages.depths_m).T
        assert tops_m[0] <= top_m + 1e-3
        assert bases_m[-1] >= top_m + length_m - 1e-2
        assert tops_m[1:] == pytest.approx(bases_m[:-1])
        assert len(tops_m) <= MOST_PAGES + 1


def test_the_pdf_is_to_scale_and_names_its_logger_and_units(log, tmp_path, monkeypatch):
    figures, save = [], PdfPages.savefig
    monkeypatch.setattr(PdfPages, "savefig", lambda *given, **more: (figures.append(given[1]), save(*given, **more)))
    looks = [DomainLook("#aa5500", "$KAO$")] * len(log.domains)
    sheet = LogSheet(log, [tracks.units(log, looks)], looks, looks[:1], ["Logger: A. Conceição"])
    write_log_sheet(sheet, Pages(0, 72, 200, "A4"), tmp_path / "log.pdf")
    assert (tmp_path / "log.pdf").read_bytes().startswith(b"%PDF")
    assert len(figures) == 3
    for figure, (top_m, base_m) in zip(figures, [(0, 40), (40, 72)], strict=False):
        page, track = figure.axes
        assert track.get_ylim() == (base_m, top_m)
        assert track.bbox.height / figure.dpi * MM_PER_INCH == pytest.approx(1000 * (base_m - top_m) / 200)
        assert "Logger: A. Conceição" in [words.get_text() for words in page.texts]
        assert [words.get_text() for words in figure.legends[0].texts] == ["$KAO$"]
    written = " ".join(words.get_text() for words in figures[-1].axes[-1].texts if words.get_position()[0] > 40)
    assert all(change.summary in written for change in log.changes)
