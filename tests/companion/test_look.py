"""Contrast, colour-blind safety, and the size and place of every control."""

from itertools import combinations

import numpy as np
import pytest

from handlens import load_model
from handlens.identification.minerals import group_of
from handlens.plots.palette import GROUP_LOOKS, NO_MINERAL
from handlens.simulation.band_table import materials
from handlens_companion.widgets import theme

# Full protanopia, deuteranopia and tritanopia, on linear RGB (Machado, Oliveira and Fernandes 2009).
VISIONS = [
    np.eye(3),
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
]
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def lab(colour, vision):
    x, y, z = np.cbrt(TO_XYZ @ (vision @ linear(colour)).clip(0, 1) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_text_has_a_contrast_of_seven():
    pairs = [(ink, ground) for ink in (theme.INK, theme.MUTED, theme.ACCENT) for ground in (theme.WHITE, theme.PAPER)]
    pairs += [theme.PLAIN, theme.INFO, theme.GOOD, theme.WARN, theme.BAD, (theme.WHITE, theme.BAD.ink)]
    pairs += [(theme.MIST, theme.NAVY), (theme.AMBER, theme.NAVY), (theme.INK, theme.AMBER)]
    for pair in pairs:
        dark, light = sorted(TO_XYZ[1] @ linear(colour) + 0.05 for colour in pair)
        assert light / dark >= 7, pair


def test_every_mineral_group_has_its_own_look_to_every_eye():
    named = {group_of(name) for name in load_model().bundle.outputs.minerals if name in materials()} - {
        "quartz",
        "plastic",
    }
    assert named <= GROUP_LOOKS.keys()
    assert len(set(GROUP_LOOKS.values())) == len(GROUP_LOOKS)
    colours = {look.colour for look in (*GROUP_LOOKS.values(), NO_MINERAL)}
    for vision in VISIONS:
        for one, other in combinations(colours, 2):
            assert np.linalg.norm(lab(one, vision) - lab(other, vision)) > 15, (one, other)


@pytest.mark.parametrize("size", ["7in-landscape", "7in-portrait", "12in-landscape", "12in-portrait"])
def test_controls_are_large_apart_and_on_the_screen(tablet, size):
    tablet.turn(size)
    steps = [
        *(lambda tab=tab: tablet.go(tab) for tab in ("Live", "Export", "Connect")),
        lambda: tablet.tap("Enter the code"),
        lambda: (tablet.press_back(), tablet.go("Hole")),
        lambda: tablet.touch((tablet.app.hole.chart.center_x, tablet.app.hole.chart.depths.pixel(16))),
        lambda: (tablet.tap("Close"), tablet.tap_row(tablet.app.hole.list, 1)),
        lambda: tablet.tap("Move"),
        lambda: (tablet.tap("More"), tablet.choose("Paper's method")),
        lambda: (tablet.go("Scans"), tablet.tap("Map")),
        lambda: (tablet.tap("List"), tablet.tap_row(tablet.app.scans.list, 0)),
        lambda: tablet.tap("Edit"),
    ]
    for step in steps:
        step()
        assert tablet.layout_faults() == []


def test_the_smallest_window_still_has_a_plot_and_every_export(tablet):
    tablet.turn("smallest")
    for tab in ("Connect", "Export", "Scans", "Open"):
        tablet.go(tab)
        assert tablet.layout_faults() == [], tab
    tablet.press_back()
    tablet.tap_row(tablet.app.scans.list, 0)
    assert tablet.layout_faults() == []
    assert tablet.app.scan.plot.chart.height > 120
