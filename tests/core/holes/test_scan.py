"""The default method, on simulated holes whose contacts are known."""

import subprocess
import sys
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.errors import InputError
from handlens.holes.finding import quadrants
from handlens.holes.hole import make_hole
from handlens.holes.log import log_hole
from handlens.holes.scan import scan_hole
from handlens.simulation.band_table import synthesise
from handlens.simulation.water import wetted

NM = np.arange(1000.0, 2500.0, 4)
KAOLINITE, MUSCOVITE, CHLORITE, CALCITE = np.eye(4)
LOGS = np.log([synthesise(name, NM) for name in ("kaolinite", "muscovite", "chlorite", "calcite")])


def rock(*units, seed=0, evenness=200, noise=0.002):
    """Spectra for pairs of a blend and a number of samples."""
    rng = np.random.default_rng(seed)
    shares = np.vstack([rng.dirichlet(blend * evenness + 1, count) for blend, count in units])
    return np.exp(shares @ LOGS) * rng.uniform(0.7, 1.1, (len(shares), 1)) + rng.normal(
        0, noise, (len(shares), NM.size)
    )


def metre_hole(spectra):
    return make_hole(np.arange(len(spectra)) + 0.5, NM, spectra)


def depths(spectra, **options):
    return [
        contact.depth_m for contact in handlens.find_boundaries(np.arange(len(spectra)) + 0.5, NM, spectra, **options)
    ]


def shifted_mica(shift_nm, count, seed):
    rng = np.random.default_rng(seed)
    spectrum = synthesise("muscovite", NM - shift_nm * np.exp(-(((NM - 2205) / 70) ** 4)))
    return spectrum ** rng.uniform(0.9, 1.1, (count, 1)) + rng.normal(0, 0.002, (count, NM.size))


THREE_UNITS = rock((KAOLINITE, 12), (MUSCOVITE, 9), (CHLORITE, 14))


@pytest.mark.parametrize("options", [{}, {"signal": "hull"}, {"range_nm": (2100, 2400)}, {"range_nm": (2150, 2250)}])
def test_contacts_lie_between_the_units(options):
    assert depths(THREE_UNITS, **options) == [12, 21]


@pytest.mark.parametrize("lengths", [(3, 3, 3, 3, 3, 3), (150, 3, 80), (2, 30), (3, 3)])
def test_the_scale_follows_the_units(lengths):
    blends = [KAOLINITE, CHLORITE, MUSCOVITE, CALCITE] * 2
    assert depths(rock(*zip(blends, lengths, strict=False))) == np.cumsum(lengths)[:-1].tolist()


def test_uniform_rock_is_seldom_split():
    blend = np.array([0.4, 0.3, 0.2, 0.1])
    assert sum(bool(depths(rock((blend, 45), seed=seed, evenness=60))) for seed in range(100)) <= 5


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("spectrum", [np.exp(LOGS[0]), np.full(NM.size, 0.5)])
@pytest.mark.filterwarnings("error")
def test_identical_spectra_give_no_contact(spectrum, method):
    assert depths(np.tile(spectrum, (30, 1)), method=method, detail="fine") == []


def test_a_step_without_any_noise_is_found():
    assert depths(np.exp(LOGS[[0] * 7 + [1] * 9])) == [7]


def test_brightness_and_tilt_are_not_contacts():
    spectra = rock((MUSCOVITE, 40))
    spectra[20:] *= 0.4 * np.exp((NM - 1700) / 4000)
    assert depths(spectra) == []


@pytest.mark.parametrize("signal", ["reflectance", "hull"])
@pytest.mark.parametrize(("absorbance", "cover"), [(0.4, 1), (2.0, 1), (1.5, 0.6)])
def test_the_water_table_is_not_a_contact_but_is_worth_drying(absorbance, cover, signal):
    spectra = rock((KAOLINITE, 30), (MUSCOVITE, 10))
    spectra[15:] = 0.7 * wetted(NM, spectra[15:], absorbance, cover)
    log = log_hole(scan_hole(metre_hole(spectra), signal=signal))
    assert [contact.depth_m for contact in log.contacts] == [30]
    assert [(item.from_m, item.to_m) for item in log.advice if item.reason == "wet"] == [(15, 30)]


