"""A scan with the evidence for its answer: the bands, and each mineral's reference curve."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from handlens.arrays import Floats
from handlens.errors import InputError
from handlens.files import whole_file
from handlens.identification.answer import Answer
from handlens.identification.minerals import RARE_EARTHS
from handlens.identification.report import describe, describe_mineral
from handlens.plots.palette import BLUE, GREEN, VERMILION
from handlens.simulation.band_table import materials, synthesise
from handlens.spectra.hull import hull_quotient
from handlens.spectra.resample import WIDEST_STEP_NM

MOST_SPECTRA = {".png": 12, ".svg": 12, ".pdf": 500}
_COLOURS = (BLUE, VERMILION, GREEN)
_SHOWN_NM = (350, 2500)
_MOST_LINES = 28
_PANEL_INCHES = (12, 6)


def check_plot(path: Path, spectra: int) -> None:
    if path.suffix.lower() not in MOST_SPECTRA:
        raise InputError(f"{path}: a plot's name must end in {', '.join(MOST_SPECTRA)}")
    if spectra > MOST_SPECTRA[path.suffix.lower()]:
        raise InputError(f"{path}: a picture holds {MOST_SPECTRA['.png']} spectra and a PDF {MOST_SPECTRA['.pdf']}")


def plot_answers(answers: Sequence[Answer], path: Path) -> None:
    """Write one page per answer to a PDF, or one panel per answer to a picture."""
    check_plot(path, len(answers))
    # A sample's name is text, even with dollar signs in it.
    with rc_context({"text.parse_math": False}), whole_file(path) as unfinished:
        if path.suffix.lower() == ".pdf":
            from matplotlib.backends.backend_pdf import PdfPages  # as slow to import as the rest of matplotlib

            with PdfPages(unfinished) as pages:
                for answer in answers:
                    pages.savefig(_figure([answer]))
        else:
            _figure(answers).savefig(unfinished, format=path.suffix[1:].lower(), dpi=110)


def _figure(answers: Sequence[Answer]) -> Figure:
    figure = Figure((_PANEL_INCHES[0], _PANEL_INCHES[1] * len(answers)), layout="constrained")
    for panel, answer in zip(figure.subfigures(len(answers), squeeze=False).flat, answers, strict=True):
        _draw(panel, answer)
    return figure


def _draw(panel: SubFigure, answer: Answer) -> None:
    axes = panel.subplot_mosaic([["measured", "words"], ["hull", "words"]], width_ratios=(2.3, 1), height_ratios=(1, 2))
    panel.suptitle(textwrap.shorten(answer.id or "", 100), x=0.01, ha="left", fontweight="bold")
    lines = [part for line in describe(answer) for part in textwrap.wrap(line, 48, subsequent_indent="    ")]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["(The printed answer has the rest.)"]
    axes["words"].text(0, 1, "\n".join(lines), va="top", fontsize=9, linespacing=1.5, in_layout=False)
    axes["words"].axis("off")
    axes["measured"].set(ylabel="Reflectance")
    axes["hull"].set(xlabel="Wavelength, nm", ylabel="Hull quotient")
    axes["hull"].sharex(axes["measured"])
    wavelength_nm, reflectance = answer.spectrum
    shown = (wavelength_nm >= _SHOWN_NM[0]) & (wavelength_nm <= _SHOWN_NM[1])
    if shown.sum() < 2:
        return
    wavelength_nm, reflectance = wavelength_nm[shown], reflectance[shown]
    _line(axes["measured"], wavelength_nm, reflectance, color="black")
    # The visible edge of iron would dwarf the bands that name the minerals.
    short_nm = [band.reference_nm for band in answer.evidence if band.reference_nm and band.reference_nm < 1300]
    start_nm = min(700, min(short_nm) - 40) if short_nm else 1000
    hulled = wavelength_nm >= (start_nm if wavelength_nm[-1] > 2000 else 0)
    _draw_evidence(
        axes["hull"], answer, wavelength_nm[hulled], hull_quotient(wavelength_nm[hulled], reflectance[hulled])
    )


def _draw_evidence(axes: Axes, answer: Answer, wavelength_nm: Floats, quotient: Floats) -> None:
    _line(axes, wavelength_nm, quotient, color="black", label="scan; the numbers are its bands", zorder=3)
    scale = max(1 - float(quotient.min()), 0.01)
    for place, (mineral, colour) in enumerate(zip(answer.minerals, _COLOURS, strict=False), 1):
        name = answer.basis.reference_mineral(mineral)
        label, curve = describe_mineral(mineral, with_share=False), np.full(quotient.shape, 1 + scale * 0.7 * place)
        if name in materials():
            depth = 1 - hull_quotient(wavelength_nm, synthesise(name, wavelength_nm))
            curve -= scale * 0.5 * depth / max(float(depth.max()), 1e-6)
            _line(axes, wavelength_nm, curve, color=colour, label=f"{label}: synthetic {name} curve, scaled")
        else:
            marked = "sharp" if name == RARE_EARTHS else "deepest"
            axes.plot([], [], "o", color=colour, label=f"{label}: no reference curve; the scan's {marked} bands")
        seen = [
            (band.reference_nm or band.position_nm, band.position_nm)
            for band in answer.evidence
            if band.mineral == name and band.position_nm
        ]
        for number, (reference_nm, position_nm) in enumerate(seen):
            on_scan, on_curve = (
                np.interp(position_nm, wavelength_nm, quotient),
                np.interp(reference_nm, wavelength_nm, curve),
            )
            axes.plot([reference_nm, position_nm], [on_curve, on_scan], ":", color=colour, linewidth=0.9)
            axes.plot(position_nm, on_scan, "o", color=colour, markersize=4, zorder=4)
            # Labels stand above the curve, and those of a doublet lean apart.
            near = [abs(other_nm - position_nm) < np.ptp(wavelength_nm) / 14 for _, other_nm in seen]
            align = ("right", "center", "left")[1 + any(near[:number]) - any(near[number + 1 :])]
            axes.text(
                position_nm, 1 + scale * (0.7 * place + 0.02), f"{position_nm:.0f}", ha=align, color=colour, fontsize=8
            )
    axes.set_ylim(1 - 1.08 * scale, 1 + scale * (0.7 * len(answer.minerals) + 0.2))
    axes.set_yticks([tick for tick in axes.get_yticks() if max(0, 1 - 1.08 * scale) <= tick <= 1.0001])
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.16), fontsize=8, frameon=False)


def _line(axes: Axes, wavelength_nm: Floats, values: Floats, **style: object) -> None:
    """A line that breaks at gaps, so that nothing unmeasured is drawn."""
    gaps = np.flatnonzero(np.diff(wavelength_nm) > WIDEST_STEP_NM) + 1
    axes.plot(np.insert(wavelength_nm, gaps, np.nan), np.insert(values, gaps, np.nan), linewidth=1.1, **style)  # type: ignore[arg-type]
