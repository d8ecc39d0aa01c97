import csv
import io
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import handlens
from handlens.exports.results import Results
from handlens.formats.usgs_library import UsgsLibrary
from handlens.holes.describing.mineralogy import consensus
from handlens.identification.answer import Answer, Basis
from handlens.identification.composition import SERIES_OF
from handlens.identification.findings import Mineral, Scalars
from handlens.identification.minerals import GROUPS, group_of
from handlens.identification.report import describe_scalars
from handlens.identification.scalars.found import Found, Rock
from handlens.identification.scalars.measuring import measure_scalars
from handlens.identification.scalars.readings import Scans
from handlens.simulation.band_table import materials, synthesise
from handlens.spectra import indices
from handlens.spectra.bands import measure_band
from handlens.spectra.noise import estimate_noise
from handlens.spectra.resample import blur

NM = np.arange(1000.0, 2500, 4)
# Record, blur, then 2200W, 2200D, 2250D, carbonate W and D, 1900D, the 2160 ratio, kaolin composition and Kx.
WORKED = [
    ("Kaolinite_KGa-1_(wxl)", 0, 2208.0, 0.333, 0.002, 2314.0, 0.041, 0.016, 1.083, 1.102, 1.083),
    ("Kaolinite_KGa-1_(wxl)", 16, 2205.2, 0.252, 0.000, 2315.2, 0.030, 0.015, 1.070, 1.063, 1.040),
    ("Kaolinite_KGa-2_(pxl)", 0, 2207.8, 0.370, 0.009, 2313.6, 0.040, 0.026, 1.097, 1.075, 1.033),
    ("Kaolinite_KGa-2_(pxl)", 25, 2201.4, 0.254, 0.000, 2312.9, 0.020, 0.022, 1.062, 1.023, 0.995),
    ("Dickite_NMNH106242", 0, 2207.0, 0.580, 0.051, 2300.9, 0.127, 0.027, 1.226, 0.695, 0.288),
    ("Halloysite_NMNH106237", 0, 2206.2, 0.663, 0.000, 2312.8, 0.085, 0.277, 1.168, 1.135, 1.134),
    ("Muscovite_GDS113_Ruby", 0, 2197.2, 0.287, 0.000, 2342.9, 0.083, 0.015, 0.951, 1.018, 1.040),
    ("Muscovite_GDS116_Tanzania", 0, 2208.7, 0.233, 0.032, 2344.7, 0.085, 0.007, 0.954, 1.030, 1.088),
    ("Illite_IMt-1.a", 0, 2206.5, 0.098, 0.023, 2342.3, 0.051, 0.079, 0.980, 1.002, 1.013),
    ("Illite_IMt-1.a", 25, 2207.6, 0.083, 0.007, 2341.7, 0.038, 0.057, 0.986, 0.997, 1.003),
    ("Montmorillonite_SWy-1", 0, 2205.5, 0.174, 0.007, 2356.8, 0.008, 0.201, 0.983, 0.980, 0.981),
    ("Epidote_GDS26.a_75-200um", 0, 2177.7, 0.001, 0.294, 2337.5, 0.664, 0.062, 0.996, 0.995, 0.994),
    ("Calcite_WS272", 0, 2155.2, 0.024, 0.000, 2340.1, 0.156, 0.002, 1.012, 1.016, 1.011),
    ("Dolomite_HS102.3B", 0, 2139.3, 0.013, 0.032, 2324.0, 0.256, 0.013, 0.992, 1.006, 1.012),
]


def test_the_constructed_vector():
    spectrum = np.array([[0.60, 0.56, 0.44, 0.40, 0.52, 0.62]])
    position_nm, depth = measure_band(np.arange(2180.0, 2221, 8), spectrum, 2180, 2220)
    assert position_nm == pytest.approx([2202.151], abs=1e-3)
    assert depth == pytest.approx([0.35337], abs=1e-5)