def test_strays_noise_and_blanks_are_advice_and_not_contacts():
    spectra = THREE_UNITS.copy()
    spectra[[0, 5]] = np.exp(LOGS[3])
    spectra[16] = np.nan
    spectra[28] += np.random.default_rng(1).normal(0, 0.02, NM.size)
    log = log_hole(scan_hole(metre_hole(spectra)))
    assert [contact.depth_m for contact in log.contacts] == [12, 21]
    assert {(item.reason, item.from_m) for item in log.advice} >= {
        ("unlike_neighbours", 0),
        ("unlike_neighbours", 5),
        ("no_spectrum", 16),
        ("noisy", 28),
    }
    assert [domain.unsampled_m for domain in log.domains] == [0, 1, 1]


def test_sunlight_noise_and_deleted_bands_do_not_hide_contacts():
    spectra = THREE_UNITS.copy()
    vapour = (NM > 1800) & (NM < 1950)
    spectra[:, vapour] += np.random.default_rng(2).normal(0, 0.4, (len(spectra), vapour.sum()))
    spectra[:, (NM > 1350) & (NM < 1450)] = np.nan
    spectra[25:, NM < 1200] = 0
    assert depths(spectra) == [12, 21]


@pytest.mark.parametrize("mineral", ["kaolinite", "muscovite", "calcite"])
def test_a_small_error_in_the_whole_axis_is_not_a_contact(mineral):
    spectra = np.repeat([synthesise(mineral, NM), synthesise(mineral, NM + 1)], 15, axis=0)
    assert depths(spectra + np.random.default_rng(0).normal(0, 0.001, spectra.shape)) == []


def test_a_shift_within_one_mineral_is_a_contact_and_is_named():
    spectra = np.vstack([shifted_mica(0, 15, 0), shifted_mica(6, 15, 1)])
    log = log_hole(scan_hole(metre_hole(spectra)))
    assert [contact.depth_m for contact in log.contacts] == [15]
    assert log.changes[0].summary == "Al-OH +6 nm"


@pytest.mark.parametrize("width", [4, 10, 60])
def test_a_gradual_contact_is_one_contact_with_its_width(width):
    blends = [(KAOLINITE + (CHLORITE - KAOLINITE) * step / (width + 1), 1) for step in range(1, width + 1)]
    spectra = rock((KAOLINITE, 20), *blends, (CHLORITE, 20), (MUSCOVITE, 10))
    gradual, sharp = scan_hole(metre_hole(spectra)).contacts()
    assert (gradual.character, sharp.character) == ("gradual", "sharp")
    assert abs(gradual.depth_m - (20 + width / 2)) <= max(gradual.uncertainty_m, width / 20)
    assert (gradual.top_m, gradual.base_m) == pytest.approx((20, 20 + width), abs=1 + width / 15)


def test_a_unit_of_middling_composition_is_not_taken_for_a_gradual_contact():
    assert depths(rock((KAOLINITE, 12), ((KAOLINITE + CHLORITE) / 2, 7), (CHLORITE, 12))) == [12, 19]


def test_detail_only_adds_contacts_and_the_major_ones_come_first():
    spectra = np.vstack([rock((CHLORITE, 15)), shifted_mica(0, 15, 0), shifted_mica(6, 15, 1)])
    scan = scan_hole(metre_hole(spectra))
    found = [{contact.depth_m for contact in scan.contacts(level)} for level in np.linspace(0, 1, 11)]
    assert (found[0], found[5]) == ({15}, {15, 30})
    assert all(fewer <= more for fewer, more in pairwise(found))
    assert depths(spectra, detail="major") == [15]


