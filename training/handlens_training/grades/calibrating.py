"""From samples to a grade model. Every choice and every figure comes from groups that were held out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import nnls
from scipy.stats import skew
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GroupKFold

from handlens.arrays import Floats, Ints
from handlens.errors import InputError
from handlens.grades.file import MOST_ANCHORS, MOST_COMPONENTS
from handlens.grades.model import GradeModel, WaterLimits
from handlens.grades.regression import Element, Margin, blend
from handlens.grades.treatments import TREATMENTS, Space, squared_distances, water_depth
from handlens_training.grades.kernels import CANDIDATES, Candidate, fit_regression
from handlens_training.grades.samples import Samples

FEWEST_ASSAYS, FEWEST_GROUPS = 12, 3
COVERAGE = 0.9
# An estimate is worth showing if its error is at most this share of the plain mean's.
USEFUL_ERROR = 0.92
_FOLDS, _FOLDS_OF_MANY, _MANY_ROWS = 8, 4, 500
_MOST_PLS_COMPONENTS = 25
_REACH = 2.5  # times the distance within which 99% of held-out scans find a neighbour
_ROWS_PER_STEP = 2000
_Folds = list[tuple[Ints, Ints]]


@dataclass(frozen=True, eq=False)
class Validation:
    """How one element fared on held-out groups. `assays` and `estimates` have one value for each row."""

    element: Element
    assays: Floats
    estimates: Floats
    assay_count: int
    group_count: int
    error_of_pls: float
    median_margin: float
    candidates: dict[Candidate, tuple[float, float]]  # each one's error, and its share of the estimate


def calibrate(
    samples: Samples, name: str, advance: Callable[[], object] = lambda: None
) -> tuple[GradeModel, list[Validation]]:
    """Fit and validate each element. `advance` is called after each candidate of each."""
    for element, grades in samples.assays.items():
        _require_enough(element, samples, grades)
    spaces = _spaces(samples)
    scores = {treatment: space.project(samples.absorbance)[0] for treatment, space in spaces.items()}
    singles = {treatment: space.project(samples.singles)[0] for treatment, space in spaces.items()}
    found = [_calibrate(element, samples, spaces, scores, singles, advance) for element in samples.assays]
    elements, water = tuple(one.element for one in found), _water_limits(samples)
    model = GradeModel(name, samples.grid_nm, spaces, elements, water, samples.sources, simulated=samples.simulated)
    return model, found


def _require_enough(element: str, samples: Samples, grades: Floats) -> None:
    known = np.isfinite(grades)
    if (count := np.unique(samples.assay_ids[known]).size) < FEWEST_ASSAYS:
        raise InputError(f"{element} has {count} assays with a spectrum, and needs at least {FEWEST_ASSAYS}")
    if (count := np.unique(samples.groups[known]).size) < FEWEST_GROUPS:
        raise InputError(
            f"{element} is validated by {samples.grouped_by}: that needs {FEWEST_GROUPS}, and it has {count}"
        )


def _spaces(samples: Samples) -> dict[str, Space]:
    rows = len(samples.absorbance)
    anchors = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_ANCHORS])
    spaces = {}
    for treatment, treat in TREATMENTS.items():
        treated = treat(samples.absorbance)
        centred = treated - treated.mean(axis=0)
        components = eigh(centred.T @ centred)[1][:, ::-1][:, : min(MOST_COMPONENTS, rows - 1)].copy()
        space = Space(treatment, treated.mean(axis=0), components, centred[anchors] @ components, 0.0)
        spaces[treatment] = replace(space, reach=_reach(space, samples, samples.groups[anchors]))
    return spaces


def _reach(space: Space, samples: Samples, anchor_groups: Ints) -> float:
    """How far a scan may lie from the calibration, by how far each group's scans lie from the other groups."""
    chosen = np.random.default_rng(0).permutation(len(samples.singles))[:_ROWS_PER_STEP]
    scores, left_over = space.project(samples.singles[chosen])
    squares = squared_distances(scores, space.anchors)
    squares[samples.groups[samples.row_of_single[chosen], None] == anchor_groups] = np.inf
    nearest = np.sqrt(squares.min(axis=1) + left_over)
    return _REACH * float(np.quantile(nearest[np.isfinite(nearest)], 0.99))


def _water_limits(samples: Samples) -> WaterLimits:
    usual, highest = np.quantile(water_depth(samples.grid_nm, samples.singles), [0.5, 0.995]).tolist()
    any_rock = highest + max(1.5 * (highest - usual), 0.01)
    # Some minerals look wet when dry. The more such rocks the calibration has, the less that look says.
    share = samples.share_looking_wet
    return WaterLimits(any_rock, usual - 1e-9 if share < 0.01 else highest if share < 0.2 else any_rock)


