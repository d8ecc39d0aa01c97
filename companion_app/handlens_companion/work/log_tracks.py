"""The tracks that a hole can show, each under the name by which it is chosen, and those that it shows."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handlens.errors import InputError
from handlens.formats.holes.assay_table import numbers_in
from handlens.formats.holes.assays import as_column
from handlens.holes.collar import Collar
from handlens.holes.describing.domains import Change, HoleLog
from handlens.holes.finding.search import ContactSearch
from handlens.holes.hole import Hole
from handlens.holes.logged import Assay, AssayColumn
from handlens.identification.answer import Answer
from handlens.identification.findings import OWN_PREFIX
from handlens.plots import tracks
from handlens.plots.band_tracks import Measure, band_tracks, explaining
from handlens.plots.photo_track import StripFile, photos
from handlens.plots.track_kinds import DomainLook, Photos, Strip, Track, rows_at_pixels
from handlens_companion.work.attachments import AssayTable, Attachment, CodeList, OwnLog, TrayPhoto, View, contents

PHOTOS, COLOUR, OWN_LOG, MINERALS, HULL, SCAN = (
    "Tray photographs", "Rock colour", "Your log", "Minerals", "Hull quotient", "Quadrant scan",
)  # fmt: skip
_USUAL_BANDS, _USUAL_ASSAYS = 3, 2
_FLATTEST_DIP_DEG = -10


@dataclass(frozen=True, eq=False)
class Offer:
    """Tracks by name. The `usual` ones are shown until others are chosen."""

    tracks: dict[str, Track]
    usual: list[str]


NOTHING = Offer({}, [])


def from_scans(hole: Hole, intervals: Sequence[Answer]) -> Offer:
    """The rock's colour, its minerals and hull quotient, its estimated grades, and its indices, the commonest first."""
    counts = Counter(index for found in intervals for index in found.scalars)
    # Nearly every rock has a water band, which would otherwise always lead.
    commonest = sorted(counts, key=lambda index: (index.startswith("1900"), -counts[index]))
    grades = {graph.title: graph for graph in tracks.grades(intervals, hole).values()}
    colour = tracks.rock_colour(hole)
    pictures: dict[str, Track] = {COLOUR: colour} if colour else {}
    heat = tracks.hull(hole, np.arange(len(hole)))
    pictures[MINERALS] = tracks.minerals(intervals)
    pictures[HULL] = replace(heat, subtitle=f"nm; black: {heat.deepest:.2f} deep", width=2.4)
    indices = {index_name(index): tracks.index(index, intervals, hole) for index in commonest}
    return Offer({**pictures, **grades, **indices}, [*pictures, *list(grades)[:1]])


def index_name(index: str) -> str:
    """An index in words, such as "Kaolin composition", unless it is known by its number, as 2200W is."""
    title, subtitle = tracks.index_heading(index)
    own = " (own)" * index.startswith(OWN_PREFIX)
    return index if title == index else f"{title} {subtitle.removeprefix('band ').removesuffix(', nm')}{own}"


def in_words(description: str, indices: Iterable[str]) -> str:
    """A description with the names of these indices spelled out."""
    for index in indices:
        description = description.replace(f"{index} ", f"{index_name(index)} ")
    return description


def from_search(search: ContactSearch, changes: Sequence[Change]) -> Offer:
    """The measured bands and the quadrant scan. The usual bands are those that explain these changes."""
    graphs = band_tracks(search)
    # Where nothing changes, the deepest bands say most about the rock.
    depths = (one for one in graphs if one.part == "depth" and one.band != "water")
    deepest = sorted(depths, key=lambda one: -np.nanmedian(graphs[one].curves[0].values))
    usual = [one for one in explaining(changes, _USUAL_BANDS) if one in graphs]
    usual = usual or [Measure(one.band, part) for one in deepest[:1] for part in ("depth", "position")]
    bands = [one.band for one in usual]
    usual.sort(key=lambda one: bands.index(one.band))
    named: dict[str, Track] = {_band_name(one): graphs[one] for one in dict.fromkeys([*usual, *graphs])}
    return Offer(named | {SCAN: tracks.profiles(search)}, list(named)[: len(usual)])


