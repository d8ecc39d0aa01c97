"""A campaign's report: one HTML file that needs no network, and prints."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from handlens.campaign.assembly import Campaign
from handlens.campaign.grids import grid_title
from handlens.campaign.report import hole_logs, views
from handlens.campaign.report.layers import MINERAL, UNIT, WHITE_MICA, Layer
from handlens.campaign.sections import Section
from handlens.files import whole_text_file
from handlens.formats.assay_cells import name_and_unit
from handlens.holes.intervals import metres

REPORT_NAME = "report.html"


def chosen_layer(layers: Mapping[str, Layer], wanted: str | None, notes: list[str]) -> Layer:
    """The layer that the report shows beside the units: the one wanted, or else the white mica's wavelength."""
    short = {re.sub("^(?:assay|estimated)_", "", key): key for key in layers}
    elements = {name_and_unit(name)[0]: key for name, key in short.items()}
    by_name = {name.lower(): key for name, key in (elements | short | {key: key for key in layers}).items()}
    if wanted and wanted.lower() not in by_name:
        notes.append(f"Nothing has a value of {wanted} to colour by; there are {', '.join(layers)}.")
    keys = by_name.get((wanted or "").lower(), ""), WHITE_MICA, "2200W", MINERAL
    return next(layers[key] for key in keys if key in layers and key != UNIT)


def write_report(
    campaign: Campaign, title: str, sections: Sequence[Section], layers: Mapping[str, Layer], chosen: Layer, path: Path
) -> None:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["metres"] = metres
    environment.globals |= {"views": views, "hole_logs": hole_logs}
    rescans_m = defaultdict[str, list[tuple[float, float]]](list)
    for one in campaign.rescans:
        if one.from_m is not None and one.to_m is not None:
            rescans_m[one.hole].append((one.from_m, one.to_m))
    plan = views.plan_view(campaign, layers, sections)
    page = environment.get_template("page.html").generate(
        campaign=campaign,
        title=title,
        written=f"Handlens {version('handlens')}, {date.today().isoformat()}",
        grid=campaign.placing.grid and f"{grid_title(campaign.placing.grid)} ({campaign.placing.grid})",
        layers=layers,
        chosen=chosen,
        anchors={hole.name: f"hole-{number}" for number, hole in enumerate(campaign.holes, 1)},
        drawings=[*filter(None, [plan]), *views.section_views(campaign, layers, sections)],
        logs=((one, hole_logs.draw_hole(one, layers, chosen, rescans_m[one.name])) for one in campaign.holes),
    )
    with whole_text_file(path) as file:
        file.writelines(page)