def test_uncertainty_follows_the_sampling():
    from_m = np.r_[np.arange(12) * 0.2, 2.4 + np.arange(9) * 0.2, 10 + np.arange(14.0)]
    to_m = from_m + np.where(from_m < 10, 0.2, 1)
    log = log_hole(scan_hole(make_hole(np.c_[from_m, to_m], NM, THREE_UNITS)))
    assert [(contact.depth_m, contact.uncertainty_m) for contact in log.contacts] == [(2.4, 0.1), (7.1, 3.4)]
    assert [(item.reason, item.from_m, item.to_m) for item in log.advice] == [
        ("closer_sampling", 3.7, 10.5),
        ("skipped", 4.2, 10),
    ]
    assert [domain.unsampled_m for domain in log.domains] == [0, 2.9, 2.9]


def test_point_depths_stop_short_of_a_gap():
    hole = make_hole([0.2, 1.2, 2.2, 3.2, 20, 21, 22], NM, THREE_UNITS[:7])
    assert hole.from_m.tolist() == [0, 0.7, 1.7, 2.7, 19.5, 20.5, 21.5]
    assert hole.to_m.tolist() == [0.7, 1.7, 2.7, 3.7, 20.5, 21.5, 22.5]


def test_spots_are_averaged_and_a_bad_scan_gives_way_to_its_repeat():
    spectra = np.vstack([THREE_UNITS, THREE_UNITS[4], THREE_UNITS[7]])
    spectra[7] = np.exp(LOGS[3])
    hole = make_hole(np.r_[np.arange(35), 3, 7], NM, spectra)
    assert hole.reflectance[3] == pytest.approx(THREE_UNITS[3:5].mean(axis=0))
    assert hole.reflectance[7] == pytest.approx(THREE_UNITS[7])
    assert (hole.scans[[3, 7]].tolist(), len(hole), len(hole.notes)) == ([2, 1], 35, 1)


def test_shorter_intervals_replace_the_one_that_they_cover_and_rounding_is_trimmed():
    hole = make_hole([(0, 1.01), (1, 2), (2, 3), (1, 1.5), (1.5, 2)], NM, THREE_UNITS[:5])
    assert np.c_[hole.from_m, hole.to_m].tolist() == [[0, 1], [1, 1.5], [1.5, 2], [2, 3]]
    assert np.array_equal(hole.reflectance, THREE_UNITS[[0, 3, 4, 2]])


@pytest.mark.parametrize(
    ("depth_m", "spectra", "options", "message"),
    [
        ([1, 2, 3], THREE_UNITS[:3], {}, "at least 4 depths; this has 3"),
        ([1], THREE_UNITS[:1], {"method": "paper"}, "at least 4 depths; this has 1"),
        (range(5), np.zeros((5, NM.size)), {}, "at least 4 depths; this has 0"),
        ([(0, 1), (1, 2.5), (2, 3), (3, 4)], THREE_UNITS[:4], {}, "1-2.5 m and 2-3 m overlap"),
        ([(0, 1), (2, 1), (2, 3), (3, 4)], THREE_UNITS[:4], {}, "2-1 m ends before it starts"),
        ([1, 2, np.nan, 4], THREE_UNITS[:4], {}, "sample 3 has the depth nan"),
        ([1, 2, 3], THREE_UNITS, {}, "do not fit 35 spectra"),
        ([1, 2], [THREE_UNITS[0], THREE_UNITS[1, :9]], {}, "one wavelength grid"),
        (range(35), THREE_UNITS, {"range_nm": (400, 900)}, "the spectra run from 1000 to 2496 nm"),
        (range(35), THREE_UNITS, {"range_nm": (2000,)}, "a lowest and a highest wavelength"),
        (range(35), THREE_UNITS, {"detail": "coarse"}, "major, normal, fine"),
        (range(35), THREE_UNITS, {"signal": "hul"}, "reflectance or hull"),
        (range(35), THREE_UNITS, {"method": "pelt"}, "default or paper"),
    ],
)
def test_bad_input_is_refused_with_its_cause(depth_m, spectra, options, message):
    with pytest.raises(InputError, match=message):
        handlens.find_boundaries(depth_m, NM, spectra, **options)


