"""Keeping the Android app's traffic on Wi-Fi. It has never run on Android.

The handheld's network has no internet, so Android leaves mobile data as the default, where 10.42.0.1 is unreachable.
"""

import threading
import time
from collections.abc import Callable
from typing import Any

_LOOK_AGAIN_S = 2.0


class WifiBinding:
    """Binds the process to a Wi-Fi network. `manager` is Android's ConnectivityManager, and `autoclass` pyjnius's."""

    def __init__(self, manager: Any, autoclass: Callable[[str], Any]) -> None:
        self._manager = manager
        capabilities = autoclass("android.net.NetworkCapabilities")
        self._wifi = capabilities.TRANSPORT_WIFI
        self._not_vpn = capabilities.NET_CAPABILITY_NOT_VPN
        # A standing request keeps Android from leaving a network that it has no use for.
        request = autoclass("android.net.NetworkRequest$Builder")().addTransportType(self._wifi).build()
        self._callback = autoclass("android.net.ConnectivityManager$NetworkCallback")()
        manager.requestNetwork(request, self._callback)

    def keep(self) -> None:
        """Follow the network from now on. Android makes a new one at each reconnection, and the old one is dead."""

        def follow() -> None:
            while True:
                self.renew()
                time.sleep(_LOOK_AGAIN_S)

        # Polled, since NetworkCallback is a class and pyjnius can implement only interfaces.
        threading.Thread(target=follow, name="wifi", daemon=True).start()

    def renew(self) -> None:
        """Bind to the Wi-Fi if it is not the default already. Otherwise unbind, which leaves every route open."""
        others = [] if self._is_wifi(self._manager.getActiveNetwork()) else self._manager.getAllNetworks()
        self._manager.bindProcessToNetwork(next(filter(self._is_wifi, others), None))

    def _is_wifi(self, network: Any) -> bool:
        if network is None or (capabilities := self._manager.getNetworkCapabilities(network)) is None:
            return False
        return bool(capabilities.hasTransport(self._wifi) and capabilities.hasCapability(self._not_vpn))