def test_the_worked_values(usgs_zip):
    with UsgsLibrary(usgs_zip) as library:
        records = {record.title: record for record in library.records if record.instrument == "ASDNG"}
        for title, fwhm_nm, w2200, d2200, d2250, w_carbonate, d_carbonate, d1900, *ratios in WORKED:
            spectra = library.read(records[title])
            spectrum = spectra.wavelength_nm, blur(spectra.wavelength_nm, spectra.reflectance, fwhm_nm)
            found = {name: np.nan_to_num(indices.band(name, *spectrum))[:, 0] for name in indices.WINDOWS_NM}
            depths = [found[name][1] for name in ("2250", "carbonate", "1900")]
            assert depths == pytest.approx([d2250, d_carbonate, d1900], abs=1e-3), title
            assert found["carbonate"][0] == pytest.approx(w_carbonate, abs=0.06), title
            # The library writes this window's ends as 2119.9999 and 2246.0001, which can fall on either side of it.
            assert found["2200"][1] == pytest.approx(d2200, abs=0.004), title
            assert d2200 < 0.01 or found["2200"][0] == pytest.approx(w2200, abs=0.15), title
            measures = indices.kaolin_ratio, indices.kaolin_composition, indices.kaolinite_crystallinity
            assert [measure(*spectrum)[0] for measure in measures] == pytest.approx(ratios, abs=6e-4), title


def test_the_values_that_tsg_stored(shared_data):
    folder = shared_data / "holes/GSNSW_testrocks"
    with (folder / "tsg_scalars.csv").open(encoding="utf-8") as file:
        stored = np.array([[row["2200W"] or "nan", row["2200D"] or "nan"] for row in csv.DictReader(file)], float)
    spectra = handlens.read(folder / "HL4_testrocks_tsg.tsg")
    position_nm, depth = indices.band("2200", spectra.wavelength_nm, spectra.reflectance)
    compared = stored[:, 1] > 1e-4  # in TSG's single precision, a shallower band has no certain place
    assert compared.sum() == 219
    assert position_nm[compared] == pytest.approx(stored[compared, 0], abs=0.01)
    assert depth == pytest.approx(stored[:, 1], abs=1e-6, nan_ok=True)


@given(centre_nm=st.floats(2180, 2205), seed=st.integers(0, 1000), brightness=st.floats(0.05, 1))
def test_a_band_is_found_between_uneven_samples(centre_nm, seed, brightness):
    wavelength_nm = 2100 + np.random.default_rng(seed).uniform(2, 6, 90).cumsum()
    spectrum = brightness * (1 - 0.3 * np.exp(-(((wavelength_nm - centre_nm) / 15) ** 2)))
    position_nm, depth = indices.band("2200", wavelength_nm, spectrum[None])
    assert position_nm == pytest.approx([centre_nm], abs=0.2)
    assert depth == pytest.approx([0.3], abs=0.003)


def test_no_band_is_reported_on_a_slope_or_across_a_gap():
    assert np.isnan(indices.band("2200", NM, NM[None] / 3000)).all()
    kept = (NM < 2190) | (NM > 2230)
    assert np.isnan(indices.band("2200", NM[kept], synthesise("muscovite", NM[kept])[None])).all()


@pytest.mark.parametrize(
    ("mineral", "shown"),
    [
        ("kaolinite", {"2200W", "2200D", "Kx", "kaolin_composition"}),
        ("illite", {"2200W", "2200D", "ISM"}),
        ("calcite", {"carbonateW", "carbonateD"}),  # although it passes the kaolin test
        ("chlorite", {"2250W", "2250D", "2350W", "2350D"}),
        ("talc", {"2320W", "2320D", "2390W", "2390D"}),
        ("alunite", {"1480W", "1480D", "1760W", "1760D"}),
        ("quartz", set()),
    ],
)
def test_only_the_indices_of_the_groups_found_are_shown(mineral, shown):
    answer = handlens.identify(NM, synthesise(mineral, NM))
    assert set(answer.scalars) == set(answer.scalar_errors)
    assert set(answer.scalars) - {"1900W", "1900D"} == shown  # any rock may hold water


def test_maturity_needs_the_water_band():
    answer = handlens.identify(NM[NM > 2000], synthesise("illite", NM[NM > 2000]))
    assert set(answer.scalars) == {"2200W", "2200D"}


@pytest.mark.parametrize("noise", [0.001, 0.004])
def test_error_bars_match_the_scatter_of_repeated_scans(noise):
    rock = 0.4 * synthesise("muscovite", NM) ** 0.6
    answers = handlens.identify(NM, rock + np.random.default_rng(0).normal(0, noise, (80, NM.size)))
    scatter_nm = np.std([answer.scalars["2200W"] for answer in answers])
    claimed_nm = np.median([answer.scalar_errors["2200W"] for answer in answers])
    assert claimed_nm == pytest.approx(np.hypot(scatter_nm, 1.0), rel=0.3)


