"""A NetworkManager profile that makes the handheld a Wi-Fi access point."""

import secrets
import uuid
from configparser import ConfigParser
from pathlib import Path

PROFILE = Path("/etc/NetworkManager/system-connections/handlens.nmconnection")
# None that is mistaken for another on a label.
_PASSPHRASE_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def new_profile() -> str:
    """A Wi-Fi access point's profile, with a name and a passphrase of its own. The passphrase holds 79 bits."""
    passphrase = "-".join("".join(secrets.choice(_PASSPHRASE_CHARACTERS) for _ in range(4)) for _ in range(4))
    return f"""\
[connection]
id=handlens
uuid={uuid.uuid4()}
type=wifi
interface-name=wlan0
autoconnect=true
autoconnect-priority=100

[wifi]
mode=ap
band=bg
ssid=Handlens-{secrets.token_hex(2).upper()}

[wifi-security]
key-mgmt=wpa-psk
proto=rsn;
pairwise=ccmp;
group=ccmp;
# Protected management frames are off, so that any Pi's radio and any tablet can take part.
pmf=1
psk={passphrase}

[ipv4]
method=shared
address1=10.42.0.1/24

[ipv6]
method=disabled
"""


def credentials(profile: str) -> tuple[str, str]:
    """The network's name and its passphrase."""
    parser = ConfigParser(interpolation=None)
    parser.read_string(profile)
    return parser.get("wifi", "ssid", fallback="unnamed"), parser.get("wifi-security", "psk", fallback="not set")
