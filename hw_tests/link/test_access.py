"""Who gets in, and what is refused at the door."""

import json
import socket
import ssl
import stat
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from hw_tests.link.field_camp import contents
from hw_tests.link.terminal import terminal_handheld
from hw_tests.waiting import wait_until
from hypothesis import given
from hypothesis import strategies as st

from handlens.errors import InputError
from handlens.link.client import Client
from handlens.link.codes import Code, mark_of
from handlens.link.connection import Connection
from handlens.link.discovery import find_again, find_handhelds
from handlens.link.errors import NotPairedError, RefusedError, WrongCertificateError
from handlens.link.keyring import Keyring
from handlens.link.pairing import pair
from handlens.link.protocol import split_address
from handlens_device.link.access import MOST_ATTEMPTS, PAIRING_LIFE_S, Access, PairingError
from handlens_device.link.commands import COMMANDS
from handlens_device.link.identity import load_identity, secrets_folder
from handlens_device.link.server import MOST_CONNECTIONS_PER_HOST

ENDPOINTS = [
    *(("GET", path) for path in ("/state", "/changes", "/pairing", "/absent")),
    *(("POST", f"/{path}") for path in (*COMMANDS, "edits", "time", "model/offer", "model/rollback")),
    ("PUT", "/model"),
    ("DELETE", "/pairing"),
]
FINGERPRINTS = st.binary(min_size=32, max_size=32).map(bytes.hex)


