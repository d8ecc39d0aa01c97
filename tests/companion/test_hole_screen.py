"""Logging a hole by touches: units, codes, the collar, attachments, the neighbour and the PDF."""

import re
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from handlens.exports.holes import domain_rows
from handlens.holes.collar import Collar
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.spectra.place import Position
from handlens.store.hole_changes import rename_hole
from handlens.store.holes import stored_hole
from handlens_companion.work.holes import domain_table

from .fieldwork import add_hole

CODES = "code,description,colour\nKAO,Kaolinised cover,#aa5500\nALU,Alunite cap,\nPRO,Propilítica,#00aa55\n"


def in_lane(tablet, name, depth_m=None):
    """The point at a depth in a track, or on its heading."""
    chart = tablet.app.hole.chart
    lane = next(lane.area for lane in chart.lanes if lane.name == name)
    return lane.centre[0], lane.top + 20 if depth_m is None else chart.depths.pixel(depth_m)


def attach(tablet, kind, file, text=None):
    if text:
        file.write_text(text)
    tablet.tap("Attach")
    tablet.choose(kind)
    tablet.choose_file(file)


def looks(tablet, hole=0):
    return tablet.app.hole.sheet.colouring.looks[hole]


def test_a_code_names_a_domain_in_one_tap_and_is_suggested_for_the_rest_of_its_unit(tablet, store, tmp_path):
    add_hole(store, "RC1", range(64, 80))  # the first rocks again
    tablet.go("Hole")
    before = looks(tablet)
    assert all(above.colour != below.colour for above, below in pairwise(before))
    assert before[6] == before[0]
    attach(tablet, "Code list…", tmp_path / "codes.csv", CODES)
    tablet.touch(in_lane(tablet, "Domains", 5))
    tablet.tap("KAO")
    assert (looks(tablet)[0], looks(tablet)[6]) == (("#aa5500", "KAO"), ("#aa5500", "U01 KAO?"))
    assert looks(tablet)[1:6] == before[1:6]
    tablet.touch(in_lane(tablet, "Domains", 57))
    tablet.tap("Name")
    tablet.type("Domain name", "propilit")
    assert "KAO" not in tablet.words()
    tablet.tap("PRO")
    tablet.touch(in_lane(tablet, "Domains", 26))
    tablet.tap("Name")
    tablet.type("Domain name", "alu")
    tablet.press_enter()
    assert [(one.from_m, one.name) for one in stored_hole(store, "RC1").decisions.names] == [
        (0, "KAO"),
        (22, "ALU"),
        (50, "PRO"),
    ]
    tablet.tap("Undo")
    assert looks(tablet)[2] == before[2]


def test_the_collar_is_offered_from_gps_and_checked(tablet, store):
    for scan in store.hole("RC1")[:3]:
        store.edit(scan.id, position=Position(-23.88058, 116.141957, 322.4))
    tablet.go("Hole")
    tablet.tap("Collar", "Use GPS")
    tablet.type("Logger", "A. Conceição")
    for field, typed, problem in (
        ("Dip, °", "60", "needs its azimuth"),
        ("Azimuth, °", "400", "from 0 to 360"),
        ("Easting, m", "412,645", "between its thousands"),
        ("Easting, m", "7358730", "swapped"),
    ):
        tablet.type(field, typed)
        tablet.tap("Save")
        assert problem in tablet.words()
    tablet.type("Azimuth, °", "270")
    tablet.tap("Use GPS", "Save")
    hole = stored_hole(store, "RC1")
    assert (hole.collar, hole.logger) == (Collar(412_645, 7_358_730, 322, 270, -60, "EPSG:32750"), "A. Conceição")
    assert "Logged by A. Conceição" in tablet.words()
    for rows in (domain_table(tablet.app.hole.sheet), domain_rows(log_hole(scan_hole(hole)))):
        assert {row["logger"] for row in rows} == {"A. Conceição"}


