"""The model in use, and those before it. A switch is the replacement of one small file, made after every check."""

import json
import logging
import re
import threading
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from handlens.api import load_identifier
from handlens.arrays import Floats
from handlens.errors import BundleError, HandlensError, InputError
from handlens.identification.candidates import preset_named
from handlens.identification.identifier import Identifier
from handlens.identification.report import describe
from handlens.inference.bundle import parse_bundle, read_bundle
from handlens.inference.model import Model, load_model
from handlens.inference.self_test import run_test_spectra
from handlens.link.private_files import read_record, write_private, write_record
from handlens.spectra.collection import unnamed
from handlens_device.settings.sections import Identification

_MOST_KEPT = 5
# The folder may also hold bundles that someone has put there by hand.
_OWN_FILE = re.compile(r"[0-9a-f]{64}\.bundle|\.[0-9a-f]+\.part")
_log = logging.getLogger(__name__)


class InstalledModels:
    """The model in use, and those installed before it.

    They lie on top of the model that the settings name, and are set aside when the settings name another. So does
    a preset that is chosen in the menu.

    `problem` says why the newest one could not be loaded at the start. Any thread may install or roll back.
    """

    def __init__(self, data_folder: Path, choice: Identification) -> None:
        self.folder = data_folder / "models"
        self.problem: str | None = None
        self._list, self._choice = self.folder / "installed.json", choice
        self._lock = threading.Lock()
        self._installed: list[dict[str, str]] = []  # oldest first
        try:
            if self._list.exists():
                over, installed = read_record(self._list, "over", "installed")
                self._installed = installed if over == choice.model else []
        except InputError as error:
            self.problem = str(error)
        self._preset_file = self.folder / "preset.json"
        self._preset = self._stored_preset()
        self._installed, self.identifier = self._newest_that_loads(self._installed)

    @property
    def earlier(self) -> str | None:
        """The model that `roll_back` leads to."""
        installed = self._installed
        if len(installed) > 1:
            return installed[-2]["identity"]
        return (self._choice.model or "the shipped model") if installed else None

    @property
    def usb_folder(self) -> Path:
        return self._choice.usb_folder

    def on_sticks(self) -> list[Path]:
        """The bundles at the top of each USB stick. macOS leaves a hidden twin beside each file."""
        paths = self._choice.usb_folder.glob("*/*")
        return sorted(path for path in paths if path.suffix.lower() == ".bundle" and not path.name.startswith("."))

    def install(self, file: IO[bytes], name: str, sensor_nm: Floats | None) -> None:
        """Check a bundle, and switch to it. `sensor_nm` is the spectrometer's axis, if one has ever been connected."""
        with self._lock:
            identifier = self._checked(file, name, sensor_nm)
            model = identifier.model
            if model.identity == self.identifier.model.identity:
                return
            entry = {"identity": model.identity, "file": f"{model.bundle.checksum}.bundle"}
            file.seek(0)
            write_private(self.folder / entry["file"], file.read())
            if read_bundle(self.folder / entry["file"]).checksum != model.bundle.checksum:
                raise BundleError(f"{name} changed while it was being installed")
            self._switch([*(other for other in self._installed if other != entry), entry][-_MOST_KEPT:], identifier)

    def roll_back(self, identity: str) -> None:
        """Go back to the earlier model.

        `identity` is the model to leave, so that a request that arrives twice goes back once.
        """
        with self._lock:
            if identity != self.identifier.model.identity:
                raise InputError(f"the model in use is {self.identifier.model.identity}, and not the one to leave")
            if not self._installed:
                raise InputError("there is no earlier model to go back to")
            self._switch(*self._newest_that_loads(self._installed[:-1]))

    def choose_preset(self, preset: str | None) -> None:
        """Use this preset, or none, from the next scan and after a restart."""
        with self._lock:
            identifier = replace(self.identifier, preset=preset)
            write_record(self._preset_file, {"over": self._choice.preset, "preset": preset})
            self._preset, self.identifier = preset, identifier

    def _stored_preset(self) -> str | None:
        try:
            if self._preset_file.exists():
                over, preset = read_record(self._preset_file, "over", "preset")
                if over == self._choice.preset:
                    return None if preset is None else preset_named(str(preset))
        except InputError as error:
            self.problem = f"the kind of deposit was lost: {error}"
        return self._choice.preset

    def _checked(self, file: IO[bytes], name: str, sensor_nm: Floats | None) -> Identifier:
        try:
            identifier = self._identifier(Model(parse_bundle(file, name)))
            if sensor_nm is None:
                raise BundleError("connect the spectrometer first, so that the model can be checked against its range")
            _require_fit(identifier.model, sensor_nm)
            run_test_spectra(identifier.model)
            _try_answering(identifier, sensor_nm)
        except InputError as error:
            raise BundleError(f"{name} does not suit the handheld's settings: {error}") from error
        except HandlensError:
            raise
        except Exception as error:  # whatever a bundle holds, the model in use goes on
            raise BundleError(f"{name} cannot answer a scan: {error}") from error
        return identifier

    def _switch(self, installed: list[dict[str, str]], identifier: Identifier) -> None:
        write_record(self._list, {"over": self._choice.model, "installed": installed})
        self._installed, self.identifier = installed, identifier
        wanted = {self._list.name, *(entry["file"] for entry in installed)}
        for path in self.folder.iterdir():
            if path.name not in wanted and _OWN_FILE.fullmatch(path.name) and path != Path(self._choice.model or ""):
                path.unlink()

    def _newest_that_loads(self, installed: list[dict[str, str]]) -> tuple[list[dict[str, str]], Identifier]:
        for count in range(len(installed), 0, -1):
            entry = installed[count - 1]
            try:
                return installed[:count], self._identifier(Model(read_bundle(self.folder / entry["file"])))
            except HandlensError as error:
                _log.warning("%s cannot be used: %s", entry["identity"], error)
                self.problem = f"{entry['identity']} is damaged, or does not suit the settings"
        return [], self._identifier(load_model(self._choice.model))

    def _identifier(self, model: Model) -> Identifier:
        return load_identifier(model, self._preset, self._choice.minerals, indices=self._choice.indices)


def _try_answering(identifier: Identifier, sensor_nm: Floats) -> None:
    """Answer the test spectra as this spectrometer would give them, all the way to what is stored and shown."""
    model = identifier.model
    for test in model.bundle.tests:
        reflectance = np.interp(sensor_nm, model.bundle.preprocessing.grid_nm, test.reflectance)
        [answer] = identifier.answers(unnamed(sensor_nm, reflectance))
        json.dumps(answer.to_dict())
        describe(answer)


def _require_fit(model: Model, sensor_nm: Floats) -> None:
    needs = model.bundle.preprocessing
    if needs.plan(np.sort(sensor_nm)) is None:
        raise BundleError(
            f"the model needs {needs.needed_low_nm:.0f}-{needs.needed_high_nm:.0f} nm, "
            f"and this spectrometer measures {sensor_nm.min():.0f}-{sensor_nm.max():.0f} nm"
        )