def from_attachments(hole: Hole, attachments: Sequence[Attachment]) -> Offer:
    """The photographs, the geologist's log, and the assays: those attached, and those that came with the spectra."""
    strips = [
        StripFile(one.picture(number), edges_m)
        for one in attachments
        if isinstance(one.content, TrayPhoto)
        for number, edges_m in enumerate(one.content.edges_m)
    ]
    found: dict[str, Track] = {PHOTOS: photos(strips)} if strips else {}
    if logs := contents(attachments, OwnLog):
        colours = {code.code.casefold(): code.colour for one in contents(attachments, CodeList) for code in one.codes}
        own = tracks.own_log(hole, logs[-1].units)
        # A label starts with its lithology, which takes the colour that a domain of that code has.
        blocks = [
            one._replace(colour=colours.get(one.words.partition(",")[0].casefold()) or one.colour) for one in own.blocks
        ]
        found[OWN_LOG] = replace(own, width=1.5, blocks=blocks, ruled_m=[one.to_m for one in blocks])
    by_depth: dict[tuple[str, str], dict[tuple[float, float], Assay]] = {}
    for column in [*_imported(hole), *(one for table in contents(attachments, AssayTable) for one in table.columns)]:
        by_depth.setdefault((column.name, column.unit), {}).update({one[:2]: one for one in column.assays})
    bars = {
        f"{name} assay" + f" ({unit})" * bool(unit): tracks.assays(AssayColumn(name, unit, sorted(assays.values())))
        for (name, unit), assays in by_depth.items()
        if assays
    }
    return Offer({**found, **bars}, [*found, *list(bars)[:_USUAL_ASSAYS]])


def shown_names(view: View, scanned: Offer, searched: Offer, attached: Offer) -> list[str]:
    """The names of the tracks to draw, from left to right."""
    if view.tracks is None:
        usual = [*attached.usual, *scanned.usual, *searched.usual]
        usual = [name for name in usual if name != COLOUR or PHOTOS not in usual]
        first = [name for name in (PHOTOS, COLOUR, OWN_LOG, MINERALS, *searched.usual) if name in usual]
        return sorted(dict.fromkeys([*first, *usual]), key=lambda name: name == HULL)
    offered = scanned.tracks | searched.tracks | attached.tracks
    wanted = dict.fromkeys([*view.tracks, *(name for name in attached.usual if name not in view.passed_over)])
    return [name for name in wanted if name in offered]


def alongside(
    log: HoleLog,
    looks: Sequence[DomainLook | None],
    picture: Track | None,
    collars: tuple[Collar | None, Collar | None],
) -> list[Track]:
    """A neighbour's domains and its photographs or colour, on the depths of the hole whose collar is the first.

    Where both have an elevation, the neighbour is hung so that equal elevations are level, taking both to be straight.
    """
    here, there = collars
    offset_m, stretch, how = 0.0, 1.0, "by depth"
    if here and there and all(one.elevation_m and one.dip_deg <= _FLATTEST_DIP_DEG for one in (here, there)):
        fall_here, fall_there = (-math.sin(math.radians(one.dip_deg)) for one in (here, there))
        offset_m, stretch = (here.elevation_m - there.elevation_m) / fall_here, fall_there / fall_here
        how = "by elevation"
    domains = tracks.units(log, looks, log.hole.name + " (simulated)" * log.hole.simulated)
    blocks = [
        one._replace(from_m=offset_m + stretch * one.from_m, to_m=offset_m + stretch * one.to_m, words="")
        for one in domains.blocks
    ]

    def draw(top_m: float, base_m: float, width: int, height: int) -> np.ndarray:
        own_m = (top_m - offset_m) / stretch, (base_m - offset_m) / stretch
        if isinstance(picture, Strip):
            return picture.pixels(rows_at_pixels(log.hole, *own_m, height), width, 1)
        assert isinstance(picture, Photos)
        return picture.draw(*own_m, width, height)

    ruled_m = [offset_m + stretch * contact.depth_m for contact in log.contacts]
    return [
        replace(domains, subtitle=how, width=1.4, blocks=blocks, ruled_m=ruled_m),
        *([Photos("", "", 0.4, draw)] if picture else []),
    ]


def _band_name(measure: Measure) -> str:
    return f"{measure.band[0].upper()}{measure.band[1:]} band {measure.part}"


def _imported(hole: Hole) -> list[AssayColumn]:
    columns = []
    for heading, cells in hole.columns.items():
        try:
            values = numbers_in(heading, list(enumerate(cells, 1)))
        except InputError:  # a column that is only partly numbers is still exported, as text
            continue
        columns += [] if values is None else [as_column(heading, hole.from_m, hole.to_m, values)]
    return columns
