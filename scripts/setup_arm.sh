#!/usr/bin/env bash
# Make build/arm64/bin/python: Debian's Python for 64-bit Arm under QEMU, with this checkout installed in it.
# Needs Debian 12. Everything is unpacked into that folder, so it needs no root and changes nothing on the system.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/debian_packages.sh
home=$PWD/build/arm64
site=$home/lib/python3.11/site-packages
rm -rf "$home"
mkdir -p "$home/bin" "$site"

# unpack ARCHITECTURE FOLDER PACKAGE...: with their dependencies, as for a system that has nothing installed.
unpack() {
    local architecture=$1 folder=$2 state=$home/apt-$1
    shift 2
    download "$architecture" "$state" "$@"
    mkdir -p "$folder"
    find "$state/archives" -name '*.deb' -exec dpkg-deb --extract {} "$folder" \;
    rm -r "$state"
}

echo "Unpacking QEMU and an Arm Python into build/arm64"
unpack "$(dpkg --print-architecture)" "$home/host" qemu-user-static
mv "$home/host/usr/bin/qemu-aarch64-static" "$home/bin"
rm -r "$home/host"
unpack arm64 "$home/guest" python3.11 libstdc++6
# Bytecode is the same on every processor, and compiling it under emulation is slow.
/usr/bin/python3.11 -m compileall -qq -j0 "$home/guest/usr/lib/python3.11"

# LiteRT crashes on the host's /proc/cpuinfo, which QEMU 7.2 passes through. Describe a Pi 4's cores instead.
mkdir -p "$home/guest/proc"
for ((core = 0; core < $(nproc --all); core++)); do
    cat <<CORE
processor	: $core
Features	: fp asimd evtstrm crc32 cpuid
CPU implementer	: 0x41
CPU architecture: 8
CPU variant	: 0x0
CPU part	: 0xd08
CPU revision	: 3

CORE
done >"$home/guest/proc/cpuinfo"

# The wrapper gives itself as the program's name. Python then takes this folder for a virtual environment, and
# tests that start sys.executable get another emulated Python.
echo "home = $home/guest/usr/bin" >"$home/pyvenv.cfg"
cat >"$home/bin/python" <<WRAPPER
#!/bin/sh
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
exec "$home/bin/qemu-aarch64-static" -cpu cortex-a72 -L "$home/guest" -0 "$home/bin/python" \\
    "$home/guest/usr/bin/python3.11" "\$@"
WRAPPER
chmod +x "$home/bin/python"

echo "Installing Arm wheels"
# Under the guest's version of Python, which decides the pins and the bytecode.
.venv/bin/pip --python /usr/bin/python3.11 install --quiet --target "$site" "${arm_wheels[@]}" \
    --constraint constraints.txt --editable ".[device]" hypothesis pytest pytest-xdist
sed "1c #!$home/bin/python" "$site/bin/handlens" >"$home/bin/handlens"
chmod +x "$home/bin/handlens"
