#!/usr/bin/env bash
# Make build/boot/kernel: Debian's arm64 kernel, its modules, two more for the pins and the SPI bus, and an initramfs.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/debian_packages.sh
home=$PWD/build/boot/kernel
work=$home/work
rm -rf "$home"
mkdir -p "$work"/{modules,initramfs/{bin,dev,root}}

echo "Unpacking the kernel into build/boot/kernel"
download arm64 "$work/apt" busybox-static
apt=(--config-file "$work/apt/apt.conf")
version=$(apt-cache "${apt[@]}" depends linux-image-arm64 | sed -n 's/.*Depends: linux-image-//p')
(cd "$work/apt/archives" && apt-get -qq "${apt[@]}" download \
    "linux-image-$version" "linux-headers-$version" "linux-headers-${version%-arm64}-common" linux-source-6.1)
find "$work/apt/archives" -name '*.deb' -exec dpkg-deb --extract {} "$work" \;
mv "$work/boot/vmlinuz-$version" "$home/vmlinuz"
mkdir "$home/lib"
mv "$work/lib/modules" "$home/lib"

echo "Compiling the modules"
cp boot_test/modules/*.c "$work/modules"
tar -xf "$work/usr/src/linux-source-6.1.tar.xz" -C "$work/modules" --strip-components 3 --occurrence \
    linux-source-6.1/{drivers/gpio/{gpio-sim.c,gpiolib.h},kernel/irq/irq_sim.c}
echo "obj-m := simulated_gpio.o spi_sink.o" >"$work/modules/Kbuild"
# The headers expect to be installed, beside build tools for the computer that compiles.
sed -i "s,/usr/src,$work/usr/src," "$work/usr/src/linux-headers-$version/Makefile"
ln -s /usr/lib/linux-kbuild-6.1 "$work/usr/lib/"
make -s -C "$work/usr/src/linux-headers-$version" M="$work/modules" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- modules
cp "$work/modules"/*.ko "$home/lib/modules/$version/kernel"
depmod --basedir "$home" "$version"

# What is built into a Pi's kernel is loaded before the root is mounted.
cp "$work/bin/busybox" "$work/initramfs/bin"
{
    echo "#!/bin/busybox sh"
    modprobe --dirname "$home" --set-version "$version" --show-depends --all \
        virtio_mmio virtio_blk virtio_console crc32c_generic ext4 simulated_gpio spi_sink |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
        while read -r module; do
            cp "$module" "$work/initramfs"
            echo "busybox insmod /${module##*/}"
        done
    echo "busybox mount -t devtmpfs none /dev && busybox mount -t ext4 -o noatime /dev/vda /root"
    echo "exec busybox switch_root /root /sbin/init"
} >"$work/initramfs/init"
chmod +x "$work/initramfs/init"
(cd "$work/initramfs" && find . | cpio --quiet --create --format newc) >"$home/initramfs"
rm -r "$work"
