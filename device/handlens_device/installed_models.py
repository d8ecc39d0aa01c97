"""The model in use, and those before it. A switch is the replacement of one small file, made after every check."""

import json
import logging
import math
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeVar

import numpy as np

from handlens.api import load_identifier
from handlens.arrays import Floats
from handlens.calibration.reading import Instrument
from handlens.errors import BundleError, HandlensError, InputError
from handlens.grades.file import SUFFIX, parse_grades, read_grades
from handlens.grades.instruments import Source, instrument_name
from handlens.grades.model import GradeModel
from handlens.grades.treatments import absorbance_on
from handlens.identification.candidates import preset_named
from handlens.identification.identifier import Identifier
from handlens.identification.report import describe
from handlens.inference.bundle import parse_bundle, read_bundle
from handlens.inference.model import Model, load_model
from handlens.inference.self_test import run_test_spectra
from handlens.link.private_files import read_record, write_private, write_record
from handlens.spectra.collection import Details, unnamed
from handlens_device.settings.sections import Identification

_MOST_KEPT = 5
_log = logging.getLogger(__name__)
_Loaded = TypeVar("_Loaded")


class _Shelf:
    """The files of one kind that were installed, oldest first, and the small file that lists them.

    A list that was made `over` another model of the settings is set aside. `problem` says what could not be loaded.
    """

    def __init__(self, folder: Path, list_name: str, suffix: str, over: str | None = None) -> None:
        self._folder, self._list, self._suffix, self._over = folder, folder / list_name, suffix, over
        self.entries: list[dict[str, str]] = []
        self.problem: str | None = None
        try:
            if self._list.exists():
                was_over, entries = read_record(self._list, "over", "installed")
                self.entries = entries if was_over == over else []
        except InputError as error:
            self.problem = str(error)

    @property
    def earlier(self) -> str | None:
        return self.entries[-2]["identity"] if len(self.entries) > 1 else None

    def add(self, file: IO[bytes], identity: str, checksum: str, checksum_of: Callable[[Path], str]) -> None:
        entry = {"identity": identity, "file": checksum + self._suffix}
        file.seek(0)
        write_private(self._folder / entry["file"], file.read())
        if checksum_of(self._folder / entry["file"]) != checksum:
            raise BundleError(f"{identity} changed while it was being installed")
        self.switch([*(other for other in self.entries if other != entry), entry][-_MOST_KEPT:])

    def switch(self, entries: list[dict[str, str]]) -> None:
        write_record(self._list, {"over": self._over, "installed": entries})
        self.entries, wanted = entries, {entry["file"] for entry in entries}
        # The folder may also hold files that someone has put there by hand.
        own = re.compile(rf"[0-9a-f]{{64}}{re.escape(self._suffix)}|\.[0-9a-f]+\.part")
        for path in self._folder.iterdir():
            if path.name not in wanted and own.fullmatch(path.name) and path != Path(self._over or ""):
                with suppress(OSError):  # the switch has been made, and must not be reported as failed
                    path.unlink()

    def newest_that_loads(
        self, load: Callable[[Path], _Loaded], going_back: int = 0
    ) -> tuple[list[dict[str, str]], _Loaded | None]:
        for count in range(len(self.entries) - going_back, 0, -1):
            entry = self.entries[count - 1]
            try:
                return self.entries[:count], load(self._folder / entry["file"])
            except HandlensError as error:
                _log.warning("%s cannot be used: %s", entry["identity"], error)
                self.problem = f"{entry['identity']} is damaged, or does not suit the settings"
        return [], None


