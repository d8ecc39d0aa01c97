"""What the log's tracks and terms mean, for a geologist who is new to spectra."""

import re
from collections.abc import Sequence
from typing import Any

from kivy.metrics import dp

from handlens.plots.track_kinds import Bars, DomainLook, Strip, Track
from handlens_companion.charts.strip_log import DOMAINS, NEIGHBOUR, RESCAN
from handlens_companion.widgets import paint, theme
from handlens_companion.widgets.dialogs import Dialog
from handlens_companion.widgets.layout import Column, Row, Text, remark
from handlens_companion.widgets.surface import Painted
from handlens_companion.work.holes import Sheet
from handlens_companion.work.log_tracks import COLOUR, HULL, MINERALS, OWN_LOG, PHOTOS, SCAN

# Each term's pattern, title and meaning.
_TERMS = (
    ("sharp", "Sharp", "The rock changes between one sample and the next."),
    ("gradual", "Gradual", "Some samples are blends of the rock above and below."),
    ("±", "±", "The contact lies within this distance. Closer samples would narrow it."),
    ("strength", "Strength", "From 0 to 1. At 0.5 and above the change is beyond chance. It is not a probability."),
    ("shape changes", "Shape", "The spectra differ, but in no one band by enough to name it."),
    (
        r"\bU\d\d+",
        "Unit",
        "Domains with like spectra, in this hole and the one alongside. They share a code and colour.",
    ),
    ("mixed", "Mixed", "No one assemblage holds four fifths of the domain."),
    (r"Fe3\+|Ferric", "Fe3+", "Ferric iron's broad band near 900 nm. It lies shorter in hematite than in goethite."),
    (
        "Al-OH|2200[WD]",
        "Al-OH",
        "The band near 2200 nm of kaolin, white mica and Al-smectite. In white mica it moves to longer wavelengths "
        "as Fe and Mg replace Al.",
    ),
    (
        "Fe-OH|2250[WD]",
        "Fe-OH",
        "The band near 2250 nm of chlorite, epidote and dark mica. It lies longer with more Fe.",
    ),
    ("2290[WD]", "2290", "The Fe-OH band of nontronite."),
    (
        "Mg-OH/CO3|23[25]0[WD]|Carbonate (?:position|depth)",
        "Mg-OH and CO3",
        "The band near 2330 nm of carbonates, and of chlorite, amphibole, talc and serpentine.",
    ),
    (r"\(2390\)|2390[WD]", "Mg-OH (2390)", "The second band of amphibole and talc."),
    (r"\(1400\)", "OH (1400)", "The band that hydroxyl and water give in clays and micas. Moisture deepens it too."),
    (r"\(1480\)|1480[WD]", "OH (1480)", "Alunite's band, which lies longer with sodium than with potassium."),
    (r"\(1550\)|1550[WD]", "OH (1550)", "Epidote's band."),
    ("[Ss]ulfate (?:band|depth|[-+])|1760[WD]", "Sulfate", "The band near 1760 nm of alunite and gypsum."),
    ("Gibbsite (?:position|depth)", "Gibbsite", "Gibbsite's band near 2265 nm."),
    (r"[Ww]ater (?:band|depth|[-+])|1900[WD]", "Water", "The band near 1900 nm of water, in minerals or as moisture."),
    ("Illite maturity", "Illite maturity", "The Al-OH band's depth over the water band's. It rises towards muscovite."),
    (
        "crystallinity",
        "Kaolinite crystallinity",
        "How distinct kaolinite's doublet is. It is higher when well ordered.",
    ),
    (
        "Kaolin composition",
        "Kaolin composition",
        "A ratio across kaolin's doublet, which parts kaolinite from dickite.",
    ),
    (
        r"\bdepth\b|\dD\b",
        "Band depth",
        "The share of the light that a band takes, from 0 to 1. It follows a mineral's amount, but also grain size.",
    ),
    (r"position|\dW\b|[-+]\d+ nm", "Band position", "Where a band is deepest. It follows a mineral's composition."),
)
# Each track's summary, and what more there is to say of it.
_TRACKS = {
    PHOTOS: ("Attached pictures, at their depths", "Each row of a tray is turned to run down the hole."),
    COLOUR: ("From the visible part of each spectrum", "It is a rough guide, for finding your place in the tray."),
    OWN_LOG: ("The table that you attached", "It is only drawn, and has no effect on the contacts."),
    MINERALS: ("Each sample's groups, by spectral share", "A share is of the spectrum, and not of the rock's weight."),
    HULL: (
        "Every band at once, by wavelength",
        "Each spectrum is divided by its outline, which leaves only its bands. Darker is deeper.",
    ),
    SCAN: (
        "The profile whose peaks are contacts",
        "It compares the rock above each depth with the rock below. It is near 0.5 within one rock.",
    ),
    RESCAN: ("Depths to scan again", "The Rescan list gives the reason for each."),
    DOMAINS: (
        "The rock between contacts, coloured by unit",
        "Tap a domain to name it. A name with a query is only suggested, by another domain of that unit.",
    ),
    NEIGHBOUR: (
        "The hole alongside, in the same units",
        "Equal elevations are level if both collars have one, and otherwise equal depths.",
    ),
}
_ASSAY = "From your table, by interval", "One below detection is drawn as half its limit."
_ESTIMATE = "Estimated from the spectra", "It is no assay. The paler dots are the ends of a 90% interval."
_BAND = "Measured in every sample", "No model is used, so it follows whichever minerals share the band."
_INDEX = "An index of the identified mineral", "A sample has no dot where that is absent, or another overlaps its band."


