"""What identification says about one spectrum: fresh from the model, stored, or agreed for a domain.

This module loads no numerical library, so that stored answers can be listed and synced at once.
"""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, overload

from handlens.errors import InputError
from handlens.grades.estimate import NO_ESTIMATES, Estimates, Grade
from handlens.identification.findings import Alteration, Band, Mineral, Scalars
from handlens.identification.minerals import group_of, is_in, is_only_a_group
from handlens.identification.wording import WARNINGS

if TYPE_CHECKING:
    import pandas as pd

    from handlens.arrays import Floats

MINERAL_COLUMNS = {"mineral": "name", "group": "group", "confidence": "confidence", "share": "share"}
_mineral_cells = attrgetter(*MINERAL_COLUMNS.values())
_ROWS_IN_A_NOTEBOOK = 20


@dataclass(frozen=True, eq=False)
class Basis:
    """What lies behind an answer's minerals. `Workings` measures each part from the spectrum when first read."""

    indices: Scalars = field(default_factory=Scalars)
    scores: dict[str, float] = field(default_factory=dict)
    runners_up: dict[str, float] = field(default_factory=dict)
    evidence: list[Band] = field(default_factory=list)
    alteration: Alteration | None = None

    @property
    def spectrum(self) -> tuple["Floats", "Floats"]:
        raise InputError("a stored answer holds no spectrum: its scan's measurement does")

    def reference_mineral(self, mineral: Mineral) -> str:
        """The mineral to compare with: the one named or, for a group alone, its likeliest member."""
        return mineral.name or next((name for name in self.scores if is_in(name, mineral.group)), mineral.group)


@dataclass(eq=False)
class Answer:
    """The minerals in one spectrum or the reason that none is named, with indices and evidence.

    `answer["status"]` gives any field in its JSON form, as `to_dict` does.
    """

    status: str  # "identified", or why not
    minerals: list[Mineral] = field(default_factory=list)  # strongest first
    flags: list[str] = field(default_factory=list)  # keys of WARNINGS
    notes: list[str] = field(default_factory=list)
    advice: str = ""  # what to do about a decline
    id: str | None = None
    model: str = ""
    basis: Basis = field(default_factory=Basis, repr=False)
    estimates: Estimates = field(default=NO_ESTIMATES, repr=False)

    @property
    def label(self) -> str:
        """The minerals in words, such as "kaolinite + white mica", or else "featureless" or "unidentified"."""
        return names_of(self.minerals) or ("featureless" if self.status == "featureless" else "unidentified")

    @property
    def warnings(self) -> list[str]:
        return [WARNINGS.get(flag, flag) for flag in self.flags]

    @property
    def scores(self) -> dict[str, float]:
        """Each mineral's chance of being the dominant one, highest first."""
        return self.basis.scores

    @property
    def runners_up(self) -> dict[str, float]:
        return self.basis.runners_up

    @property
    def scalars(self) -> dict[str, float]:
        return dict(self.basis.indices.values)

    @property
    def scalar_errors(self) -> dict[str, float]:
        """One standard error for each of `scalars`."""
        return dict(self.basis.indices.errors)

    @property
    def composition(self) -> dict[str, str]:
        """The class of a white mica or a chlorite, or two joined by "or" where the error bar spans their limit."""
        return dict(self.basis.indices.composition)

    @property
    def scalars_withheld(self) -> dict[str, str]:
        """The reason for each index or class that applies to the minerals shown, and is not given."""
        return dict(self.basis.indices.withheld)

    @property
    def grades(self) -> dict[str, Grade | None]:
        """Each element's estimate, or None where it is withheld. Without a grade file there are none."""
        return dict(self.estimates.grades)

    @property
    def grades_withheld(self) -> dict[str, str]:
        return dict(self.estimates.withheld)

    @property
    def grade_model(self) -> str:
        """The identity of the grade file."""
        return self.estimates.model

    @property
    def evidence(self) -> list[Band]:
        return self.basis.evidence

    @property
    def alteration(self) -> Alteration | None:
        return self.basis.alteration

    @property
    def spectrum(self) -> tuple["Floats", "Floats"]:
        """The wavelengths and reflectance that were used, after gaps, sunlight's noise and detector steps."""
        return self.basis.spectrum

    def confirmed_as(self, names: Sequence[str]) -> Self:
        """This answer with a geologist's minerals, if there are any, in place of the model's."""
        if not names:
            return self
        said, groups = [mineral.group for mineral in self.minerals], [*map(group_of, names)]
        shares = [mineral.share for mineral in self.minerals] if groups == said else [None] * len(groups)
        minerals = [
            Mineral(None if is_only_a_group(name) else name, group, 1.0, share)
            for name, group, share in zip(names, groups, shares, strict=True)
        ]
        basis = Basis(self.basis.indices if keeps_indices(said, names) else Scalars())
        return replace(self, status="identified", minerals=minerals, advice="", basis=basis)

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON values, as it is printed and stored."""
        return {
            "id": self.id,
            "status": self.status,
            "minerals": [vars(mineral).copy() for mineral in self.minerals],
            "scores": _rounded(self.scores, 4),
            "scalars": _rounded(self.scalars, 5),
            "scalar_errors": _rounded(self.scalar_errors, 2),
            "scalars_withheld": self.scalars_withheld,
            "composition": self.composition,
            "runners_up": _rounded(self.runners_up, 4),
            "evidence": [vars(band).copy() for band in self.evidence],
            "alteration": self.alteration and vars(self.alteration).copy(),
            "advice": self.advice,
            "flags": self.flags,
            "warnings": self.warnings,
            "notes": self.notes,
            "model": self.model,
            **self.estimates.to_dict(),
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Read what `to_dict` gave in this release or an earlier one."""
        indices = (saved.get(key, {}) for key in ("scalars", "scalar_errors", "composition", "scalars_withheld"))
        basis = Basis(
            Scalars(*indices),
            saved.get("scores", {}),
            saved.get("runners_up", {}),
            [Band(**band) for band in saved.get("evidence", ())],
            Alteration(**saved["alteration"]) if saved.get("alteration") else None,
        )
        plain = {key: saved[key] for key in ("flags", "notes", "advice", "id", "model") if key in saved}
        minerals = [Mineral(**one) for one in saved.get("minerals", ())]
        return cls(saved["status"], minerals, basis=basis, estimates=Estimates.from_dict(saved), **plain)

    def to_row(self) -> dict[str, Any]:
        """The answer as one row of a table, under the column names of `handlens identify --csv`."""
        row: dict[str, Any] = {"id": self.id, "status": self.status}
        for place, mineral in enumerate(self.minerals, 1):
            row.update(zip(_mineral_headings(place), _mineral_cells(mineral), strict=True))
        if found := self.alteration:
            row["alteration"] = found.suggestion + (f" ({found.caveat})" if found.caveat else "")
        indices = self.basis.indices
        errors = _rounded(indices.errors, 2)
        for name, value in _rounded(indices.values, 5).items():
            row[f"index_{name}"], row[f"index_{name}_error"] = value, errors.get(name)
        return {
            **row,
            **indices.composition,
            "indices_withheld": reasons_in_words(indices.withheld),
            "advice": self.advice,
            "flags": "; ".join(self.flags),
            "warnings": "; ".join(self.warnings),
            "notes": "; ".join(self.notes),
            "model": self.model,
            **self.estimates.to_row(),
        }

    def to_pandas(self) -> "pd.Series[Any]":
        """The answer as a Series. It needs pandas, which Handlens does not install."""
        import pandas as pd

        return pd.Series(self.to_row(), name=self.id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Answer) and self.to_dict() == other.to_dict()

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def _repr_html_(self) -> str:
        return _html_table((name, value) for name, value in self.to_row().items() if value not in (None, ""))


