#!/usr/bin/env bash
# Make build/old-runtime/bin/python: this checkout on the runtime of 32-bit Raspberry Pi OS.
set -euo pipefail
cd "$(dirname "$0")/.."
home=build/old-runtime

echo "Installing tflite-runtime into $home"
/usr/bin/python3.11 -m venv --clear --without-pip "$home"
pip=(.venv/bin/pip --python "$home/bin/python" --quiet)
# The versions that pyproject.toml selects for armv7l.
grep -v '^numpy==' constraints.txt >"$home/constraints.txt"
"${pip[@]}" install --constraint "$home/constraints.txt" --editable ".[device]" tflite-runtime==2.14.0 "numpy<2" \
    hypothesis pytest pytest-xdist
"${pip[@]}" uninstall --yes ai-edge-litert
