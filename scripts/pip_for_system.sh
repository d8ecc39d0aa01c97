# Sourced by the scripts that install Handlens, for what differs on 32-bit Raspberry Pi OS.
# Ask dpkg, not uname: a Pi 4 or 5 runs that system on a 64-bit kernel.
is_32_bit_arm() { [ "$(dpkg --print-architecture 2>/dev/null)" = armhf ]; }

# 32-bit wheels link to the system's libraries.
wheel_libraries=
if is_32_bit_arm; then
    wheel_libraries="libopenblas0 libgfortran5 libopenjp2-7 libtiff6 liblcms2-2 libwebpdemux2 libwebpmux3 libxcb1"
fi

# check_runtime_exists PYTHON: stop if there is no TensorFlow Lite runtime for it.
check_runtime_exists() {
    is_32_bit_arm || return 0
    if [ "$(uname -m)" = armv6l ]; then
        echo "There is no TensorFlow Lite runtime for this Pi's processor: use a Zero 2 W, or a Pi 3 or later." >&2
        exit 1
    fi
    version=$("$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    if [ "$version" != 3.11 ]; then
        echo "The 32-bit TensorFlow Lite runtime is for Python 3.11, and this is $version:" \
            "use 64-bit Raspberry Pi OS, or 32-bit bookworm. Nothing was changed." >&2
        exit 1
    fi
}

# pip_install ENVIRONMENT ARGUMENT...
pip_install() {
    pip=$1/bin/pip
    shift
    if is_32_bit_arm; then
        # Under linux32 the machine is armv8l, for which bookworm's pip finds no wheel.
        "$pip" install --quiet "pip>=24"
        # Without the pins, since 32-bit wheels exist only for older versions.
        linux32 "$pip" install --quiet --prefer-binary "$@"
    else
        "$pip" install --quiet --constraint constraints.txt "$@"
    fi
}
