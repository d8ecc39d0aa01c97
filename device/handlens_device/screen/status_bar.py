"""The top line of the screen: the simulated mark, the GPS, the link, the time and the battery."""

from PIL.ImageDraw import ImageDraw

from handlens_device.screen.colours import INK, PAPER, RED, YELLOW
from handlens_device.screen.lettering import Box, width_px, write
from handlens_device.screen.view import Status

HEIGHT_PX = 18
_SIZES_PX = (14, 13, 12, 11, 10)
_LEAST_GAP_PX = 7
_SIMULATED = "SIMULATED"
_BATTERY_PX, _LOW_PERCENT = 40, 15


def draw_status_bar(draw: ImageDraw, status: Status, left: int, right: int) -> None:
    """Draw the labels that apply, evenly spread, in the largest size at which all fit."""
    draw.rectangle((0, 0, right + left, HEIGHT_PX - 1), INK)
    if status.battery_label:
        _draw_battery(draw, status, right - _BATTERY_PX)
        right -= _BATTERY_PX + _LEAST_GAP_PX
    labels = [_SIMULATED if status.simulated else "", status.gps_label, status.link.value, status.time_label]
    labels = [label for label in labels if label]
    for size_px in _SIZES_PX:
        widths_px = [width_px(label, size_px) for label in labels]
        if (gap_px := (right - left - sum(widths_px)) // max(len(labels) - 1, 1)) >= _LEAST_GAP_PX:
            break
    for label, label_px in zip(reversed(labels), reversed(widths_px), strict=True):
        box = Box(right - label_px, 0, right + 1, HEIGHT_PX)
        if label == _SIMULATED:
            draw.rectangle((box.left - left, 0, right + 2, HEIGHT_PX - 1), YELLOW)
        write(draw, box, label, (size_px,), INK if label == _SIMULATED else PAPER)
        right -= label_px + gap_px


def _draw_battery(draw: ImageDraw, status: Status, left: int) -> None:
    right = left + _BATTERY_PX - 3
    is_low = status.battery_is_low or (status.battery_percent is not None and status.battery_percent <= _LOW_PERCENT)
    draw.rectangle((left, 1, right, HEIGHT_PX - 2), RED if is_low else INK, PAPER)
    draw.rectangle((right, 6, right + 2, HEIGHT_PX - 7), PAPER)
    write(draw, Box(left + 1, 0, right, HEIGHT_PX), status.battery_label, (12, 11, 10), PAPER, align="m")