def raw(camp, head, body=b"", token=True):
    """Send a request as given, and return the status and the error, if any."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    head += f"\r\nAuthorization: Bearer {camp.client.paired.token}" if token else ""
    with tls.wrap_socket(socket.create_connection(split_address(camp.handheld.address), 30)) as connection:
        connection.sendall(f"{head}\r\nHost: handheld\r\nConnection: close\r\n\r\n".encode() + body)
        reply = connection.makefile("rb").read()
    content = reply.partition(b"\r\n\r\n")[2]
    return int(reply.split()[1]), json.loads(content).get("error") if content else None


def wrong(code):
    return code[:-1] + ("1" if code[-1] == "0" else "0")


@pytest.mark.parametrize("token", [None, "guessed", "é"])
def test_every_endpoint_but_pairing_needs_a_token(shared_camp, token):
    paired, before = shared_camp.client.paired, contents(shared_camp.store_path)
    with closing(Connection(paired.address, paired.fingerprint, token)) as stranger:
        for method, path in ENDPOINTS:
            with pytest.raises(NotPairedError, match="pair again"):
                stranger.request(method, path)
        with pytest.raises(RefusedError, match="not pairing"):
            stranger.request("POST", "/pairing", {"secret": shared_camp.handheld.code[-4:], "name": "Again"})
    assert contents(shared_camp.store_path) == before


@pytest.mark.parametrize(
    ("head", "token", "status", "cause"),
    [
        ("PUT /v1/model HTTP/1.1\r\nContent-Length: 32000001", True, 413, "32,000,000"),
        ("PUT /v1/model HTTP/1.1\r\nContent-Length: 1000000", False, 401, "not paired"),
        ("POST /v1/edits HTTP/1.1\r\nContent-Length: 4000001", True, 413, "limit"),
        ("POST /v1/pairing HTTP/1.1\r\nContent-Length: 2001", False, 413, "limit"),
        ("POST /v1/pairing HTTP/1.1\r\nTransfer-Encoding: chunked", False, 411, "Content-Length"),
        ("POST /v1/edits HTTP/1.1\r\nContent-Length: -1", True, 411, "Content-Length"),
        ("GET /v1/changes?after=1e99 HTTP/1.1", True, 400, "whole number"),
        ("GET /v1/state?wait_s=nan HTTP/1.1", True, 400, "wait_s"),
        ("GET /v2/state HTTP/1.1", True, 404, "update"),
        ("GET /v1/scan HTTP/1.1", True, 405, "not allowed"),
    ],
)
def test_a_request_is_refused_before_its_body_is_sent(shared_camp, head, token, status, cause):
    refused, error = raw(shared_camp, head, token=token)
    assert (refused, cause in error) == (status, True)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("scan", "{", "not JSON"),
        ("scan", "[" * 100_000, "not JSON"),
        ("scan", "[]", "object"),
        ("scan", '{"before_uptime_s": "soon"}', "before_uptime_s"),
        ("hole", '{"name": "A", "next_m": NaN}', "next_m"),
        ("hole", '{"name": "A\\n", "next_m": 1}', "one line"),
        ("hole", '{"name": "A", "next_m": 1, "spots": 2.5}', "spots must be a whole number"),
        ("hole", '{"name": "A", "next_m": 1, "interval_m": 0}', "interval_m"),
        ("skip", '{"reason": "lost\\nSkipped 0-9 m: no"}', "one line"),
        ("standard", '{"name": "=1+1"}', "cannot be a name"),
        ("shift", '{"true_m": -1}', "true_m"),
        ("revisit", '{"name": "A", "from_m": 2, "to_m": 2}', "deeper"),
        ("time", '{"time": "1970-01-01T00:00:00Z"}', "between"),
        ("time", '{"time": "2027-01-01T00:00:00"}', "offset"),
        ("edits", '{"edits": [{"id) VALUES (1); --": 1}]}', "must have the fields"),
        ("edits", "{}", "list"),
        ("pairing", '{"secret": 5}', "secret"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_body_is_refused_with_its_cause(shared_camp, path, body, cause):
    status, error = raw(shared_camp, f"POST /v1/{path} HTTP/1.1\r\nContent-Length: {len(body)}", body.encode())
    assert (status, cause in error) == (400, True)


def test_what_is_not_http_or_not_tls_gets_nothing_and_harms_nothing(shared_camp):
    assert raw(shared_camp, "nonsense") == (400, None)
    address = split_address(shared_camp.handheld.address)
    with socket.create_connection(address, 30) as plain:
        plain.sendall(b"GET /v1/state HTTP/1.1\r\n\r\n")
        with ExitStack() as stack:
            stack.push(lambda kind, *_: kind is ConnectionResetError)
            assert b"HTTP" not in plain.recv(999)
    with ExitStack() as stack:
        idle = [
            stack.enter_context(socket.create_connection(address, 30)) for _ in range(MOST_CONNECTIONS_PER_HOST + 1)
        ]
        assert idle[-1].recv(1) == b""
        assert shared_camp.client.state().simulated


@pytest.mark.mdns
def test_another_handheld_at_the_address_gets_neither_token_nor_code(shared_camp, tmp_path):
    shared_camp.handheld.open_pairing()
    with terminal_handheld(tmp_path) as other:
        with Client(replace(shared_camp.client.paired, address=other.address)) as client:
            with pytest.raises(WrongCertificateError, match="certificate differs"):
                client.state()
            assert find_again(client.paired, timeout_s=120) == shared_camp.client.paired
        with pytest.raises(WrongCertificateError, match="not for the handheld"):
            pair(other.address, shared_camp.handheld.code, "Tablet")
        with pytest.raises(RefusedError, match=f"tries left: {MOST_ATTEMPTS - 1}"):  # so none was used above
            pair(other.address, wrong(other.code), "Tablet")
        # One that has just started takes seconds to claim its name.
        both = {other.address, shared_camp.handheld.address}
        wait_until(lambda: both <= {each.address for each in find_handhelds(interface="127.0.0.1")})


def test_pairing_closes_after_a_few_wrong_codes_and_hides_its_code_from_clients(shared_camp):
    handheld = shared_camp.handheld
    handheld.open_pairing()
    state = shared_camp.client.state()
    assert (state.menu_open, state.text, state.prompt) == (True, "", "")
    with pytest.raises(RefusedError, match="menu is open"):
        shared_camp.client.scan()
    for _ in range(MOST_ATTEMPTS):
        with pytest.raises(RefusedError, match="wrong"):
            pair(handheld.address, wrong(handheld.code), "Guesser")
    with pytest.raises(RefusedError, match="not pairing"):
        pair(handheld.address, handheld.code, "Guesser")
    handheld.await_line("Too many wrong codes")


def test_a_token_is_revoked_from_either_side_and_secrets_are_private(shared_camp, tmp_path):
    handheld, clients = shared_camp.handheld, []
    for name in ("Lost tablet", "Laptop", "Lost tablet"):
        handheld.open_pairing()
        clients.append(Client(pair(f" https://{handheld.address}/", handheld.code.lower().replace(" ", "-"), name)))
        handheld.await_line(f"{name} can now")
    Keyring(tmp_path / "keys").save(clients[0].paired)
    assert Keyring(tmp_path / "keys").handhelds() == [clients[0].paired]
    folders = [tmp_path / "keys", secrets_folder(shared_camp.data_folder)]
    for path in [*folders, *(path for folder in folders for path in folder.iterdir())]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    assert clients[0].paired.token not in (folders[1] / "clients.json").read_text() + repr(clients[0].paired)

    handheld.choose("Link", "Unpair", "Lost tablet")
    handheld.type("d")
    handheld.await_line("^Unpaired")
    clients[1].unpair()
    for client in clients:
        with client, pytest.raises(NotPairedError):
            client.state()
    assert shared_camp.client.state().title == "Unpaired"


def test_a_code_expires(tmp_path):
    now_s = [0.0]
    access = Access(tmp_path, lambda: now_s[0])
    code = access.open_pairing("ab" * 32)
    now_s[0] = PAIRING_LIFE_S
    with pytest.raises(PairingError, match="not pairing"):
        access.pair(code.secret, "Late")
    assert (access.outcome, access.clients) == (("Not paired", "The code has expired."), {})


def test_a_cloned_card_in_another_pi_is_another_handheld(tmp_path):
    def fingerprint(serial):
        (tmp_path / "serial").write_text(f"{serial}\0")
        return load_identity(secrets_folder(tmp_path, tmp_path / "serial")).fingerprint

    assert fingerprint("00aa") == fingerprint("00aa") != fingerprint("00bb")


@given(FINGERPRINTS, st.sampled_from(["", " ", "-", " - "]), st.integers(0, 79))
def test_a_code_survives_typing_and_holds_80_bits_of_the_fingerprint(fingerprint, separator, bit):
    code = Code.new(fingerprint)
    assert Code.parse(separator.join(code.groups).lower().replace("0", "o").replace("1", "l")) == code
    assert mark_of(f"{int(fingerprint, 16) ^ 1 << 255 - bit:064x}") != code.mark


@pytest.mark.parametrize("typed", ["", "10.0.0.1:x", "10.0.0.1:70000", "10, 42", "a..b", "[::1"])
def test_a_mistyped_address_is_named(typed):
    with pytest.raises(InputError, match="not an address"):
        split_address(typed)
