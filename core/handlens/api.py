"""`handlens.identify`, which takes models, rules and indices as files too."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from handlens.errors import InputError
from handlens.formats.index_table import read_indices
from handlens.grades.file import read_grades
from handlens.grades.instruments import taken_by
from handlens.grades.model import GradeModel
from handlens.identification.alteration import Rule, read_rules
from handlens.identification.answer import Answer, Answers
from handlens.identification.identifier import Identifier
from handlens.identification.own_indices import OwnIndex
from handlens.inference.model import Model, load_model
from handlens.spectra.collection import SOMEWHERE_IN_THE_SWIR, Spectra, unnamed

_File = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords of `identify`."""

    model: Model | _File | None
    preset: str | None
    minerals: Iterable[str] | None
    rules: Sequence[Rule] | _File | None
    indices: Sequence[OwnIndex] | _File | None
    grades: GradeModel | _File | None
    instrument: str | None
    wavelength_error_nm: float | None
    saturated: bool


def load_identifier(
    model: Model | _File | None = None,
    preset: str | None = None,
    minerals: Iterable[str] | None = None,
    rules: Sequence[Rule] | _File | None = None,
    indices: Sequence[OwnIndex] | _File | None = None,
    grades: GradeModel | _File | None = None,
) -> Identifier:
    """Load and check everything that answers depend on. The arguments are those of `identify`."""
    model = model if isinstance(model, Model) else load_model(model)
    return Identifier(
        model,
        preset,
        minerals if minerals is None or isinstance(minerals, str) else tuple(minerals),
        read_rules(rules, model) if isinstance(rules, str | os.PathLike) else rules,
        read_indices(indices, model) if isinstance(indices, str | os.PathLike) else indices or (),
        read_grades(grades) if isinstance(grades, str | os.PathLike) else grades,
    )


@overload
def identify(spectra: Spectra, /, **options: Unpack[Options]) -> Answers: ...
@overload
def identify(wavelength_nm: ArrayLike, reflectance: Sequence[float], **options: Unpack[Options]) -> Answer: ...
@overload
def identify(wavelength_nm: ArrayLike, reflectance: ArrayLike, **options: Unpack[Options]) -> Any: ...
def identify(
    wavelength_nm: Spectra | ArrayLike,
    reflectance: ArrayLike | None = None,
    *,
    model: Model | _File | None = None,
    preset: str | None = None,
    minerals: Iterable[str] | None = None,
    rules: Sequence[Rule] | _File | None = None,
    indices: Sequence[OwnIndex] | _File | None = None,
    grades: GradeModel | _File | None = None,
    instrument: str | None = None,
    wavelength_error_nm: float | None = None,
    saturated: bool = False,
) -> Answer | Answers:
    """Name the minerals in `Spectra`, or in arrays: one `Answer` for (bands,) reflectance, and otherwise `Answers`.

        answers = handlens.identify(handlens.read("chips.asd"))
        answer = handlens.identify(wavelength_nm, reflectance, preset="epithermal")

    Args:
        wavelength_nm: What `read` gives, with its names and saturation. Or else the bands, in any order.
        reflectance: A fraction, with NaN where a band is missing.
        model: A shipped model's name, a bundle's path, or the result of `load_model`.
        preset: A kind of deposit, whose minerals alone may be named.
        minerals: Minerals or groups that may be named, beside the preset's.
        rules: Alteration rules from `read_rules`, or their file, in place of the shipped ones.
        indices: Your own indices from `read_indices`, or their file, beside the shipped ones.
        grades: A calibration from `read_grades`, or its file, by which to estimate grades.
        instrument: The model and serial number, for `grades`, in place of what the spectra say.
        wavelength_error_nm: How far the axis may be off, if that has been measured. Without it, names allow for
            10 nm and error bars for 1 nm.
        saturated: Whether the instrument reported saturation.
    """
    if isinstance(wavelength_nm, Spectra) != (reflectance is None):
        raise InputError("give either what handlens.read returns, or wavelengths and reflectance")
    if isinstance(wavelength_nm, Spectra):
        spectra = wavelength_nm
        if saturated:
            spectra = replace(
                spectra, details=tuple(one._replace(saturated=SOMEWHERE_IN_THE_SWIR) for one in spectra.details)
            )
    else:
        assert reflectance is not None
        spectra = unnamed(wavelength_nm, reflectance, saturated=saturated)
    if instrument:
        spectra = taken_by(instrument, spectra)
    answers = load_identifier(model, preset, minerals, rules, indices, grades).answers(spectra, wavelength_error_nm)
    return answers[0] if reflectance is not None and np.ndim(reflectance) == 1 else answers
