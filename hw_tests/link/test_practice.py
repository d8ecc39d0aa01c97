import pytest

from handlens.link.client import Client
from handlens.link.errors import LinkError, RefusedError
from handlens.link.pairing import pair
from handlens.link.practice import simulated_handheld


def test_it_pairs_once_on_loopback_and_stops_with_its_block(tmp_path):
    with simulated_handheld(tmp_path) as handheld:
        assert handheld.address.startswith("127.0.0.1:")
        with Client(pair(handheld.address, handheld.code, "Script")) as client:
            assert client.take_references().simulated
        with pytest.raises(RefusedError, match="not pairing"):
            pair(handheld.address, handheld.code, "Another")
    assert handheld.process.returncode == 0


def test_a_failure_to_start_gives_its_cause(tmp_path):
    (tmp_path / "scans.sqlite").mkdir()
    with pytest.raises(LinkError, match=r"did not start.*scans\.sqlite"), simulated_handheld(tmp_path):
        pass
