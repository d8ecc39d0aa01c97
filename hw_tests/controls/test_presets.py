"""Choosing the kind of deposit on the handheld."""

from hw_tests.rig import open_rig

from handlens.identification.candidates import presets
from handlens_device.installed_models import InstalledModels
from handlens_device.settings.sections import Identification


def test_the_menu_s_preset_decides_the_alteration_that_is_stored_and_outlasts_a_restart(tmp_path):
    def alteration():
        rig.scan("kaolinite")
        return rig.store.scan(rig.view.body.scan.id).answers[-1].answer["alteration"]

    with open_rig(tmp_path) as rig:
        rig.switch_on()
        rig.get_ready()
        assert alteration() is None
        rig.menu("Kind of deposit")
        assert rig.view.body.options == ("Any ground (in use)", *map(str.capitalize, presets()))
        rig.choose("Epithermal")
        assert alteration()["suggestion"] == "argillic"
        rig.switch_on()
        assert rig.handheld.models.identifier.preset == "epithermal"


def test_a_change_of_the_settings_or_a_damaged_file_sets_the_menu_s_preset_aside(tmp_path):
    def start(preset):
        return InstalledModels(tmp_path, Identification(preset=preset))

    start("iron-ore").choose_preset(None)
    assert (start("iron-ore").identifier.preset, start("bauxite").identifier.preset) == (None, "bauxite")
    (tmp_path / "models" / "preset.json").write_text("worn out")
    assert start("iron-ore").identifier.preset == "iron-ore"
    assert "kind of deposit was lost" in start("iron-ore").problem
