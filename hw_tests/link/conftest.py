from dataclasses import replace

import pytest
from hw_tests.link.field_camp import open_camp
from hw_tests.rig import open_rig

from handlens import load_model
from handlens.inference.self_test import with_test_spectra


@pytest.fixture(autouse=True)
def own_keyring(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture(scope="session")
def standing_camp(tmp_path_factory):
    """Other tests may run for any length of time between those that use it, so nothing on it expires."""
    settings = tmp_path_factory.mktemp("settings") / "handlens.toml"
    settings.write_text("measurement.reference_life_s = 1e9\nwavelength_check.check_every_h = 1e9")
    with open_camp(tmp_path_factory.mktemp("handheld"), settings) as camp:
        camp.get_ready()
        yield camp


@pytest.fixture
def shared_camp(standing_camp):
    """Out of its menu, taking hand samples and on the shipped model. Its store and pairings are as others left them."""
    client = standing_camp.client
    state = client.state()
    while state.busy or state.menu_open:
        if state.menu_open:
            standing_camp.handheld.type("b")
        state = client.state(state, wait_s=1)
    while state.earlier_model:
        state = client.roll_back_model()
    client.start_spots()
    return standing_camp


@pytest.fixture(scope="session")
def secrets(tmp_path_factory):
    """For `link_to`. Shared, because making a certificate starts a process."""
    return tmp_path_factory.mktemp("secrets")


@pytest.fixture
def rig(tmp_path):
    """A handheld on the test's own thread, at the top of a hole."""
    with open_rig(tmp_path) as rig:
        rig.switch_on()
        rig.get_ready()
        rig.start_hole()
        yield rig


@pytest.fixture
def bundle(tmp_path):
    """Write the field model under another name, with any changes, and return its path."""

    def write(name, **changes):
        path = tmp_path / f"{name}.bundle"
        replace(with_test_spectra(replace(load_model().bundle, name=name)), **changes).write(path)
        return path

    return write
