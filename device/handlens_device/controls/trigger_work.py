"""What the trigger measures at each step. Each function gives what to show, and how to signal it."""

import logging

from handlens.identification.identifier import Identifier
from handlens.store.answering import Result, answer_and_store
from handlens.store.records import Scan
from handlens_device.controls.feedback import Cue
from handlens_device.fieldwork.keeper import Keeper
from handlens_device.installed_models import InstalledModels
from handlens_device.measuring.probe import Probe
from handlens_device.screen import prompts
from handlens_device.screen.view import Body, Notice, Tone
from handlens_device.screen.wording import sentence
from handlens_device.surroundings import Surroundings

_log = logging.getLogger(__name__)


def take_references(probe: Probe) -> tuple[Body, Cue]:
    white = probe.take_references()
    notice = prompts.references_notice(white, check_is_due=bool(probe.wavelength_check_due()))
    return notice, Cue.DOUBT if white.doubted_scans else Cue.DONE


def check_wavelengths(probe: Probe) -> tuple[Body, Cue]:
    return prompts.check_notice(*probe.check_wavelengths()), Cue.DONE


def scan_rock(probe: Probe, keeper: Keeper, models: InstalledModels, surroundings: Surroundings) -> tuple[Body, Cue]:
    if surroundings.disk:
        surroundings.disk.require_room()
    cycle, now, position = probe.cycle, surroundings.clock.now(), surroundings.position()
    measurement = cycle.measure()
    faults = cycle.faults(measurement)
    scan = keeper.mending(lambda: keeper.logbook.add(measurement, now.time, now.source, position, faults))
    body = answer_scan(scan, keeper, models.identifier)
    clear = isinstance(body, Result) and body.answer.minerals and not (body.answer.flags or scan.faults)
    return body, Cue.DONE if clear else Cue.DOUBT


def answer_scan(scan: Scan, keeper: Keeper, identifier: Identifier) -> Body:
    try:
        return keeper.mending(lambda: answer_and_store(identifier, keeper.store, scan, keeper.logbook.spots_with(scan)))
    except Exception as error:  # whatever a model does, the scan is safe and the day goes on
        _log.exception("scan %s has no answer", scan.id)
        return Notice("Saved, with no answer", f"Scan {scan.sequence}, {scan.place}. {sentence(error)}", Tone.ASK)
