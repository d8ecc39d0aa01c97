#!/bin/sh
# Make this Raspberry Pi a handheld. Run with sudo, while online. Options go to `handlens install`.
set -eu
cd "$(dirname "$0")/.."
umask 022
fail() { echo "$1" >&2; exit 1; }
[ -f /boot/firmware/config.txt ] || fail "This is not Raspberry Pi OS, bookworm or later: nothing was changed."
[ "$(id -u)" -eq 0 ] || fail "Run this with sudo."
. scripts/pip_for_system.sh
check_runtime_exists python3

apt-get update -qq
# lgpio and spidev are compiled against the system, so they come from it. dnsmasq serves the access point.
apt-get install -qq -y --no-install-recommends python3-venv python3-lgpio python3-spidev dnsmasq-base \
    libusb-1.0-0 $wheel_libraries
[ -x /opt/handlens/bin/pip ] || python3 -m venv --system-site-packages /opt/handlens
# A firmware that went on running would import parts of the new version.
if systemctl is-active --quiet handlens; then systemctl stop handlens; fi
# setuptools would pack the modules that an earlier version left there.
rm -rf build/lib
pip_install /opt/handlens --only-binary :all: ".[device]"
ln -sf /opt/handlens/bin/handlens /usr/local/bin/handlens

/opt/handlens/bin/handlens install --root / "$@"
systemd-sysusers handlens.conf
systemd-tmpfiles --create handlens.conf
# The radio stays blocked until something turns it on.
[ ! -f /etc/NetworkManager/system-connections/handlens.nmconnection ] || nmcli radio wifi on
sync
echo "Edit /etc/handlens/handlens.toml, then restart."