class InstalledModels:
    """The model in use, and those installed before it.

    They lie on top of the model that the settings name, and are set aside when the settings name another. So does
    a preset that is chosen in the menu.

    Grade files are kept in the same way, apart from the models. Any thread may install or roll back.
    """

    def __init__(self, data_folder: Path, choice: Identification) -> None:
        self.folder = data_folder / "models"
        self._choice, self._lock = choice, threading.Lock()
        self._bundles = _Shelf(self.folder, "installed.json", ".bundle", choice.model)
        self._grade_files = _Shelf(self.folder, "grades.json", SUFFIX)
        self._preset_problem: str | None = None
        self._preset_file = self.folder / "preset.json"
        self._preset = self._stored_preset()
        self._grade_files.entries, self._grades = self._grade_files.newest_that_loads(read_grades)
        self._bundles.entries, self.identifier = self._newest_model()

    @property
    def problem(self) -> str | None:
        """What could not be loaded at the start."""
        problems = self._bundles.problem, self._grade_files.problem, self._preset_problem
        return "; ".join(filter(None, problems)) or None

    @property
    def earlier(self) -> str | None:
        """The model that `roll_back` leads to."""
        return self._bundles.earlier or ((self._choice.model or "the shipped model") if self._bundles.entries else None)

    @property
    def grades_identity(self) -> str | None:
        return self._grades.identity if self._grades else None

    @property
    def earlier_grades(self) -> str | None:
        """The grade file that `roll_back_grades` leads to, if it leads to one."""
        return self._grade_files.earlier

    @property
    def usb_folder(self) -> Path:
        return self._choice.usb_folder

    def on_sticks(self) -> list[Path]:
        """The bundles and grade files at the top of each USB stick. macOS leaves a hidden twin beside each file."""
        paths = self._choice.usb_folder.glob("*/*")
        return sorted(
            path for path in paths if path.suffix.lower() in (".bundle", SUFFIX) and not path.name.startswith(".")
        )

    def install(self, file: IO[bytes], name: str, sensor_nm: Floats | None) -> None:
        """Check a bundle, and switch to it. `sensor_nm` is the spectrometer's axis, if one has ever been connected."""
        with self._lock:
            identifier = self._checked(file, name, sensor_nm)
            model = identifier.model
            if model.identity == self.identifier.model.identity:
                return
            self._bundles.add(file, model.identity, model.bundle.checksum, lambda path: read_bundle(path).checksum)
            self.identifier = identifier

    def install_grades(self, file: IO[bytes], name: str, instrument: Instrument | None) -> None:
        """Check a grade file against the spectrometer, if one has ever been connected, and switch to it."""
        with self._lock:
            grades = parse_grades(file, name)
            _require_estimates(grades, instrument)
            if grades.identity != self.grades_identity:
                self._grade_files.add(file, grades.identity, grades.checksum, lambda path: read_grades(path).checksum)
                self._use_grades(grades)

    def roll_back_grades(self, identity: str) -> None:
        """Leave the grade file of this identity for the one before it, or for none."""
        with self._lock:
            if not self._grades:
                raise InputError("no grade file is in use")
            if identity != self._grades.identity:
                raise InputError(f"the grade file in use is {self._grades.identity}, and not the one to leave")
            entries, grades = self._grade_files.newest_that_loads(read_grades, going_back=1)
            self._grade_files.switch(entries)
            self._use_grades(grades)

    def roll_back(self, identity: str) -> None:
        """Go back to the earlier model.

        `identity` is the model to leave, so that a request that arrives twice goes back once.
        """
        with self._lock:
            if identity != self.identifier.model.identity:
                raise InputError(f"the model in use is {self.identifier.model.identity}, and not the one to leave")
            if not self._bundles.entries:
                raise InputError("there is no earlier model to go back to")
            entries, identifier = self._newest_model(going_back=1)
            self._bundles.switch(entries)
            self.identifier = identifier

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
            self._preset_problem = f"the kind of deposit was lost: {error}"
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

    def _use_grades(self, grades: GradeModel | None) -> None:
        self._grades, self.identifier = grades, replace(self.identifier, grades=grades)

    def _newest_model(self, going_back: int = 0) -> tuple[list[dict[str, str]], Identifier]:
        entries, found = self._bundles.newest_that_loads(
            lambda path: self._identifier(Model(read_bundle(path))), going_back
        )
        return entries, found or self._identifier(load_model(self._choice.model))

    def _identifier(self, model: Model) -> Identifier:
        return load_identifier(
            model, self._preset, self._choice.minerals, indices=self._choice.indices, grades=self._grades
        )


def _try_answering(identifier: Identifier, sensor_nm: Floats) -> None:
    """Answer the test spectra as this spectrometer would give them, all the way to what is stored and shown."""
    model = identifier.model
    for test in model.bundle.tests:
        reflectance = np.interp(sensor_nm, model.bundle.preprocessing.grid_nm, test.reflectance)
        [answer] = identifier.answers(unnamed(sensor_nm, reflectance))
        json.dumps(answer.to_dict())
        describe(answer)


def _require_estimates(grades: GradeModel, instrument: Instrument | None) -> None:
    """Refuse a grade file that could never give this spectrometer an estimate."""
    if not grades.predictable:
        raise BundleError("the spectra cannot predict any of this file's elements: see its report")
    if instrument is None:
        raise BundleError("connect the spectrometer first, so that the grade file can be checked against it")
    sensor_nm = np.sort(instrument.wavelength_nm)
    if np.isnan(absorbance_on(grades.grid_nm, sensor_nm, np.ones((1, sensor_nm.size)))).any():
        raise BundleError(
            f"the grade file needs {grades.grid_nm[0]:.0f}-{grades.grid_nm[-1]:.0f} nm, and this spectrometer "
            f"measures {sensor_nm[0]:.0f}-{sensor_nm[-1]:.0f} nm: calibrate again with "
            f"--range-nm {math.ceil(sensor_nm[0])} {math.floor(sensor_nm[-1])}"
        )
    own = Source.of(instrument_name(Details(instrument=instrument.name)), sensor_nm)
    if not any(source.took(own) for source in (*grades.sources, *(one.source for one in grades.levellings))):
        # Tables seldom name their instrument, and levelling a handheld to itself would need a second set of scans.
        if_own = "" if grades.sources[0].name else f', or calibrate with --instrument "{own}" if it took the spectra'
        raise BundleError(
            f"the grade file is for {grades.sources[0]}, and this is {own}: use handlens-train level{if_own}"
        )


def _require_fit(model: Model, sensor_nm: Floats) -> None:
    needs = model.bundle.preprocessing
    if needs.plan(np.sort(sensor_nm)) is None:
        raise BundleError(
            f"the model needs {needs.needed_low_nm:.0f}-{needs.needed_high_nm:.0f} nm, "
            f"and this spectrometer measures {sensor_nm.min():.0f}-{sensor_nm.max():.0f} nm"
        )
