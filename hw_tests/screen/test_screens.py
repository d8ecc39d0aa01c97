import pytest
from hw_tests.screen.every_screen import every_screen
from hypothesis import given
from hypothesis import strategies as st
from luma.core.device import dummy
from PIL.ImageDraw import ImageDraw

from handlens_device.screen.layout import HEIGHT_PX, WIDTH_PX, pages, render
from handlens_device.screen.lcd import LumaDisplay
from handlens_device.screen.lettering import ELLIPSIS, width_px, wrap
from handlens_device.screen.terminal import TerminalDisplay
from handlens_device.screen.view import LinkState, Notice, Status, View


@pytest.fixture(scope="module")
def screens(tmp_path_factory):
    return dict(every_screen(tmp_path_factory.mktemp("day")))


@pytest.fixture
def texts_on(monkeypatch):
    """Give each piece of text that a view draws, with the box that its ink covers."""
    drawn, draw_text = [], ImageDraw.text

    def text(draw, at, words, colour, font, anchor):
        drawn.append((words, draw.textbbox(at, words, font, anchor=anchor)))
        draw_text(draw, at, words, colour, font, anchor=anchor)

    def texts_on(view):
        drawn.clear()
        render(view)
        return [(words, box) for words, box in drawn if words.strip()]

    monkeypatch.setattr(ImageDraw, "text", text)
    return texts_on


def test_no_text_is_cut_short_off_the_screen_or_on_top_of_other_text(screens, texts_on):
    for name, view in screens.items():
        texts = texts_on(view)
        for index, (words, (left, top, right, bottom)) in enumerate(texts):
            assert ELLIPSIS not in words, name
            assert (left >= 0, top >= 0, right <= WIDTH_PX, bottom <= HEIGHT_PX) == (True,) * 4, (name, words)
            for other, box in texts[:index]:
                assert right <= box[0] or box[2] <= left or bottom <= box[1] + 1 or box[3] <= top + 1, (name, other)


def test_a_result_shows_place_minerals_confidence_bands_and_next_step(screens, texts_on):
    view = screens["spot-one-mineral"]
    words = [words for words, _ in texts_on(view)]
    confidence = f"{view.body.answer.minerals[0].confidence:.0%}"
    assert {"SIMULATED", "GPS ±4 m", "S0001", "kaolinite", confidence, "Scan S0002", "◀ Rescan"} <= set(words)
    assert any(word.isdigit() and abs(int(word) - 2206) < 3 for word in words)
    assert {"white mica group", "montmorillonite", "62%"} <= {words for words, _ in texts_on(screens["three-minerals"])}


def test_the_terminal_shows_every_screen_once(screens):
    for view in screens.values():
        lines = []
        terminal = TerminalDisplay(lines.append, ("a", "d"))
        terminal.show(view)
        shown = list(lines)
        terminal.show(view)
        assert lines == shown != []
        assert view.prompt in lines[-1]


def test_the_display_is_drawn_only_when_its_picture_changes():
    device = dummy(320, 240, mode="RGB")
    display, view = LumaDisplay(device), View(Notice("Ready"), "Scan S0001")
    display.show(view)
    first = device.image
    assert first.tobytes() == render(view).tobytes()
    display.show(View(Notice("Ready"), "Scan S0001"))
    assert device.image is first
    for status in (Status(link=LinkState.LINKED), Status(battery_percent=40), Status(alert="Disk full")):
        display.show(view)
        display.show(View(Notice("Ready"), "Scan S0001", status=status))
        assert device.image.tobytes() != first.tobytes()


@given(st.text("aW1 ±nm/\n", max_size=400))
def test_wrapping_and_paging_lose_no_character(text):
    lines = wrap(text, 15, 120)
    assert all(width_px(line, 15) <= 120 for line in lines)
    assert "".join("".join(lines).split()) == "".join("".join(pages(text)).split()) == "".join(text.split())
