"""Working and watching the handheld from a client, and from the command line."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from hw_tests.link.field_camp import contents, link_to, open_camp
from hw_tests.link.terminal import terminal_handheld
from hw_tests.rig import WHITE

from handlens.cli.main import main
from handlens.cli.paired import user_keyring
from handlens.link.client import Client
from handlens.link.errors import RefusedError
from handlens.link.pairing import pair
from handlens.link.protocol import split_address
from handlens.link.state import HoleState
from handlens.link.sync import sync
from handlens.store.scans import ScanStore


def handlens(*arguments, typed=None):
    result = CliRunner().invoke(main, [*map(str, arguments)], input=typed)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_client_leads_a_morning_from_the_white_to_the_end_of_a_tray(tmp_path):
    with open_camp(tmp_path / "handheld") as camp, ScanStore(tmp_path / "tablet.sqlite") as store:
        client = camp.client
        assert (client.state().step, client.state().wavelength_check) == ("references", None)
        for too_early in (client.scan, client.check_wavelengths):
            with pytest.raises(RefusedError, match="no dark and white"):
                too_early()
        assert client.give_time().time_source == "paired device"
        assert client.take_references().white_age_min == 0
        assert client.put_off().step == "scan"
        assert client.check_wavelengths().wavelength_check.standard == "mylar"
        assert client.set_hole("DH7", 12, 0.5, tray_m=1).hole == HoleState("DH7", 12, 0.5, 1, 1)
        assert [client.scan().step for _ in range(2)] == ["scan", "depth"]
        with pytest.raises(RefusedError, match="End of the tray"):
            client.scan()
        assert client.confirm_depth().next_place == "DH7 13-13.5 m"
        assert client.set_hole("dh7", 12.5).prompt == "Scan DH7 12.5-13 m, replacing its scan"
        assert client.start_spots().next_place == "S0001"
        assert sync(client, store).scans == 2
        assert [(scan.place.from_m, scan.time_source) for scan in store.hole("DH7")] == [
            (12, "paired device"),
            (12.5, "paired device"),
        ]
        assert contents(store.path) == contents(camp.store_path)


def test_a_press_on_the_handheld_wakes_a_waiting_client(shared_camp):
    client = shared_camp.client
    before = client.take_references()  # so that the white's age is a whole minute from changing
    assert client.state(before, wait_s=0.05) == before
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.state, before)
        shared_camp.handheld.type(" ")
        state = waiting.result()
    while state.busy:
        state = client.state(state)
    assert state.last_scan != before.last_scan
    assert state.last_change == before.last_change + 2
    assert "confidence" in state.text


def test_a_trigger_that_is_repeated_or_late_takes_no_scan(shared_camp):
    client = shared_camp.client
    seen = client.state()
    after = client.scan(seen.prompt)
    with pytest.raises(RefusedError, match="moved on"):
        client.scan(seen.prompt)
    with pytest.raises(RefusedError, match="held up"):
        client.connection.request("POST", "/scan", {"before_uptime_s": seen.uptime_s})
    assert client.state().last_change == after.last_change


def test_the_first_command_after_pairing_is_carried_out(shared_camp):
    handheld = shared_camp.handheld
    handheld.open_pairing()
    with Client(pair(handheld.address, handheld.code, "Script")) as client:
        assert client.take_references().title == "Dark and white taken"


def test_watching_outlasts_a_restart_and_a_lost_handheld_can_be_forgotten(rig, secrets):
    with ExitStack() as stack:
        rig.switch_on()
        with link_to(rig, secrets) as paired:
            user_keyring().save(paired)
            command = [sys.executable, "-m", "handlens.cli", "remote", "watch", "--json"]
            watcher = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(watcher.kill)
            assert json.loads(watcher.stdout.readline())["step"] == "references"
        rig.switch_on()
        with link_to(rig, secrets, split_address(paired.address)[1]):
            rig.scan(WHITE)
            assert any(json.loads(line)["title"] == "Dark and white taken" for line in watcher.stdout)
    advice = CliRunner().invoke(main, ["unpair", "--address", paired.address]).stderr
    assert "Forgot" in handlens(*advice.partition(": handlens ")[2].split())


@pytest.mark.mdns
def test_the_documented_commands(shared_camp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handheld, name = shared_camp.handheld, shared_camp.client.paired.name
    assert "run handlens pair" in CliRunner().invoke(main, ["sync"]).stderr
    handheld.open_pairing()
    assert f"Paired with {name}" in handlens("pair", "--interface", "127.0.0.1", typed=handheld.code)
    assert f"{name}  {handheld.address}  paired" in handlens("find", "--interface", "127.0.0.1")
    assert "> Scan DH9 4-6 m" in handlens("remote", "hole", "DH9", 4, "--interval-m", 2)
    assert json.loads(handlens("remote", "scan", "--json"))["next_place"] == "DH9 6-8 m"
    assert "> Scan S" in handlens("remote", "spots")
    handlens("sync")
    handlens("scans", "edit", "--hole", "DH9", "--note", "vuggy", "--confirm", "Dickite", "--depths", 4, 5)
    handlens("scans", "edit", "--store", shared_camp.data_folder, "--hole", "DH9", "--depths", 3, 6)
    assert "edits received 1, edits sent 3\nScans with edits that disagree: 1" in handlens("sync")
    assert "[confirmed dickite]  [note]  [conflict: interval" in handlens("scans", "list", "--conflicts")
    handlens("scans", "edit", "--conflicts", "--depths", 4, 5)
    assert handlens("sync") == f"{name}: new scans 0, edits received 0, edits sent 1\n"
    assert contents(tmp_path / "scans.sqlite") == contents(shared_camp.store_path)
    handlens("sync", "--store", "project")
    assert contents(tmp_path / "project" / "scans.sqlite") == contents(shared_camp.store_path)
    assert "Unpaired" in handlens("unpair")


def test_scanning_goes_on_when_the_link_cannot_start(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        terminal_handheld(tmp_path, taken.getsockname()[1], pairing=False) as handheld,
    ):
        handheld.choose("Link", "The link is off")
        handheld.await_line("Address already in use")
        handheld.type(" ")
        handheld.await_line("Dark and white taken")