class Answers(list[Answer]):
    """A list of answers, one for each spectrum and in their order."""

    @overload
    def __getitem__(self, wanted: SupportsIndex) -> Answer: ...
    @overload
    def __getitem__(self, wanted: slice) -> "Answers": ...
    def __getitem__(self, wanted: SupportsIndex | slice) -> "Answer | Answers":
        return Answers(super().__getitem__(wanted)) if isinstance(wanted, slice) else super().__getitem__(wanted)

    def to_pandas(self) -> "pd.DataFrame":
        """The answers as a DataFrame, a row each. It needs pandas, which Handlens does not install."""
        import pandas as pd

        return pd.DataFrame([answer.to_row() for answer in self])

    def _repr_html_(self) -> str:
        rows: list[Sequence[object]] = [("id", "status", "minerals", "flags")]
        for number, one in enumerate(self[:_ROWS_IN_A_NOTEBOOK]):
            minerals = ", ".join(f"{found.name or found.group} {found.confidence:.0%}" for found in one.minerals)
            rows.append((one.id or number, one.status, minerals, ", ".join(one.flags)))
        return f"{_html_table(rows)}<p>{len(rows) - 1} of {len(self):,} answers</p>"


def names_of(minerals: Iterable[Mineral]) -> str:
    return " + ".join(mineral.name or mineral.group for mineral in minerals)


def keeps_indices(groups_said: Iterable[str], confirmed: Iterable[str]) -> bool:
    """Whether indices, which are read for the model's groups, still hold for the minerals that were confirmed."""
    return set(groups_said) == set(map(group_of, confirmed))


def reasons_in_words(withheld: Mapping[str, str]) -> str:
    """Withheld indices for one cell: "2200W, 2200D: kaolin and white mica share the band; ISM: the rock is wet"."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in withheld.items():
        by_reason.setdefault(reason, []).append(name)
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in by_reason.items())


@cache
def _mineral_headings(place: int) -> list[str]:
    return [f"{column}_{place}" for column in MINERAL_COLUMNS]


def _html_table(rows: Iterable[Iterable[object]]) -> str:
    cells = ("".join(f"<td>{html.escape(str(cell))}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def _rounded(values: dict[str, float], digits: int) -> dict[str, float]:
    form = f".{digits}g"
    return {name: float(format(value, form)) for name, value in values.items()}
