"""What the screen says at each step."""

import math

import numpy as np

from handlens.calibration.known_whites import DOUBTFUL_WHITE
from handlens.store.records import WavelengthCheck
from handlens.store.summary import stored_minerals
from handlens_device.fieldwork.logbook import Logbook
from handlens_device.fieldwork.progress import metres
from handlens_device.fieldwork.steps import Step
from handlens_device.measuring.probe import NewWhite, Probe
from handlens_device.screen.view import Body, Notice, Tone, View
from handlens_device.screen.wording import sentence

_HOW_TO_TAKE_WHITE = "Hold the probe flat on the clean white panel, and pull the trigger."
_HOW_TO_CHECK = "Lay the clear Mylar film on the white panel, hold the probe on it, and pull the trigger."


def step_view(step: Step, body: Body, logbook: Logbook, *, by_choice: bool) -> View:
    """The screen for a step. `by_choice` marks a step that was asked for in the menu, and so can be cancelled."""
    progress = logbook.progress
    match step:
        case Step.CONNECTION:
            return View(body, "Trying to reconnect", "", "Menu", urgent=True)
        case Step.WARM_UP:
            return View(body, "Wait for the lamp", "Do not wait", "Menu", urgent=True)
        case Step.REFERENCES:
            return View(body, "Scan the white panel", "Cancel" if by_choice else "", "Menu", urgent=True)
        case Step.WAVELENGTHS:
            return View(body, "Scan Mylar or pyrophyllite", "Cancel" if by_choice else "Later", "Menu", urgent=True)
        case Step.DEPTH:
            return View(body, f"Does the tray end at {metres(logbook.hole.next_mm)}?", "No", "Yes", urgent=True)
    verb = "Rescan" if progress.detour and progress.detour.replaces else "Scan"
    prompt = f"{verb} {logbook.next_place}"
    if progress.hole and progress.hole.spots > 1 and not progress.detour:
        prompt += f", spot {progress.hole.spots_done + 1} of {progress.hole.spots}"
    if verb == "Scan" and logbook.about_to_displace():
        prompt += ", replacing its scan"
    if progress.detour:
        return View(body, prompt, "Cancel", "Menu", urgent=True)
    return View(body, prompt, "Rescan" if progress.last_scan else "", "Menu")


def step_notice(step: Step, probe: Probe, logbook: Logbook) -> Notice:
    """Why this step has come up. It names the last scan that was saved, which a power cut may have kept off screen."""
    match step:
        case Step.CONNECTION:
            return Notice("No spectrometer", sentence(probe.problem), Tone.PROBLEM)
        case Step.WAVELENGTHS:
            reason = probe.wavelength_check_due() or "you asked for a check"
            return Notice("Wavelength check", f"{sentence(reason)}\n{_HOW_TO_CHECK}", Tone.ASK)
        case Step.REFERENCES if probe.cycle.known_whites is None:
            reason = sentence(probe.cycle.references_needed() or "you asked for a new white")
            why = "Every rock is measured against it, so use nothing else."
            return Notice("First, the white panel", f"{reason} {_HOW_TO_TAKE_WHITE}\n{why}", Tone.ASK)
        case Step.REFERENCES:
            reason = sentence(probe.cycle.references_needed() or "you asked for one")
            title, lines, tone = "New white", [f"{reason} {_HOW_TO_TAKE_WHITE}"], Tone.ASK
        case Step.WARM_UP:
            left_s = 10 * math.ceil(probe.cycle.warm_up_left_s() / 10)
            wait = f"Ready within {left_s // 60}:{left_s % 60:02}. Have the white panel to hand: it is scanned first."
            title, lines, tone = "Lamp warming up", [wait], Tone.PLAIN
        case Step.DEPTH:
            title, lines, tone = "End of the tray", ["Compare the depth with the block or the label."], Tone.ASK
        case Step.SCAN:
            title, lines, tone = "Ready", ["Press the probe flat on the rock, and pull the trigger."], Tone.PLAIN
    if last := logbook.last_entry():
        lines.append(f"Last saved: {last.place}, {stored_minerals(last)}.")
    if last or logbook.progress.hole:
        lines.append(f"Next: {logbook.next_place}.")
    elif step is Step.SCAN:
        lines.append("To log a drill hole, choose Menu, Holes and samples, New hole.")
    return Notice(title, "\n".join(lines), tone)


def references_notice(new: NewWhite, *, check_is_due: bool) -> Notice:
    if doubted := new.doubted_scans:
        scans = (
            f"Scans {doubted[0]} to {doubted[-1]} used it, and are"
            if doubted[1:]
            else f"Scan {doubted[0]} used it, and is"
        )
        text = f'It was a rock or a dirty panel. {scans} tagged "{DOUBTFUL_WHITE}". Rescan, with this good white.'
        return Notice("The last white was wrong", text, Tone.PROBLEM)
    references = new.references
    dark, white = references.dark, references.white
    verdict = f"{references.panel.name} enrolled." if new.is_enrolled else "It matches the enrolled panel."
    levels = f"Dark {np.median(dark.counts):.5g}, white {white.counts[references.usable()].max():.5g}"
    levels += "." if white.exposure_ms is None else f", {white.exposure_ms:.3g} ms."
    then = f"Now check the wavelengths. {_HOW_TO_CHECK}" if check_is_due else "Rocks can now be scanned."
    return Notice("Dark and white taken", "\n".join([verdict, levels, then]))


def check_notice(check: WavelengthCheck, previous: WavelengthCheck | None) -> Notice:
    fit = check.calibration
    lines = [
        f"{fit.offset_nm:+z.1f} nm at {fit.pivot_nm:.0f} nm",
        f"Slope {1000 * fit.slope:+z.1f} nm per 1000 nm",
        f"Good to about {fit.uncertainty_nm:.0f} nm",
    ]
    if previous:
        pivot_nm = np.array(fit.pivot_nm)
        lines.append(f"{fit.apply(pivot_nm) - previous.calibration.apply(pivot_nm):+z.1f} nm since last time")
    return Notice(f"Now calibrated on {fit.standard}", "\n".join(lines))
