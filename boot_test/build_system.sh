#!/usr/bin/env bash
# Make build/boot/system: Debian for 64-bit Arm, as much like Raspberry Pi OS Lite as the installer can tell.
# Nothing runs under emulation here, so packages are unpacked and entered in dpkg's records, and not configured.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/debian_packages.sh
released=$(<boot_test/released_commit)
home=$PWD/build/boot
root=$home/system
work=$home/system-work
rm -rf "$root" "$work"
mkdir -p "$work/released" "$root"/{usr/{bin,sbin,lib},var/lib/dpkg/{info,updates},srv/{debs,wheels}}
ln -s usr/{bin,sbin,lib} "$root"

echo "Unpacking Debian into build/boot/system"
download arm64 "$work/apt" apt base-files base-passwd bash coreutils dash dbus diffutils dpkg findutils grep gzip kmod \
    libc-bin mawk mount procps sed systemd systemd-sysv tar udev usr-is-merged util-linux \
    dnsmasq-base iproute2 iw network-manager nftables udhcpc wpasupplicant libusb-1.0-0 python3-spidev python3-venv
for deb in "$work"/apt/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -xv --keep-directory-symlink -C "$root" |
        sed 's,^\./$,/.,; s,^\.,,; s,/$,,' >"$root/var/lib/dpkg/info/$(dpkg-deb --field "$deb" Package).list"
    { dpkg-deb --field "$deb" && printf 'Status: install ok installed\n\n'; } >>"$root/var/lib/dpkg/status"
done
cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
cp "$root/usr/share/libc-bin/nsswitch.conf" "$root/etc"
ln -s mawk "$root/usr/bin/awk"
rmdir "$root/var/run"
ln -s /run "$root/var/run"
mkdir -p "$root"/usr/local/bin
/usr/bin/python3.11 -m compileall -qq -s "$root" -p / "$root"/usr/lib/python3{,.11}

echo "Fetching Arm wheels"
pip=(.venv/bin/pip --python /usr/bin/python3.11 --quiet)
git archive "$released" | tar -x -C "$work/released"
for source in "$work/released" .; do
    "${pip[@]}" download --dest "$root/srv/wheels" "${arm_wheels[@]}" --constraint "$source/constraints.txt" \
        "$source[device]" setuptools wheel lgpio
done
# The largest are put in place already: the guest would spend half an hour compiling their bytecode.
"${pip[@]}" install --target "$root/opt/handlens/lib/python3.11/site-packages" "${arm_wheels[@]}" --no-index \
    --find-links "$root/srv/wheels" --constraint "$work/released/constraints.txt" \
    ai-edge-litert "backports-strenum<1.3" cryptography matplotlib scipy tornado zeroconf

# Raspberry Pi's archive has python3-lgpio, and Debian's has not. This one holds its author's wheel.
mkdir -p "$work/lgpio"/{DEBIAN,usr/lib/python3}
/usr/bin/python3.11 -m zipfile --extract "$root"/srv/wheels/lgpio-*.whl "$work/lgpio/usr/lib/python3/dist-packages"
printf '%s\n' "Package: python3-lgpio" "Version: 0.2.2" "Architecture: arm64" "Maintainer: Handlens" \
    "Description: lgpio, for the boot test" >"$work/lgpio/DEBIAN/control"
dpkg-deb --build "$work/lgpio" "$root/srv/debs" >/dev/null
(cd "$root/srv/debs" && dpkg-scanpackages . >Packages)
rm -r "$work"
