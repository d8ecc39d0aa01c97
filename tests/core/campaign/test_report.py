"""The report, in Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# The colours of what shows in a figure, from left to right.
_PAINTED = """figure => [...figure.querySelectorAll('.lines path')]
    .filter(path => path.getBoundingClientRect().height)
    .map(path => [path.getBBox().x, path.getAttribute('stroke')]).sort((a, b) => a[0] - b[0]).map(pair => pair[1])"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "Debian's chromium is needed: `make test` installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def open_report(browser):
    """Opens a folder's report offline. It may then ask for no other file, and raise no error."""
    faults, context = [], browser.new_context(offline=True)

    def opened(folder):
        page, address = context.new_page(), (folder / "report.html").as_uri()
        page.on("request", lambda asked: asked.url.startswith((address, "data:")) or faults.append(asked.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert not faults


def test_the_report_has_every_part_and_shows_the_trend(demo_report, open_report):
    page = open_report(demo_report)
    parts = ["Summary", "Units", "Plan and sections", "Holes", "Quality control", "What to rescan"]
    assert page.locator("h2").all_inner_texts() == parts
    assert "Simulated" in page.locator("header").inner_text()
    assert all(name in page.locator("#notes").inner_text() for name in ("dh-003", "DH002", "DH008"))
    assert page.locator("article").count() == 8
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0) && document.images.length > 1")

    section = page.locator(".view", has_text="Section A").locator("figure").last
    by_wavelength = section.evaluate(_PAINTED)
    assert (by_wavelength[0], by_wavelength[-1] > "#a") == ("#440154", True)  # violet in the west, to yellow
    page.get_by_label("Colour by").select_option("assay_Cu_pct")
    assert section.evaluate(_PAINTED) not in ([], by_wavelength)
    assert section.locator("figcaption").inner_text().startswith("Assay Cu_pct")
    section.get_by_text("DH003").click()
    assert "DH003" in page.locator(":target h3").text_content()

    # Without any length, the squares of surface samples would be missing from a PDF.
    assert page.locator(".samples .rim").first.evaluate("path => path.getTotalLength()") > 0

    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert 10 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 14


def test_long_names_stay_distinct_and_an_element_names_its_assay(ground, campaign, open_report, tmp_path):
    names = [f"Cerro_Colorado_Norte_2026_DDH_{number}" for number in (1, 2)]
    holes = [ground.write(tmp_path / f"{name}.csv", "K") for name in names]
    (collars := tmp_path / "c.csv").write_text(f"hole,east,north\n{names[0]},0,0\n{names[1]},5000,0")
    (assays := tmp_path / "a.csv").write_text(f"hole,from,to,Cu_ppm\n{names[0]},0,8,5")
    campaign(*holes, "--collars", collars, "--assays", assays, "--colour-by=cu", "--out", tmp_path / "out")
    page = open_report(tmp_path / "out")
    assert page.get_by_label("Colour by").input_value() == "assay_Cu_ppm"
    assert [text[-1] for text in page.locator("figure").first.locator("a").all_text_contents()] == ["1", "2"]


def test_users_text_stays_text(ground, campaign, open_report, tmp_path):
    text = "<b id=x>'&{{1}}"
    ground.write(tmp_path / "a.csv", "KM", hole_id=text)
    for name, lines in {
        "collars": f"hole,east,north\n{text},0,0",
        "geology": f"hole,from,to,lith\n{text},0,9,{text}",
        "assays": f"hole,from,to,{text}\n{text},0,9,1",
        "codes": f"code,description\n{text},{text}",
    }.items():
        (tmp_path / name).write_text(lines)
    tables = (f"--{name}={tmp_path / name}" for name in ("collars", "geology", "assays", "codes"))
    campaign(tmp_path / "a.csv", *tables, "--title", text, "--name", f"U01={text}", "--out", tmp_path / "out")
    page = open_report(tmp_path / "out")
    assert page.locator("#x").count() == 0
    assert page.title() == text
    assert text in page.locator("#units").inner_text()
