"""The grade file: a zip of `grades.json` and `numbers.bin`. It is data only, and is never unpacked."""

import io
import json
import math
import os
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from cattrs import BaseValidationError, Converter

from handlens.arrays import Floats
from handlens.grades.model import GradeModel
from handlens.inference.sealed_zip import SealedZip, read_path

FORMAT_VERSION = 1
SUFFIX = ".grades"
MOST_ELEMENTS, MOST_ANCHORS, MOST_COMPONENTS, MOST_BANDS, MOST_REGRESSIONS = 40, 2000, 64, 1000, 8
_NUMBER = np.dtype("<f8")
_ZIP = SealedZip(
    "grade file",
    "grade format",
    range(FORMAT_VERSION, FORMAT_VERSION + 1),
    "grades.json",
    "numbers.bin",
    largest_manifest_bytes=1_000_000,
    version_first=True,
    other_damage=(BaseValidationError, ArithmeticError, AttributeError, LookupError),
)


def write_grades(model: GradeModel, path: Path) -> None:
    """Write a grade file, whole or not at all."""
    numbers, converter = io.BytesIO(), Converter()

    def stored(array: Floats) -> dict[str, Any]:
        start = numbers.tell()
        numbers.write(array.astype(_NUMBER).tobytes())
        return {"start": start, "shape": list(array.shape)}

    converter.register_unstructure_hook_func(lambda kind: kind == Floats, stored)
    fields = {"model": converter.unstructure(replace(model, checksum="")), "test": _test_estimates(model)}
    _ZIP.write(path, json.loads(json.dumps({"format_version": FORMAT_VERSION} | fields)), numbers.getvalue())


def is_grade_file(path: Path) -> bool:
    """Whether a file is meant as a grade file, and not as a model bundle. It may still be damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _ZIP.manifest_name in archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return path.suffix.lower() == SUFFIX


def read_grades(path: str | os.PathLike[str]) -> GradeModel:
    """Read and check a file that `handlens-train grades` wrote."""
    return read_path(path, parse_grades)


def parse_grades(file: IO[bytes], path: str) -> GradeModel:
    """Read and check a grade file that is open, which `path` names in errors."""
    with _ZIP.unsealed(file, path) as (manifest, numbers, checksum):
        model = replace(_structured(manifest["model"], numbers), checksum=checksum)
        _require_sound(model)
        for element, found, expected in zip(model.predictable, _test_estimates(model), manifest["test"], strict=True):
            if not np.allclose(found, expected, rtol=0, atol=1e-3 * element.error_of_mean):
                raise ValueError(f"its test spectrum gives another {element.name} than it did on the workstation")
        return model


def _structured(fields: dict[str, Any], numbers: bytes) -> GradeModel:
    def array(stored: dict[str, Any], _: object) -> Floats:
        values = np.frombuffer(numbers, _NUMBER, math.prod(stored["shape"]), stored["start"])
        if not np.isfinite(values).all():
            raise ValueError("it holds a value that is not a number")
        return values.reshape(stored["shape"])

    converter = Converter(detailed_validation=False)
    converter.register_structure_hook_func(lambda kind: kind == Floats, array)
    return converter.structure(fields, GradeModel)


def _require_sound(model: GradeModel) -> None:
    """Check the sizes that bound an estimate's time and memory, and what the test spectrum does not exercise."""
    names = [model.name, *(element.name for element in model.elements)]
    grid_nm, spaces = model.grid_nm, model.spaces
    rules = {
        "names": all(0 < len(name) <= 100 and name.isprintable() for name in names)
        and all(len(element.unit) <= 20 and element.unit.isprintable() for element in model.elements),
        "wavelengths": grid_nm.ndim == 1 and 1 < grid_nm.size <= MOST_BANDS and (np.diff(grid_nm) > 0).all(),
        "elements": 0 < len(model.elements) <= MOST_ELEMENTS
        and all(len(element.regressions) <= MOST_REGRESSIONS for element in model.elements),
        "treatments": all(
            name == one.treatment and len(one.anchors) <= MOST_ANCHORS and one.anchors.shape[1] <= MOST_COMPONENTS
            for name, one in spaces.items()
        ),
        "levellings": all(one.offset.shape == grid_nm.shape and one.factors.shape == (6,) for one in model.levellings),
    }
    if broken := [part for part, holds in rules.items() if not holds]:
        raise ValueError(f"its {broken[0]} are malformed")


def _test_estimates(model: GradeModel) -> list[list[float]]:
    """Each element's estimate and margin for the calibration's mean spectrum, which any computer must repeat."""
    predicted = model.predict(model.spaces["absorbance"].mean[None])
    return [[float(value[0]), float(margin[0])] for value, margin in predicted.values()]
