#!/bin/sh
# Make .venv and install Handlens into it, with the extras named in $1 (for example "dev,train").
set -eu
cd "$(dirname "$0")/.."
# A handheld has only its system's Python.
python=${PYTHON:-$(command -v "python$(cat .python-version)" || echo python3)}
opengl="libgl1 libegl1 libgl1-mesa-dri libmtdev1"
for_tests="xvfb openbox xdotool chromium"

apt_install() {
    echo "Installing system packages: $*"
    sudo=
    [ "$(id -u)" -eq 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

$python -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else
    "Install Python 3.14: LiteRT, Kivy and TensorFlow have no build for a later one")'
. scripts/pip_for_system.sh
check_runtime_exists "$python"
# Debian ships Python without the part that makes virtual environments.
$python -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ca-certificates

# Kivy's wheels bring SDL, but not OpenGL. The tests work the app in a real window, and reports in a browser.
case ",${1:-}," in
*,app,*)
    for_app=$opengl
    case ",$1," in *,dev,*) for_app="$opengl $for_tests" ;; esac
    ! command -v dpkg >/dev/null || dpkg --status $for_app >/dev/null 2>&1 || apt_install $for_app
    ;;
esac

[ -z "$wheel_libraries" ] || apt_install $wheel_libraries
# On a Pi, pip may have to compile lgpio and spidev.
case "$(uname -r),${1:-}," in
*rpi*,device,*) apt_install gcc swig python3-dev liblgpio-dev ;;
esac

[ -x .venv/bin/pip ] || $python -m venv .venv
echo "Installing Handlens${1:+ with $1} into .venv"
pip_install .venv --editable ".${1:+[$1]}"
# As pip does for other installs. A service that may not write bytecode would compile at every start.
.venv/bin/python -m compileall -q core device training companion_app