def test_error_bars_allow_for_noise_that_is_smooth_from_band_to_band():
    wavelength_nm = np.arange(1000.0, 2501)
    noise = blur(wavelength_nm, np.random.default_rng(0).normal(0, 1, (50, wavelength_nm.size)), 7)
    answers = handlens.identify(wavelength_nm, 0.3 * synthesise("illite", wavelength_nm) + 0.002 * noise / noise.std())
    scatter_nm = np.std([answer.scalars["2200W"] for answer in answers])
    assert np.median([answer.scalar_errors["2200W"] for answer in answers]) == pytest.approx(scatter_nm, rel=0.5)


def test_error_bars_grow_with_the_wavelength_error():
    answer = handlens.identify(NM, synthesise("muscovite", NM), wavelength_error_nm=5)
    assert answer.scalar_errors["2200W"] == pytest.approx(5, abs=0.1)


def measured(rock, *minerals, error_nm=1.0, flags=()):
    return measure_scalars([Rock(minerals, flags)], Scans(NM, rock[None], estimate_noise(NM, rock[None]), error_nm))[0]


def mixed(**parts):
    return sum(part * synthesise(name, NM) for name, part in parts.items())


MICA, CHLORITE = Found("muscovite", "white mica"), Found("chlorite", "chlorite")
RARE = Found("rare earths", "rare earths", named=False)


@pytest.mark.parametrize(
    ("rock", "minerals", "index", "reason"),
    [
        (mixed(muscovite=0.7, kaolinite=0.3), [MICA, Found("kaolinite", "kaolin")], "2200W", "mica share the band"),
        (mixed(muscovite=0.7, kaolinite=0.3), [MICA], "ISM", "perhaps kaolin"),
        (mixed(muscovite=0.7, gypsum=0.3), [MICA, Found("gypsum", "gypsum")], "ISM", "gypsum adds to the water"),
        (mixed(illite=0.8, chrysocolla=0.2), [Found("illite", "white mica")], "ISM", "perhaps chrysocolla"),
        (mixed(illite=1), [MICA], "ISM", "not the mica's own"),
        (mixed(illite=1), [Found("illite", "white mica"), RARE], "ISM", "rare earths overlap the water band"),
        (mixed(illite=1), [Found("illite", "white mica"), RARE], "1900D", "rare earths overlap the water band"),
        (
            mixed(dolomite=0.5, sepiolite=0.5),
            [Found("dolomite", "carbonate"), Found("sepiolite", "palygorskite")],
            "carbonateW",
            "palygorskite overlaps",
        ),
        (mixed(chlorite=0.5, calcite=0.5), [CHLORITE, Found("calcite", "carbonate")], "2350W", "carbonate overlaps"),
        (mixed(chlorite=0.7, epidote=0.3), [CHLORITE, Found("epidote", "epidote")], "chlorite_class", "share the"),
        (mixed(chlorite=1), [CHLORITE, Found("garnierite", "garnierite")], "2250W", "garnierite may overlap"),
        (mixed(goethite=1), [Found("goethite", "iron oxide")], "ferricD", "does not cover 740-1250 nm"),
        (blur(NM, mixed(kaolinite=1), 28), [Found("kaolinite", "kaolin")], "Kx", "does not resolve"),
    ],
)
def test_a_withheld_index_has_its_reason(rock, minerals, index, reason):
    scalars = measured(rock, *minerals)
    assert reason in scalars.withheld[index]
    assert index not in {*scalars.values, *scalars.composition}


def test_minerals_with_bands_apart_keep_their_indices():
    scalars = measured(mixed(muscovite=0.5, chlorite=0.5), MICA, CHLORITE)
    assert scalars.values["2200W"] == pytest.approx(2197, abs=1.5)
    assert scalars.values["2250W"] == pytest.approx(measured(mixed(chlorite=1), CHLORITE).values["2250W"], abs=2)


def test_a_clay_of_unsure_group_gets_its_band_and_no_more():
    scalars = measured(mixed(muscovite=1), Found("muscovite", "clay", named=False))
    assert ({*scalars.values} - {"1900W", "1900D"}, scalars.composition) == ({"2200W", "2200D"}, {})