def track_summary(name: str, track: Track) -> str:
    return _about(name, track)[0]


def explain_track(sheet: Sheet, name: str, track: Track) -> None:
    keys: list[Any] = []
    if name in (DOMAINS, NEIGHBOUR) and sheet.colouring:
        keys = [Row(Swatch(look), Text(look.label, theme.BODY - 1)) for look in sheet.colouring.legend]
    elif isinstance(track, Strip):
        keys = [Row(Swatch(group), Text(group or "no mineral", theme.BODY - 1)) for group in track.groups]
    title = sheet.neighbour.hole.name if name == NEIGHBOUR and sheet.neighbour else name
    terms = [] if name in _TRACKS or isinstance(track, Bars) else _meanings(name)
    Dialog(title, Text("{}. {}".format(*_about(name, track))), *terms, *keys, cancel="Close")


def has_terms(words: str) -> bool:
    return any(re.search(pattern, words) for pattern, *_ in _TERMS)


def explain_words(title: str, words: str, facts: Sequence[str] = ()) -> None:
    """Show some words and further `facts`, with the meaning of each term in them."""
    lines = [Text(line) for line in (words, *facts)]
    Dialog(title, *lines, *_meanings(" ".join([words, *facts])), cancel="Close")


class Swatch(Painted):
    """A unit's colour, or a mineral group's colour and pattern."""

    def __init__(self, of: DomainLook | str | None) -> None:
        super().__init__(size_hint=(None, None), size=(dp(24), dp(24)), pos_hint={"center_y": 0.5})
        self._of = of

    def paint(self) -> None:
        if isinstance(self._of, DomainLook):
            paint.panel(self.area, self._of.colour, theme.INK, 5)
        else:
            paint.swatch(self._of, *self.area.centre, 24)


def _about(name: str, track: Track) -> tuple[str, str]:
    if isinstance(track, Bars):
        return _ASSAY
    return _TRACKS.get(name) or (_ESTIMATE if name.startswith("Est. ") else _BAND if " band " in name else _INDEX)


def _meanings(words: str) -> list[Column]:
    found = ((title, meaning) for pattern, title, meaning in _TERMS if re.search(pattern, words))
    return [Column(Text(title, bold=True), remark(meaning), gap=0) for title, meaning in found]
