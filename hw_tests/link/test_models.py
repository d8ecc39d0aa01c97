"""Installing models, over the link and from a USB stick."""

import io
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hw_tests.link.field_camp import AXIS_NM
from hw_tests.rig import open_rig

from handlens import load_model
from handlens.cli.paired import user_keyring
from handlens.link.errors import RefusedError
from handlens.store.scans import ScanStore
from handlens_device.controls.keys import Key
from handlens_device.installed_models import InstalledModels
from handlens_device.settings.sections import Identification
from handlens_training.push import push, rollback

FIELD = load_model()


def answered_by(camp):
    with ScanStore(camp.store_path) as store:
        return store.entry(camp.client.scan().last_scan).answers[-1].model


def test_a_pushed_model_answers_the_next_scan_and_can_be_rolled_back(shared_camp, bundle):
    user_keyring().save(shared_camp.client.paired)
    path = bundle("deposit")
    identity = load_model(path).identity
    for _ in range(2):
        assert f"now uses {identity}" in CliRunner().invoke(push, [str(path)], catch_exceptions=False).output
    assert answered_by(shared_camp) == identity
    assert FIELD.identity in CliRunner().invoke(rollback, catch_exceptions=False).output
    assert answered_by(shared_camp) == FIELD.identity
    with pytest.raises(RefusedError, match="no earlier model"):
        shared_camp.client.roll_back_model()


def test_a_bundle_that_fails_a_check_changes_nothing(shared_camp, bundle):
    good, tests = bundle("good").read_bytes(), FIELD.bundle.tests
    visible = replace(FIELD.bundle.preprocessing, low_nm=300.0, high_nm=1790.0, needed_low_nm=400, needed_high_nm=900)
    outputs, tested = FIELD.bundle.outputs, {test.mineral for test in tests}
    nameless = [name if name in tested else None for name in outputs.minerals]

    def zipped(manifest=lambda text: text, compression=zipfile.ZIP_DEFLATED):
        with (
            zipfile.ZipFile(io.BytesIO(good)) as old,
            zipfile.ZipFile(content := io.BytesIO(), "w", compression) as new,
        ):
            new.writestr("manifest.json", manifest(old.read("manifest.json").decode()))
            new.writestr("network.tflite", old.read("network.tflite"))
        return content.getvalue()

    refusals = {
        "not a zip": good[:-100],
        "checksum": zipped(lambda text: text.replace('"talc"', '"gold"')),
        "later release": zipped(lambda text: text.replace('"format_version": 2', '"format_version": 3')),
        "larger than the limit": zipped(lambda text: text + " " * 3_000_000),
        "not compressed with deflate": zipped(compression=zipfile.ZIP_BZIP2),
        "cannot load": bundle("a", network=b"not a network").read_bytes(),
        "does not fit": bundle("b", preprocessing=visible).read_bytes(),
        "no test spectra": bundle("c", tests=()).read_bytes(),
        "more than 12 test spectra": bundle("e", tests=tests[:1] * 13).read_bytes(),
        "cannot answer a scan": bundle("f", outputs=replace(outputs, minerals=nameless)).read_bytes(),
        "limit of 32,000,000": bytes(32_000_001),
        "fails its own test": bundle("d", tests=(replace(tests[0], reflectance=tests[1].reflectance),)).read_bytes(),
    }
    for cause, content in refusals.items():
        with pytest.raises(RefusedError, match=cause):
            shared_camp.client.push_model(io.BytesIO(content), len(content))
    assert answered_by(shared_camp) == FIELD.identity


def test_a_stick_installs_only_what_fits_the_sensor_and_the_choice_outlasts_a_restart(tmp_path, bundle):
    stick = tmp_path / "usb" / "KINGSTON"
    stick.mkdir(parents=True)
    load_model("paper").bundle.write(stick / "PAPER.BUNDLE")
    identity = load_model(bundle("deposit").rename(stick / "deposit.bundle")).identity
    (stick / "._deposit.bundle").touch()
    with open_rig(tmp_path, "nirone") as rig:
        rig.switch_on()
        for name, expected in {"PAPER": "needs 1000-2400 nm, and this spectrometer", "deposit": identity}.items():
            rig.menu("Link and models")
            rig.choose("Install")
            assert rig.view.body.options == ("PAPER.BUNDLE", "deposit.bundle")
            rig.choose(name)
            assert expected in rig.view.body.text
        (stick / "deposit.bundle").unlink()
        rig.switch_on()
        assert rig.handheld.models.identifier.model.identity == identity
        rig.menu("Link and models")
        rig.choose("Go back")
        rig.press(Key.RIGHT)
        assert rig.view.body.text == FIELD.identity


def test_an_impatient_press_while_a_stick_is_checked_takes_no_scan(tmp_path, bundle):
    (stick := tmp_path / "usb" / "KINGSTON").mkdir(parents=True)
    bundle("deposit").rename(stick / "deposit.bundle")
    with open_rig(tmp_path) as rig:
        rig.switch_on()
        rig.get_ready()
        rig.menu("Link and models")
        rig.choose("Install")
        rig.handheld.inbox.put(Key.TRIGGER)
        rig.press(Key.TRIGGER)
        rig.wait(1)
        assert [view.body.title for view in rig.views[-3:]] == ["Checking the model", "Model in use", "Model in use"]
        assert rig.store.count() == 0


def test_a_model_that_is_damaged_later_gives_way_to_the_one_before_and_says_so(tmp_path, bundle):
    models = InstalledModels(tmp_path, Identification())
    models.folder.mkdir()
    by_hand = bundle("mine").rename(models.folder / "mine.bundle")
    for name in "abcdefg":
        with bundle(name).open("rb") as file:
            models.install(file, name, AXIS_NM)
    assert len(set(models.folder.glob("*.bundle"))) == 6
    assert by_hand.exists()
    (models.folder / f"{models.identifier.model.bundle.checksum}.bundle").write_bytes(b"worn out")
    with open_rig(tmp_path) as rig:
        rig.switch_on()
        assert (rig.view.body.title, "Now using f@" in rig.view.body.text) == ("Model changed", True)
    assert InstalledModels(tmp_path, Identification("paper")).identifier.model.bundle.name == "paper"
