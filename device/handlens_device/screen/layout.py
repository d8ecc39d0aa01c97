"""A view as a 320 x 240 picture: the status, the body, the next step and the buttons' labels, from top to bottom."""

from PIL import Image
from PIL.ImageDraw import ImageDraw

from handlens.grades.estimate import Estimates
from handlens.identification.findings import Mineral
from handlens.store.answering import Result
from handlens_device.screen import status_bar
from handlens_device.screen.colours import INK, PAPER, RED, YELLOW
from handlens_device.screen.lettering import Box, fit, font, line_height_px, width_px, wrap, write
from handlens_device.screen.spectrum import LEAST_HEIGHT_PX, draw_spectrum
from handlens_device.screen.view import Choice, Dial, Notice, PairingCode, Status, Tone, View
from handlens_device.screen.wording import cautions, sentence

SIZE_PX = WIDTH_PX, HEIGHT_PX = 320, 240
_MARGIN_PX, _STATUS_PX, _BUTTONS_PX, _TITLE_PX, _STRIP_PX = 4, status_bar.HEIGHT_PX, 20, 30, 17
_LEFT, _RIGHT = _MARGIN_PX, WIDTH_PX - _MARGIN_PX
_TEXT_SIZES_PX = (18, 16, 15, 14, 13)
_TITLE_COLOURS = {Tone.ASK: (INK, YELLOW), Tone.PROBLEM: (PAPER, RED)}
_OPTIONS_SHOWN = 5
_MINERALS_PX = (26 + 34, 36, 47, 68)  # what an answer needs, by its number of minerals
_GRADE_PX, _GRADES_SHOWN = 19, 3
_PAGE_SIZE_PX, _PAGE_LINES = 15, 7


def render(view: View) -> Image.Image:
    image = Image.new("RGB", SIZE_PX, PAPER)
    draw = ImageDraw(image)
    top, bottom = _draw_status(draw, view.status), _draw_next_step(draw, view)
    match view.body:
        case Result() as result:
            _draw_result(draw, result, top, bottom)
        case Notice() as notice:
            _draw_notice(draw, notice, top, bottom)
        case Choice() as choice:
            _draw_choice(draw, choice, top, bottom)
        case Dial() as dial:
            _draw_dial(draw, dial, top, bottom)
        case PairingCode() as code:
            _draw_pairing_code(draw, code, top, bottom)
    return image


def pages(text: str) -> list[str]:
    """Split a text into pieces that each fit a notice."""
    pieces: list[str] = []
    for paragraph in text.splitlines():
        if pieces and len(wrap(f"{pieces[-1]}\n{paragraph}", _PAGE_SIZE_PX, _RIGHT - _LEFT)) <= _PAGE_LINES:
            pieces[-1] += f"\n{paragraph}"
        else:
            lines = wrap(paragraph, _PAGE_SIZE_PX, _RIGHT - _LEFT)
            pieces += [" ".join(lines[first : first + _PAGE_LINES]) for first in range(0, len(lines), _PAGE_LINES)]
    return pieces


def _strip(
    draw: ImageDraw,
    top: int,
    height_px: int,
    text: str,
    sizes_px: tuple[int, ...],
    ink: str,
    paper: str,
    align: str = "l",
) -> int:
    draw.rectangle((0, top, WIDTH_PX, top + height_px - 1), paper)
    write(draw, Box(_LEFT, top, _RIGHT, top + height_px), text, sizes_px, ink, align=align)
    return top + height_px


def _draw_status(draw: ImageDraw, status: Status) -> int:
    status_bar.draw_status_bar(draw, status, _LEFT, _RIGHT)
    return _strip(draw, _STATUS_PX, _STRIP_PX, status.alert, (14, 13), PAPER, RED) if status.alert else _STATUS_PX