@pytest.mark.filterwarnings("error")
def test_any_two_minerals_on_any_rock_get_a_value_or_a_reason_for_each_band():
    rng, names = np.random.default_rng(0), sorted({*materials(), *GROUPS, *chain(*GROUPS.values())})
    for name in names:
        pair = [Found(one, group_of(one), rng.random()) for one in (name, str(rng.choice(names)))]
        pair = pair[: 1 + (pair[0].group != pair[1].group)]
        scalars = measured(synthesise(rng.choice(materials()), NM).clip(1e-3), *pair)
        assert {f"{band}W" for found in pair for band in found.bands} <= {*scalars.values, *scalars.withheld}
        assert not set(scalars.values) & set(scalars.withheld)


def test_the_water_and_gibbsite_indices():
    assert measured(mixed(gibbsite=1), Found("gibbsite", "gibbsite")).values["gibbsiteW"] == pytest.approx(2267, abs=4)
    smectite = mixed(montmorillonite=1), Found("montmorillonite", "smectite")
    assert measured(*smectite).values["1900D"] > 0.1
    assert measured(*smectite, flags=["wet"]).withheld["1900D"] == "the rock is wet"


def test_an_unknown_material_s_band_is_not_taken_for_water():
    scalars = measured(mixed(montmorillonite=1), Found("montmorillonite", "smectite"), flags=["not_in_library"])
    assert "not in the library" in scalars.withheld["1900D"]


@pytest.mark.parametrize("index", ["Kx", "kaolin_composition"])
def test_the_error_bars_of_kaolin_s_ratios_grow_as_dilution_fades_them(index):
    pure, half = (measured(mixed(kaolinite=part) + 0.8 * (1 - part), Found("kaolinite", "kaolin")) for part in (1, 0.5))
    assert half.errors[index] > pure.errors[index]
    assert abs(half.values[index] - pure.values[index]) < 2 * half.errors[index]


@given(position_nm=st.floats(2180, 2230), error_nm=st.floats(0.1, 15), off_by=st.floats(-1.99, 1.99))
def test_a_class_always_includes_the_true_one_within_two_errors(position_nm, error_nm, off_by):
    series = SERIES_OF["white mica"]
    (true,) = series.within_reach(position_nm, 0)
    assert true in series.within_reach(position_nm + off_by * error_nm, error_nm)


def test_a_class_is_as_sure_as_the_wavelengths():
    classes = [measured(mixed(muscovite=1), MICA, error_nm=error).composition for error in (1, 3, 10)]
    assert classes == [{"white_mica_class": "muscovitic"}, {"white_mica_class": "paragonitic or muscovitic"}, {}]


def test_a_domain_withholds_what_most_of_its_samples_do():
    minerals = [Mineral("illite", "white mica", 0.9, 1.0)]
    dry_indices = Scalars({"ISM": 2.0}, {"ISM": 0.3}, {"white_mica_class": "muscovitic"})
    wet_indices = Scalars({}, {}, {"white_mica_class": "phengitic"}, {"ISM": "the rock is wet"})
    dry, wet = (Answer("identified", minerals, basis=Basis(indices)) for indices in (dry_indices, wet_indices))
    assert (consensus([dry, dry, wet]).scalars, consensus([dry, dry, wet]).scalars_withheld) == ({"ISM": 2.0}, {})
    mostly_wet = consensus([dry, wet, wet])
    assert (mostly_wet.scalars, mostly_wet.scalars_withheld) == ({}, wet.scalars_withheld)
    assert consensus([dry, wet]).scalars_withheld == {"white_mica_class": "the samples' classes differ"}


def test_a_stored_answer_without_reasons_or_classes_still_opens():
    answer = handlens.identify(NM, mixed(illite=1)).to_dict()
    del answer["scalars_withheld"], answer["composition"]
    found = Answer.from_dict(answer)
    assert (found.scalars, found.composition, found.scalars_withheld) == (answer["scalars"], {}, {})
    assert describe_scalars(found.scalars, found.scalar_errors)[0][0] == "Al-OH"
    results = Results("results", ["id"])
    assert results.write([results.line(found, {})], io.StringIO()) == 1