def _calibrate(
    name: str,
    samples: Samples,
    spaces: dict[str, Space],
    scores: dict[str, Floats],
    singles: dict[str, Floats],
    advance: Callable[[], object],
) -> Validation:
    grades, groups = samples.assays[name], samples.groups
    rows = np.flatnonzero(np.isfinite(grades))
    assays, group_count = grades[rows], np.unique(groups[rows]).size
    splitter = GroupKFold(min(group_count, _FOLDS_OF_MANY if rows.size > _MANY_ROWS else _FOLDS))
    folds = [(rows[fit], rows[held]) for fit, held in splitter.split(rows, groups=groups[rows])]
    # The square root keeps a few rich samples from bending the fit for all the others.
    power = 0.5 if assays.min() >= 0 and np.ptp(assays) > 0 and skew(assays) > 1 else 1.0

    of_rows = np.full((len(CANDIDATES), len(grades)), np.nan)
    of_singles = np.full((len(CANDIDATES), len(samples.singles)), np.nan)
    regressions = []
    for place, candidate in enumerate(CANDIDATES):
        space, own = spaces[candidate.treatment], scores[candidate.treatment]
        for fit, held in folds:
            regression = fit_regression(candidate, space, own, fit, grades, groups, power)
            predict = regression.predictor(space.anchors)
            of_rows[place, held] = predict(own[held])
            scans = np.flatnonzero(np.isin(samples.row_of_single, held))
            for part in np.array_split(scans, 1 + scans.size // _ROWS_PER_STEP):
                of_singles[place, part] = predict(singles[candidate.treatment][part])
        regressions.append(fit_regression(candidate, space, own, rows, grades, groups, power))
        advance()

    # Each fold is blended by shares that the other folds chose, so that the choice cannot flatter the error.
    estimates, means = np.full((2, len(grades)), np.nan)
    values, dissent = np.full((2, len(samples.singles)), np.nan)
    for fit, held in folds:
        shares, scans = _shares(of_rows[:, fit] - grades[fit]), np.flatnonzero(np.isin(samples.row_of_single, held))
        estimates[held], means[held] = shares @ of_rows[:, held], grades[fit].mean()
        values[scans], dissent[scans] = blend(of_singles[:, scans], shares)
    scans, lowest = np.flatnonzero(np.isfinite(values)), float(assays.min())
    assay_count = np.unique(samples.assay_ids[rows]).size
    misses, above_lowest = abs(values - grades[samples.row_of_single])[scans], values[scans] - lowest
    margin = _margin(misses, above_lowest, dissent[scans], assay_count)

    error, error_of_mean = _rms(estimates[rows] - assays), _rms(means[rows] - assays)
    shares = _shares(of_rows[:, rows] - assays)
    kept = tuple(replace(one, share=float(share)) for one, share in zip(regressions, shares, strict=True) if share)
    useful = error <= USEFUL_ERROR * error_of_mean and error < assays.std()
    element = Element(
        name, samples.units[name], lowest, float(assays.max()), error, error_of_mean, margin, kept if useful else ()
    )
    errors = [_rms(one - assays) for one in of_rows[:, rows]]
    return Validation(
        element,
        assays,
        estimates[rows].clip(0 if lowest >= 0 else -np.inf),
        assay_count,
        group_count,
        min(_error_of_pls(own, grades, folds) for own in scores.values()),
        float(np.median(margin.around(above_lowest, dissent[scans]))),
        dict(zip(CANDIDATES, zip(errors, shares.tolist(), strict=True), strict=True)),
    )


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _shares(errors: Floats) -> Floats:
    """The candidates' shares, from their (candidates, n) errors. Taking only the best would follow the noise."""
    squares = (errors**2).mean(axis=1) + 1e-300
    shares = (squares.min() / squares) ** 3
    shares[shares < 0.02] = 0
    blended: Floats = shares / shares.sum()
    return blended


def _margin(misses: Floats, above_lowest: Floats, dissent: Floats, assay_count: int) -> Margin:
    """Fit the size of the held-out misses, then scale it to cover nine in ten, as a conformal interval does."""
    terms = np.column_stack([np.ones(misses.size), above_lowest.clip(0), dissent])
    parts = 0.75 * nnls(terms, misses)[0]
    parts[0] += 0.25 * misses.mean() + 1e-12  # no interval shrinks to nothing
    level = min(1.0, COVERAGE * (1 + 1 / assay_count))
    return Margin(*(parts * np.quantile(misses / (terms @ parts), level)).tolist())


def _error_of_pls(scores: Floats, grades: Floats, folds: _Folds) -> float:
    """The held-out error of partial least squares, with the number of components that suits those same folds best."""
    rank = min(int(np.linalg.matrix_rank(scores[fit] - scores[fit].mean(axis=0))) for fit, _ in folds)
    most = min(_MOST_PLS_COMPONENTS, rank, *(fit.size // 3 for fit, _ in folds))
    errors = []
    for fit, held in folds:
        by_components = np.full((held.size, max(most, 1)), grades[fit].mean())
        if most and np.ptp(grades[fit]):
            pls = PLSRegression(most, scale=False).fit(scores[fit], grades[fit])
            by_components += np.cumsum(pls.transform(scores[held]) * pls.y_loadings_[0], axis=1)
        errors.append(by_components - grades[held, None])
    return min(map(_rms, np.concatenate(errors).T))