def _draw_next_step(draw: ImageDraw, view: View) -> int:
    """Draw the prompt and the buttons' labels, and return the row above which the body must stay."""
    top = HEIGHT_PX
    if view.left or view.right:
        top -= _BUTTONS_PX
        middle = WIDTH_PX // 2
        write(draw, Box(_LEFT, top, middle - 2, HEIGHT_PX), view.left and f"◀ {view.left}", (15, 13), INK)
        write(draw, Box(middle + 2, top, _RIGHT, HEIGHT_PX), view.right and f"{view.right} ▶", (15, 13), INK, align="r")
    if view.prompt:
        height_px = 24 if width_px(view.prompt, 16) <= _RIGHT - _LEFT else 36
        top -= height_px
        colours = (INK, YELLOW) if view.urgent else (PAPER, INK)
        _strip(draw, top, height_px, view.prompt, (20, 18, 16, 15, 14, 13), *colours, align="m")
    return top


def _draw_title(draw: ImageDraw, title: str, top: int, tone: Tone = Tone.PLAIN) -> int:
    below = _strip(draw, top, _TITLE_PX, title, (22, 20, 18, 16, 14, 12), *_TITLE_COLOURS.get(tone, (INK, PAPER)))
    if tone not in _TITLE_COLOURS:
        draw.line([(_LEFT, below - 2), (_RIGHT, below - 2)], INK, 2)
    return below


def _draw_notice(draw: ImageDraw, notice: Notice, top: int, bottom: int) -> None:
    if notice.tone is Tone.BUSY:
        write(draw, Box(_LEFT, top + 30, _RIGHT, top + 100), notice.title, (30, 26), INK, align="m")
        write(draw, Box(_LEFT, top + 104, _RIGHT, bottom), notice.text, (20, 18, 16), INK, align="m", top=True)
    else:
        top = _draw_title(draw, notice.title, top, notice.tone)
        write(draw, Box(_LEFT, top + 4, _RIGHT, bottom - 2), notice.text, _TEXT_SIZES_PX, INK, top=True)


