"""Changing the model and the preset with no computer at hand."""

from collections.abc import Callable

from handlens.errors import HandlensError, describe_error
from handlens.grades.file import is_grade_file
from handlens.identification.candidates import preset_named, presets
from handlens_device.controls.dialogues import Dialogue, choose, confirm
from handlens_device.installed_models import InstalledModels
from handlens_device.measuring.probe import Probe
from handlens_device.screen.view import Notice, Tone, View
from handlens_device.screen.wording import sentence

_CHECKING = View(Notice("Checking the model", "This takes a moment", Tone.BUSY))


def model_notice(models: InstalledModels) -> Notice:
    grades = f"\nGrades: {models.grades_identity}" if models.grades_identity else ""
    return Notice("Model in use", models.identifier.model.identity + grades)


def choose_preset(models: InstalledModels) -> Dialogue[Notice]:
    """Ask which preset to use. The one in use comes first, so that a blind press changes nothing."""
    now = models.identifier.preset and preset_named(models.identifier.preset)
    choices = list(dict.fromkeys([now, None, *presets()]))
    labels = [(name or "any ground").capitalize() + (" (in use)" if name == now else "") for name in choices]
    preset = choices[(yield from choose("Kind of deposit", labels))]
    try:
        models.choose_preset(preset)
    except OSError as error:
        return Notice("Deposit NOT changed", sentence(describe_error(error)), Tone.PROBLEM)
    if preset is None:
        return Notice("Any ground", "Clay, mica and chlorite are not taken for alteration.")
    return Notice(preset.capitalize(), "Only the minerals of this kind of deposit are named.")


def install_from_stick(models: InstalledModels, probe: Probe) -> Dialogue[Notice]:
    try:
        if not (paths := models.on_sticks()):
            return Notice("No model found", "Plug in a USB stick with a .bundle or .grades file at its top.", Tone.ASK)
        path = paths[(yield from choose("Which model?", [path.name for path in paths]))]
        yield _CHECKING
        with path.open("rb") as file:
            if is_grade_file(path):
                models.install_grades(file, path.name, probe.instrument)
            else:
                models.install(file, path.name, probe.sensor_nm)
    except (HandlensError, OSError) as error:
        return Notice("Model NOT installed", sentence(describe_error(error)), Tone.PROBLEM)
    return model_notice(models)


def roll_back(models: InstalledModels) -> Dialogue[Notice | None]:
    identity = models.identifier.model.identity
    return _go_back(models, "Go back a model?", identity, models.earlier, models.roll_back)


def roll_back_grades(models: InstalledModels) -> Dialogue[Notice | None]:
    identity, earlier = models.grades_identity or "", models.earlier_grades or "no estimates"
    return _go_back(models, "Go back a grade file?", identity, earlier, models.roll_back_grades)


def _go_back(
    models: InstalledModels, question: str, identity: str, earlier: str | None, leave: Callable[[str], None]
) -> Dialogue[Notice | None]:
    if not (yield from confirm(question, f"From {identity} to {earlier}.")):
        return None
    yield _CHECKING
    try:
        leave(identity)
    except (HandlensError, OSError) as error:
        return Notice("Model NOT changed", sentence(describe_error(error)), Tone.PROBLEM)
    return model_notice(models)
