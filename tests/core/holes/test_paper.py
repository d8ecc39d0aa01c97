"""The published method, against the authors' code and against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.errors import InputError
from handlens.holes.finding import paper
from handlens.holes.finding.clustering import cluster_hole
from handlens.holes.hole import make_hole

CASES = ["step", "SWMB007d", "SWMB007s"]
NM = np.linspace(1300, 2500, 20)


@pytest.fixture
def load(shared_data):
    return lambda name, header=0: np.loadtxt(shared_data / "wqs" / f"{name}.csv", delimiter=",", skiprows=header)


def assert_matches(values, reference):
    np.testing.assert_allclose(values, reference, rtol=0, atol=1e-12)


@pytest.mark.parametrize("case", CASES)
def test_euclidean_distances_and_scans_match_the_authors_code(load, case):
    distances = paper.distance_matrix(load(f"inputs/{case}"), "euclidean")
    assert_matches(distances, load(f"authors_results/{case}_A"))
    for alpha in (0.03, 0.1, 0.2):
        recurs, scans = paper.recurrence_plot(distances, alpha), load(f"authors_results/{case}_alpha{alpha}_scan", 1)
        assert np.array_equal(recurs, load(f"authors_results/{case}_alpha{alpha}_R"))
        assert_matches(paper.weighted_scan(recurs, 200, 50), scans[:, 2])
        assert_matches(paper.weighted_scan(recurs, 10, 2), scans[:, 3])


@pytest.mark.parametrize("case", CASES)
def test_equation_1_with_padding_matches_the_reference(load, case):
    spectra = load(f"inputs/{case}")
    distances = paper.distance_matrix(np.pad(spectra, ((4, 4), (0, 0)), "edge"))
    assert_matches(distances, load(f"paper_reading/{case}_A_padded"))
    assert_matches(paper.paper_profiles(spectra, paper.PaperSettings()).T, load(f"paper_reading/{case}_scan", 1)[:, 1:])


@given(st.integers(0, 2**32 - 1), st.integers(3, 25))
def test_the_standard_scan_is_equation_4(seed, samples):
    recurs = paper.recurrence_plot(paper.distance_matrix(np.random.default_rng(seed).random((samples, 4))), 0.4)
    expected = [0.5]
    for above in range(1, samples - 1):
        below = samples - 1 - above
        within = (recurs[:above, :above].sum() + recurs[-below:, -below:].sum()) / (above**2 + below**2)
        expected.append(within / (within + recurs[:above, -below:].mean()))
    assert_matches(paper.standard_scan(recurs), [*expected, 0.5])


@pytest.mark.parametrize(
    "method", ["paper", paper.PaperSettings(weighted=False), paper.PaperSettings((0.1,), 4, 1, "euclidean", padding=0)]
)
def test_a_clean_step_is_one_sharp_contact(method):
    spectra = np.random.default_rng(0).random((2, NM.size)).repeat([18, 22], axis=0)
    (contact,) = handlens.find_boundaries(np.arange(40) + 0.5, NM, spectra, method=method)
    assert (contact.depth_m, contact.character) == (18, "sharp")


@pytest.mark.parametrize(
    "settings", [{"alphas": (1.5,)}, {"m1": 0}, {"m2": np.nan}, {"distance": "x"}, {"padding": -1}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        paper.PaperSettings(**settings)


def test_a_hole_past_the_limit_is_refused():
    with pytest.raises(InputError, match="5,001 samples are more than the 5,000"):
        handlens.find_boundaries(np.arange(5001), NM, np.ones((5001, NM.size)), method="paper")


def test_bic_and_elbow_find_the_number_of_rocks():
    rng = np.random.default_rng(3)
    rocks = np.repeat([0, 1, 2, 0, 3], 12)
    hole = make_hole(np.arange(60), NM, rng.uniform(0.2, 0.8, (4, NM.size))[rocks] + rng.normal(0, 0.01, (60, NM.size)))
    clusters = cluster_hole(hole)
    assert (clusters.k_by_bic, clusters.k_by_elbow) == (4, 4)
    assert np.array_equal(clusters.labels, rocks + 1)
    assert set(cluster_hole(hole, 2).labels) == {1, 2}


@pytest.mark.filterwarnings("error")
def test_identical_spectra_are_one_cluster():
    clusters = cluster_hole(make_hole(np.arange(9), NM, np.full((9, NM.size), 0.3)))
    assert clusters.labels.tolist() == [1] * 9
    assert np.isfinite(clusters.bic).all()
