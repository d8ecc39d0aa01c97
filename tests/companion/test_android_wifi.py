"""The choice of network, against a stand-in for Android's ConnectivityManager."""

from types import SimpleNamespace

from handlens_companion.work.android_wifi import WifiBinding

CELLULAR, WIFI, VPN, NOT_VPN = 0, 1, 4, 15


class Android:
    """`networks` gives the transports of each by its name, or None for one that has just gone."""

    def __init__(self):
        self.networks, self.default, self.bound, self.requested = {}, None, None, []

    def autoclass(self, name):
        return {
            "android.net.NetworkCapabilities": SimpleNamespace(TRANSPORT_WIFI=WIFI, NET_CAPABILITY_NOT_VPN=NOT_VPN),
            "android.net.NetworkRequest$Builder": lambda: SimpleNamespace(
                addTransportType=lambda transport: SimpleNamespace(build=lambda: transport)
            ),
            "android.net.ConnectivityManager$NetworkCallback": object,
        }[name]

    def manager(self):
        return SimpleNamespace(
            requestNetwork=lambda request, callback: self.requested.append(request),
            getActiveNetwork=lambda: self.default,
            getAllNetworks=lambda: list(self.networks),
            getNetworkCapabilities=self._capabilities,
            bindProcessToNetwork=lambda network: setattr(self, "bound", network),
        )

    def _capabilities(self, network):
        return (transports := self.networks[network]) and SimpleNamespace(
            hasTransport=transports.__contains__, hasCapability={NOT_VPN: VPN not in transports}.__getitem__
        )


def test_the_app_follows_a_wifi_that_is_not_the_default():
    android = Android()
    binding = WifiBinding(android.manager(), android.autoclass)
    assert android.requested == [WIFI]
    for default, networks, bound in [
        ("mobile", {"mobile": {CELLULAR}, "handheld": {WIFI}}, "handheld"),
        ("mobile", {"mobile": {CELLULAR}, "handheld": None}, None),
        (None, {"handheld again": {WIFI}}, "handheld again"),
        ("tunnel", {"tunnel": {VPN, WIFI}, "handheld": {WIFI}}, "handheld"),
        ("camp", {"camp": {WIFI}}, None),
    ]:
        android.default, android.networks = default, networks
        binding.renew()
        assert android.bound == bound