def _draw_choice(draw: ImageDraw, choice: Choice, top: int, bottom: int) -> None:
    count = len(choice.options)
    title = (
        f"{choice.title} ({choice.selected + 1}/{count})" if choice.counts and count > _OPTIONS_SHOWN else choice.title
    )
    top = _draw_title(draw, title, top) + 2
    row_px = (bottom - top - 2) // _OPTIONS_SHOWN
    first = max(0, min(choice.selected - _OPTIONS_SHOWN // 2, count - _OPTIONS_SHOWN))
    for index in range(first, min(first + _OPTIONS_SHOWN, count)):
        chosen = index == choice.selected
        if chosen:
            draw.rectangle((0, top, WIDTH_PX, top + row_px - 1), YELLOW)
            write(draw, Box(_LEFT, top, 20, top + row_px), "▶", (15,), INK)
        write(draw, Box(22, top, _RIGHT, top + row_px), choice.options[index], _TEXT_SIZES_PX, INK)
        top += row_px


def _draw_dial(draw: ImageDraw, dial: Dial, top: int, bottom: int) -> None:
    middle = (_draw_title(draw, dial.title, top) + bottom) // 2
    cells = [*dial.text, *(f" {dial.unit}" if dial.unit else "")]
    size_px = next(
        (size for size in range(44, 12, -2) if sum(width_px(cell, size) + 4 for cell in cells) <= _RIGHT - _LEFT), 12
    )
    widths_px = [width_px(cell, size_px) + 4 for cell in cells]
    x = (WIDTH_PX - sum(widths_px)) // 2
    for index, (cell, cell_px) in enumerate(zip(cells, widths_px, strict=True)):
        at_cursor = index == dial.cursor
        if at_cursor:
            draw.rectangle((x, middle - 0.65 * size_px, x + cell_px, middle + 0.65 * size_px), INK)
        draw.text((x + cell_px / 2, middle), cell, PAPER if at_cursor else INK, font(size_px), anchor="mm")
        x += cell_px


def _draw_pairing_code(draw: ImageDraw, code: PairingCode, top: int, bottom: int) -> None:
    top, bottom = _draw_title(draw, f"Pair with {code.name}", top), bottom - 24
    row_px = (bottom - top) // 2
    # One size for both lines, at which the widest letters fit.
    size_px = next(size for size in range(34, 12, -2) if width_px(code.lines[0], size) <= _RIGHT - _LEFT)
    for row, line in enumerate(code.lines):
        _strip(draw, top + row * row_px, row_px, line, (size_px,), INK, PAPER, align="m")
    _strip(draw, bottom, 24, f"Address: {code.address}", (16, 14, 12), INK, PAPER, align="m")


def _draw_result(draw: ImageDraw, result: Result, top: int, bottom: int) -> None:
    answer = result.answer
    heading = f"{result.scan.place}, mean of {result.spots}" if result.spots > 1 else str(result.scan.place)
    top = _strip(draw, top, 20, heading, (16, 15, 14, 13, 12), INK, PAPER)
    # The cause comes first in each message. The rest is under Details in the menu.
    causes = [text.split(". ")[0].split(": ")[0].rstrip(".") for text in (*answer.warnings, *cautions(result))]
    if causes:
        caution = causes[0] + (f" (+{len(causes) - 1})" if causes[1:] else "")
        height_px = _STRIP_PX if width_px(caution, 13) <= _RIGHT - _LEFT else 2 * line_height_px(13)
        bottom -= height_px + 1
        _strip(draw, bottom, height_px, caution, (14, 13), INK, YELLOW)
    bottom = _draw_grades(draw, answer.estimates, bottom, bottom - top - _MINERALS_PX[len(answer.minerals)])
    if answer.minerals:
        # Strongest first, and largest.
        for mineral, row_px in zip(answer.minerals, (36,) if len(answer.minerals) == 1 else (26, 21, 21), strict=False):
            top = _draw_mineral(draw, mineral, top, row_px)
    else:
        top = _strip(draw, top, 26, f"No answer: {answer.status.replace('_', ' ')}", (22, 20, 18), INK, PAPER)
        beside_spectrum_px = bottom - top - LEAST_HEIGHT_PX - 6
        # The instrument knows the cause of a fault better than the model does.
        advice = " ".join(sentence(fault.partition(": ")[2] or fault) for fault in result.scan.faults) or answer.advice
        _, lines = fit(advice, (13,), _RIGHT - _LEFT, bottom - top)
        room_px = beside_spectrum_px if len(lines) * line_height_px(13) <= beside_spectrum_px else bottom - top
        top = write(draw, Box(_LEFT, top, _RIGHT, top + room_px), advice, (16, 15, 14, 13), INK, top=True) + 4
    if bottom - top - 2 >= LEAST_HEIGHT_PX and answer.status != "saturated":
        draw_spectrum(draw, Box(_LEFT, top + 1, _RIGHT, bottom - 1), answer)


def _draw_grades(draw: ImageDraw, estimates: Estimates, bottom: int, room_px: int) -> int:
    """Draw above `bottom` as many estimates as there is room for, and return their top. Details has them all."""
    lines = [f"Est. {name} {grade}" for name, grade in estimates.given.items()]
    lines += [f"No est. {phrase.partition(';')[0]}" for phrase in estimates.describe_withheld()]
    shown = lines[: max(0, min(_GRADES_SHOWN, room_px // _GRADE_PX))]
    if 0 < len(shown) < len(lines):
        shown[-1] += f" +{len(lines) - len(shown)}"
    top = bottom - len(shown) * _GRADE_PX
    for row, line in enumerate(shown):
        _strip(draw, top + row * _GRADE_PX, _GRADE_PX, line, (16, 15, 14, 13, 12), INK, PAPER)
    if shown:
        draw.line([(_LEFT, top), (_RIGHT, top)], INK)
    return top


def _draw_mineral(draw: ImageDraw, mineral: Mineral, top: int, row_px: int) -> int:
    sizes_px = tuple(size for size in (30, 26, 22, 20, 18, 16, 14) if line_height_px(size) <= row_px)
    confidence, confidence_size_px = f"{mineral.confidence:.0%}", min(sizes_px[0], 22)
    split = _RIGHT - width_px(confidence, confidence_size_px) - 1
    write(draw, Box(split, top, _RIGHT, top + row_px), confidence, (confidence_size_px,), INK, align="r")
    name = mineral.name or f"{mineral.group} group"
    size_px = next((size for size in sizes_px if width_px(name, size) <= split - 6 - _LEFT), sizes_px[-1])
    write(draw, Box(_LEFT, top, split - 6, top + row_px), name, (size_px,), INK)
    return top + row_px
