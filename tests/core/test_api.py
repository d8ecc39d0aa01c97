"""What `import handlens` gives."""

import json

import numpy as np
import pytest
from tests.core.store.stores import run

import handlens
from handlens.simulation.band_table import synthesise

NM = np.arange(400.0, 2500, 5)


def save(path, **rocks):
    rows = [["wavelength_nm", *rocks], *zip(NM, *(synthesise(name, NM) for name in rocks.values()), strict=True)]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path


@pytest.fixture
def spectra(tmp_path):
    return handlens.read(save(tmp_path / "chips.csv", **{"<b>a": "kaolinite", "b": "talc", "c": "gypsum"}))


def test_spectra_are_picked_by_name_number_slice_and_mask(spectra):
    picks = [spectra["b"], spectra[-2], spectra[1:2], spectra[[False, True, False]], list(spectra)[1]]
    assert {(one.ids, one.reflectance.tobytes()) for one in picks} == {(("b",), spectra.reflectance[1].tobytes())}
    assert spectra[["c", "b"]].ids == ("c", "b")
    with pytest.raises(KeyError):
        spectra["d"]


def test_answers_keep_their_names_and_suit_pandas_and_notebooks(spectra):
    answers = handlens.identify(spectra)
    table = answers.to_pandas()
    assert (list(table["id"]), list(table["mineral_1"])) == (list(spectra.ids), ["kaolinite", "talc", "gypsum"])
    assert answers[0].to_pandas()["index_2200W"] == pytest.approx(answers[0].scalars["2200W"], abs=0.1)
    assert all("&lt;b&gt;a" in shown._repr_html_() for shown in (answers, answers[0]))
    assert [handlens.Answer.from_dict(json.loads(json.dumps(one.to_dict()))) for one in answers] == answers
    assert {"Answer", "identify", "read"} <= set(dir(handlens)) == set(handlens.__all__)


def test_a_saturated_file_is_declined_by_every_path(tmp_path):
    path = save(tmp_path / "bright.csv", **{"rock [saturated SWIR2]": "kaolinite"})
    spectra = handlens.read(path)
    [answer], [from_arrays] = handlens.identify(spectra), handlens.identify(spectra.wavelength_nm, spectra.reflectance)
    assert (answer.status, answer.minerals, from_arrays.minerals) == ("saturated", [], [])
    assert json.loads(run("identify", path, "--json").stdout).items() >= answer.to_dict().items()


def test_escape_codes_in_a_name_do_not_reach_the_terminal(tmp_path):
    path = save(tmp_path / "odd\x1b]0;x\x07.csv", **{"a\x1b]0;title\x07b": "talc"})
    shown = [run(*words, path).output for words in (["identify"], ["identify", "--csv"], ["convert"], ["boundaries"])]
    assert [text for text in shown if "\x1b" in text or "\x07" in text] == []