def test_masked_values_are_missing_and_a_range_may_be_an_array():
    spectra = THREE_UNITS.copy()
    spectra[28:, (NM > 2100) & (NM < 2150)] = 5
    found = handlens.find_boundaries(np.arange(35) + 0.5, NM, np.ma.masked_equal(spectra, 5), range_nm=NM[[0, -1]])
    assert [contact.depth_m for contact in found] == [12, 21]


@given(st.integers(0, 2**32 - 1))
def test_order_and_brightness_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    rows, bands = rng.permutation(35), rng.permutation(NM.size)
    spectra = (THREE_UNITS * 10 ** rng.uniform(-2, 2, (35, 1)))[np.ix_(rows, bands)]
    assert [contact.depth_m for contact in handlens.find_boundaries(rows + 0.5, NM[bands], spectra)] == [12, 21]


@given(st.integers(0, 2**32 - 1), st.integers(4, 70), st.integers(8, 90), st.floats(0, 1))
@pytest.mark.filterwarnings("error")
def test_any_spectra_give_domains_that_tile_the_hole(seed, samples, bands, detail):
    rng = np.random.default_rng(seed)
    walk = np.cumsum(rng.standard_t(2, (samples, 3)) * (rng.random((samples, 1)) < rng.random()), axis=0)
    spectra = 0.5 * np.exp(np.tanh(walk @ rng.normal(0, 0.1, (3, bands))))
    hole = make_hole(np.cumsum(rng.exponential(1, samples) + 0.01), np.linspace(2000, 2450, bands), spectra)
    scan = scan_hole(hole)
    log = log_hole(scan, detail)
    assert all(((values > 0) & (values < 1)).all() for values in scan.profiles.values())
    assert [row for domain in log.domains for row in domain.rows] == list(range(samples))
    assert all(domain.from_m < domain.to_m for domain in log.domains)
    for contact in log.contacts:
        assert hole.to_m[contact.index - 1] <= contact.depth_m + 1e-6 <= hole.from_m[contact.index] + 2e-6
        assert contact.top_m <= contact.depth_m <= contact.base_m
        assert 0 < contact.strength <= 1
        assert contact.uncertainty_m > 0


@given(st.integers(0, 2**32 - 1), st.integers(2, 30))
def test_the_banded_scan_equals_the_scan_of_the_whole_plot(seed, samples):
    points = np.random.default_rng(seed).normal(0, 4, (samples, 3))
    plot = quadrants.recurrence(((points[:, None] - points) ** 2).sum(axis=2))
    expected = []
    for gap in range(1, samples):
        above, below = (
            quadrants.sample_weights(np.arange(1, n + 1), *quadrants.BROAD[:2]) for n in (gap, samples - gap)
        )
        above, below = above[::-1] / above.sum(), below / below.sum()
        within = (above @ plot[:gap, :gap] @ above + below @ plot[gap:, gap:] @ below) / 2
        expected.append(within / (within + above @ plot[:gap, gap:] @ below))
    assert quadrants.profile(points, quadrants.BROAD) == pytest.approx(expected, abs=2e-3)


def test_a_long_hole_takes_less_memory_than_its_spectra():
    spectra = np.tile(THREE_UNITS, (400, 1))
    tracemalloc.start()
    found = depths(spectra)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == np.cumsum([12, 9, 14] * 400)[:-1].tolist()
    assert peak_bytes < spectra.nbytes


def test_the_tablet_can_log_a_hole_without_a_model_or_matplotlib():
    script = (
        "import sys; import numpy as np\n"
        "from handlens.holes import hole, log, scan, stored\n"
        "spectra = np.random.default_rng(0).random((2, 50)).repeat(9, axis=0)\n"
        "found = log.log_hole(scan.scan_hole(hole.make_hole(range(18), np.linspace(1300, 2500, 50), spectra)))\n"
        "print(len(found.domains), {'ai_edge_litert', 'tflite_runtime', 'matplotlib', 'click'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "2 set()\n"
