"""A spectrum gets the same answer in any company."""

import numpy as np
import pytest
from scipy.optimize import nnls

import handlens
from handlens.formats.index_table import EXAMPLE_TABLE
from handlens.identification.scalars import overlaps
from handlens.simulation.band_table import materials, synthesise

NM = np.arange(700.0, 2495, 6)
COMMON = ("kaolinite", "muscovite", "illite", "chlorite", "calcite", "alunite", "goethite", "gypsum", "leaf")


def rocks(names, count):
    rng = np.random.default_rng(0)
    logs = np.log([synthesise(name, NM) for name in names])[rng.integers(len(names), size=(count, 2))]
    return np.exp(np.einsum("np,npb->nb", rng.dirichlet([1, 0.5], count), logs)) + rng.normal(
        0, 0.002, (count, NM.size)
    )


@pytest.mark.parametrize("names", [COMMON, materials()], ids=["common", "all"])
def test_the_whole_answer_is_the_same_alone_and_in_a_batch(names):
    spectra, options = rocks(names, 240), {"indices": handlens.read_indices(EXAMPLE_TABLE)}
    spectra[::7, NM > 2400] = np.nan
    spectra[5] = 0
    together = handlens.identify(NM, spectra, **options)
    assert [handlens.identify(NM, spectrum, **options) for spectrum in spectra[::5]] == together[::5]
    assert len({name for answer in together for name in answer.scalars}) > 15


def test_the_blocks_of_a_long_call_keep_their_order():
    spectra = rocks(COMMON, 11)
    labels = [answer.label for answer in handlens.identify(NM, spectra)]
    assert [answer.label for answer in handlens.identify(NM, np.tile(spectra, (200, 1)))] == labels * 200


def test_any_material_can_be_fitted_as_a_neighbour_even_one_without_bands():
    questions = [overlaps.Question(("muscovite",), {name: 0.5}, wet=False) for name in materials()]
    spectra = np.array([synthesise("muscovite", NM) * synthesise(name, NM) ** 0.5 for name in materials()])
    found = overlaps.find_neighbours(NM, spectra, np.zeros(len(spectra)), questions)
    assert np.isfinite(found.amounts).all()
    assert found.seen.diagonal().tolist() == [name != "muscovite" for name in materials()]
    assert found.deepest_in(materials().index("kaolinite"), (2120, 2246)) == "kaolinite"


def test_the_normal_equations_give_what_the_whole_problem_does():
    rng = np.random.default_rng(0)
    curves, scan = rng.normal(size=(60, 20)), rng.normal(size=60)
    assert overlaps._not_negative(curves.T @ curves, scan @ curves) == pytest.approx(nnls(curves, scan)[0])
