"""A network that comes up after the link has started. `make test-boot` tries it on a real kernel."""

from ifaddr import IP, Adapter

from handlens_device.link.announcer import EVERY_NETWORK, own_addresses


def test_an_address_is_announced_only_while_it_is_up(monkeypatch):
    def adapter(address):
        return Adapter("name", "name", [IP(address, 24, "name")])

    adapters = [adapter("127.0.0.1"), adapter("192.168.1.7")]
    monkeypatch.setattr("ifaddr.get_adapters", lambda: adapters)
    assert own_addresses("10.42.0.1") == []
    adapters.append(adapter("10.42.0.1"))
    assert own_addresses("10.42.0.1") == ["10.42.0.1"]
    assert own_addresses(EVERY_NETWORK) == ["10.42.0.1", "192.168.1.7"]