def test_what_is_attached_is_drawn_at_its_depths_after_a_rename_and_a_restart(open_tablet, store, tmp_path):
    tray = Image.new("RGB", (400, 200), "red")
    tray.paste("blue", (0, 100, 400, 200))
    tray.save(tmp_path / "RC1_10-30m.png")
    add_hole(store, "RC2", range(10, 31), hours_ago=5)
    with open_tablet(store.path.parent, "12in-landscape") as tablet:
        tablet.app.open_hole("RC1")
        attach(tablet, "Assays…", tmp_path / "other.csv", "hole,from,to,Cu_ppm\nDD9,0,2,5\n")
        assert "no rows of RC1; its holes are DD9" in tablet.words()
        tablet.tap("Close")
        attach(tablet, "Assays…", tmp_path / "lab.csv", "hole,from,to,Cu_ppm\nrc-1,0,2,<10\nrc-1,2,4,800\nDD9,0,2,5\n")
        attach(tablet, "Your own log…", tmp_path / "log.csv", "from,to,lithology\n0,12,clay\n12,64,tuff\n")
        attach(tablet, "Tray photographs…", tmp_path / "RC1_10-30m.png")
        tablet.tap("More Rows", "Attach", "More")
        tablet.choose("Hole alongside…")
        tablet.choose("RC2")
        tablet.tap("Tracks")
        tablet.choose("Hull quotient", "2200W")
        tablet.tap("Done")
    rename_hole(store, "RC1", "DD1")
    rename_hole(store, "RC2", "DD2")
    with open_tablet(store.path.parent, "12in-landscape") as tablet:
        tablet.app.open_hole("DD1")
        tablet.app.hole.chart.reveal("Tray photographs")
        picture, sheet = tablet.picture(), tablet.app.hole.sheet
        points = (in_lane(tablet, "Tray photographs", depth_m) for depth_m in (5, 15, 25))
        seen = [picture.getpixel((x, picture.height - y)) for x, y in points]
        assert np.allclose(seen, [(255, 255, 255), (255, 0, 0), (0, 0, 255)], atol=10)
        assert ("2200W" in sheet.shown, "Hull quotient" in sheet.shown) == (True, False)
        assert sheet.shown["Cu assay (ppm)"].values.tolist() == [5, 800]
        assert [block.words for block in sheet.shown["Your log"].blocks] == ["clay", "tuff"]
        assert (sheet.neighbour.hole.name, looks(tablet, 1)) == ("DD2", looks(tablet)[1:3])
        tablet.tap("Attach")
        tablet.choose("Remove one…")
        tablet.choose("RC1_10-30m.png")
        tablet.tap("Remove")
        assert "Tray photographs" not in tablet.app.hole.sheet.shown
        assert not list(tmp_path.glob("attachments/*/*.jpg"))
        tablet.tap("PDF")
        tablet.choose("1:200")
        [pdf] = tablet.app.services.export_folder.iterdir()
        assert len(re.findall(rb"/Type /Page\b", pdf.read_bytes())) >= 2


def test_no_reason_is_cut_off_and_its_terms_are_explained(tablet):
    hole = tablet.app.hole
    tablet.go("Hole")
    reasons = [" ".join(detail).lower() for _, detail in hole.list.lines[1::2]]
    assert reasons == [change.summary.lower() for change in hole.sheet.log.changes]
    tablet.touch(in_lane(tablet, "Minerals", 22))
    tablet.tap("Explain")
    assert "It is not a probability" in tablet.words()
    tablet.tap("Close")
    tablet.touch(in_lane(tablet, "Domains"))
    assert "U03: alunite + pyrophyllite" in tablet.words()


@pytest.mark.parametrize("size", [(540, 540), (700, 540)])
def test_the_smallest_window_keeps_the_log_and_reaches_every_track(tablet, size):
    from .tablet import Window

    Window.size, hole = size, tablet.app.hole
    tablet.go("Hole")
    seen, pages = {lane.name for lane in hole.chart.lanes}, hole.chart.pages
    for page in range(1, pages):
        tablet.tap(f"{page}/{pages}")
        seen |= {lane.name for lane in hole.chart.lanes}
    assert seen >= {*hole.sheet.shown, "Domains"}
    for step in ("List", 1, "Next", "Name", "Soil"):
        tablet.tap(step) if isinstance(step, str) else tablet.tap_row(hole.list, step)
        assert tablet.layout_faults() == []
        assert hole.chart.lanes[0].area.height > 120
    assert hole.sheet.log.domains[1].name == "Soil"
